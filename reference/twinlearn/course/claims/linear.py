"""Claims about logistic regression and its penalty."""

from itertools import chain
from math import hypot, isfinite
from random import Random
from statistics import fmean
from types import ModuleType

from twinlearn.core.types import Vector
from twinlearn.course.claims.samples import (
    LogOdds,
    accuracy,
    chances,
    expecting,
    largest_gap,
    sample,
    split,
    two_clouds,
)
from twinlearn.course.claims.verdict import Trial, Trials, claim
from twinlearn.datasets import load_iris, make_blobs


def straight(x: Vector) -> float:
    return 2 * x[0] - x[1]


@claim("A8", "Logistic regression settles on an answer, even where the perceptron cannot.")
def overlap(twin: ModuleType, seed: int) -> Trials:
    """Fit both to two clouds. It holds if the likelihood has a maximum."""
    for condition, spread in ("the classes overlap", 3.0), ("the classes separate", 0.4):
        X, y = two_clouds(100, spread, seed)
        with expecting(twin.ConvergenceWarning, twin.SeparationWarning):
            mistakes = twin.Perceptron(epochs=50).fit(X, y).history_[-1]
            settled = not twin.LogisticRegression().fit(X, y).separated_
        figures = {"perceptron's mistakes in its last epoch": mistakes, "maximum found": settled}
        yield Trial(condition, settled, figures)


@claim("A9, B83", "The outputs of logistic regression are probabilities.")
def probabilities(twin: ModuleType, seed: int) -> Trials:
    """Draw labels from known probabilities. It holds if the outputs are within 0.05 on average."""
    truths: dict[str, LogOdds] = {
        "the log-odds are linear": straight,
        "the log-odds are curved": lambda x: 2 * x[0] ** 2 - 2,
    }
    for condition, log_odds in truths.items():
        train, (X, _) = split(sample(Random(seed), 1200, 2, log_odds), 1000)
        outputs = chances(twin.LogisticRegression().fit(*train), X)
        error = fmean(abs(p - twin.logistic.sigmoid(log_odds(x))) for p, x in zip(outputs, X))
        yield Trial(condition, error < 0.05, {"distance from the true probability": error})


@claim("A25", "Taking logarithms prevents underflow.")
def underflow(twin: ModuleType, seed: int) -> Trials:
    """Score the true weights. It holds if the likelihood rounds to 0 and its log is finite."""
    X, y = sample(Random(seed), 3000, 2, straight)
    product = twin.logistic.likelihood(X, y, [0, 2, -1])
    total = twin.logistic.log_likelihood(X, y, [0, 2, -1])
    figures = {"likelihood": product, "log-likelihood": total}
    yield Trial("there are 3,000 rows", product == 0 and isfinite(total), figures)


@claim("A32", "An L2 penalty needs scaled features.")
def scaling(twin: ModuleType, seed: int) -> Trials:
    """Fit at C = 1 with and without standardising. It holds if that adds 0.05 to the accuracy."""
    X, y = sample(Random(seed), 600, 2, straight)
    for condition, unit in ("the columns' units differ", 1000), ("the units are alike", 1):
        train, test = split(([[a / unit, b] for a, b in X], y), 200)
        raw = accuracy(twin.LogisticRegression(C=1), train, test)
        pipeline = twin.make_pipeline(twin.StandardScaler(), twin.LogisticRegression(C=1))
        scaled = accuracy(pipeline, train, test)
        yield Trial(condition, scaled > raw + 0.05, {"accuracy": raw, "standardised": scaled})


@claim("A36", "A smaller C shrinks the weights.")
def shrinkage(twin: ModuleType, seed: int) -> Trials:
    """Fit at three values of C. It holds if the length of the weights falls each time."""
    X, y = sample(Random(seed), 100, 2, straight)
    lengths = {C: hypot(*twin.LogisticRegression(C=C).fit(X, y).coef_[0]) for C in (100, 1, 0.01)}
    figures = {f"‖w‖ at C = {C}": length for C, length in lengths.items()}
    yield Trial("C goes from 100 to 0.01", lengths[100] > lengths[1] > lengths[0.01], figures)


