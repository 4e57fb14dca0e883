from tests.differential.harness import OPTIMISED, Function, Model, plain
from tests.differential.samples import SAMPLES

X, Y, _ = SAMPLES["two classes"]
X3, NAMES, _ = SAMPLES["three classes"]
Y3 = [sorted(set(NAMES)).index(name) for name in NAMES]
SIGNS = [2 * label - 1 for label in Y]
WEIGHTS = [0.5 + i % 3 for i in range(len(Y))]
POSITIVE = [[value + 6 for value in x] for x in X]
w, far = [0.3, -1.2, 0.5, 2.0], [300.0, -900.0, 50.0, 20.0]
W = [w, [1.0, 0.2, -0.4, 0.1], [-0.5, 0.0, 0.7, -1.0]]
Z = [(-800.0,), (-3.0,), (0.0,), (1e-17,), (40.0,), (800.0,)]
SCORES = [([0.1, -2.0, 1.5],), ([1000.0, 1000.0, -1000.0],), ([60.0, 0.0, 1.0],)]
H = [[4.0, 1.0], [1.0, 3.0]]
STEPS = ("coef_", "intercept_", "history_", "n_iter_")


def summary(model, queries):
    """All but the odds ratios, which magnify a weight's last digits by the weight's size."""
    try:
        return plain(model.summary()) | {"odds_ratio": None}
    except ValueError as error:
        return str(error)


def streamed(model, queries):
    labels = [model.classes_[i % len(model.classes_)] for i in range(len(queries))]
    return model.partial_fit(queries, labels).partial_fit(queries[:1], labels[:1]).coef_


def nested(test, twin):
    full, reduced = (twin.LogisticRegression().fit([x[:d] for x in X3], Y3) for d in (3, 1))
    return test(full.summary(), reduced.summary())


ROWS = [
    Function("linear.net_input", (X[0], w)),
    Function("linear.unit_step", *Z),
    Function("linear.one_vs_rest", (Y3, 1)),
    Function("perceptron.predict", (X[0], w), ([0.1, 0.2], [0.3, -1.0, -1.0])),
    Function("perceptron.update", (X[0], 1, w, 0.1), (X[0], -1, w, 0.1)),
    Function("perceptron.epoch", (X, SIGNS, w, 0.1)),
    Model(
        "perceptron.Perceptron",
        [{"epochs": 12}, {"eta": 0.1, "epochs": 8, "shuffle": True, "random_state": 3}],
        attributes=STEPS,
    ),
    Function("adaline.cost", (X, SIGNS, w)),
    Function("adaline.gradient", (X, SIGNS, w)),
    Function("adaline.safe_eta", (X,)),
    Model(
        "adaline.Adaline",
        [
            {"epochs": 30},
            {"eta": 0.02, "epochs": 10},
            {"solver": "stochastic", "epochs": 4},
            {"solver": "stochastic", "eta": 0.02, "epochs": 4, "shuffle": True},
        ],
        attributes=(*STEPS, "eta_"),
    ),
    Function("logistic.odds", (0.2,), (0.0,)),
    Function("logistic.logit", (0.2,), (1e-300,)),
    Function("logistic.sigmoid", *Z),
    Function("logistic.log_sigmoid", *Z),
    Function("logistic.quantize", *Z, (-1e-17,), (1.0, 0.8), (2.0, 0.8)),
    Function("logistic.row_likelihood", *[(z, y) for (z,) in Z for y in (0, 1)]),
    Function("logistic.class_probability", (X[0], w)),
    Function("logistic.log_odds", (X[0], w)),
    Function("logistic.likelihood", (X, Y, w)),
    *(
        Function(f"logistic.{name}", (X, Y, w), (X, Y, far), (X, Y, w, WEIGHTS))
        for name in ("log_likelihood", "cost", "gradient")
    ),
    Function("logistic.hessian", (X, w), (X, far), (X, w, WEIGHTS)),
    Function("regularization.length", (w,)),
    Function("regularization.strength", (4.0,)),
    Function("regularization.l2_cost", (X, Y, w, 3.0)),
    Function("regularization.l2_cost_with_c", (X, Y, w, 3.0)),
    Function("multinomial.pivot_log_ratios", (X[0], W)),
    *(
        Function(f"multinomial.{name}", *SCORES)
        for name in ("pivot_probabilities", "log_softmax", "log_partition", "softmax")
    ),
    Function("multinomial.cross_entropy", (X3, Y3, W), (X, Y, W, WEIGHTS)),
    Function("multinomial.gradient", (X3, Y3, W), (X, Y, W, WEIGHTS)),
    Function("multinomial.hessian", (X3, W), (X, W, WEIGHTS)),
    Function("multinomial.to_pivot_form", (W, 1)),
    Function("multinomial.to_softmax_form", (W,)),
    Function(
        "estimation.maximum_likelihood", (X, Y), ([[0.0], [1.0]], [0, 1]), tolerance=OPTIMISED
    ),
    Model(
        "logistic_model.LogisticRegression",
        [
            {},
            {"C": 0.5},
            {"form": "pivot", "fit_intercept": False},
            {"form": "pivot", "C": 3.0, "class_weight": "balanced"},
            {"form": "independent"},
            {"threshold": 0.3},
        ],
        OPTIMISED,
        attributes=("separated_", "dropped_"),
        extra=summary,
    ),
    Model(
        "logistic_model.LogisticRegression",
        [
            {"solver": "gd", "max_iter": 15},
            {"solver": "gd", "form": "pivot", "C": 2.0, "tol": 0.05, "max_iter": 15},
            {"solver": "sgd", "max_iter": 3, "C": 0.5, "class_weight": "balanced"},
            {"solver": "sgd", "max_iter": 2, "form": "pivot", "fit_intercept": False},
        ],
        attributes=(*STEPS, "eta_"),
    ),
    Model(
        "logistic_model.LogisticRegression",
        [{"solver": "sgd", "max_iter": 1, "C": 2.0, "form": f} for f in ("softmax", "independent")],
        extra=streamed,
    ),
    Function("inference.standard_errors", (H,), (H, [[1.0, -2.0]])),
    Function("inference.wald_test", (1.0, 0.5), (-30.0, 1.0)),
    Function("inference.confidence_interval", (1.0, 0.5), (1.0, 0.5, 0.8)),
    Function("inference.odds_ratio", (0.7,), (1000.0,)),
    Function("inference.goodness_of_fit", (-9.0, [5, 9, 2], 4), (-9.0, [5, 9, 2], 4, False)),
    Function(
        "inference.chi_squared_tail", *[(x, df) for x in (0, 0.5, 80) for df in (1, 2, 7, 60)]
    ),
    Function("inference.likelihood_ratio_test", nested, tolerance=OPTIMISED),
    Function("inference.variance_inflation_factors", *[(s[0],) for s in SAMPLES.values()]),
    Function(
        "inference.box_tidwell",
        (POSITIVE, Y),
        SAMPLES["counts with ties"][:2],
        SAMPLES["offset and units"][:2],
        SAMPLES["separable"][:2],
        tolerance=OPTIMISED,
    ),
    Function("inference.events_per_variable", ([30, 8, 50], 2)),
]
