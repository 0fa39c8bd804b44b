"""A potential for a random run, which is found here and proved by the search about randomness."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from verify.language.syntax.node import Node
from verify.prove.core.branch import Branch
from verify.prove.core.terms import outside_runs
from verify.prove.potentials.horizon import of_comparison
from verify.prove.potentials.posing import Averages, Posed
from verify.prove.potentials.programme import CLAIM
from verify.prove.potentials.scene import add_stationarity
from verify.prove.potentials.windows import windows
from verify.prove.potentials.writing import written

if TYPE_CHECKING:
    from verify.prove.prover import Prover


class Proposal(NamedTuple):
    """On average, a step multiplies bound - potential by at least the rate.

    At the end, the goal's slack is at least `scale` times that difference.
    """

    counter: Node
    end: Node
    potential: Node
    bound: Node
    rate: Node
    scale: Node


def propose(branch: Branch, goal: Node, on_average: Averages, prover: Prover) -> Iterator[Proposal]:
    """The goal is about one outcome. Nothing is proved, and the branch stays as it is."""
    from verify.prove.potentials.finding import find

    work = branch.fork()
    if (horizon := of_comparison(work, goal)) is None:
        return
    add_stationarity(work, prover)
    # The last window looks a step ahead, at what has not been drawn yet.
    for window in islice(windows(work.algebra, horizon), 2):
        known = tuple(term for term in window.terms if not _is_drawn(work.algebra.canonical(term)))
        now = window._replace(first=0, terms=known, beyond=())
        posed = Posed(work, horizon, now, prover, on_average)
        if (answer := find(posed.question, prover.budget)) is not None and answer.potential:
            (invariant, size), ending = written(posed, answer.potential), answer.combinations[2]
            first, *rest = ending.weights[CLAIM]
            scale = posed.parts[2].reader.coordinates.node(ending.scale * size / sum(rest, first))
            rate, (potential, bound) = posed.coordinates.node(posed.rate), invariant.args
            yield Proposal(horizon.counter, horizon.end, potential, bound, rate, scale)


def _is_drawn(term: Node) -> bool:
    """Whether it needs more than the state, which is all that is known before a step."""
    return any(node.op == "at" and node.args[0].op != "state" for node in outside_runs(term))
