"""The plots show the right numbers in the right places, and show names as they are written."""

import io
import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from sklearn import svm

import twinlearn_fast as fast
from twinlearn import datasets
from twinlearn_fast import plot
from twinlearn_fast.plot import regions, style

X, Y = datasets.make_blobs(30, centers=[[0, 0], [2, 1], [0, 3]])
TRUTH, SCORES = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]


@pytest.fixture
def ax():
    return Figure().subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def curves(ax):
    return [line for line in ax.lines if isinstance(line, style.Curve)]


def markers(ax):
    return [c.get_offsets().tolist() for c in ax.collections if isinstance(c, PathCollection)]


def shade_at(ax, point):
    fills = [c for c in ax.collections if isinstance(c, ContourSet) and c.filled]
    (fill,) = (c for c in fills if c.get_paths()[0].contains_point(point))
    return to_hex(fill.get_facecolor()[0])


class Rule:
    """It has nothing but `predict`."""

    def predict(self, rows):
        return ["high" if row[2] > row[1] else "low" for row in rows]


@pytest.mark.parametrize(("at", "edge"), [(None, 2), ([0, 7, 0], 7)])
def test_regions_slice_through_the_other_features(ax, at, edge, monkeypatch):
    monkeypatch.setattr(regions, "BATCH_VALUES", 1000)
    rows, y = [[0, 1, 0], [5, 2, 10], [1, 90, 3]], ["low", "high", "low"]
    options = {"features": ("c", 0), "feature_names": list("abc"), "resolution": 50, "at": at}
    assert plot.decision_regions(Rule(), rows, y, **options, ax=ax) is ax
    assert shade_at(ax, (edge + 0.3, 4)) == to_hex(style.tint(0, 0.22))
    assert shade_at(ax, (edge - 0.3, 4)) == to_hex(style.tint(1, 0.22))
    assert markers(ax) == [[[10, 5]], [[0, 0], [3, 1]]]
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)) == ("c", "a", ["high", "low"])


def test_a_class_keeps_its_colour_when_others_are_not_shown(twin, ax):
    model = twin.GaussianNB().fit(X, Y)
    plot.decision_regions(model, [[0, 9]], [2], resolution=5, ax=ax)
    assert shade_at(ax, (0, 9)) == to_hex(style.tint(2, 0.22))
    assert markers(ax) == [[], [], [[0, 9]]]


def test_margins_and_support_vectors_through_a_pipeline(twin, ax):
    rows, y = [[100, 0], [104, 0], [97, 1], [109, -1]], [0, 1, 0, 1]
    model = twin.make_pipeline(twin.StandardScaler(), twin.SVC(kernel="linear", C=1e3))
    plot.decision_regions(model.fit(rows, y), rows, y, resolution=10, ax=ax)
    assert markers(ax)[2] == rows[:2]
    for level, line in zip((-1, 0, 1), ax.collections[-3:]):
        assert np.allclose(model.decision_function(line.get_paths()[0].vertices), level)


def test_regions_of_a_scikit_learn_model_on_named_columns(ax):
    table = pd.DataFrame(X, columns=["u", "v"])
    model = svm.SVC().fit(table, Y)
    plot.decision_regions(model, table, Y, limits=((-1, 1), (0, 5)), resolution=10, ax=ax)
    assert len(markers(ax)[3]) == len(model.support_)
    assert (ax.get_xlabel(), ax.get_xlim(), ax.get_ylim()) == ("u", (-1, 1), (0, 5))


def test_tree_boxes_say_what_the_tree_does(twin, ax):
    model = twin.DecisionTreeClassifier().fit([[0], [1], [2], [3], [4], [5]], list("aaabbc"))
    plot.tree(model, feature_names=["x"], max_depth=1, ax=ax)
    boxes = {text.get_text(): text.get_position() for text in ax.texts}
    assert boxes == {
        "x ≤ 2.5\na\n[3, 2, 1]": (0.5, 0),
        "a\n[3, 0, 0]": (0, 1),
        "b\n[0, 2, 1]\nsplits further": (1, 1),
        "yes": (0.25, 0.5),
        "no": (0.75, 0.5),
    }


