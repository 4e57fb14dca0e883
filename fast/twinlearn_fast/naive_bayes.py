"""Naive Bayes as matrix products.

The multinomial and Bernoulli scores are linear in x. The Gaussian one is linear in x and x² once
its square is multiplied out. That would cancel badly for a narrow bell far from the centre, so
those few terms are kept as squares. The categorical score is a look-up in one table.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from twinlearn.core.estimator import derived
from twinlearn.core.specs.generative import (
    FARTHEST,
    FLAT,
    HUGE_SCORE,
    BernoulliNBSpec,
    CategoricalNBSpec,
    GaussianNBSpec,
    MultinomialNBSpec,
)
from twinlearn_fast.arrays import Floats, Ints, as_matrix, blocks, floats
from twinlearn_fast.bayes import BayesClassifier
from twinlearn_fast.class_counts import as_bytes, class_sums, count_categories, linear_scores
from twinlearn_fast.covariance import residuals
from twinlearn_fast.gaussian import GaussianClassifier
from twinlearn_fast.log_odds import MultinomialLogOdds, spike_log_odds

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

SHARP = 64.0  # Up to this μ² / σ², multiplying out a square loses far less than a tie's width.
FARTHEST_BITS = np.float64(FARTHEST).view(np.uint64)


def gaussian_log_likelihood(x: ArrayLike, means: ArrayLike, variances: ArrayLike) -> Floats:
    """Eq. 11.4, a bell for each feature: ln p(x | k) = −½ Σⱼ [ln 2πσⱼ² + (xⱼ − μⱼ)² / σⱼ²]."""
    v = floats(variances)
    return floats(-(np.log(math.tau * v) + (floats(x) - floats(means)) ** 2 / v).sum(axis=-1) / 2)


def smoothed_variances(X: ArrayLike, floors: ArrayLike) -> Floats:
    """Eq. 11.5, one class's variances, each with a floor added: σⱼ² = Σᵢ (xᵢⱼ − μⱼ)² / n + εⱼ."""
    return floats((residuals(X) ** 2).mean(axis=0) + floats(floors))


def smoothed_log_probabilities(counts: ArrayLike, alpha: float) -> Floats:
    """Eq. 11.6, shares after adding α to each of m counts: ln θᵥ = ln (Nᵥ + α) − ln (N + mα)."""
    smoothed = floats(counts) + alpha
    top = smoothed.max(axis=-1, keepdims=True)
    ratios = smoothed / top
    logs = np.log(ratios) if ratios.min() > 1e-300 else _tiny_logs(smoothed, top)
    # The largest count is left out of the sum, so that the log of a share near 1 stays exact.
    first = np.arange(smoothed.shape[-1]) == smoothed.argmax(axis=-1, keepdims=True)
    excess = np.log1p(smoothed.sum(axis=-1, keepdims=True, where=~first) / top)
    return floats(logs - excess)


def _tiny_logs(a: Floats, b: Floats) -> Floats:
    """ln (a / b). Subtracting two logs loses digits, so that is for when a / b underflows."""
    return np.where(a / b > 1e-300, np.log(np.maximum(a / b, 1e-300)), np.log(a) - np.log(b))


def multinomial_log_likelihood(x: ArrayLike, log_probs: ArrayLike) -> Floats:
    """Eq. 11.7, feature j was drawn xⱼ times: ln p(x | k) = Σⱼ xⱼ ln θⱼ, plus a shared term."""
    return floats(floats(x) @ floats(log_probs))


def bernoulli_log_likelihood(x: ArrayLike, log_present: ArrayLike, log_absent: ArrayLike) -> Floats:
    """Eq. 11.8, a coin for each feature: ln p(x | k) = Σⱼ ln θⱼ if xⱼ > 0, else ln (1 − θⱼ)."""
    return floats(np.where(floats(x) > 0, floats(log_present), floats(log_absent)).sum(axis=-1))


def categorical_log_likelihood(x: ArrayLike, tables: Sequence[Mapping[float, float]]) -> Floats:
    """Eq. 11.9, a die for each feature: ln p(x | k) = Σⱼ ln θⱼ(xⱼ), skipping unknown values."""
    terms = (
        (column[..., None] == floats(list(table))) @ floats(list(table.values()))
        for column, table in zip(floats(x).T, tables)
    )
    return floats(sum(terms))


