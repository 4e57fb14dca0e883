"""The subprocess that runs a student's file: `python worker.py JOB LOG`.

It is told the inputs and never the answers, and imports nothing from twinlearn. Before each step
it writes what it is about to do, so that if it dies, the log says which line or function to blame.
"""

import ast
import json
import os
import re
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from itertools import count
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

FILENAME = "<homework>"
MOST_VALUES = 2000  # No right answer comes near this size.
MOST_TEXT = 200


class Borrowed(BaseException):
    """A call to twinlearn. It is no Exception, so that `except Exception` does not hide it."""


class StandIn(ModuleType):
    """Any module or name in twinlearn. Importing it does no harm, and calling it fails."""

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise Borrowed(self.__name__)


class StandInImporter(MetaPathFinder, Loader):
    """Answers every import of either twin with a stand-in."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        ours = name.partition(".")[0] in ("twinlearn", "twinlearn_fast")
        return ModuleSpec(name, self, is_package=True) if ours else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code to run."""


class Log:
    """Events for the checker, one JSON object a line, and the clock of the current step."""

    def __init__(self, path: str, time_limit: float, patience: float) -> None:
        self.file = os.open(path, os.O_WRONLY | os.O_APPEND)
        self.time_limit, self.patience = time_limit, patience
        self.started = time.process_time(), time.monotonic()

    def write(self, **event: object) -> None:
        os.write(self.file, json.dumps(event).encode() + b"\n")

    def begin(self, **step: object) -> None:
        self.started = time.process_time(), time.monotonic()
        self.write(**step)

    def watch(self) -> NoReturn:
        """End the process when a step overruns. Processor time is fair on a busy machine."""
        while True:
            time.sleep(0.02)
            cpu, wall = self.started
            if time.process_time() - cpu > self.time_limit or (
                time.monotonic() - wall > self.patience
            ):
                self.write(timeout=True)
                os._exit(1)


def blocks(source: str) -> Iterator[str]:
    """The source cut before each function, with blank lines in front to keep the numbering."""
    starts = [match.start() for match in re.finditer(r"^(?:@.*\n)*def ", source, re.M)]
    for start, end in zip([0, *starts], [*starts, None]):
        yield "\n" * source.count("\n", 0, start) + source[start:end]


def statements(source: str, log: Log) -> list[ast.stmt]:
    """The top-level statements. A syntax error costs only the function that it is in."""
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        found = []
    for block in blocks(source):
        try:
            found += ast.parse(block).body
        except (SyntaxError, ValueError) as error:
            name = re.search(r"^def +(\w+)", block, re.M)
            log.write(problem=describe(error), defines=name and name[1])
    return found


def load(source: str, skip: list[int], log: Log) -> dict[str, Any]:
    """The file's names. Statements run one by one, so that one that fails stops no other."""
    module = sys.modules["homework"] = ModuleType("homework")
    flags = 0
    for node in statements(source, log):
        if node.lineno not in skip:
            log.begin(line=node.lineno)
            try:
                code = compile(ast.Module([node], []), FILENAME, "exec", flags)
                if isinstance(node, ast.ImportFrom) and node.module == "__future__":
                    flags |= code.co_flags
                exec(code, vars(module))
            except BaseException as error:
                log.write(problem=describe(error), defines=getattr(node, "name", None))
    return vars(module)


def frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The calls in the student's file that led to an error, outermost first."""
    return [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILENAME]


def describe(error: BaseException) -> str:
    """An error and its place, in one line."""
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg} (line {error.lineno})"
    if isinstance(error, Borrowed):
        what = f"calls {error}, which is twinlearn's own answer"
    elif isinstance(error, SystemExit):
        what = "calls exit"
    else:
        what = traceback.format_exception_only(error)[0].strip()
    for frame in frames(error)[-1:]:
        inside = "" if frame.name.startswith("<") else f", in {frame.name}"
        return f"{what[:MOST_TEXT]} (line {frame.lineno}{inside})"
    return what[:MOST_TEXT]


def plain(value: Any, seen: Iterator[int]) -> object:
    """An answer as numbers, text and lists, whatever held it."""
    if next(seen) > MOST_VALUES:
        raise ValueError(f"the answer has over {MOST_VALUES} values")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or (isinstance(value, int) and abs(value) < 2**63):
        return value
    if isinstance(value, (Real, Decimal)):
        return float(value)
    if isinstance(value, (Sequence, Iterator)) and not isinstance(value, str):
        return [plain(item, seen) for item in value]
    return (value if isinstance(value, str) else repr(value))[:MOST_TEXT]


def as_array(value: object) -> object:
    """A list as a numpy array, or as a list of arrays if its items differ in length."""
    if not isinstance(value, list):
        return value
    try:
        return sys.modules["numpy"].array(value)
    except ValueError:
        return [as_array(item) for item in value]


def call(function: Callable[..., object], args: list[object]) -> dict[str, object]:
    """What one call gives: a value, or an error."""
    try:
        return {"value": plain(function(*args), count())}
    except BaseException as error:
        blank = isinstance(error, NotImplementedError) and len(frames(error)) == 1
        return {"error": describe(error), "blank": blank}


def main(job_path: str, log_path: str) -> NoReturn:
    """Load the file, and call each function on each of its inputs."""
    job = json.loads(Path(job_path).read_text("utf-8"))
    log = Log(log_path, job["time_limit"], job["patience"])
    threading.Thread(target=log.watch, daemon=True).start()
    if not job["allow_twinlearn"]:
        sys.meta_path.insert(0, StandInImporter())
    names = load(job["source"], job["skip"], log)
    for name, cases in job["cases"].items():
        log.begin(function=name)
        if name not in names:
            continue
        log.write(attempt="lists")
        for args in json.loads(json.dumps(cases)):  # A copy, which the function is free to change.
            log.write(**call(names[name], args))
        if "numpy" in sys.modules:
            log.write(attempt="arrays")
            for args in cases:
                log.write(**call(names[name], [as_array(arg) for arg in args]))
    log.write(finished=True)
    os._exit(0)  # Without waiting for any thread or exit handler that the file has left.


if __name__ == "__main__":
    main(*sys.argv[1:])
