"""Finding failures too small, too narrow or too far out for sampling to hit.

Along each variable, through a few base points, the zeros and minima of the statement's features
are located, first in float64 and then to a hundred digits. Rationals at and beside each of them,
at every scale, are then decided exactly. So are points absurdly near to, and far from, each bound.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.enclosure import real
from verify.language.operators import INTEGER_DOMAINS
from verify.refute.attacks.descent import Lead
from verify.refute.attacks.features import Feature, features_of
from verify.refute.attacks.hunt import Hunt
from verify.refute.attacks.polishing import polish
from verify.refute.attacks.simple_points import simple_genes
from verify.refute.certify import judging
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, Floats
from verify.refute.evaluate.exact import Lenient
from verify.refute.sample import screening
from verify.refute.sample.cells import Cell, exact_genes
from verify.refute.sample.rationals import simplest_near, to_digits

_GRID, _PER_LINE, _ZOOM, _ZOOMS, _MOST_POLISHED = 384, 4, 17, 18, 16
# Powers of ten: how near a rational is sought, and how far a gene is pushed.
_NEAR, _NEARER = (1, 2, 3, 5, 7, 10, 13), (18, 25, 35, 50, 70, 100)
_FAR = (5, 14, 35, 70, 150, 450, 1500)
_FAR_BITS, _TIE_BITS, _MOST_SPOTS = 640, 512, 32
_MOST_IN_VALLEY, _VALLEY_ENDS = 3, (1e3, 1e35, 1e-35)
_MODERATE, _BLUR = 1e-6, Fraction(1, 10**95)
_WORK_TO_LOCATE, _WORK_TO_POLISH, _WORK_FAR_OUT = 2e5, 3e5, 1.5e5
_IRRATIONAL = (
    "Near {} the claim seems to fail at one irrational point, by a tie or a pole. "
    "A witness must be rational, so this is not certified."
)


class _Spot(NamedTuple):
    """A zero or a minimum of a feature, as a literal cell's genes, and the rows that moved."""

    feature: Feature
    genes: Array
    rows: tuple[int, ...]


def pinpoint(hunt: Hunt, leads: Sequence[Lead]) -> None:
    """`leads` are the most promising points so far, the best first."""
    small = [lead for lead in leads if lead.cell.is_small]
    if not small:
        return
    cell = min((cell for cell, _ in small), key=lambda cell: cell.entries)
    alike = [lead for lead in small if lead.cell.has_genes_of(cell)]
    best = np.hstack([own.float_values(genes[:, :1], hunt.meter) for own, genes in alike[:2]])
    spots: list[_Spot] = []
    with hunt.meter.allowance(_WORK_TO_LOCATE * hunt.scale):
        spots = _locate(hunt, cell.as_literal, best[:, np.isfinite(best).all(axis=0)])
        if near := [
            _rationals(spot, exact_genes(spot.genes), _NEAR) for spot in spots[:_MOST_SPOTS]
        ]:
            genes = _simplest_first(np.concatenate(near, axis=1))
            hunt.examine(cell.as_literal, genes, until_settled=True)
    with hunt.meter.allowance(_WORK_FAR_OUT * hunt.scale):
        _go_far_out(hunt, Cell(cell.plan, cell.sizes, cell.horizon), alike)
    with hunt.meter.allowance(_WORK_TO_POLISH * hunt.scale):
        _go_deep(hunt, cell.as_literal, spots, best)


def _free_rows(cell: Cell, whole: bool) -> list[int]:
    steps = [step for step in cell.plan.steps if step.value is None and step.equation is None]
    spans = [
        cell.rows[s.variable] for s in steps if whole or s.variable.domain not in INTEGER_DOMAINS
    ]
    return [row for span in spans for row in range(span.start, span.stop)]


