"""The geometry of the plots. The templates turn it into SVG."""

import math
from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from verify.refute.findings import MARGIN_EDGES, Profile

WIDTH, HEIGHT = 400, 170
LEFT, RIGHT, TOP, BOTTOM = 46, 388, 14, 136
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Tick(NamedTuple):
    position: float
    label: str


class Curve(NamedTuple):
    points: str
    # The stretches of the horizontal axis where the margin is negative, as (start, width).
    failing: list[tuple[float, float]]
    zero: float
    witness: float
    across: list[Tick]
    up: list[Tick]


class Bar(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    trials: int
    # The margin at its left edge.
    edge: str


def label(value: float) -> str:
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    if exponent:
        power = "10" + str(int(exponent)).translate(_RAISED)
        mantissa = mantissa[:-1] + power if mantissa in {"1", "-1"} else f"{mantissa}·{power}"
    return mantissa.replace("-", "−")


def scale(low: float, high: float, start: float, end: float) -> Callable[[float], float]:
    # Halved first, so that the span of two huge floats stays finite.
    span = high / 2 - low / 2
    return lambda value: round(start + (end - start) * ((value / 2 - low / 2) / (span or 1)), 1)


def round_values(low: float, high: float, least_step: float = 0) -> list[float]:
    rough = max(high / 6 - low / 6, least_step)
    if rough <= 1e-300 or high - low < 1e-2 * abs(high):
        return sorted({low, high})
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [k * step for k in range(math.ceil(low / step), math.floor(high / step) + 1)]


def curve(profile: Profile) -> Curve | None:
    """The margin along one variable; None if there is too little to draw."""
    if len(profile.points) < 2:
        return None
    values = [profile.witness_value, *(value for value, _ in profile.points)]
    logarithmic = profile.logarithmic and (min(values) > 0 or max(values) < 0)
    side = math.copysign(1, values[0])

    def stretched(value: float) -> float:
        return side * math.log10(abs(value)) if logarithmic else value

    points = sorted((stretched(value), margin) for value, margin in profile.points)
    low, high = min(map(stretched, values)), max(map(stretched, values))
    margins = [0, *(margin for _, margin in points)]
    across, up = scale(low, high, LEFT, RIGHT), scale(min(margins), max(margins), BOTTOM, TOP)
    failing = []
    for fails, run in groupby(points, key=lambda point: point[1] < 0):
        positions = [across(value) for value, _ in run]
        if fails:
            failing.append((positions[0] - 1, positions[-1] - positions[0] + 2))
    ticks = round_values(low, high, 1 if logarithmic and high - low > 2 else 0)
    return Curve(
        points=" ".join(f"{across(value)},{up(margin)}" for value, margin in points),
        failing=failing,
        zero=up(0),
        witness=across(stretched(profile.witness_value)),
        across=[
            Tick(across(t), label(side * 10 ** (side * t) if logarithmic else t)) for t in ticks
        ],
        up=[Tick(up(tick), label(tick)) for tick in round_values(min(margins), max(margins))],
    )


def bars(counts: tuple[int, ...]) -> list[Bar]:
    """The trials by margin. The first bar holds violations, and the second ties."""
    step, tallest = (WIDTH - 16) / len(counts), max(counts) or 1
    edges = ["", *(f"{edge:.0e}" if 0 < edge < 0.01 else f"{edge:g}" for edge in MARGIN_EDGES)]
    found = []
    for position, (count, edge) in enumerate(zip(counts, edges, strict=False)):
        height = round(max((BOTTOM - TOP - 6) * count / tallest, 1.5 if count else 0), 1)
        written = "10" + str(int(edge[2:])).translate(_RAISED) if "e" in edge else edge
        found.append(Bar(8 + position * step, BOTTOM - height, step, height, count, written))
    return found
