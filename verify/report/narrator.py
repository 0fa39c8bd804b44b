"""Walking through a certificate, and deciding what a reader must hear of each step."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from verify.kernel import certificate as steps
from verify.kernel.certificate import Proof, Step
from verify.kernel.checker import all_steps
from verify.kernel.logic import head, negate
from verify.kernel.normal_form import Algebra
from verify.kernel.rules import infer
from verify.language.statement import Statement
from verify.language.syntax.node import Node, equal, walk
from verify.language.typesetting.boxes import width, words
from verify.language.typesetting.layout import laid_out
from verify.report import chance, passages, routine
from verify.report import origins as named
from verify.report.chance import Prose
from verify.report.origins import Kind, Origin, Origins, listed, plainly, salient
from verify.report.passages import Passage
from verify.report.sums import weighted_sum
from verify.report.tidying import TidyFormulas, tidy

Told = tuple[Passage, ...]

_WIDEST_IDEA = 110


@dataclass
class Narrator:
    statement: Statement
    titles: Mapping[Statement, str]
    side_conditions: frozenset[Node]
    most: int
    formula: TidyFormulas
    algebra: Algebra
    told: int = 0
    left_out: int = 0
    # The origin of each fact that has been put to use so far.
    sources: list[Origin] = field(default_factory=list)
    # What the first induction in the outline shows.
    invariant: Prose = ()
    # The steps of the outline that could be quoted as its key.
    lemmas: list[Passage] = field(default_factory=list)
    # The number of the latest step at each depth, as in (2.1).
    _numbers: list[int] = field(default_factory=lambda: [0])
    _induction_steps: set[Node] = field(default_factory=set)

    def tell(self, proof: Proof, origins: Origins, outermost: bool = False) -> Told:
        said: list[Passage] = []
        outcomes = self.formula.outcomes
        awaited = {case for s in proof if isinstance(s, steps.Induction) for case in infer(s).uses}
        cases: dict[Node, Proof] = {}
        for step in proof:
            if isinstance(step, steps.Have) and step.proposition in awaited:
                cases[step.proposition] = step.proof
                continue
            if isinstance(step, steps.Have | steps.Resolve):
                told = self._subproof(step, origins, outermost)
            elif isinstance(step, steps.Induction):
                told = (self._induction(step, cases, origins),)
            else:
                told = self._single(step, origins)
                self.told += len(told)
            said += told if list(told) != said[-1:] else ()
        self.formula.outcomes = outcomes
        return tuple(said)

    @contextmanager
    def _numbered(self) -> Iterator[str]:
        self.told += 1
        self._numbers[-1] += 1
        label = f"({'.'.join(map(str, self._numbers))})"
        self._numbers.append(0)
        yield label
        self._numbers.pop()

    def _since(self, start: int, origins: Origins) -> list[Origin]:
        """What has been put to use since then, but for steps and assumptions made on the way."""
        outer, used = origins.all(), salient(self.sources[start:])
        return [s for s in used if s.kind not in (Kind.STEP, Kind.ASSUMPTION) or s in outer]

    def _induction(
        self, step: steps.Induction, cases: Mapping[Node, Proof], origins: Origins
    ) -> Passage:
        """Its base and its step are told under it."""
        (base, onward), (shown,) = infer(step).uses, infer(step).gives
        general = self.formula(shown)
        index, start = laid_out(self.formula.shown[-1].args[0]), len(self.sources)
        self._induction_steps.add(negate(onward))
        inside = []
        with self._numbered() as label:
            for case, role, prose in (
                (base, "Base.", (self.formula(base),)),
                (onward, "Step.", ("From one value of ", index, " to the next.")),
            ):
                if case in cases:
                    told = self._proof_of(case, cases[case], origins, f"the {role[:-1].lower()}")
                    inside.append(Passage(prose, role, inside=told))
        if not self.invariant and len(self._numbers) == 1 and width(general) <= _WIDEST_IDEA:
            self.invariant = ("Show by induction that ", general, ".")
        used = self._since(start, origins)
        reason = ("by induction on ", index, *_from(used))
        for fact in (shown, *cases):
            origins.record(fact, named.of_step(label))
        return Passage((general,), label, inside=tuple(inside), reason=reason)

    def _subproof(self, step: steps.Have | steps.Resolve, origins: Origins, outer: bool) -> Told:
        inference = infer(step)
        shown, *also = inference.gives
        for fact in also:
            origins.record(fact, origins[inference.uses[0]])
        is_conclusion = outer and shown in self.statement.conclusions
        if is_conclusion and len(self.statement.conclusions) == 1:
            return self._proof_of(shown, step.proof, origins, "the claim")
        sources = [origins[fact] for inner in all_steps(step.proof) for fact in infer(inner).uses]
        is_case = any(source.is_goal for source in sources)
        if not is_conclusion and (origin := self._unspoken(shown, step.proof, origins, sources)):
            origins.record(shown, origin)
            return ()
        # A long proof keeps its outline for longer than its details.
        if self.told >= self.most * (2 if len(self._numbers) == 1 else 1):
            self.left_out += 1 + sum(1 for _ in all_steps(step.proof))
            origins.record(shown, named.minor("a step left out here"))
            return (Passage(("…",)),)
        if not is_case:
            return (self._step(shown, step.proof, origins),)
        self.told += 1
        branch = origins.branch()
        branch.record(negate(shown), named.CASE)
        origins.record(shown, named.OTHER_CASE)
        case = ("The case ", self.formula(plainly(negate(shown))), " is impossible.")
        return (Passage(case, inside=self.tell(step.proof, branch)),)

    def _unspoken(
        self, shown: Node, proof: Proof, origins: Origins, sources: list[Origin]
    ) -> Origin | None:
        """The origin of what goes without saying; None if it does not."""
        if routine.is_about_integrability(shown):
            return named.INTEGRABLE
        if routine.is_evident(proof):
            return origins.of_restatement(shown, self.algebra)
        if any(source.is_goal for source in sources):
            return None
        is_routine = shown in self.side_conditions or routine.is_routine(proof)
        return named.drawn_from(sources) if is_routine else None

    def _step(self, shown: Node, proof: Proof, origins: Origins) -> Passage:
        """A numbered step. What is inside is dropped if its reason says all there is to say."""
        stated, start = self.formula(plainly(shown)), len(self.sources)
        with self._numbered() as label:
            counts, formulas = (self.told, self.left_out), len(self.formula.shown)
            inside = self._proof_of(shown, proof, origins, f"step {label}")
        used = self._since(start, origins)
        reason: Prose = ("by ", listed(used)) if used else ()
        is_bare = not any(p.sum or p.inside or p.label for p in inside) and inside[-1].reaches_goal
        is_arithmetic = routine.is_arithmetic(proof)
        if is_arithmetic:
            reason = ("by arithmetic", *_from(used))
        if is_arithmetic or (is_bare and used and len(inside) <= 2):
            (self.told, self.left_out), inside = counts, ()
            del self.formula.shown[formulas:]
        origins.record(shown, named.of_step(label))
        passage = Passage((stated,), label, inside=inside, reason=reason or ("by algebra",))
        is_lemma = len(self._numbers) == 1 and shown not in self.statement.conclusions
        if is_lemma and not is_arithmetic and width(stated) <= _WIDEST_IDEA:
            self.lemmas.append(passage)
        return passage

    def _proof_of(self, goal: Node, proof: Proof, origins: Origins, aim: str) -> Told:
        branch = origins.branch(aim)
        branch.record(negate(goal), named.GOAL)
        opening = passages.assumed(negate(goal), self.formula)
        told = self.tell(proof, branch)
        if told and told[-1].reaches_goal:
            return (*opening, *told)
        return (*opening, Passage(("Suppose not.",)), *told)

    def _single(self, step: Step, origins: Origins) -> Told:
        """Records the facts that a step gives, and says what a reader must hear of it."""
        inference, formula = infer(step), self.formula
        origin, passage = origins[inference.uses[-1]] if inference.uses else named.DEFINED, None
        used = [origins[fact] for fact in inference.uses]
        if not isinstance(step, steps.Instantiate | steps.Sample | steps.Persist):
            self.sources += used
        match step:
            case steps.Assume(hypothesis) if hypothesis not in self.statement.hypotheses:
                origins.record(hypothesis, named.FINITE)
            case steps.Assume(hypothesis):
                position = self.statement.hypotheses.index(hypothesis)
                origins.record(hypothesis, named.of_hypothesis(hypothesis, position, formula))
            case steps.Cite(source):
                origin = self._cited(source, inference.needs, origins)
                if any(fact in self.statement.conclusions for fact in inference.gives):
                    self.sources.append(origin)
                    passage = Passage(("This follows from ", origin.name, "."))
            case steps.Instantiate(fact, value) if origin.is_goal and head(fact).op == "forall":
                passage = Passage(("Choose ", formula(equal(head(fact).args[0], value)), "."))
            case steps.Obtain():
                return self._obtained(step, origin, origins)
            case steps.Let(variable, value):
                origin = Origin(words("the definition of ") + formula(variable), False)
                origin = origin._replace(kind=Kind.MINOR)
                passage = Passage(("Let ", formula(equal(variable, value)), "."))
            case steps.Rewrite(equation) if len(set(map(tidy, head(equation).args))) > 1:
                why = ", by ", origins[equation].name
                passage = Passage(("Substitute ", formula(head(equation)), *why, "."))
            case steps.Sample():
                return (Passage(chance.sampled(step, origins, formula)),)
            case steps.Enumerate():
                origin = named.INTEGRABLE
            case _ if isinstance(step, chance.ChanceStep):
                origin, prose = chance.told(step, origin, formula)
                passage = Passage(prose) if prose else None
            case steps.Describe(term) if term.op == "probability" and term.args[1].op != "choice":
                chance.described(term, origins)
            case steps.Describe(term) if term.op == "where":
                origin = named.minor("the definition by cases")
            case steps.Stop(term) | steps.Describe(term):
                names = (p for p in walk(*self.statement.parts) if p.op == "named")
                called = next((name for name in names if name.args[0] is term), term)
                origin = Origin(words("the definition of ") + formula(called))
            case steps.Invariant():
                origin = Origin(words("induction along the run"))
            case steps.Attain():
                origin = Origin(words("Weierstrass's theorem"))
            case steps.MeanValue(variable, term, low, high):
                origin = named.MEAN_VALUE
                origin = origin._replace(kind=Kind.MINOR) if routine.is_algebraic(step) else origin
                span = (" as ", formula(variable), " runs from ", formula(low), " to ")
                subject = ("Apply the mean value theorem to ", formula(term))
                passage = Passage((*subject, *span, formula(high), "."))
            case steps.FirstTime():
                origin = Origin(words("the first-time property of continuous functions"))
            case steps.Contradiction(fact):
                passage, ground = passages.evident(fact, origins, self.algebra, formula)
                self.sources.append(ground)
            case steps.Combine(terms):
                weighted = weighted_sum(terms, origins, self.algebra, formula)
                passage = passages.combined(step, weighted, used)
            case steps.Subdivide():
                passage = passages.subdivided(step, formula)
        for fact in inference.gives:
            origins.record(fact, origin)
        return (passage,) if passage else ()

    def _cited(self, source: str | Statement, needs: tuple[Node, ...], origins: Origins) -> Origin:
        if isinstance(source, str):
            if source.endswith("sum_over_coordinates"):
                return named.of_library_fact(
                    source, [origins.of_restatement(needs[-1], self.algebra)]
                )
            return named.of_library_fact(source, [origins[need] for need in needs])
        own = named.of_claim(self.titles.get(source, "a cited claim"))
        premises = (origins[need] for need in needs)
        return own._replace(parts=(own, *(p for p in premises if p.kind is Kind.STEP)))

    def _obtained(self, step: steps.Obtain, origin: Origin, origins: Origins) -> Told:
        (instance,), formula = infer(step).gives, self.formula
        is_onward = any(head(step.fact) is head(denied) for denied in self._induction_steps)
        if is_onward and origin.is_goal and instance.op == "and":
            before, denial = instance.args
            origins.record(before, named.HYPOTHESIS_OF_INDUCTION)
            told: Told = (
                Passage(("The induction hypothesis is ", formula(before), ".")),
                Passage(("We must show ", formula(negate(denial)), ".")),
                *passages.assumed(denial, formula),
            )
        else:
            told = passages.obtained(step, instance, origin, formula)
        origins.record(instance, origin)
        return told


def _from(used: list[Origin]) -> Prose:
    return (", from ", listed(used)) if used else ()
