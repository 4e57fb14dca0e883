"""Redraws the chapters' figures: all of them, or those named on the command line.

A function with `@figure` becomes the PNG file of its name, with hyphens for underscores.
"""

import math
import warnings
from types import SimpleNamespace

import numpy as np
from gallery import figure, main

import twinlearn_fast as tl
from twinlearn import datasets
from twinlearn_fast import forest, impurity, kernels, logistic, plot, svm
from twinlearn_fast.plot.style import COLORS, GREY, MARKERS

PETALS = ["petal length (cm)", "petal width (cm)"]


def scaled(model):
    return tl.make_pipeline(tl.StandardScaler(), model)


def petals():
    X, y = datasets.load_iris()
    return np.array(X)[:, 2:], np.array(y)


def panel(ax, model, X, y, title):
    """Small decision regions with no scales."""
    plot.decision_regions(model.fit(X, y), X, y, resolution=300, legend=False, ax=ax)
    ax.set(title=title, xlabel="", ylabel="", xticks=[], yticks=[])


def sweep(fig, models, X, y):
    for ax, (title, model) in zip(fig.subplots(1, len(models)), models.items()):
        panel(ax, model, X, y, title)


@figure(7.5, 2.8)
def perceptron(fig):
    X, y = datasets.make_blobs(60, centers=[[1, 3], [3.5, 1.5]], cluster_std=0.6)
    left, middle, right = fig.subplots(1, 3)
    model = tl.Perceptron(epochs=30)
    panel(left, model, X, y, "The perceptron's boundary")
    plot.cost_history(model, ax=middle).set(title="Perceptron")
    middle.yaxis.get_major_locator().set_params(integer=True)
    plot.cost_history(scaled(tl.Adaline(epochs=15)).fit(X, y), ax=right).set(
        title="Adaline", ylim=0
    )


@figure(7.5, 2.8)
def sigmoid(fig):
    left, right = fig.subplots(1, 2)
    z, p = np.linspace(-7, 7, 200), np.linspace(0.005, 0.995, 200)
    left.axhline(0.5, color=GREY, linewidth=0.6)
    left.axvline(0, color=GREY, linewidth=0.6)
    left.plot(z, logistic.sigmoid(z))
    left.set(xlabel="z", ylabel="φ(z)", yticks=[0, 0.5, 1], title="The sigmoid")
    right.plot(p, -logistic.log_sigmoid(logistic.logit(p)), label="y = 1")
    right.plot(p, -logistic.log_sigmoid(-logistic.logit(p)), label="y = 0")
    right.set(xlabel="φ(z)", ylabel="cost", title="The cost of one row")
    right.legend()


@figure(6.5, 3.2)
def regularization_path(fig):
    data = datasets.load_iris()
    names = [name.removesuffix(" (cm)") for name in data.feature_names]
    options = {"class_label": "virginica", "feature_names": names}
    Cs = np.logspace(-4, 2, 31)
    plot.regularization_path(
        scaled(tl.LogisticRegression()), *data, Cs=Cs, **options, ax=fig.subplots()
    )


@figure(6, 3.3)
def softmax_regions(fig):
    X, y = petals()
    model = tl.LogisticRegression(C=10).fit(X, y)
    plot.decision_regions(model, X, y, feature_names=PETALS, resolution=600, ax=fig.subplots())


@figure(7.5, 2.8)
def separation(fig):
    x = np.array([-3, -2.2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2.2, 3])
    apart, mixed = (x > 0).astype(int), np.array([0, 0, 0, 1, 0, 1, 0, 1, 1, 1])
    left, right = fig.subplots(1, 2)
    grid, slopes = np.linspace(-3.3, 3.3, 300), np.linspace(0, 8, 200)
    for w in 1, 3, 20:
        left.plot(grid, logistic.sigmoid(w * grid), label=f"w = {w}")
    left.scatter(x, apart, s=16, color="black", zorder=3)
    left.set(xlabel="x", ylabel="φ(wx)", title="Separated rows")
    left.legend(loc="center left")
    for name, y in ("separated", apart), ("overlapping", mixed):
        right.plot(slopes, [logistic.cost(x[:, None], y, [0, w]) for w in slopes], label=name)
    right.set(xlabel="w", ylabel="cost", ylim=(0, 10), title="Cost against the weight")
    right.legend(loc="center right")


