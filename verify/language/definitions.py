"""What each derived operator means, in terms of simpler ones. Trusted by both engines."""

from fractions import Fraction
from functools import lru_cache

from verify.language.node import PI, TRUE, Node, equal, fresh, inner, make, p_norm, variable, walk
from verify.language.operators import RELATIONS
from verify.language.substitution import substitute

_MIRRORED = {"gt": "lt", "ge": "le"}


@lru_cache(maxsize=1 << 16)
def unfold(node: Node) -> Node | None:
    """One step of definition, or None for a primitive."""
    args = node.args
    match node.op:
        case "named":
            return args[0]
        case "apply":
            return _apply(_resolve_dual(args[0]), args[1:], node)
        case "grad" if args[0].op == "lambda":
            return _gradient_at(*args)
        case "bregman":
            function, point, centre = args
            slope = make("grad", function, centre)
            return function(point) - function(centre) - inner(slope, point - centre)
        case "asin":
            return 2 * make("atan", args[0] / (1 + make("sqrt", 1 - args[0] ** 2)))
        case "acos":
            return PI / 2 - make("asin", args[0])
        case "acosh":
            return make("log", args[0] + make("sqrt", args[0] - 1) * make("sqrt", args[0] + 1))
        case "atanh":
            return make("log", (1 + args[0]) / (1 - args[0])) / 2
        case "property":
            return _property(node)
    return _stopping_comparison(node) if node.op in RELATIONS else None


def recurrence_parts(
    system: Node,
) -> tuple[Node, tuple[Node, ...], tuple[Node, ...], tuple[Node, ...]]:
    """A recurrence's index, states, starts and updates."""
    count, args = len(system.args) // 3, system.args
    return args[0], args[1 : count + 1], args[count + 1 : 2 * count + 1], args[2 * count + 1 :]


def next_term(sequence: Node, index: Node) -> Node:
    """The term of a recurrent sequence that follows the one at `index`."""
    system = sequence.args[0]
    clock, states, _, updates = recurrence_parts(system)
    now = {
        state: make("at", make("state", system, data=position), index)
        for position, state in enumerate(states)
    }
    return substitute(updates[sequence.data], now | {clock: index})


def has_property(name: str, *subjects: Node) -> Node:
    return make("property", *subjects, data=name)


def _resolve_dual(norm: Node) -> Node:
    if norm.op != "dual":
        return norm
    primal = _resolve_dual(norm.args[0])
    if primal.op == "dual":
        return primal.args[0]
    if primal.op != "lp":
        return make("dual", primal)
    p = primal.data
    return p_norm(primal.args, Fraction(1) if p == "inf" else "inf" if p == 1 else p / (p - 1))


def _apply(function: Node, arguments: tuple[Node, ...], node: Node) -> Node | None:
    if function.op == "lambda":
        return _apply_definition(function, arguments)
    if function.op == "lp":
        (point,), p = arguments, function.data
        if not point.shape:
            return abs(point)
        if p == 1:
            return make("total", abs(point))
        if p == 2:
            return make("sqrt", inner(point, point))
        if p != "inf":
            return make("pow", make("total", abs(point) ** p), 1 / p)
    return None if function is node.args[0] else function(*arguments)


def _apply_definition(function: Node, arguments: tuple[Node, ...]) -> Node:
    """As for any function, the result needs each argument, and depends only on their values."""
    body = function.args[-1]
    # The chain rule in an inner definition would treat the number 2 better than an equal term.
    nested = {v for part in walk(body) if part.op == "lambda" for v in part.free}
    values = {
        parameter: make("guarded", value) if value.op == "number" and parameter in nested else value
        for parameter, value in zip(function.bound, arguments, strict=True)
    }
    result = substitute(body, values)
    needs_all = _always_evaluated(body).issuperset(function.bound)
    return result if needs_all else make("guarded", result, *arguments)


@lru_cache(maxsize=1 << 16)
def _always_evaluated(node: Node) -> frozenset[Node]:
    """The variables outside every binder. One inside a sum is unused if the sum is empty."""
    if node.op == "variable":
        return frozenset({node})
    return frozenset().union(*map(_always_evaluated, () if node.bound else node.args))


def _gradient_at(function: Node, point: Node) -> Node:
    # Imported here because the chain rule unfolds definitions in turn.
    from verify.language.gradient import gradient

    parameter, body = function.args
    formula = substitute(gradient(body, parameter), {parameter: point})
    # The formula alone can have a wider domain than the function: 1/x for log(x).
    return make("guarded", formula, function(point))


def _property(node: Node) -> Node | None:
    name, (subject, *rest) = node.data, node.args
    if name in {"in_domain", "mirror_map", "solvable", "sub_gaussian"}:
        return None
    x, y = (fresh(variable(letter, "real", *subject.inputs[0]), node.free) for letter in "xy")
    if name == "subgradient":
        point, slope = rest
        above = subject(y) >= subject(point) + inner(slope, y - point)
        if subject.domain != "closed_convex":
            return make("forall", y, TRUE, above)
        everywhere = make("forall", y, has_property("in_domain", subject, y), above)
        return make("and", has_property("in_domain", subject, point), everywhere)
    return make("forall", x, TRUE, make("forall", y, TRUE, _two_point(name, subject, rest, x, y)))


def _two_point(name: str, subject: Node, rest: list[Node], x: Node, y: Node) -> Node:
    if name == "lipschitz":
        constant, norm = rest
        change = subject(x) - subject(y)
        return (norm(change) if change.shape else abs(change)) <= constant * norm(x - y)
    if name == "monotone":
        return inner(subject(x) - subject(y), x - y) >= rest[0] * inner(x - y, x - y)
    divergence = make("bregman", subject, x, y)
    if name == "convex":
        return divergence >= 0
    if name == "quadratic":
        # Only quadratics have a symmetric divergence.
        return equal(divergence, make("bregman", subject, y, x))
    constant, norm = rest
    curve = constant / 2 * norm(x - y) ** 2
    if name == "smooth":
        return make("and", divergence <= curve, divergence >= -curve)
    return divergence >= curve


def stopping_time(node: Node) -> Node | None:
    """The `first` node that `node` is, under any names."""
    while node.op == "named":
        node = node.args[0]
    return node if node.op == "first" else None


def _stopping_comparison(node: Node) -> Node | None:
    """A comparison with a stopping time, in a form that stays right when it never stops."""
    op, (left, right) = node.op, node.args
    if op in _MIRRORED:
        op, left, right = _MIRRORED[op], right, left
    early, late = stopping_time(left), stopping_time(right)
    if (early is None and late is None) or left.shape or right.shape:
        return None
    if op in {"eq", "ne"}:
        both = make("and", left <= right, right <= left)
        return both if op == "eq" else make("not", both)
    if late is not None and (early is None or op == "le"):
        step, met = _condition_at_fresh_index(late, node)
        return make("forall", step, step < left if op == "le" else step <= left, make("not", met))
    step, met = _condition_at_fresh_index(early or left, node)
    return make("exists", step, make(op, step, right), met)


def _condition_at_fresh_index(time: Node, context: Node) -> tuple[Node, Node]:
    step = fresh(time.args[0], context.free)
    return step, substitute(time.args[1], {time.args[0]: step})
