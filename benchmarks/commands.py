"""Whole commands, by the clock: start-up, the catalogue on one and two workers, many claims."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.timing import ROOT, require, show

_MANY = 'from verify import *\nx = reals("x")\nall = [claim(x**2 + k >= 0) for k in range({})]\n'


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident memory of all its processes together


def run(*arguments: str | Path, watch: bool = True) -> Cost:
    """Each run is in an empty folder, so that no witness is remembered."""
    with TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("verify"), *arguments]
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        while watch and process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.1)
        require(process.wait() == 0, f"{command} failed")
        return Cost(time.perf_counter() - start, peak / 1e6)


def table() -> Iterator[list[str]]:
    yield ["Command", "Time", "Peak memory"]
    for arguments in (["--help"], ["check", "x^2 + 1 >= 2x"]):
        quick = median(run(*arguments, watch=False).seconds for _ in range(5))
        yield [f"`verify {' '.join(arguments)}`", show(quick), ""]
    papers = ROOT / "identities"
    main_job = [papers / "esmd" / f"{name}.py" for name in ("mirror_descent", "hyperbolic_entropy")]
    costs = {
        "Lemmas 1 to 5, Theorems 2 and 4, `--jobs 2`": run("run", *main_job, "--jobs", "2"),
        "The whole mirror descent paper, `--jobs 2`": run("run", papers / "esmd", "--jobs", "2"),
        "The catalogue, `--jobs 1`": (alone := run("run", papers, "--jobs", "1")),
        "The catalogue, `--jobs 2`": (together := run("run", papers, "--jobs", "2")),
    }
    for count in (10, 100, 1000):
        with TemporaryDirectory() as folder:
            Path(folder, "claims.py").write_text(_MANY.format(count), encoding="utf-8")
            costs[f"{count:,} small claims, `--jobs 2`"] = run("run", folder, "--jobs", "2")
    for name, cost in costs.items():
        yield [name, show(cost.seconds), f"{cost.megabytes:.0f} MB"]
    yield ["Speed-up with two workers", f"{alone.seconds / together.seconds:.2f}×", ""]
