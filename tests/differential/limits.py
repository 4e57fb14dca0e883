"""Where float64 cannot determine an output to the contract's tolerance, and by how much.

Each limit is given the reference's fitted model and its data. It returns, for some outputs, how
far rounding can move each entry. A limit is consulted only for an output that has missed the
contract, and every use is counted in the table that ends the run.
"""

import math
from itertools import combinations

import numpy as np

from twinlearn import covariance
from twinlearn.core.class_weight import class_weights
from twinlearn.core.specs.logistic import LEAST_STRENGTH
from twinlearn.core.types import TIE
from twinlearn.descent import ROUNDING
from twinlearn_fast import quasi_newton

EPSILON = np.finfo(float).eps


def _ones_first(X):
    return np.column_stack([np.ones(len(X)), X])


def _from_scores(model, queries, slack):
    """What follows if each of a query's scores may move by its entry of `slack`."""
    found = {"decision_function": slack if len(model.classes_) == 2 else slack[:, None]}
    if hasattr(model, "predict_proba"):
        # A score and the log of the total each move that far, so p changes by a factor.
        log_p, reach = np.array(model.predict_log_proba(queries)), 2 * slack[:, None]
        p = np.exp(log_p)
        found["predict_log_proba"] = reach
        found["predict_proba"] = np.exp(np.minimum(log_p + reach, 0)) - p * np.exp(-reach)
    return found


def cancelling_steps(model, data):
    """Adaline, gd and sgd: a weight is the little that is left of its steps.

    A step's terms add up to η Σᵢ |xᵢⱼ|, and a weight within TIE of that is tied with 0 (Eq. 1.3).
    So that is as well as a weight is known, and a score inherits it from each of its terms.
    """
    weights = 2 * TIE * model.eta_ * abs(_ones_first(data.X)).sum(axis=0)
    found = _from_scores(model, data.queries, abs(_ones_first(data.queries)) @ weights)
    return found | {"intercept_": weights[0], "coef_": weights[1:], "streamed": weights[1:]}


def huge_log_scores(model, data):
    """Naive Bayes: a probability comes from the gaps between log scores, which may be huge.

    A score adds up d terms of a few roundings each. The fast twin also multiplies out squares of
    up to 64 times a term's usual size.
    """
    best = abs(np.max(model._all_scores(data.queries), axis=1))
    return _from_scores(model, data.queries, (model.n_features_in_ + 64) * EPSILON * best)


def inverted_covariance(model, data):
    """LDA and QDA: Σ⁻¹ magnifies rounding by 1/λ, where λ is Σ's least eigenvalue.

    In z-scores, a mean or a covariance is good to about ε. Then w = Σ⁻¹v is good to
    ε(1 + ‖w‖)/λ, and a score vᵀΣ⁻¹v to ε(1 + ‖w‖)², for v a mean or a query less a mean.
    """
    Z, Q = (np.array(model._features(rows.tolist())) for rows in (data.X, data.queries))
    means, noise = np.array(model._means), 4 * (Z.shape[1] + 1) * EPSILON
    if hasattr(model, "_whiteners"):
        A = np.array(model._whiteners)
        pulls = np.einsum("kji,kjl,nkl->nki", A, A, Q[:, None] - means)
        # ln |Σ| moves by ε times the trace of Σ⁻¹.
        sizes = (1 + np.linalg.norm(pulls, axis=2)) ** 2 + (A**2).sum(axis=(1, 2))
        return _from_scores(model, data.queries, noise * sizes.max(axis=1))
    groups = [Z[[label == k for label in data.y]].tolist() for k in model.classes_]
    pooled = covariance.pooled_covariance(groups)
    kept = model._useful_columns(groups, pooled, blame=None)
    inverse = np.linalg.inv(np.reshape(model._usable(pooled, pooled, kept, None), [len(kept)] * 2))
    w = noise * (1 + np.linalg.norm(model._weights))

    def score(z):
        return w * (
            1 + np.linalg.norm(model._weights) + np.linalg.norm(z[:, kept] @ inverse, axis=1)
        )

    gain = np.array(model._per_unit([1.0] * Z.shape[1]))
    zero = (np.array(model._origin) + model._offset) * gain
    found = {"coef_": w * np.linalg.norm(inverse) * gain, "intercept_": score(zero[None])}
    for name, values in [
        ("transform", model.transform(data.queries)),
        ("scalings_", model.scalings_),
    ]:
        found[name] = noise * np.linalg.norm(inverse) * np.abs(values).max()
    # The projection inherits Σ's own relative error: a z-score's ε against the spread within the
    # classes, and then the condition number of their correlations.
    spread = np.sqrt(np.linalg.inv(inverse).diagonal())
    share = noise * np.linalg.norm(inverse * np.outer(spread, spread)) / spread.min(initial=1)
    found["explained_variance_ratio_"] = share
    found["transform"] = share * np.abs(model.transform(data.queries)).max()
    found["scalings_"] = share * np.abs(model.scalings_).max()
    return found | _from_scores(model, data.queries, score(Q))


