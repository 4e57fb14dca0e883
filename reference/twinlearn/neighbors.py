"""Nearest neighbours (chapter 10).

There is nothing to train. The model keeps its rows, and labels a new one by a vote among the k
that are nearest to it.
"""

import math
from collections.abc import Sequence
from itertools import takewhile

from twinlearn.base import Classifier
from twinlearn.core.specs.neighbors import KNeighborsSpec, check_count, check_power, too_far
from twinlearn.core.types import TIE, Data, Matrix, Vector

__all__ = [
    "KNeighborsClassifier",
    "distance_weights",
    "minkowski",
    "nearest",
    "neighborhood_edge",
    "vote",
    "vote_shares",
]


def minkowski(a: Sequence[float], b: Sequence[float], p: float = 2) -> float:
    """Eq. 10.1, the Minkowski distance: (Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p).

    >>> [minkowski([0, 0], [3, 4], p) for p in (1, 2, math.inf)]
    [7.0, 5.0, 4.0]
    """
    if p == 2:
        return math.dist(a, b)
    gaps = [math.fabs(a_j - b_j) for a_j, b_j in zip(a, b)]
    if p == 1:
        return sum(gaps)
    check_power(p)
    largest = max(gaps)
    if p == math.inf or largest in (0, math.inf):
        return largest
    # The same value with the largest gap taken out, since 1000ᵖ overflows from p = 103.
    return largest * math.pow(sum((gap / largest) ** p for gap in gaps), 1 / p)


def nearest(distances: Sequence[float], k: int) -> list[int]:
    """Alg. 10.1, k times over, take the earliest row that is tied with the nearest one left.

    >>> nearest([0.1 + 0.2, 0.7, 0.3, 0.1], k=3)
    [3, 0, 2]
    """
    check_count(k, len(distances))
    remaining = sorted(range(len(distances)), key=lambda i: distances[i])
    taken = []
    for _ in range(k):
        tied = takewhile(lambda i: distances[i] <= distances[remaining[0]] * (1 + TIE), remaining)
        row = min(tied)
        remaining.remove(row)
        taken.append(row)
    return taken


def vote_shares(labels: Sequence[int], weights: Sequence[float], n_classes: int) -> Vector:
    """Eq. 10.2, each class's share of the vote: Σᵢ vᵢ·[yᵢ = c] / Σᵢ vᵢ.

    >>> vote_shares([1, 0, 1, 1], [1, 1, 1, 1], n_classes=3)
    [0.25, 0.75, 0.0]
    """
    votes = [0.0] * n_classes
    for label, weight in zip(labels, weights):
        votes[label] += weight
    total = sum(votes)
    return [v / total for v in votes]


def distance_weights(distances: Sequence[float]) -> Vector:
    """Eq. 10.3, weights in proportion to 1 / distance: vᵢ = r_min / rᵢ, and 1 where rᵢ = 0.

    >>> distance_weights([2, 4, 8]), distance_weights([0, 0, 3])
    ([1.0, 0.5, 0.25], [1.0, 1.0, 0.0])
    """
    least = min(distances)
    return [least / r if r else 1.0 for r in distances]


def vote(labels: Sequence[int], weights: Sequence[float], n_classes: int) -> Vector:
    """Alg. 10.2, the shares after dropping the farthest neighbours until one class leads.

    >>> vote([1, 0, 1, 0], [1, 1, 1, 1], n_classes=2)  # 2 votes to 2, so the last is dropped.
    [0.3333333333333333, 0.6666666666666666]
    """
    for k in range(len(labels), 0, -1):
        shares = vote_shares(labels[:k], weights[:k], n_classes)
        least = max(shares) - TIE
        if sum(share >= least for share in shares) == 1:
            break
    return shares


def neighborhood_edge(share: float, d: int) -> float:
    """Eq. 10.4, the edge of a cube that holds a share of the unit cube in d dimensions: s^(1/d).

    >>> [round(neighborhood_edge(0.01, d), 2) for d in (1, 2, 10, 100)]
    [0.01, 0.1, 0.63, 0.95]
    """
    return math.pow(share, 1 / d)


class KNeighborsClassifier(KNeighborsSpec, Classifier):
    """Alg. 10.1 and Alg. 10.2, a vote among the `n_neighbors` nearest training rows.

    `p` is the power of Eq. 10.1. `weights` is "uniform", or "distance" for Eq. 10.3.

    >>> model = KNeighborsClassifier(n_neighbors=3).fit([[0], [1], [5], [6]], list("aabb"))
    >>> model.predict([[2]]), model.kneighbors([[2]])
    (['a'], ([[1.0, 2.0, 3.0]], [[1, 0, 2]]))
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        check_count(self.n_neighbors, len(X))
        self._X, self._y = X, y

    def _predict(self, X: Matrix) -> list[int]:
        return [shares.index(max(shares)) for shares in self._shares(X)]

    def predict_proba(self, X: Data) -> Matrix:
        """For each row, each class's share of the vote that decided it."""
        return self._shares(self._query(X))

    def kneighbors(
        self, X: Data | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Matrix, list[list[int]]] | list[list[int]]:
        """The distances to each row's neighbours, and their training rows, nearest first.

        With no X, each training row's neighbours among the others.
        """
        k = self._request(n_neighbors, return_distance, own_rows=X is None)
        distances, rows = self._search(self._X if X is None else self._query(X), k, X is None)
        return (distances, rows) if return_distance else rows

    def _search(self, X: Matrix, k: int, own_rows: bool = False) -> tuple[Matrix, list[list[int]]]:
        distances, rows, p = [], [], float(self.p)
        for i, x in enumerate(X):
            to_all = [minkowski(x, row, p) for row in self._X]
            found = nearest(to_all, k + own_rows)
            rows.append([j for j in found if not (own_rows and j == i)][:k])
            distances.append([to_all[j] for j in rows[-1]])
            if math.inf in distances[-1]:
                raise too_far(i)
        return distances, rows

    def _shares(self, X: Matrix) -> Matrix:
        shares = []
        for distances, rows in zip(*self._search(X, self._count())):
            weights = (
                [1.0] * len(rows) if self.weights == "uniform" else distance_weights(distances)
            )
            shares.append(vote([self._y[i] for i in rows], weights, len(self.classes_)))
        return shares
