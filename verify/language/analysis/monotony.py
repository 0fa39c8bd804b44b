"""Whether the form of a claim shows that its truth changes at most once as a number grows.

Where its parts are defined, the values for which the claim holds then form an interval, so a value
that is proved and one that is refuted enclose its end. No verdict rests on this.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from verify.language.analysis.definitions import unfold
from verify.language.analysis.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE, signs_of
from verify.language.errors import StatementError
from verify.language.syntax.node import Node, make

# How a value, or a proposition's truth, moves as each argument rises.
_SLOPES: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(["add", "min", "max", "and", "or"], (1, 1)),
    **dict.fromkeys(["sub", "ge", "gt"], (1, -1)),
    **dict.fromkeys(["le", "lt", "implies"], (-1, 1)),
    **dict.fromkeys(["neg", "not"], (-1,)),
    **dict.fromkeys(["sqrt", "exp", "log", "floor", "ceil", "total"], (1,)),
    **dict.fromkeys(["atan", "tanh", "sinh", "asinh"], (1,)),
    **dict.fromkeys(["expectation", "probability", "surely", "supremum", "infimum"], (0, 0, 1)),
    "where": (0, 1, 1),
    "forall": (0, -1, 1),
    "exists": (0, 1, 1),
    "sum": (0, 0, 0, 1),
}


class Trend(NamedTuple):
    sign: int
    # Factors whose signs are not evident. Where one is negative, the trend is the other way.
    unless: tuple[Node, ...] = ()

    def times(self, factor: Node) -> "Trend":
        if signs_of(factor) <= NONNEGATIVE or signs_of(factor) <= NONPOSITIVE:
            return self._replace(sign=self.sign if signs_of(factor) <= NONNEGATIVE else -self.sign)
        return self._replace(unless=(*self.unless, factor))


def trend_of_claim(hypotheses: Sequence[Node], conclusions: Sequence[Node], own: Node) -> Trend:
    """1 if a greater value makes the claim easier, and -1 if a smaller one does."""
    found = []
    for part in (part for conclusion in conclusions for part in _universal_parts(conclusion)):
        for hypothesis in hypotheses:
            part = make("implies", hypothesis, part) if own in hypothesis.free else part
        found += [_Reader(own).trend(part)] if own in part.free else []
    if len({trend.sign for trend in found}) != 1:
        raise StatementError(
            f"one conclusion needs {own} large and another needs it small, so no value is best. "
            "State them as two claims."
        )
    return Trend(found[0].sign, tuple(factor for trend in found for factor in trend.unless))


def _universal_parts(node: Node) -> Iterator[Node]:
    if node.op in {"and", "named"}:
        yield from (part for arg in node.args for part in _universal_parts(arg))
    elif node.op == "forall":
        yield from (make("implies", node.args[1], p) for p in _universal_parts(node.args[2]))
    else:
        yield node


class _Reader:
    def __init__(self, own: Node) -> None:
        self._own, self.trend = own, cache(self._trend)

    def _trend(self, node: Node) -> Trend:
        if node is self._own:
            return Trend(1)
        if (meaning := unfold(node)) is not None or node.op == "guarded":
            return self._joined(node, [(meaning or node.args[0], 1, None)])
        op, args = node.op, node.args
        if op in _SLOPES:
            return self._joined(
                node, [(*pair, None) for pair in zip(args, _SLOPES[op], strict=True)]
            )
        if op == "mul":
            return self._joined(node, [(args[0], 1, args[1]), (args[1], 1, args[0])])
        if op == "div":
            keeps_sign = -int(signs_of(args[1]) <= NONNEGATIVE)
            return self._joined(node, [(args[0], 1, args[1]), (args[1], keeps_sign, args[0])])
        if op == "pow":
            base, exponent = args
            is_odd = exponent.op == "number" and exponent.data > 0 and exponent.data % 2 == 1
            in_base = (base, int(is_odd or signs_of(base) <= NONNEGATIVE), exponent)
            return self._joined(node, [in_base, (exponent, signs_of(base) == POSITIVE, base - 1)])
        raise self._refusal(node)

    def _joined(self, node: Node, parts: list[tuple[Node, int, Node | None]]) -> Trend:
        """Each part has a slope, 0 if it may not move, and perhaps a factor on that slope."""
        found = []
        for part, slope, factor in parts:
            if self._own in part.free:
                trend = self.trend(part)
                trend = trend._replace(sign=slope * trend.sign)
                found.append(trend if factor is None else trend.times(factor))
        varying = {self._own, *node.bound}
        # The entries of a vector, like the instances of a binder, may differ in sign.
        factors = [factor for trend in found for factor in trend.unless]
        is_fixed = all(varying.isdisjoint(f.free) and not f.shape for f in factors)
        if len(set(found)) != 1 or not (found[0].sign and is_fixed):
            raise self._refusal(node)
        return found[0]

    def _refusal(self, node: Node) -> StatementError:
        own = self._own
        remedy = (
            f"Declare it with positives(...), or use {own} once"
            if own.domain == "real"
            else f"Use {own} once"
        )
        return StatementError(
            f"find={own} needs a claim that gets easier as {own} moves one way, and the form of "
            f"{node!s:.120} does not show that. {remedy}, as a factor, a term or the base of a "
            "power in a bound or in a hypothesis. It cannot be a parameter of the method."
        )
