"""When a text fixes each morpheme under one-to-one, found without a solver.

The maps that fit a prefix are then matchings of its morphemes with sememes. A morpheme can give up
its sememe just when it starts a chain of morphemes that each take the next one's, and the last
takes either the first one's or one that is free (Berge 1957; Régin 1994). Data only ever cut such
links, so the morpheme is fixed once its longest-lasting chain is cut.
"""

from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Lexicon
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Deadline

# For each morpheme, those whose sememe it might take, with the prefix length that rules that out.
# No morpheme is spelt as the empty string, which here owns the free sememes.
Links = Mapping[str, Mapping[str, int]]
_FREE = ""


def matched_at(
    text: Corpus, mu: MeaningMap, known: Lexicon, morphemes: Iterable[str], deadline: Deadline
) -> Iterator[tuple[str, int]]:
    """Yield each of `morphemes`, which the whole text fixes, with the shortest prefix that does.

    μ is a one-to-one map that fits. Exact meanings may be read as scenes, since they have as many
    sememes as their sentences have morphemes, and so leave none over.
    """
    owners = {next(iter(mu[w])): w for w in text.morphemes}
    rivals: dict[str, list[str]] = {}
    links: dict[str, dict[str, int]] = {w: {} for w in text.morphemes}
    reserved = set(known.necessary.symbols)
    data = zip(text.sentences.each_bag(), text.meanings.each_bag(), strict=True)
    for length, (sentence, meaning) in enumerate(deadline.checking(data), 1):
        for w, times in sentence.items():
            copies = 1 if text.scene else times
            if w not in rivals:
                entry = known.get(w)
                shown = (z for z in meaning if z not in reserved and z not in mu[w])
                rivals[w] = [
                    z for z in shown if not entry or (z in entry.possible and not entry.necessary)
                ]
                # Until now, any other morpheme could have had this one's sememe.
                links[w][_FREE] = length
            for z in rivals[w]:
                if meaning[z] < copies:
                    links[w][owners.get(z, _FREE)] = length
            rivals[w] = [z for z in rivals[w] if meaning[z] >= copies]
    for w, sememes in rivals.items():
        links[w].update((owners.get(z, _FREE), len(text) + 1) for z in sememes)
    for w in deadline.checking(morphemes):
        yield w, _last_cut(links, w)


def _last_cut(links: Links, w: str) -> int:
    """Return when the last chain from w is cut, by Dijkstra's method for widest paths."""
    ends = sorted((-cut, v) for v, cut in links[w].items())
    seen = set()
    while (end := heappop(ends))[1] not in (w, _FREE):
        if (v := end[1]) not in seen:
            seen.add(v)
            for u, cut in links[v].items():
                heappush(ends, (max(end[0], -cut), u))
    return -end[0]
