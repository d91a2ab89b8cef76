"""Designs that are to be run: from nothing or by repair, with what each subject sees."""

import statistics
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, islice
from random import Random

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.learners.recipe import Recipe
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import gather, starts_of
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.threads import one_thread
from lexground.verification.designs import repair
from lexground.verification.designs.chosen import Design, design_of, unfinished
from lexground.verification.designs.defeat import Opponent, sweep_for
from lexground.verification.designs.demands import Demands
from lexground.verification.designs.scratch import DesignSearch
from lexground.verification.designs.study import Study
from lexground.verification.designs.subjects import subjects_of
from lexground.verification.identifiability.assumptions import fixed_meanings, known_morphemes

# The most words and objects in all subjects' trials together.
MAX_STIMULI = 2 * 10**6
# The rest of the time is for measuring the power.
_SHARE_TO_SEARCH = 0.65


@dataclass(frozen=True)
class Lab:
    """Makes designs for so many `subjects`, with so many `choices` in a test.

    Whatever the prior knows of a word, it knows wholly, so the unknown words are interchangeable.
    """

    prior: Prior
    subjects: int | None
    choices: int | None
    seed: int
    deadline: Deadline

    def invented(
        self,
        blank: Study,
        demands: Demands,
        distractors: int,
        learner: Recipe | None,
        meanings: bool,
    ) -> Design:
        """Return a design from nothing. If the demands' `trials` is 0, it has as few as found."""
        learner = learner and learner.given(self.prior, self.deadline)
        with sweep_for(learner) as sweep:
            opponent = Opponent(learner, self.seed, sweep) if learner else None
            search, demands = self._search(blank, demands, distractors, opponent)
            found = search.run(demands)
        result = self._of_study(found.study, found.smallest, meanings)
        rates = found.defeat.rates if found.defeat else {}
        missed = tuple(w for w, rate in rates.items() if rate > 0.5)
        result = replace(result, defeat=found.defeat, missed=missed)
        return self._scheduled(result, found.study, demands.spacing, search.rng)

    def separating(
        self, blank: Study, demands: Demands, distractors: int, truth: Recipe, rival: Recipe
    ) -> Design:
        """Return a new design on which the rival cannot mimic the truth, with its power."""
        from lexground.verification.designs.separating import Separation

        search, demands = self._search(blank, demands, distractors, None)
        ordinary, _, smallest = search.run(demands)
        demands = replace(demands, trials=len(ordinary.spoken))
        truth, rival = (learner.given(self.prior, self.deadline) for learner in (truth, rival))
        choices = self.choices or len(blank.objects)
        separation = Separation(truth, rival, choices, self.seed)
        with one_thread(), sweep_for(truth, rival) as sweep:
            hurry = self.deadline.share(_SHARE_TO_SEARCH)
            improve = partial(separation.search, demands, partial(search.works, demands), hurry)
            ((study, finished),) = sweep.map(improve, [ordinary])
            result = self._of_study(study, smallest, meanings=True)
            result = replace(result, separate=(truth.name, rival.name), searched=finished)
            result = self._scheduled(result, study, demands.spacing, search.rng)
            # All subjects have one order under other names, but an ordinary design has many.
            others = subjects_of(
                ordinary, demands.spacing, choices, Random(self.seed), self.deadline
            )
            measure = partial(separation.power, self.subjects)
            try:
                self.deadline.check()
                (power,) = sweep.map(measure, [result.subjects[:1]])
                result = replace(result, power=power.apart, winner_power=power.winner)
                with suppress(Undecided):
                    (usual,) = sweep.map(measure, [list(islice(others, separation.orders))])
                    result = replace(result, ordinary_power=usual.apart)
            except Undecided as error:
                result = unfinished(result, error)
        return result

    def _search(
        self, blank: Study, demands: Demands, distractors: int, opponent: Opponent | None
    ) -> tuple[DesignSearch, Demands]:
        self._require_teachable(blank)
        search = DesignSearch(blank, distractors, opponent, Random(self.seed), self.deadline)
        return search, replace(demands, known=blank.known, full_rank=not self.prior.assume)

    def _of_study(self, study: Study, smallest: bool, meanings: bool) -> Design:
        corpus = study.corpus()
        if not (meanings or self.prior or self.subjects):
            corpus = sentences_of(corpus)
        known = len(study.known) if self.prior.known else None
        return replace(design_of("scratch", corpus, smallest=smallest), known=known)

    def repaired(self, corpus: Corpus, length: int | None) -> Design:
        """Return the corpus with added sentences of this length, or else of its commonest."""
        length = length or statistics.mode(corpus.A.sum(axis=1).tolist())
        known, rng = known_morphemes(corpus, self.prior), Random(self.seed)
        mu, guessed, by_position = self._intended(corpus)
        data = corpus if corpus.has_meanings else meant(corpus, mu)
        wanted = self.prior.assume or self.subjects
        study = repair.as_study(data, mu, self.prior, self.deadline) if wanted else None
        if not study and (self.subjects or corpus.scene):
            raise InputError(
                f"the words of {corpus.name} do not each name one object of their own, "
                "which scenes, --subjects, --test and trial lists need"
            )
        stopped = None
        if study and self.prior.assume:
            self._require_teachable(study)
            try:
                for longer in repair.teaching(study, length, rng, self.deadline):
                    study = longer
                # Trials are added in batches, and the last batch may be longer than is needed.
                if len(study.spoken) > len(corpus) + 1:
                    study = study.cut_after(study.taught_at(self.deadline))
            except Undecided as error:
                stopped = error
            added = study.corpus(slice(len(corpus), None))
            fewest = not stopped and repair.is_fewest(corpus, known, len(added), length)
        else:
            rows = repair.raising_rank(corpus, known, length, rng, self.deadline)
            sentences = [[corpus.morphemes[w] for w in row] for row in rows]
            added, fewest = meant(Corpus.from_sentences(sentences), mu), not self.prior.assume
            if study:
                study = study.followed_by(rows, [[] for _ in rows])
        if not corpus.has_meanings:
            added = sentences_of(added)
        result = design_of("repair", repair.extended(corpus, added), smallest=fewest)
        if added:
            new = result.sentences[len(corpus) :]
            result = replace(result, added=new, guessed=guessed, by_position=by_position)
        if stopped:
            return unfinished(result, stopped)
        return self._scheduled(result, study, None, rng) if study else result

    def _intended(self, corpus: Corpus) -> repair.Intended:
        if corpus.has_meanings:
            return repair.intended(corpus, self.prior, self.deadline)
        if not self.prior.allows(mu := own_sememes(corpus.morphemes, self.prior)):
            raise InputError("--known gives meanings that --assume rules out; change one of them")
        return repair.Intended(mu)

    def _require_teachable(self, study: Study) -> None:
        unknown = len(study.words) - len(study.known)
        if study.scene and unknown and "nonempty" not in self.prior.assume:
            raise InputError(
                "impossible: with --distractors or --scene any word might mean nothing, and "
                "this --assume does not rule that out; assume one-to-one, or add nonempty"
            )
        if self.choices and self.choices > len(study.objects):
            raise InputError(
                f"impossible: --test {self.choices} needs as many objects, and there are "
                f"{len(study.objects):,}; offer fewer choices, or have more --morphemes"
            )

    def _scheduled(self, result: Design, study: Study, spacing: int | None, rng: Random) -> Design:
        """Add the trial by which the words are taught, and as many subjects as the time allows."""
        stimuli = sum(map(len, (*study.spoken, *study.spoken, *study.distractors)))
        stimuli += len(study.words) * (
            len(study.foils[0]) + 1 if study.foils else self.choices or 0
        )
        if (self.subjects or 0) * stimuli > MAX_STIMULI:
            raise InputError(
                f"all subjects' trials would hold more than the limit of {MAX_STIMULI:,} words "
                "and objects; ask for fewer --subjects"
            )
        made = []
        try:
            if self.prior.assume and not self.subjects:
                return replace(result, taught_at=study.taught_at(self.deadline))
            each = subjects_of(study, spacing, self.choices, rng, self.deadline)
            for subject in islice(each, self.subjects or 0):
                made.append(subject)
        except Undecided as error:
            result = unfinished(result, error)
        return replace(result, subjects=tuple(made), taught_at=made[0].taught_at if made else None)


