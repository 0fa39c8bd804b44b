"""Suprema, infima and minimisers in closed form, for the members chosen. Trusted."""

from dataclasses import replace
from fractions import Fraction

from verify.language.analysis.conditions import expand
from verify.language.operators.leaves import TRUE
from verify.language.operators.properties import all_of
from verify.language.syntax.node import Node, conjuncts, equal, make, p_norm, zero
from verify.language.syntax.shapes import is_norm
from verify.language.syntax.substitution import substitute
from verify.refute.evaluate.ranges import ordered
from verify.refute.families.members import Function, Norm, Region, provided
from verify.refute.lower.linear import spread
from verify.refute.lower.minimisers import least_point
from verify.refute.lower.objectives import is_entire
from verify.refute.lower.subjects import Subjects, guards


def closed_form(node: Node, subjects: Subjects, may_be_missing: bool = False) -> Node | None:
    """A formula that has the extremum's value and domain, or is unknown.

    Only if it `may_be_missing` is there one that is undefined for want of a minimiser. A comparison
    can use an infinite infimum, and the claim that a point is a minimiser is then just false.
    """
    point, _, body = node.args
    if point.domain != "real" or len(point.shape) > 1:
        return None
    if node.op == "supremum" and (width := _diameter(node, subjects)):
        return width
    if node.op == "infimum" and (lowest := infimum_of(node, subjects)):
        return lowest
    best = _best_point(node, subjects, may_be_missing)
    if best is None:
        return None
    value = substitute(body, {point: best})
    return make("guarded", *((best, value) if node.op == "argmin" else (value, best)))


def infimum_of(node: Node, subjects: Subjects) -> Node | None:
    """Of an abstract function over the whole space, if its member states that."""
    point, guard, body = node.args
    is_plain = body.op == "apply" and body.args[0].op == "variable" and body.args[1] is point
    function = subjects.member(body.args[0]) if is_plain and guard is TRUE else None
    return function.infimum if isinstance(function, Function) else None


def _is_membership(guard: Node, point: Node) -> bool:
    is_member = guard.op == "property" and guard.data == "member"
    return is_member and guard.args[1] is point and point not in guard.args[0].free


def _diameter(node: Node, subjects: Subjects) -> Node | None:
    x, guard, farthest = node.args
    if farthest.op != "supremum" or not _is_membership(guard, x):
        return None
    owner, (y, also, distance) = guard.args[0], farthest.args
    if y is x or not _is_membership(also, y) or also.args[0] is not owner:
        return None
    if distance.op != "apply" or distance.args[1:] != (x - y,) or not is_norm(distance.args[0]):
        return None
    region, norm = subjects.member(expand(owner)), subjects.member(distance.args[0])
    width = region.diameter(norm) if isinstance(region, Region) and isinstance(norm, Norm) else None
    return width and make("guarded", width, *guards(owner))


def _best_point(node: Node, subjects: Subjects, may_be_missing: bool) -> Node | None:
    point, guard, body = node.args
    guard, body = expand(guard), -body if node.op == "supremum" else body
    finite = [part for part in conjuncts(guard) if part.data == "in_domain"]
    limits = [part for part in conjuncts(guard) if part not in finite]
    owner = limits[0].args[0] if len(limits) == 1 and _is_membership(limits[0], point) else None
    owner, inhabited = (owner, all_of()) if owner else _as_set(limits, point)
    region = owner and subjects.member(owner)
    indicators = _indicators(finite, point, subjects)
    if owner is None or not isinstance(region, Region) or indicators is None:
        return None
    if may_be_missing:
        region = replace(region, lowest=region.lowest or region.lowest_if_any)
    best = None if indicators else region.only_member
    if best is None and (objective := subjects.objective(body, point)):
        if not set(objective.indicators) <= set(indicators):
            return None
        objective.indicators = indicators
        best = least_point(objective, region)
    needs = [
        *guards(owner),
        *(substitute(part.args[1], {point: zero(point.shape)}) for part in finite),
    ]
    return best and provided(inhabited, make("guarded", spread(best, point.shape), *needs))


def _indicators(finite: list[Node], point: Node, subjects: Subjects) -> list[Function] | None:
    """The functions that limit the range, by being infinite elsewhere."""
    found = []
    for owner, argument in (part.args for part in finite):
        function = subjects.member(owner) if owner.op == "variable" else None
        if not isinstance(function, Function) or not is_entire(argument, point):
            return None
        if function.finite is not None:
            if argument is not point or function.domain is None:
                return None
            found.append(function)
    return found


def _as_set(limits: list[Node], point: Node) -> tuple[Node | None, Node]:
    """The set that these comparisons describe, and what keeps it from being empty."""
    shape, pairs = point.shape, [ordered(part) for part in limits if part.op in {"le", "ge"}]
    if not limits:
        return make("space", *shape), all_of()
    if shape and set(limits) == {point >= 0, equal(make("total", point), 1)}:
        return make("simplex", *shape), all_of()
    ends = [pair for pair in pairs if pair]
    lows = [low for low, high in ends if high is point and point not in low.free]
    highs = [high for low, high in ends if low is point and point not in high.free]
    if len(limits) == 2 and lows and highs and {lows[0].shape, highs[0].shape} <= {shape, ()}:
        return make("box", spread(lows[0], shape), spread(highs[0], shape)), lows[0] <= highs[0]
    for size, radius in ends if len(limits) == 1 else ():
        norm, measured = as_norm(size) or (None, None)
        if norm and measured is point and point not in radius.free and not radius.shape:
            return make("ball", norm, radius), radius >= 0
    return None, all_of()


def as_norm(size: Node) -> tuple[Node, Node] | None:
    """The norm and the vector, if this is what their application unfolds to."""
    if size.op == "apply" and is_norm(size.args[0]):
        return size.args[0], size.args[1]
    inside = size if size.op == "abs" else size.args[0] if size.args else size
    for vector in inside.args[:1] if inside.op in {"abs", "inner"} and not size.shape else ():
        for norm in (p_norm(vector.shape, Fraction(order)) for order in (1, 2)):
            if expand(norm(vector)) is size:
                return norm, vector
    return None