@figure(7.5, 2.7)
def margins(fig):
    X, y = datasets.make_blobs(50, centers=[[0, 0], [3, 2]], cluster_std=0.8)
    sweep(fig, {f"C = {C:g}": tl.SVC(kernel="linear", C=C) for C in (0.02, 0.15, 10)}, X, y)


@figure(5.5, 3.2)
def losses(fig):
    ax, m = fig.subplots(), np.linspace(-2, 3, 501)
    ax.plot(m, svm.hinge_loss(1, m), label="hinge (SVM)")
    ax.plot(m, -logistic.log_sigmoid(m) / math.log(2), label="logistic, in bits")
    ax.plot(m, (1 - m) ** 2, label="squared")
    ax.plot([-2, 0, 0, 3], [1, 1, 0, 0], color="black", label="a mistake")
    ax.set(xlabel="y · f(x)", ylabel="loss", ylim=(-0.1, 3.2), xlim=(-2, 3))
    ax.legend(loc="upper center", bbox_to_anchor=(0.6, 1))


@figure(7.5, 3.4)
def lift(fig):
    X, y = map(np.array, datasets.make_circles(140, noise=0.07, factor=0.35))
    Z = kernels.feature_map(X)
    model = tl.SVC(kernel="linear", C=math.inf).fit(Z, y)
    flat, raised = fig.add_subplot(1, 2, 1), fig.add_subplot(1, 2, 2, projection="3d")
    for k in 0, 1:
        look = {"color": COLORS[k], "marker": MARKERS[k], "s": 12, "linewidths": 0}
        flat.scatter(*X[y == k].T, **look)
        raised.scatter(*Z[y == k].T, **look, depthshade=False)
    plane = np.stack(np.meshgrid(*[np.linspace(-1.25, 1.25, 100)] * 2), axis=-1)
    f = model.decision_function(kernels.feature_map(plane.reshape(-1, 2))).reshape(100, 100)
    flat.contour(plane[..., 0], plane[..., 1], f, [0], colors=GREY)
    corners, w = plane[::99, ::99], model.coef_[0]
    height = -(corners @ w[:2] + model.intercept_[0]) / w[2]
    raised.plot_surface(corners[..., 0], corners[..., 1], height, color=GREY, alpha=0.3)
    scales = {"xlabel": "x₁", "ylabel": "x₂", "xticks": [-1, 0, 1], "yticks": [-1, 0, 1]}
    flat.set(**scales, aspect="equal", title="Two features")
    raised.set(**scales, zlabel="x₁² + x₂²", zticks=[0, 0.5, 1], title="Lifted to three")
    raised.view_init(elev=12, azim=-55)
    fig.get_layout_engine().set(rect=(0, 0, 0.95, 1))  # The layout overlooks the third label.


@figure(7.5, 2.7)
def gamma_sweep(fig):
    models = {f"γ = {gamma:g}": tl.SVC(gamma=gamma, C=10) for gamma in (0.05, 1, 50)}
    sweep(fig, models, *datasets.make_moons(70, noise=0.22))


@figure(5.5, 3.2)
def impurities(fig):
    ax, p = fig.subplots(), np.linspace(0, 1, 401)
    counts = np.column_stack([p, 1 - p])
    ax.plot(p, impurity.entropy(counts), label="entropy")
    ax.plot(p, impurity.entropy(counts) / 2, label="entropy / 2")
    ax.plot(p, impurity.gini(counts), label="Gini")
    ax.plot(p, impurity.impurity(counts, "error"), label="classification error")
    ax.set(xlabel="share of the first class", ylabel="impurity")
    fig.legend(loc="outside upper center", ncols=4, frameon=False)


@figure(7.5, 3.6)
def tree(fig):
    model = tl.DecisionTreeClassifier(max_depth=3).fit(*petals())
    plot.tree(model, feature_names=["petal length", "petal width"], ax=fig.subplots())


@figure(7.5, 2.7)
def forest_vote(fig):
    X, y = datasets.make_moons(200, noise=0.28)
    left, middle, right = fig.subplots(1, 3)
    panel(left, tl.DecisionTreeClassifier(), X, y, "One tree")
    panel(middle, tl.RandomForestClassifier(n_estimators=301), X, y, "301 trees")
    trees = np.arange(1, 51)
    for rho in 0.6, 0.3, 0:
        right.plot(trees, forest.ensemble_variance(1, rho, trees), label=f"ρ = {rho}")
    right.set(xlabel="trees", ylabel="variance / σ²", title="Variance of an average", ylim=0)
    right.legend(fontsize="small")


