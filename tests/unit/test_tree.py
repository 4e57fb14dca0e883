"""Impurities and single trees: hand-worked values, properties, errors and saved files."""

import json
import math

import numpy as np
import pandas as pd
import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import plain
from twinlearn.core.saving import checksum

CRITERIA = ("gini", "entropy", "error")
RNG = np.random.default_rng(0)
X = RNG.integers(0, 6, (60, 3)).astype(float)
Y = (X[:, 0] + X[:, 1] + RNG.integers(0, 3, 60)).astype(int) % 3
STEPS = [[1], [2], [3], [4], [5], [6]], [0, 0, 0, 1, 1, 0]


def fit(twin, X=X, y=Y, **params):
    return twin.DecisionTreeClassifier(**params).fit(X, y)


def test_impurities_peak_at_an_even_mix(twin):
    found = [twin.impurity.impurity([5, 5, 5], c) for c in CRITERIA]
    assert found == pytest.approx([2 / 3, math.log2(3), 2 / 3])
    assert [str(twin.impurity.impurity([0, 5], c)) for c in CRITERIA] == ["0.0"] * 3


def test_gain_for_many_children_ignores_an_empty_one(twin):
    children = [[4, 0], [0, 0], [2, 2], [0, 4]]
    assert twin.impurity.information_gain([6, 6], children, "entropy") == pytest.approx(2 / 3)


@pytest.mark.parametrize("counts", [[0, 0], [], [2, -1], [1, math.nan], [1, math.inf]])
def test_bad_counts_are_refused(twin, counts):
    with pytest.raises(ValueError, match="Class counts"):
        twin.impurity.gini(counts)


def test_the_record_of_a_small_tree(twin):
    model = fit(twin, *STEPS)
    assert plain(model.tree_) == {
        "children_left": [1, -1, 3, -1, -1],
        "children_right": [2, -1, 4, -1, -1],
        "feature": [0, -2, 0, -2, -2],
        "threshold": [3.5, -2, 5.5, -2, -2],
        "impurity": pytest.approx([4 / 9, 0, 4 / 9, 0, 0]),
        "n_node_samples": [6, 3, 3, 2, 1],
        "counts": [[4, 2], [3, 0], [1, 2], [0, 2], [1, 0]],
    }
    assert (model.get_depth(), model.get_n_leaves()) == (2, 3)
    assert plain(model.apply([[3.5], [3.6], [9]])) == [1, 3, 4]


@pytest.mark.parametrize(
    ("params", "thresholds"),
    [
        ({"max_depth": 1}, [3.5]),
        ({"min_samples_split": 3}, [3.5, 5.5]),
        ({"min_samples_split": 4}, [3.5]),
        ({"min_samples_split": 7}, []),
        ({"min_samples_leaf": 3}, [3.5]),
        ({"min_samples_leaf": 4}, []),
        ({"ccp_alpha": 0.222}, [3.5, 5.5]),  # Each split removes 2/9.
        ({"ccp_alpha": 2 / 9}, []),
    ],
)
def test_limits(twin, params, thresholds):
    assert [t for t in fit(twin, *STEPS, **params).tree_.threshold if t != -2] == thresholds


def test_error_ties_go_to_gini(twin):
    """No split changes the majority, and the first would peel off one row."""
    model = fit(twin, [[i] for i in range(7)], [0, 0, 0, 0, 1, 0, 0], criterion="error")
    assert model.tree_.threshold[0] == 3.5


def test_tied_thresholds_go_to_the_lowest_and_tied_leaves_to_the_first_class(twin):
    assert fit(twin, [[0], [1], [2]], [0, 1, 0]).tree_.threshold[0] == 0.5
    assert plain(fit(twin, [[0], [0]], ["b", "a"]).predict([[0]])) == ["a"]


@pytest.mark.parametrize("alpha", [0.005, 0.02, 0.035, 0.2])
def test_pruning_beats_every_other_subtree(twin, alpha):
    tree = fit(twin, max_depth=4).tree_
    risks = twin.pruning.risks(tree)

    def costs(t):
        if tree.feature[t] < 0:
            return [risks[t] + alpha]
        left, right = costs(tree.children_left[t]), costs(tree.children_right[t])
        return [risks[t] + alpha, *(a + b for a in left for b in right)]

    pruned = fit(twin, max_depth=4, ccp_alpha=alpha).tree_
    assert twin.pruning.cost_complexity(pruned, alpha) == pytest.approx(min(costs(0)))


def test_importances(twin):
    model = fit(twin, [[0, 0, 7], [0, 1, 7], [1, 0, 7], [1, 1, 7]], [0, 0, 0, 1])
    assert plain(model.feature_importances_) == pytest.approx([1 / 3, 2 / 3, 0])
    useless = fit(twin, [[0]] * 3 + [[1]] * 15, [0, 1, 1] * 6, criterion="entropy")
    assert (useless.get_depth(), plain(useless.feature_importances_)) == (1, [0.0])


@pytest.mark.parametrize("criterion", CRITERIA)
def test_units_row_order_and_label_spelling_do_not_matter(twin, criterion):
    tree = fit(twin, criterion=criterion).tree_
    moved = (X * [1e-9, 1, 1e300] + [0, 1.7e9, 0])[::-1]
    other = fit(twin, moved, np.array(["c", "b", "a"])[Y][::-1], criterion=criterion).tree_
    assert plain(other.feature) == plain(tree.feature)
    assert [row[::-1] for row in plain(other.counts)] == plain(tree.counts)


