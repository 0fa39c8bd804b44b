"""Constants, elementary functions and linear algebra."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from verify.language.authoring.expressions import Expression, Value, build, exact, unwrap
from verify.language.errors import StatementError
from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node, Shape, number, p_norm
from verify.language.syntax.node import inner as inner_node
from verify.language.syntax.record import Sort

pi = Expression(PI)
inf = math.inf


def rational(numerator: int, denominator: int = 1) -> Expression:
    """An exact fraction."""
    if isinstance(numerator, Expression) or isinstance(denominator, Expression):
        raise StatementError(f"rational is for numbers. Write ({numerator}) / ({denominator}).")
    if exact(denominator) == 0:
        raise StatementError(f"rational({numerator}, 0) divides by zero.")
    return Expression(number(exact(numerator) / exact(denominator)))


def entrywise(op: str) -> Callable[[Value], Expression]:
    def apply(value: Value) -> Expression:
        return build(op, value)

    apply.__name__ = apply.__qualname__ = op
    apply.__doc__ = f"{op} of a scalar, or of each entry of a vector."
    return apply


def log(value: Value, base: Value | None = None) -> Expression:
    """The logarithm of a scalar, or of each entry of a vector. With no base it is natural."""
    return build("log", value) if base is None else build("log", value) / build("log", base)


def minimum(first: Value, second: Value, *more: Value) -> Expression:
    """The least of the arguments, entry by entry."""
    return reduce(lambda a, b: build("min", a, b), more, build("min", first, second))


def maximum(first: Value, second: Value, *more: Value) -> Expression:
    """The greatest of the arguments, entry by entry."""
    return reduce(lambda a, b: build("max", a, b), more, build("max", first, second))


def zeros(length: Value) -> Expression:
    """The zero vector."""
    return build("fill", 0, length)


def ones(length: Value) -> Expression:
    """The vector of ones."""
    return build("fill", 1, length)


def inner(left: Value, right: Value) -> Expression:
    """The Euclidean inner product."""
    return Expression(inner_node(unwrap(left), unwrap(right)))


def total(vector: Expression) -> Expression:
    """The sum of a vector's entries."""
    return build("total", vector)


def norm_on(shape: Shape, order: Value) -> Node:
    """The norm that an author means by `order`: a number p >= 1, `inf`, or an abstract norm."""
    if isinstance(order, float) and order == inf:
        return p_norm(shape, "inf")
    chosen = unwrap(order)
    if chosen.sort is Sort.FUNCTION:
        return chosen
    if chosen.op != "number" or chosen.data < 1:
        raise StatementError(f"a norm's order is a number from 1, or inf; got {chosen}.")
    return p_norm(shape, Fraction(chosen.data))


def norm(value: Value, order: Value = 2) -> Expression:
    """A vector's p-norm, or a matrix's largest singular value."""
    node = unwrap(value)
    if len(node.shape) < 2:
        return Expression(norm_on(node.shape, order)(node))
    if norm_on((), order) is not p_norm(()):
        raise StatementError("of a matrix, only the spectral norm norm(Z) is available.")
    return build("operator_norm", value)


def dual(abstract_norm: Expression) -> Expression:
    """The dual of a norm from `any_norm`."""
    return build("dual", abstract_norm)


def column_norms(of: Expression) -> Expression:
    """The vector of the Euclidean norms of a matrix's columns."""
    return build("column_norms", of)


def bregman(potential: Expression) -> Callable[[Value, Value], Expression]:
    """The divergence D(x, y) = ψ(x) - ψ(y) - <∇ψ(y), x - y>."""
    return lambda point, centre: build("bregman", potential, point, centre)
