"""The worst function, operator or set of a class, from a semidefinite programme."""

import itertools

from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.ranges import has_endless_part
from verify.refute.examine.state import SearchState
from verify.refute.lower.instance import Instance
from verify.refute.worst.nominees import nominees
from verify.refute.worst.programme import Worst
from verify.refute.worst.sweep import Sweep, tabulated

_WORK, _MOST_WASTED, _MOST_CASES, _MOST_NOMINEES = 4e7, 2e6, 8, 4


def has_tables(point: Point) -> bool:
    return any(node.op == "look_up" for node in point.instance.nodes)


def try_worst_cases(search: SearchState) -> None:
    if (instance := tabulated(search.claim.statement)) is None:
        return
    meter, wasted = search.meter, 0.0
    with meter.allowance(_WORK * search.scale):
        for worst in itertools.islice(Sweep(instance, meter).failures(), _MOST_CASES):
            before = meter.spent
            if offer_worst(search, instance, worst):
                return
            # A failure that melts away as more pairs are compared would do so at each horizon.
            if (wasted := wasted + meter.spent - before) > _MOST_WASTED:
                return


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
