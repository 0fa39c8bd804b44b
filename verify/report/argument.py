"""A certificate as an argument to read. Steps that only keep the books are folded away."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from verify.kernel import certificate as steps
from verify.kernel.certificate import Proof, Step
from verify.kernel.checker import all_steps
from verify.kernel.logic import head, negate
from verify.kernel.normal_form import Algebra
from verify.kernel.rules import defined, infer
from verify.kernel.storage import proof_from_json
from verify.language.node import Node, equal
from verify.language.statement import Statement
from verify.language.typesetting.boxes import Line, joined, words
from verify.language.typesetting.layout import formula
from verify.report import origins as named
from verify.report.origins import Origin, Origins
from verify.report.sums import WeightedSum, weighted_sum
from verify.report.wording import counted, title
from verify.results import ClaimResult

Prose: TypeAlias = tuple[str | Line, ...]


@dataclass(frozen=True)
class Passage:
    """A sentence, with the sum or the passages that bear it out."""

    prose: Prose
    label: str = ""
    sum: WeightedSum | None = None
    inside: tuple[Passage, ...] = ()


@dataclass(frozen=True)
class Argument:
    passages: tuple[Passage, ...]
    steps: int
    # Steps that the reader would have been shown, had there been room.
    left_out: int


def argument(result: ClaimResult, results: Mapping[str, ClaimResult], most: int) -> Argument:
    """The claim's certificate, in at most about `most` passages."""
    proof, statement = proof_from_json(result.certificate), result.stated()
    titles = {results[id].stated(): title(results[id]) for id in result.uses if id in results}
    narrator = _Narrator(statement, titles, most)
    passages = narrator.tell(proof, Origins(), outermost=True)
    return Argument(passages, sum(1 for _ in all_steps(proof)), narrator.left_out)


@dataclass
class _Narrator:
    statement: Statement
    titles: Mapping[Statement, str]
    room: int
    left_out: int = 0
    labels: int = 0
    algebra: Algebra = field(default_factory=Algebra)

    def tell(self, proof: Proof, origins: Origins, outermost: bool = False) -> tuple[Passage, ...]:
        passages: list[Passage] = []
        for step in proof:
            if isinstance(step, steps.Have | steps.Resolve):
                passages += self._subproof(step, origins, outermost)
            elif (passage := self._single(step, origins)) and passage not in passages[-1:]:
                self.room -= 1
                passages.append(passage)
        return tuple(passages)

    def _label(self) -> str:
        self.labels += 1
        return f"({self.labels})"

    def _subproof(
        self, step: steps.Have | steps.Resolve, origins: Origins, outermost: bool
    ) -> tuple[Passage, ...]:
        inference = infer(step)
        shown, *also = inference.gives
        for fact in also:
            origins.record(fact, origins[inference.uses[0]])
        is_conclusion = outermost and shown in self.statement.conclusions
        if not is_conclusion and self._is_routine(shown, step.proof):
            origins.record(shown, named.EVIDENT)
            return ()
        if self.room <= 0:
            self.left_out += 1 + sum(1 for _ in all_steps(step.proof))
            origins.record(shown, Origin(words("a step left out here"), False))
            return ()
        self.room -= 1
        uses = (fact for inner in all_steps(step.proof) for fact in infer(inner).uses)
        is_case = any(origins[fact].is_goal for fact in uses)
        branch = origins.branch(keep_goal=is_case)
        branch.record(negate(shown), Origin(words("this case"), False) if is_case else named.GOAL)
        if is_case:
            inside = self.tell(step.proof, branch)
            origins.record(shown, Origin(words("this case"), False))
            return (
                Passage(("Case ", formula(_plainly(negate(shown))), "."), inside=inside),
                Passage(("There remains the case ", formula(_plainly(shown)), ".")),
            )
        if is_conclusion and len(self.statement.conclusions) == 1:
            return self.tell(step.proof, branch)
        label = self._label()
        inside = self.tell(step.proof, branch)
        origins.record(shown, Origin(words(f"step {label}"), head(shown).op == "forall"))
        return (Passage((formula(_plainly(shown)),), label, inside=inside),)

    def _is_routine(self, shown: Node, proof: Proof) -> bool:
        """Whether it is plain from signs, or only says that the statement's terms have values."""
        if all(isinstance(step, steps.Contradiction | steps.Obtain) for step in proof):
            return True
        return shown in defined(*self.statement.hypotheses, *self.statement.conclusions)

    def _single(self, step: Step, origins: Origins) -> Passage | None:
        """Records the facts that a step gives, and says what a reader must hear of it."""
        inference = infer(step)
        origin, passage = origins[inference.uses[-1]] if inference.uses else named.DEFINED, None
        match step:
            case steps.Assume(hypothesis):
                position = self.statement.hypotheses.index(hypothesis)
                origins.record(hypothesis, named.of_hypothesis(hypothesis, position))
            case steps.Cite(source):
                origin = (
                    named.of_library_fact(source)
                    if isinstance(source, str)
                    else Origin(words(self.titles.get(source, "a cited claim")))
                )
                if any(fact in self.statement.conclusions for fact in inference.gives):
                    passage = Passage(("This is an instance of ", origin.name, "."))
            case steps.Obtain(fact, variable):
                passage = _obtained(fact, variable, inference.gives[0], origin)
            case steps.Let(variable, value):
                origin = Origin(words("the definition of ") + formula(variable), False)
                passage = Passage(("Let ", formula(equal(variable, value)), "."))
            case steps.Rewrite(equation):
                passage = Passage(("Substitute ", formula(head(equation)), "."))
            case steps.Induction(index):
                label = self._label()
                origin = Origin(words(f"step {label}"))
                cases = joined((origins[case].name for case in inference.uses), words(" and "))
                opening = ("By induction on ", formula(index), ", from ", cases, ": ")
                passage = Passage((*opening, formula(inference.gives[0])), label)
            case steps.Stop(time):
                origin = Origin(words("the definition of ") + formula(time))
            case steps.MeanValue(variable, term, low, high):
                origin = Origin(words("the mean value theorem"))
                span = (" as ", formula(variable), " runs from ", formula(low), " to ")
                subject = ("Apply the mean value theorem to ", formula(term))
                passage = Passage((*subject, *span, formula(high), "."))
            case steps.Contradiction(fact):
                passage = _evident(fact, origins)
            case steps.Combine(terms):
                passage = _combined(weighted_sum(terms, origins, self.algebra))
            case steps.Subdivide():
                passage = _subdivided(step)
        for fact in inference.gives:
            origins.record(fact, origin)
        return passage


