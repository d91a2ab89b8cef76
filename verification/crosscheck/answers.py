"""The oracle's answers on the prefixes of a text.

A class only loses maps as the text goes on, so the oracle is asked only when new morphemes come,
or when it had too many maps to list. It is then asked only about the morphemes that are open.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from math import prod

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.protocol import Bounded
from lexground.formal.lexicon import Entry, Lexicon, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import CannotAssume
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal
from lexground.verification.crosscheck.properties import MAPS_COMPARED, OracleAnswer, fits
from lexground.verification.crosscheck.wording import spell_datum

_NO_MAP = OracleAnswer((), True, {})
_NO_DATA = OracleAnswer((MeaningMap({}),), True, {})
# Over a large vocabulary fewer maps are listed: they have about this many meanings in all.
_MEANINGS_LISTED = 1500
_SHORT = 8
# Trying this many maps within the oracle's bounds is quicker than asking it to list those that fit.
_MOST_TRIED = 64
_MOST_REMEMBERED = 10_000

# Short prefixes recur within a search, and from one learner to the next.
_remembered: dict[tuple[frozenset[Datum], frozenset[str]], OracleAnswer] = {}


def answers(
    text: Sequence[Datum], lengths: Sequence[int], prior: Prior, deadline: Deadline
) -> Iterator[tuple[int, OracleAnswer]]:
    """Yield each of the ascending lengths with the answer for that prefix, or raise `Undecided`.

    An answer that has not changed is the same object.
    """
    answer, settled, open_data = _NO_DATA, dict[str, Entry](), list[Datum]()
    stream = iter(text)
    for shorter, length in pairwise([0, *lengths]):
        data, before = list[Datum](), answer
        # Once no map fits, the data need not even be built.
        for datum in islice(stream, length - shorter if answer.maps else 0):
            deadline.check()
            data.append(datum)
        if answer.maps:
            open_data += (datum for datum in data if not _says_nothing(datum, answer, settled))
            if all(w in answer.lexicon for datum in data for w in datum.bag) and (
                answer.complete or all(_says_nothing(datum, answer, settled) for datum in data)
            ):
                answer = _filtered(answer, data)
            elif length <= _SHORT and not prior.known:
                answer = _recall(text[:length], prior, deadline)
            else:
                answer = _ask(open_data, settled, prior, deadline)
        # Where known meanings are silent on some sememes, settled ones cannot join them.
        if answer is not before and not prior.known.uncovered:
            lexicon = answer.lexicon
            settled |= {w: e for w, e in lexicon.items() if w not in settled and e.fixed}
            open_data = [d for d in open_data if not d.bag.keys() <= settled.keys()]
        yield length, answer


def _says_nothing(datum: Datum, answer: OracleAnswer, settled: Mapping[str, Entry]) -> bool:
    return datum.bag.keys() <= settled.keys() and datum.fits(answer.maps[0])


def _filtered(answer: OracleAnswer, data: Sequence[Datum]) -> OracleAnswer:
    maps = [mu for mu in answer.maps if all(d.fits(mu) for d in data)]
    return answer if len(maps) == len(answer.maps) else OracleAnswer.listing(maps)


def _recall(prefix: Sequence[Datum], prior: Prior, deadline: Deadline) -> OracleAnswer:
    key = frozenset(prefix), prior.assume
    if key not in _remembered:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        # Sorted, so that the maps listed do not depend on which order was asked about first.
        _remembered[key] = _ask(sorted(key[0], key=spell_datum), {}, prior, deadline)
    return _remembered[key]


def _ask(
    data: Sequence[Datum], settled: Mapping[str, Entry], prior: Prior, deadline: Deadline
) -> OracleAnswer:
    """Return the answer for some data, given the morphemes that other data have settled."""
    corpus = Corpus.from_data(data)
    # Under `exclusive`, a morpheme bears on data that it is not in.
    bearing = settled if "exclusive" in prior.assume else corpus.morphemes
    if given := {w: settled[w] for w in bearing if w in settled}:
        prior = Prior(Lexicon.of({**prior.known, **given}), prior.assume)
    try:
        oracle = equivalence_class(corpus, deadline, prior=prior, goal=Goal.BOUNDS, explain=False)
    except CannotAssume:
        # The oracle refuses to set sememes aside under `nonempty`, which means that no map fits.
        return _NO_MAP
    if oracle.conflicts:
        return _NO_MAP
    if not oracle.tight:
        raise Undecided("the oracle gave no tight bounds", oracle.cause or Cause.TIME)
    lexicon = {**settled, **{w: oracle.lexicon[w] for w in corpus.morphemes}}
    rest = MeaningMap({w: entry.possible for w, entry in lexicon.items() if entry.fixed})
    most = max(2, min(MAPS_COMPARED, _MEANINGS_LISTED // max(len(lexicon), len(data))))
    loose = {w: entry for w, entry in lexicon.items() if w not in rest}
    ranges = (n + 1 for e in loose.values() for n in (e.possible - e.necessary).values())
    if prod(ranges) <= _MOST_TRIED:
        within = map(rest.amended, Bounded(loose))
        found: Iterator[MeaningMap] = (mu for mu in within if fits({}, data, prior, mu))
    else:
        found = map(rest.amended, oracle.maps(deadline))
    maps = tuple(islice(found, most + 1))
    return OracleAnswer(maps[:most], len(maps) <= most, lexicon)
