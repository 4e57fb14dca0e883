"""The homeworks of chapters 1 to 5: the models with a straight boundary."""

from twinlearn import (
    adaline,
    inference,
    linear,
    logistic,
    multinomial,
    perceptron,
    preprocessing,
    regularization,
)
from twinlearn.course.homework.exercise import Exercise, Homework, Mistake
from twinlearn.course.homework.mistakes import (
    MEAN_FOR_SUM,
    MISSING_HALF,
    MISSING_INTERCEPT,
    MISSING_INTERCEPT_ENTRY,
    NOT_NATURAL_LOG,
    scaled,
    times,
)

WEIGHTS = (
    "X is a list of rows, x is one row, and w has the intercept first: z = w[0] + Σ w[j]·x[j-1]."
)
FAR = [([[1000.0]], [y], [0.0, w]) for y in (0, 1) for w in (1.0, -1.0)]
FAR_SCORES = [([1000.0, 999.0],), ([-1000.0, -1001.0],), ([-1000.0, 1000.0],)]
FAR_CLASSES = [([[1000.0]], [0], [[0.0, -1.0], [0.0, 1.0]])]

PENALISED = "a penalised intercept", "Leave w[0] out of ‖w‖."
NO_HALF = "a missing ½", "The penalty is half of ‖w‖², before any other factor."
MEAN_COST = "a mean for a sum", "J(w) adds over the rows. Do not divide by their number."
ZERO_IS_POSITIVE = "> for ≥", "A net input exactly on the boundary goes to the positive class."
WRONG_EXPONENT = Mistake(
    "a flipped sign", "Look at the sign of the exponent.", lambda f, z: f(times(z, -1))
)

PERCEPTRON = [
    Exercise(linear.net_input, lambda s: (s.x, s.w), [MISSING_INTERCEPT]),
    Exercise(
        linear.unit_step,
        lambda s: (s.z,),
        [
            Mistake(*ZERO_IS_POSITIVE, lambda f, z: -f(-z)),
            Mistake("0 for −1", "This chapter's labels are ±1.", lambda f, z: max(f(z), 0)),
        ],
        edges=[(0.0,)],
    ),
    Exercise(
        perceptron.update,
        lambda s: (s.x, s.signs[0], s.w, s.rate),
        [
            Mistake(
                "a flipped sign",
                "The error is y − ŷ, and the step is added.",
                lambda f, x, y, w, eta: f(x, y, w, -eta),
            ),
            Mistake(
                "half a step",
                "After a mistake y − ŷ is ±2, and not ±1.",
                lambda f, x, y, w, eta: f(x, y, w, eta / 2),
            ),
            Mistake(
                "a missing intercept",
                "w[0] moves too: its feature is always 1.",
                lambda f, x, y, w, eta: [w[0], *f(x, y, w, eta)[1:]],
            ),
        ],
        edges=[([1.0], -1, [0.0, 0.0], 0.5)],
    ),
    Exercise(perceptron.epoch, lambda s: (s.X, s.signs, s.w, s.rate)),
    Exercise(
        adaline.cost, lambda s: (s.X, s.signs, s.w), [MEAN_FOR_SUM, MISSING_HALF, MISSING_INTERCEPT]
    ),
    Exercise(
        adaline.gradient, lambda s: (s.X, s.signs, s.w), [MEAN_FOR_SUM, MISSING_INTERCEPT_ENTRY]
    ),
]

LOGISTIC = [
    Exercise(logistic.logit, lambda s: (s.p,), NOT_NATURAL_LOG),
    Exercise(
        logistic.sigmoid, lambda s: (s.z,), [WRONG_EXPONENT], extremes=[(-1000.0,), (1000.0,)]
    ),
    Exercise(logistic.class_probability, lambda s: (s.x, s.w), [MISSING_INTERCEPT]),
    Exercise(logistic.likelihood, lambda s: (s.X, s.y, s.w), [MISSING_INTERCEPT]),
    Exercise(
        logistic.cost,
        lambda s: (s.X, s.y, s.w),
        [MEAN_FOR_SUM, MISSING_INTERCEPT, *NOT_NATURAL_LOG],
        extremes=FAR,
        note="The log-likelihood l(w) is the natural logarithm of the likelihood (Eq. 2.9).",
    ),
    Exercise(
        logistic.gradient,
        lambda s: (s.X, s.y, s.w),
        [MEAN_FOR_SUM, MISSING_INTERCEPT, MISSING_INTERCEPT_ENTRY],
    ),
    Exercise(logistic.hessian, lambda s: (s.X, s.w), [MEAN_FOR_SUM, MISSING_INTERCEPT]),
]