def _locate(hunt: Hunt, cell: Cell, best: Array) -> list[_Spot]:
    generator, features = hunt.generator(6), features_of(cell.instance)
    bounded = Cell(cell.plan, cell.sizes, cell.horizon)
    spread = bounded.float_values(screening.draw(bounded, _GRID, generator, hunt.meter), hunt.meter)
    simple = cell.float_values(Floats().array(simple_genes(cell, 64, generator)), hunt.meter)
    plain = simple[:, screening.screen(cell, simple, hunt.meter).admissible & simple.all(axis=0)]
    bases = np.c_[plain[:, :1], plain[:, 7:8], best, spread[:, -1:]][
        :, : 1 if cell.entries == 1 else 4
    ]
    lines = []
    for row in _free_rows(cell, whole=True):
        known = spread[row][np.isfinite(spread[row])]
        if len(known):
            middle = np.linspace(np.quantile(known, 0.15), np.quantile(known, 0.85), _GRID // 2)
            grid = np.unique(np.r_[known, middle])
            for base in bases.T:
                lines.append(
                    (row, np.where(np.arange(len(base))[:, None] == row, grid, base[:, None]))
                )
    if not features or not lines:
        return []
    brackets = [
        bracket for row, line in lines for bracket in _dips(hunt, cell, features, row, line)
    ]
    return _zoom(hunt, cell, features, brackets) if brackets else []


def _heights(hunt: Hunt, cell: Cell, features: list[Feature], genes: Array) -> Array:
    """One row for each feature, which is least at the places sought."""
    floats = Floats()
    with floats.active():
        scope = cell.scope(floats, genes, hunt.meter, cell.steps)
        rows = [np.broadcast_to(scope[feature.expression], genes.shape[1]) for feature in features]
    heights = [
        row if feature.signed else abs(row) for feature, row in zip(features, rows, strict=True)
    ]
    return np.where(np.isfinite(heights), heights, np.inf)


def _dips(
    hunt: Hunt, cell: Cell, features: list[Feature], row: int, line: Array
) -> Iterator[tuple[int, int, Array, Array]]:
    """Each feature's local minima on the line: its number, the row, and the two neighbours."""
    for number, heights in enumerate(_heights(hunt, cell, features, line)):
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
    hunt: Hunt, cell: Cell, features: list[Feature], brackets: list[tuple[int, int, Array, Array]]
) -> list[_Spot]:
    numbers, rows, lows, highs = (np.array(part) for part in zip(*brackets, strict=True))
    lows, highs, each = lows.T, highs.T, np.arange(len(brackets))
    shares = np.linspace(0, 1, _ZOOM)
    for _ in range(_ZOOMS):
        points = lows[..., None] + (highs - lows)[..., None] * shares
        heights = _heights(hunt, cell, features, points.reshape(len(points), -1))
        least = heights.reshape(len(features), -1, _ZOOM)[numbers, each].argmin(axis=1)
        lows = points[:, each, np.maximum(least - 1, 0)]
        highs = points[:, each, np.minimum(least + 1, _ZOOM - 1)]
    found = cell.float_values(points[:, each, least], hunt.meter)
    spots = {
        (number, *(f"{x:.9g}" for x in genes)): _Spot(features[number], genes[:, None], (int(row),))
        for number, row, genes in zip(numbers, rows, found.T, strict=True)
        if np.isfinite(genes).all()
    }
    return sorted(spots.values(), key=lambda spot: features.index(spot.feature))


def _rationals(spot: _Spot, exact: Array, scales: Sequence[int]) -> Array:
    """Short rationals near the point, and for one moving row also a step to either side."""
    columns = []
    for scale in scales:
        near = exact.copy()
        for row in spot.rows:
            reach = Fraction(min(abs(exact[row, 0]), 1) or 1, 10**scale)
            near[row, 0] = simplest_near(exact[row, 0], reach)
        columns.append(near)
        for side in (-1, 1) if len(spot.rows) == 1 else ():
            columns.append(near.copy())
            columns[-1][row, 0] += side * 2 * to_digits(reach, 1)
    return np.concatenate(columns, axis=1)


def _simplest_first(genes: Array) -> Array:
    distinct = dict.fromkeys(map(tuple, genes.T))
    ordered = sorted(
        distinct, key=lambda column: sum((x.numerator * x.denominator).bit_length() for x in column)
    )
    return np.array(ordered, object).T