def test_tree_boxes_do_not_overlap(ax):
    plot.tree(fast.DecisionTreeClassifier().fit(*datasets.load_wine()), max_depth=None, ax=ax)
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) > 20
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_histories_share_axes_in_different_looks(twin, ax):
    models = [twin.LogisticRegression(C=C).fit(X, Y) for C in (1, 0.1)]
    plot.cost_history(models[0], ax=ax)
    plot.cost_history(models[1], label="strong", ax=ax)
    first, second = curves(ax)
    assert list(second.get_ydata()) == list(models[1].history_)
    assert first.get_color() != second.get_color()
    assert first.get_linestyle() != second.get_linestyle()
    assert legend(ax) == ["strong"]
    assert ax.get_ylim()[1] > max(models[1].history_)


def test_an_svm_has_a_history_for_each_pair(twin, ax):
    model = twin.SVC().fit(X, Y)
    plot.cost_history(model, ax=ax)
    assert legend(ax) == ["0 / 1", "0 / 2", "1 / 2"]
    assert np.allclose([line.get_ydata()[-1] for line in curves(ax)], model.dual_objective_)


def test_path_has_the_weights_of_each_fit(twin, ax):
    model = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression())
    plot.regularization_path(model, X, Y, Cs=[10, 0.1], class_label=2, ax=ax)
    assert not hasattr(model[-1], "coef_")
    scaled = twin.StandardScaler().fit_transform(X)
    expected = [twin.LogisticRegression(C=C).fit(scaled, Y).coef_[2] for C in (0.1, 10)]
    assert np.allclose([line.get_ydata() for line in curves(ax)], np.transpose(expected))


def test_roc(ax):
    (line,) = curves(plot.roc(TRUTH, SCORES, label="m", ax=ax))
    assert line.get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
    assert legend(ax) == ["m (AUC 0.750)"]


def test_the_area_under_the_drawn_steps_is_the_average_precision(ax):
    (line,) = curves(plot.precision_recall(list("nnpp"), SCORES, pos_label="p", ax=ax))
    x, y = line.get_path().vertices.T
    assert -np.trapezoid(y, x) == pytest.approx(5 / 6)
    assert legend(ax) == ["AP 0.833"]


def test_calibration(ax):
    (line,) = curves(plot.calibration(TRUTH, SCORES, n_bins=2, ax=ax))
    assert np.allclose(line.get_xydata(), [[0.85 / 3, 1 / 3], [0.8, 1]])


def test_confusion_matrix_has_true_classes_down_the_side(ax):
    plot.confusion_matrix(list("aab"), list("abb"), labels=["b", "a"], normalize="true", ax=ax)
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1.00", (1, 0): "0.00", (0, 1): "0.50", (1, 1): "0.50"}
    assert [text.get_text() for text in ax.get_yticklabels()] == ["b", "a"]


def test_validation_curve(twin, ax):
    model = twin.KNeighborsClassifier()
    plot.validation_curve(model, X, Y, param_name="n_neighbors", param_range=[7, 1], cv=3, ax=ax)
    training, validation = (line.get_ydata() for line in curves(ax))
    models = (twin.KNeighborsClassifier(n_neighbors=k) for k in (1, 7))
    assert np.allclose(validation, [np.mean(twin.cross_val_score(m, X, Y, cv=3)) for m in models])
    assert training[0] == 1 > training[1]


def test_validation_curve_over_values_that_are_not_all_numbers(ax):
    model = fast.DecisionTreeClassifier()
    plot.validation_curve(model, X, Y, param_name="max_depth", param_range=[1, None], ax=ax)
    assert [text.get_text() for text in ax.get_xticklabels()] == ["1", "None"]
    assert curves(ax)[0].get_xydata().tolist()[1] == [1, 1]


ODD = [r"$\nonsense{$", "_first", "$5 to $10"]
ODD_Y = [ODD[k] for k in Y]
ODD_X = pd.DataFrame(X, columns=ODD[:2])


