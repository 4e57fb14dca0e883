"""Naive Bayes (chapter 11).

Suppose that, within a class, the features are independent. Then ln p(x | k) is a sum of one term
for each feature, and fitting is only averaging and counting. The four models differ in that term.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import fsum, inf, isfinite, log, log1p, pi

from twinlearn.bayes import BayesClassifier, log_joint
from twinlearn.core.digits import LongMatrix
from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import (
    FARTHEST,
    FLAT,
    BernoulliNBSpec,
    CategoricalNBSpec,
    GaussianNBSpec,
    MultinomialNBSpec,
)
from twinlearn.core.types import Matrix, Vector
from twinlearn.covariance import mean, residuals
from twinlearn.gaussian import GaussianClassifier
from twinlearn.linalg import dot, transpose
from twinlearn.log_odds import (
    long_log_probabilities,
    multinomial_log_odds,
    spike_log_odds,
    spike_terms,
)

__all__ = [
    "BernoulliNB",
    "CategoricalNB",
    "GaussianNB",
    "MultinomialNB",
    "bernoulli_log_likelihood",
    "categorical_log_likelihood",
    "gaussian_log_likelihood",
    "multinomial_log_likelihood",
    "smoothed_log_probabilities",
    "smoothed_variances",
]


def gaussian_log_likelihood(x: Vector, means: Vector, variances: Vector) -> float:
    """Eq. 11.4, a bell for each feature: ln p(x | k) = −½ Σⱼ [ln 2πσⱼ² + (xⱼ − μⱼ)² / σⱼ²].

    >>> round(gaussian_log_likelihood([0], [0], [1]), 4)
    -0.9189
    """
    terms = [log(2 * pi * var) + (x_j - mu) ** 2 / var for x_j, mu, var in zip(x, means, variances)]
    return -sum(terms) / 2


def smoothed_variances(X: Matrix, floors: Vector) -> Vector:
    """Eq. 11.5, one class's variances, each with a floor added: σⱼ² = Σᵢ (xᵢⱼ − μⱼ)² / n + εⱼ.

    >>> smoothed_variances([[0, 7], [2, 7]], [0.25, 0.25])
    [1.25, 0.25]
    """
    columns = transpose(residuals(X))  # For each feature, every row's xᵢⱼ − μⱼ.
    return [dot(r, r) / len(X) + floor for r, floor in zip(columns, floors)]


def smoothed_log_probabilities(counts: Sequence[float], alpha: float) -> Vector:
    """Eq. 11.6, shares after adding α to each of m counts: ln θᵥ = ln (Nᵥ + α) − ln (N + mα).

    >>> [round(ln_p, 4) for ln_p in smoothed_log_probabilities([2, 0], alpha=1)]  # ¾ and ¼
    [-0.2877, -1.3863]
    """
    *rest, top = sorted(count + alpha for count in counts)
    excess = log1p(fsum(rest) / top)  # ln (total / top), exact even for a share near 1.
    return [log_ratio(count + alpha, top) - excess for count in counts]


def log_ratio(a: float, b: float) -> float:
    """Eq. 11.6, ln (a / b). Two logs lose digits, so they are for when a / b underflows."""
    return log(a / b) if a / b > 1e-300 else log(a) - log(b)


def multinomial_log_likelihood(x: Vector, log_probs: Vector) -> float:
    """Eq. 11.7, feature j was drawn xⱼ times: ln p(x | k) = Σⱼ xⱼ ln θⱼ, plus a shared term.

    >>> multinomial_log_likelihood([2, 1], [-1, -3])
    -5.0
    """
    return dot(x, log_probs)


def bernoulli_log_likelihood(x: Vector, log_present: Vector, log_absent: Vector) -> float:
    """Eq. 11.8, a coin for each feature: ln p(x | k) = Σⱼ ln θⱼ if xⱼ > 0, else ln (1 − θⱼ).

    >>> bernoulli_log_likelihood([5, 0], [-1, -2], [-10, -20])
    -21.0
    """
    return fsum(yes if x_j > 0 else no for x_j, yes, no in zip(x, log_present, log_absent))


def categorical_log_likelihood(x: Vector, tables: Sequence[Mapping[float, float]]) -> float:
    """Eq. 11.9, a die for each feature: ln p(x | k) = Σⱼ ln θⱼ(xⱼ), skipping unknown values.

    >>> categorical_log_likelihood([1, 9], [{0: -2, 1: -0.5}, {0: -1, 1: -1}])
    -0.5
    """
    return fsum(table.get(x_j, 0.0) for x_j, table in zip(x, tables))


class GaussianNB(GaussianNBSpec, GaussianClassifier):
    """Eq. 11.4, naive Bayes for measurements.

    >>> GaussianNB().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"]).predict([[2.5], [3.5]])
    ['a', 'b']
    """

    def _fit(self, X: Matrix, y: list[int]) -> None:
        super()._fit(X, y)
        groups = [[x for x, label in zip(X, y) if label == k] for k in range(len(self.classes_))]
        constants = [
            [c[0] if unit and len(set(c)) == 1 else inf for c, unit in zip(zip(*group), self._unit)]
            for group in groups
        ]
        if isfinite(min(map(min, constants))):
            self._constants = constants

    def _fit_classes(self, groups: list[Matrix]) -> None:
        # A constant column gets the same bell in every class, so it cancels.
        floors = [self.var_smoothing if unit else 1.0 for unit in self._unit]
        self._means = [mean(group) for group in groups]
        self._variances = [smoothed_variances(group, floors) for group in groups]
        for k, variances in enumerate(self._variances):
            for j, variance in enumerate(variances):
                if variance < FLAT:
                    raise self._no_variance(k, j)

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [gaussian_log_likelihood(x, *bell) for bell in zip(self._means, self._variances)]

    def _log_odds(self, row: Vector, scores: Vector) -> Vector:
        if not hasattr(self, "_constants"):
            return scores
        (z,), spikes, rest = self._features([row]), [], []
        for constants, means, variances in zip(self._constants, self._means, self._variances):
            spikes.append(spike_terms(row, constants, self._unit, variances))
            others = [mu if isfinite(c) else z_j for z_j, mu, c in zip(z, means, constants)]
            rest.append(gaussian_log_likelihood(others, means, variances))
        leader = spikes[scores.index(max(scores))]
        return log_joint(
            self.priors_, [spike_log_odds(s, leader) + r for s, r in zip(spikes, rest)]
        )

    @property
    def theta_(self) -> Matrix:
        """`means_`, under the name that scikit-learn gives it."""
        return self.means_

    @property
    def var_(self) -> Matrix:
        """Each class's variances, floor included, in the columns' own units."""
        return [[v * s * s for v, s in zip(row, self._unit)] for row in self._variances]


class MultinomialNB(MultinomialNBSpec, BayesClassifier):
    """Eq. 11.7, naive Bayes for counts, such as those of the words in a message."""

    def _features(self, X: Matrix) -> Matrix:
        for i, x in enumerate(X):
            for j, x_j in enumerate(x):
                if not 0 <= x_j <= FARTHEST:
                    raise self._not_a_count(i, j, x_j)
        return X

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self.feature_count_ = [[fsum(column) for column in zip(*group)] for group in groups]
        self.feature_log_prob_ = [
            smoothed_log_probabilities(counts, self.alpha) for counts in self.feature_count_
        ]
        self._alpha = float(self.alpha)

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [multinomial_log_likelihood(x, row) for row in self.feature_log_prob_]

    @derived
    def _long_logs(self) -> LongMatrix:
        return long_log_probabilities(self.feature_count_, self._alpha)

    def _log_odds(self, row: Vector, scores: Vector) -> Vector:
        if not hasattr(self, "_alpha"):
            return scores
        return log_joint(self.priors_, multinomial_log_odds(row, self._long_logs))


class BernoulliNB(BernoulliNBSpec, BayesClassifier):
    """Eq. 11.8, naive Bayes for features that are present (above 0) or absent."""

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self.feature_count_ = [[fsum(x > 0 for x in c) for c in zip(*group)] for group in groups]
        coins = [
            [smoothed_log_probabilities([count, n - count], self.alpha) for count in counts]
            for counts, n in zip(self.feature_count_, self.class_count_)
        ]
        self.feature_log_prob_ = [[present for present, _ in row] for row in coins]
        self._log_absent = [[absent for _, absent in row] for row in coins]

    def _log_likelihoods(self, x: Vector) -> Vector:
        coins = zip(self.feature_log_prob_, self._log_absent)
        return [bernoulli_log_likelihood(x, present, absent) for present, absent in coins]


class CategoricalNB(CategoricalNBSpec, BayesClassifier):
    """Eq. 11.9, naive Bayes where each distinct value in a column is a category."""

    def _learn_features(self, X: Matrix) -> None:
        categories = [sorted(set(column)) for column in zip(*X)]
        self.n_categories_ = [len(values) for values in categories]
        self._values = [value for values in categories for value in values]

    def _fit_classes(self, groups: list[Matrix]) -> None:
        self._log_probs: Matrix = [[] for _ in groups]
        for row, group in zip(self._log_probs, groups):
            for values, column in zip(self.categories_, zip(*group)):
                seen = Counter(column)
                row += smoothed_log_probabilities([seen[value] for value in values], self.alpha)

    def _log_likelihoods(self, x: Vector) -> Vector:
        return [categorical_log_likelihood(x, tables) for tables in self._tables]

    @derived
    def _tables(self) -> list[list[dict[float, float]]]:
        spans = self._spans()
        return [[dict(zip(self._values[s], row[s])) for s in spans] for row in self._log_probs]

    @property
    def categories_(self) -> Matrix:
        """Each column's categories, in order."""
        self._check_fitted()
        return [self._values[span] for span in self._spans()]

    @property
    def feature_log_prob_(self) -> list[Matrix]:
        """For each column, ln θ by class and category."""
        self._check_fitted()
        return [[row[span] for row in self._log_probs] for span in self._spans()]
