"""The verdicts on one file, for a person or for an autograder."""

import json
import math
from dataclasses import asdict, dataclass

from twinlearn.course.homework.grading import Verdict

MOST_SHOWN = 300  # Characters of a student's answer.


@dataclass(frozen=True)
class Report:
    """A verdict on each exercise, and whatever went wrong while the file loaded."""

    file: str
    topic: str
    verdicts: list[Verdict]
    problems: list[str]

    @property
    def passed(self) -> int:
        """How many functions pass."""
        return sum(verdict.status == "pass" for verdict in self.verdicts)

    @property
    def total(self) -> int:
        """How many functions the homework has."""
        return len(self.verdicts)

    def as_json(self) -> str:
        """One line of strict JSON."""
        head = {"file": self.file, "topic": self.topic, "passed": self.passed, "total": self.total}
        functions = [
            {key: finite(value) for key, value in asdict(verdict).items()}
            for verdict in self.verdicts
        ]
        return json.dumps(head | {"problems": self.problems, "functions": functions})

    def as_text(self) -> str:
        """A line for each function, with the details under each failure."""
        width = max(len(verdict.function) for verdict in self.verdicts)
        lines = [f"While loading: {problem}" for problem in self.problems]
        for verdict in self.verdicts:
            lines.append(f"{verdict.equation:<10} {verdict.function:<{width}}  {verdict.status}")
            lines += [f"    {label:<9} {text}" for label, text in details(verdict)]
        lines.append(f"{self.file}: {self.passed} of {self.total} pass ({self.topic})")
        return "\n".join(map(printable, lines))


def details(verdict: Verdict) -> list[tuple[str, str]]:
    """What there is to say about a failure."""
    rows = []
    if verdict.input is not None:
        arguments = ", ".join(f"{name}={shown(value)}" for name, value in verdict.input.items())
        rows += [("input", arguments), ("expected", shown(verdict.expected))]
        if verdict.error is None:
            hint = " (is a return missing?)" * (verdict.actual is None)
            rows.append(("actual", shown(verdict.actual)[:MOST_SHOWN] + hint))
    if verdict.error is not None:
        rows.append(("error", verdict.error))
    if verdict.mistake is not None:
        rows.append(("mistake", f"{verdict.mistake}. {verdict.advice}"))
    return rows


def shown(value: object) -> str:
    """A value with enough digits to show any difference that fails."""
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(shown, value))}]"
    return f"{value + 0:.10g}" if isinstance(value, float) else repr(value)


def printable(line: str) -> str:
    """The line with control characters spelt out, so a student's text cannot redraw the report."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def finite(value: object) -> object:
    """The value with "inf", "-inf" and "nan" as text, because JSON has no such numbers."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