@pytest.mark.parametrize(
    "draw",
    [
        lambda ax: plot.decision_regions(fast.SVC().fit(X, ODD_Y), ODD_X, ODD_Y, ax=ax),
        lambda ax: plot.tree(fast.DecisionTreeClassifier().fit(ODD_X, ODD_Y), ax=ax),
        lambda ax: plot.cost_history(fast.SVC().fit(X, ODD_Y), ax=ax),
        lambda ax: plot.confusion_matrix(ODD_Y, ODD_Y, ax=ax),
        lambda ax: plot.roc(TRUTH, SCORES, label=ODD[0], ax=ax),
        lambda ax: plot.precision_recall(TRUTH, SCORES, label=ODD[0], ax=ax),
        lambda ax: plot.calibration(TRUTH, SCORES, label=ODD[0], ax=ax),
        lambda ax: plot.regularization_path(
            fast.LogisticRegression(), ODD_X, ODD_Y, Cs=[1, 2], class_label=ODD[0], ax=ax
        ),
    ],
)
def test_names_are_never_read_as_mathematics(ax, draw):
    draw(ax)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(page := io.StringIO(), format="svg")
    assert ODD[0] in page.getvalue()


def test_a_legend_keeps_underscores_and_escapes_control_characters(ax):
    plot.calibration(TRUTH, SCORES, label="_first", ax=ax)
    plot.calibration(TRUTH, SCORES, label="a\x1bb", ax=ax)
    assert legend(ax) == ["_first", r"'a\x1bb'"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.decision_regions(object(), X, Y), "must have a predict method"),
        (lambda: plot.decision_regions(fast.SVC(), X, Y), "not fitted"),
        (lambda: plot.decision_regions(Rule(), [[1], [2]], [0, 1]), "need two features"),
        (lambda: plot.decision_regions(Rule(), X, Y, features=(0, 0)), "two different columns"),
        (lambda: plot.decision_regions(Rule(), X, Y, features=(0, "z")), "two different columns"),
        (lambda: plot.decision_regions(Rule(), X, Y, at=[1]), "one row of 2 values"),
        (lambda: plot.decision_regions(Rule(), X, Y, limits=(0, 1)), "limits must be"),
        (lambda: plot.decision_regions(Rule(), X, Y, feature_names=["a"]), "must hold 2 names"),
        (lambda: plot.decision_regions(fast.SVC().fit(X, Y), X, ODD_Y), "text"),
        (lambda: plot.confusion_matrix(Y, ODD_Y), "text"),
        (lambda: plot.tree(fast.DecisionTreeClassifier()), "not fitted"),
        (lambda: plot.tree(fast.GaussianNB().fit(X, Y)), "GaussianNB has no tree_"),
        (lambda: plot.cost_history(fast.GaussianNB().fit(X, Y)), "trained in steps"),
        (lambda: plot.regularization_path(fast.GaussianNB(), X, Y), "a model with a C"),
        (lambda: plot.regularization_path(fast.LogisticRegression(), X, Y), "class_label must"),
        (lambda: plot.regularization_path(fast.SVC(kernel="linear"), X, Y), "each pair"),
        (lambda: plot.regularization_path(fast.SVC(), X, Y, Cs=[0]), "above 0"),
        (lambda: plot.validation_curve(fast.SVC(), X, Y, param_name="C", param_range=[]), "no val"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_a_curve_of_one_class_is_refused():
    with pytest.warns(fast.UndefinedMetricWarning), pytest.raises(ValueError, match="both classes"):
        plot.roc([0, 0], [0.1, 0.2])


def test_with_no_axes_each_plot_gets_a_new_figure():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    first, second = plot.roc(TRUTH, SCORES), plot.roc(TRUTH, SCORES)
    pyplot.close("all")
    assert first.figure is not second.figure


def test_without_matplotlib_the_error_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import twinlearn_fast.plot"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "twinlearn[plot]" in result.stderr
