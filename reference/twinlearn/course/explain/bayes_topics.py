"""Working for chapter 11: a naive Bayes posterior, for each kind of feature."""

from collections.abc import Callable, Generator, Iterator
from math import exp
from typing import TypeAlias

from twinlearn import bayes, naive_bayes
from twinlearn.core.types import Matrix, Vector
from twinlearn.course.explain.options import (
    LABELS,
    QUERY,
    ROWS,
    Option,
    Topic,
    check_length,
    check_rows,
    one_of,
    positive,
)
from twinlearn.course.explain.working import (
    Step,
    exponential,
    number,
    operand,
    product,
    settled,
    step,
    to_the,
    vector,
)
from twinlearn.covariance import mean
from twinlearn.linalg import transpose
from twinlearn.multinomial import log_partition
from twinlearn.naive_bayes import smoothed_log_probabilities

# Each kind yields one class's steps and returns its ln p(x | k). It is given the class's name,
# the class's rows, all the rows, the query and α.
Likelihood: TypeAlias = Generator[Step, None, float]


def gaussian(name: str, group: Matrix, X: Matrix, x: Vector, alpha: float) -> Likelihood:
    """A bell for each feature, with no floor under its variance."""
    means = [settled(m, max(map(abs, column))) for m, column in zip(mean(group), transpose(group))]
    variances = naive_bayes.smoothed_variances(group, [0.0] * len(x))
    if not all(variances):
        raise ValueError(
            f"Feature {variances.index(0) + 1} does not vary in class {name}, so it has no bell "
            "curve: give that class rows that differ, or use another --kind."
        )
    yield step(mean, f"{name}, means", f"μ = {vector(means)}")
    yield step(naive_bayes.smoothed_variances, f"{name}, variances", f"σ² = {vector(variances)}")
    source = naive_bayes.gaussian_log_likelihood
    bells = [source([x_j], [m], [v]) for x_j, m, v in zip(x, means, variances)]
    return (yield from likelihood(source, name, factors(bells), source(x, means, variances)))


def multinomial(name: str, group: Matrix, X: Matrix, x: Vector, alpha: float) -> Likelihood:
    """One die, with a face for each feature."""
    if min(min(row) for row in [*X, x]) < 0:
        raise ValueError("Counts cannot be negative: for measurements, use --kind gaussian.")
    counts = [sum(column) for column in transpose(group)]
    logs = smoothed_log_probabilities(counts, alpha)
    yield smoothing(f"{name}, shares", counts, alpha)
    terms = "".join(f"({exponential(ln)}){to_the(x_j)}" for ln, x_j in zip(logs, x))
    source = naive_bayes.multinomial_log_likelihood
    return (yield from likelihood(source, name, terms, source(x, logs)))


def bernoulli(name: str, group: Matrix, X: Matrix, x: Vector, alpha: float) -> Likelihood:
    """A coin for each feature."""
    coins = []
    for j, column in enumerate(transpose(group), start=1):
        present = sum(value > 0 for value in column)
        counts: Vector = [present, len(group) - present]
        coins.append(smoothed_log_probabilities(counts, alpha))
        yield smoothing(f"{name}, feature {j} present or not", counts, alpha)
    source = naive_bayes.bernoulli_log_likelihood
    tosses = [source([x_j], [yes], [no]) for x_j, (yes, no) in zip(x, coins)]
    return (yield from likelihood(source, name, factors(tosses), source(x, *transpose(coins))))


def categorical(name: str, group: Matrix, X: Matrix, x: Vector, alpha: float) -> Likelihood:
    """A die for each feature, with a face for each value that any row has."""
    tables = []
    for j, (column, everywhere) in enumerate(zip(transpose(group), transpose(X)), start=1):
        values = sorted(set(everywhere))
        counts: Vector = [column.count(value) for value in values]
        tables.append(dict(zip(values, smoothed_log_probabilities(counts, alpha))))
        yield smoothing(f"{name}, feature {j} by rising value", counts, alpha)
    source = naive_bayes.categorical_log_likelihood
    throws = [source([x_j], [table]) for x_j, table in zip(x, tables)]
    return (yield from likelihood(source, name, factors(throws), source(x, tables)))


def smoothing(about: str, counts: Vector, alpha: float) -> Step:
    """Shares, after adding α to each count."""
    shares = vector(map(exp, smoothed_log_probabilities(counts, alpha)))
    bottom = f"{number(sum(counts))} + {product(len(counts), alpha)}"
    working = f"θ = ({vector(counts)} + {number(alpha)}) / ({bottom}) = {shares}"
    return step(smoothed_log_probabilities, about, working)


def factors(logs: Vector) -> str:
    """A product, left undone, from its factors' logarithms."""
    return "".join(f"({exponential(ln)})" for ln in logs)


def likelihood(source: Callable[..., float], name: str, terms: str, ln_p: float) -> Likelihood:
    """The step that ends a class's working."""
    yield step(source, f"{name}, likelihood", f"p(x | k) = {terms} = {exponential(ln_p)}")
    return ln_p


KINDS = {kind.__name__: kind for kind in (gaussian, multinomial, bernoulli, categorical)}


def posterior(x: Matrix, y: list[str], query: Vector, kind: str, alpha: float) -> Iterator[Step]:
    """Each class's prior and likelihood, and then Bayes' rule."""
    check_rows(x, y)
    check_length("query", query, len(x[0]), "a number for each feature of --x")
    groups = {name: [row for row, label in zip(x, y) if label == name] for name in sorted(set(y))}
    priors = bayes.class_priors([len(group) for group in groups.values()])
    logs = []
    for (name, group), prior in zip(groups.items(), priors):
        working = f"π = {len(group)} / {len(x)} = {number(prior)}"
        yield step(bayes.class_priors, f"{name}, prior", working)
        logs.append((yield from KINDS[kind](name, group, x, query, alpha)))
    scores = bayes.log_joint(priors, logs)
    evidence = exponential(log_partition(scores))
    terms = " + ".join(product(prior) + factors([ln]) for prior, ln in zip(priors, logs))
    yield step(bayes.posterior, "Evidence", f"p(x) = {terms} = {evidence}")
    shares = bayes.posterior(priors, logs)
    for name, joint, share in zip(groups, scores, shares):
        working = f"P = {operand(exponential(joint))} / {operand(evidence)} = {number(share)}"
        yield step(bayes.posterior, f"{name}, posterior", working)
    best = bayes.most_probable(scores, abs(max(scores)) + len(query))
    yield step(bayes.most_probable, f"Predict {list(groups)[best]}", f"P = {number(shares[best])}")


TOPICS = {
    "naive-bayes": Topic(
        "A naive Bayes posterior",
        posterior,
        [
            ROWS,
            LABELS,
            QUERY,
            Option("kind", one_of(KINDS), ", ".join(KINDS), "gaussian"),
            Option("alpha", positive, "what is added to each count", "1"),
        ],
        {"x": "2,0;3,1;0,2;1,1;0,3", "y": "spam,spam,ham,ham,ham"},
        {"query": "2,1", "kind": "multinomial"},
    ),
}
