"""Running a student's file in a subprocess, and again without whatever hung it or ended it."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from twinlearn.course.homework.exercise import Arguments

WORKER = Path(__file__).with_name("worker.py")
GRACE = 10.0  # Seconds on the clock, beyond twice the time limit, for code that waits or is queued.
MOST_SKIPPED = 5  # Top-level statements that may hang or end Python before the file is given up.


class Outcome(NamedTuple):
    """What one call gave."""

    value: Any = None
    error: str | None = None
    blank: bool = False  # The error is the exercise's own NotImplementedError.


@dataclass
class Run:
    """What a file did."""

    # For each function, its outcomes on lists and then, if the file uses numpy, on arrays.
    attempts: dict[str, list[list[Outcome]]] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # Why a function could not be defined.
    problems: list[str] = field(default_factory=list)  # What went wrong while the file loaded.

    def note(self, problem: str) -> None:
        """Record a problem once, however often the file is loaded."""
        if problem not in self.problems:
            self.problems.append(problem)


def run_file(
    source: str, cases: dict[str, list[Arguments]], time_limit: float, allow_twinlearn: bool
) -> Run:
    """Call each named function of the source on each of its inputs."""
    run, waiting = Run(), dict(cases)
    skip: list[int] = []
    job = {
        "source": source,
        "cases": waiting,
        "skip": skip,
        "time_limit": time_limit,
        "allow_twinlearn": allow_twinlearn,
    }
    while waiting:
        events = run_worker(job, patience=2 * time_limit + GRACE)
        step = record(events, run)
        if "finished" in step:
            break
        timed_out = any("timeout" in event for event in events)
        why = f"did not finish in {time_limit:g} s" if timed_out else "ended or crashed Python"
        for name in run.attempts:
            waiting.pop(name, None)
        if "function" in step:
            for attempt in run.attempts[step["function"]][-1:]:
                attempt.append(Outcome(error=why))
        elif "line" in step and len(skip) < MOST_SKIPPED:
            skip.append(step["line"])
            run.note(f"line {step['line']} {why}, and was skipped")
        else:
            run.broken |= dict.fromkeys(waiting, f"the file {why} while loading")
            break
    return run


def record(events: list[dict[str, Any]], run: Run) -> dict[str, Any]:
    """Add a worker's events to the run, and return the last step that it began."""
    step: dict[str, Any] = {}
    attempts: list[list[Outcome]] = [[]]
    for event in events:
        match event:
            case {"line": int()} | {"finished": True}:
                step = event
            case {"function": str(name)}:
                step, attempts = event, []
                run.attempts[name] = attempts
            case {"attempt": _}:
                attempts.append([])
            case {"value": value}:
                attempts[-1].append(Outcome(value))
            case {"error": str(error), "blank": bool(blank)}:
                attempts[-1].append(Outcome(None, error, blank))
            case {"problem": str(problem), "defines": name}:
                run.note(problem)
                if name:
                    run.broken[name] = problem
    return step


def run_worker(job: dict[str, Any], patience: float) -> list[dict[str, Any]]:
    """The events of one subprocess, which runs in an empty folder with no input or output."""
    with TemporaryDirectory(prefix="twinlearn-", ignore_cleanup_errors=True) as folder:
        job_path, log, home = (Path(folder, name) for name in ("job.json", "log", "home"))
        job_path.write_text(json.dumps(job | {"patience": patience}), "utf-8")
        home.mkdir()
        with log.open("w+b") as events:
            process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", WORKER, job_path, log],
                cwd=home,
                # The idle threads of numpy's libraries would count against the time limit.
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            try:
                ended = wait(process, events.fileno(), patience)
            finally:
                process.kill()
                process.wait()
            *lines, _unfinished = events.read().split(b"\n")
    return [json.loads(line) for line in lines] + [{"timeout": True}] * (not ended)


def wait(process: subprocess.Popen[bytes], log: int, patience: float) -> bool:
    """Whether the process ends before its log falls silent.

    The worker keeps its own time, but cannot interrupt one long operation such as 9**9**9.
    """
    size, since = 0, time.monotonic()
    while time.monotonic() - since < patience:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
            return True
        if (now := os.fstat(log).st_size) != size:
            size, since = now, time.monotonic()
    return False
