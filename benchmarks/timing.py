"""Timing and formatting that the benchmarks share."""

import runpy
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).parents[1]


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def typical(work: Callable[[int], object], repeats: int = 7) -> float:
    """The median CPU time of `work(1)`, `work(2)`, ..., once `work(0)` has loaded libraries."""
    work(0)
    return median(seconds(lambda k=k: work(k)) for k in range(1, repeats + 1))


def show(time_taken: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if time_taken >= size:
            return f"{time_taken / size:.3g} {unit}"
    return f"{time_taken / 1e-6:.3g} µs"


def ratio(peer: float, ours: float) -> str:
    return f"{peer / ours:.3g}× faster" if ours <= peer else f"{ours / peer:.2g}× slower"


def require(condition: object, complaint: str) -> None:
    """A wrong answer must not be timed as a right one."""
    if not condition:
        raise RuntimeError(complaint)


@cache
def paper(file: str) -> dict[str, Any]:
    return runpy.run_path(str(ROOT / "identities" / "esmd" / f"{file}.py"))
