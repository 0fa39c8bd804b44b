"""Classes of functions, operators and distributions, as propositions."""

from verify.language.authoring.expressions import Expression, Value, build, unwrap
from verify.language.authoring.mathematics import norm_on
from verify.language.definitions import has_property
from verify.language.errors import StatementError
from verify.language.node import TRUE, zero
from verify.language.shapes import describe


def _in_norm(name: str, subject: Expression, constant: Value, norm: Value) -> Expression:
    node = unwrap(subject)
    if not node.inputs:
        raise StatementError(f"{name} needs a function, but got {describe(node)}.")
    return Expression(has_property(name, node, unwrap(constant), norm_on(node.inputs[0], norm)))


def convex(function: Expression) -> Expression:
    """The function lies above its tangents."""
    if unwrap(function).domain in {"convex", "closed_convex", "norm"}:
        return Expression(TRUE)
    return build("property", function, data="convex")


def strongly_convex(function: Expression, modulus: Value, norm: Value = 2) -> Expression:
    """D_f(x, y) >= modulus/2 · norm(x - y)² for all x and y."""
    return _in_norm("strongly_convex", function, modulus, norm)


def smooth(function: Expression, constant: Value, norm: Value = 2) -> Expression:
    """|D_f(x, y)| <= constant/2 · norm(x - y)²; in the Euclidean norm, a Lipschitz gradient."""
    return _in_norm("smooth", function, constant, norm)


def quadratic(function: Expression) -> Expression:
    """The function is a polynomial of degree at most two."""
    return build("property", function, data="quadratic")


def lipschitz(subject: Expression, constant: Value, norm: Value = 2) -> Expression:
    """A function or operator moves by at most `constant` times the change in its argument."""
    return _in_norm("lipschitz", subject, constant, norm)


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
