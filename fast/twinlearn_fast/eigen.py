"""Eigenvectors from LAPACK, put in the reference's order and given its signs."""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.generative import EIGEN_GAP, EIGEN_LEAD, EIGEN_NOISE
from twinlearn_fast.arrays import Floats, floats

__all__ = ["eigenpairs"]


def eigenpairs(A: ArrayLike) -> tuple[Floats, Floats]:
    """Alg. 11.2, a symmetric matrix's eigenvalues, largest first, and a unit vector for each."""
    ascending, columns = np.linalg.eigh(floats(A))
    values, vectors = floats(ascending[::-1]), floats(columns.T[::-1])
    apart = -np.diff(values) > EIGEN_GAP * abs(values[:-1]) + EIGEN_NOISE * abs(values).max()
    spaces = np.split(vectors, np.flatnonzero(apart) + 1)
    return values, np.concatenate([_standard_basis(space) for space in spaces])


def _standard_basis(vectors: Floats) -> Floats:
    """Gram-Schmidt on the rows of the projector, which no choice of signs or basis changes."""
    basis, found = np.zeros(vectors.shape), 0
    for i in range(vectors.shape[1]):
        row = vectors[:, i] @ vectors - basis[:found, i] @ basis[:found]
        if row[i] > EIGEN_LEAD:
            basis[found] = row / np.sqrt(row[i])
            found += 1
            if found == len(basis):
                break
    return basis