def _go_deep(hunt: Hunt, cell: Cell, spots: list[_Spot], best: Array) -> None:
    rows = tuple(_free_rows(cell, whole=False))
    features = features_of(cell.instance)
    everywhere = [_Spot(feature, best[:, :1], rows) for feature in features if len(rows) > 1]
    along = [spot for spot in spots if set(spot.rows) <= set(rows)]
    # Each feature's first spot comes before any feature's second.
    ranks = [
        [other.feature for other in along[:k]].count(spot.feature) for k, spot in enumerate(along)
    ]
    along = [along[k] for k in np.argsort(ranks, kind="stable")]
    seen = set()
    ordered = (everywhere[:1] + along[:4] + everywhere[1:4] + along[4:])[:_MOST_POLISHED]
    ordered += _down_valleys(everywhere[0]) if everywhere else ()
    for spot in ordered:
        if hunt.settled or not np.isfinite(spot.genes).all():
            continue
        exact = polish(cell, spot.feature, exact_genes(spot.genes), spot.rows, hunt.meter)
        scales = _NEARER if len(spot.rows) == 1 else _NEAR + _NEARER
        columns = [
            c for c in dict.fromkeys(map(tuple, _rationals(spot, exact, scales).T)) if c not in seen
        ]
        seen.update(columns)
        if columns:
            hunt.examine(cell, np.array(columns, object).T, until_settled=True)
        if hunt.catch is None:
            _warn_of_irrational_failure(hunt, cell, exact, spot.rows)


def _down_valleys(spot: _Spot) -> Iterator[_Spot]:
    """An infimum that is not attained lies where one entry is extreme and the others follow it."""
    for row in spot.rows if len(spot.rows) <= _MOST_IN_VALLEY else ():
        for size in _VALLEY_ENDS:
            genes = spot.genes.copy()
            genes[row] = np.copysign(size, genes[row])
            yield _Spot(spot.feature, genes, tuple(other for other in spot.rows if other != row))


def _warn_of_irrational_failure(hunt: Hunt, cell: Cell, exact: Array, rows: Sequence[int]) -> None:
    """A tie in a strict relation, or a pole, at an irrational point can have no witness."""
    sizes, arithmetic = [abs(exact[row, 0]) for row in rows], Lenient(_TIE_BITS)
    rational = all(simplest_near(size, _BLUR).denominator < 10**30 for size in sizes)
    moderate = all(size > _MODERATE for size in sizes) and abs(exact).max() < 1 / _MODERATE
    if rational or not moderate:
        return
    with arithmetic.active():
        scope = cell.scope(arithmetic, exact, hunt.meter, cell.steps)
        blur = real.between(*(real.rational(1 + side * _BLUR) for side in (-1, 1)))
        moved = [
            v for v, span in cell.rows.items() if any(span.start <= r < span.stop for r in rows)
        ]
        inside = (judging.admissibility(scope, cell.instance).margin > _MODERATE).all()
        blurred = scope.bind({v: scope[v] * np.array([blur], object) for v in moved})
        state = judging.verdict(blurred, cell.instance).state.item()
        # An equation that fails at a point fails at rational points beside it, unless by a pole.
        equations = all(goal.op == "eq" for goal in cell.instance.goals)
        if (
            inside
            and (state & truth.UNDEFINED if equations else state != truth.TRUE)
            and judging.admissibility(blurred, cell.instance).state == truth.TRUE
        ):
            place = ", ".join(
                f"{v} = {arithmetic.floats(scope[v])[..., 0].round(9)}" for v in cell.rows
            )
            hunt.warnings[:] = hunt.warnings or [_IRRATIONAL.format(place)]


def _go_far_out(hunt: Hunt, cell: Cell, leads: Sequence[Lead]) -> None:
    rows = _free_rows(cell, whole=True)
    bases = [np.full((cell.entries, 1), Fraction(1))]
    bases += [
        exact_genes(genes[:, :1]) for own, genes in leads if not own.literal and len(rows) > 1
    ][:1]
    groups = [[row] for row in rows] + [rows] * (len(rows) > 1)
    for power in _FAR:
        columns = []
        for base in bases:
            for group in groups:
                for size in (Fraction(10**power), Fraction(1, 10**power)):
                    for sign in (1, -1):
                        columns.append(base.copy())
                        columns[-1][group] = sign * size * np.where(base[group] < 0, -1, 1)
        if columns and not hunt.settled:
            hunt.examine(cell, np.concatenate(columns, axis=1), None, True, bits=_FAR_BITS)
