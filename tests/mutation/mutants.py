"""The bugs that cosmic-ray can plant in the twins' mathematics, and those judged harmless."""

import tomllib
from collections import Counter
from dataclasses import dataclass
from difflib import ndiff
from functools import cached_property
from pathlib import Path

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

from tests.sources import GLUE

PACKAGES = ("reference/twinlearn", "fast/twinlearn_fast")
BITWISE = {"LShift", "RShift", "BitOr", "BitAnd", "BitXor"}
# No operator changes these leaves, and they are most of a file.
INERT = {*"()[]{},.:=", "name", "string", "newline"}


def plausible(name):
    """`x << y` for `x + y` is a TypeError that any test catches, and would flatter the score."""
    kind, *swap = name.removeprefix("core/").split("_")
    if kind == "ReplaceBinaryOperator":
        return (swap[0] in BITWISE) == (swap[1] in BITWISE)
    if kind == "ReplaceComparisonOperator":
        return swap[0].startswith("Is") == swap[1].startswith("Is")
    return not kind.startswith("Variable")  # These two must be told which variables to swap.


OPERATORS = {name: get_operator(name)() for name in sorted(operator_names()) if plausible(name)}


@dataclass
class Mutant:
    root: Path
    path: str  # From the root.
    function: str  # The outermost one, as `name` or `Class.name`. Empty outside any.
    line: int
    operator: str
    occurrence: int

    @cached_property
    def original(self):
        return (self.root / self.path).read_text(encoding="utf-8")

    @cached_property
    def source(self):
        return mutate_code(self.original, OPERATORS[self.operator], self.occurrence)

    @cached_property
    def change(self):
        """The text taken out and the text put in."""
        lines = list(ndiff(self.original.splitlines(), self.source.splitlines()))
        return tuple(" ".join(x[2:].strip() for x in lines if x[0] == sign) for sign in "-+")

    def __str__(self):
        before, after = self.change
        return f"{self.path}:{self.line} {self.function}\n  - {before}\n  + {after}"


def in_annotation(node):
    while node.parent:
        before = node.get_previous_sibling()
        if before == "->" or (before == ":" and node.parent.type in ("tfpdef", "annassign")):
            return True
        node = node.parent
    return False


def function_of(node):
    names = []
    while node := node.search_ancestor("funcdef", "classdef"):
        if node.type == "funcdef":
            names = [node.name.value]
        elif names:
            names.insert(0, node.name.value)
    return ".".join(names)


def mutants_of(root, path):
    seen = Counter()
    for node in ast_nodes(get_ast((root / path).read_text(encoding="utf-8"))):
        if (node.value if node.type == "operator" else node.type) in INERT:
            continue
        for name, operator in OPERATORS.items():
            for (line, _), _ in operator.mutation_positions(node):
                if not in_annotation(node):
                    yield Mutant(root, path, function_of(node), line, name, seen[name])
                seen[name] += 1


def maths_paths(root):
    paths = (path for package in PACKAGES for path in sorted((root / package).glob("*.py")))
    return [path.relative_to(root).as_posix() for path in paths if path.stem not in GLUE]


def squeezed(code):
    """Code without its comment or spaces, so that neither is part of a key."""
    return "".join(code.split("  # ")[0].split())


def knobs(entry):
    return [squeezed(name) for name in entry.get("knobs", ())]


class Equivalents:
    """The entries of equivalent.toml, whose header gives the format."""

    def __init__(self, root):
        text = (root / "tests/mutation/equivalent.toml").read_text(encoding="utf-8")
        self.root, self.entries = root, tomllib.loads(text)

    def __contains__(self, mutant):
        before, after = map(squeezed, mutant.change)
        for entry in self.entries.get(mutant.path, ()):
            if "knobs" in entry:
                if not mutant.function and before.partition("=")[0] in knobs(entry):
                    return True
                continue
            was = squeezed(entry["was"])
            if entry.get("in", "") != mutant.function or was not in before:
                continue
            if "now" not in entry:
                # Any change will do, provided that it falls inside the quoted code.
                head, _, tail = before.partition(was)
                if after.startswith(head) and after.endswith(tail):
                    return True
            elif after in (before.replace(was, squeezed(now), 1) for now in entry["now"]):
                return True
        return False

    def stale(self):
        """The entries whose code is gone."""
        for path, entries in self.entries.items():
            file = self.root / path
            lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
            for entry in entries:
                for code in knobs(entry) or [squeezed(entry["was"])]:
                    if not any(code in squeezed(line) for line in lines):
                        yield f"{path}: {code}"
