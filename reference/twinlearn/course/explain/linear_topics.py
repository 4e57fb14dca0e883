"""Working for chapters 1 to 4: the perceptron, logistic regression and softmax."""

from collections.abc import Iterator

from twinlearn import logistic, multinomial, perceptron
from twinlearn.core.types import Matrix, Vector
from twinlearn.course.explain.options import (
    BINARY,
    ROWS,
    Option,
    Topic,
    check_rows,
    positive,
    reals,
    weights,
)
from twinlearn.course.explain.working import (
    Step,
    difference,
    exponential,
    lowered,
    matrix,
    number,
    operand,
    product,
    products,
    settled,
    step,
    vector,
)
from twinlearn.descent import batch_descent, newton
from twinlearn.linalg import add_scaled, cholesky, solve, transpose
from twinlearn.linear import magnitude, net_input, one_vs_rest

SINGULAR = 1e-12  # A Cholesky pivot under this share of its diagonal entry leaves no good digits.


def score(x: Vector, w: Vector) -> tuple[float, str]:
    """A net input, with rounding error taken for 0, and its working."""
    z = settled(net_input(x, w), magnitude(x, w))
    return z, f"{number(w[0])} + {products(w[1:], x)} = {number(z)}"


def tidy(new: Vector, old: Vector) -> Vector:
    """Weights after a step, with rounding error taken for 0."""
    return [settled(w_j, abs(before)) for w_j, before in zip(new, old)]


def perceptron_epoch(x: Matrix, y: list[int], w: Vector | None, eta: float) -> Iterator[Step]:
    """Each row's net input, guess and update."""
    check_rows(x, y)
    w, mistakes = weights(x, w), 0
    for i, (x_i, y_i) in enumerate(zip(x, one_vs_rest(y, 1)), start=1):
        yield step(net_input, f"Row {i}, net input", f"z = {score(x_i, w)[1]}")
        guess = perceptron.predict(x_i, w)
        verdict, sign = ("right", "=") if guess == y_i else ("wrong", "≠")
        yield step(perceptron.predict, f"Row {i} is {verdict}", f"ŷ = {number(guess)} {sign} y")
        if guess != y_i:
            change = f"{product(eta)}({difference(y_i, guess)}){vector([1, *x_i])}"
            old, w = w, perceptron.update(x_i, y_i, w, eta)
            working = f"w = {vector(old)} + {change} = {vector(w)}"
            yield step(perceptron.update, f"Row {i}, update", working)
            mistakes += 1
    yield step(perceptron.epoch, "After the epoch", f"w = {vector(w)}, mistakes = {mistakes}")


def logistic_gradient(X: Matrix, y: list[int], w: Vector) -> Vector:
    """The gradient, with rounding error taken for 0."""
    errors = [logistic.error(net_input(x, w), y_i) for x, y_i in zip(X, y)]
    scales = [magnitude(column, [0, *errors]) for column in transpose([[1, *x] for x in X])]
    return list(map(settled, logistic.gradient(X, y, w), scales))


def gradient_working(X: Matrix, y: list[int], w: Vector) -> Iterator[Step]:
    """What both kinds of step begin with: each row's error, the cost and the gradient."""
    errors = []
    for i, (x, y_i) in enumerate(zip(X, y), start=1):
        z, working = score(x, w)
        p = logistic.sigmoid(z)
        errors.append(logistic.error(z, y_i))
        yield step(net_input, f"Row {i}, net input", f"z = {working}")
        working = f"φ(z) = 1 / (1 + exp({number(-z)})) = {number(p)}"
        yield step(logistic.sigmoid, f"Row {i}, probability", working)
        working = f"φ(z) − y = {difference(p, y_i)} = {number(errors[-1])}"
        yield step(logistic.error, f"Row {i}, error", working)
    logs = [logistic.log_likelihood([x], [y_i], w) for x, y_i in zip(X, y)]
    terms = " − ".join(f"ln({exponential(ln)})" for ln in logs)
    yield step(logistic.cost, "Cost", f"J = −{terms} = {number(logistic.cost(X, y, w))}")
    g = logistic_gradient(X, y, w)
    for j, column in enumerate(transpose([[1, *x] for x in X])):
        working = f"∂J / ∂w{lowered(j)} = {products(errors, column)} = {number(g[j])}"
        yield step(logistic.gradient, f"Slope for weight {j}", working)
    yield step(logistic.gradient, "Gradient", f"∇J = {vector(g)}")


def cost_change(X: Matrix, y: list[int], old: Vector, new: Vector) -> Step:
    """The cost before a step and after it."""
    before, after = logistic.cost(X, y, old), logistic.cost(X, y, new)
    about = "Cost rises: too long a step" if settled(after - before, before) > 0 else "New cost"
    return step(logistic.cost, about, f"J = {number(before)} → {number(after)}")


