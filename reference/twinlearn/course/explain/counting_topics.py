"""Working for chapters 8 and 12: a split, and a confusion matrix."""

from collections.abc import Callable, Iterator
from math import isnan

from twinlearn import confusion, impurity
from twinlearn.course.explain.options import (
    Option,
    Topic,
    check_length,
    counts,
    one_of,
    square_counts,
)
from twinlearn.course.explain.working import (
    Step,
    number,
    power,
    product,
    products,
    settled,
    step,
    total,
    vector,
)

IMPURITY_TERMS: dict[str, Callable[[list[float]], str]] = {
    "gini": lambda p: "1 − " + " − ".join(power(p_i, 2) for p_i in p),
    "entropy": lambda p: "−" + " − ".join(f"{product(q)}log₂{product(q)}" for q in p if q),
    "error": lambda p: f"1 − max{vector(p)}",
}


def split(left: list[int], right: list[int], criterion: str) -> Iterator[Step]:
    """The impurity of each node, and the gain."""
    check_length("right", right, len(left), "a count for each class of --left")
    parent = [a + b for a, b in zip(left, right)]
    measure = impurity.MEASURES[criterion]
    for name, node in {"Parent": parent, "Left": left, "Right": right}.items():
        p = impurity.proportions(node)
        working = f"p = {vector(node)} / {sum(node)} = {vector(p)}"
        yield step(impurity.proportions, f"{name}, shares", working)
        working = f"I = {IMPURITY_TERMS[criterion](p)} = {number(measure(node))}"
        yield step(measure, f"{name}, impurity", working)
    sizes = impurity.proportions([sum(left), sum(right)])
    children = " − ".join(map(product, sizes, [measure(left), measure(right)]))
    gain = settled(impurity.binary_gain(parent, left, right, criterion), scale=1)
    working = f"IG = {number(measure(parent))} − {children} = {number(gain)}"
    yield step(impurity.binary_gain, "Gain", working)


def metric(source: Callable[..., float], about: str, terms: str, *args: object) -> Step:
    """A metric's working and value, which may be 0/0."""
    value = source(*args)
    return step(source, about, f"{terms} = {'undefined' if isnan(value) else number(value)}")


def metrics(matrix: list[list[int]]) -> Iterator[Step]:
    """Each class's rates, or with two classes the second's, and then the overall metrics."""
    n, true, predicted = confusion.totals(matrix)
    tallies = confusion.class_counts(matrix)
    for k, (tp, fp, fn, tn) in enumerate(zip(*tallies), start=1):
        if len(matrix) == 2 and k == 1:
            continue
        name = f"Class {k}"
        working = f"TP = {tp}, FP = {fp}, FN = {fn}, TN = {tn}"
        yield step(confusion.class_counts, f"{name} as positive", working)
        yield metric(confusion.precision, f"{name}, precision", f"{tp} / ({tp} + {fp})", tp, fp)
        yield metric(confusion.recall, f"{name}, recall", f"{tp} / ({tp} + {fn})", tp, fn)
        yield metric(confusion.specificity, f"{name}, specificity", f"{tn} / ({tn} + {fp})", tn, fp)
        terms = f"{product(2, tp)} / ({product(2, tp)} + {fp} + {fn})"
        yield metric(confusion.f1, f"{name}, F1", terms, tp, fp, fn)
    yield metric(confusion.accuracy, "Accuracy", f"({total(tallies.tp)}) / {n}", matrix)
    recalls = [r for r in map(confusion.recall, tallies.tp, tallies.fn) if not isnan(r)]
    terms = f"({total(recalls)}) / {len(recalls)}"
    yield metric(confusion.balanced_accuracy, "Balanced accuracy", terms, matrix)
    chance = f"({products(true, predicted)})"
    top = f"({product(sum(tallies.tp), n)} − {chance})"
    spreads = "".join(
        f"({' − '.join(power(m, 2) for m in [n, *side])})" for side in (true, predicted)
    )
    yield metric(confusion.matthews, "Matthews correlation", f"{top} / √({spreads})", matrix)
    yield metric(confusion.kappa, "Cohen's kappa", f"{top} / ({power(n, 2)} − {chance})", matrix)


TOPICS = {
    "split": Topic(
        "The gain of a split",
        split,
        [
            Option("left", counts, "the left child's count of each class"),
            Option("right", counts, "the right child's count of each class"),
            Option("criterion", one_of(IMPURITY_TERMS), "gini, entropy or error", "gini"),
        ],
        {"left": "20,40", "right": "20,0"},
    ),
    "metrics": Topic(
        "Metrics from a confusion matrix",
        metrics,
        [Option("matrix", square_counts, "a row for each true class: 'TN,FP;FN,TP' for two")],
        {"matrix": "50,10;5,35"},
    ),
}