class Bells(NamedTuple):
    """The Gaussian scores as a polynomial in u, and the p sharp terms that are left out of it."""

    squared: Floats  # (K, d)
    linear: Floats  # (K, d)
    constant: Floats  # (K, 1)
    columns: Ints  # (p,)
    centres: Floats  # (p, 1)
    weights: Floats  # (p,)
    runs: list[tuple[int, slice]]  # Each class that has sharp terms, and which they are.


class GaussianNB(GaussianNBSpec, GaussianClassifier):
    """Eq. 11.4, naive Bayes for measurements."""

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        scatter = self._measure(X, y, "diagonal")
        floors = np.where(self._unit > 0, float(self.var_smoothing), 1.0)
        self._variances = scatter / self.class_count_[:, None] + floors
        if self._variances.min() < FLAT:
            raise self._no_variance(*np.argwhere(self._variances < FLAT)[0].tolist())
        spike = (scatter == 0) & (self._unit > 0)
        if spike.any():
            members = np.empty(len(scatter), dtype=np.intp)
            members[y] = np.arange(len(y))  # Any one row of each class.
            self._constants = np.where(spike, X[members], np.inf)

    @derived
    def _bells(self) -> Bells:
        gain, means = self._frame.gain, self._means + self._frame.lag
        precision = -0.5 / self._variances
        sharp = (means * means > SHARP * self._variances) & (gain > 0)
        smooth = np.where(sharp, 0.0, precision)
        constant = (smooth * means * means - np.log(math.tau * self._variances) / 2).sum(axis=1)
        columns, ends = sharp.nonzero()[1], sharp.sum(axis=1).cumsum().tolist()
        return Bells(
            smooth * gain * gain,
            -2 * smooth * means * gain,
            constant[:, None] + self._log_priors,
            columns,
            (means[sharp] / gain[columns])[:, None],
            precision[sharp] * gain[columns] ** 2,
            [(k, slice(a, b)) for k, (a, b) in enumerate(zip([0, *ends], ends)) if b > a],
        )

    def _scores(self, X: Floats) -> Floats:
        squared, linear, constant, columns, centres, weights, runs = self._bells
        scores = np.empty((len(squared), len(X)))
        for rows, U, _ in self._blocks(X, max(X.shape[1], len(columns))):
            block = np.add(squared @ (U * U).T, linear @ U.T, out=scores[:, rows])
            if runs:
                gaps = U.T[columns] - centres  # (p, rows)
                gaps *= gaps
                for k, run in runs:
                    block[k] += weights[run] @ gaps[run]
        scores += constant
        return scores

    def _log_odds(self, X: Floats, scores: Floats) -> Floats:
        if not hasattr(self, "_constants"):
            return scores
        means, variances = self._means[:, None], self._variances
        others = np.where(np.isfinite(self._constants)[:, None], means, self._z_scores(X))
        rest = gaussian_log_likelihood(others, means, variances[:, None]) + self._log_priors
        return rest + spike_log_odds(
            X, scores.argmax(axis=0), self._constants, self._unit, variances
        )

    @property
    def theta_(self) -> Floats:
        """`means_`, under the name that scikit-learn gives it."""
        return self.means_

    @property
    def var_(self) -> Floats:
        """Each class's variances, floor included, in the columns' own units."""
        with np.errstate(over="ignore"):
            return floats(self._variances * self._unit * self._unit)


class MultinomialNB(MultinomialNBSpec, BayesClassifier):
    """Eq. 11.7, naive Bayes for counts, such as those of the words in a message."""

    def _counts(self, X: Floats, rows: slice | Ints) -> Floats:
        block = X[rows]
        # Read as whole numbers, the bits of a negative, an infinity or a NaN are larger still.
        if block.view(np.uint64).max() > FARTHEST_BITS and not (
            block.min() >= 0 and block.max() <= FARTHEST  # −0.0 is a count.
        ):
            i, j = np.argwhere((as_matrix(X) < 0) | (X > FARTHEST))[0].tolist()
            raise self._not_a_count(i, j, float(X[i, j]))
        return block

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        self.feature_count_ = class_sums(X, y, self.class_count_, self._counts)
        totals = self.feature_count_.sum(axis=1)
        if (totals > HUGE_SCORE / 100 * self.class_count_).any() and (
            self.feature_count_ % 1
        ).any():
            # Such rows have huge scores, whose gaps depend on the last digit of each sum.
            groups = (X[y == k].T for k in range(len(totals)))
            self.feature_count_ = floats([[math.fsum(c.tolist()) for c in g] for g in groups])
        self.feature_log_prob_ = smoothed_log_probabilities(self.feature_count_, self.alpha)
        self._alpha = float(self.alpha)

    def _scores(self, X: Floats) -> Floats:
        return linear_scores(X, self.feature_log_prob_, self._log_priors, self._counts)

    @derived
    def _long_scores(self) -> MultinomialLogOdds:
        return MultinomialLogOdds(self.feature_count_, self._alpha)

    def _log_odds(self, X: Floats, scores: Floats) -> Floats:
        return self._long_scores(X) + self._log_priors if hasattr(self, "_alpha") else scores


