"""Turns a potential and its three identities into an induction that the kernel checks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from verify.kernel.certificate import (
    Combine,
    Contradiction,
    Induction,
    Obtain,
    Proof,
    Rewrite,
    Term,
)
from verify.kernel.logic import gap, head, is_comparison, negate
from verify.kernel.rules import induction_cases
from verify.language.analysis.signs import NONNEGATIVE, POSITIVE, Signs, signs_of
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.operators.properties import all_of
from verify.language.syntax.node import Node, equal, inner, make, zero
from verify.language.syntax.record import Sort
from verify.prove.core.branch import Branch, no_search
from verify.prove.core.pruning import prune
from verify.prove.instances.indices import instantiate_past_guards
from verify.prove.potentials.coordinates import product_node
from verify.prove.potentials.forms import Form, add_to
from verify.prove.potentials.posing import Part, Posed
from verify.prove.potentials.programme import CLAIM, Answer, Combination
from verify.prove.potentials.quotients import Quotient
from verify.prove.potentials.writing import combination, common_factor, written
from verify.prove.programme.rows import as_ratio

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_START_WORK, _SIGN_WORK = 1000, 300
# A fact's weight, as a sum of parts that are each nonnegative unless it is an equation.
Weighted = tuple[Sequence[Quotient], Node]


class Proving:
    def __init__(self, posed: Posed, answer: Answer, prover: Prover) -> None:
        self.posed, self.answer, self.prover, self.horizon = posed, answer, prover, posed.horizon
        self.coordinates = posed.coordinates  # of the identity at hand
        self.invariant, self._scale = written(posed, answer.potential)
        guard = posed.guard
        self.guarded = self.invariant if guard is TRUE else make("implies", guard, self.invariant)
        late = posed.horizon.counter >= posed.least if posed.least else TRUE
        known = all_of(late, posed.guard, posed.premise)
        self._always = make("forall", posed.horizon.counter, known, posed.claim)

    def add(self, branch: Branch) -> Node | None:
        """Add the claim at the horizon's end, and return that fact."""
        horizon, settle = self.horizon, self.prover.settle
        goal = horizon.at(horizon.claim, horizon.end)
        is_shown = (
            (self.invariant is TRUE or self._induct(branch))
            and branch.have(self._always, self._end, settle)
            and branch.have(goal, self._at_the_horizon, settle)
        )
        return goal if is_shown else None

    def _induct(self, branch: Branch) -> bool:
        counter, first, settle = self.horizon.counter, self.posed.first, self.prover.settle
        base, step = induction_cases(counter, self.guarded, first)
        return (
            branch.have(base, self._start, settle)
            and branch.have(step, self._step if first is ZERO else self._later_step, settle)
            and branch.apply(Induction(counter, self.guarded, first))
        )

    def _at_the_horizon(self, denied: Branch) -> Proof | None:
        """A window that leads by a step says nothing of the start, which is a case of its own."""
        work, end = denied.fork(), self.horizon.end
        (denial,) = denied.goal
        if self.posed.window.lead <= self.horizon.start:
            return self._as_an_instance(work, denial)
        if not (
            work.have(end < 1, partial(self._as_an_instance, denial=denial))
            and work.have(equal(end, 0), self.prover.settle)
        ):
            return None
        work.facts, work.goal = dict(denied.facts), dict(denied.goal)
        work.rewrite(equal(end, 0))
        return work.then(self.prover.limited(_START_WORK).refute(work))

    def _as_an_instance(self, denied: Branch, denial: Node) -> Proof | None:
        work, lead, quickly = denied.fork(), self.posed.window.lead, self.prover.quickly
        step = self.horizon.end - lead if lead else self.horizon.end
        work.facts = dict.fromkeys(filter(_is_plain_fact, work.context.facts))
        found = instantiate_past_guards(work, self._always, step, self.prover.settle, quickly)
        work.facts, work.goal = dict.fromkeys(filter(None, [denial, found])), {denial: None}
        return work.contradiction() or work.then(quickly(work))

    def _start(self, denied: Branch) -> Proof | None:
        scale = self.answer.combinations[0].scale * self._scale
        return self._close(denied, denied.fork(), 0, [([scale], self._denial(self.posed.first))])

    def _later_step(self, denied: Branch) -> Proof | None:
        """The rule counts from the first step, where terms would unfold to earlier ones."""
        work, counter, settle = denied.fork(), self.horizon.counter, self.prover.settle
        (denial,) = work.goal
        before = all_of(counter >= self.posed.first, self.guarded)
        each = make("forall", counter, before, self.horizon.ahead(self.guarded, 1))
        work.retire(denial)
        if not work.have(each, self._step, settle):
            return None
        work.apply(Obtain(denial, counter))
        instantiate_past_guards(work, each, counter + self.posed.first, settle, no_search)
        return work.close(
            Contradiction(self.horizon.at(self.guarded, counter + self.posed.first + 1))
        )

    def _step(self, denied: Branch) -> Proof | None:
        work, scale = self._at_the_counter(denied), self.answer.combinations[1].scale * self._scale
        if self.posed.guard is not TRUE and not work.resolve(self.guarded, self.prover.quickly):
            return None
        later = self._denial(self.horizon.counter + 1)
        own = [([scale], later), ([scale * self.posed.rate], self.invariant)]
        return self._close(denied, work, 1, own)

    def _end(self, denied: Branch) -> Proof | None:
        work, counter = self._at_the_counter(denied), self.horizon.counter
        found = self.answer.combinations[2]
        own = [(found.weights[CLAIM], negate(self.posed.claim))]
        if self.invariant is not TRUE:
            always = make("forall", counter, counter >= self.posed.first, self.guarded)
            if not instantiate_past_guards(work, always, counter, no_search, self.prover.quickly):
                return None
            own.append(([found.scale * self._scale], self.invariant))
        return self._close(denied, work, 2, own)

    def _denial(self, step: Node) -> Node:
        return negate(self.horizon.at(self.invariant, step))

    def _at_the_counter(self, denied: Branch) -> Branch:
        work = denied.fork()
        (denial,) = work.goal
        work.apply(Obtain(denial, self.horizon.counter))
        work.context.add(self.horizon.counter >= 0)
        return work

    def _close(
        self, denied: Branch, work: Branch, place: int, own: Sequence[Weighted]
    ) -> Proof | None:
        part, found = self.posed.parts[place], self.answer.combinations[place]
        work.steps += part.scene.branch.steps
        work.facts |= dict.fromkeys(part.scene.comparisons)
        for fact in part.scene.branch.context.facts:
            work.context.add(fact)
        self.coordinates = part.reader.coordinates
        cited = [(parts, part.facts[n]) for n, parts in found.weights.items() if n != CLAIM]
        terms = [term for weighted in (*own, *cited) for term in self._terms(work, *weighted)]
        terms += self._squares(work, part, found)
        terms += self._vanishing(work, part, terms)
        proof = work.close(Combine(tuple(terms)), self.prover.settle)
        return proof and prune(denied.context, proof)

    def _terms(self, work: Branch, parts: Sequence[Quotient], fact: Node) -> Iterator[Term]:
        """One term if the weight's sign can be shown, and else one for each of its parts."""
        if fact.sort is not Sort.TRUTH:
            for weight, signs in (self._signed(work, part, NONNEGATIVE) for part in parts):
                yield Term(weight if fact is ONE else weight * fact, signs)
            return
        weight, relation = self.coordinates.node(sum(parts[1:], parts[0])), head(fact).op
        needed = POSITIVE if relation in {"lt", "gt"} else NONNEGATIVE
        if relation == "eq" or _signs(work, weight) <= needed:
            yield Term(weight, (fact,))
            return
        for part in parts:
            is_strict = needed == POSITIVE and self.coordinates.never_vanishes(part)
            weight, signs = self._signed(work, part, POSITIVE if is_strict else NONNEGATIVE)
            yield Term(weight, (fact, *signs))

    def _signed(
        self, work: Branch, value: Quotient, needed: Signs
    ) -> tuple[Node, tuple[Node, ...]]:
        """A value as a weight whose sign is evident, times facts that give the other signs."""
        scale, factors = self.coordinates.factored(self.coordinates.meaning(value))
        if _signs(work, weight := product_node(scale, factors)) <= needed:
            return weight, ()
        plain, facts = [], []
        for factor, power in factors:
            sign = factor > 0 if needed == POSITIVE or power < 0 else factor >= 0
            if not signs_of(factor) <= needed and work.have(sign, self._sign) and power > 0:
                facts += [sign] * power
            else:
                plain.append((factor, power))
        return product_node(scale, plain), tuple(facts)

    def _sign(self, denied: Branch) -> Proof | None:
        """Most often the factor is one of a hypothesis, as √L - √μ is of L - μ."""
        (denial,), algebra, coordinates = denied.goal, denied.algebra, self.coordinates
        factor = coordinates.read(algebra.form(-gap(denial)[0]))
        for fact in filter(_is_plain_fact, denied.facts):
            form = algebra.form(gap(fact)[0])
            if fact is not denial and form and all(a in coordinates.values for a in form.atoms):
                rest = coordinates.node(coordinates.read(form) / factor)
                if proof := denied.fork().close(
                    Combine((Term(rest, (denial,)), Term(ONE, (fact,))))
                ):
                    return proof
        few = denied.fork()
        few.facts = {f: None for f in few.facts if not any(v.shape or v.inputs for v in f.free)}
        tries = (few, denied) if denial in few.facts else (denied,)
        return next(filter(None, (self.prover.limited(_SIGN_WORK).settle(b) for b in tries)), None)

    def _squares(self, work: Branch, part: Part, found: Combination) -> Iterator[Term]:
        for weight, root in found.squares:
            shared = common_factor(self.coordinates, list(root.values()))
            vector = combination(
                self.coordinates,
                [(value / shared, part.basis.nodes[v]) for v, value in root.items()],
            )
            scale, signs = self._signed(work, weight * shared**2, NONNEGATIVE)
            yield Term(scale, signs, vector)

    def _vanishing(self, work: Branch, part: Part, terms: Sequence[Term]) -> list[Term]:
        """What cancels the inner products with vectors that are 0."""
        basis, algebra = part.basis, work.algebra
        if not basis.zeros:
            return []
        total: Form = {}
        for term in terms:
            value = term.weight * inner(term.square, term.square)
            for fact in term.facts:
                value *= gap(head(fact))[0]
            add_to(total, basis.reader.form(algebra.form(value)))
        others: dict[int, list[tuple[Quotient, Node]]] = {}
        for key, share in basis.rewritten(total, whole=True).items():
            if key.pair and key.pair[0] < basis.zeros:
                other = basis.nodes[key.pair[1]]
                other = algebra.node(as_ratio(key.scalars)) * other if key.scalars else other
                others.setdefault(key.pair[0], []).append((-share, other))
        found = []
        for place, parts in others.items():
            null = basis.nodes[place]
            is_zero = equal(null, zero(null.shape))
            product = equal(inner(null, combination(self.coordinates, parts)), 0)
            shown = work.have(is_zero, self.prover.quickly, self.prover.settle)
            if shown and work.have(
                product, partial(_by_rewriting, equation=is_zero), self.prover.settle
            ):
                found.append(Term(ONE, (product,)))
        return found


def _by_rewriting(denied: Branch, equation: Node) -> Proof | None:
    work = denied.fork()
    work.apply(Rewrite(equation, next(reversed(work.goal))))
    return work.contradiction()


def _signs(branch: Branch, weight: Node) -> Signs:
    """As the kernel reads them in a combination."""
    return branch.context.signs(branch.algebra.form(weight))


def _is_plain_fact(fact: Node) -> bool:
    return head(fact) is fact and is_comparison(fact)
