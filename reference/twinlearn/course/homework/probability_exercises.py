"""The homeworks of chapters 11 and 12: generative models, and metrics."""

from twinlearn import bayes, confusion, covariance, discriminant, naive_bayes, ranking
from twinlearn.course.homework.exercise import Arguments, Exercise, Homework, Mistake
from twinlearn.course.homework.mistakes import MEAN_FOR_SUM, MISSING_HALF, NOT_NATURAL_LOG, scaled
from twinlearn.course.homework.samples import Sample


def gaussian_class(s: Sample) -> Arguments:
    """A row, and a class's mean, covariance and prior."""
    return s.x, s.u, s.covariance(), s.p


def confusion_matrix(s: Sample) -> Arguments:
    """A matrix in which every class is both present and predicted."""
    return ([[count + (j == k) for j, count in enumerate(s.counts())] for k in range(s.K)],)


NO_PRIOR = Mistake("a missing prior", "Add ln π.", lambda f, x, mu, S, prior: f(x, mu, S, 1))
UNDEFINED = "If it is 0/0, return nan."

BAYES = [
    Exercise(
        bayes.posterior,
        lambda s: (s.shares(), s.scores),
        [Mistake("a missing prior", "Multiply by πₖ.", lambda f, pi, ln_p: f([1] * len(pi), ln_p))],
        extremes=[([0.5, 0.5], [-2000.0, -2001.0])],
        note="log_likelihoods[k] is ln p(x | k).",
    ),
    Exercise(
        naive_bayes.gaussian_log_likelihood,
        lambda s: (s.x, s.u, s.positive(s.d)),
        [
            Mistake(
                "a variance squared",
                "The argument is σ² already.",
                lambda f, x, means, variances: f(x, means, [v**2 for v in variances]),
            ),
            MISSING_HALF,
            *NOT_NATURAL_LOG,
        ],
    ),
    Exercise(
        naive_bayes.smoothed_log_probabilities, lambda s: (s.counts(), s.rate), NOT_NATURAL_LOG
    ),
    Exercise(
        naive_bayes.multinomial_log_likelihood,
        lambda s: (s.counts(), [-value for value in s.positive(s.K)]),
        [MEAN_FOR_SUM._replace(advice="The equation adds over the features.")],
        note="Leave the shared term out.",
    ),
    Exercise(
        covariance.covariance,
        lambda s: ([*s.X, s.x],),
        [scaled("the wrong divisor", "Divide by n − 1.", lambda X: 1 - 1 / len(X))],
    ),
    Exercise(discriminant.quadratic_discriminant, gaussian_class, [NO_PRIOR]),
    Exercise(discriminant.linear_discriminant, gaussian_class, [NO_PRIOR]),
]

METRICS = [
    Exercise(confusion.accuracy, confusion_matrix),
    Exercise(
        confusion.precision, lambda s: (*s.integers(2, 0, 9),), edges=[(0, 0)], note=UNDEFINED
    ),
    Exercise(confusion.recall, lambda s: (*s.integers(2, 0, 9),), edges=[(0, 0)], note=UNDEFINED),
    Exercise(
        confusion.f1,
        lambda s: (*s.integers(2, 0, 9), s.n),
        [
            Mistake(
                "the wrong mean",
                "F1 is the harmonic mean, and this is the arithmetic one.",
                lambda f, tp, fp, fn: (tp / (tp + fp) + tp / (tp + fn)) / 2,
            )
        ],
        edges=[(0, 0, 1)],
    ),
    Exercise(
        confusion.balanced_accuracy,
        confusion_matrix,
        [
            Mistake(
                "rows and columns swapped",
                "A row is a true class. This is the mean precision.",
                lambda f, C: f(list(zip(*C))),
            )
        ],
        edges=[([[1, 1], [0, 0]],)],
    ),
    Exercise(
        confusion.matthews,
        confusion_matrix,
        note="n counts all the rows and c those predicted correctly. tₖ is the total of row k of "
        "C, and pₖ that of column k.",
    ),
    Exercise(
        ranking.roc_area,
        lambda s: ([True, False, *map(bool, s.y)], s.vector(s.n + 2)),
        [Mistake("a flipped sign", "High scores are positive.", lambda f, *args: 1 - f(*args))],
        edges=[([True, False], [1.0, 1.0])],
    ),
]

HOMEWORKS = {
    "bayes": Homework(
        11,
        "naive Bayes, LDA and QDA",
        "x is one row, and X is a list of rows. mu, S and prior are one class's μ, Σ and π.",
        BAYES,
    ),
    "metrics": Homework(
        12,
        "choosing a classifier",
        "C[i][j] counts the rows of true class i that were predicted to be class j.",
        METRICS,
    ),
}
