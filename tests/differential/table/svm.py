import math

from tests.differential.harness import OPTIMISED, Function, Model

X = [[0.0, 1.0], [2.0, -1.0], [1.5, 0.5], [-1.0, 3.0]]
y = [-1.0, 1.0, 1.0, -1.0]
K = [[sum(a * b for a, b in zip(x, z)) for z in X] for x in X]
GOOD, POOR, ZERO = [-0.5, 2.0, -1.0], [0.3, -0.2, 0.1], [1.0, 0.0, 0.0]
ALPHA = [0.5, 0.2, 0.3, 0.0]
POINTS = [(ALPHA, y, K, C) for C in (0.5, 2.0, math.inf)] + [([0.1] * 4, y, K, 0.1)]
PLANES = [(w, X, y) for w in (GOOD, POOR, ZERO)]

TIGHT = {"tol": 1e-10}
FITTED = ("intercept_", "gamma_", "C_", "slacks_", "dual_objective_", "duality_gap_")


def laplacian(x, z):
    return math.exp(-sum(abs(a - b) for a, b in zip(x, z)))


def inverse_margin(model, _):
    return [1 / margin for margin in model.margin_]


ROWS = [
    Function("svm.separates", *PLANES),
    Function("svm.margin", *PLANES),
    Function("svm.slacks", *PLANES),
    Function("svm.within_budget", (GOOD, X, y, 0.0), (ZERO, X, y, 4.0), (ZERO, X, y, 3.9)),
    Function("svm.penalty_objective", (POOR, X, y, 3.0), (GOOD, X, y, math.inf)),
    Function("svm.hinge_loss", (1, 2.0), (-1, 2.0), (1, 0.25)),
    Function("svm.dual_weights", (ALPHA, X, y)),
    Function("svm.dual_objective", (ALPHA, y, K)),
    Function("svm.kkt_violation", *POINTS),
    Function("svm.intercept", *POINTS),
    Function("svm.duality_gap", *POINTS),
    Function("svm.margin_bound", (0.0,), (8.0,)),
    Function("svm.one_vs_one_scores", ([1.0, -1.0, 1.0], 3), ([0.0, -1e-13, 2, -3, 0.5, -0.1], 4)),
    Function("kernels.feature_map", (X[1],)),
    Function("kernels.feature_map_kernel", (X[1], X[2])),
    Function("kernels.linear_kernel", (X[1], X[2])),
    Function("kernels.polynomial_kernel", (X[1], X[3], 0.5, 3, 1.0), ([1e100], [1e100], 1, 2, 0)),
    Function("kernels.rbf_kernel", (X[1], X[2], 0.3), ([1e200], [-1e200], 1.0)),
    Function("kernels.kernel_matrix", (X, laplacian)),
    Function("kernels.scale_gamma", (X,), ([[3.0], [3.0]],), ([[0.0], [1e200]],)),
    Function("kernels.kernel_decision", ([1.0, 1.0], ALPHA, X, y, 0.25, laplacian)),
    Model(
        "svm_model.SVC",
        [TIGHT | p for p in ({}, {"C": math.inf}, {"gamma": 2.0, "class_weight": "balanced"})],
        OPTIMISED,
        FITTED,
        extra=inverse_margin,
    ),
    Model(
        "svm_model.SVC",
        [TIGHT | {"kernel": "linear"} | p for p in ({}, {"C": 0.01}, {"C": math.inf})],
        OPTIMISED,
        (*FITTED, "coef_"),
        extra=inverse_margin,
    ),
    Model(
        "svm_model.SVC",
        [TIGHT | {"kernel": kernel} for kernel in ("poly", laplacian)],
        OPTIMISED,
        FITTED,
    ),
    Model(
        "svm_model.SVC",
        [TIGHT | {"kernel": "linear", "budget": budget} for budget in (0, 20.0, 100)],
        OPTIMISED,
        ("slacks_", "coef_"),
        ("two classes", "separable", "three classes"),
    ),
]
