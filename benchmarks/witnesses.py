"""Finding a counterexample from cold on ten seeds, beside plain Hypothesis."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from statistics import median
from unittest import mock

from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable

from benchmarks.timing import paper, show
from verify.language.claims import Claim
from verify.refute import search
from verify.refute.findings import Options

SEEDS = range(10)
_REAL, _POSITIVE = st.floats(-1e6, 1e6), st.floats(1e-6, 1e6)
_SHARE = st.floats(1e-6, 1, exclude_max=True)


class Violated(Exception):  # noqa: N818
    pass


def divergence(target: float, point: float, width: float) -> float:
    slope = math.asinh(target / width) - math.asinh(point / width)
    return target * slope - math.hypot(target, width) + math.hypot(point, width)


def largest_width(target: float) -> float:
    assume(abs(target) > 1e-6)
    return min(abs(target), 1) / (3 * math.e**2)


def lemma_4(target: float, share: float) -> bool:
    width = share * largest_width(target)
    return divergence(target, 0, width) <= abs(target) * math.log(3 / width)


def lemma_5(target: float, point: float, share: float) -> bool:
    width = share * largest_width(target)
    assume(divergence(target, point, width) <= 2 * divergence(target, 0, width))
    return abs(point) <= 6 * abs(target) * math.log(3 / width)


def theorem_2(z: float, y: float, start: float, target: float, share: float, aim: float) -> bool:
    assume(abs(z) > 1e-6)
    step, point = share / (2 * z * z), start
    bound = ((target - start) ** 2 / 2 + step * (z * target - y) ** 2) / (step * aim)
    for _ in range(min(int(bound), 1000) + 1):
        if (z * point - y) ** 2 - (z * target - y) ** 2 + (z * (point - target)) ** 2 <= aim:
            return True
        point -= step * 2 * z * (z * point - y)
    return bound > 1000


def hypothesis_finds(holds: Callable[..., bool], inputs: tuple, number: int) -> bool:
    """One dimension, in floats, with the hypotheses built in by hand: 1,000 examples."""

    @seed(number)
    @settings(
        max_examples=1000,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.tuples(*inputs))
    def attempt(values: tuple) -> None:
        if not holds(*values):
            raise Violated

    with contextlib.suppress(Unsatisfiable):
        try:
            attempt()
        except Violated:
            return True
    return False


def hunt(stated: Claim, number: int) -> tuple[bool, float, float]:
    """Whether it was refuted, the time until shrinking began, and the time in all."""
    marks, shrink = [time.process_time()], search.shrink

    def noting_the_time(*arguments: object) -> None:
        marks.append(time.process_time())
        shrink(*arguments)

    with mock.patch.object(search, "shrink", noting_the_time):
        found = search.search(stated, Options(seed=number, trials=0, cold=True))
    return found.outcome == "refuted", marks[1] - marks[0], time.process_time() - marks[0]


def table() -> Iterator[list[str]]:
    yield [
        "Claim",
        "Ours, certified",
        "First witness",
        "Shrunk and surveyed",
        "Hypothesis, uncertified",
    ]
    for file, name, holds, inputs in [
        ("mirror_descent", "theorem_2", theorem_2, (*[_REAL] * 4, _SHARE, _POSITIVE)),
        ("hyperbolic_entropy", "lemma_4_upper", lemma_4, (_REAL, _SHARE)),
        ("hyperbolic_entropy", "lemma_5", lemma_5, (_REAL, _REAL, _SHARE)),
    ]:
        runs = [hunt(paper(file)[name], number) for number in SEEDS]
        refuted, first, whole = zip(*runs, strict=True)
        theirs = sum(hypothesis_finds(holds, inputs, number) for number in SEEDS)
        counts = f"{sum(refuted)} of 10", f"{theirs} of 10"
        yield [name, counts[0], show(median(first)), show(median(whole)), counts[1]]
