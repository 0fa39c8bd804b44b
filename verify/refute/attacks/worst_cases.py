"""The worst function, operator or set of a class, from a semidefinite programme."""

import itertools
from collections.abc import Sequence
from dataclasses import replace

from verify.refute.attacks.descent import descend
from verify.refute.attacks.random_points import try_random_points
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.ranges import has_endless_part
from verify.refute.examine.state import SearchState
from verify.refute.lower.instance import Instance
from verify.refute.sample.cells import Cell
from verify.refute.worst.nominees import nominees
from verify.refute.worst.programme import Worst
from verify.refute.worst.sweep import SHORT, Sweep, tabulated

_WORK, _MOST_WASTED, _MOST_CASES, _MOST_NOMINEES = 4e7, 2e6, 8, 4
_WORK_FOR_FAMILIES, _DRAWS, _FEW_ENTRIES, _BEYOND = 5e6, 2048, 3, 4


def has_tables(point: Point) -> bool:
    return any(node.op == "look_up" for node in point.instance.nodes)


def try_worst_cases(search: SearchState, cells: Sequence[Cell] = ()) -> None:
    if (instance := tabulated(search.claim.statement)) is None:
        return
    meter, wasted = search.meter, 0.0
    sweep = Sweep(instance, meter)
    with meter.allowance(_WORK * search.scale):
        for worst in itertools.islice(sweep.failures(), _MOST_CASES):
            horizon = int(sweep.horizon_of(worst.constants))
            if horizon > SHORT[-1] and worst.programme.failure.run.cycle is None:
                _try_families(search, cells, horizon)
            before = meter.spent
            if search.settled or offer_worst(search, instance, worst):
                return
            # A failure that melts away as more pairs are compared would do so at each horizon.
            if (wasted := wasted + meter.spent - before) > _MOST_WASTED:
                return


def _try_families(search: SearchState, cells: Sequence[Cell], horizon: int) -> None:
    """A long table is costly, and trials seldom go as far as the programme has."""
    small = (cell for cell in cells if max(cell.sizes.values(), default=1) <= _FEW_ENTRIES)
    longer = {cell.plan: replace(cell, horizon=horizon + _BEYOND) for cell in small}
    with search.meter.allowance(_WORK_FOR_FAMILIES), search.unheeded():
        leads = try_random_points(search, list(longer.values()), _DRAWS)
        descend(search, [] if search.settled else leads)


def offer_worst(search: SearchState, instance: Instance, worst: Worst) -> bool:
    """Whether it gave the search its catch."""
    place = worst.programme.failure.place
    for witness in itertools.islice(nominees(instance, worst, search.meter), _MOST_NOMINEES):
        try:
            point = witnesses.read(search.claim.statement, witness)
        except witnesses.MalformedError:
            continue
        with search.meter.exemption():
            if has_endless_part(point.instance.goals[place]):
                search.prove(point, None, place)
            elif any(has_endless_part(part.check) for part in point.instance.hypotheses):
                search.prove(point, None, None)
            else:
                search.offer(point, None)
        if search.catch is not None and search.catch.point is point:
            return True
    return False
