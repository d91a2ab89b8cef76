"""Cutting a whole word into morphemes as training most often cuts that very word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lexground.formal.interlinear import Record, Tokens, unmarked


def segmented(train: Iterable[Record], new: Sequence[Record]) -> list[Record]:
    """Return the new records with those words cut that no one has analysed and training shows."""
    if all(all(record.analysed) for record in new):
        return list(new)
    cuts = _cuts(train)
    return [_cut(record, cuts) for record in new]


def _cuts(train: Iterable[Record]) -> dict[str, Tokens]:
    """Return each word's commonest analysis, under its spelling and its morphemes run together."""
    counts = Counter(
        (spelt, word)
        for record in train
        for spelt, word, analysed in zip(
            record.spelt or ("",) * len(record.morphemes),
            record.morphemes,
            record.analysed or (True,) * len(record.morphemes),
            strict=True,
        )
        if analysed
    )
    analyses = defaultdict[str, Counter[Tokens]](Counter)
    for (spelt, word), count in counts.items():
        analyses[_key(spelt or "".join(map(unmarked, word)))][word] += count
    joined = {
        _key("".join(map(unmarked, word))): word for (_, word), _ in counts.most_common()[::-1]
    }
    return joined | {key: found.most_common(1)[0][0] for key, found in analyses.items()}


def _cut(record: Record, cuts: dict[str, Tokens]) -> Record:
    if all(record.analysed) or record.unit == "line":
        return record
    morphemes, glosses = list(record.morphemes), list(record.glosses)
    for at, word in enumerate(record.morphemes):
        if record.analysed[at] or len(word) > 1:
            continue
        cut = cuts.get(_key(word[0]), word)
        if not any(glosses[at]):
            morphemes[at], glosses[at] = cut, ("",) * len(cut)
        elif len(glosses[at]) == len(cut):
            morphemes[at] = cut
    lines_up = list(map(len, morphemes)) == list(map(len, glosses))
    unit = "morpheme" if lines_up else record.unit
    return replace(record, morphemes=tuple(morphemes), glosses=tuple(glosses), unit=unit)


def _key(word: str) -> str:
    """Return a word without the capital and the punctuation that its sentence gave it."""
    marks = "".join(c for c in word if unicodedata.category(c)[0] == "P" and c not in "'’")
    return (word.strip(marks) or word).casefold()
