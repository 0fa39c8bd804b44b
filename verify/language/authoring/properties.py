"""Classes of functions, operators and distributions, as propositions."""

from collections.abc import Callable
from typing import TypeAlias

from verify.language.analysis.definitions import unfold
from verify.language.authoring.declarations import trace
from verify.language.authoring.expressions import Expression, Value, build, unwrap
from verify.language.authoring.mathematics import norm_on
from verify.language.errors import StatementError
from verify.language.operators.leaves import TRUE
from verify.language.operators.properties import has_property
from verify.language.syntax.node import Node, fresh, make, zero
from verify.language.syntax.shapes import describe
from verify.language.syntax.substitution import substitute

Domain: TypeAlias = "Callable[[Expression], Expression] | None"


def _restricted(proposition: Node, on: Domain) -> Expression:
    """A property that compares two points, asked only of the points of a domain."""
    outer = unfold(proposition)
    if on is None or outer is None:
        return Expression(proposition)
    inner = outer.args[2]
    (point,), (member,) = trace(on, [("real", outer.args[0].shape)])
    taken = proposition.free + member.free
    x = fresh(outer.args[0], taken)
    y = fresh(inner.args[0], (*taken, x))
    body = substitute(inner.args[2], {outer.args[0]: x, inner.args[0]: y})
    for bound in (y, x):
        body = make("forall", bound, substitute(member, {point: bound}), body)
    return Expression(body)


def _in_norm(
    name: str, subject: Expression, constant: Value, norm: Value, on: Domain
) -> Expression:
    node = unwrap(subject)
    if not node.inputs:
        raise StatementError(f"{name} needs a function, but got {describe(node)}.")
    measure = norm_on(node.inputs[0], norm)
    return _restricted(has_property(name, node, unwrap(constant), measure), on)


def convex(function: Expression, *, on: Domain = None) -> Expression:
    """The function lies above its tangents; with `on`, at the points x for which on(x) holds."""
    if unwrap(function).domain in {"convex", "closed_convex", "norm"}:
        return Expression(TRUE)
    return _restricted(has_property("convex", unwrap(function)), on)


def strongly_convex(
    function: Expression, modulus: Value, norm: Value = 2, *, on: Domain = None
) -> Expression:
    """D_f(x, y) >= modulus/2 · norm(x - y)² for all x and y."""
    return _in_norm("strongly_convex", function, modulus, norm, on)


def smooth(
    function: Expression, constant: Value, norm: Value = 2, *, on: Domain = None
) -> Expression:
    """|D_f(x, y)| <= constant/2 · norm(x - y)²; in the Euclidean norm, a Lipschitz gradient."""
    return _in_norm("smooth", function, constant, norm, on)


def quadratic(function: Expression) -> Expression:
    """The function is a polynomial of degree at most two."""
    return build("property", function, data="quadratic")


def lipschitz(
    subject: Expression, constant: Value, norm: Value = 2, *, on: Domain = None
) -> Expression:
    """A function or operator moves by at most `constant` times the change in its argument."""
    return _in_norm("lipschitz", subject, constant, norm, on)


def nonexpansive(subject: Expression, norm: Value = 2) -> Expression:
    """The operator is 1-Lipschitz."""
    return lipschitz(subject, 1, norm)


def monotone(subject: Expression, modulus: Value = 0) -> Expression:
    """<A(x) - A(y), x - y> >= modulus · |x - y|² for all x and y."""
    return build("property", subject, modulus, data="monotone")


def is_subgradient(slope: Value, function: Expression, point: Value) -> Expression:
    """The function is finite at `point`, and nowhere below the plane with this slope through it."""
    return build("property", function, point, slope, data="subgradient")


def minimises(point: Value, function: Expression) -> Expression:
    """The function takes its least value at `point`."""
    return is_subgradient(Expression(zero(unwrap(point).shape)), function, point)


def sub_gaussian(law: Expression, deviation: Value) -> Expression:
    """E exp(λξ) <= exp(λ² · deviation² / 2) for every λ, which makes the mean 0."""
    return build("property", law, deviation, data="sub_gaussian")
