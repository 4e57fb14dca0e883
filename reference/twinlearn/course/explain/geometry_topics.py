"""Working for chapters 6, 7 and 10: margins, kernels and nearest neighbours."""

from collections.abc import Iterator
from math import inf

from twinlearn import kernels, neighbors, svm
from twinlearn.core.types import Matrix, Vector
from twinlearn.course.explain.linear_topics import score
from twinlearn.course.explain.options import (
    BINARY,
    LABELS,
    QUERY,
    ROWS,
    Option,
    Topic,
    check_length,
    check_rows,
    one_of,
    positive,
    real,
    reals,
    weights,
    whole,
)
from twinlearn.course.explain.working import (
    Step,
    difference,
    number,
    power,
    product,
    products,
    raised,
    ratio,
    settled,
    step,
    to_the,
    total,
    vector,
)
from twinlearn.linear import magnitude, one_vs_rest
from twinlearn.regularization import length


def margin(x: Matrix, y: list[int], w: Vector, C: float) -> Iterator[Step]:
    """Each row's slack, then the margin and the cost."""
    check_rows(x, y)
    norm, signs = length(weights(x, w)), list(map(float, one_vs_rest(y, 1)))
    if not norm:
        raise ValueError("--w has no boundary: make a weight after the intercept other than 0.")
    slacks = [settled(slack, 1) for slack in svm.slacks(w, x, signs)]
    sides = []
    for i, (x_i, y_i, slack) in enumerate(zip(x, signs, slacks), start=1):
        f, working = score(x_i, w)
        sides.append(y_i * f)
        yield step(svm.decision, f"Row {i}, decision value", f"f(x) = {working}")
        working = f"ξ = max(0, 1 − {product(y_i, f)}) = {number(slack)}"
        yield step(svm.slacks, f"Row {i} is {place(y_i * f)}", working)
    squares = " + ".join(power(w_j, 2) for w_j in w[1:])
    yield step(length, "Length of the weights", f"‖w‖ = √({squares}) = {number(norm)}")
    M = svm.margin(w, x, signs) if min(sides) else 0
    about = "Margin" if M > 0 else "Margin: not separated"
    yield step(svm.margin, about, f"M = min{vector(sides)} / ‖w‖ = {number(M)}")
    yield step(svm.slacks, "Width of the band", f"{ratio(2, norm)} = {number(2 / norm)}")
    yield step(svm.within_budget, "Total slack", f"Σ ξ = {total(slacks)} = {number(sum(slacks))}")
    cost = number(svm.penalty_objective(w, x, signs, C))
    working = f"{product(1 / 2, norm**2)} + {product(C, sum(slacks))} = {cost}"
    yield step(svm.penalty_objective, "Cost", f"‖w‖² / 2 + C·Σ ξ = {working}")


def place(side: float) -> str:
    """Where a row with this y·f(x) lies."""
    if side <= 0:
        return "misclassified" if side else "on the boundary"
    if not settled(side - 1, 1):
        return "on the margin"
    return "inside the margin" if side < 1 else "beyond the margin"


def kernel(
    x: Vector, z: Vector, kernel: str, gamma: float, degree: int, coef0: float
) -> Iterator[Step]:
    """One kernel value."""
    check_length("z", z, len(x), "as many numbers as --x")
    if kernel == "rbf":
        squared = neighbors.minkowski(x, z) ** 2
        gaps = " + ".join(f"({difference(a, b)})²" for a, b in zip(x, z))
        yield step(kernels.rbf_kernel, "Squared distance", f"‖x − z‖² = {gaps} = {number(squared)}")
        value = number(kernels.rbf_kernel(x, z, gamma))
        yield step(kernels.rbf_kernel, "Kernel", f"k = exp(−{product(gamma, squared)}) = {value}")
        return
    inner = settled(kernels.linear_kernel(x, z), magnitude(x, [0, *z]))
    yield step(kernels.linear_kernel, "Inner product", f"xᵀz = {products(x, z)} = {number(inner)}")
    if kernel == "poly":
        value = number(kernels.polynomial_kernel([inner], [1], gamma, degree, coef0))
        base = f"{product(gamma, inner)} + {number(coef0)}".replace("+ −", "− ")
        yield step(kernels.polynomial_kernel, "Kernel", f"k = ({base}){raised(degree)} = {value}")
    if kernel == "paraboloid":
        lifted = kernels.feature_map(x), kernels.feature_map(z)
        for name, row in zip("xz", lifted):
            yield step(kernels.feature_map, f"Lift {name}", f"φ({name}) = {vector(row)}")
        value = number(settled(kernels.feature_map_kernel(x, z), abs(inner)))
        working = f"k = {number(inner)} + {product(lifted[0][-1], lifted[1][-1])} = {value}"
        yield step(kernels.feature_map_kernel, "Kernel", working)


