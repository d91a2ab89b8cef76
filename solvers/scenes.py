"""What sentences name in their scenes, where an object that is named twice counts once."""

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import owners


def named(A: csr_array, X: csr_array) -> csr_array:
    """Return A X with the greatest term in place of each sum, and each morpheme taken once."""
    meanings = X[A.indices]
    sentence = owners(A.indptr)[owners(meanings.indptr)]
    width = max(1, X.shape[1])
    cells, cell = np.unique(sentence * width + meanings.indices, return_inverse=True)
    most = np.zeros(len(cells), dtype=np.int64)
    np.maximum.at(most, cell, meanings.data)
    return csr_array((most, np.divmod(cells, width)), (A.shape[0], X.shape[1]))
