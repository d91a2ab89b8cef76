"""From soft choices, or from a map, to a tagging in which every line adds up."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Floats, owners
from lexground.runtime.deadline import Deadline
from lexground.solvers.senses.tagging import CodedBag, Tagging, TokenTable, bags_of
from lexground.statistical.glosses.model import Groups, paired
from lexground.statistical.glosses.sinkhorn import OptionTable


def lumped(tokens: TokenTable) -> Tagging:
    """Give each line's whole meaning to its rarest morpheme, which takes no search."""
    frequency = np.bincount(tokens.morpheme)
    return _completed(tokens, [()] * len(tokens), frequency[tokens.morpheme].tolist())


def from_map(tokens: TokenTable, X: csr_array, deadline: Deadline) -> Iterator[Tagging]:
    """Yield two taggings that suit a corpus which the map X nearly fits.

    The first follows X wherever a line allows, which suits isolated errors. The second follows X
    only on the sememes that it fits, and leaves the rest to each line's commonest morpheme.
    """
    frequency, bags = np.bincount(tokens.morpheme), bags_of(X)
    options = OptionTable.of(tokens, bags, np.arange(len(tokens)), tokens.morpheme, deadline)
    yield decode(options, frequency[options.bag].astype(float))
    failed = set((tokens.corpus.A @ X - tokens.corpus.B).indices.tolist())
    bags = [tuple(z for z in bag if z not in failed) for bag in bags]
    tagging = [bags[w] for w in tokens.morpheme.tolist()]
    yield _completed(tokens, tagging, (-frequency[tokens.morpheme]).tolist())


def decode(options: OptionTable, chances: Floats) -> Tagging:
    """Grant options in order of their chances, as long as their lines can still supply them."""
    tokens, order = options.tokens, np.argsort(-chances, kind="stable")
    granted = np.full(len(tokens), -1)
    # Most lines can supply the first choice of every token.
    firsts = order[np.unique(options.token[order], return_index=True)[1]]
    B = tokens.corpus.B
    short = owners(B.indptr)[options.uses[firsts].sum(axis=0) > B.data]
    contested = np.isin(tokens.line, short)[options.token]
    firsts, order = firsts[~contested[firsts]], order[contested[order]]
    granted[options.token[firsts]] = options.bag[firsts]

    left, uses, bag_of = B.data.tolist(), options.uses[order], granted.tolist()
    cells, counts = uses.indices.tolist(), uses.data.tolist()
    wishes = options.token[order].tolist(), options.bag[order].tolist()
    for token, bag, (a, b) in zip(*wishes, pairwise(uses.indptr.tolist()), strict=True):
        if bag_of[token] < 0 and all(counts[p] <= left[cells[p]] for p in range(a, b)):
            bag_of[token] = bag
            for p in range(a, b):
                left[cells[p]] -= counts[p]
    granted, bags = np.array(bag_of), [*options.bags, ()]
    support = Groups(paired(tokens.morpheme, granted + 1)).others(np.ones(len(tokens))) + 1
    return _completed(tokens, [bags[code] for code in bag_of], (support * (granted >= 0)).tolist())


def _completed(tokens: TokenTable, tagging: list[CodedBag], support: Sequence[float]) -> Tagging:
    """Give what is left of each line's meaning to its token with the least support."""
    for span, left in zip(tokens.spans, bags_of(tokens.left_over(tagging)), strict=True):
        if left:
            token = min(span, key=support.__getitem__)
            tagging[token] = tuple(sorted(tagging[token] + left))
    return tagging