def knn(x: Matrix, y: list[str], query: Vector, k: int, p: float, weights: str) -> Iterator[Step]:
    """Each row's distance, the neighbours, and their vote."""
    check_rows(x, y)
    check_length("query", query, len(x[0]), "a number for each feature of --x")
    if k > len(x):
        raise ValueError(f"--k is {k}, but the most it can be is the number of rows, {len(x)}.")
    distances = [neighbors.minkowski(query, row, p) for row in x]
    for i, (row, r) in enumerate(zip(x, distances)):
        working = f"r = {distance_terms(query, row, p)} = {number(r)}"
        yield step(neighbors.minkowski, f"Row {i + 1} ({y[i]})", working)
    found = neighbors.nearest(distances, k)
    yield step(neighbors.nearest, "Nearest first", f"rows = {vector(i + 1 for i in found)}")
    v = [1.0] * k
    if weights == "distance":
        v = neighbors.distance_weights([distances[i] for i in found])
        yield step(neighbors.distance_weights, "Weights", f"v = {vector(v)}")
    classes = sorted(set(y))
    codes = [classes.index(y[i]) for i in found]
    shares = neighbors.vote_shares(codes, v, len(classes))
    for c, (name, share) in enumerate(zip(classes, shares)):
        votes = total(v_i for v_i, code in zip(v, codes) if code == c) or "0"
        working = f"({votes}) / ({total(v)}) = {number(share)}"
        yield step(neighbors.vote_shares, f"Share for {name}", working)
    final = neighbors.vote(codes, v, len(classes))
    if final != shares:
        yield step(neighbors.vote, "Tied, so drop the farthest", f"shares = {vector(final)}")
    winner = classes[final.index(max(final))]
    yield step(neighbors.vote, f"Predict {winner}", f"share = {number(max(final))}")


def distance_terms(a: Vector, b: Vector, p: float) -> str:
    """A Minkowski distance, left undone."""
    gaps = [difference(a_j, b_j) for a_j, b_j in zip(a, b)]
    if p == inf:
        return f"max({', '.join(f'|{gap}|' for gap in gaps)})"
    if p == 1:
        return " + ".join(f"|{gap}|" for gap in gaps)
    if p == 2:
        return f"√({' + '.join(f'({gap})²' for gap in gaps)})"
    return f"({' + '.join(f'|{gap}|{to_the(p)}' for gap in gaps)}){to_the(1 / p)}"


def minkowski_power(text: str) -> float:
    """A p for which Eq. 10.1 is a distance."""
    p = inf if text == "inf" else real(text)
    if p < 1:
        raise ValueError(f"{text} is under 1, where there is no distance")
    return p


TOPICS = {
    "margin": Topic(
        "The margin and slacks of a linear SVM",
        margin,
        [
            ROWS,
            BINARY,
            Option("w", reals, "the boundary's weights, intercept first"),
            Option("C", positive, "the penalty for each unit of slack", "1"),
        ],
        {"x": "0,0;1,1;2,1;3,2", "y": "-1,-1,1,1"},
        {"w": "-9/4,3/4,1"},
    ),
    "kernel": Topic(
        "A kernel value",
        kernel,
        [
            Option("x", reals, "one row"),
            Option("z", reals, "another row"),
            Option(
                "kernel",
                one_of(["rbf", "linear", "poly", "paraboloid"]),
                "rbf, linear, poly or paraboloid",
                "rbf",
            ),
            Option("gamma", positive, "γ, for rbf and poly", "1"),
            Option("degree", whole(1, 100), "the power, for poly", "2"),
            Option("coef0", real, "the constant, for poly", "1"),
        ],
        {"x": "1,2", "z": "2,0"},
        {"gamma": "1/2"},
    ),
    "knn": Topic(
        "A vote among the nearest neighbours",
        knn,
        [
            ROWS,
            LABELS,
            QUERY,
            Option("k", whole(1), "the number of neighbours", "3"),
            Option("p", minkowski_power, "the distance's power, from 1 to inf", "2"),
            Option("weights", one_of(["uniform", "distance"]), "uniform or distance", "uniform"),
        ],
        {"x": "1,1;2,3;4,2;5,6;-1,-2", "y": "red,red,blue,blue,blue"},
        {"query": "2,2"},
    ),
}
