"""The sentences of a proof, and those that tell its single steps."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify.kernel import certificate as steps
from verify.kernel.logic import head, negate
from verify.kernel.normal_form import Algebra
from verify.language.syntax.node import Node
from verify.language.typesetting.boxes import joined
from verify.report import origins as named
from verify.report import routine
from verify.report.chance import Prose
from verify.report.origins import Origin, Origins, listed, salient
from verify.report.sums import WeightedSum, reduced
from verify.report.tidying import TidyFormulas
from verify.report.wording import counted


@dataclass(frozen=True)
class Passage:
    """A sentence, with the sum or the passages that bear it out."""

    prose: Prose
    label: str = ""
    sum: WeightedSum | None = None
    inside: tuple[Passage, ...] = ()
    # Whether it ends in what was to be shown, and not in a contradiction.
    reaches_goal: bool = False
    # What a numbered step rests on, for a reader who does not look inside it.
    reason: Prose = ()
    # Whether what is inside is for a machine to read, and so starts folded.
    is_tedious: bool = False


def flattened(passages: Iterable[Passage]) -> Iterator[Passage]:
    for passage in passages:
        yield passage
        yield from flattened(passage.inside)


def obtained(
    step: steps.Obtain, instance: Node, origin: Origin, formula: TidyFormulas
) -> tuple[Passage, ...]:
    variable = formula(step.variable)
    if not origin.is_goal:
        opening = ("By ", origin.name, ", there is a ", variable)
        return (Passage((*opening, " with ", formula(instance), ".")),)
    if head(step.fact).args[1].op == "true":
        return Passage(("Take any ", variable, ".")), *assumed(instance, formula)
    taken = Passage(("Take any ", variable, " with ", formula(instance.args[0]), "."))
    return taken, *assumed(instance.args[1], formula)


def assumed(denial: Node, formula: TidyFormulas) -> tuple[Passage, ...]:
    """What the proof of "A implies B", or of "not A, or B", starts from."""
    premises = []
    while (top := head(denial)).op == "and":
        premises.append(formula(named.plainly(top.args[0])))
        denial = top.args[1]
    return (Passage(("Assume ", joined(premises), ".")),) if premises else ()


def evident(
    fact: Node, origins: Origins, algebra: Algebra, formula: TidyFormulas
) -> tuple[Passage, Origin]:
    """With the origin of what makes it so."""
    opposite = head(negate(fact))
    source = origins.of_restatement(opposite, algebra)
    is_named = source not in (named.ROUTINE, named.IDENTITY) and not source.is_goal
    if not origins[fact].is_goal:
        why = (" by ", source.name) if is_named else ()
        against = (", which contradicts ", origins[fact].name, ".")
        return Passage(("But ", formula(opposite), *why, *against)), source
    prose: Prose = ("Expanded and factored, this follows from the signs of its factors.",)
    if routine.is_about_integrability(opposite):
        prose = ("That the mean is finite is routine.",)
    elif is_named:
        prose = ("This follows from ", source.name, ".")
    elif opposite.op == "eq":
        left, right = opposite.args
        is_matrix = len(left.shape) == 2
        _, equations = (left, ()) if is_matrix else reduced(left - right, origins, algebra, formula)
        why = (", as ", equations) if equations else ()
        prose = ("With every definition expanded, the two sides are equal", *why, ".")
    return Passage(prose, reaches_goal=True), source


def combined(step: steps.Combine, weighted: WeightedSum, sources: Iterable[Origin]) -> Passage:
    prose: Prose = ()
    if not weighted.direct:
        why = (", where ", weighted.cancelling) if weighted.cancelling else ()
        prose = ("The signs of its terms make this sum impossible", *why, ":")
    passage = Passage(prose, sum=weighted, reaches_goal=weighted.direct)
    if not routine.is_unreadable(step.terms):
        return passage
    origin = (", from ", listed(kept), ",") if (kept := salient(sources)) else ()
    size = f"An exact sum of {counted(len(weighted.summands), 'nonnegative term')}"
    ending = " gives this." if weighted.direct else " gives a contradiction."
    return Passage(
        (size, *origin, ending), inside=(passage,), reaches_goal=weighted.direct, is_tedious=True
    )


def subdivided(step: steps.Subdivide, formula: TidyFormulas) -> Passage:
    boxes = sum(isinstance(item, steps.Exclude) for item in step.plan)
    facts = joined(formula(head(fact)) for fact in step.facts)
    ending = f" by interval arithmetic at {step.precision} bits."
    if not step.coordinates:
        return Passage(("These cannot all hold: ", facts, "," + ending))
    covered = ("The values of ", joined(map(formula, step.coordinates)))
    pieces = f" are covered by {counted(boxes, 'cell')}. On each, one of "
    return Passage((*covered, pieces, facts, " is false," + ending))