def gradient_step(x: Matrix, y: list[int], w: Vector | None, eta: float) -> Iterator[Step]:
    """One step down the gradient."""
    check_rows(x, y)
    w = weights(x, w)
    yield from gradient_working(x, y, w)
    g = logistic_gradient(x, y, w)
    new = tidy(next(batch_descent(lambda _: g, w, eta)), w)
    working = f"w = {vector(w)} − {product(eta)}{vector(g)} = {vector(new)}"
    yield step(batch_descent, "Step", working)
    yield cost_change(x, y, w, new)


def newton_step(x: Matrix, y: list[int], w: Vector | None) -> Iterator[Step]:
    """One whole Newton step, without the backtracking that a fit would add."""
    check_rows(x, y)
    w = weights(x, w)
    yield from gradient_working(x, y, w)
    g, H = logistic_gradient(x, y, w), logistic.hessian(x, w)
    H = [
        [settled(h, (H[a][a] * H[b][b]) ** 0.5) for b, h in enumerate(H[a])] for a in range(len(H))
    ]
    for i, x_i in enumerate(x, start=1):
        z, variance = score(x_i, w)[0], logistic.hessian([x_i], w)[0][0]
        terms = product(logistic.sigmoid(z), logistic.sigmoid(-z))
        yield step(logistic.hessian, f"Row {i}, weight", f"v = {terms} = {number(variance)}")
    yield step(logistic.hessian, "Hessian", f"H = Σ v·x·xᵀ = {matrix(H)}")
    check_invertible(H)
    move = solve(H, g)
    move = [settled(move_j, max(map(abs, move))) for move_j in move]
    yield step(solve, "Solve", f"H⁻¹∇J = {vector(move)}")
    new = tidy(add_scaled(w, -1, move), w)
    yield step(newton, "Step", f"w = {vector(w)} − {vector(move)} = {vector(new)}")
    yield cost_change(x, y, w, new)


def check_invertible(H: Matrix) -> None:
    """Require a Hessian that fixes a step."""
    diagonal = [row[j] for j, row in enumerate(H)]
    if not all(diagonal) or any(
        row[j] ** 2 <= SINGULAR * diagonal[j] for j, row in enumerate(cholesky(H))
    ):
        raise ValueError(
            "The Hessian is singular, so there is no Newton step: give more rows than features, "
            "centre or drop a nearly constant or dependent column, or start from smaller weights."
        )


def softmax(z: Vector) -> Iterator[Step]:
    """From K scores to K probabilities."""
    yield from partition(z)
    for k, working in enumerate(quotients(z, multinomial.softmax(z)), start=1):
        yield step(multinomial.softmax, f"Class {k}", working)


def pivot(z: Vector) -> Iterator[Step]:
    """From K − 1 log-ratios to K probabilities."""
    yield from partition([*z, 0])
    for k, working in enumerate(quotients([*z, 0], multinomial.pivot_probabilities(z)), start=1):
        about = f"Class {k}, the pivot" if k > len(z) else f"Class {k}"
        yield step(multinomial.pivot_probabilities, about, working)


def partition(z: Vector) -> Iterator[Step]:
    """The sum of the exponentials."""
    terms = " + ".join(f"exp({number(z_k)})" for z_k in z)
    Z = exponential(multinomial.log_partition(z))
    yield step(multinomial.log_partition, "Partition function", f"Z = {terms} = {Z}")


def quotients(z: Vector, p: Vector) -> list[str]:
    """Each class's exponential over that sum."""
    Z = operand(exponential(multinomial.log_partition(z)))
    return [f"P = {operand(exponential(z_k))} / {Z} = {number(p_k)}" for z_k, p_k in zip(z, p)]


START = Option("w", reals, "the weights to start from, intercept first (default: all 0)", "")
ETA = Option("eta", positive, "the step size", "1/10")
FOUR_ROWS = {"x": "1,2,3,4", "y": "0,1,0,1"}

TOPICS = {
    "perceptron": Topic(
        "One epoch of the perceptron",
        perceptron_epoch,
        [ROWS, BINARY, START, ETA._replace(default="1/2")],
        {"x": "2,1;-1,-2;1,3", "y": "1,-1,-1"},
    ),
    "gradient-step": Topic(
        "One step of gradient descent on the logistic cost",
        gradient_step,
        [ROWS, BINARY, START, ETA],
        FOUR_ROWS,
    ),
    "newton-step": Topic(
        "One step of Newton's method on the logistic cost",
        newton_step,
        [ROWS, BINARY, START],
        FOUR_ROWS,
    ),
    "softmax": Topic(
        "Softmax probabilities",
        softmax,
        [Option("z", reals, "a score for each class")],
        {"z": "2,1,-1"},
    ),
    "pivot": Topic(
        "Probabilities from log-ratios against a pivot",
        pivot,
        [Option("z", reals, "a log-ratio for each class but the last")],
        {"z": "3,2"},
    ),
}
