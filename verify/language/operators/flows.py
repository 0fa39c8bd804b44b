"""Continuous time, which starts at 0."""

from collections.abc import Iterator
from typing import Any

from verify.language.analysis.conditions import (
    Condition,
    Where,
    conditions,
    finite,
    for_each,
    needs,
    optional,
    unknowable,
)
from verify.language.analysis.continuity import continuous_in_last, is_continuous
from verify.language.analysis.definitions import primitive
from verify.language.analysis.gradient import Edge, scaled
from verify.language.analysis.signs import any_sign
from verify.language.operators.properties import has_property
from verify.language.syntax.node import Node, fresh, make
from verify.language.syntax.notation import Writer, atom, call
from verify.language.syntax.record import Type, declare
from verify.language.syntax.shapes import expect_inputs, is_choice, takes, value


def _flow_type(_: Any, rate: Node, start: Node, time: Node) -> Type:
    expect_inputs(rate, start)
    return value(start.shape)


def _flow_domain(rate: Node, start: Node, time: Node) -> list[Condition]:
    return [*needs("ge", time), Condition(has_property("solvable", rate, start), False)]


def _integral_domain(integrand: Node, end: Node) -> Iterator[Condition]:
    """Enough for the integral to exist: the integrand is defined and continuous up to the end."""
    yield from needs("ge", end)
    time = fresh(integrand.args[0], integrand.free + end.free)
    span = make("and", time >= 0, time <= finite(end))
    yield from optional(for_each(time, span, conditions(integrand(time))))
    if not is_continuous(integrand.args[1], integrand.args[0]):
        yield from unknowable()


def _in_time(node: Node, parameter: Node) -> list[Edge] | None:
    """At time 0 this is the derivative from the right."""
    if continuous_in_last(node, parameter) is None:
        return None
    return [scaled(node.args[-1], node.args[0](node if node.op == "flow" else node.args[-1]))]


def _integral_text(write: Writer, node: Node) -> str:
    time, body = node.args[0].args
    return f"integral({write(time, node.args[1], body)})"


# A solution of x' = rate(x) from a start, at a time. Its data is a choice: each choice picks one
# solution from every start, and a statement holds however they pick.
declare(
    "flow",
    signature=takes("rate point scalar", _flow_type, "a flow", is_choice),
    meaning=primitive,
    domain=Where(_flow_domain),
    signs=any_sign,
    derivative=_in_time,
    continuity=continuous_in_last,
    notation=call(),
)
declare(
    "integral",
    signature=takes("integrand scalar", lambda integrand, _: value(integrand.shape), "an integral"),
    meaning=primitive,
    domain=Where(_integral_domain),
    signs=any_sign,
    derivative=_in_time,
    continuity=continuous_in_last,
    notation=atom(_integral_text),
)