def _presence(X: Floats, rows: slice | Ints) -> Floats:
    block = X[rows]
    if not np.isfinite(block).all():
        as_matrix(X)
    return (block > 0).astype(np.float64)


class BernoulliNB(BernoulliNBSpec, BayesClassifier):
    """Eq. 11.8, naive Bayes for features that are present (above 0) or absent."""

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        n = self.class_count_[:, None]
        self.feature_count_ = class_sums(X, y, self.class_count_, _presence)
        present, absent = self.feature_count_ + self.alpha, n - self.feature_count_ + self.alpha
        top = np.maximum(present, absent)
        log_top, excess = np.log(top), np.log1p(np.minimum(present, absent) / top)  # Eq. 11.6
        self.feature_log_prob_ = np.log(present) - log_top - excess
        self._log_absent = np.log(absent) - log_top - excess

    @derived
    def _lines(self) -> tuple[Floats, Floats]:
        all_absent = self._log_absent.sum(axis=1, keepdims=True)
        return self.feature_log_prob_ - self._log_absent, all_absent + self._log_priors

    def _scores(self, X: Floats) -> Floats:
        return linear_scores(X, *self._lines, _presence)


class CategoricalNB(CategoricalNBSpec, BayesClassifier):
    """Eq. 11.9, naive Bayes where each distinct value in a column is a category."""

    def _fit_classes(self, X: Floats, y: Ints) -> None:
        self.n_categories_, self._values, counts = count_categories(X, y, len(self.classes_))
        totals = self.class_count_[:, None] + float(self.alpha) * self.n_categories_  # (K, d)
        log_totals = np.log(totals).repeat(self.n_categories_, axis=1)
        self._log_probs = np.log(counts + float(self.alpha)) - log_totals

    @derived
    def _table(self) -> Floats:
        """ln θ as (c + 1, K). The last row, of zeros, is for unknown values."""
        return np.ascontiguousarray(np.vstack([self._log_probs.T, np.zeros(len(self.classes_))]))

    @derived
    def _byte_rows(self) -> tuple[Ints, Ints]:
        """At 256j + v, the row of `_table` for value v in column j. Then each 256j."""
        values, starts = self._values, np.arange(self.n_features_in_) * 256
        small = np.flatnonzero((values >= 0) & (values < 256) & (values == np.floor(values)))
        rows = np.full(256 * len(starts), len(values))
        rows[starts.repeat(self.n_categories_)[small] + values[small].astype(np.intp)] = small
        return rows, starts[:, None]

    def _scores(self, X: Floats) -> Floats:
        table, codes = self._table, as_bytes(X)
        scores = np.zeros((len(X), table.shape[1]))
        if codes is None:
            for column, span in zip(as_matrix(X).T, self._spans()):
                at = span.start + self._values[span][:-1].searchsorted(column)
                scores += table.take(np.where(self._values[at] == column, at, -1), axis=0)
        else:
            lookup, starts = self._byte_rows
            for rows in blocks(len(X), X.shape[1] * table.shape[1] // 2):
                cells = lookup.take(np.add(codes[rows].T, starts, order="C"))  # (d, rows)
                table.take(cells, axis=0).sum(axis=0, out=scores[rows])
        return floats(np.add(scores.T, self._log_priors, order="C"))

    @property
    def categories_(self) -> list[Floats]:
        """Each column's categories, in order."""
        self._check_fitted()
        return [self._values[span] for span in self._spans()]

    @property
    def feature_log_prob_(self) -> list[Floats]:
        """For each column, ln θ by class and category."""
        self._check_fitted()
        return [self._log_probs[:, span] for span in self._spans()]
