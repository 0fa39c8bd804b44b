"""The geometry of an experiment's plots. The template turns it into SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from verify.report.pictures import LEFT, RIGHT, TOP, Tick, label, round_values, scale
from verify.results.experiments import Panel

HEIGHT, BOTTOM = 260, 218

Point = tuple[float, float]


class Trace(NamedTuple):
    name: str
    points: list[Point]
    band: list[Point]
    scattered: bool


class Plot(NamedTuple):
    traces: list[Trace]
    across: list[Tick]
    up: list[Tick]


class _Axis(NamedTuple):
    # None for a value that the axis cannot show.
    place: Callable[[float], float | None]
    ticks: list[Tick]


def _axis(values: Iterable[float], logarithmic: bool, start: float, end: float) -> _Axis:
    def stretched(value: float) -> float | None:
        if not math.isfinite(value) or (logarithmic and value <= 0):
            return None
        return math.log10(value) if logarithmic else value

    shown = [value for value in map(stretched, values) if value is not None] or [0]
    low, high = min(shown), max(shown)
    position = scale(low, high, start, end)
    marks = round_values(low, high, 1 if logarithmic else 0)
    if logarithmic and high - low < 2:
        decades = range(math.floor(low), math.ceil(high))
        finer = (decade + math.log10(digit) for decade in decades for digit in (1, 2, 5))
        marks = [mark for mark in finer if low <= mark <= high]
    return _Axis(
        lambda value: None if (at := stretched(value)) is None else position(at),
        [Tick(position(mark), label(10**mark if logarithmic else mark)) for mark in marks],
    )


def plot(panel: Panel) -> Plot:
    positions = (value for series in panel.series for value in series.across)
    heights = (value for series in panel.series for value in series.up + series.low + series.high)
    across = _axis(positions, panel.logarithmic_across, LEFT, RIGHT)
    up = _axis(heights, panel.logarithmic_up, BOTTOM, TOP)

    def placed(horizontal: Sequence[float], vertical: Sequence[float]) -> list[Point]:
        pairs = zip(map(across.place, horizontal), map(up.place, vertical), strict=False)
        return [(x, y) for x, y in pairs if x is not None and y is not None]

    traces = [
        Trace(
            series.name,
            placed(series.across, series.up),
            placed(series.across, series.low) + placed(series.across, series.high)[::-1],
            series.scattered,
        )
        for series in panel.series
    ]
    return Plot(traces, across.ticks, up.ticks)
