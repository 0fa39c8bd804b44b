"""What can be said of a function, an operator or a law. The node's data names the property."""

from collections.abc import Callable, Iterable

from verify.language.analysis.conditions import Condition, conditions, everywhere, optional
from verify.language.analysis.definitions import unfold
from verify.language.errors import ShapeError
from verify.language.operators.forms import opaque
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, equal, fresh, inner, make, variable
from verify.language.syntax.notation import CALL_OF_DATA
from verify.language.syntax.record import Type
from verify.language.syntax.shapes import TRUTH, expect, expect_inputs, takes


def has_property(name: str, *subjects: Node) -> Node:
    return make("property", *subjects, data=name)


def _gap(function: Node, x: Node, y: Node) -> Node:
    return make("bregman", function, x, y)


def _smooth(x: Node, y: Node, function: Node, constant: Node, norm: Node) -> Node:
    curve = constant / 2 * norm(x - y) ** 2
    return make("and", _gap(function, x, y) <= curve, _gap(function, x, y) >= -curve)


def _strongly_convex(x: Node, y: Node, function: Node, constant: Node, norm: Node) -> Node:
    return _gap(function, x, y) >= constant / 2 * norm(x - y) ** 2


def _lipschitz(x: Node, y: Node, subject: Node, constant: Node, norm: Node) -> Node:
    change = subject(x) - subject(y)
    return (norm(change) if change.shape else abs(change)) <= constant * norm(x - y)


def _monotone(x: Node, y: Node, operator: Node, constant: Node) -> Node:
    return inner(operator(x) - operator(y), x - y) >= constant * inner(x - y, x - y)


def _subgradient(_: Node, y: Node, function: Node, point: Node, slope: Node) -> Node:
    above = function(y) >= function(point) + inner(slope, y - point)
    if function.domain != "closed_convex":
        return make("forall", y, TRUE, above)
    throughout = make("forall", y, has_property("in_domain", function, y), above)
    return make("and", has_property("in_domain", function, point), throughout)


def _at_all_pairs(holds: Callable[..., Node]) -> Callable[..., Node]:
    return lambda x, y, *rest: make("forall", x, TRUE, make("forall", y, TRUE, holds(x, y, *rest)))


# Each property's subjects, and its meaning in terms of two new points and those subjects.
PROPERTIES: dict[str, tuple[str, Callable[..., Node] | None]] = {
    "convex": ("function", _at_all_pairs(lambda x, y, f: _gap(f, x, y) >= 0)),
    # Only quadratics have a symmetric divergence.
    "quadratic": ("function", _at_all_pairs(lambda x, y, f: equal(_gap(f, x, y), _gap(f, y, x)))),
    "smooth": ("function scalar norm", _at_all_pairs(_smooth)),
    "strongly_convex": ("function scalar norm", _at_all_pairs(_strongly_convex)),
    "lipschitz": ("map scalar norm", _at_all_pairs(_lipschitz)),
    "monotone": ("operator scalar", _at_all_pairs(_monotone)),
    "subgradient": ("function point point", _subgradient),
    "in_domain": ("function point", None),  # the function is finite there
    "mirror_map": ("function", None),  # it is strictly convex, and its gradient is a bijection
    "solvable": ("rate point", None),  # x' = rate(x) has a solution from there, for ever
    "sub_gaussian": ("law scalar", None),  # E exp(λξ) <= exp(λ²σ²/2) for all λ
}


def _type(name: str, *subjects: Node) -> Type:
    kinds = PROPERTIES[name][0].split()
    expect(name, subjects, *kinds)
    for subject, kind in zip(subjects, kinds, strict=True):
        if kind == "point":
            expect_inputs(subjects[0], subject)
        elif kind == "norm" and subject.inputs != subjects[0].inputs:
            raise ShapeError(f"{subject} and {subjects[0]} are defined on different spaces.")
        elif kind == "map" and subject.shape:
            expect(name, (subject,), "operator")
    return TRUTH


def _meaning(node: Node) -> Node | None:
    if (meaning := PROPERTIES[node.data][1]) is None:
        return None
    x, y = (fresh(variable(letter, "real", *node.args[0].inputs[0]), node.free) for letter in "xy")
    return meaning(x, y, *node.args)


def _domain(node: Node) -> Iterable[Condition]:
    # Someone who calls |x| convex does not mean that it has a gradient at 0.
    return everywhere(node) if (meaning := unfold(node)) is None else optional(conditions(meaning))


_SIGNATURE = takes(None, _type, data=lambda name: name in PROPERTIES)
opaque("property", _SIGNATURE, _domain, CALL_OF_DATA, meaning=_meaning)
