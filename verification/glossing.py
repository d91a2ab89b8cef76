"""`predict --fit` on interlinear text: a guessed gloss for each token of the test sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Record, Unit
from lexground.formal.lexicon import Lexicon
from lexground.runtime.threads import one_thread
from lexground.statistical.glosses.concordance import aligned_glosses
from lexground.statistical.glosses.glossing import TokenGuess, gloss
from lexground.statistical.glosses.segmenting import Segmenter
from lexground.statistical.glosses.slips import allows
from lexground.verification.items import GlossScore, HeldOutScore, TokenGuesses


@dataclass(frozen=True)
class GuessedText:
    """The test `records` with guesses for all their glosses, and the same token by token.

    `score` compares them with the test file. `held_out` does so for records of training, each
    guessed at from other passages.
    """

    records: tuple[Record, ...]
    tokens: tuple[TokenGuesses, ...]
    score: GlossScore | None
    held_out: HeldOutScore | None

    @property
    def glossary(self) -> dict[str, str]:
        """The gloss that is most often guessed for each morpheme."""
        counts = defaultdict[str, Counter[str]](Counter)
        for record in self.records:
            for morpheme, guess in record.pairs():
                counts[morpheme][guess] += 1
        return {morpheme: found.most_common(1)[0][0] for morpheme, found in counts.items()}


def guess_glosses(train: Corpus, test: Corpus, known: Lexicon) -> GuessedText:
    """Gloss each datum of `test`. The glosses that it has are used only to score the guesses."""
    examples, vocabulary = train.records or _as_records(train), set(train.morphemes)
    asked = test.records or [_as_words(datum.line, datum.sentence, vocabulary) for datum in test]
    cut = list(map(Segmenter(examples).cut, asked))
    allowed = allows(known, train.ignored)
    with one_thread():
        found = gloss(examples, [record for record, _ in cut], allowed if known else None)

    def amended(form: str, guess: TokenGuess | None, analysed: bool) -> TokenGuess | None:
        # A word that no one has cut is not a morpheme, however like one it looks.
        if guess and allowed(form, guess.gloss) and (analysed or form in vocabulary):
            return None if guess.gloss in train.ignored else guess
        if form in known and known[form].fixed and known[form].necessary:
            return TokenGuess(".".join(known[form].necessary.elements()), 1)
        return None

    records, guesses = [record for record, _ in cut], list[list[TokenGuess | None]]()
    for (record, chances), row in zip(cut, found.guesses, strict=True):
        analysed = record.analysed or (True,) * len(chances)
        word_of = [at for at, word in enumerate(record.morphemes) for _ in word]
        kept = map(amended, record.sentence, row, (analysed[at] for at in word_of))
        guesses.append(
            [
                guess and TokenGuess(guess.gloss, guess.confidence * chances[at])
                for guess, at in zip(kept, word_of, strict=True)
            ]
        )
    scored = (
        pair
        for record, row in zip(records, guesses, strict=True)
        for pair in zip(row, aligned_glosses(record), strict=True)
    )
    score = _score(scored, test.ignored)
    return GuessedText(
        tuple(map(_with_glosses, records, guesses)),
        tuple(map(_token_guesses, records, guesses)),
        GlossScore(score.tokens, score.right) if score else None,
        _score(found.trial, train.ignored),
    )


def _as_records(train: Corpus) -> list[Record]:
    """Return each datum as a record, for a part of an interlinear text that has left its own."""
    records = []
    for i, line in enumerate(train.lines.tolist()):
        word, glosses = train.sentences.tokens(i), train.meanings.tokens(i)
        unit: Unit = "morpheme" if len(word) == len(glosses) else "word"
        records.append(Record(line, ("", ""), (word,), (glosses,), unit))
    return records


def _as_words(line: int, sentence: Sequence[str], morphemes: set[str]) -> Record:
    """Return a plain sentence as a record. A token that is no morpheme may be a whole word."""
    words, gaps = tuple(zip(sentence)), (("",),) * len(sentence)
    analysed = tuple(token in morphemes for token in sentence)
    return Record(line, (" ".join(sentence), ""), words, gaps, "morpheme", analysed=analysed)


def _with_glosses(record: Record, guesses: list[TokenGuess | None]) -> Record:
    rest = (guess.gloss if guess else "" for guess in guesses)
    glosses = tuple(tuple(islice(rest, len(word))) for word in record.morphemes)
    return replace(record, glosses=glosses, unit="morpheme")


def _token_guesses(record: Record, guesses: list[TokenGuess | None]) -> TokenGuesses:
    return TokenGuesses(
        tuple(guess.gloss if guess else None for guess in guesses),
        tuple(round(guess.confidence, 4) if guess else None for guess in guesses),
        record.sentence,
    )


def _score(
    pairs: Iterable[tuple[TokenGuess | None, str]], ignored: Iterable[str]
) -> HeldOutScore | None:
    silent = {"", *ignored}
    glossed = [(guess, written) for guess, written in pairs if written not in silent]
    right = [guess.gloss == written for guess, written in glossed if guess]
    return HeldOutScore(len(glossed), len(right), sum(right)) if glossed else None
