"""A lexicon beside a corpus: spelling its glosses alike, and telling when its entries miss."""

from collections.abc import Sequence
from dataclasses import replace

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import unmarked
from lexground.formal.lexicon import Entry, Lexicon
from lexground.formal.multiset import Multiset
from lexground.formats.pairing import paired


def as_glosses(lexicon: Lexicon, corpora: Sequence[Corpus]) -> Lexicon:
    """Read a lexicon's meanings as those of interlinear text are, if it is used with such text.

    `-PL` is then `PL`, `fall down` is `fall.down` if the text has that, and `***` is no entry.
    """
    texts = [corpus for corpus in corpora if corpus.records]
    if not texts:
        return lexicon
    sememes = {z for corpus in texts for z in corpus.sememes}
    joined = {Multiset(z.split(".")): z for z in sorted(sememes) if "." in z.strip(".")}
    entries: dict[str, Entry] = {}
    for w, entry in lexicon.items():
        spelling = {z: z if z in sememes else paired(w, z)[1] for z in entry.possible}
        if not all(spelling.values()):
            continue
        least, most = (
            sum((Multiset({spelling[z]: n}) for z, n in bag.items()), Multiset())
            for bag in (entry.necessary, entry.possible)
        )
        if least == most and most in joined and not sememes.issuperset(most):
            least = most = Multiset([joined[most]])
        entries[w] = replace(entry, necessary=least, possible=most)
    changed = len(entries) < len(lexicon) or any(lexicon[w] != e for w, e in entries.items())
    return Lexicon.of(entries, lexicon.uncovered) if changed else lexicon


def near_misses(lexicon: Lexicon, corpora: Sequence[Corpus], name: str) -> tuple[str, ...]:
    """Say how many entries match no morpheme only because of their case or an affix's mark."""
    missing = [w for w in lexicon if all(w not in corpus.sentences.index for corpus in corpora)]
    unmet = (w for corpus in corpora for w in corpus.morphemes if w not in lexicon)
    spellings = {unmarked(w).casefold(): w for w in unmet} if missing else {}
    near = [(w, spellings[key]) for w in missing if (key := unmarked(w).casefold()) in spellings]
    if not near:
        return ()
    why = f"it has {near[0][0]!r} where the corpus has {near[0][1]!r}"
    if len(missing) == len(lexicon):
        return (f"No entry of {name} matches a morpheme: {why}.",)
    return (f"{name} spells {len(near):,} of its entries unlike the corpus, in vain: {why}.",)


def unmatched(lexicon: Lexicon, corpora: Sequence[Corpus], name: str) -> tuple[str, ...]:
    """Say so if entries narrowly miss, or if none matches a morpheme."""
    if near := near_misses(lexicon, corpora, name):
        return near
    if not corpora or any(w in corpus.sentences.index for corpus in corpora for w in lexicon):
        return ()
    return (f"No entry of {name} matches a morpheme.",)
