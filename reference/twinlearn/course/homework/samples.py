"""Small random problems, from which each exercise picks its arguments.

Every number is a small multiple of ¼. Sums and products are then exact in any order, so a score
that is 0 on paper is 0 in every correct program, and no exponential is near overflowing.
"""

from collections.abc import Iterator
from random import Random
from typing import TypeVar

from twinlearn.core.types import Matrix, Vector

T = TypeVar("T")

SIZES = [(1, 1, 2), (2, 1, 2), (3, 1, 3), (2, 2, 2), (4, 2, 3), (7, 3, 4)]  # (n, d, K)
REPEATS = 8


class Sample:
    """A problem with n rows, d features and K classes."""

    def __init__(self, random: Random, n: int, d: int, K: int, whole: bool) -> None:
        self.random, self.n, self.d, self.K = random, n, d, K
        self.step = 1.0 if whole else 0.25
        self.X, self.x, self.u = self.matrix(n, d), self.vector(d), self.vector(d)
        self.w = self.vector(d + 1, reach=1.5)  # The intercept comes first.
        self.W = [self.vector(d + 1, reach=1.5) for _ in range(K)]
        self.y, self.labels = self.integers(n, 0, 1), self.integers(n, 0, K - 1)
        self.signs = [2 * y_i - 1 for y_i in self.y]
        self.z, self.scores = self.number(reach=6), self.vector(K, reach=4)
        self.p = random.randint(1, 15) / 16
        self.rate = self.pick(0.25, 0.5, 2.0, 4.0)  # Never 1, which would hide a missing factor.

    def pick(self, *choices: T) -> T:
        """One of the choices."""
        return self.random.choice(choices)

    def number(self, reach: float = 2) -> float:
        """A number between −reach and reach."""
        steps = int(reach / self.step)
        return self.random.randint(-steps, steps) * self.step

    def vector(self, size: int, reach: float = 2) -> Vector:
        """Numbers between −reach and reach."""
        return [self.number(reach) for _ in range(size)]

    def matrix(self, rows: int, columns: int) -> Matrix:
        """Rows of numbers."""
        return [self.vector(columns) for _ in range(rows)]

    def positive(self, size: int) -> Vector:
        """Numbers above 0."""
        return [abs(value) + self.step for value in self.vector(size)]

    def integers(self, size: int, least: int, most: int) -> list[int]:
        """Whole numbers, with both ends possible."""
        return [self.random.randint(least, most) for _ in range(size)]

    def counts(self) -> list[int]:
        """How many rows each class has. Some may have none, but not all."""
        counts = self.integers(self.K, 0, self.n + 1)
        counts[self.random.randrange(self.K)] += 1
        return counts

    def shares(self) -> Vector:
        """A probability above 0 for each class."""
        weights = self.integers(self.K, 1, 4)
        return [weight / sum(weights) for weight in weights]

    def covariance(self) -> Matrix:
        """A symmetric matrix whose diagonal outweighs the rest, so it is positive definite."""
        A, extra, span = self.matrix(self.d, self.d), self.positive(self.d), range(self.d)
        S = [[A[min(i, j)][max(i, j)] if i != j else 0.0 for j in span] for i in span]
        for j in span:
            S[j][j] = sum(map(abs, S[j])) + extra[j]
        return S


def samples(seed: str) -> Iterator[Sample]:
    """Problems of each size, half of them in whole numbers."""
    random = Random(seed)
    for size in SIZES:
        for repeat in range(REPEATS):
            yield Sample(random, *size, whole=repeat % 2 == 0)
