"""Bayes' rule as a classifier (chapter 11).

A generative model says how each class produces rows, p(x | k), and how common the class is, πₖ.
Bayes' rule turns that round. Everything is in logs, because a product of many densities underflows.
"""

from abc import abstractmethod
from collections.abc import Sequence
from math import log

from twinlearn.base import Classifier
from twinlearn.core.specs.generative import HUGE_SCORE, BayesSpec
from twinlearn.core.types import Data, Matrix, Vector
from twinlearn.multinomial import log_softmax, softmax
from twinlearn.ties import first_best, settle

__all__ = ["class_priors", "most_probable", "posterior"]


def posterior(priors: Vector, log_likelihoods: Vector) -> Vector:
    """Eq. 11.1, Bayes' rule: P(k | x) = πₖ p(x | k) / Σₗ πₗ p(x | l).

    >>> posterior([0.5, 0.5], [-2000, -2000])
    [0.5, 0.5]
    """
    return softmax(log_joint(priors, log_likelihoods))


def log_joint(priors: Vector, log_likelihoods: Vector) -> Vector:
    """Eq. 11.1, each class's score: δₖ = ln πₖ + ln p(x | k)."""
    return [log(prior) + ln_p for prior, ln_p in zip(priors, log_likelihoods)]


def class_priors(counts: Sequence[int]) -> Vector:
    """Eq. 11.2, each class's share of the rows: πₖ = nₖ / n.

    >>> class_priors([30, 10])
    [0.75, 0.25]
    """
    n = sum(counts)
    return [count / n for count in counts]


def most_probable(scores: Vector, scale: float) -> int:
    """Eq. 11.3, the class with the highest score.

    With two classes a tie goes to the second. With more, it goes to the first of those tied.

    >>> most_probable([-1, -1], scale=1), most_probable([-1, -1, -1], scale=1)
    (1, 0)
    """
    if len(scores) == 2:
        return int(settle(scores[1] - scores[0], scale) >= 0)
    return first_best(scores, scale)


def gaps(scores: Vector, scale: float) -> Vector:
    """Eq. 11.3, each score less the best, or 0 if they are tied.

    >>> gaps([-3.0, -1.0], scale=1)
    [-2.0, 0.0]
    """
    return [settle(score - max(scores), scale) for score in scores]


class BayesClassifier(BayesSpec, Classifier):
    """Eq. 11.1, a model that scores each class. Subclasses supply p(x | k)."""

    @abstractmethod
    def _fit_classes(self, groups: list[Matrix]) -> None:
        """Learn each class's density from its own rows."""

    @abstractmethod
    def _log_likelihoods(self, x: Vector) -> Vector:
        """ln p(x | k) for each class, give or take a term that they all share."""

    def _learn_features(self, X: Matrix) -> None:
        """Learn whatever `_features` needs."""

    def _features(self, X: Matrix) -> Matrix:
        """The rows as the densities see them."""
        return X

    def _fit(self, X: Matrix, y: list[int]) -> None:
        given = self._given_priors()
        self._learn_features(X)
        groups: list[Matrix] = [[] for _ in self.classes_]
        for x, k in zip(self._features(X), y):
            groups[k].append(x)
        self.class_count_ = [len(group) for group in groups]
        self.priors_ = given or class_priors(self.class_count_)
        self._fit_classes(groups)

    def _scores(self, x: Vector) -> Vector:
        return log_joint(self.priors_, self._log_likelihoods(x))

    def _log_odds(self, row: Vector, scores: Vector) -> Vector:
        """Huge scores less a shared term. A subclass may keep their gaps' digits (Eq. 11.16)."""
        return scores

    def _gaps(self, X: Matrix) -> Matrix:
        table = []
        for row, x in zip(X, self._features(X)):
            scores = self._scores(x)
            size = abs(max(scores))
            # A log near 0 is no more exact than any other, so each feature adds 1 to the scale.
            scale = size + len(x)
            table.append(gaps(self._log_odds(row, scores) if size > HUGE_SCORE else scores, scale))
        return table

    def _predict(self, X: Matrix) -> list[int]:
        return [most_probable(row, scale=0) for row in self._gaps(X)]

    def predict_proba(self, X: Data) -> Matrix:
        """P(k | x) for each row and class."""
        return [softmax(row) for row in self._gaps(self._query(X))]

    def predict_log_proba(self, X: Data) -> Matrix:
        """ln P(k | x), which stays finite where the probability underflows."""
        return [log_softmax(row) for row in self._gaps(self._query(X))]

    @property
    def class_prior_(self) -> Vector:
        """`priors_`, under the name that scikit-learn's naive Bayes gives it."""
        return self.priors_