def test_text_and_path(twin):
    table = pd.DataFrame({"age\n": [0.1, 0.2, 0.3], "b": 0.0})
    model = fit(twin, table, ["no", "yes", "no"])
    assert twin.export_text(model, max_depth=1, class_names=["N", "Y"]).splitlines() == [
        r"|--- 'age\n' <= 0.15",
        "|   |--- class: N (1 of 1)",
        r"|--- 'age\n' >  0.15",
        "|   |--- class: N (1 of 2), splits further",
    ]
    assert twin.export_text(model, feature_names=["a", "b"], decimals=3).startswith(
        "|--- a <= 0.150"
    )
    path = model.path(table.iloc[1], feature_names=["a", "b"])
    assert str(path) == "a = 0.2 > 0.15\na = 0.2 <= 0.25\nclass: yes (1 of 1)"
    assert ([step.node for step in path.steps], path.leaf) == ([0, 2], 3)
    with pytest.raises(ValueError, match="same order"):
        model.path(table.iloc[1][::-1])


def test_a_path_shows_the_digits_that_decide(twin):
    path = fit(twin, [[0.3], [0.1 + 0.2]], [0, 1]).path([0.1 + 0.2])
    assert str(path.steps[0]) == "feature_0 = 0.30000000000000004 > 0.3"


def test_text_needs_a_fitted_tree_and_the_right_names(twin):
    with pytest.raises(twin.NotFittedError):
        twin.export_text(twin.DecisionTreeClassifier())
    with pytest.raises(ValueError, match="estimators_"):
        twin.export_text(twin.RandomForestClassifier())
    with pytest.raises(ValueError, match="feature_names must hold 3"):
        twin.export_text(fit(twin), feature_names="abc")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "log_loss"),
        ("max_depth", 0),
        ("min_samples_split", 1),
        ("min_samples_leaf", 0.5),
        *(("max_features", value) for value in (0, 4, 1.5, "auto", True, math.nan)),
        ("ccp_alpha", -0.1),
        ("random_state", None),
    ],
)
def test_bad_parameters_are_named(twin, name, value):
    with pytest.raises(ValueError, match=name):
        fit(twin, **{name: value})


def test_the_record_follows_the_last_fit_and_not_later_parameters(twin):
    model = fit(twin, *STEPS).set_params(criterion="error", max_depth=np.int64(1))
    assert model.tree_.impurity[0] == pytest.approx(4 / 9)
    assert plain(model.predict([[6]])) == [0]
    assert model.fit(*STEPS).tree_.impurity[0] == pytest.approx(1 / 3)
    assert plain(model.predict([[6]])) == [1]


@pytest.mark.parametrize("reader", [twinlearn, twinlearn_fast])
def test_a_saved_tree_loads_in_either_twin(twin, reader, tmp_path):
    model = fit(twin, criterion="entropy", max_depth=4)
    twin.save(model, tmp_path / "tree.json")
    loaded = reader.load(tmp_path / "tree.json")
    assert plain(loaded.predict_proba(X)) == plain(model.predict_proba(X))
    assert plain(loaded.tree_.impurity) == pytest.approx(plain(model.tree_.impurity))
    assert reader.export_text(loaded) == twin.export_text(model)


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"_feature": [-2, 0, 0, -2, -2]}, "cycle"),
        ({"_feature": [0, 0, 0, -2, -2]}, "out of range"),
        ({"_feature": [0, -2, -2, -2, -2]}, "no parent"),
        ({"_feature": [1, -2, 0, -2, -2]}, "feature that does not exist"),
        ({"_feature": [-1, -2, 0, -2, -2]}, "feature that does not exist"),
        ({"_counts": [[0, 0]] * 5}, "not numbers of rows"),
        ({"_counts": [[1, 1]] * 5}, "not the sum"),
        ({"_node_counts": [3]}, "do not add up"),
        ({"_node_counts": [6, -1]}, "do not add up"),
        ({"_node_counts": [1] * 5, "_feature": [-2] * 5}, "more than one tree"),
        ({"_criterion": 3}, "criterion"),
    ],
)
def test_a_file_that_is_not_a_tree_is_refused(twin, state, reason, tmp_path):
    path = tmp_path / "tree.json"
    twin.save(fit(twin, *STEPS), path)
    document = json.loads(path.read_text())
    document["content"]["state"] |= state
    path.write_text(json.dumps(document | {"sha256": checksum(document["content"])}))
    with pytest.raises(twin.ModelFileError, match=reason):
        twin.load(path)


def test_the_fast_gain_scores_many_splits_at_once():
    children = np.random.default_rng(0).integers(0, 9, (2, 4, 5, 3))
    parents = children.sum(axis=0)
    expected = [
        twinlearn.impurity.information_gain(parents[i].tolist(), children[:, *i].tolist())
        for i in np.ndindex(4, 5)
    ]
    found = twinlearn_fast.impurity.information_gain(parents, children)
    assert found.ravel() == pytest.approx(expected)


def test_one_empty_node_among_many_is_refused():
    with pytest.raises(ValueError) as alone:
        twinlearn.impurity.proportions([0, 0])
    with pytest.raises(ValueError) as among:
        twinlearn_fast.impurity.proportions([[[1, 2], [0, 0]]])
    assert str(among.value) == str(alone.value)
