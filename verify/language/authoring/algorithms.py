"""Iterative algorithms, all as recurrences."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from verify.language.authoring.choices import with_own_subgradients
from verify.language.authoring.declarations import trace
from verify.language.authoring.expressions import Expression, Value, build, unwrap
from verify.language.errors import StatementError
from verify.language.syntax.node import make
from verify.language.syntax.record import Sort


def recurrence(names: str, start: Value | Sequence[Value], update: Callable[..., Any]) -> Any:
    """Sequences given by their terms at 0 and by `update(t, *terms at t)`, the terms at t + 1.

    One name gives one sequence. For several, `start` and `update` give one value each.
    """
    states = names.replace(",", " ").split()
    starts = [unwrap(value) for value in (start if isinstance(start, list | tuple) else [start])]
    if len(starts) != len(states):
        raise StatementError(f"{len(states)} name(s) in {names!r}, but {len(starts)} start(s).")
    declarations = [("index", ()), *(("real", value.shape) for value in starts)]
    outside = [variable for value in starts for variable in value.free]
    bound, updates = trace(update, declarations, ["t", *states], outside)
    if len(updates) != len(states):
        raise StatementError(f"{len(states)} name(s) in {names!r}, but {len(updates)} update(s).")
    system = with_own_subgradients(make("recurrence", *bound, *starts, *updates))
    sequences = tuple(Expression(make("state", system, data=k)) for k in range(len(states)))
    return sequences[0] if len(sequences) == 1 else sequences


def _step_at(step: Value | Callable[[Expression], Value], index: Expression) -> Any:
    if not isinstance(step, Expression) or step.node.sort is Sort.FUNCTION:
        return step(index) if callable(step) else step
    return step[index] if step.node.sort is Sort.SEQUENCE else step


def gradient_descent(
    objective: Expression,
    *,
    step: Value | Callable[[Expression], Value],
    start: Value,
    name: str = "x",
) -> Any:
    """x[t+1] = x[t] - step · ∇f(x[t]). The step may be a sequence or a Python function of t."""
    return recurrence(name, start, lambda t, x: x - _step_at(step, t) * objective.grad(x))


def mirror_descent(
    potential: Expression,
    objective: Expression,
    *,
    step: Value | Callable[[Expression], Value],
    start: Value,
    name: str = "x",
) -> Any:
    """∇ψ(x[t+1]) = ∇ψ(x[t]) - step · ∇f(x[t]), with `step` as in `gradient_descent`."""
    return recurrence(
        name, start, lambda t, x: mirror_step(potential, x, _step_at(step, t) * objective.grad(x))
    )


def mirror_step(potential: Expression, point: Expression, move: Expression) -> Expression:
    """The x with ∇ψ(x) = ∇ψ(point) - move. A claim that uses it assumes that ψ is a mirror map."""
    return build("inverse_gradient", potential, potential.grad(point) - move)


def prox(function: Expression, point: Value, step: Value = 1) -> Expression:
    """The minimiser of step · h(u) + |u - point|²/2, for a convex h."""
    return build("prox", function, step, point)
