"""The homeworks of chapters 6 and 7: support vector machines and kernels."""

from math import hypot

from twinlearn import kernels, linalg, svm
from twinlearn.course.homework.exercise import Arguments, Exercise, Homework, Mistake
from twinlearn.course.homework.linear_exercises import PENALISED, WEIGHTS
from twinlearn.course.homework.mistakes import scaled
from twinlearn.course.homework.samples import Sample
from twinlearn.regularization import length


def boundary(s: Sample) -> Arguments:
    """Weights that have a boundary, because a slope is not 0, and some labelled rows."""
    return [*s.w[:-1], s.w[-1] or 1.0], s.X, s.signs


NO_FLOOR = "a missing max", "A row beyond the margin costs 0, and never less."

SVM = [
    Exercise(
        svm.hinge_loss,
        lambda s: (s.signs[0], s.z),
        [Mistake(*NO_FLOOR, lambda f, y, z: f(y, z) or 2 - f(-y, z))],
    ),
    Exercise(
        svm.margin,
        boundary,
        [
            scaled(*PENALISED, lambda w, X, y: length(w) / hypot(*w)),
            scaled("a missing ‖w‖", "A distance is f(x) over ‖w‖.", lambda w, X, y: length(w)),
            scaled("the full width", "M reaches to one side of the boundary.", lambda *_: 2),
        ],
        note="It is negative if a row is on the wrong side.",
    ),
    Exercise(
        svm.slacks,
        boundary,
        [
            Mistake(
                *NO_FLOOR,
                lambda f, w, X, y: [
                    a or 2 - b for a, b in zip(f(w, X, y), f(w, X, [-t for t in y]))
                ],
            ),
            Mistake(
                "a missing intercept",
                "f(x) starts from w[0].",
                lambda f, w, X, y: f([0.0, *w[1:]], X, y),
            ),
        ],
    ),
    Exercise(
        svm.penalty_objective,
        lambda s: (*boundary(s), s.rate),
        [
            Mistake(*PENALISED, lambda f, w, X, y, C: f(w, X, y, C) + w[0] ** 2 / 2),
            Mistake(
                "a mean for a sum",
                "The slacks are added. Do not divide by their number.",
                lambda f, w, X, y, C: f(w, X, y, C / len(X)),
            ),
            Mistake(
                "a missing ½",
                "The first term is half of ‖w‖².",
                lambda f, w, X, y, C: 2 * f(w, X, y, C / 2),
            ),
        ],
    ),
    Exercise(
        svm.dual_weights,
        lambda s: (s.positive(s.n), s.X, s.signs),
        [
            Mistake(
                "missing labels",
                "Each term has its row's yᵢ.",
                lambda f, alpha, X, y: f(alpha, X, [1] * len(y)),
            )
        ],
    ),
    Exercise(
        svm.dual_objective,
        lambda s: (s.positive(s.n), s.signs, kernels.kernel_matrix(s.X, kernels.linear_kernel)),
        [
            Mistake(
                "a missing ½",
                "The double sum is halved.",
                lambda f, alpha, y, K: 2 * f(alpha, y, K) - sum(alpha),
            )
        ],
    ),
]

KERNELS = [
    Exercise(linalg.dot, lambda s: (s.x, s.u), note="It is also the linear kernel, Eq. 7.3."),
    Exercise(
        kernels.feature_map,
        lambda s: (s.x,),
        note="For any number of features, the new one is the sum of their squares.",
    ),
    Exercise(
        kernels.rbf_kernel,
        lambda s: (s.x, s.u, s.rate / 4),
        [
            Mistake(
                "a flipped sign", "The exponent is never positive.", lambda f, x, z, g: f(x, z, -g)
            ),
            Mistake(
                "a missing square",
                "The exponent has the squared distance.",
                lambda f, x, z, g: f(x, z, g / hypot(*(a - b for a, b in zip(x, z)))),
            ),
        ],
    ),
    Exercise(
        kernels.polynomial_kernel,
        lambda s: (s.x, s.u, s.rate, s.pick(1, 2, 3), s.pick(0.0, 1.0, 2.0)),
        [Mistake("a missing γ", "γ multiplies xᵀz.", lambda f, x, z, g, p, c: f(x, z, 1, p, c))],
    ),
    Exercise(kernels.feature_map_kernel, lambda s: (s.x, s.u)),
    Exercise(
        kernels.scale_gamma,
        lambda s: ([*s.X, [x_j + 0.5 for x_j in s.X[0]]],),
        [
            scaled("the wrong divisor", "This variance divides by n.", lambda X: 1 - 1 / len(X)),
            scaled("a mean for a sum", "Add the columns' variances.", lambda X: len(X[0])),
        ],
        note="Each variance divides by n.",
    ),
]

HOMEWORKS = {
    "svm": Homework(
        6,
        "support vector machines",
        f"{WEIGHTS} This chapter calls z f(x) and w[0] b, and ‖w‖ leaves b out. Labels are −1 "
        "and +1, and K[i][j] is the inner product of rows i and j.",
        SVM,
    ),
    "kernels": Homework(7, "kernels", "x and z are rows, and X is a list of rows.", KERNELS),
}
