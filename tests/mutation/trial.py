"""Runs the tests on a copy of the tree: once as it is, and then once for each mutant.

Every run is a fork of a process that has loaded the libraries but neither twin, so it starts at
once and imports the twins afresh. The first run notes which tests call which functions. A mutant
then faces only the tests that call its function, which can understate the score, never raise it.
"""

import cProfile
import os
import pickle
import resource
import signal
import sys
import threading
import time
import traceback
from collections import defaultdict
from importlib import import_module
from importlib.machinery import SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path

import pytest

from tests.mutation.mutants import PACKAGES, maths_paths

TESTS = (
    "tests/unit",
    "tests/differential",
    "tests/oracles",
    "docs/notes",
)  # And the modules' doctests.
# These test how the project is presented and laid out. Some of them read the source as text.
NOT_MATHS = "architecture check citations claims cli explain homework plot show site tables"
OPTIONS = ("-q", "-p", "no:cacheprovider")
LIBRARIES = ("numpy", "pandas", "hypothesis", "sklearn.ensemble", "statsmodels.api")

MEMORY = 4 << 30  # Bytes of address space, where the system enforces a limit.
SLOWDOWN, GRACE = 5, 2.0  # A test may take this many times its usual CPU time, plus these seconds.
STALLED = 120  # Seconds on the clock, for a test that waits without computing.

EXPECTED = (pytest.skip.Exception, pytest.xfail.Exception)
SURVIVED, FAILED, TIMED_OUT, CRASHED = "survived", "failed a test", "timed out", "crashed"
BROKEN = 70  # The exit status of a run that went wrong for a reason other than its mutant.


