"""Weighted p-norms: their values, their duals, and how they compare with one another. Trusted."""

from fractions import Fraction

from verify.language.analysis.definitions import unfold
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, Shape, make, number, p_norm
from verify.refute.families.members import (
    HALF,
    Family,
    Norm,
    Parameters,
    entries,
    largest_entry,
    total,
)


def of_order(order: Fraction | str, space: Shape) -> Norm:
    return Norm(space, ZERO if isinstance(order, str) else number(1 / order))


def dual(norm: Norm) -> Norm:
    reciprocal = norm.reciprocal_order
    conjugate = number(1 - reciprocal.data) if reciprocal.op == "number" else 1 - reciprocal
    return Norm(norm.space, conjugate, None if norm.weights is None else 1 / norm.weights)


def value(norm: Norm, point: Node) -> Node:
    reciprocal = norm.reciprocal_order
    weighted = point if norm.weights is None else norm.weights * point
    if reciprocal.op != "number":
        return total(abs(weighted) ** (1 / reciprocal)) ** reciprocal
    plain = p_norm(point.shape, 1 / reciprocal.data if reciprocal.data else "inf")(weighted)
    return unfold(plain) or plain


def squared_ratios(norm: Norm, reciprocal_order: Node = HALF) -> tuple[Node, Node]:
    """Bounds from below and above on (norm(x) / |x|)², with |x| the p-norm of that order."""
    exponent = 2 * (norm.reciprocal_order - reciprocal_order)
    low, high = (entries(norm.space) ** make(op, exponent, 0) for op in ("min", "max"))
    if norm.weights is None:
        return low, high
    return low * largest_entry(-norm.weights) ** 2, high * largest_entry(norm.weights) ** 2


def _any_order(parameters: Parameters) -> Norm:
    order = parameters.positive("p")
    return Norm(parameters.space, 1 / order, constraints=(order >= Fraction(9, 8), order <= 9))


def _weighted(reciprocal_order: Node) -> Family:
    def family(parameters: Parameters) -> Norm:
        weights = parameters.point("weights")
        return Norm(parameters.space, reciprocal_order, weights, (weights > 0,))

    return family


NORMS: dict[str, Family] = {
    "l2": lambda parameters: Norm(parameters.space, HALF),
    "l1": lambda parameters: Norm(parameters.space, ONE),
    "linf": lambda parameters: Norm(parameters.space, ZERO),
    "lp": _any_order,
    "weighted_l2": _weighted(HALF),
    "weighted_l1": _weighted(ONE),
}