@figure(7.5, 2.7)
def neighbours(fig):
    models = {f"k = {k}": tl.KNeighborsClassifier(n_neighbors=k) for k in (1, 15, 101)}
    sweep(fig, models, *datasets.make_moons(200, noise=0.28))


@figure(7.5, 2.7)
def gaussian_models(fig):
    X, y = map(np.array, datasets.make_blobs(160, centers=[[0, 0], [0, 0]]))
    X[y == 0] = X[y == 0] @ [[1.4, 1.1], [-0.25, 0.3]]
    X[y == 1] = X[y == 1] @ [[0.7, 0.1], [0, 0.55]] + [1.8, -0.6]
    models = {
        "Gaussian naive Bayes": tl.GaussianNB(),
        "LDA": tl.LinearDiscriminantAnalysis(),
        "QDA": tl.QuadraticDiscriminantAnalysis(),
    }
    sweep(fig, models, X, y)


@figure(9, 3)
def curves(fig):
    X, y = datasets.load_breast_cancer()
    X = np.array(X)[:, 4:10]  # Six measures of shape, which leave room for mistakes.
    axes = fig.subplots(1, 3)
    models = {"logistic": scaled(tl.LogisticRegression(C=1)), "naive Bayes": tl.GaussianNB()}
    for name, model in models.items():
        p = tl.cross_val_predict(model, X, y, method="predict_proba")[:, 1]
        for draw, ax in zip((plot.roc, plot.precision_recall, plot.calibration), axes):
            draw(y, p, pos_label="malignant", label=name, ax=ax)


@figure(4.2, 4)
def confusion_matrix(fig):
    X, y = datasets.load_digits()
    predicted = tl.cross_val_predict(tl.DecisionTreeClassifier(), X, y)
    plot.confusion_matrix(y, predicted, ax=fig.subplots())


@figure(5.5, 3)
def validation_curve(fig):
    X, y = datasets.make_moons(300, noise=0.3)
    gammas = np.logspace(-2, 3, 16)
    plot.validation_curve(tl.SVC(), X, y, param_name="gamma", param_range=gammas, ax=fig.subplots())


@figure(12, 4.8)
def classifiers(fig):
    samples = {
        "blobs": datasets.make_blobs(160, centers=[[0, 0], [2.6, 1.8]]),
        "moons": datasets.make_moons(160, noise=0.2),
        "circles": datasets.make_circles(160, noise=0.12),
        "XOR": datasets.make_xor(160, noise=0.5),
    }
    models = {
        "Perceptron": tl.Perceptron(),
        "Adaline": tl.Adaline(),
        "Logistic": tl.LogisticRegression(),
        "Linear SVM": tl.SVC(kernel="linear"),
        "RBF SVM": tl.SVC(),
        "Tree": tl.DecisionTreeClassifier(),
        "Forest": tl.RandomForestClassifier(),
        "5 neighbours": tl.KNeighborsClassifier(),
        "Naive Bayes": tl.GaussianNB(),
        "LDA": tl.LinearDiscriminantAnalysis(),
        "QDA": tl.QuadraticDiscriminantAnalysis(),
    }
    grid = fig.subplots(len(samples), len(models))
    for row, (sample, (X, y)) in zip(grid, samples.items()):
        X_train, X_test, y_train, y_test = tl.train_test_split(X, y, test_size=0.5)
        for ax, (name, model) in zip(row, models.items()):
            with warnings.catch_warnings():  # No line separates these, so it never settles.
                if name == "Perceptron":
                    warnings.simplefilter("ignore", tl.ConvergenceWarning)
                model.fit(X_train, y_train)
            # With nothing but `predict`, an SVM is drawn without its margins, like the rest.
            rule = SimpleNamespace(predict=model.predict)
            plot.decision_regions(rule, X_test, y_test, legend=False, ax=ax)
            for points in ax.collections[-2:]:
                points.set(sizes=[7], linewidth=0)
            ax.set(xlabel=f"{model.score(X_test, y_test):.0%}", ylabel="", xticks=[], yticks=[])
            ax.xaxis.labelpad = 2
        row[0].set_ylabel(sample, size=11)
    for ax, name in zip(grid[0], models):
        ax.set_title(name)


if __name__ == "__main__":
    main()
