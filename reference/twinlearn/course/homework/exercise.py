"""What a homework is made of: reference functions, inputs to try them on, and known mistakes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from twinlearn.course.homework.samples import Sample, samples

Arguments: TypeAlias = tuple[Any, ...]


class Mistake(NamedTuple):
    """A common error. `imitate(f, *args)` gives its answer, by varying the reference function f."""

    name: str
    advice: str
    imitate: Callable[..., Any]


class Case(NamedTuple):
    """One input. An extreme one is where the printed formula overflows or underflows."""

    args: Arguments
    extreme: bool


@dataclass(frozen=True)
class Exercise:
    """One function to write. It has as many of the reference's parameters as `inputs` fills."""

    function: Callable[..., Any]
    inputs: Callable[[Sample], Arguments]
    mistakes: Sequence[Mistake] = ()
    edges: Sequence[Arguments] = ()  # Inputs that must be tried, whatever is drawn.
    extremes: Sequence[Arguments] = ()
    note: str = ""  # What a student needs to know beyond the docstring.
    # Where answers can tie: `allows(answer, *args)` says whether this one is as good as any.
    allows: Callable[..., bool] | None = None

    @property
    def name(self) -> str:
        """The function's name, in the reference and in the exercise file."""
        return self.function.__name__

    def cases(self, seed: int = 0) -> list[Case]:
        """The inputs to try, smallest first, and the extreme ones last."""
        drawn = [*self.edges, *map(self.inputs, samples(f"{seed} {self.name}"))]
        distinct = {repr(args): args for args in drawn}.values()
        ordinary = [Case(args, False) for args in sorted(distinct, key=size)]
        return ordinary + [Case(args, True) for args in self.extremes]


class Homework(NamedTuple):
    """The exercises of one chapter."""

    chapter: int
    title: str
    conventions: str
    exercises: Sequence[Exercise]
    constants: str = ""  # Assignments that the docstrings' examples need.
    records: Sequence[type] = ()  # The reference's named tuples that an exercise returns.


def size(args: Arguments) -> tuple[int, float]:
    """How hard an input is to work by hand: how many numbers, and then how awkward."""
    values = list(numbers(args))
    return len(values), sum(abs(v) + (v < 0) / 2 + 2 * (v % 1 != 0) for v in values)


def numbers(value: object) -> Iterator[float]:
    """Every number in a nest of lists."""
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from numbers(item)
    elif isinstance(value, (int, float)):
        yield value