@claim("A51", "Logistic regression can learn from a stream.")
def online(twin: ModuleType, seed: int) -> Trials:
    """Show it each row once. It holds if the accuracy is within 0.02 of a fit to all the rows."""
    (X, y), test = split(sample(Random(seed), 1500, 2, straight), 1000)
    model = twin.LogisticRegression(solver="sgd", eta=0.02)
    for i in range(0, len(X), 20):
        model.partial_fit(X[i : i + 20], y[i : i + 20], classes=[0, 1])
    streamed, at_once = model.score(*test), accuracy(twin.LogisticRegression(), (X, y), test)
    figures = {"accuracy from the stream": streamed, "from all rows at once": at_once}
    yield Trial("rows come 20 at a time", streamed > at_once - 0.02, figures)


@claim("B15", "A straight line fitted to labels 0 and 1 leaves the range of a probability.")
def straight_line(twin: ModuleType, seed: int) -> Trials:
    """Adaline fits that line by least squares. It holds if some row's value is outside [0, 1]."""
    X, y = sample(Random(seed), 200, 1, lambda x: 3 * x[0])
    line = [(z + 1) / 2 for z in twin.Adaline().fit(X, y).decision_function(X)]  # From ±1 to 0, 1.
    figures = {"lowest value": min(line), "highest value": max(line)}
    yield Trial("the feature is informative", min(line) < 0 or max(line) > 1, figures)


@claim("B27", "Large weights turn the sigmoid into a step.")
def step(twin: ModuleType, seed: int) -> Trials:
    """Compare φ(βx) with the step. It holds if their mean distance falls as β grows, to 0.01."""
    rng = Random(seed)
    xs = [rng.uniform(-3, 3) for _ in range(200)]
    gaps = {
        b: fmean(abs(twin.logistic.sigmoid(b * x) - (x >= 0)) for x in xs) for b in (1, 10, 100)
    }
    figures = {f"distance at β = {b}": gap for b, gap in gaps.items()}
    held = gaps[1] > gaps[10] > gaps[100] and gaps[100] < 0.01
    yield Trial("β goes from 1 to 100", held, figures)


@claim("B49–74", "The pivot form and the softmax form are one model.")
def pivot(twin: ModuleType, seed: int) -> Trials:
    """Fit both to three clouds. It holds if no probability differs by a millionth."""
    X, y = make_blobs(120, centers=[[0, 0], [2, 0], [1, 2]], cluster_std=1.5, random_state=seed)
    for condition, form, penalty in [
        ("the fit is joint and unpenalised", "pivot", {}),
        ("there is a penalty", "pivot", {"C": 0.1}),
        ("each class is fitted on its own", "independent", {}),
    ]:
        models = [twin.LogisticRegression(form=f, **penalty).fit(X, y) for f in ("softmax", form)]
        gap = largest_gap(*(chain(*model.predict_proba(X)) for model in models))
        yield Trial(condition, gap < 1e-6, {"largest difference in a probability": gap})


@claim("B79", "Logistic regression classifies the irises well.")
def iris(twin: ModuleType, seed: int) -> Trials:
    """Five-fold cross-validation at C = 1, since the classes separate. It holds above 0.9."""
    folds = twin.StratifiedKFold(5, random_state=seed)
    score = fmean(twin.cross_val_score(twin.LogisticRegression(C=1), *load_iris(), cv=folds))
    yield Trial("all three species are used", score > 0.9, {"accuracy": score})


@claim("B83", "The weights show which features matter.")
def importance(twin: ModuleType, seed: int) -> Trials:
    """One column has twice the effect of the other. It holds if it gets the larger weight."""
    X, y = sample(Random(seed), 500, 2, straight)
    for condition, unit in ("the columns share a scale", 1), ("their units differ", 100):
        strong, weak = twin.LogisticRegression().fit([[a * unit, b] for a, b in X], y).coef_[0]
        figures = {"the strong column's weight": strong, "the weak column's": weak}
        yield Trial(condition, abs(strong) > abs(weak), figures)
