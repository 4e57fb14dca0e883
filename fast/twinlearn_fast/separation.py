"""The reference's search for a separating direction, tried on a sample of rows first.

A direction that separates all the rows also separates any sample of full rank. So a sample that
overlaps settles the question, and most large data sets need no more than that.
"""

from collections.abc import Callable

import numpy as np

from twinlearn.core.specs.logistic import LEVEL
from twinlearn_fast.arrays import Bools, Floats, Ints, floats
from twinlearn_fast.conditioning import Design, clear_triangle, orthonormal_basis, spread_rows

MOST_STEPS = 500
DAMPING = 1e-13
SAMPLE_ROWS = 8  # For each weight, in the first sample.
MOST_DIRECT = 1000  # With more weights than this, the Hessian is never formed.
MOST_CG_STEPS = 200


def separates(margins: Floats) -> bool:
    """Eq. 5.10, separation: no margin falls along this direction, and at least one rises."""
    highest = margins.max()
    return bool(highest > 0 and margins.min() >= -LEVEL * highest)


def a_column_parts_a_class(X: Floats, y: Ints, K: int) -> bool:
    """Eq. 5.10 along each column: does some class lie wholly to one side of all the others?"""
    rows = spread_rows(len(X), 100 * K)
    columns = slice(None) if len(rows) == len(X) else _parting(X[rows], y[rows], K)
    X = X[:, columns]
    return bool(X.size and (_parting(X, y, K) & (X[0] != X).any(axis=0)).any())


def _parting(X: Floats, y: Ints, K: int) -> Bools:
    groups = [X[y == k] for k in range(K)]
    low = np.array([group.min(axis=0, initial=np.inf) for group in groups])  # (K, d)
    high = np.array([group.max(axis=0, initial=-np.inf) for group in groups])
    parted = np.zeros(X.shape[1], dtype=bool)
    for bottom, top in ((low, high), (-high, -low)):
        least, second = np.partition(bottom, 1, axis=0)[:2]
        parted |= (top <= np.where(bottom == least, second, least)).any(axis=0)
    return parted


def is_separated(design: Design, columns: Bools, y: Ints, K: int) -> bool:
    """Alg. 5.2 on the chosen columns of a design, which are independent."""
    size = 100 + SAMPLE_ROWS * (K - 1) * int(columns.sum())
    while True:
        rows = spread_rows(design.n, size if 2 * size < design.n else design.n)
        Q = _level_rows(design.rows(rows)[:, columns])
        if len(rows) == design.n:
            return bool(Q.size) and _search(Q, y[rows], K)
        if Q.shape[1] == columns.sum() and not (Q.size and _search(Q, y[rows], K)):
            return False
        size *= 4


def _level_rows(D: Floats) -> Floats:
    """Rows of unit length, then orthonormal columns. No margin changes sign."""
    lengths = np.sqrt(np.einsum("ij,ij->i", D, D))
    D = D / np.where(lengths, lengths, 1)[:, None]
    R = clear_triangle(D.T @ D)
    return orthonormal_basis(D)[1].T if R is None else floats(D @ np.linalg.inv(R))


class _Margins:
    """The matrix A with a row for each row of Q and rival class, as its products.

    A direction V is (K − 1, q): the last class's is 0. Margins are (K, n), with 0 at a row's own
    class.
    """

    def __init__(self, Q: Floats, y: Ints, K: int) -> None:
        self.Q, self.y, self.K = Q, y, K
        self.own: Bools = np.equal.outer(np.arange(K), y)
        self.at_own = y * len(y) + np.arange(len(y))

    def along(self, V: Floats) -> Floats:
        """A·v."""
        Z = np.zeros(self.own.shape)
        np.matmul(V, self.Q.T, out=Z[:-1])
        return Z.take(self.at_own) - Z

    def combination(self, c: Floats) -> Floats:
        """Aᵀ·c."""
        return floats((self.own[:-1] * c.sum(axis=0) - c[:-1]) @ self.Q)

    def gram(self, active: Bools) -> Floats:
        """AᵀA over the active margins."""
        K, q = self.K, self.Q.shape[1]
        H = np.zeros((K, q, K, q))
        for k in range(K - 1):
            for m in range(k + 1, K):
                rows = self.Q[(self.own[k] & active[m]) | (self.own[m] & active[k])]
                G = rows.T @ rows
                H[k, :, k] += G
                H[m, :, m] += G
                H[k, :, m] = H[m, :, k] = -G
        return H[:-1, :, :-1].reshape((K - 1) * q, -1)


def _search(Q: Floats, y: Ints, K: int) -> bool:
    """Newton's method on G(v) = ½ Σᵢ min(0, aᵢᵀv)² + ½ (cᵀv − 1)²."""
    A = _Margins(Q, y, K)
    c = A.combination(~A.own / np.sqrt((K - 1) * len(y)))
    V, M = np.zeros_like(c), np.zeros(A.own.shape)
    for _ in range(MOST_STEPS):
        falls, miss = np.minimum(M, 0), np.vdot(c, V) - 1
        cost = (np.vdot(falls, falls) + miss**2) / 2
        g = A.combination(falls) + miss * c
        step = _newton_step(A, (M <= 0) & ~A.own, c, g)
        decrement = -np.vdot(g, step)
        if decrement <= 1e-12 * cost:
            return False
        change, gain = A.along(step), np.vdot(c, step)
        for t in (0.5**halvings for halvings in range(200)):
            falls = np.minimum(M + t * change, 0)
            if np.vdot(falls, falls) + (miss + t * gain) ** 2 < 2 * cost - 2e-4 * t * decrement:
                break
        else:
            return False
        V += t * step
        M = A.along(V)
        if separates(M):
            return True
    return False


def _newton_step(A: _Margins, active: Bools, c: Floats, g: Floats) -> Floats:
    if c.size > MOST_DIRECT:
        return _conjugate_gradient(
            lambda V: A.combination(A.along(V) * active) + np.vdot(c, V) * c + DAMPING * V, -g
        )
    H = A.gram(active) + np.outer(c, c)
    H.flat[:: len(H) + 1] += DAMPING
    return floats(np.linalg.solve(H, -g.ravel()).reshape(g.shape))


def _conjugate_gradient(times: Callable[[Floats], Floats], b: Floats) -> Floats:
    """Roughly the x with times(x) = b."""
    x, residual, direction = np.zeros_like(b), b.copy(), b
    size = start = float(np.vdot(b, b))
    for _ in range(MOST_CG_STEPS):
        if size <= 1e-6 * start:
            break
        image = times(direction)
        t = size / np.vdot(direction, image)
        x += t * direction
        residual -= t * image
        size, previous = float(np.vdot(residual, residual)), size
        direction = residual + size / previous * direction
    return x
