from tests.differential.harness import EXACT, Function, Model
from tests.differential.samples import SAMPLES

CRITERIA = ("gini", "entropy", "error")
NODES = [([40, 40],), ([7, 0],), ([1, 2, 0, 30],), ([0.25, 0.5],), ([0, 0],), ([3, -1],), ([],)]
X, Y, QUERIES = SAMPLES["counts with ties"]
CODES = [sorted(set(Y)).index(label) for label in Y]


def on_tree(*arguments):
    """Call the function on the twin's own record of a fitted tree."""
    return lambda f, twin: f(twin.DecisionTreeClassifier().fit(X, Y).tree_, *arguments)


def as_text(**options):
    return lambda f, twin: f(twin.DecisionTreeClassifier().fit(X, Y), **options)


def read_tree(model, queries):
    return model.apply(queries), model.path(queries[0]), model.get_depth(), model.get_n_leaves()


ROWS = [
    Function("impurity.entropy", *NODES),
    Function("impurity.gini", *NODES),
    Function("impurity.classification_error", *NODES),
    Function("impurity.proportions", *NODES),
    Function("impurity.impurity", *(([3, 5, 1], c) for c in (*CRITERIA, "twoing"))),
    Function(
        "impurity.information_gain",
        *(([9, 6], [[4, 0], [0, 0], [3, 1], [2, 5]], c) for c in CRITERIA),
    ),
    Function("impurity.binary_gain", *(([40, 40], [20, 40], [20, 0], c) for c in CRITERIA)),
    Function(
        "split_search.midpoint",
        (1.0, 2.0),
        (0.3, 0.1 + 0.2),
        (1e308, 1.7e308),
        (-5e-324, 0.0),
        tolerance=EXACT,
    ),
    Function(
        "split_search.best_split",
        *((X, CODES, c) for c in CRITERIA),
        (X, CODES, "gini", 20, [2, 0]),
        ([[1.0], [1.0]], [0, 1]),
        tolerance=EXACT,
    ),
    Function("pruning.risks", on_tree()),
    Function("pruning.cost_complexity", on_tree(0.01)),
    Function("pruning.prune", on_tree(0.0), on_tree(0.015), on_tree(1.0)),
    Function("tree.leaf", *map(on_tree, QUERIES[:3])),
    Function("tree.feature_importances", on_tree(3)),
    Function(
        "tree.export_text",
        as_text(),
        as_text(feature_names=["a", "b", "c"], class_names=["x", "y", "z"], decimals=2),
        as_text(max_depth=1),
        as_text(feature_names=["a"]),
    ),
    Model(
        "tree.DecisionTreeClassifier",
        [
            {},
            {"criterion": "entropy", "min_samples_leaf": 3, "ccp_alpha": 0.02},
            {"criterion": "error", "min_samples_split": 5},
            {"max_depth": 3, "max_features": 1, "random_state": 5},
        ],
        attributes=("tree_", "feature_importances_"),
        extra=read_tree,
    ),
    Function("forest.bootstrap", (10, 10, 0), (1000, 30, 2**64 - 1), tolerance=EXACT),
    Function("forest.majority_vote", ([1, 4, 4],), ([3, 0],)),
    Function("forest.ensemble_variance", (2.0, 0.3, 50)),
    Function("forest.out_of_bag_chance", (1, 1), (150, 75)),
    Function("forest.out_of_bag_score", ([[1, 1], [0, 0], [0, 2]], [1, 0, 1]), ([[0, 0]], [1])),
    Function("forest.mean_importances", ([[0.2, 0.8], [0.0, 0.0], [1.0, 0.0]],), ([[0.0, 0.0]],)),
    Model(
        "forest.RandomForestClassifier",
        [
            {"n_estimators": 4, "oob_score": True},
            {"n_estimators": 3, "oob_score": True, "criterion": "entropy", "max_samples": 0.5},
            {"n_estimators": 2, "oob_score": True, "max_features": None, "ccp_alpha": 0.03},
        ],
        attributes=("feature_importances_", "oob_score_", "n_oob_rows_", "oob_decision_function_"),
        extra=lambda model, queries: [member.tree_ for member in model.estimators_],
    ),
]
