"""Nearest neighbours (chapter 10), for many rows at once.

The reference measures the distance to every training row. Here `neighbor_search` first rules out,
by proven bounds, nearly all of them. Those that are left are measured and ordered as the
reference does it, so the neighbours are the same.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.specs.neighbors import KNeighborsSpec, check_count, check_power, too_far
from twinlearn.core.types import TIE, Data
from twinlearn_fast.arrays import Floats, Ints, floats
from twinlearn_fast.base import Classifier
from twinlearn_fast.neighbor_order import lengths, take_in_turn
from twinlearn_fast.neighbor_search import Index

__all__ = [
    "KNeighborsClassifier",
    "distance_weights",
    "minkowski",
    "nearest",
    "neighborhood_edge",
    "vote",
    "vote_shares",
]

BATCH_VALUES = 2**20  # Queries go in batches with about this many features, neighbours and classes.


def minkowski(a: ArrayLike, b: ArrayLike, p: float = 2) -> Floats:
    """Eq. 10.1, the Minkowski distance along the last axis: (Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p)."""
    check_power(p)
    with np.errstate(over="ignore", under="ignore"):
        gaps = floats(a) - floats(b)
        return lengths(gaps.reshape(-1, gaps.shape[-1]), float(p)).reshape(gaps.shape[:-1])[()]


def nearest(distances: ArrayLike, k: int) -> Ints:
    """Alg. 10.1, k times over, take the lowest row that is tied with the nearest one left."""
    distances = floats(distances)  # (n,), or (m, n) for m queries
    check_count(k, distances.shape[-1])
    with np.errstate(over="ignore", under="ignore"):
        taken, _ = take_in_turn(distances.reshape(-1, distances.shape[-1]), k, error=0.0)
    return taken.reshape(*distances.shape[:-1], k)


def vote_shares(labels: ArrayLike, weights: ArrayLike, n_classes: int) -> Floats:
    """Eq. 10.2, each class's share of the vote: Σᵢ vᵢ·[yᵢ = c] / Σᵢ vᵢ."""
    labels = np.asarray(labels)  # (k,) or (m, k), as are the weights
    size = labels.size // labels.shape[-1] * n_classes
    cells = labels + np.arange(0, size, n_classes)[:, None]
    votes = floats(np.bincount(cells.ravel(), floats(weights).ravel(), size))
    votes = votes.reshape(*labels.shape[:-1], n_classes)
    votes /= votes.sum(axis=-1, keepdims=True)
    return votes


def distance_weights(distances: ArrayLike) -> Floats:
    """Eq. 10.3, weights in proportion to 1 / distance: vᵢ = r_min / rᵢ, and 1 where rᵢ = 0."""
    r = floats(distances)  # (k,) or (m, k)
    return floats(np.divide(r.min(axis=-1, keepdims=True), r, out=np.ones(r.shape), where=r > 0))


def vote(labels: ArrayLike, weights: ArrayLike, n_classes: int) -> Floats:
    """Alg. 10.2, the shares after dropping the farthest neighbours until one class leads."""
    shape = np.shape(labels)
    labels, weights = np.atleast_2d(labels), np.atleast_2d(floats(weights))  # (m, k)
    shares = latest = vote_shares(labels, weights, n_classes)  # (m, K)
    tied = np.arange(len(shares))
    for k in range(shape[-1] - 1, 0, -1):
        leaders = latest >= latest.max(axis=1, keepdims=True) - TIE
        if np.count_nonzero(leaders) == len(tied):
            break
        tied = tied[leaders.sum(axis=1) > 1]
        shares[tied] = latest = vote_shares(labels[tied, :k], weights[tied, :k], n_classes)
    return shares.reshape(*shape[:-1], n_classes)


def neighborhood_edge(share: ArrayLike, d: ArrayLike) -> Floats:
    """Eq. 10.4, the edge of a cube that holds a share of the unit cube in d dimensions: s^(1/d)."""
    return floats(share) ** (1 / floats(d))


class KNeighborsClassifier(KNeighborsSpec, Classifier):
    """Alg. 10.1 and Alg. 10.2, a vote among the `n_neighbors` nearest training rows.

    `p` is the power of Eq. 10.1. `weights` is "uniform", or "distance" for Eq. 10.3. `fit` only
    copies the rows: the first query that needs an index builds it, and later ones reuse it.
    """

    def _fit(self, X: Floats, y: Ints) -> None:
        check_count(self.n_neighbors, len(X))
        self._X, self._y = X.copy(), y

    def _predict(self, X: Floats) -> Ints:
        return np.concatenate([shares.argmax(axis=1) for shares in self._shares(X)])

    def predict_proba(self, X: Data) -> Floats:
        """For each row, each class's share of the vote that decided it."""
        return np.concatenate(list(self._shares(self._query(X))))

    def kneighbors(
        self, X: Data | None = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> tuple[Floats, Ints] | Ints:
        """The distances to each row's neighbours, and their training rows, nearest first.

        With no X, each training row's neighbours among the others.
        """
        k = self._request(n_neighbors, return_distance, own_rows=X is None)
        batches = self._search(self._X if X is None else self._query(X), k, X is None)
        distances, rows = map(np.concatenate, zip(*batches))
        return (distances, rows) if return_distance else rows

    def _search(self, X: Floats, k: int, own_rows: bool = False) -> Iterator[tuple[Floats, Ints]]:
        index = self._derived.get("index")
        if index is None or (index.k, index.p) != (k + own_rows, self.p):
            index = self._derived["index"] = Index(self._X, k + own_rows, float(self.p))
        size = max(1, BATCH_VALUES // (X.shape[1] + k + len(self.classes_)))
        for start in range(0, len(X), size):
            distances, rows = index.search(X[start : start + size])
            if own_rows:
                others = rows != np.arange(start, start + len(rows))[:, None]
                others[others.all(axis=1), -1] = False  # Earlier copies of the row kept it out.
                distances, rows = distances[others].reshape(-1, k), rows[others].reshape(-1, k)
            if distances.max() == np.inf:
                raise too_far(start + int(distances.argmax()) // k)
            yield distances, rows

    def _shares(self, X: Floats) -> Iterator[Floats]:
        for distances, rows in self._search(X, self._count()):
            uniform = self.weights == "uniform"
            weights = np.ones(rows.shape) if uniform else distance_weights(distances)
            yield vote(self._y.take(rows), weights, len(self.classes_))
