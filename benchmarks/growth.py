"""How time and memory grow with trials, dimension and horizon."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import verify as v
from benchmarks.timing import seconds, show
from benchmarks.trials import lemma_4, sample


def descent(horizon: int) -> None:
    m, curvature = v.dimensions("m"), v.positives("L")
    f, start = v.function("f", m), v.vectors("x", m)
    x = v.gradient_descent(f, step=1 / curvature, start=start)
    sample(v.claim(f(x[horizon]) <= f(start), given=[v.smooth(f, curvature), m == 2]), 0, 4096, 20)


def megabytes(work: Callable[[], None]) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def table() -> Iterator[list[str]]:
    yield ["Growing", "Size", "Time", "Peak allocation"]
    sample(lemma_4(8), 0, 100, 10)
    for name, sizes, work in [
        (
            "trials (and 20× as many draws)",
            (200, 2000, 20_000),
            lambda k: sample(lemma_4(8), 0, 20 * k, k),
        ),
        ("dimension (20 trials)", (10, 100, 1000), lambda k: sample(lemma_4(k), 0, 4096, 20)),
        ("horizon (20 trials)", (10, 100, 1000), descent),
    ]:
        for size in sizes:
            run = partial(work, size)
            yield [name, f"{size:,}", show(seconds(run)), f"{megabytes(run):.1f} MB"]
