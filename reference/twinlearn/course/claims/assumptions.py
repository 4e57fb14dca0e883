"""Claims about what logistic regression needs, and what it cannot do."""

from math import dist, sqrt
from random import Random
from statistics import fmean
from types import ModuleType

from twinlearn.core.types import Vector
from twinlearn.course.claims.samples import (
    accuracy,
    agreement,
    expecting,
    labelled,
    normal_rows,
    sample,
    split,
)
from twinlearn.course.claims.verdict import Trial, Trials, claim


@claim("B42", "Logistic regression needs independent rows.")
def independence(twin: ModuleType, seed: int) -> Trials:
    """Copies of a row add no knowledge. It holds if they still cut a standard error by a third."""
    X, y = sample(Random(seed), 100, 2, sum)
    once, copied = (twin.LogisticRegression().fit(X * k, y * k).summary().se[1] for k in (1, 4))
    figures = {"standard error": once, "with the copies": copied}
    yield Trial("each row is there four times", copied < once * 2 / 3, figures)


@claim("B43", "Collinear columns inflate the standard errors.")
def collinearity(twin: ModuleType, seed: int) -> Trials:
    """Mix one column into another. It holds if the first one's standard error triples."""
    errors = {}
    for r in 0, 0.99:
        rng = Random(seed)
        X = [[a, r * a + sqrt(1 - r**2) * b] for a, b in normal_rows(rng, 500, 2)]
        errors[r] = twin.LogisticRegression().fit(*labelled(rng, X, sum)).summary().se[1]
    figures = {f"standard error at correlation {r}": se for r, se in errors.items()}
    yield Trial("the correlation is 0.99", errors[0.99] > 3 * errors[0], figures)


@claim("B44, B88", "Logistic regression classifies badly unless the log-odds are linear.")
def linearity(twin: ModuleType, seed: int) -> Trials:
    """Draw labels from curved log-odds. It holds if the accuracy is 0.1 short of the truth's."""
    for condition, power, columns in [
        ("the boundary is curved in the columns given", 2, [1]),
        ("a column of squares is added", 2, [1, 2]),
        ("only the log-odds bend, and the boundary is straight", 3, [1]),
    ]:

        def log_odds(x: Vector, power: int = power) -> float:
            return 3 * x[0] ** power - 2

        X, y = sample(Random(seed), 800, 1, log_odds)
        train, test = split(([[x[0] ** k for k in columns] for x in X], y), 400)
        score = accuracy(twin.LogisticRegression(), train, test)
        best = agreement((log_odds(x) >= 0 for x in test[0]), test[1])
        yield Trial(condition, score < best - 0.1, {"accuracy": score, "the truth's": best})


@claim("B45", "Logistic regression needs a large sample.")
def sample_size(twin: ModuleType, seed: int) -> Trials:
    """Estimate three known weights, five times. It holds if few rows double the error."""
    rng = Random(seed)

    def error(n: int) -> float:
        with expecting(twin.SeparationWarning):  # Another hazard of small samples.
            return dist(twin.LogisticRegression().fit(*sample(rng, n, 3, sum)).coef_[0], [1, 1, 1])

    few, many = (fmean(error(n) for _ in range(5)) for n in (30, 500))
    figures = {"error in the weights from 30 rows": few, "from 500 rows": many}
    yield Trial("the weights are what is wanted", few > 2 * many, figures)


@claim("B89", "Logistic regression cannot handle many categorical features.")
def categories(twin: ModuleType, seed: int) -> Trials:
    """Code each level as a 0/1 column. It holds if the accuracy is 0.1 short of the truth's."""
    rng, features, levels = Random(seed), 15, 3
    effects = [0, 1, -1] * features

    def log_odds(x: Vector) -> float:
        return sum(effect * x_j for effect, x_j in zip(effects, x))

    chosen = [rng.choices(range(levels), k=features) for _ in range(800)]
    X = [[float(level == k) for level in row for k in range(levels)] for row in chosen]
    train, test = split(labelled(rng, X, log_odds), 400)
    score = accuracy(twin.LogisticRegression(C=1), train, test)
    best = agreement((log_odds(x) >= 0 for x in test[0]), test[1])
    figures = {"accuracy": score, "the truth's": best}
    yield Trial("15 features have three levels each", score < best - 0.1, figures)


@claim("B90", "Logistic regression cannot deal with a rare class.")
def imbalance(twin: ModuleType, seed: int) -> Trials:
    """One row in 20 is class 1. It holds if no remedy gets 0.6 of each class right."""
    (X, y), (new, truth) = split(sample(Random(seed), 3000, 1, lambda x: 1.5 * x[0] - 3.9), 1000)

    def recalls(**remedy: object) -> Vector:
        guesses = twin.LogisticRegression(**remedy).fit(X, y).predict(new)
        return [twin.metrics.recall_score(truth, guesses, pos_label=k) for k in (0, 1)]

    untreated = recalls()[1]
    for condition, (common, rare) in [
        ("the threshold is the rare class's share", recalls(threshold=fmean(y))),
        ("the classes are weighted", recalls(class_weight="balanced")),
    ]:
        figures = {
            "recall of the rare class, untreated": untreated,
            "with the remedy": rare,
            "recall of the common class": common,
        }
        yield Trial(condition, min(common, rare) < 0.6, figures)
