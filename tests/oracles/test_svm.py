"""SVC against libsvm, published results, and hard cases worked by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import datasets, svm
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

import twinlearn_fast


def standardised(X, by=None, ddof=0):
    by = X if by is None else by
    return (X - by.mean(axis=0)) / by.std(axis=0, ddof=ddof)


def libsvm_objective(peer):
    beta = peer.dual_coef_[0]
    sums = peer.decision_function(peer.support_vectors_) - peer.intercept_[0]
    return abs(beta).sum() - beta @ sums / 2


@pytest.mark.parametrize("class_weight", [None, {0: 3.0}])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_two_classes_match_libsvm(twin, kernel, class_weight):
    X, y = datasets.make_classification(90, 5, flip_y=0.1, random_state=0)
    params = {"kernel": kernel, "C": 2.0, "gamma": 0.1, "coef0": 0.5, "class_weight": class_weight}
    model, peer = (make(tol=1e-9, **params).fit(X, y) for make in (twin.SVC, svm.SVC))
    assert model.dual_objective_[0] == pytest.approx(libsvm_objective(peer), rel=1e-7)
    assert list(model.support_) == peer.support_.tolist()
    assert list(model.n_support_) == peer.n_support_.tolist()
    # libsvm keeps its kernel values in float32.
    assert_allclose(model.dual_coef_, peer.dual_coef_, atol=2e-3)
    assert_allclose(model.decision_function(X), peer.decision_function(X), atol=1e-4)


def test_four_classes_have_libsvms_layout_with_the_sign_reversed(twin):
    X, y = datasets.make_blobs(80, 3, centers=4, cluster_std=5.0, random_state=1)
    X = standardised(X)
    params = {"kernel": "linear", "tol": 1e-9, "class_weight": {1: 2.0, 3: 0.5}}
    model, peer = twin.SVC(**params).fit(X, y), svm.SVC(**params).fit(X, y)
    assert list(model.support_) == peer.support_.tolist()
    for name in "dual_coef_", "coef_", "intercept_":
        assert_allclose(getattr(model, name), -getattr(peer, name), atol=1e-4)
    assert_allclose(model.decision_function(X), peer.decision_function(X), atol=1e-4)


@pytest.mark.parametrize(("kernel", "n"), [("rbf", 1500), ("linear", 700)])
def test_the_fast_twins_large_solvers_match_libsvm(kernel, n):
    X, y = datasets.make_classification(n, 12, n_informative=8, flip_y=0.05, random_state=0)
    X = standardised(X)
    model = twinlearn_fast.SVC(kernel=kernel).fit(X, y)
    peer = svm.SVC(kernel=kernel, tol=1e-6).fit(X, y)
    assert model.dual_objective_[0] == pytest.approx(libsvm_objective(peer), rel=1e-7)
    assert_allclose(model.decision_function(X), peer.decision_function(X), atol=1e-4)


def test_iris_as_in_the_example_of_e1071(twin):
    X, y = datasets.load_iris(return_X_y=True)
    X = standardised(X, ddof=1)
    model = twin.SVC(gamma=0.25).fit(X, y)
    assert list(model.n_support_) in ([8, 22, 21], [8, 22, 22])  # Two rows are identical.
    assert confusion_matrix(y, model.predict(X)).tolist() == [[50, 0, 0], [0, 48, 2], [0, 2, 48]]
    published = np.array([[1.196152, 1.091757, 0.670881], [1.064621, 1.056185, 0.8483518]])
    assert_allclose(model.pairwise_decision_function(X[:2]), -published, atol=2e-3)


def test_breast_cancer_as_in_chapter_6_of_python_machine_learning(twin):
    X, benign = datasets.load_breast_cancer(return_X_y=True)
    X, Q, y, truth = train_test_split(X, 1 - benign, test_size=0.2, random_state=1)
    X, Q = standardised(X), standardised(Q, by=X)
    predicted = twin.SVC(gamma=1 / 30).fit(X, y).predict(Q)
    assert confusion_matrix(truth, predicted).tolist() == [[71, 1], [2, 40]]
    predicted = twin.SVC(kernel="linear", C=0.1).fit(X, y).predict(Q)
    assert round(np.mean(truth == predicted), 3) == 0.965


@pytest.mark.parametrize("s", [100, 1000, 32768])
def test_four_unscaled_rows_on_which_plain_smo_zigzags(twin, s):
    X = [[s], [2 * s], [3 * s], [4 * s]]
    model = twin.SVC(kernel="linear").fit(X, [0, 1, 0, 1])
    assert model.n_iter_[0] < 100
    assert model.coef_[0][0] == pytest.approx(2 / (3 * s), rel=1e-5)
    assert_allclose(model.decision_function(X), [-1, -1 / 3, 1 / 3, 1], atol=1e-5)


def test_the_rbf_kernel_does_not_cancel_on_timestamps(twin):
    X = [[1_700_000_000], [1_700_000_002]]
    model = twin.SVC(gamma=0.25, C=10).fit(X, [0, 1])
    assert_allclose(model.decision_function(X), [-1, 1], atol=1e-6)
    assert model.dual_coef_[0][1] == pytest.approx(1 / (1 - np.exp(-1)), rel=1e-6)


def test_the_intercept_is_not_penalised(twin):
    model = twin.SVC(kernel="linear", tol=1e-10).fit([[2001], [2002], [2004], [2005]], [0, 0, 1, 1])
    assert_allclose([model.coef_[0][0], model.intercept_[0]], [1, -2003])


def test_a_lone_row_keeps_its_class_and_there_is_no_probability_to_disagree(twin):
    model = twin.SVC().fit([[0], [1], [2], [9]], [0, 0, 0, 1])
    assert list(model.predict([[0], [9]])) == [0, 1]
    assert not hasattr(model, "predict_proba")


def test_a_cycle_of_votes_goes_to_the_highest_score(twin):
    model = twin.SVC(kernel="linear", tol=1e-10).fit([[0, 0], [0, 4], [6, 0], [3, 7]], [0, 0, 1, 2])
    query = [[3.25, 3.5]]
    assert_allclose(model.pairwise_decision_function(query), [[1 / 12, -1 / 12, 15 / 116]])
    assert model.predict(query)[0] == np.argmax(model.decision_function(query)) == 2
