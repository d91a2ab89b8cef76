"""Boxes that hold every map within some slack of the best."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Mask
from lexground.solvers.fitting.pairs import Pairs, SememeBlock
from lexground.solvers.fitting.reduced_costs import Narrowed
from lexground.solvers.fitting.rivals import Room


class Span(NamedTuple):
    """What narrowing left of each block. It is silent on the sememes that are not `enclosed`."""

    blocks: list[tuple[SememeBlock, Narrowed]]
    enclosed: Mask

    def rooms(self) -> Iterator[Room]:
        for block, left in self.blocks:
            places = left.unknowns
            yield Room(left.problem, left.point, block.morpheme[places], block.sememe[places])

    def bounds(self, pairs: Pairs) -> tuple[csr_array, csr_array]:
        """Return the least and the most of X. Any one twin may have all that the twins have."""
        twin, known = pairs.morpheme_twin, pairs.known.least
        least = pairs.matrix([(block, left.base) for block, left in self.blocks]) - known
        most = pairs.matrix(
            [(block, left.whole(left.problem.upper)) for block, left in self.blocks]
        )
        alone = np.bincount(twin, minlength=len(twin))[twin] == 1
        return known + least * alone[:, None] * self.enclosed, most[twin]
