"""Trees and forests against exact fractions, published fits, hard cases and scikit-learn."""

import copy
import pickle
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from sklearn import datasets
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import twinlearn
import twinlearn_fast
from tests.differential.harness import compare, plain


def exact_cost(labels):
    """N × Gini impurity."""
    return len(labels) - Fraction(sum(c * c for c in Counter(labels).values()), len(labels))


@pytest.mark.parametrize(("n", "n_classes", "leaf"), [(90, 2, 1), (90, 4, 2), (300, 3, 1)])
def test_every_gini_split_is_the_first_optimum_in_exact_fractions(twin, n, n_classes, leaf):
    rng = np.random.default_rng(n_classes)
    X, y = rng.integers(0, 4, (n, 4)), rng.integers(0, n_classes, n)
    tree = twin.DecisionTreeClassifier(min_samples_leaf=leaf).fit(X, y).tree_
    pending = [(0, X, y)]
    for t, X, y in pending:
        assert plain(tree.counts[t]) == np.bincount(y, minlength=n_classes).tolist()
        options = []
        for j in range(4):
            values = np.unique(X[:, j])
            for threshold in (values[:-1] + values[1:]) / 2:
                sides = y[X[:, j] <= threshold].tolist(), y[X[:, j] > threshold].tolist()
                if min(map(len, sides)) >= leaf:
                    options.append((sum(map(exact_cost, sides)), j, threshold))
        if len(set(y)) == 1 or not options:
            assert tree.feature[t] == -2
            continue
        assert (tree.feature[t], tree.threshold[t]) == min(options)[1:]
        left = X[:, tree.feature[t]] <= tree.threshold[t]
        pending.append((tree.children_left[t], X[left], y[left]))
        pending.append((tree.children_right[t], X[~left], y[~left]))
    assert len(pending) == tree.node_count > 30


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_the_twins_grow_identical_trees_and_forests(name, criterion):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)

    def grown(twin):
        tree = twin.DecisionTreeClassifier(criterion=criterion).fit(X, y)
        forest = twin.RandomForestClassifier(criterion=criterion, n_estimators=2).fit(X, y)
        # As text, the thresholds must match to the last bit.
        records = [model.tree_ for model in (tree, *forest.estimators_)]
        return records, str([plain(record.threshold) for record in records]), forest.predict(X)

    assert "value" in compare(grown)[0]


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize(
    "limit", [{"max_depth": 3}, {"min_samples_leaf": 20}, {"ccp_alpha": 0.035}]
)
def test_scikit_learn_grows_the_same_tree_for_some_way_of_breaking_ties(twin, criterion, limit):
    X, y = datasets.make_classification(
        300, 4, n_informative=3, n_redundant=0, n_classes=3, random_state=0
    )
    X = X.astype(np.float32)  # It would round them anyway.
    params = {"criterion": criterion, "min_samples_leaf": 8} | limit
    ours = twin.DecisionTreeClassifier(**params).fit(X, y)
    # Its seed picks among tied splits.
    fits = (DecisionTreeClassifier(**params, random_state=seed).fit(X, y) for seed in range(10))
    theirs = min(
        fits, key=lambda fit: abs(fit.feature_importances_ - ours.feature_importances_).sum()
    )
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def test_raschkas_iris_tree(twin):
    """Python Machine Learning, chapter 3."""
    X, y = datasets.load_iris(return_X_y=True)
    X, _, y, _ = train_test_split(X[:, 2:], y, test_size=0.3, random_state=0)
    tree = twin.DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(X, y).tree_

    def preorder(t):
        below = [] if tree.feature[t] < 0 else [tree.children_left[t], tree.children_right[t]]
        return [t, *(node for child in below for node in preorder(child))]

    leaves = [plain(tree.counts[t]) for t in preorder(0) if tree.feature[t] < 0]
    assert leaves == [[34, 0, 0], [0, 30, 0], [0, 1, 3], [0, 1, 3], [0, 0, 33]]
    published = [1.5799, 0, 0.993, 0.4306, 0, 0.8113, 0.1793, 0.8113, 0]
    assert [tree.impurity[t] for t in preorder(0)] == pytest.approx(published, abs=5e-5)


def test_raschkas_wine_importances():
    """Python Machine Learning, chapter 4, from 10,000 trees. The reference grows the same trees."""
    X, _, y, _ = train_test_split(
        *datasets.load_wine(return_X_y=True), test_size=0.3, random_state=0
    )
    forest = twinlearn_fast.RandomForestClassifier(n_estimators=1000).fit(X, y)
    published = [0.1066, 0.0254, 0.0139, 0.0320, 0.0221, 0.0607, 0.1509]
    published += [0.0146, 0.0224, 0.1825, 0.0782, 0.1320, 0.1586]
    assert forest.feature_importances_ == pytest.approx(published, abs=0.025)


@pytest.mark.parametrize(
    ("values", "threshold"),
    [
        ([1700000000, 1700000010, 1700000020, 1700000030], 1700000015),  # One value in float32.
        ([0.3, 0.30000000000000004], 0.3),
        ([1e308, 1.5e308], 1.25e308),
        ([-1.7e308, 1.7e308], 0),
        ([1e-9, 3e-9], 2e-9),
        ([0, 5e-324], 0),
    ],
)
def test_a_threshold_separates_its_two_values(twin, values, threshold):
    X, y = [[value] for value in values], sorted([0, 1] * (len(values) // 2))
    model = twin.DecisionTreeClassifier().fit(X, y)
    assert model.tree_.threshold[0] == pytest.approx(threshold, rel=1e-15, abs=0)
    assert plain(model.predict(X)) == y


def test_tied_features_go_to_the_lowest_for_any_seed(twin):
    for seed in range(4):
        model = twin.DecisionTreeClassifier(random_state=seed)
        model.fit([[0, 0], [1, 1], [2, 2], [3, 3]], [0, 0, 1, 1])
        assert plain(model.predict([[0, 3]])) == [0]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "error"])
def test_xor_with_conflicting_duplicates(twin, criterion):
    rows = [[0, 0], [0, 1], [1, 0], [1, 1], [5, 5]]
    model = twin.DecisionTreeClassifier(criterion=criterion)
    model.fit(rows * 2, [0, 1, 1, 0, 0, 0, 1, 1, 0, 1])
    assert [p[1] for p in model.predict_proba(rows)] == [0, 1, 1, 0, 0.5]


def test_a_tree_deeper_than_the_recursion_limit(twin, tmp_path):
    X, y = [[i] for i in range(1100)], [i % 2 for i in range(1100)]
    model = twin.DecisionTreeClassifier().fit(X, y)
    assert model.get_depth() == len(model.path([1099]).steps) == 1099
    assert plain(model.predict(X)) == y
    assert twin.export_text(model).count("class:") == 1100
    assert twin.pruning.prune(model.tree_, 1e-6).max_depth == 1099
    twin.save(model, tmp_path / "deep.json")
    loaded = [reader.load(tmp_path / "deep.json") for reader in (twinlearn, twinlearn_fast)]
    for other in *loaded, copy.deepcopy(model), pickle.loads(pickle.dumps(model)):
        assert plain(other.predict([[0], [551], [1099]])) == [0, 1, 1]


def test_rows_that_are_never_out_of_bag_are_not_scored(twin):
    X, y = [[0]] * 10 + [[1]] * 10, [0] * 10 + [1] * 10
    forest = twin.RandomForestClassifier(n_estimators=2, oob_score=True).fit(X, y)
    assert forest.oob_score_ == 1
    assert not all(map(any, forest.oob_decision_function_[10:]))
