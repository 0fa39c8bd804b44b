"""A link's values in floats at random points. They only choose what is worth a proof.

Each abstract function becomes a wavy formula, and a mean one over three outcomes, so that nothing
holds of the specimen that does not hold in general.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from verify.language.authoring.expressions import Expression
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, fold, inner, make, number, p_norm, variable
from verify.language.syntax.record import Sort
from verify.refute.evaluate.arithmetic import Array
from verify.refute.experiment.floating import values_of

POINTS = 192
_LENGTH, _TERMS = 2, 24
_WEIGHTS = tuple(number(Fraction(k, 6)) for k in (1, 2, 3))
_ROUNDING = 1e-9


class Margins(NamedTuple):
    """At each point where the link is defined, by what share of its sides' size it holds."""

    values: Array

    @classmethod
    def unknown(cls) -> "Margins":
        return cls(np.empty(0))

    @property
    def fails(self) -> bool:
        return bool((self.values < -_ROUNDING).any())

    @property
    def holds(self) -> bool:
        return bool(self.values.size) and not self.fails

    @property
    def always_fails(self) -> bool:
        return self.fails and not (self.values > _ROUNDING).any()

    @property
    def is_identity(self) -> bool:
        return bool(self.values.size and (abs(self.values) <= _ROUNDING).all())


def margins(link: Node, ranges: Mapping[str, tuple[float, float]] | None = None) -> Margins:
    """`ranges` has the exponents of ten between which some numbers are drawn."""
    if link.op == "property":
        (matrix,) = link.args
        link = make("least_eigenvalue", matrix + make("transpose", matrix)) >= 0
    left, right = (side.reshape(len(side), -1) for side in values(link.args, ranges or {}))
    with np.errstate(all="ignore"):
        gap = (left - right) / (1e-3 + abs(left) + abs(right))
        signed = {"eq": -abs(gap), "ne": abs(gap) - 2 * _ROUNDING, "le": -gap, "lt": -gap}.get(
            link.op, gap
        )
    least = signed.min(axis=1)
    return Margins(least[np.isfinite(least)])


def values(nodes: Sequence[Node], ranges: Mapping[str, tuple[float, float]]) -> tuple[Array, ...]:
    """Each value with the points along its first axis."""
    anchor = variable("\0", "real")
    trees = [_specimen(node, 0) for node in nodes]
    free = dict.fromkeys(own for tree in (*trees, anchor) for own in tree.free)
    at = {Expression(own): _drawn(own, ranges.get(own.name)) for own in free}
    return values_of([*map(Expression, trees), Expression(anchor)], at, None, 0)[:-1]


@lru_cache(maxsize=1 << 10)
def _drawn(own: Node, between: tuple[float, float] | None) -> Array | int:
    if own.domain == "dimension":
        return _LENGTH
    generator = np.random.default_rng(crc32(own.name.encode()))
    if own.whole:
        return generator.integers(1, 6, POINTS).astype(float)
    shape = (POINTS, *[_TERMS] * (own.sort is Sort.SEQUENCE), *[_LENGTH] * len(own.shape))
    if between:
        return 10 ** generator.uniform(*between, shape)
    spread = np.linspace(0, 1.2, POINTS).reshape(-1, *[1] * (len(shape) - 1))
    drawn = generator.normal(size=shape) * 10 ** (
        spread * generator.uniform(-1, 1, (POINTS, *[1] * (len(shape) - 1)))
    )
    if len(own.shape) == 1:
        drawn[::3, ..., 1:] = 0  # inequalities are tight on a line
    elif not own.shape:
        # Roots and logarithms must be defined at some points.
        every = 1 if own.domain == "positive" else 2
        drawn[::every] = abs(drawn[::every])
    return drawn


def _own(function: Node, part: str, *sizes: Node) -> Node:
    """A parameter of the formula that stands for a function, or for a term of a sequence."""
    if function.op == "at":
        return make(
            "at", variable(f"{function.args[0].name}\0{part}", "sequence", *sizes), function.args[1]
        )
    return variable(f"{function.name}\0{part}", "real", *sizes)


@lru_cache(maxsize=1 << 14)
def _specimen(node: Node, outcome: int) -> Node:
    op = node.op
    if op == "realised":
        own = node.args[0]
        return variable(
            f"{own.name}\0{outcome}", "real" if own.sort is Sort.RANDOM else "sequence", *own.args
        )
    if op in {"expectation", "probability", "variance"}:
        parts = [_specimen(node.args[2], k) for k in range(len(_WEIGHTS))]
        if op == "probability":
            parts = [make("where", part, ONE, ZERO) for part in parts]
        mean = _mean(parts)
        return (
            _mean([inner(part - mean, part - mean) for part in parts]) if op == "variance" else mean
        )
    if op in {"apply", "grad", "hessian"} and node.args[0].op != "lp":
        return _applied(node, _specimen(node.args[1], outcome))
    return node.with_args(_specimen(arg, outcome) for arg in node.args)


def _mean(parts: Sequence[Node]) -> Node:
    return fold("add", [weight * part for weight, part in zip(_WEIGHTS, parts, strict=True)], ZERO)


def _applied(node: Node, point: Node) -> Node:
    function = node.args[0]
    if function.op == "dual" or function.domain == "norm":
        is_dual = function.op == "dual"
        scale = abs(_own(function.args[0] if is_dual else function, "scale"))
        size = p_norm(point.shape, Fraction(3, 1 + is_dual))(point)
        return size / scale if is_dual else size * scale
    phase = inner(_own(function, f"{node.op} slope", *point.shape), point)
    wave = make("sin", phase + _own(function, f"{node.op} shift"))
    value = wave * _own(function, f"{node.op} size", *node.shape) + _own(
        function, f"{node.op} level", *node.shape
    )
    return value + make("transpose", value) if node.op == "hessian" else value
