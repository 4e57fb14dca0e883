"""Sharing long runs of numpy calls among threads. numpy lets go of the interpreter as it works."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from itertools import pairwise
from typing import TypeVar

from twinlearn_fast import arrays

T = TypeVar("T")

THREAD_VALUES = 2**20  # A thread is worth starting for a pass over this many values.
_LIMIT = os.environ.get("OMP_NUM_THREADS", "")  # BLAS obeys this too.
MOST_THREADS = int(_LIMIT) if _LIMIT.isdecimal() else min(os.cpu_count() or 1, 4)


def threads_for(values: int) -> int:
    """How many threads to use for this much work. More than a few would only wait their turn."""
    return max(1, min(values // THREAD_VALUES, MOST_THREADS))


def block_values(threads: int) -> int:
    """The size of a block. Threads need longer calls, or they queue for the interpreter."""
    return arrays.BLOCK_VALUES * (1 if threads == 1 else 4)


def in_blocks(work: Callable[[slice], T], n: int, width: int) -> list[T]:
    """Work on each block of n rows of `width` values, with threads if they are many."""
    threads = threads_for(n * width)
    size = max(1, block_values(threads) // width)
    spans = [slice(start, start + size) for start in range(0, n, size)]
    if threads == 1:
        return list(map(work, spans))
    parts = in_parts(lambda part: list(map(work, spans[part])), len(spans), threads)
    return [result for part in parts for result in part]


def in_parts(
    work: Callable[[slice], T], total: int, threads: int, largest: int | None = None
) -> list[T]:
    """Work on equal parts of range(total), none above `largest`, and as many for each thread."""
    threads = max(1, min(threads, total))
    if threads == 1 and largest is None:
        return [work(slice(0, total))]
    size = max(1, total if largest is None else largest)
    n_parts = min(total, -(-total // (size * threads)) * threads)
    parts = [slice(*ends) for ends in pairwise(total * i // n_parts for i in range(n_parts + 1))]
    if threads == 1:
        return list(map(work, parts))
    with ThreadPoolExecutor(threads) as pool:
        # Each part runs in a copy of the caller's context, which holds numpy's error settings.
        running = [pool.submit(copy_context().run, work, part) for part in parts]
        try:
            return [future.result() for future in running]
        finally:
            pool.shutdown(cancel_futures=True)
