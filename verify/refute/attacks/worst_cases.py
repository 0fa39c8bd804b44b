"""The worst function, operator or set of a class, from a semidefinite programme."""

import itertools

from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.ranges import has_endless_part
from verify.refute.examine.state import SearchState
from verify.refute.worst.nominees import nominees
from verify.refute.worst.sweep import Sweep, tabulated

_WORK, _MOST_CASES, _MOST_NOMINEES = 4e7, 8, 4


def has_tables(point: Point) -> bool:
    return any(node.op == "look_up" for node in point.instance.nodes)


def try_worst_cases(search: SearchState) -> None:
    statement, meter = search.claim.statement, search.meter
    if (instance := tabulated(statement)) is None:
        return
    with meter.allowance(_WORK * search.scale):
        for worst in itertools.islice(Sweep(instance, meter), _MOST_CASES):
            place = worst.programme.failure.place
            for witness in itertools.islice(nominees(instance, worst, meter), _MOST_NOMINEES):
                try:
                    point = witnesses.read(statement, witness)
                except witnesses.MalformedError:
                    continue
                with meter.exemption():
                    if has_endless_part(point.instance.goals[place]):
                        search.prove(point, None, place)
                    else:
                        search.offer(point, None)
                if search.catch is not None and search.catch.point is point:
                    return
