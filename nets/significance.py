"""Whether one listener is better than another, with speakers as the independent units."""

from collections.abc import Sequence

import numpy as np


def sign_flip_test(leads: Sequence[int]) -> float:
    """Return the two-sided p of Fisher's randomisation test, over every choice of signs.

    A speaker's lead is how many more of their commands one listener got than the other. If neither
    is better, each lead was as likely to have the other sign. Five speakers can give no less than
    1/16, however many commands they have.

    >>> sign_flip_test([30, 20, 10, 10, 1])
    0.0625
    """
    sizes = [abs(lead) for lead in leads if lead]
    # The chance of each total of the leads that come out positive.
    chances = np.ones(1)
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    lesser = (sum(sizes) - abs(sum(leads))) // 2
    return min(1.0, 2 * float(chances[: lesser + 1].sum()))
