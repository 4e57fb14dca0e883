"""The layout of `classification_report`. A twin's metrics supply the numbers."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

from twinlearn.core.checks import check_flag, check_number, check_whole
from twinlearn.core.inputs import as_labels, check_same_length
from twinlearn.core.specs.metrics import ZeroDivision
from twinlearn.core.types import Data, Label, Vector

Report: TypeAlias = str | dict[str, Any]

RATES = ("precision", "recall", "f1")
_HEADINGS = ("precision", "recall", "f1-score", "support")
_SUMMARIES = ("accuracy", "macro avg", "weighted avg")


def report_names(classes: list[Label], target_names: Data | None) -> list[str]:
    """What each class is called in the report."""
    names = classes if target_names is None else as_labels(target_names, "target_names")
    check_same_length(labels=len(classes), target_names=len(names))
    return list(map(str, names))


def quietly(zero_division: ZeroDivision) -> ZeroDivision:
    """A report shows what is undefined in its place, so it needs no warning as well."""
    return math.nan if isinstance(zero_division, str) and zero_division == "warn" else zero_division


def lay_out(
    names: list[str],
    support: list[int],
    rates: Mapping[str | None, list[Any]],
    accuracy: float,
    n: int,
    digits: int,
    output_dict: bool,
) -> Report:
    """The report. `rates` has the three `RATES` under None, "macro" and "weighted"."""
    check_whole("digits", digits, at_least=0)
    check_number("digits", digits, at_most=12)
    check_flag("output_dict", output_dict)
    rows = [(name, list(values)) for name, *values in zip(names, *rates[None], support)]
    means = [(f"{kind} avg", [*rates[kind], sum(support)]) for kind in ("macro", "weighted")]
    if output_dict:
        if len({*names, *_SUMMARIES}) < len(names) + len(_SUMMARIES):
            raise ValueError(f"Pass target_names that differ from each other and {_SUMMARIES}.")
        each, both = ({k: dict(zip(_HEADINGS, v)) for k, v in part} for part in (rows, means))
        return {**each, "accuracy": accuracy, **both}

    def cells(values: Vector) -> list[str]:
        # Rounding twice keeps the last bit of a sum from deciding the last digit.
        texts = [
            "undefined" if math.isnan(v) else f"{round(v, 13):.{digits}f}" for v in values[:-1]
        ]
        return [""] * (len(_HEADINGS) - len(values)) + texts + [str(values[-1])]

    blocks = [
        [("", list(_HEADINGS))],
        [(name if name.isprintable() else repr(name), cells(values)) for name, values in rows],
        [(name, cells(values)) for name, values in [("accuracy", [accuracy, n]), *means]],
    ]
    left = max(len(name) for block in blocks for name, _ in block)
    width = max(len(text) for block in blocks for _, texts in block for text in texts) + 1
    return "\n".join(
        "".join(
            f"{name:>{left}} {''.join(text.rjust(width) for text in texts)}\n"
            for name, texts in block
        )
        for block in blocks
    )