def enter(root):
    """Make the copy the one that this process and its children import."""
    for library in LIBRARIES:
        import_module(library)
    for name in [name for name in sys.modules if name.partition(".")[0] == "tests"]:
        del sys.modules[name]
    paths = [str(root), *(str((root / package).parent) for package in PACKAGES)]
    sys.path[:0] = paths
    os.environ |= {"PYTHONPATH": os.pathsep.join(paths), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    os.chdir(root)


def strays(root):
    """The project's modules that were imported from anywhere but the copy."""
    ours = {"tests", *(Path(package).name for package in PACKAGES)}
    modules = (m for name, m in list(sys.modules.items()) if name.partition(".")[0] in ours)
    files = (getattr(module, "__file__", None) for module in modules)
    return [file for file in files if file and not Path(file).is_relative_to(root)]


def fork(function, *arguments):
    """Call a function that returns an exit status, in a new process. Returns the process's id."""
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    status = BROKEN
    try:
        status = function(*arguments)
        sys.stdout.flush()
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(status)


def print_to(path):
    file = os.open(path, os.O_WRONLY | os.O_CREAT)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(file, stream.fileno())


class Survey:
    """A pytest plugin that notes each test's cost, and the tests that call each function."""

    def __init__(self, root):
        self.prefix = f"{root}/"
        self.seconds = {}
        self.callers = defaultdict(set)  # By (path, function), and by (path, "") for any of them.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        # The profiler is the quickest way to see every call, but may see only its own thread.
        called, profile = set(), cProfile.Profile(subcalls=False, builtins=False)
        threading.settrace(lambda frame, *_: called.add(frame.f_code))
        start = time.process_time()
        with profile:
            result = yield
        self.seconds[item.nodeid] = time.process_time() - start
        for code in called | {entry.code for entry in profile.getstats()}:
            if code.co_filename.startswith(self.prefix):
                path = code.co_filename.removeprefix(self.prefix)
                for function in (code.co_qualname.partition(".<locals>")[0], ""):
                    self.callers[path, function].add(item.nodeid)
        return result

    def plan(self, mutant):
        """Each file's tests for this mutant. Files with many such tests, and quick, come first."""
        tests = self.callers[mutant.path, mutant.function] or self.callers[mutant.path, ""]
        files = defaultdict(dict)
        for test in tests:
            files[test.partition("::")[0]][test] = self.seconds[test]

        def cost(file):
            seconds = files[file].values()
            return (0.05 + sum(seconds)) / len(seconds) ** 0.5, file

        return {file: files[file] for file in sorted(files, key=cost)}


def survey(root):
    """Run the tests with no mutant. Raises RuntimeError unless they pass, and on the copy."""
    found, notes, log = Survey(root), root / "survey.pickle", root / "survey.log"

    def run():
        print_to(log)
        skipped = [f"--ignore-glob=tests/unit/test_{name}*" for name in NOT_MATHS.split()]
        status = pytest.main(
            [*OPTIONS, "--tb=short", *skipped, *TESTS, *maths_paths(root)], [found]
        )
        notes.write_bytes(pickle.dumps((found.seconds, found.callers, strays(root))))
        return status

    if os.waitpid(fork(run), 0)[1]:
        print(log.read_text(encoding="utf-8"))
        raise RuntimeError("The tests fail with no bug planted. Fix them first.")
    found.seconds, found.callers, outside = pickle.loads(notes.read_bytes())
    if outside:
        raise RuntimeError(f"The tests imported {outside[0]}, which is not in the copy.")
    return found


class Planter(SourceFileLoader):
    """Imports the mutant in place of its module. No file changes, so workers share one copy."""

    def __init__(self, mutant):
        name = ".".join(Path(mutant.path).with_suffix("").parts[1:])
        super().__init__(name, str(mutant.root / mutant.path))
        self.source = mutant.source

    def find_spec(self, name, path, target=None):
        return spec_from_file_location(name, self.path, loader=self) if name == self.name else None

    def get_code(self, name):
        return self.source_to_code(self.source, self.path)


class Chosen:
    """A pytest plugin that runs the given tests, cheapest first, each against a timer."""

    def __init__(self, seconds):
        self.seconds, self.may_fail = seconds, False

    def pytest_collection_modifyitems(self, items):
        chosen = (item for item in items if item.nodeid in self.seconds)
        items[:] = sorted(chosen, key=lambda item: self.seconds[item.nodeid])

    def pytest_runtest_logstart(self, nodeid):
        allow(GRACE + SLOWDOWN * self.seconds[nodeid])

    def pytest_runtest_logfinish(self):
        allow(SLOWDOWN * GRACE)  # For collecting the next file.

    def pytest_runtest_makereport(self, call):
        # The first failure settles it, and pytest is slow to write one up.
        if call.excinfo and not call.excinfo.errisinstance(EXPECTED) and not self.may_fail:
            os._exit(pytest.ExitCode.TESTS_FAILED)

    def pytest_runtest_setup(self, item):
        self.may_fail = item.get_closest_marker("xfail") is not None


def allow(seconds):
    """Neither signal has a handler, so each ends the process even in the middle of a numpy call."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.alarm(STALLED)


def face(mutant, plan):
    """Plant the bug in this process and run its tests. Returns an exit status."""
    print_to(os.devnull)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    planter = Planter(mutant)
    sys.meta_path.insert(0, planter)
    allow(SLOWDOWN * GRACE)
    try:
        module = import_module(planter.name)
    except Exception:
        return pytest.ExitCode.TESTS_FAILED
    if module.__loader__ is not planter or strays(mutant.root):
        return BROKEN
    for file, seconds in plan.items():
        status = pytest.main([*OPTIONS, "-x", "--tb=no", file], [Chosen(seconds)])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            return status
    return pytest.ExitCode.OK


def verdict(mutant, status):
    code = os.waitstatus_to_exitcode(status)
    if code < 0:
        return TIMED_OUT if -code in (signal.SIGPROF, signal.SIGALRM) else CRASHED
    if code == pytest.ExitCode.OK:
        return SURVIVED
    if code in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.INTERRUPTED):  # While collecting.
        return FAILED
    raise RuntimeError(f"The tests could not be run (exit status {code}) on {mutant}")


def verdicts(mutants, found, workers):
    """Each mutant with its fate, as they finish."""
    waiting, running = list(reversed(mutants)), {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                mutant = waiting.pop()
                running[fork(face, mutant, found.plan(mutant))] = mutant
            pid, status = os.wait()
            if mutant := running.pop(pid, None):
                yield mutant, verdict(mutant, status)
    finally:
        for pid in running:
            os.kill(pid, signal.SIGKILL)
