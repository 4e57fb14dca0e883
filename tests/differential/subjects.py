"""Each model as the generated tests see it: its parameters, its data and what to compare."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from hypothesis import strategies as st

from tests.differential.harness import CLOSED_FORM, OPTIMISED, plain
from tests.differential.strategies import one_of, recipes

SEED = one_of(0, 1, 7, 2**40)
FLAG = one_of(False, True)


@dataclass(frozen=True)
class Subject:
    name: str
    params: dict  # A strategy for each. A value may be a `ByClass`.
    family: str  # Of the switches in `paths`.
    attributes: tuple[str, ...] = ()
    tolerance: float = CLOSED_FORM
    extra: Callable | None = None
    recipes: st.SearchStrategy = field(default_factory=recipes)
    positive: tuple[bool, ...] = (False,)
    variant: str = ""

    def __str__(self):
        return f"{self.name} ({self.variant})" if self.variant else self.name


@dataclass(frozen=True)
class ByClass:
    """A parameter that depends on the classes: `ByClass("priors")` and so on."""

    kind: str

    def value(self, classes):
        K = len(classes)
        return {
            "first": classes[0],
            "weights": {label: 0.25 + 1.5 * k for k, label in enumerate(classes)},
            "priors": [2 * (k + 1) / (K * (K + 1)) for k in range(K)],
            "threshold": 0.3 if K == 2 else 0.5,
        }[self.kind]


def resolved(params, y):
    classes = sorted(set(y) - {None})
    return {k: v.value(classes) if isinstance(v, ByClass) else v for k, v in params.items()}


def summary(model, queries):
    """All but the odds ratios, which magnify a weight's last digits by the weight's size."""
    try:
        return plain(model.summary()) | {"odds_ratio": None}
    except ValueError as error:
        return {"summary": str(error)}


def streamed(model, queries):
    """The weights after the queries have been learnt too."""
    labels = [model.classes_[i % len(model.classes_)] for i in range(len(queries))]
    return {"streamed": model.partial_fit(queries, labels).coef_}


def laplacian(x, z):
    return math.exp(-sum(abs(a - b) for a, b in zip(x, z)))


STEPS = ("coef_", "intercept_", "history_", "n_iter_")
EPOCHS = {"epochs": one_of(1, 3, 8), "shuffle": FLAG, "random_state": SEED}
CLASS_WEIGHT = one_of(None, None, "balanced", ByClass("weights"))
LOGISTIC = {
    "form": one_of("softmax", "pivot", "independent"),
    "pivot": one_of(None, ByClass("first")),
    "class_weight": CLASS_WEIGHT,
    "threshold": one_of(0.5, ByClass("threshold")),
    "fit_intercept": one_of(True, True, True, False),
}
DESCENT = LOGISTIC | {
    "C": one_of(math.inf, 1.0, 0.01),
    "eta": one_of(None, None, None, 0.01, 0.3),
    "tol": one_of(None, 0.1),
}
PRIORS = {"priors": one_of(None, None, ByClass("priors"))}
COUNTING = PRIORS | {"alpha": one_of(1.0, 0.5, 1e-10, 1e6)}
COUNTS = ("class_count_", "priors_", "feature_log_prob_")
SHRUNK = PRIORS | {"shrinkage": one_of(0.0, 0.0, 1e-4, 0.2, 1)}
GROWTH = {
    "criterion": one_of("gini", "entropy", "error"),
    "max_depth": one_of(None, None, 1, 3),
    "min_samples_split": one_of(2, 2, 5),
    "min_samples_leaf": one_of(1, 1, 2, 4),
    "max_features": one_of(None, "sqrt", "log2", 1, 0.7),
    "ccp_alpha": one_of(0.0, 0.0, 1 / 48, 0.125),
    "random_state": SEED,
}
MACHINE = {
    "kernel": one_of("rbf", "rbf", "linear", "linear", "poly", laplacian),
    "gamma": one_of("scale", "scale", 0.5),
    "degree": one_of(1, 2, 3),
    "coef0": one_of(1.0, 0.0),
    "tol": one_of(1e-12),
}
SMALL = recipes(rows=(2, 3, 4, 6, 9, 12, 16, 24))

SUBJECTS = [
    Subject(
        "StandardScaler",
        {"with_mean": FLAG, "with_std": FLAG},
        "generative",
        ("mean_", "var_", "scale_"),
    ),
    Subject("Perceptron", EPOCHS | {"eta": one_of(1.0, 0.1, 1e-9)}, "steps", STEPS),
    Subject(
        "Adaline",
        EPOCHS
        | {"eta": one_of(None, None, None, 0.01, 0.3), "solver": one_of("batch", "stochastic")},
        "steps",
        (*STEPS, "eta_"),
    ),
    Subject(
        "LogisticRegression",
        DESCENT | {"solver": one_of("gd"), "max_iter": one_of(1, 2, 6)},
        "steps",
        (*STEPS, "eta_"),
        variant="gd",
    ),
    Subject(
        "LogisticRegression",
        DESCENT | {"solver": one_of("sgd"), "max_iter": one_of(1, 3), "random_state": SEED},
        "steps",
        (*STEPS, "eta_"),
        extra=streamed,
        recipes=SMALL,
        variant="sgd",
    ),
    Subject(
        "LogisticRegression",
        LOGISTIC
        | {"C": one_of(math.inf, math.inf, math.inf, 1.0, 1e-3, 1e4), "tol": one_of(1e-12)},
        "newton",
        ("separated_", "dropped_"),
        OPTIMISED,
        extra=summary,
        variant="newton",
    ),
    Subject(
        "SVC",
        MACHINE | {"C": one_of(1.0, 0.01, 100.0, math.inf), "class_weight": CLASS_WEIGHT},
        "svm",
        ("gamma_", "dual_objective_", "slacks_"),
        OPTIMISED,
        recipes=SMALL,
    ),
    Subject(
        "SVC",
        MACHINE | {"budget": one_of(0, 0.5, 1.5, 1.5, 3.0, 3.0, 5.5)},
        "svm",
        ("gamma_", "slacks_"),
        OPTIMISED,
        recipes=recipes(rows=(4, 6, 8, 12), classes=(2,)),
        variant="budget",
    ),
    Subject("DecisionTreeClassifier", GROWTH, "trees", ("tree_", "feature_importances_")),
    Subject(
        "RandomForestClassifier",
        GROWTH
        | {"n_estimators": one_of(1, 2, 4), "max_samples": one_of(None, 0.5, 2)}
        | {"oob_score": one_of(True), "n_jobs": one_of(None, 2)},
        "trees",
        ("feature_importances_", "oob_score_", "oob_decision_function_"),
        extra=lambda model, queries: {"trees": [tree.tree_ for tree in model.estimators_]},
    ),
    Subject(
        "KNeighborsClassifier",
        {"n_neighbors": one_of(1, 2, 3, 4, 6), "weights": one_of("uniform", "distance")}
        | {"p": one_of(2, 2, 1, 1.5, 3, 40, math.inf)},
        "neighbors",
        extra=lambda model, queries: {"own": model.kneighbors(n_neighbors=1)},
    ),
    Subject(
        "GaussianNB",
        PRIORS | {"var_smoothing": one_of(1e-9, 1e-9, 0, 0.1)},
        "generative",
        ("class_count_", "priors_", "theta_", "var_"),
    ),
    Subject(
        "MultinomialNB",
        COUNTING,
        "generative",
        COUNTS,
        positive=(True,) * 9 + (False,),
    ),
    Subject("BernoulliNB", COUNTING, "generative", COUNTS),
    Subject("CategoricalNB", COUNTING, "generative", (*COUNTS, "categories_")),
    Subject(
        "LinearDiscriminantAnalysis",
        SHRUNK,
        "generative",
        ("means_", "coef_", "intercept_", "scalings_", "explained_variance_ratio_"),
    ),
    Subject(
        "QuadraticDiscriminantAnalysis",
        SHRUNK,
        "generative",
        ("means_",),
    ),
]
