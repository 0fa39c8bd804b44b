"""The terms of a run that a potential may mention, from the fewest to the most."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.kernel.normal_form import Algebra
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, make, walk
from verify.language.syntax.shapes import class_of, is_norm
from verify.language.syntax.substitution import substitute
from verify.prove.core.terms import Terms
from verify.prove.potentials.horizon import Horizon
from verify.prove.potentials.vectors import ORACLES

# The start's identity writes out this many steps at most.
_LATEST_FIRST = 3


class Window(NamedTuple):
    """The potential is bounded from step `first` on. At k it gives the claim at k + `lead`."""

    first: int
    lead: int
    terms: tuple[Node, ...]
    beyond: tuple[Node, ...]  # values that the end may compare with
    numbers: tuple[Node, ...]  # the scalars of the recurrences, such as a momentum's


def windows(algebra: Algebra, horizon: Horizon, functions: Sequence[Node] = ()) -> Iterator[Window]:
    """The state and what the claim speaks of; then also all that one step computes; and then
    that step with the claim after it. Last, the state with the values of `functions` too."""
    counter = horizon.counter
    systems = [node.args[0] for node in walk(horizon.claim) if node.op == "state"]
    every = [
        make("at", make("state", system, data=place), counter)
        for system in dict.fromkeys(systems)
        for place in range(len(system.bound) - 1)
    ]
    claimed = _terms(algebra, [horizon.claim], counter)
    states = [node for node in every if node.shape] or [n for n in claimed if n.op == "at"]
    numbers = [node for node in every if not node.shape]

    def ahead(nodes: Iterable[Node], lead: int) -> tuple[Node, ...]:
        return tuple(horizon.ahead(node, lead) for node in nodes)

    def window(lead: int, terms: Sequence[Node], beyond: Sequence[Node] = ()) -> Window:
        # A gradient is a better name than the next iterate, and that than a proximal point.
        ordered = sorted(terms, key=lambda n: n not in ahead(states, lead) and n.op != "grad")
        first = min(max(horizon.start - lead, 0), _LATEST_FIRST)
        return Window(first, lead, tuple(dict.fromkeys(ordered)), tuple(beyond), tuple(numbers))

    # Hypotheses may describe the steps. Then only the bound shows what measures the start.
    now = {horizon.at(state, ZERO): state for state in states if state.args[0].op == "variable"}
    measured = _terms(algebra, [substitute(horizon.claim, now)], counter) if now else []
    narrow = [*states, *claimed, *measured]
    wide = [*states, *ahead(states, 1), *_terms(algebra, ahead(states, 1), counter)]
    yield window(0, narrow)
    # A function that is not convex is compared with its least value after a step.
    values = [node for node in _completed(claimed) if node.op == "apply" and not node.shape]
    yield window(0, _completed([*narrow, *wide]), ahead([v for v in values if v not in claimed], 1))
    yield window(1, _completed([*ahead(narrow, 1), *wide]))
    # Where hypotheses describe the steps, nothing above need mention the objective.
    met = {node.args[0] for node in (*narrow, *wide) if node.op in ORACLES}
    unmet = [(f, state) for f in functions if f not in met for state in states]
    if more := [f(state) for f, state in unmet if f.inputs == (state.shape,)]:
        yield window(0, [*narrow, *more])


def _terms(algebra: Algebra, roots: Iterable[Node], counter: Node) -> list[Node]:
    """The iterates, sums and answers of oracles that move with the counter."""
    found = []
    for node in Terms(algebra, roots).all:
        if counter in node.free and len(node.shape) < 2 and not node.inputs:
            if node.op == "sum" or (node.op == "at" and node.shape):
                found.append(node)
            elif node.op in ORACLES and not is_norm(node.args[0]) and node.args[0].op != "lambda":
                found += [node.args[1], node] if node.op in {"apply", "grad"} else [node]
    return found


def _completed(nodes: list[Node]) -> list[Node]:
    """With the value wherever there is a gradient or a proximal point, and the other way round."""
    more = []
    for node in nodes:
        if node.op in {"apply", "grad"} and class_of(node.args[0]) == "differentiable":
            more += [make(op, *node.args) for op in ("apply", "grad")]
        elif node.op in {"grad", "prox"}:
            more.append(node.args[0](node if node.op == "prox" else node.args[1]))
    return [*nodes, *more]
