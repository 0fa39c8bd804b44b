"""The terms from which a programme may build the potential of a run over a finite sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, fold, inner, make, variable, walk
from verify.prove.theories.chance import term_classes
from verify.prove.theories.chance.draws import declared
from verify.prove.theories.chance.finite_sums import fit_mean
from verify.prove.theories.chance.potentials import Run, iterates, potentials, replaced
from verify.prove.theories.chance.space import Space
from verify.prove.theories.sums.spans import Span, has_sum, outside_binders

OPTION = variable("\0option", "index")


def average(space: Space, value: Node) -> Node:
    """Over the options of the run's draws, as `OPTION` goes through them."""
    laws = (fact.args[1] for fact in declared(space.branch) if fact.args[1].op == "choice")
    count = max((law.args[0] for law in laws), key=lambda count: bool(count.free))
    return Span(ZERO, count - 1).sum(OPTION, value / count)


def hinted(run: Run) -> Iterator[Node]:
    return islice(potentials(run, ZERO), sum(bool(iterates(h)) for h in run.space.prover.hinted))


def distances(run: Run) -> Iterator[Node]:
    if (anchor := term_classes.anchor_of(run.space)) is not None:
        point = make("at", run.states()[0][0], run.index)
        yield from [inner(point - anchor, point - anchor)] if point.shape == anchor.shape else ()


def as_at_the_start(run: Run, bound: Node) -> Iterator[Node]:
    """The bound's sums over the options, at the running step. Of equal starts the last is meant."""
    now = {start: make("at", sequence, run.index) for sequence, start in run.states()}
    anchor = term_classes.anchor_of(run.space)
    for value in outside_binders(bound) if len(run.states()) > 1 else ():
        if has_sum(value) and value.op in {"sum", "apply"}:
            moved = replaced(value, now)
            if moved is not value:
                yield moved - value.args[0](anchor) if value.op == "apply" and anchor else moved


def staleness(run: Run) -> Iterator[Node]:
    """How far what the run remembers of each term is from that term at the optimum.

    A state other than the point is a snapshot, or a table of points or of gradients.
    """
    anchor, system = term_classes.anchor_of(run.space), run.sequence.args[0]
    slopes = [node for node in walk(system) if node.op == "grad" and node.args[0].op == "at"]
    if anchor is None or not slopes:
        return
    term = make("at", slopes[0].args[0].args[0], OPTION)
    for state, (sequence, _) in list(zip(system.bound[1:], run.states(), strict=True))[1:]:
        kept = make("at", sequence, run.index)
        if len(kept.shape) == 2:
            kept = make("transpose", kept) @ make("basis", OPTION, kept.shape[0])
        if kept.shape != anchor.shape:
            continue
        if any(state in slope.args[1].free for slope in slopes):
            yield average(run.space, make("bregman", term, kept, anchor))
            kept = make("grad", term, kept)
        error = kept - make("grad", term, anchor)
        yield average(run.space, inner(error, error))


def fitted(run: Run, candidates: Sequence[Node], slack_of: Callable[[Node], Node]) -> Node | None:
    """The combination of candidates, with weights that are not negative, that suits one step."""
    unknowns = [variable(f"\0weight{k}", "real") for k in range(len(candidates))]

    def combination(weights: Sequence[Node]) -> Node:
        pairs = zip(weights, candidates, strict=True)
        return fold("add", [weight * one for weight, one in pairs if weight is not ZERO], ZERO)

    trial = run.space.fork()
    trial.branch.context.variables[run.index] = None
    weights = fit_mean(trial, slack_of(combination(unknowns)), unknowns)
    return None if weights is None else combination([weights[own] for own in unknowns])
