"""Claims about trees, forests and neighbours, and about choosing among models."""

from math import isclose
from random import Random
from statistics import fmean, pvariance
from types import ModuleType

from twinlearn.course.claims.samples import accuracy, agreement, chances, normal_rows, sample, split
from twinlearn.course.claims.verdict import Trial, Trials, claim
from twinlearn.datasets import load, make_circles


@claim("A1", "No classifier is the best on every problem.")
def no_best(twin: ModuleType, seed: int) -> Trials:
    """Try three models on three problems. It holds if each trails the winner by 0.03 somewhere."""
    rng = Random(seed)
    problems = {
        "a slope": sample(rng, 300, 8, lambda x: 5 * sum(x)),
        "a band": sample(rng, 300, 8, lambda x: 10 if abs(x[0]) < 0.7 else -10),
        "circles": make_circles(300, random_state=seed),
    }
    models = {
        "logistic regression": twin.LogisticRegression(C=1),
        "a tree": twin.DecisionTreeClassifier(),
        "nearest neighbours": twin.KNeighborsClassifier(),
    }
    scores = {
        name: {problem: accuracy(model, *split(data, 100)) for problem, data in problems.items()}
        for name, model in models.items()
    }
    for name, own in scores.items():
        behind = max(rival[p] - own[p] for rival in scores.values() for p in problems)
        figures = {f"accuracy on {problem}": score for problem, score in own.items()}
        yield Trial(f"the candidate is {name}", behind > 0.03, figures)


@claim("A27–29", "Less bias costs more variance.")
def bias_variance(twin: ModuleType, seed: int) -> Trials:
    """Fit 20 samples from one source. It holds if a full tree trades one for the other."""
    rng = Random(seed)
    samples = [sample(rng, 60, 2, lambda x: 2 * sum(x)) for _ in range(20)]
    new = normal_rows(rng, 100, 2)
    truth = [twin.logistic.sigmoid(2 * sum(x)) for x in new]
    bias, variance = {}, {}
    for name, depth in ("stump", 1), ("full tree", None):
        fits = [chances(twin.DecisionTreeClassifier(max_depth=depth).fit(*s), new) for s in samples]
        bias[name] = fmean((fmean(guesses) - p) ** 2 for guesses, p in zip(zip(*fits), truth))
        variance[name] = fmean(map(pvariance, zip(*fits)))
    held = bias["full tree"] < bias["stump"] and variance["full tree"] > variance["stump"]
    figures = {f"squared bias of a {name}": value for name, value in bias.items()}
    figures |= {f"variance of a {name}": value for name, value in variance.items()}
    yield Trial("a stump grows into a full tree", held, figures)


@claim("A73, A77", "Entropy peaks at 1, and Gini impurity at 0.5.")
def impurity_peaks(twin: ModuleType, seed: int) -> Trials:
    """Measure an even node and 200 random ones. It holds if those are the highest values seen."""
    rng = Random(seed)
    for condition, K in ("there are two classes", 2), ("there are three", 3):
        nodes = [[10] * K] + [[rng.randint(1, 20) for _ in range(K)] for _ in range(200)]
        entropy, gini = max(map(twin.impurity.entropy, nodes)), max(map(twin.impurity.gini, nodes))
        figures = {"highest entropy": entropy, "highest Gini impurity": gini}
        yield Trial(condition, isclose(entropy, 1) and isclose(gini, 0.5), figures)


@claim("A77", "Gini impurity and entropy give much the same tree.")
def criteria(twin: ModuleType, seed: int) -> Trials:
    """Grow a tree by each. It holds if they agree on 0.9 of the rows held out."""
    for name in "iris", "penguins":
        X, new, y, _ = twin.train_test_split(*load(name), random_state=seed)
        trees = [twin.DecisionTreeClassifier(criterion=c).fit(X, y) for c in ("gini", "entropy")]
        same = agreement(*(tree.predict(new) for tree in trees))
        yield Trial(f"the data is {name}", same >= 0.9, {"share of predictions alike": same})


@claim("A79–80", "Classification error is the least sensitive impurity.")
def sensitivity(twin: ModuleType, seed: int) -> Trials:
    """Score 200 random splits. It holds if the error is the most often blind to any gain."""
    rng = Random(seed)
    children = [[[rng.randint(1, 40) for _ in range(2)] for _ in range(2)] for _ in range(200)]
    splits = [([a + b for a, b in zip(left, right)], left, right) for left, right in children]
    blind = {
        criterion: fmean(bool(twin.impurity.binary_gain(*s, criterion) < 1e-12) for s in splits)
        for criterion in ("error", "gini", "entropy")
    }
    figures = {f"share with no gain by {criterion}": share for criterion, share in blind.items()}
    yield Trial("splits are random", blind["error"] > max(blind["gini"], blind["entropy"]), figures)


@claim("A83", "A forest beats a single tree.")
def forest(twin: ModuleType, seed: int) -> Trials:
    """Fit both to six noisy features. It holds if the forest is more accurate on new rows."""
    train, test = split(sample(Random(seed), 620, 6, sum), 120)
    one = accuracy(twin.DecisionTreeClassifier(), train, test)
    many = accuracy(twin.RandomForestClassifier(n_estimators=41, random_state=seed), train, test)
    yield Trial("it has 41 trees", many > one, {"a tree's accuracy": one, "the forest's": many})


@claim("A87", "A forest needs little pruning.")
def pruning(twin: ModuleType, seed: int) -> Trials:
    """Limit the depth to 3. It holds if that adds under 0.03 to a forest's accuracy."""
    train, test = split(sample(Random(seed), 620, 6, lambda x: 2 * x[0] + x[1]), 120)
    figures = {}
    for name, model in [
        ("tree", twin.DecisionTreeClassifier()),
        ("forest", twin.RandomForestClassifier(n_estimators=41, random_state=seed)),
    ]:
        figures[f"full {name}"] = accuracy(model, train, test)
        figures[f"shallow {name}"] = accuracy(model.set_params(max_depth=3), train, test)
    held = figures["shallow forest"] < figures["full forest"] + 0.03
    yield Trial("labels are noisy", held, {f"accuracy of a {k}": v for k, v in figures.items()})


@claim("A95", "As n grows, neighbours get harder to find.")
def sparsity(twin: ModuleType, seed: int) -> Trials:
    """Start from 50 rows of 2 features. It holds if the nearest neighbour moves further away."""
    rng = Random(seed)

    def distance(rows: int, features: int) -> float:
        model = twin.KNeighborsClassifier(n_neighbors=1).fit(*sample(rng, rows, features, sum))
        distances, _ = model.kneighbors(normal_rows(rng, 50, features))
        return fmean(row[0] for row in distances)

    before = distance(50, 2)
    for condition, after in [
        ("n counts the features", distance(50, 20)),
        ("n counts the rows", distance(500, 2)),
    ]:
        yield Trial(condition, after > before, {"distance": before, "with n ten times over": after})
