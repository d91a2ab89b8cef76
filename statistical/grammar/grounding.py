"""Which words speak which labels, estimated so that a few wrong lines do no harm.

The words and labels of a line are matched one to one, or left alone, as in Melamed's competitive
linking. The rate of each pair is estimated by EM, with belief propagation over each line's
matchings. It works on the set of a line's labels, so that a label which is copied counts once.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Floats, Ints, gather
from lexground.runtime.deadline import Cause, Deadline, Undecided

# For each word, the labels that it may speak, with the strength of each link.
WordLinks = Mapping[str, Mapping[str, float]]

# Pairings of a word and a label within one line: about two gigabytes.
MAX_PAIRS = 30_000_000
_ROUNDS = 12
# Added to the times that a word or a label has no partner, so that none is sure to have one.
_ALONE = 0.5
# Of two labels that always go together, a word speaks the leaf: a phrase cannot be wholly silent.
_LEAF = 2.0
# A word speaks a label if it is linked to it in this share of its lines.
_LEAST_SHARE = 0.2
# A label that is linked in fewer of its lines is silent, but for a word that is sure to speak it.
_SPOKEN = 0.6
_SURE = 0.9
# In so few lines, a label cannot be known to be silent.
_RARE = 3
# The strength of the links of a word that is in one line only. Any other is stronger.
UNTOLD = 1e-6
# Two events go together if one has the other in this share of its lines, wrong ones included.
NEARLY_ALWAYS = 0.8


@dataclass(frozen=True)
class Grounding:
    """`rivals` gives, for a label that several maps fit, the words of each. Commonest first."""

    links: WordLinks
    rivals: Mapping[str, list[frozenset[str]]]

    def choosing(self, label: str, words: frozenset[str]) -> "Grounding":
        """Return the grounding in which these words, and not their rivals, speak a label."""
        links = dict(self.links)
        for word in frozenset().union(*self.rivals[label]):
            others = {z: strength for z, strength in links.pop(word, {}).items() if z != label}
            if own := others | ({label: 1.0} if word in words else {}):
                links[word] = own
        return Grounding(links, self.rivals)


def ground(
    sentences: Sequences, labels: Sequences, heads: Container[str], deadline: Deadline
) -> Grounding:
    """Return the links between the words and the labels of the same rows. May raise `Undecided`.

    `heads` are the labels that ever have arguments.
    """
    A, B = sentences.matrix, labels.matrix
    if np.diff(A.indptr).astype(np.int64) @ np.diff(B.indptr) > MAX_PAIRS:
        raise Undecided(Cause.MEMORY.advice, Cause.MEMORY)
    word, label, together, linked = _align(
        A, B, np.array([1.0 if z in heads else _LEAF for z in labels.symbols]), deadline
    )
    of_word, of_label = np.bincount(A.indices)[word], np.bincount(B.indices)[label]
    # A label that is as common without a word owes nothing to it.
    without = (of_label - together) / np.maximum(len(sentences) - of_word, 1)
    telling = without < NEARLY_ALWAYS * together / of_word
    kept = telling & (linked >= _LEAST_SHARE * of_word)
    spoken = np.bincount(label, linked * kept)[label] >= _SPOKEN * of_label
    kept &= spoken | (linked >= _SURE * (of_word + 1))
    strength = np.maximum((linked * linked / (of_word * of_label)).round(6), 2 * UNTOLD)
    # Counts cannot tell apart the labels of a word's only line, nor labels that have the very
    # lines of a word. Such links are all kept, for other words and word order to choose among.
    twins = (together == of_word) & (together == of_label) & (telling | (of_word == 1))
    strength[twins], strength[of_word == 1] = 1.0, UNTOLD
    kept = np.where(of_word == 1, spoken | (of_label <= _RARE), kept | twins)
    links: dict[str, dict[str, float]] = defaultdict(dict)
    for pair in deadline.checking(np.flatnonzero(kept).tolist()):
        links[sentences.symbols[word[pair]]][labels.symbols[label[pair]]] = float(strength[pair])
    # The words that might speak a label: it is nearly always with them, and they speak no other.
    suspects = defaultdict(list)
    for pair in np.flatnonzero(
        telling & (together >= NEARLY_ALWAYS * of_word) & (of_word > 1)
    ).tolist():
        name = labels.symbols[label[pair]]
        if links.get(sentences.symbols[word[pair]], {}).keys() <= {name}:
            suspects[-int(of_label[pair]), name].append((-float(strength[pair]), int(word[pair])))
    columns, rivals = A.tocsc(), {}
    for (size, name), found in sorted(suspects.items()):
        if len(found) > 1:
            deadline.check()
            lines = {
                sentences.symbols[w]: set(
                    columns.indices[slice(*columns.indptr[w : w + 2])].tolist()
                )
                for _, w in sorted(found)
            }
            if len(covers := _covers(lines, -size)) > 1:
                rivals[name] = covers
    return Grounding(dict(links), rivals)


def _align(
    A: csr_array, B: csr_array, odds: Floats, deadline: Deadline
) -> tuple[Ints, Ints, Ints, Floats]:
    """Return each word and label that share a line, in how many, and how often they are linked."""
    lines = np.repeat(np.arange(A.shape[0]), np.diff(A.indptr))
    # Each pairing of one line's word (an entry of A) with one of its labels (an entry of B).
    of_label, sizes = gather(B.indptr.astype(np.int64), lines)
    of_word = np.repeat(np.arange(len(lines)), sizes)
    shared = ((A > 0).T.astype(np.int64) @ (B > 0).astype(np.int64)).tocsr()
    shared.sort_indices()
    word, label = np.repeat(np.arange(A.shape[1]), np.diff(shared.indptr)), shared.indices
    numbers = csr_array((np.arange(len(word)), label, shared.indptr), shape=shared.shape)
    pair = numbers[A.indices[of_word], B.indices[of_label]]
    words, labels = np.bincount(A.indices), np.bincount(B.indices)
    linked = shared.data**3 / (words[word] * labels[label])
    lone_words, lone_labels = words / 2, labels / 2
    # The chance that each pairing's label is not taken by another word.
    free = np.ones(len(pair))
    for _ in range(_ROUNDS):
        deadline.check()
        chance = linked * A.shape[0] * odds[label] / (lone_words[word] * lone_labels[label])
        chance = chance[pair]
        wish = chance * free
        offer = chance / (1 + np.maximum(np.bincount(of_word, wish)[of_word] - wish, 0))
        offers = 1 + np.bincount(of_label, offer)[of_label]
        free = 1 / np.maximum(offers - offer, 1)
        linked = np.bincount(pair, offer / offers)
        lone_words = np.maximum(words - np.bincount(word, linked), 0) + _ALONE
        lone_labels = np.maximum(labels - np.bincount(label, linked), 0) + _ALONE
    return word, label, shared.data, linked


def _covers(lines: Mapping[str, set[int]], size: int) -> list[frozenset[str]]:
    """Split words into sets that never share a line, and return those that span `size` lines."""
    covers: list[tuple[set[str], set[int]]] = []
    for word, own in lines.items():
        cover = next((cover for cover in covers if own.isdisjoint(cover[1])), None)
        if cover is None:
            covers.append(cover := (set(), set()))
        cover[0].add(word)
        cover[1].update(own)
    return [frozenset(words) for words, spanned in covers if len(spanned) >= NEARLY_ALWAYS * size]