def _curvatures(model, data):
    """The Hessian's eigenvalues, once scaled to a unit diagonal, and how scores follow each.

    The second result is (pairs of classes, queries, eigenvectors).
    """
    origin, K = np.array(model._origin), len(model.classes_)
    unit = np.maximum(abs(data.X - origin).max(axis=0), 1e-300)
    D, Q = (_ones_first((rows - origin) / unit) for rows in (data.X, data.queries))
    root = data.X.std(axis=0) if model.separated_ else model.C**-0.5
    root = np.append(0, np.clip(root / unit, LEAST_STRENGTH**0.5 * math.isfinite(model.C), 1e9))
    y = np.array([model.classes_.index(label) for label in data.y])
    s = np.array(class_weights(model.class_weight, model.classes_, len(y) / K / np.bincount(y)))[y]
    log_p, rows = np.array(model.predict_log_proba(data.X)), [np.diag(np.tile(root, K))]
    contrasts = {(k, m): np.eye(K)[k] - np.eye(K)[m] for k, m in combinations(range(K), 2)}
    for (k, m), contrast in contrasts.items():  # H = RᵀR, with a row of R for each row and pair.
        curvature = s * np.exp(log_p[:, k] + log_p[:, m])
        if model.form == "independent":
            shared = np.exp(log_p[:, [k, m]].sum(1) - 2 * np.logaddexp(log_p[:, k], log_p[:, m]))
            curvature = s * shared * np.isin(y, (k, m)) * (model._pivot() in (k, m))
        rows.append(np.kron(contrast, D * np.sqrt(curvature)[:, None]))
    free = np.ones((K, D.shape[1]), dtype=bool)
    free[:, 0], free[:, [j + 1 for j in model.dropped_]] = model.fit_intercept, False
    free[model._pivot(), : 1 if model._is_softmax() and root.any() else None] = False
    R = np.vstack(rows)[:, free.ravel()]
    lengths = np.maximum(np.linalg.norm(R, axis=0), 1e-150)
    _, sizes, directions = np.linalg.svd(R / lengths, full_matrices=False)
    moves = [np.kron(contrast, Q)[:, free.ravel()] for contrast in contrasts.values()]
    return np.maximum(sizes, EPSILON) ** 2, np.array(moves) / lengths @ directions.T


def _newton_slack(model, data, share):
    """How far a query's score can be from the optimum's when Newton's method stops.

    It stops once a step δ promises δᵀHδ ≤ share × cost, and then, by Cauchy-Schwarz, a score is
    within √(share × cost × xᵀH⁻¹x). The share is a function of a direction's curvature.
    """
    curvatures, moves = _curvatures(model, data)
    leverage = moves**2 @ (share(curvatures) / curvatures)
    return 2 * np.sqrt(model.history_[-1] * leverage.max(axis=0))


def separated_scores(model, data):
    """Newton logistic: under a very weak penalty, the cost hardly feels a separated class's score.

    That leaves the boundary free to lie anywhere in the gap, so a new row's probabilities may
    move with it. A training row's still have to agree.
    """
    slack = _newton_slack(model, data, lambda curvature: ROUNDING)
    # The curvature falls by e for each unit of score, so a bound of over 1 bounds nothing.
    found = _from_scores(model, data.queries, np.where(slack < 1, slack, np.inf))
    found["predict_proba"][(data.queries[:, None] == data.X).all(axis=2).any(axis=1)] = 0
    return found


def flat_directions(model, data):
    """Newton logistic: columns so nearly dependent that the Hessian cannot tell them apart.

    Timestamps with no intercept do that, and so do dependent columns under a very weak penalty.
    """
    slack = _newton_slack(model, data, lambda c: np.where(c < ROUNDING, 1.0, ROUNDING))
    return _from_scores(model, data.queries, slack)


def diagonal_hessian(model, data):
    """Newton logistic on very wide data: the fast twin judges a step by H's diagonal alone.

    That overstates a direction's curvature c by 1/c, and understates its promise by as much.
    """
    if model.n_features_in_ < quasi_newton.MOST_BLOCK:
        return {}
    slack = _newton_slack(model, data, lambda c: np.minimum(ROUNDING / c, 1.0))
    return _from_scores(model, data.queries, slack)


def inverted_hessian(model, data):
    """A summary: standard errors come from H⁻¹, which is good to ε times H's condition number."""
    try:
        table = model.summary()
    except ValueError:
        return {}
    curvatures, _ = _curvatures(model, data)
    share = 4 * len(curvatures) * EPSILON / curvatures.min()
    z, w = share * (1 + np.abs(table.z)), share * (np.abs(table.coef) + 2 * np.array(table.se))
    return {"se": share * np.array(table.se), "z": z, "p": z, "coef": w, "ci": w[..., None]}


def dual_residuals(model, data):
    """SVC: f(x) adds up terms as large as Σα·R·‖φ(x)‖, where R is the longest φ of a training row.

    Rounding leaves ε of that. Stopping at tol leaves a duality gap of up to tol·Σα, which puts w
    within √(2·tol·Σα) of its optimum. The intercept follows f at a training row.
    """

    def length(x):
        linear = model._kernel_name == "linear"
        return math.hypot(*model._centred(x)) if linear else math.sqrt(model._kernel(x, x))

    R, total = max(map(length, data.X.tolist())), np.abs(model.dual_coef_).sum()
    w = 4 * EPSILON * total * R + math.sqrt(2 * model.tol * total)
    slack = w * (R + np.array(list(map(length, data.queries.tolist()))))
    found = {"pairwise_decision_function": slack[:, None], "slacks_": 2 * w * R}
    # With more classes, a score adds up the pairs' values, each squashed and none magnified.
    return found | _from_scores(model, data.queries, (len(model.classes_) - 1) * slack)
