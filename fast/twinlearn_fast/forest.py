"""Random forests, grown in batches of trees that share each numpy call.

A row that the bootstrap draws three times is kept once, with weight 3, which gives the same counts
from 37% fewer rows. Threads take whole batches, and numpy lets go of the interpreter while it
works. Every draw is fixed by its position, so neither batches nor threads can change a tree.
"""

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.tree import Growth, RandomForestSpec, nothing_out_of_bag
from twinlearn.core.types import Data
from twinlearn_fast.arrays import Bools, Floats, Ints, Keys, floats
from twinlearn_fast.base import Classifier
from twinlearn_fast.growing import Nodes, grow
from twinlearn_fast.levels import Ranked, make_level
from twinlearn_fast.pruning import prune_each
from twinlearn_fast.randomness import draw, draw_below
from twinlearn_fast.routing import Router
from twinlearn_fast.threads import in_parts
from twinlearn_fast.tree import DecisionTreeClassifier

__all__ = [
    "RandomForestClassifier",
    "bootstrap",
    "ensemble_variance",
    "majority_vote",
    "mean_importances",
    "out_of_bag_chance",
    "out_of_bag_score",
]

BATCH_ROWS = 160_000  # Rows of X times trees in one batch. About 63% of them are drawn.
FEW_RANKS = 2**12  # With no more distinct values a column, sort keys have room for more.
BATCH_DRAWS = 2**25  # And times features, which bounds the draws of a level on wide data.
VOTE_ROWS = 10_000  # Rows that go down all the trees together, and stay in cache meanwhile.
VOTE_PAIRS = 2**21  # And rows times trees, which bounds the memory.
THREAD_WORK = 2**15  # With fewer rows times trees than this each, threads only get in the way.


def bootstrap(n: int, size: int, key: int | Keys) -> Ints:
    """Alg. 9.1, a bootstrap sample: `size` of the rows 0, 1, … n − 1, drawn with replacement."""
    return draw_below(n, key, np.arange(size))


def grow_batch(
    data: Ranked, y: Ints, n_classes: int, growth: Growth, size: int, keys: Keys
) -> tuple[Nodes, Bools]:
    """Alg. 9.3, a tree for each pair of keys, (T, 2), and the rows that each missed, (T, n)."""
    n_trees, n = len(keys), data.n
    drawn = bootstrap(n, size, keys[:, :1])  # (T, size)
    drawn += np.arange(0, n_trees * n, n)[:, None]
    times = np.bincount(drawn.ravel(), minlength=n_trees * n)
    in_bag = times > 0
    bagged = in_bag.nonzero()[0]
    tree = bagged // n
    rows = bagged - tree * n
    roots = make_level(rows, tree, y.take(rows), times.take(bagged), n_trees, n_classes)
    return prune_each(grow(data, roots, growth, keys[:, 1]), growth), ~in_bag.reshape(n_trees, n)


def majority_vote(votes: ArrayLike) -> Ints:
    """Eq. 9.1, the class with the most votes. A tie goes to the first."""
    return np.asarray(np.argmax(votes, axis=-1))[()]


def ensemble_variance(variance: ArrayLike, correlation: ArrayLike, n_trees: ArrayLike) -> Floats:
    """Eq. 9.2, the variance of a mean of T trees: ρs² + (1 − ρ)s² / T."""
    variance, correlation = floats(variance), floats(correlation)
    return correlation * variance + (1 - correlation) * variance / floats(n_trees)


def out_of_bag_chance(n: ArrayLike, size: ArrayLike) -> Floats:
    """Eq. 9.3, the chance that a bootstrap sample misses a given row: (1 − 1/n)^size."""
    return (1 - 1 / floats(n)) ** floats(size)


def out_of_bag_score(votes: ArrayLike, y: ArrayLike) -> float:
    """Eq. 9.4, the accuracy of the out-of-bag votes, over the rows that have any."""
    voted = np.any(votes, axis=1)
    if not voted.any():
        raise nothing_out_of_bag()
    return float((majority_vote(votes) == np.asarray(y))[voted].mean())


def mean_importances(importances: ArrayLike) -> Floats:
    """Eq. 9.5, the mean of the trees' importances, leaving out trees that remove no impurity."""
    totals = floats(importances).sum(axis=0)
    return floats(totals / (totals.sum() or 1.0))


class RandomForestClassifier(RandomForestSpec, Classifier):
    """Alg. 9.3, a random forest. `n_jobs` threads grow the trees and count the votes."""

    def _fit(self, X: Floats, y: Ints) -> None:
        (n, d), n_trees, n_classes = X.shape, self.n_estimators, len(self._classes)
        size, growth, data = self._sample_size(n), self._growth(), Ranked(X)
        keys = draw(self.random_state, np.arange(2 * n_trees)).reshape(n_trees, 2)

        def batch(trees: slice) -> tuple[Nodes, Bools | None]:
            nodes, missed = grow_batch(data, y, n_classes, growth, size, keys[trees])
            return nodes, missed if self.oob_score else None

        largest = min(BATCH_ROWS * (2.5 if data.n_ranks <= FEW_RANKS else 1), BATCH_DRAWS / d) // n
        threads = min(self._threads(), n * n_trees // THREAD_WORK)
        grown, missed = zip(*in_parts(batch, n_trees, threads, int(largest)))
        self._keep(*map(np.concatenate, zip(*grown)))
        if self.oob_score:
            votes = self._votes(X, voters=np.concatenate(missed))
            totals = votes.sum(axis=1, keepdims=True)
            self.oob_score_ = out_of_bag_score(votes, y)
            self.n_oob_rows_ = int(np.count_nonzero(totals))
            self.oob_decision_function_ = votes / np.maximum(totals, 1)

    @derived
    def estimators_(self) -> list[DecisionTreeClassifier]:
        """The trees, each as a fitted model."""
        return self._members(DecisionTreeClassifier)

    @property
    def feature_importances_(self) -> Floats:
        """The mean of the trees' importances."""
        # Fresh members, so that their records do not stay in memory.
        members = self._members(DecisionTreeClassifier)[::-1]
        return mean_importances([members.pop().feature_importances_ for _ in range(len(members))])

    def predict_proba(self, X: Data) -> Floats:
        """Each class's share of the vote."""
        return floats(self._votes(self._query(X)) / len(self._router.roots))

    def _predict(self, X: Floats) -> Ints:
        return majority_vote(self._votes(X))

    def _votes(self, X: Floats, voters: Bools | None = None) -> Ints:
        """Eq. 9.1, the votes for each row and class. `voters`, (T, n), limits who has a say."""
        router, n_classes = self._router, len(self._classes)
        n_trees = len(router.roots)

        def count(rows: slice) -> Ints:
            cells = router.winner.take(router.leaves(X[rows]))  # (T, rows)
            n_cells = cells.shape[1] * n_classes
            cells += np.arange(0, n_cells, n_classes)
            cast = cells.ravel() if voters is None else cells[voters[:, rows]]
            return np.bincount(cast, minlength=n_cells).reshape(-1, n_classes)

        threads = min(self._threads(), len(X) * n_trees // THREAD_WORK)
        return np.concatenate(
            in_parts(count, len(X), threads, min(VOTE_ROWS, VOTE_PAIRS // n_trees))
        )

    @derived
    def _router(self) -> Router:
        return Router(vars(self)["_node_counts"], *self._nodes()[:3])
