"""The rules for numbers, vectors and matrices, and for relations between them. Trusted."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul, sub

import numpy as np

from verify.enclosure.real import ANYTHING, NO_VALUE
from verify.language.node import ZERO, Node
from verify.language.operators import ELEMENTARY, RELATIONS
from verify.language.shapes import is_integer
from verify.language.signs import NONNEGATIVE, signs_of
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Rule, Scope
from verify.refute.evaluate.truth import Truth

_is_integer = lru_cache(maxsize=1 << 14)(is_integer)
_WORK_PER_RELATION = 25
_ERRORLESS = {"abs", "sign", "floor", "ceil"}


def rounded(scope: Scope, node: Node, value: Array) -> Array:
    # Subscripts must survive the jitter of floats; exact integers must still not grow unchecked.
    plain = value.dtype != object and _is_integer(node)
    return value if plain else scope.arithmetic.rounded(value)


def requiring(scope: Scope, value: Array, possible: Array) -> Array:
    """The value, missing at each point where some entry with these possibilities may be."""
    if not (possible & NO_VALUE).any():
        return value
    possible, arithmetic = possible.reshape(-1, possible.shape[-1]), scope.arithmetic
    # Where a position is unknown the value is a stand-in's, so even its absence shows nothing.
    doubtful = np.where((possible & NO_VALUE).any(axis=0), arithmetic.unknown, value)
    return np.where((possible == NO_VALUE).any(axis=0), arithmetic.undefined, doubtful)


def positions(scope: Scope, node: Node, length: float) -> tuple[Array, Array]:
    """An integer as positions below `length`, or 0 where it is none; and what is possible there."""
    value = scope[node]
    whole = scope.arithmetic.integers(value)
    usable = (whole >= 0) & (whole < length)
    if usable.all():
        return whole, np.zeros(1, np.uint8)
    outside = (whole < 0) | (whole >= length) | (scope.arithmetic.signs(value) == NO_VALUE)
    return np.where(usable, whole, 0), np.where(usable, 0, np.where(outside, NO_VALUE, ANYTHING))


def gather(terms: Array, places: Array) -> Array:
    """For each point, the term at its own place along the first axis."""
    if places.size == 1:
        return terms[int(places[0])]
    spread = np.broadcast_to(terms, (*terms.shape[:-1], places.size))
    return spread[places.astype(int), ..., np.arange(places.size)].T


def _binary(operation: Callable[[Array, Array], Array]) -> Rule:
    return lambda scope, node: rounded(
        scope, node, operation(scope[node.args[0]], scope[node.args[1]])
    )


def _argument(scope: Scope, node: Node) -> Array:
    """A base or radicand, whose ball must not spill below 0 when its form keeps it above."""
    value = scope[node]
    return scope.arithmetic.nonnegative(value) if signs_of(node) <= NONNEGATIVE else value


def _elementary(scope: Scope, node: Node) -> Array:
    value = scope.arithmetic.function(node.op, _argument(scope, node.args[0]))
    return value if node.op in _ERRORLESS else scope.arithmetic.rounded(value)


def _power(scope: Scope, node: Node) -> Array:
    value = scope.arithmetic.power(_argument(scope, node.args[0]), scope[node.args[1]])
    return rounded(scope, node, value)


def _divide(scope: Scope, node: Node) -> Array:
    return rounded(scope, node, scope.arithmetic.divide(*(scope[arg] for arg in node.args)))


def _extreme(scope: Scope, node: Node) -> Array:
    left, right = (scope[arg] for arg in node.args)
    larger = scope.arithmetic.larger
    return larger(left, right) if node.op == "max" else -larger(-left, -right)


def _fill(scope: Scope, node: Node) -> Array:
    entry, (length,) = scope[node.args[0]], scope.shape(node)
    scope.setting.reserve(length * entry.size)
    return np.broadcast_to(entry, (length, entry.size))


def _basis(scope: Scope, node: Node) -> Array:
    (length,) = scope.shape(node)
    places, possible = positions(scope, node.args[0], length)
    scope.setting.reserve(length * places.size)
    marks = (np.arange(length)[:, None] == places).astype(float)
    return requiring(scope, scope.arithmetic.array(marks), possible)


def _entry(scope: Scope, node: Node) -> Array:
    vector = scope[node.args[0]]
    places, possible = positions(scope, node.args[1], len(vector))
    value = requiring(scope, gather(vector, places), possible)
    if node.args[0].op == "variable":
        return value
    return requiring(scope, value, scope.arithmetic.signs(vector))


def product(scope: Scope, left: Array, right: Array) -> Array:
    """The product of a matrix with a vector or a matrix."""
    columns = left.swapaxes(0, 1)
    pair = (columns, right[:, None]) if right.ndim == 2 else (columns[:, :, None], right[:, None])
    entries = math.prod(np.broadcast_shapes(pair[0].shape, pair[1].shape))
    scope.setting.meter.spend(entries * scope.arithmetic.cost)
    return scope.arithmetic.rounded(scope.arithmetic.dot(*pair))


def top_eigenvalue(scope: Scope, symmetric: Array) -> Array:
    size, points = len(symmetric), symmetric.shape[-1]
    scope.setting.meter.spend(points * (200 + size**3) * scope.arithmetic.cost)
    return scope.arithmetic.top_eigenvalue(symmetric)


def operator_norm(scope: Scope, matrix: Array) -> Array:
    arithmetic, wide = scope.arithmetic, matrix.shape[0] < matrix.shape[1]
    pair = (matrix, matrix.swapaxes(0, 1)) if wide else (matrix.swapaxes(0, 1), matrix)
    square = top_eigenvalue(scope, product(scope, *pair))
    return arithmetic.function("sqrt", arithmetic.nonnegative(square))


def _column_norms(scope: Scope, node: Node) -> Array:
    arithmetic, matrix = scope.arithmetic, scope[node.args[0]]
    return arithmetic.function("sqrt", arithmetic.nonnegative(arithmetic.dot(matrix, matrix)))


def _inner(scope: Scope, node: Node) -> Array:
    left, right = (scope[arg] for arg in node.args)
    scope.setting.meter.spend(max(left.size, right.size) * scope.arithmetic.cost)
    return scope.arithmetic.rounded(scope.arithmetic.dot(left, right))


def _guarded(scope: Scope, node: Node) -> Array:
    value = scope[node.args[0]]
    for part in node.args[1:]:
        value = requiring(scope, value, scope.arithmetic.signs(scope[part]))
    return value


def _variable(scope: Scope, node: Node) -> Array:
    """Only a dimension is not given directly."""
    return scope.arithmetic.constant(scope.setting.sizes[node])


def _largest_size(scope: Scope, node: Node) -> Array:
    """The one application that lowering leaves: the ∞-norm."""
    return scope.arithmetic.largest(scope.arithmetic.function("abs", scope[node.args[1]]))


@lru_cache(maxsize=1 << 12)
def _measures(relation: Node) -> tuple[Node, ...]:
    """The parts whose sizes a gap is measured against: the sides, or the terms of a lone side."""
    left, right = relation.args
    return relation.args if ZERO not in relation.args else _terms(right if left is ZERO else left)


def _terms(node: Node) -> tuple[Node, ...]:
    if node.op not in {"add", "sub", "neg"} or node.depth > 24:
        return (node,)
    return tuple(dict.fromkeys(term for arg in node.args for term in _terms(arg)))


def _relation(scope: Scope, node: Node) -> Truth:
    op, (left, right), arithmetic = node.op, node.args, scope.arithmetic
    gap = scope[left] - scope[right]
    scope.setting.meter.spend(_WORK_PER_RELATION + 5 * gap.size * arithmetic.cost)
    state = truth.RELATION_STATES["eq" if op == "ne" else op][arithmetic.signs(gap)]
    size = reduce(add, (arithmetic.function("abs", scope[part]) for part in _measures(node)))
    if op not in {"eq", "ne"} and _is_integer(left) and _is_integer(right):
        # Integers that meet a bound exactly are not close to breaking it.
        half = arithmetic.constant(Fraction(1, 2))
        gap, size = gap + (half if op in {"ge", "lt"} else -half), size + half
    margin = arithmetic.floats(gap) if scope.setting.absolute else arithmetic.margin(gap, size)
    margin = margin if op in {"ge", "gt"} else -margin if op in {"le", "lt"} else -abs(margin)
    if np.isnan(margin).any():
        # 0 <= 0 says nothing about how close a claim comes to failing.
        blank = np.where(state == truth.TRUE, float(op in {"le", "ge"}), 0.0)
        margin = np.where(np.isnan(margin) & (arithmetic.floats(gap) == 0), blank, margin)
    result = Truth(state, margin)
    result = truth.at_every_entry(result) if state.ndim > 1 else result
    return truth.negation(result) if op == "ne" else result


def _connective(scope: Scope, node: Node) -> Truth:
    left, right = (scope[arg] for arg in node.args)
    if node.op == "and":
        return truth.conjunction(left, right)
    return truth.disjunction(left if node.op == "or" else truth.negation(left), right)


RULES: dict[str, Rule] = {
    "number": lambda scope, node: scope.arithmetic.constant(node.data),
    "pi": lambda scope, node: scope.arithmetic.pi(),
    "variable": _variable,
    "add": _binary(add),
    "sub": _binary(sub),
    "mul": _binary(mul),
    "div": _divide,
    "pow": _power,
    "min": _extreme,
    "max": _extreme,
    "neg": lambda scope, node: -scope[node.args[0]],
    **dict.fromkeys(ELEMENTARY, _elementary),
    "fill": _fill,
    "basis": _basis,
    "entry": _entry,
    "matmul": lambda scope, node: product(scope, *(scope[arg] for arg in node.args)),
    "transpose": lambda scope, node: scope[node.args[0]].swapaxes(0, 1),
    "inner": _inner,
    "total": lambda scope, node: rounded(scope, node, scope.arithmetic.total(scope[node.args[0]])),
    "column_norms": _column_norms,
    "operator_norm": lambda scope, node: operator_norm(scope, scope[node.args[0]]),
    "apply": _largest_size,
    "guarded": _guarded,
    **dict.fromkeys(RELATIONS, _relation),
    **dict.fromkeys(["and", "or", "implies"], _connective),
    "not": lambda scope, node: truth.negation(scope[node.args[0]]),
    "true": lambda scope, node: truth.constant(truth.TRUE),
    "false": lambda scope, node: truth.constant(truth.FALSE),
    # Lowering leaves a property only where it cannot be certified.
    "property": lambda scope, node: truth.constant(truth.UNKNOWN),
}
