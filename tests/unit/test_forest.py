"""Forests: what each tree is grown on, the vote, and the out-of-bag score."""

import numpy as np
import pytest

import twinlearn
import twinlearn_fast
from tests.differential.harness import plain
from twinlearn.randomness import draw, permutation

RNG = np.random.default_rng(1)
X = RNG.normal(size=(50, 5)).round(1)
Y = (X[:, 0] + RNG.normal(size=50) > 0).astype(int) + (X[:, 1] > 0.5)


def fit(twin, X=X, y=Y, **params):
    return twin.RandomForestClassifier(**{"n_estimators": 4} | params).fit(X, y)


def trees(model):
    return [plain(member.tree_) for member in model.estimators_]


def test_each_tree_is_a_plain_tree_on_its_bootstrap_sample(twin):
    for t, tree in enumerate(trees(fit(twin, random_state=7, min_samples_leaf=2))):
        rows = plain(twin.forest.bootstrap(50, 50, draw(7, 2 * t)))
        alone = twin.DecisionTreeClassifier(
            max_features=2, min_samples_leaf=2, random_state=draw(7, 2 * t + 1)
        )
        assert plain(alone.fit(X[rows], Y[rows]).tree_) == tree


def test_a_larger_forest_extends_a_smaller_and_another_seed_differs(twin):
    assert trees(fit(twin))[:2] == trees(fit(twin, n_estimators=2, n_jobs=-1))
    assert trees(fit(twin))[0] not in trees(fit(twin, random_state=1))


def test_features_are_drawn_afresh_at_each_node(twin):
    assert len(set(trees(fit(twin, max_features=1))[0]["feature"])) > 3


@pytest.mark.parametrize("max_features", [2, None])
def test_a_tie_goes_to_the_feature_drawn_first(twin, max_features):
    model = fit(twin, X[:, [0] * 5], n_estimators=6, max_features=max_features, max_depth=1)
    first = [permutation(5, draw(0, 2 * t + 1))[0] for t in range(6)]
    assert [tree["feature"][0] for tree in trees(model)] == first


def test_more_features_are_drawn_when_the_first_cannot_split(twin):
    model = fit(twin, np.c_[np.zeros((50, 30)), Y], max_features=2)
    assert model.score(np.c_[np.zeros((50, 30)), Y], Y) == 1
    assert plain(model.feature_importances_) == [0] * 30 + [1]


@pytest.mark.parametrize(("asked", "m"), [("sqrt", 6), ("log2", 5), (0.1, 4), (0.001, 1)])
def test_ways_to_give_max_features(twin, asked, m):
    wide = np.random.default_rng(0).normal(size=(12, 45))
    assert trees(fit(twin, wide, Y[:12], max_features=asked)) == trees(
        fit(twin, wide, Y[:12], max_features=m)
    )


@pytest.mark.parametrize(("asked", "size"), [(None, 50), (1, 1), (1.0, 50), (0.58, 29)])
def test_max_samples(twin, asked, size):
    assert {t["n_node_samples"][0] for t in trees(fit(twin, max_samples=asked))} == {size}


def test_probabilities_are_shares_of_the_vote_and_not_of_the_leaves(twin):
    model = fit(twin, max_depth=1)
    votes = sum(np.eye(3)[member.predict(X)] for member in model.estimators_)
    assert plain(model.predict_proba(X)) == plain(votes / 4)
    assert plain(model.predict(X)) == plain(votes.argmax(axis=1))


def test_only_trees_that_missed_a_row_vote_on_it(twin):
    model, votes = fit(twin, oob_score=True), np.zeros((50, 3))
    for t, member in enumerate(model.estimators_):
        missed = np.setdiff1d(range(50), twin.forest.bootstrap(50, 50, draw(0, 2 * t)))
        votes[missed, member.predict(X[missed])] += 1
    voted = votes.any(axis=1)
    assert model.n_oob_rows_ == voted.sum() < 50
    assert model.oob_score_ == (votes.argmax(axis=1) == Y)[voted].mean()
    assert plain(model.oob_decision_function_) == plain(votes / votes.sum(axis=1)[:, None].clip(1))
    assert not hasattr(model.set_params(oob_score=False).fit(X, Y), "oob_score_")


def test_no_row_out_of_bag_is_an_error(twin):
    seed = next(s for s in range(99) if len(set(twin.forest.bootstrap(2, 2, draw(s, 0)))) == 2)
    with pytest.raises(ValueError, match="none is out of bag"):
        fit(twin, [[0], [1]], [0, 1], n_estimators=1, oob_score=True, random_state=seed)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("oob_score", 1),
        *(("max_samples", value) for value in (0, 51, 1.5, "sqrt")),
        *(("n_jobs", value) for value in (0, -2, 1.0)),
    ],
)
def test_bad_parameters_are_named(twin, name, value):
    with pytest.raises(ValueError, match=name):
        fit(twin, **{name: value})


@pytest.mark.parametrize("name", ["estimators_", "feature_importances_"])
def test_an_unfitted_forest_says_so(twin, name):
    with pytest.raises(twin.NotFittedError):
        getattr(twin.RandomForestClassifier(), name)


@pytest.mark.parametrize("reader", [twinlearn, twinlearn_fast])
def test_a_saved_forest_and_its_trees_load_in_either_twin(twin, reader, tmp_path):
    model, path = fit(twin, oob_score=True), tmp_path / "model.json"
    twin.save(model, path)
    loaded = reader.load(path).set_params(n_estimators=9)
    assert plain(loaded.predict_proba(X)) == plain(model.predict_proba(X))
    assert (loaded.oob_score_, loaded.n_oob_rows_) == (model.oob_score_, model.n_oob_rows_)
    reader.save(loaded.estimators_[2], path)
    assert plain(twin.load(path).apply(X)) == plain(model.estimators_[2].apply(X))