def _plainly(proposition: Node) -> Node:
    return head(proposition) if proposition.op == "not" else proposition


def _obtained(fact: Node, variable: Node, instance: Node, origin: Origin) -> Passage | None:
    if not origin.is_goal:
        opening = ("By ", origin.name, ", there is a ", formula(variable))
        return Passage((*opening, " with ", formula(instance), "."))
    if head(fact).args[1].op == "true":
        return Passage(("Take any ", formula(variable), "."))
    return Passage(("Take any ", formula(variable), " with ", formula(instance.args[0]), "."))


def _evident(fact: Node, origins: Origins) -> Passage:
    opposite = head(negate(fact))
    if not origins[fact].is_goal:
        return Passage(("By signs, ", formula(opposite), ", against ", origins[fact].name, "."))
    if origins[opposite] is not named.DEFINED:
        return Passage(("This is ", origins[opposite].name, "."))
    if opposite.op == "eq":
        return Passage(("With all definitions expanded, the two sides are the same expression.",))
    return Passage(("Expanded and factored, ", formula(opposite), " holds by signs alone."))


def _combined(weighted: WeightedSum) -> Passage:
    if weighted.direct:
        return Passage(
            ("This is an identity, and no term on its right is negative:",), sum=weighted
        )
    return Passage(("The signs of the terms on the right rule out this identity:",), sum=weighted)


def _subdivided(step: steps.Subdivide) -> Passage:
    boxes = sum(isinstance(item, steps.Exclude) for item in step.plan)
    facts = joined(formula(head(fact)) for fact in step.facts)
    ending = f" by interval arithmetic at {step.precision} bits."
    if not step.coordinates:
        return Passage(("These cannot all hold: ", facts, "," + ending))
    covered = ("The values of ", joined(map(formula, step.coordinates)))
    pieces = f" are covered by {counted(boxes, 'cell')}. On each, one of "
    return Passage((*covered, pieces, facts, " is false," + ending))
