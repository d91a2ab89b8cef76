"""From soft choices, or from a map, to a tagging in which every line adds up."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Deadline
from lexground.solvers.senses.tagging import CodedBag, Tagging, TokenTable, bags_of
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
    tokens, uses = options.tokens, options.uses
    left = tokens.corpus.B.data.tolist()
    starts, cells, counts = uses.indptr.tolist(), uses.indices.tolist(), uses.data.tolist()
    owner, bag = options.token.tolist(), options.bag.tolist()
    granted: dict[int, CodedBag] = {}
    for option in np.argsort(-chances, kind="stable").tolist():
        entries = range(starts[option], starts[option + 1])
        if owner[option] not in granted and all(counts[p] <= left[cells[p]] for p in entries):
            granted[owner[option]] = options.bags[bag[option]]
            for p in entries:
                left[cells[p]] -= counts[p]
    senses = [(w, granted.get(token)) for token, w in enumerate(tokens.morpheme.tolist())]
    support = Counter(sense for sense in senses if sense[1] is not None)
    return _completed(tokens, [bag or () for _, bag in senses], [support[s] for s in senses])


def _completed(tokens: TokenTable, tagging: list[CodedBag], support: Sequence[int]) -> Tagging:
    """Give what is left of each line's meaning to its token with the least support."""
    for span, left in zip(tokens.spans, bags_of(tokens.left_over(tagging)), strict=True):
        if left:
            token = min(span, key=support.__getitem__)
            tagging[token] = tuple(sorted(tagging[token] + left))
    return tagging
