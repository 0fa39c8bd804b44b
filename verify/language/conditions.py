"""Where an expression is defined. Trusted.

`x ** y` is defined for x > 0, for x = 0 with y >= 0 (0 ** 0 is 1), and for x < 0 with y an integer.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from verify.language.continuity import is_continuous
from verify.language.definitions import has_property, recurrence_parts, unfold
from verify.language.node import TRUE, ZERO, Node, equal, fresh, make
from verify.language.operators import RELATIONS
from verify.language.shapes import is_integer, is_norm
from verify.language.signs import NONNEGATIVE, RELATION_SIGNS, signs_of


class Condition(NamedTuple):
    proposition: Node
    # Whether it follows from the value being defined, or from the proposition being true.
    necessary: bool


@lru_cache(maxsize=1 << 16)
def conditions(node: Node) -> tuple[Condition, ...]:
    """Propositions that together make `node` defined. Each is defined if those before it hold.

    Those that are plain from signs alone are left out.
    """
    found: dict[Node, bool] = {}
    for proposition, necessary in _collect(node):
        found[proposition] = necessary or found.get(proposition, False)
    return tuple(Condition(*item) for item in found.items())


@lru_cache(maxsize=1 << 16)
def expand(node: Node) -> Node:
    """`node` with every definition unfolded, and defined exactly where it was."""
    if node.op != "property" and (meaning := unfold(node)) is not None:
        return expand(meaning)
    if node.op == "guarded":
        parts = [expand(part) for part in node.args[1:] if conditions(part)]
        return make("guarded", expand(node.args[0]), *parts) if parts else expand(node.args[0])
    return node.with_args(map(expand, node.args))


def _collect(node: Node) -> Iterator[Condition]:
    op, args = node.op, node.args
    if (meaning := unfold(node)) is not None:
        # Someone who calls |x| convex does not mean that it has a gradient at 0.
        yield from _optional(conditions(meaning)) if op == "property" else conditions(meaning)
    elif op in {"and", "implies"}:
        yield from conditions(args[0]) if op == "and" else _optional(conditions(args[0]))
        yield from _guard(args[0], conditions(args[1]))
    elif op == "or":
        yield from _optional(conditions(args[0]))
        yield from _optional(_guard(make("not", args[0]), conditions(args[1])))
    elif op == "not":
        yield from conditions(args[0]) if _is_plain(args[0]) else _optional(conditions(args[0]))
    elif op in {"forall", "exists"}:
        variable, condition, body = args
        inside = _for_each(variable, condition, conditions(body))
        yield from _optional(_for_each(variable, TRUE, conditions(condition)))
        yield from inside if op == "forall" else _optional(inside)
    elif op == "sum":
        index, low, high, body = args
        yield from conditions(low) + conditions(high) + _needs("ge", low)
        yield from _for_each(index, make("and", index >= low, index <= high), conditions(body))
    elif op == "first":
        stops = make("exists", args[0], TRUE, args[1])
        yield from _optional([*conditions(stops), Condition(stops, False)])
    elif op == "recurrence":
        yield from _optional(_recurrence(node))
    elif op in {"probability", "expectation"}:
        yield from conditions(args[1])
        yield from _optional(_for_each(args[0], TRUE, conditions(args[2])))
        if op == "expectation":
            # Integrability cannot be stated here, so it cannot be shown either.
            yield Condition(make("false"), False)
    elif op != "lambda":
        for arg in args:
            yield from conditions(arg)
        yield from _own(node)


def _is_plain(proposition: Node) -> bool:
    return proposition.op in RELATIONS and unfold(proposition) is None


def _own(node: Node) -> Iterator[Condition]:
    args = node.args
    match node.op:
        case "div":
            yield from _needs("ne", args[1])
        case "sqrt":
            yield from _needs("ge", args[0])
        case "log":
            yield from _needs("gt", args[0])
        case "tan":
            yield from _needs("ne", make("cos", args[0]))
        case "pow":
            yield from _power(*args)
        case "at":
            yield from _needs("ge", args[1])
        case "entry" | "basis":
            position, length = (args[1], args[0].shape[0]) if node.op == "entry" else args
            yield from _needs("ge", position)
            yield Condition(_finite(position) < length, True)
        case "apply" if args[0].domain == "closed_convex":
            # Outside its domain the function is infinite, and a hypothesis may well hold there.
            yield Condition(has_property("in_domain", *args), False)
        case "inverse_gradient":
            yield Condition(has_property("mirror_map", args[0]), False)
        case "least_squares":
            yield from _needs("ge", args[2])
        case "flow":
            yield from _needs("ge", args[2])
            yield Condition(has_property("solvable", *args[:2]), False)
        case "integral":
            yield from _integral(*args)
        case "prox":
            yield from _needs("gt", args[1])
            if args[0].domain not in {"convex", "closed_convex"} and not is_norm(args[0]):
                convex = has_property("convex", args[0])
                yield from _optional([*conditions(convex), Condition(convex, False)])


def _needs(relation: str, value: Node) -> tuple[Condition, ...]:
    if signs_of(value) <= RELATION_SIGNS[relation]:
        return ()
    # Between vectors `!=` speaks of some entry, and every entry is meant here.
    entrywise = relation == "ne" and value.shape
    return (Condition(abs(value) > 0 if entrywise else make(relation, _finite(value), ZERO), True),)


def _finite(value: Node) -> Node:
    """Keeps a comparison with a stopping time from being read as one that allows infinity."""
    return value if unfold(value > 0) is None else value + 0


def _power(base: Node, exponent: Node) -> Iterable[Condition]:
    natural = signs_of(exponent) <= NONNEGATIVE
    if is_integer(exponent) and natural:
        return ()
    if exponent.op == "number":
        return _needs("ne" if is_integer(exponent) else "ge" if natural else "gt", base)
    if not _needs("ge" if natural else "gt", base):
        return ()
    if base.shape or exponent.shape:
        return _optional(_needs("gt", base))
    whole = TRUE if is_integer(exponent) else equal(make("floor", exponent), exponent)
    at_zero = make("and", equal(base, 0), exponent >= 0)
    otherwise = make("or", at_zero, make("and", base < 0, whole))
    return (Condition(make("or", base > 0, otherwise), True),)


def _integral(integrand: Node, end: Node) -> Iterator[Condition]:
    """Enough for the integral to exist: the integrand is defined and continuous up to the end."""
    yield from _needs("ge", end)
    time = fresh(integrand.args[0], integrand.free + end.free)
    span = make("and", time >= 0, time <= _finite(end))
    yield from _optional(_for_each(time, span, conditions(integrand(time))))
    if not is_continuous(integrand.args[1], integrand.args[0]):
        yield Condition(make("false"), False)


def _recurrence(system: Node) -> Iterator[Condition]:
    """Enough for every term to be defined: each update is, whatever the state."""
    _, _, starts, updates = recurrence_parts(system)
    for start in starts:
        yield from conditions(start)
    for update in updates:
        needed: Iterable[Condition] = conditions(update)
        for variable in system.bound:
            needed = _for_each(variable, TRUE, needed)
        yield from needed


def _optional(needed: Iterable[Condition]) -> list[Condition]:
    return [Condition(proposition, False) for proposition, _ in needed]


def _guard(guard: Node, needed: Iterable[Condition]) -> list[Condition]:
    return [Condition(make("implies", guard, p), necessary) for p, necessary in needed]


def _for_each(variable: Node, guard: Node, needed: Iterable[Condition]) -> list[Condition]:
    return [
        Condition(p, necessary)
        if guard is TRUE and variable not in p.free
        else Condition(make("forall", variable, guard, p), necessary)
        for p, necessary in needed
    ]
