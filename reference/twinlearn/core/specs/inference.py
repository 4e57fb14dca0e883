"""The records that inference returns, and how they print."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from twinlearn.core.checks import plain
from twinlearn.core.types import Label


class Layout(NamedTuple):
    """What the rows of a summary stand for."""

    terms: list[str]
    classes: list[Label]  # Each has a table of its own, against the pivot.
    pivot: Label
    has_intercept: bool


class Figures(NamedTuple):
    """The columns of a summary's table, as lists or as arrays."""

    coef: Any
    se: Any
    z: Any
    p: Any
    ci: Any
    odds_ratio: Any


class Goodness(NamedTuple):
    """How well a whole model fits (Eq. 5.4)."""

    log_likelihood: float
    deviance: float
    null_deviance: float
    aic: float
    bic: float
    pseudo_r2: float


class ChiSquared(NamedTuple):
    """The result of a test whose statistic follows χ² if the smaller model is right."""

    statistic: float
    df: int
    p: float


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A maximum likelihood fit in figures. Print it for a table.

    With two classes, `coef`, `se`, `z`, `p`, `odds_ratio` and `ci` have an entry for each term,
    the intercept first. With more, they have such a list for each of `classes`.
    """

    terms: list[str]
    classes: list[Label]
    pivot: Label
    n: int
    coef: Any
    se: Any
    z: Any
    p: Any
    ci: Any  # 95% intervals for `coef`, as (low, high).
    odds_ratio: Any
    log_likelihood: float
    deviance: float
    null_deviance: float
    aic: float
    bic: float
    pseudo_r2: float

    @property
    def n_weights(self) -> int:
        """How many weights were estimated."""
        return len(self.terms) * len(self.classes)

    def __repr__(self) -> str:
        width = max(map(len, self.terms))
        heads = ("coef", "se", "z", "p", "95% low", "95% high", "odds ratio")
        columns = [plain(c) for c in (self.coef, self.se, self.z, self.p, self.ci, self.odds_ratio)]
        lines = []
        for k, label in enumerate(self.classes):
            lines.append(f"Log-odds of {label!r} against {self.pivot!r}")
            lines.append(" " * width + "".join(f"{head:>12}" for head in heads))
            table = columns if len(self.classes) == 1 else [column[k] for column in columns]
            for term, coef, se, z, p, (low, high), ratio in zip(self.terms, *table):
                cells = "".join(f"{value:12.4g}" for value in (coef, se, z, p, low, high, ratio))
                lines.append(f"{term:<{width}}{cells}")
            lines.append("")
        lines.append(
            f"{self.n} rows, log-likelihood {self.log_likelihood:.2f}, "
            f"deviance {self.deviance:.2f} (null {self.null_deviance:.2f})"
        )
        lines.append(f"AIC {self.aic:.2f}, BIC {self.bic:.2f}, pseudo R² {self.pseudo_r2:.3f}")
        return "\n".join(lines)


def extra_weights(full: Summary, reduced: Summary) -> int:
    """How many more weights the full model has. It must be able to contain the reduced one."""
    if not (isinstance(full, Summary) and isinstance(reduced, Summary)):
        raise ValueError("Give the two models' summaries: full.summary() and reduced.summary().")
    if (full.n, {full.pivot, *full.classes}) != (reduced.n, {reduced.pivot, *reduced.classes}):
        raise ValueError("The two models must be fitted to the same rows and labels.")
    if full.n_weights <= reduced.n_weights or full.deviance > reduced.deviance * (1 + 1e-9):
        raise ValueError("The first model must have all the second's columns, and more.")
    return full.n_weights - reduced.n_weights


def no_maximum() -> ValueError:
    """The error for a calculation that needs a maximum likelihood fit where there is none."""
    return ValueError(
        "Separation: no finite weights maximise the likelihood. Drop the columns that separate."
    )


def check_several_classes(count: int) -> None:
    """Require labels that leave something to predict."""
    if count < 2:
        raise ValueError("y has only one class: give rows from two or more.")
