"""Bayes' rule for many rows at once.

Scores are held as (K, n), so a maximum or a sum over the classes combines K long rows instead of
n short ones. These models do so little arithmetic that a pass over X only to look for NaN would
be half of their time. A float64 array therefore comes in unchecked, and each model checks a block
while it is in cache, handing anything doubtful to `as_matrix` for the usual error.
"""

from abc import abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import HUGE_SCORE, BayesSpec
from twinlearn.core.types import TIE, Data
from twinlearn_fast.arrays import Floats, Ints, as_matrix, blocks, floats
from twinlearn_fast.base import Classifier

__all__ = ["class_priors", "most_probable", "posterior"]

CLOSE = 1e-5  # A gap of over this share of the score has enough digits, however it is found.


def posterior(priors: ArrayLike, log_likelihoods: ArrayLike) -> Floats:
    """Eq. 11.1, Bayes' rule: P(k | x) = πₖ p(x | k) / Σₗ πₗ p(x | l)."""
    scores = (np.log(floats(priors)) + floats(log_likelihoods)).T
    return _shares(scores - scores.max(axis=0)).T


def _shares(gaps: Floats) -> Floats:
    """Softmax down the first axis, in place, of scores whose best is 0."""
    np.exp(gaps, out=gaps)
    gaps /= gaps.sum(axis=0)
    return gaps


def class_priors(counts: ArrayLike) -> Floats:
    """Eq. 11.2, each class's share of the rows: πₖ = nₖ / n."""
    counts = floats(counts)
    return floats(counts / counts.sum())


def most_probable(scores: ArrayLike, scale: ArrayLike) -> Ints:
    """Eq. 11.3, the class with the highest score. A tie goes to the second of two, or the first."""
    by_class = floats(scores).T  # (K, n)
    return first_at_least(by_class, by_class.max(axis=0) - TIE * floats(scale))


def first_at_least(scores: Floats, least: Floats) -> Ints:
    """The winner in each column of (K, n) scores, given the least score that is tied for best."""
    if len(scores) == 2:
        return np.asarray(scores[1] >= least, dtype=np.intp)
    return np.asarray((scores >= least).argmax(axis=0))


class BayesClassifier(BayesSpec, Classifier):
    """Eq. 11.1, a model that scores each class. Subclasses supply p(x | k)."""

    @abstractmethod
    def _fit_classes(self, X: Floats, y: Ints) -> None:
        """Learn each class's density. X may hold NaN or infinity."""

    @abstractmethod
    def _scores(self, X: Floats) -> Floats:
        """ln πₖ + ln p(x | k) as a new (K, n) array. X may hold NaN or infinity."""

    @staticmethod
    def _as_rows(X: Data) -> tuple[Floats, int, int]:
        if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
            return X, X.shape[0], X.shape[1]
        return Classifier._as_rows(X)

    def fit(self, X: Data, y: Data) -> Self:
        """Learn from the rows of X and their labels y."""
        try:
            return super().fit(X, y)
        except ValueError:
            self._draft()
            self._report_values_first(X)
            raise

    def _query(self, X: Data) -> Floats:
        self._check_fitted()
        try:
            return super()._query(X)
        except ValueError:
            self._report_values_first(X)
            raise

    @staticmethod
    def _report_values_first(X: Data) -> None:
        """Of two faults, the reference meets a bad value in X first."""
        if isinstance(X, np.ndarray):
            as_matrix(X)

    def _fit(self, X: Floats, y: Ints) -> None:
        given = self._given_priors()
        self.class_count_ = np.bincount(y)
        self.priors_ = floats(given) if given else self.class_count_ / len(y)
        self._fit_classes(X, y)

    @derived
    def _log_priors(self) -> Floats:
        return floats(np.log(self.priors_)[:, None])  # (K, 1)

    def _log_odds(self, X: Floats, scores: Floats) -> Floats:
        """Huge scores less a shared term. A subclass may keep their gaps' digits (Eq. 11.16)."""
        return scores

    def _contest(self, X: Floats, close: float) -> tuple[Floats, Floats, Floats]:
        """The scores (K, n), each row's best, and the width of its ties.

        Huge scores are redone as log-odds if two are within the share `close` of each other.
        """
        scores = self._scores(X)
        top = scores.max(axis=0)
        size = abs(top)
        if size.max() > HUGE_SCORE:
            rivals = np.count_nonzero(scores >= top - close * size, axis=0)
            doubtful = np.flatnonzero((rivals > 1) & (size > HUGE_SCORE))
            for part in blocks(len(doubtful), len(scores) * X.shape[1]):
                rows = doubtful[part]
                scores[:, rows] = self._log_odds(X[rows], scores[:, rows])
                top[rows] = scores[:, rows].max(axis=0)
        return scores, top, TIE * (size + X.shape[1])

    def _predict(self, X: Floats) -> Ints:
        scores, top, tie = self._contest(X, 2 * TIE)
        return first_at_least(scores, top - tie)

    def _gaps(self, X: Data) -> Floats:
        """Each score less the row's best, or 0 if they are tied, as (K, n)."""
        scores, top, tie = self._contest(self._query(X), CLOSE)
        scores -= top
        scores *= scores < -tie
        return scores

    def predict_proba(self, X: Data) -> Floats:
        """P(k | x) for each row and class."""
        return _shares(self._gaps(X)).T

    def predict_log_proba(self, X: Data) -> Floats:
        """ln P(k | x), which stays finite where the probability underflows."""
        scores = self._gaps(X)
        # The leader's term is 1. Leaving it out of the sum keeps a tiny ln P exact.
        behind = scores < 0
        rest = (np.exp(scores) * behind).sum(axis=0) + (len(scores) - 1 - behind.sum(axis=0))
        scores -= np.log1p(rest)
        return scores.T

    @property
    def class_prior_(self) -> Floats:
        """`priors_`, under the name that scikit-learn's naive Bayes gives it."""
        return self.priors_
