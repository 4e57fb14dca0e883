"""Where the mathematics ignores a change to the data, so does each twin.

The values lie on a binary grid, so that a shift or a change of units rounds nothing.
"""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st

from tests.differential.generated import for_all, run
from tests.differential.harness import model_difference
from tests.differential.strategies import SPELLINGS, Data, one_of, recipes, spell
from tests.differential.subjects import SUBJECTS, laplacian, resolved

CASES = 12
RECIPES = recipes(rows=(4, 9, 12, 24), measures=["plain"])
UNITS = [3 * 2.0**-31, 1.0, 5 * 2.0**28]


def shift(data, rng):
    origin = rng.choice([1.7e9, -2000.0, 0.0], data.X.shape[1])
    return Data(data.X + origin, data.y, data.queries + origin)


def units(data, rng):
    unit = rng.choice(UNITS, data.X.shape[1])
    return Data(data.X * unit, data.y, data.queries * unit)


def common_unit(data, rng):
    unit = rng.choice(UNITS[::2])
    return Data(data.X * unit, data.y, data.queries * unit)


def row_order(data, rng):
    order = rng.permutation(len(data.y))
    return Data(data.X[order], [data.y[i] for i in order], data.queries)


def spelling(data, rng):
    return data._replace(y=spell(data.y, rng.choice(list(SPELLINGS))))


def class_order(data, rng):
    return data._replace(y=[-label for label in data.y])


def having(*names, **pinned):
    """The subjects with these names, each with the parameters that the property needs."""
    return [
        replace(s, params=s.params | {k: one_of(*v) for k, v in pinned.items() if k in s.params})
        for s in SUBJECTS
        if s.name in names or s.variant in names
    ]


GAUSSIAN = ("GaussianNB", "LinearDiscriminantAnalysis", "QuadraticDiscriminantAnalysis")
GENERATIVE = (*GAUSSIAN, "MultinomialNB", "BernoulliNB", "CategoricalNB")
TREE, FOREST, KNN = "DecisionTreeClassifier", "RandomForestClassifier", "KNeighborsClassifier"
UNITLESS = (*GAUSSIAN, TREE, FOREST, "CategoricalNB", "StandardScaler", "newton")

INVARIANT = {
    shift: having(
        *UNITLESS,
        KNN,
        "SVC",
        with_mean=[True],
        fit_intercept=[True],
        kernel=["rbf", "linear", laplacian],
    ),
    units: having(*UNITLESS, "BernoulliNB", with_std=[True], fit_intercept=[True], C=[np.inf]),
    common_unit: having(KNN, "SVC", kernel=["rbf", "poly"], gamma=["scale"]),
    # The others visit rows in order, draw them by number, or give a tie to the lowest.
    row_order: having("Adaline", solver=["batch"])
    + having(*GENERATIVE, TREE, "StandardScaler", "gd", "newton", "SVC"),
    spelling: having(*{s.name for s in SUBJECTS} - {"StandardScaler"}),
    # The perceptron, a forest and an SVC build on tied votes, which go by the classes' order.
    class_order: having(
        *GENERATIVE,
        TREE,
        KNN,
        "Adaline",
        "LogisticRegression",
        form=["softmax"],
        class_weight=[None, "balanced"],
        priors=[None],
    ),
}


def comparable(found):
    """An outcome less what may rightly change: labels' names, distances, and errors' details."""
    if "error" in found:
        return found | {"error": found["error"].partition(":")[0]}
    value = found["value"]
    if "classes_" in value:
        value["predict"] = list(map(value.pop("classes_").index, value["predict"]))
    if "kneighbors" in value:
        value["kneighbors"] = value["kneighbors"][1]
    return found


def mirror(value, original):
    """Put the outputs of a model whose classes were reversed back in the original's order."""
    for name in value.keys() & {"predict_proba", "predict_log_proba", "decision_function"}:
        value[name] = [row[::-1] if isinstance(row, list) else -row for row in value[name]]
    # A tied label, and the sign of a projection, go by the classes' order.
    value |= {name: original[name] for name in original.keys() & {"predict", "transform"}}


@pytest.mark.parametrize(
    ("change", "subject"),
    [(change, subject) for change, subjects in INVARIANT.items() for subject in subjects],
    ids=lambda value: getattr(value, "__name__", str(value)),
)
def test_a_change_that_does_not_matter(twin, change, subject, pytestconfig):
    subject = replace(subject, attributes=(), extra=None)

    def check(recipe, params):
        recipe = replace(recipe, positive=subject.positive[0])
        X, y, queries = recipe.data()
        data = Data((X * 1024).round() / 1024, y, (queries * 1024).round() / 1024)
        if subject.name == "StandardScaler":  # It leaves a constant column in its own units.
            assume(change is not units or np.ptp(data.X, axis=0).all())
        changed = change(data, np.random.default_rng(recipe.seed))
        first, second = (
            comparable(run(subject, resolved(params, d.y), d, twin)) for d in (data, changed)
        )
        if change is class_order and "value" in first and "value" in second:
            mirror(second["value"], first["value"])
        model_difference(first, second, subject.tolerance)

    for_all(st.tuples(RECIPES, st.fixed_dictionaries(subject.params)), check, CASES, pytestconfig)
