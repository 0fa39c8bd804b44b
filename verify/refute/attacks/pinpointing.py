"""Finding failures too small, too narrow or too far out for sampling to hit.

Along each variable, through a few base points, the zeros and minima of the statement's landmarks
are located, first in float64 and then to a hundred digits. Rationals at and beside each of them,
at every scale, are then decided exactly. So are points absurdly near to, and far from, each bound.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from verify.enclosure import real
from verify.refute.approximate import judging
from verify.refute.approximate.lenient import Lenient
from verify.refute.attacks.closed_forms import try_point
from verify.refute.attacks.descent import Lead
from verify.refute.attacks.landmarks import landmarks_of
from verify.refute.attacks.line_scans import Spot, free_rows, locate
from verify.refute.attacks.newton import polish
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.examine.exactly import examine
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell, exact_genes
from verify.refute.sample.rationals import simplest_near, to_digits

_MOST_POLISHED = 16
# Powers of ten: how near a rational is sought, and how far a gene is pushed.
_NEAR, _NEARER = (1, 2, 3, 5, 7, 10, 13), (18, 25, 35, 50, 70, 100)
_FAR = (5, 14, 35, 70, 150, 450, 1500)
_FAR_BITS, _TIE_BITS, _MOST_SPOTS = 640, 512, 32
_MOST_IN_VALLEY, _VALLEY_ENDS = 3, (1e3, 1e35, 1e-35)
_MODERATE, _BLUR = 1e-6, Fraction(1, 10**95)
_WORK_TO_LOCATE, _WORK_TO_POLISH, _WORK_FAR_OUT = 2e5, 3e5, 1.5e5
_IRRATIONAL = (
    "Near {} the claim seems to fail at one irrational point, by a tie or a pole. "
    "No closed form was certified there, so it is no witness."
)


def pinpoint(search: SearchState, leads: Sequence[Lead]) -> None:
    """`leads` are the most promising points so far, the best first."""
    small = [lead for lead in leads if lead.cell.is_small]
    if not small:
        return
    cell = min((cell for cell, _ in small), key=lambda cell: cell.entries)
    alike = [lead for lead in small if lead.cell.has_genes_of(cell)]
    best = np.hstack([own.float_values(genes[:, :1], search.meter) for own, genes in alike[:2]])
    spots: list[Spot] = []
    with search.meter.allowance(_WORK_TO_LOCATE * search.scale):
        spots = locate(search, cell.as_literal, best[:, np.isfinite(best).all(axis=0)])
        if near := [
            _rationals(spot, exact_genes(spot.genes), _NEAR) for spot in spots[:_MOST_SPOTS]
        ]:
            genes = _simplest_first(np.concatenate(near, axis=1))
            examine(search, cell.as_literal, genes, until_settled=True)
    with search.meter.allowance(_WORK_FAR_OUT * search.scale):
        _go_far_out(search, Cell(cell.plan, cell.sizes, cell.horizon), alike)
    with search.meter.allowance(_WORK_TO_POLISH * search.scale):
        _go_deep(search, cell.as_literal, spots, best)


def _rationals(spot: Spot, exact: Array, scales: Sequence[int]) -> Array:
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


def _go_deep(search: SearchState, cell: Cell, spots: list[Spot], best: Array) -> None:
    rows = tuple(free_rows(cell, whole=False))
    landmarks = landmarks_of(cell.instance)
    everywhere = [Spot(landmark, best[:, :1], rows) for landmark in landmarks if len(rows) > 1]
    along = [spot for spot in spots if set(spot.rows) <= set(rows)]
    # Each landmark's first spot comes before any landmark's second.
    ranks = [
        [other.landmark for other in along[:k]].count(spot.landmark) for k, spot in enumerate(along)
    ]
    along = [along[k] for k in np.argsort(ranks, kind="stable")]
    seen = set()
    ordered = (everywhere[:1] + along[:4] + everywhere[1:4] + along[4:])[:_MOST_POLISHED]
    ordered += _down_valleys(everywhere[0]) if everywhere else ()
    for spot in ordered:
        if search.settled or not np.isfinite(spot.genes).all():
            continue
        exact = polish(cell, spot.landmark, exact_genes(spot.genes), spot.rows, search.meter)
        scales = _NEARER if len(spot.rows) == 1 else _NEAR + _NEARER
        columns = [
            c for c in dict.fromkeys(map(tuple, _rationals(spot, exact, scales).T)) if c not in seen
        ]
        seen.update(columns)
        if columns:
            examine(search, cell, np.array(columns, object).T, until_settled=True)
        if search.catch is None:
            try_point(search, cell, exact)
            _warn_of_irrational_failure(search, cell, exact, spot.rows)


def _down_valleys(spot: Spot) -> Iterator[Spot]:
    """An infimum that is not attained lies where one entry is extreme and the others follow it."""
    for row in spot.rows if len(spot.rows) <= _MOST_IN_VALLEY else ():
        for size in _VALLEY_ENDS:
            genes = spot.genes.copy()
            genes[row] = np.copysign(size, genes[row])
            yield Spot(spot.landmark, genes, tuple(other for other in spot.rows if other != row))


def _warn_of_irrational_failure(
    search: SearchState, cell: Cell, exact: Array, rows: Sequence[int]
) -> None:
    """A tie in a strict relation, or a pole, at an irrational point may have no witness."""
    sizes, arithmetic = [abs(exact[row, 0]) for row in rows], Lenient(_TIE_BITS)
    rational = all(simplest_near(size, _BLUR).denominator < 10**30 for size in sizes)
    moderate = all(size > _MODERATE for size in sizes) and abs(exact).max() < 1 / _MODERATE
    if rational or not moderate or search.irrational:
        return
    with arithmetic.active():
        scope = cell.scope(arithmetic, exact, search.meter, cell.steps)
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
            search.warnings[:] = search.warnings or [_IRRATIONAL.format(place)]


def _go_far_out(search: SearchState, cell: Cell, leads: Sequence[Lead]) -> None:
    rows = free_rows(cell, whole=True)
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
        if columns and not search.settled:
            examine(search, cell, np.concatenate(columns, axis=1), None, True, bits=_FAR_BITS)
