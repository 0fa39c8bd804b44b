"""Locating the zeros and minima of landmarks in float64, along one variable at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from verify.language.operators import INTEGER_DOMAINS
from verify.refute.approximate.floats import Floats
from verify.refute.attacks.landmarks import Landmark, landmarks_of
from verify.refute.attacks.simple_points import simple_genes
from verify.refute.evaluate.arithmetic import Array
from verify.refute.examine import in_floats
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.draws import draw

_GRID, _PER_LINE, _ZOOM, _ZOOMS = 384, 4, 17, 18


class Spot(NamedTuple):
    """A zero or a minimum of a landmark, as a literal cell's genes, and the rows that moved."""

    landmark: Landmark
    genes: Array
    rows: tuple[int, ...]


def free_rows(cell: Cell, whole: bool) -> list[int]:
    steps = [step for step in cell.plan.steps if step.value is None and step.equation is None]
    spans = [
        cell.rows[s.variable] for s in steps if whole or s.variable.domain not in INTEGER_DOMAINS
    ]
    return [row for span in spans for row in range(span.start, span.stop)]


def locate(search: SearchState, cell: Cell, best: Array) -> list[Spot]:
    generator, landmarks = search.generator(6), landmarks_of(cell.instance)
    bounded = Cell(cell.plan, cell.sizes, cell.horizon)
    spread = bounded.float_values(draw(bounded, _GRID, generator, search.meter), search.meter)
    simple = cell.float_values(Floats().array(simple_genes(cell, 64, generator)), search.meter)
    plain = simple[:, in_floats.screen(cell, simple, search.meter).admissible & simple.all(axis=0)]
    bases = np.c_[plain[:, :1], plain[:, 7:8], best, spread[:, -1:]][
        :, : 1 if cell.entries == 1 else 4
    ]
    lines = []
    for row in free_rows(cell, whole=True):
        known = spread[row][np.isfinite(spread[row])]
        if len(known):
            middle = np.linspace(np.quantile(known, 0.15), np.quantile(known, 0.85), _GRID // 2)
            grid = np.unique(np.r_[known, middle])
            for base in bases.T:
                lines.append(
                    (row, np.where(np.arange(len(base))[:, None] == row, grid, base[:, None]))
                )
    if not landmarks or not lines:
        return []
    brackets = [
        bracket for row, line in lines for bracket in _dips(search, cell, landmarks, row, line)
    ]
    return _zoom(search, cell, landmarks, brackets) if brackets else []


def _heights(search: SearchState, cell: Cell, landmarks: list[Landmark], genes: Array) -> Array:
    """One row for each landmark, which is least at the places sought."""
    floats = Floats()
    with floats.active():
        scope = cell.scope(floats, genes, search.meter, cell.steps)
        rows = [
            np.broadcast_to(scope[landmark.expression], genes.shape[1]) for landmark in landmarks
        ]
    heights = [
        row if landmark.signed else abs(row) for landmark, row in zip(landmarks, rows, strict=True)
    ]
    return np.where(np.isfinite(heights), heights, np.inf)


def _dips(
    search: SearchState, cell: Cell, landmarks: list[Landmark], row: int, line: Array
) -> Iterator[tuple[int, int, Array, Array]]:
    """Each landmark's local minima on the line: its number, the row, and the two neighbours."""
    for number, heights in enumerate(_heights(search, cell, landmarks, line)):
        before, here, after = heights[:-2], heights[1:-1], heights[2:]
        with np.errstate(all="ignore"):
            # A dip no deeper than rounding is noise.
            deep = np.minimum(np.maximum(before, after), 1e300) - here > 1e-11 * abs(here)
        places = np.flatnonzero((here < before) & (here <= after) & deep)
        moderate = np.argsort(abs(np.log(abs(line[row, places + 1]) + 1e-3)), kind="stable")
        lowest = np.argsort(here[places], kind="stable")
        for place in places[list(dict.fromkeys([*lowest[:1], *moderate]))[:_PER_LINE]]:
            yield number, row, line[:, place], line[:, place + 2]


def _zoom(
    search: SearchState,
    cell: Cell,
    landmarks: list[Landmark],
    brackets: list[tuple[int, int, Array, Array]],
) -> list[Spot]:
    numbers, rows, lows, highs = (np.array(part) for part in zip(*brackets, strict=True))
    lows, highs, each = lows.T, highs.T, np.arange(len(brackets))
    shares = np.linspace(0, 1, _ZOOM)
    for _ in range(_ZOOMS):
        points = lows[..., None] + (highs - lows)[..., None] * shares
        heights = _heights(search, cell, landmarks, points.reshape(len(points), -1))
        least = heights.reshape(len(landmarks), -1, _ZOOM)[numbers, each].argmin(axis=1)
        lows = points[:, each, np.maximum(least - 1, 0)]
        highs = points[:, each, np.minimum(least + 1, _ZOOM - 1)]
    found = cell.float_values(points[:, each, least], search.meter)
    spots = {
        (number, *(f"{x:.9g}" for x in genes)): Spot(landmarks[number], genes[:, None], (int(row),))
        for number, row, genes in zip(numbers, rows, found.T, strict=True)
        if np.isfinite(genes).all()
    }
    return sorted(spots.values(), key=lambda spot: landmarks.index(spot.landmark))
