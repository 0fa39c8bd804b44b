"""Weighted p-norms: their values, their duals, and how they compare with one another. Trusted."""

from fractions import Fraction

from verify.language.definitions import unfold
from verify.language.node import ONE, ZERO, Node, Shape, make, number, p_norm
from verify.refute.evaluate.extensions import largest_entry
from verify.refute.families.members import HALF, Family, Norm, Parameters, entries, total


def of_order(order: Fraction | str) -> Norm:
    return Norm(ZERO if isinstance(order, str) else number(1 / order))


def dual(norm: Norm) -> Norm:
    reciprocal = norm.reciprocal_order
    conjugate = number(1 - reciprocal.data) if reciprocal.op == "number" else 1 - reciprocal
    return Norm(conjugate, None if norm.weights is None else 1 / norm.weights)


def value(norm: Norm, point: Node) -> Node:
    reciprocal = norm.reciprocal_order
    weighted = point if norm.weights is None else norm.weights * point
    if reciprocal.op != "number":
        return total(abs(weighted) ** (1 / reciprocal)) ** reciprocal
    plain = p_norm(point.shape, 1 / reciprocal.data if reciprocal.data else "inf")(weighted)
    return unfold(plain) or plain


def squared_ratios(norm: Norm, space: Shape, reciprocal_order: Node = HALF) -> tuple[Node, Node]:
    """Bounds from below and above on (norm(x) / |x|)², with |x| the p-norm of that order."""
    exponent = 2 * (norm.reciprocal_order - reciprocal_order)
    low, high = (entries(space) ** make(op, exponent, 0) for op in ("min", "max"))
    if norm.weights is None:
        return low, high
    return low * largest_entry(-norm.weights) ** 2, high * largest_entry(norm.weights) ** 2


def _any_order(parameters: Parameters) -> Norm:
    order = parameters.positive("p")
    return Norm(1 / order, constraints=(order >= Fraction(9, 8), order <= 9))


def _weighted(reciprocal_order: Node) -> Family:
    def family(parameters: Parameters) -> Norm:
        weights = parameters.point("weights")
        return Norm(reciprocal_order, weights, (weights > 0,))

    return family


NORMS: dict[str, Family] = {
    "l2": lambda _: Norm(HALF),
    "l1": lambda _: Norm(ONE),
    "linf": lambda _: Norm(ZERO),
    "lp": _any_order,
    "weighted_l2": _weighted(HALF),
    "weighted_l1": _weighted(ONE),
}