def own_sememes(words: Sequence[str], prior: Prior, objects: Sequence[str] = ()) -> MeaningMap:
    """Give each word its known meaning, or else the next of the objects, or of s1, s2, …."""
    known = fixed_meanings(prior)
    taken = set(prior.known.possible.symbols)
    free, needed = len(set(objects) - taken), len(set(words) - known.keys())
    if objects and free != needed:
        raise InputError(
            f"--objects has {free:,} names for {needed:,} unknown words; give one each"
        )
    fresh = (z for z in objects or (f"s{j}" for j in count(1)) if z not in taken)
    return MeaningMap({w: known[w] if w in known else [next(fresh)] for w in words})


def sentences_of(corpus: Corpus) -> Corpus:
    """Return a corpus's sentence set."""
    return Corpus(corpus.sentences, Sequences.of([]), np.zeros_like(corpus.offsets), corpus.lines)


def meant(corpus: Corpus, mu: MeaningMap) -> Corpus:
    """Return the sentences with their meanings under μ, each sememe in its morpheme's place."""
    sentences, table = corpus.sentences, Sequences.of(mu[w] for w in corpus.morphemes)
    positions, lengths = gather(table.starts, sentences.codes)
    counts = table.counts[positions] * sentences.counts.repeat(lengths)
    starts = starts_of(lengths)[sentences.starts]
    meanings = Sequences(table.symbols, starts, table.codes[positions], counts)
    return Corpus(sentences, meanings, np.arange(len(corpus) + 1), np.arange(1, len(corpus) + 1))


def blank_study(
    size: int, names: Sequence[str], objects: Sequence[str], prior: Prior, scene: bool
) -> Study:
    """Return no trials on these words and objects, or else on w1, w2, … and s1, s2, ….

    Known words of other names replace the last of those.
    """
    names = names or [f"w{j}" for j in range(1, size + 1)]
    strangers = list(prior.known.keys() - set(names))
    unknown = [w for w in names if w not in prior.known]
    dropped = set(unknown[len(unknown) - len(strangers) :])
    words = tuple(dict.fromkeys([*(w for w in names if w not in dropped), *prior.known]))
    if len(prior.known) >= size:
        raise InputError(f"--known covers all {size:,} --morphemes, so none is left to teach")
    mu = own_sememes(words, prior, objects)
    if not repair.is_one_to_one(mu):
        raise InputError(
            "in a design from nothing, --known must give each word one object of its own"
        )
    named = tuple(next(iter(mu[w])) for w in words)
    known = frozenset(j for j, w in enumerate(words) if w in prior.known)
    return Study(words, named, [], [], prior, known, scene)
