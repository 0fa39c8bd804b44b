"""Algorithms in continuous time, and integrals along them."""

from collections.abc import Callable
from uuid import uuid4

from verify.language.authoring.declarations import define
from verify.language.authoring.expressions import Expression, Value, build, unwrap
from verify.language.syntax.node import fresh, make
from verify.language.syntax.substitution import substitute


def _solution(rate: Callable[[Expression], Value], start: Expression, time: Value) -> Expression:
    shape = unwrap(start).shape
    field = define("V", Expression(shape[0]) if shape else None, rate)
    return build("flow", field, start, time, data=uuid4())


def gradient_flow(objective: Expression, *, start: Expression, name: str = "x") -> Expression:
    """The curve x(s), for s >= 0, with dx/ds = -∇f(x). A claim that uses it assumes it exists."""
    return define(name, None, lambda s: _solution(lambda x: -objective.grad(x), start, s))


def mirror_flow(
    potential: Expression, objective: Expression, *, start: Expression, name: str = "x"
) -> Expression:
    """The curve x(s), for s >= 0, with d∇ψ(x)/ds = -∇f(x). A claim assumes that it exists."""

    def primal(dual: Expression) -> Expression:
        return build("inverse_gradient", potential, dual)

    def rate(θ: Expression) -> Expression:
        return -objective.grad(primal(θ))

    return define(name, None, lambda s: primal(_solution(rate, potential.grad(start), s)))


def integral(time: Expression, end: Value, integrand: Value) -> Expression:
    """The integral of a continuous scalar or vector as the real `time` runs from 0 to `end`."""
    written, upper, body = map(unwrap, (time, end, integrand))
    if written.op == "variable" and written in upper.free:
        renamed = fresh(written, upper.free + body.free)
        written, body = renamed, substitute(body, {written: renamed})
    return Expression(make("integral", make("lambda", written, body, data=""), upper))