REGULARISATION = [
    Exercise(
        regularization.length,
        lambda s: (s.w,),
        [
            Mistake(*PENALISED, lambda f, w: f([0.0, *w])),
            Mistake("a missing square root", "This is ‖w‖².", lambda f, w: f(w) ** 2),
        ],
    ),
    Exercise(
        regularization.l2_cost,
        lambda s: (s.X, s.y, s.w, s.rate),
        [
            Mistake(*PENALISED, lambda f, X, y, w, lam: f(X, y, w, lam) + lam * w[0] ** 2 / 2),
            Mistake(*NO_HALF, lambda f, X, y, w, lam: f(X, y, w, 2 * lam)),
            Mistake(*MEAN_COST, lambda f, X, y, w, lam: f(X, y, w, lam * len(X)) / len(X)),
            MEAN_FOR_SUM,
        ],
    ),
    Exercise(regularization.strength, lambda s: (s.rate,)),
    Exercise(
        regularization.l2_cost_with_c,
        lambda s: (s.X, s.y, s.w, s.rate),
        [
            Mistake(*PENALISED, lambda f, X, y, w, C: f(X, y, w, C) + w[0] ** 2 / 2),
            Mistake(*NO_HALF, lambda f, X, y, w, C: 2 * f(X, y, w, C / 2)),
            Mistake(*MEAN_COST, lambda f, X, y, w, C: f(X, y, w, C / len(X))),
            Mistake(
                "C on the wrong term",
                "C multiplies J(w).",
                lambda f, X, y, w, C: C * f(X, y, w, 1 / C),
            ),
        ],
    ),
    Exercise(
        preprocessing.balanced_weights,
        lambda s: (s.integers(s.K, 1, 9),),
        [scaled("a missing K", "Divide by the number of classes too.", len)],
    ),
]

MULTICLASS = [
    Exercise(
        multinomial.pivot_probabilities,
        lambda s: (s.scores[1:],),
        [
            Mistake("a missing pivot", "Give the pivot's share, last.", lambda f, z: f(z)[:-1]),
            WRONG_EXPONENT,
        ],
        extremes=FAR_SCORES,
    ),
    Exercise(
        multinomial.log_partition, lambda s: (s.scores,), NOT_NATURAL_LOG, extremes=FAR_SCORES
    ),
    Exercise(multinomial.softmax, lambda s: (s.scores,), [WRONG_EXPONENT], extremes=FAR_SCORES),
    Exercise(
        multinomial.cross_entropy,
        lambda s: (s.X, s.labels, s.W),
        [MEAN_FOR_SUM, *NOT_NATURAL_LOG],
        extremes=FAR_CLASSES,
    ),
    Exercise(multinomial.gradient, lambda s: (s.X, s.labels, s.W), [MEAN_FOR_SUM]),
    Exercise(multinomial.to_pivot_form, lambda s: (s.W, s.labels[0])),
]

INFERENCE = [
    Exercise(
        inference.standard_errors,
        lambda s: (s.covariance(),),
        [
            Mistake(
                "a missing square root",
                "These are the variances.",
                lambda f, H: [se**2 for se in f(H)],
            ),
            Mistake(
                "a diagonal inverted alone",
                "Invert the whole matrix, and then take its diagonal.",
                lambda f, H: [f([[row[j]]])[0] for j, row in enumerate(H)],
            ),
        ],
        note="There is no A here: give the standard error of each weight.",
    ),
    Exercise(
        inference.wald_test,
        lambda s: (s.z, s.rate),
        [
            Mistake(
                "a missing absolute value",
                "The p-value is 2(1 − Φ(|z|)), so that a negative z counts like a positive one.",
                lambda f, w, se: f(w, se) if w >= 0 else (f(w, se)[0], 2 - f(w, se)[1]),
            ),
            Mistake(
                "one tail for two",
                "Count both sides of 0.",
                lambda f, w, se: (f(w, se)[0], f(w, se)[1] / 2),
            ),
        ],
        note="Return z and the p-value. statistics.NormalDist has Φ and its inverse.",
    ),
    Exercise(
        inference.confidence_interval,
        lambda s: (s.z, s.rate, s.pick(0.9, 0.95, 0.99)),
        [
            Mistake(
                "one tail for two",
                "Each tail holds half of 1 − level.",
                lambda f, w, se, level: f(w, se, 2 * level - 1),
            ),
            Mistake(
                "a fixed 1.96",
                "Find the multiplier from the level.",
                lambda f, w, se, level: (w - 1.96 * se, w + 1.96 * se),
            ),
        ],
    ),
    Exercise(inference.odds_ratio, lambda s: (s.z,), extremes=[(1000.0,)]),
    Exercise(inference.events_per_variable, lambda s: (s.integers(s.K, 1, 40), s.n)),
]

HOMEWORKS = {
    "perceptron": Homework(
        1, "the perceptron and Adaline", f"{WEIGHTS} Labels are −1 and +1.", PERCEPTRON
    ),
    "logistic": Homework(2, "logistic regression", f"{WEIGHTS} Labels are 0 and 1.", LOGISTIC),
    "regularisation": Homework(
        3,
        "regularisation",
        f"{WEIGHTS} Labels are 0 and 1, and J(w) is the logistic cost of Eq. 2.10.",
        REGULARISATION,
    ),
    "multiclass": Homework(
        4,
        "more than two classes",
        f"{WEIGHTS} W has one such w for each class, and labels are 0, 1, … K − 1.",
        MULTICLASS,
    ),
    "inference": Homework(
        5,
        "assumptions and inference",
        "H is the Hessian of the cost at its minimum, and Φ is the standard normal distribution.",
        INFERENCE,
    ),
}
