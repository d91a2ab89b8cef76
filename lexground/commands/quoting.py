"""The user's own lines in a report, and conflicts with a sentence on why their lines clash."""

from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Record
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.reports.cells import Glossed, Quote, Stack
from lexground.reports.sections import Card, Cells, Table
from lexground.reports.wording import clip, listing, plural
from lexground.solvers.equivalence import Conflict

# How a terminal writes the cells of `datum`.
DATUM = ("line {line}: {sentence}", "  ->  {meaning}", "  (in {record})")


def datum_noun(corpus: Corpus) -> str:
    """Return what to call a datum that is quoted or blamed."""
    return corpus.noun if corpus.aligned else "line"


def quote(side: Sequences, row: int, marked: Collection[str] = ()) -> Quote:
    """Return a sentence or a meaning in the order of its file, with some symbols marked."""
    shown = side.shown(row)
    return Quote([text for _, text in shown], {text for z, text in shown if z in marked})


def glossed(record: Record, is_marked: Callable[[str, str], bool]) -> Glossed:
    """Return a record with each morpheme above its gloss. Where one tier is short, it is blank."""
    words = zip_longest(record.morphemes, record.glosses, fillvalue=())
    tiers = [list(zip_longest(morphemes, glosses, fillvalue="")) for morphemes, glosses in words]
    return Glossed(tiers, is_marked, clip(" ".join(record.text[0].split()), 80))


def datum(
    corpus: Corpus, index: int, sememes: Collection[str] = (), morphemes: Collection[str] = ()
) -> Cells:
    """Return a datum as the user wrote it or, if it is not just one line, as it was read."""
    line, record = int(corpus.lines[index]), None
    sentence = quote(corpus.sentences, index, morphemes)
    rows = range(corpus.offsets[index], corpus.offsets[index + 1])
    meaning: object = Stack([quote(corpus.meanings, row, sememes) for row in rows])
    if corpus.source and corpus.source.verbatim:
        sides = corpus.source.text[line - 1].strip().partition("\t")[::2]
        sentence, meaning = map(
            Quote, (side.replace("\t", "  ").split(" ") for side in sides), (morphemes, sememes)
        )
    if corpus.aligned and corpus.records:
        whole, piece = corpus.records[corpus.record_of[index]], corpus[index]
        if len(whole.sentence) > len(piece.sentence):
            record = glossed(whole, lambda w, z: w in piece.sentence and z in piece.meanings[0])
    return {"line": line, "sentence": sentence, "meaning": meaning, "record": record}


def quoted(
    title: str,
    corpus: Corpus,
    data: Sequence[int],
    sememes: Collection[str] = (),
    morphemes: Collection[str] = (),
    *,
    most: int = 12,
) -> Table[int]:
    """Return the data at these positions, to follow the sentence that speaks of them."""
    return Table(
        title,
        data,
        lambda index: datum(corpus, index, sememes, morphemes),
        heading="",
        most=most,
        line=DATUM,
        joined=True,
    )


def explained(corpus: Corpus, conflict: Conflict) -> Card:
    """Return a conflict's reason and its lines."""
    subject = conflict.sememe or f"{listing(conflict.sememes)} (together)"
    if not (conflict.data or conflict.minimal):
        return Card(f"{subject}: the time ran out before the lines to blame were found.")
    caveat = "" if conflict.minimal else " The search was cut short, so some may be spare."
    lines = quoted("", corpus, conflict.data, conflict.sememes)
    return Card(f"{subject}: {_reason(corpus, conflict)}{caveat}", [lines])


def _ways(corpus: Corpus, index: int) -> int:
    """Return how many different meanings the corpus gives to the sentence of this datum."""
    sentences = corpus.sentences
    first = np.flatnonzero(sentences.codes == sentences.codes[sentences.starts[index]])
    data = corpus.take(np.unique(sentences.starts.searchsorted(first, side="right") - 1).tolist())
    pairs = zip(data.sentences.bags(), data.meanings.bags(), strict=True)
    sentence = sentences.bag(index)
    return len({meaning for bag, meaning in pairs if bag == sentence})


def _reason(corpus: Corpus, conflict: Conflict) -> str:
    data, sememe = corpus.take(conflict.data), conflict.sememe
    noun = datum_noun(data)
    these = f"this {noun}" if len(data) == 1 else f"these {len(data):,} {noun}s"
    if conflict.given_prior:
        return f"no map fits {these} and what is known or assumed."
    if sememe is None or data.uncertain:
        return f"no choice among the candidate meanings fits {these}."
    sentences = data.sentences.bags()
    counts = [meaning[sememe] for meaning in data.meanings.bags()]
    having = [i for i, count in enumerate(counts) if count]
    if len(data) == 2 and sentences[0] == sentences[1]:
        if data.aligned:
            ways = _ways(corpus, conflict.data[0])
            return f"{data.sentences.spelt(0)} is glossed in {'two' if ways == 2 else ways} ways."
        return f"these lines have the same morphemes, but {counts[0]} and {counts[1]} of it."
    if len(having) == 1:
        return _unsupplied(data, sentences, having[0], counts[having[0]])
    if len(data) == 2:
        few, many = sorted(range(2), key=counts.__getitem__)
        if sentences[many] <= sentences[few]:
            return (
                f"line {data.lines[few]} has every morpheme of line {data.lines[many]}, "
                f"but less of it ({counts[few]} against {counts[many]})."
            )
    return (
        f"{these} have {listing(counts)} of it, and no counts for their morphemes add up to that."
    )


def _unsupplied(data: Corpus, sentences: list[Multiset], index: int, count: int) -> str:
    """Explain a conflict in which only one line has the sememe."""
    elsewhere = {w for i, sentence in enumerate(sentences) if i != index for w in sentence}
    left = sentences[index].without(elsewhere)
    line = f"line {data.lines[index]} has"
    if not left:
        return f"{line} it, but each of its morphemes also occurs in a line without it."
    copies = listing([f"{plural(n, 'copy', 'copies')} of {w}" for w, n in left.items()])
    return f"{line} {count} of it, which cannot be shared out evenly over {copies}."
