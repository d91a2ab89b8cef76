"""Soft choices of a meaning for each token, made to add up by Sinkhorn's scaling.

This wins over aligning each token by itself, as IBM Model 1 does, since no sememe is used twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from lexground.runtime.arrays import Floats, Ints, Mask, owners
from lexground.runtime.deadline import Deadline
from lexground.solvers.senses.tagging import CodedBag, TokenTable, bag_matrix
from lexground.statistical.glosses.trust import softmax

# The clock is read after each block of so many options.
_BLOCK = 1 << 19
_TINY = 1e-100
_HIGHEST_POTENTIAL = 30.0


@dataclass(frozen=True, eq=False)
class OptionTable:
    """Option o gives `token[o]` the meaning `bags[bag[o]]`, and so takes `uses[o]` from the cells.

    Options are sorted by token. To be balanced, each token needs at least one.
    """

    tokens: TokenTable
    bags: Sequence[CodedBag]
    token: Ints
    bag: Ints
    uses: csr_array

    @classmethod
    def of(
        cls,
        tokens: TokenTable,
        bags: Sequence[CodedBag],
        token: Ints,
        bag: Ints,
        deadline: Deadline,
    ) -> "OptionTable":
        """Return those of the (token, bag) pairs that fit their lines, each once."""
        keys = np.sort(token * len(bags) + bag)
        keys = keys[np.diff(keys, prepend=-1) > 0]
        table, kept, uses = bag_matrix(bags, len(tokens.corpus.sememes)), [], []
        for block in np.array_split(keys, len(keys) // _BLOCK + 1):
            deadline.check()
            fits, taken = _uses(tokens, block // len(bags), table[block % len(bags)])
            kept.append(block[fits])
            uses.append(taken[fits])
        token, bag = np.divmod(np.concatenate(kept), len(bags))
        return cls(tokens, bags, token, bag, vstack(uses, format="csr"))

    def keep(self, chosen: Mask) -> "OptionTable":
        rows = np.flatnonzero(chosen)
        used, bag = np.unique(self.bag[rows], return_inverse=True)
        bags = [self.bags[code] for code in used.tolist()]
        return OptionTable(self.tokens, bags, self.token[rows], bag, self.uses[rows])

    @cached_property
    def lengths(self) -> Ints:
        """The number of options of each token."""
        return np.bincount(self.token)

    @cached_property
    def size(self) -> Ints:
        """The number of sememe tokens in each option."""
        return np.array(list(map(len, self.bags)))[self.bag]

    def balance(self, scores: Floats, potentials: Floats, steps: int, deadline: Deadline) -> Floats:
        """Return each option's probability, in proportion to exp(score + its cells' potentials).

        `potentials` are moved, in place, towards those at which each cell is expected to be used up
        exactly. With one sememe for each token, this is Sinkhorn's scaling of rows and columns.
        """
        demand, taken = np.log(self.tokens.corpus.B.data), self.uses.T
        for _ in range(steps):
            deadline.check()
            chances = softmax(scores + self.uses @ potentials, self.token)
            supply = taken @ chances + _TINY
            # The potentials of a bag's sememes move together, so each takes its part of the step.
            crowd = (taken @ (chances * self.size) + _TINY) / supply
            potentials += (demand - np.log(supply)).clip(-3, 3) / crowd
            potentials.clip(-_HIGHEST_POTENTIAL, _HIGHEST_POTENTIAL, out=potentials)
        return chances


def _uses(tokens: TokenTable, token: Ints, bags: csr_array) -> tuple[Mask, csr_array]:
    """Say whether each token's line can supply its row of `bags`, and from which cells."""
    B, option = tokens.corpus.B, owners(bags.indptr)
    cells = tokens.cells(token[option], bags.indices)
    fits = np.ones(len(token), dtype=bool)
    fits[option[(cells < 0) | (bags.data > B.data[cells])]] = False
    entries = bags.data.astype(float), cells.clip(min=0), bags.indptr
    return fits, csr_array(entries, shape=(len(token), B.nnz))
