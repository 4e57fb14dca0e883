"""Claims about support vector machines and kernels."""

from math import hypot
from types import ModuleType

from twinlearn.course.claims.samples import accuracy, agreement, largest_gap, split, two_clouds
from twinlearn.course.claims.verdict import Trial, Trials, claim
from twinlearn.datasets import make_circles, make_moons, make_xor


@claim("A37", "The support vectors alone fix the boundary.")
def support_vectors(twin: ModuleType, seed: int) -> Trials:
    """Drop every other row and fit again. It holds if no decision value moves by 0.001."""
    X, y = two_clouds(80, 1.5, seed)
    for kernel in "linear", "rbf":
        whole = twin.SVC(kernel=kernel, gamma=0.2).fit(X, y)
        kept = whole.support_
        part = twin.clone(whole).fit([X[i] for i in kept], [y[i] for i in kept])
        gap = largest_gap(whole.decision_function(X), part.decision_function(X))
        figures = {"rows kept, of 80": len(kept), "largest move": gap}
        yield Trial(f"the kernel is {kernel}", gap < 0.001, figures)


@claim("A47", "A larger C gives a wider margin.")
def margin(twin: ModuleType, seed: int) -> Trials:
    """The notes give C two meanings, so try both. It holds if the margin 1 / ‖w‖ grows."""
    X, y = two_clouds(40, 0.5, seed)
    for condition, name, values in [
        ("C is the budget for slack", "budget", (2, 20)),
        ("C is the penalty on slack", "C", (0.01, 100)),
    ]:
        models = [twin.SVC(kernel="linear", **{name: value}).fit(X, y) for value in values]
        margins = [1 / hypot(*model.coef_[0]) for model in models]
        figures = {f"margin at {name}={value}": M for value, M in zip(values, margins)}
        yield Trial(condition, margins[1] > margins[0], figures)


@claim("A50", "An SVM resists outliers better than logistic regression.")
def outliers(twin: ModuleType, seed: int) -> Trials:
    """Add mislabelled rows. It holds if the SVM changes under half as many predictions."""
    (X, y), (new, _) = split(two_clouds(1060, 1.0, seed), 60)
    for condition, wrong in [
        ("two lie well behind the other class", [[12.0, 4.0], [12.0, 5.0]]),
        ("two lie far along the boundary", [[3.0, 8.0], [3.0, 9.0]]),
        ("one lies extremely far out", [[300.0, 0.0]]),
    ]:
        changed = []
        for model in twin.SVC(kernel="linear"), twin.LogisticRegression(C=1):
            before = model.fit(X, y).predict(new)
            after = model.fit(X + wrong, y + [0] * len(wrong)).predict(new)
            changed.append(1 - agreement(before, after))
        svm, logistic = changed
        figures = {"share of the SVM's predictions changed": svm, "of the regression's": logistic}
        yield Trial(condition, svm < logistic / 2, figures)


@claim("A52–55", "More dimensions let a linear model separate what a straight line cannot.")
def lifting(twin: ModuleType, seed: int) -> Trials:
    """Lift the rows, or use a kernel. It holds if the accuracy passes 0.9 and a line's does not."""
    circles = make_circles(300, noise=0.08, random_state=seed)
    xor = make_xor(300, random_state=seed)
    bowl = [[a, b, a**2 + b**2] for a, b in circles[0]]
    saddle = [[a, b, a * b] for a, b in xor[0]]
    for condition, (X, y), rows, kernel in [
        ("circles get x₁² + x₂² as a third feature", circles, bowl, "linear"),
        ("XOR gets x₁x₂ as a third feature", xor, saddle, "linear"),
        ("circles get the RBF kernel", circles, circles[0], "rbf"),
        ("XOR gets the RBF kernel", xor, xor[0], "rbf"),
    ]:
        flat = accuracy(twin.SVC(kernel="linear"), *split((X, y), 80))
        lifted = accuracy(twin.SVC(kernel=kernel), *split((rows, y), 80))
        yield Trial(condition, lifted > 0.9 > flat, {"accuracy": lifted, "a straight line's": flat})


@claim("A57", "A large γ fits the training rows tightly.")
def gamma(twin: ModuleType, seed: int) -> Trials:
    """Raise γ on noisy moons. It holds if training accuracy rises while test accuracy falls."""
    train, test = split(make_moons(380, noise=0.35, random_state=seed), 80)
    loose, tight = (twin.SVC(gamma=g).fit(*train) for g in (1, 500))
    seen = loose.score(*train), tight.score(*train)
    unseen = loose.score(*test), tight.score(*test)
    figures = {
        "training accuracy at γ = 1": seen[0],
        "training accuracy at γ = 500": seen[1],
        "test accuracy at γ = 1": unseen[0],
        "test accuracy at γ = 500": unseen[1],
    }
    yield Trial("γ goes from 1 to 500", seen[1] > seen[0] and unseen[1] < unseen[0], figures)
