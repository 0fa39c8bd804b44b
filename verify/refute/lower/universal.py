"""Conditions that are enough for a hypothesis over all points or all steps. Trusted."""

from verify.language.analysis.conditions import expand
from verify.language.analysis.convexity import finite_at
from verify.language.operators.leaves import TRUE, ZERO
from verify.language.operators.properties import all_of, has_property
from verify.language.syntax.node import Node, conjuncts, equal, make, number, walk, zero
from verify.language.syntax.substitution import substitute
from verify.refute.evaluate.ranges import range_of, shift
from verify.refute.lower import hessians, quadratic_forms
from verify.refute.lower.extents import bounded, sides_of
from verify.refute.lower.extrema import closed_form, infimum_of
from verify.refute.lower.subjects import Subjects, new_point
from verify.refute.lower.tidying import always_defined

# The last step at which a sequence of leaders may move.
_LAST_MOVE = 3


def enough_for_all(node: Node, subjects: Subjects, known: Node = TRUE) -> Node | None:
    """The `forall` has its definitions unfolded, and is asked only where `known` holds."""
    bound, guard, body = _parts(node)
    known = all_of(*(part for part in conjuncts(known) if bound not in part.free), guard)
    if bound.domain == "index":
        span = range_of(bound, guard, body)
        if span.closing or span.settles_after is not None:
            # A loop decides it exactly.
            return None
        each = bounded(body, known, subjects)
        return (
            make("forall", bound, guard, each) if each else _leaders(bound, guard, body, subjects)
        )
    if bound.domain != "real":
        return None
    if always_defined(guard) and (found := quadratic_forms.enough_for_every(bound, guard, body)):
        return found
    found = bounded(body, known, subjects)
    if body.op == "forall":
        found = enough_for_all(body, subjects, known)
    if (found := found or hessians.bound_everywhere(body, subjects)) is not None:
        enough = subjects.lower(found)
        return enough if bound not in enough.free and always_defined(guard) else None
    sides = sides_of(body)
    if sides and bound not in sides[0].free:
        lowest = infimum_of(make("infimum", bound, guard, sides[1]), subjects)
        if lowest is not None:
            return sides[0] <= lowest
    least = as_minimiser(node)
    if least and (best := closed_form(least[1], subjects, may_be_missing=True)):
        return equal(least[0], best)
    if guard is TRUE or not sides:
        return None
    lowest = closed_form(make("infimum", bound, guard, sides[1] - sides[0]), subjects)
    return lowest and lowest >= 0


def as_minimiser(proposition: Node) -> tuple[Node, Node] | None:
    """A point and an `argmin`, if the proposition holds where the two are equal."""
    if proposition.op == "property" and proposition.data in {"minimiser", "subgradient"}:
        function, point, last = proposition.args
        if proposition.data == "subgradient" and last is not zero(point.shape):
            return None
        z = new_point(function, last)
        inside = has_property("member", last, z) if last.inputs else TRUE
        return point, make("argmin", z, all_of(inside, finite_at(function, z)), expand(function(z)))
    if proposition.op != "forall" or proposition.args[0].domain != "real":
        return None
    bound, guard, body = _parts(proposition)
    if not (sides := sides_of(body)) or len(bound.shape) > 1 or bound in sides[0].free:
        return None
    best = _in_place_of(bound, sides[1], sides[0])
    if best is None or substitute(sides[1], {bound: best}) is not sides[0]:
        return None
    return best, make("argmin", bound, guard, sides[1])


def _parts(universal: Node) -> tuple[Node, Node, Node]:
    bound, guard, body = universal.args
    while body.op == "implies":
        guard, body = all_of(guard, body.args[0]), body.args[1]
    return bound, guard, body


def _in_place_of(variable: Node, pattern: Node, target: Node) -> Node | None:
    """What the target has where the pattern first has the variable."""
    if pattern is variable:
        fits = target.sort is variable.sort and target.shape == variable.shape
        return target if fits else None
    pairs = zip(pattern.args, target.args, strict=False) if pattern.op == target.op else ()
    return next((_in_place_of(variable, *pair) for pair in pairs if variable in pair[0].free), None)


def _leaders(step: Node, guard: Node, body: Node, subjects: Subjects) -> Node | None:
    """Each point minimises a formula in sums up to its step.

    That holds for ever if it holds for a few steps, and then the points stay and the terms are 0.
    """
    least = as_minimiser(body)
    best = least and closed_form(least[1], subjects, may_be_missing=True)
    if least is None or best is None or not always_defined(guard):
        return None
    leader, argmin = least
    growing = [node for node in walk(argmin) if node.op == "sum" and step in node.args[2].free]
    tails = [_ends_in_zeros(node, step, argmin.args[0], subjects) for node in growing]
    if not growing or None in tails or _occurs(step, argmin, outside=growing):
        return None
    return all_of(
        substitute(guard, {step: number(_LAST_MOVE)}),
        *filter(None, tails),
        make("forall", step, all_of(guard, step <= _LAST_MOVE), equal(leader, best)),
        make(
            "forall", step, step >= _LAST_MOVE, equal(substitute(leader, {step: step + 1}), leader)
        ),
    )


def _occurs(step: Node, node: Node, outside: list[Node]) -> bool:
    """Below the top, any other binder counts, as the sums might then depend on its variable."""
    inside = [arg for arg in node.args if step in arg.free and arg not in outside]
    return any(arg is step or arg.bound or _occurs(step, arg, outside) for arg in inside)


def _ends_in_zeros(total: Node, step: Node, point: Node, subjects: Subjects) -> Node | None:
    """That the terms which the sum gains after the last move are 0, at every point."""
    index, low, high, term = total.args
    offset = shift(high, step)
    if offset is None or step in low.free + term.free:
        return None
    parts = [substitute(term, {point: zero(point.shape)})]
    if point in term.free:
        found = None if term.shape else subjects.objective(term, point)
        if found is None or not found.is_quadratic or {found.curvature, found.coupling} != {ZERO}:
            return None
        parts.append(found.slope)
    vanish = all_of(*(equal(part, zero(part.shape)) for part in parts))
    return make("forall", index, index > _LAST_MOVE + offset, vanish)
