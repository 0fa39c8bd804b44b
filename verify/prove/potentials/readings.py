"""Goals that follow from a bound that is linear in inner products and function values."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from verify.kernel.certificate import Combine, Contradiction, Let, Proof, Rewrite, Term
from verify.kernel.logic import head, negate
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, equal, make, variable
from verify.language.syntax.shapes import is_norm
from verify.language.syntax.substitution import rewrite, substitute
from verify.prove.core.branch import Branch
from verify.prove.core.terms import outside_runs
from verify.prove.instances.indices import instantiate_past_guards, take_apart
from verify.prove.instances.norms import square_lengths
from verify.prove.potentials.constants import is_power
from verify.prove.potentials.horizon import Horizon, of_comparison
from verify.prove.theories.sums.best_term import span_of

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_LEMMA_WORK = 600


class Reading:
    """`show` adds a horizon's claim at its end as a fact, and says whether it could."""

    def __init__(self, show: Callable[[Branch, Horizon], bool], prover: Prover) -> None:
        self.show, self.prover = show, prover

    def _lemma(self, denied: Branch) -> Proof | None:
        return self.prover.limited(_LEMMA_WORK).refute(denied)

    def establish(self, branch: Branch, goal: Node) -> bool:
        if goal.op == "forall" and goal.args[0].domain == "index":
            return branch.have(goal, self._at_any_step)
        if goal.op == "exists":
            return branch.have(goal, partial(self._best_step, goal=goal))
        if goal.op not in {"le", "ge"}:
            return False
        smaller, larger = _sides(goal)
        if (horizon := of_comparison(branch, goal)) is None:
            return False
        for node in sorted(outside_runs(larger), key=lambda node: node.depth):
            if node.op in {"max", "min", "abs"} and not any(v.shape or v.whole for v in node.free):
                return branch.have(goal, partial(self._by_cases, goal=goal, choice=node))
        for node in smaller.args if smaller.op == "mul" else ():
            if is_power(node, horizon.end):
                return self._by_dividing(branch, goal, node)
        if _is_length(smaller):
            return self._by_squares(branch, goal, smaller, larger)
        for node in outside_runs(larger):
            if node.op == "exp" and horizon.end in node.free:
                return self._by_a_power(branch, goal, node, horizon.end)
        return self.show(branch, horizon) and branch.have(goal, self.prover.quickly)

    def _at_any_step(self, denied: Branch) -> Proof | None:
        work = denied.fork()
        take_apart(work)
        denial = next(reversed(work.goal))
        work.retire(denial)
        work.goal = {}
        wanted = head(negate(denial))
        return work.close(Contradiction(denial)) if self.establish(work, wanted) else None

    def _by_dividing(self, branch: Branch, goal: Node, power: Node) -> bool:
        smaller, larger = _sides(goal)
        divided = smaller.args[smaller.args[0] is power] <= larger / power
        ending = Combine((Term(ONE, (negate(goal),)), Term(ONE, (divided, power > 0))))
        return (
            branch.have(power > 0, self._lemma)
            and self.establish(branch, divided)
            and branch.have(goal, partial(Branch.close, step=ending))
        )

    def _by_squares(self, branch: Branch, goal: Node, smaller: Node, larger: Node) -> bool:
        return (
            branch.have(larger >= 0, self._lemma)
            and self.establish(branch, smaller**2 <= larger**2)
            and branch.have(goal, self._after_squaring)
        )

    def _after_squaring(self, denied: Branch) -> Proof | None:
        work = denied.fork()
        work.facts = dict(work.goal)
        square_lengths(work)
        return work.contradiction()

    def _by_a_power(self, branch: Branch, goal: Node, decay: Node, end: Node) -> bool:
        """exp(-cn) is at least (1 - c)ⁿ."""
        algebra = branch.algebra
        smaller, larger = _sides(goal)
        speed, size = algebra.canonical(-decay.args[0] / end), substitute(larger, {decay: ONE})
        if end in speed.free or algebra.form(larger - decay * size):
            return False
        power = (1 - speed) ** end
        stronger, below, sign = smaller <= power * size, power <= decay, size >= 0
        products = ((negate(goal),), (stronger,), (below, sign))
        ending = Combine(tuple(Term(ONE, facts) for facts in products))
        return (
            branch.have(speed <= 1, self._lemma)
            and branch.have(below, self._lemma)
            and branch.have(sign, self._lemma)
            and self.establish(branch, stronger)
            and branch.have(goal, partial(Branch.close, step=ending))
        )

    def _by_cases(self, denied: Branch, goal: Node, choice: Node) -> Proof | None:
        """For a rate that is the larger of two, as for a step that may be short or long."""
        left, right = (choice.args[0], -choice.args[0]) if choice.op == "abs" else choice.args
        first = left < right if choice.op == "min" else left > right

        def case(branch: Branch, value: Node) -> Proof | None:
            work, same = branch.fork(), equal(choice, value)
            work.retire(head(negate(goal)))
            work.goal = {}
            if proof := self.prover.limited(_LEMMA_WORK / 6).contradict(work):
                return proof
            if not work.have(same, self._lemma):
                return None
            work.retire(same)
            if not self.establish(work, plain := rewrite(goal, choice, value)):
                return None
            work.apply(Rewrite(same, negate(goal)))
            return work.close(Contradiction(plain))

        work = denied.fork()
        if not work.have(negate(first), partial(case, value=left)):
            return None
        return work.then(case(work, right))

    def _best_step(self, denied: Branch, goal: Node) -> Proof | None:
        """If every step is above the bound, that is a fact about each, and the last is not."""
        index, limits, body = goal.args
        span = span_of(denied.algebra, index, limits) if index.domain == "index" else None
        if span is None or body.op not in {"le", "ge"} or span.low.op != "number":
            return None
        measure, bound = _sides(body)
        if index in bound.free:
            return None
        work = denied.fork()
        (denial,) = work.goal
        work.retire(denial)
        if _is_length(measure):
            if not work.have(bound >= 0, self._lemma):
                return None
            measure, bound = measure**2, bound**2
        level = work.fresh(variable("ε"))
        last = substitute(measure, {index: span.high})
        horizon = of_comparison(work, last <= bound, span.high, limits=[index >= span.low])
        if horizon is None or not work.apply(Let(level, bound), self._lemma):
            return None
        work.retire(equal(level, bound))
        above = make("forall", index, limits, measure > level)
        if not work.have(above, partial(self._each_above, denial=denial, same=equal(level, bound))):
            return None
        counter = horizon.counter
        guard, premise = counter <= span.high, level >= horizon.claim.args[1]
        if not self.show(work, horizon._replace(guard=guard, premise=premise)):
            return None
        found = instantiate_past_guards(work, above, span.high, self._lemma, self.prover.quickly)
        if found is None:
            return None
        facts = (found, horizon.at(horizon.claim, horizon.end), equal(level, bound))
        return work.close(Combine(tuple(Term(ONE, (fact,)) for fact in facts)))

    def _each_above(self, denied: Branch, denial: Node, same: Node) -> Proof | None:
        work = denied.fork()
        take_apart(work)
        step, below = next(reversed(work.context.variables)), next(reversed(work.goal))
        found = instantiate_past_guards(work, denial, step, self._lemma, self.prover.quickly)
        if found is None:
            return None
        work.facts = {found: None}
        square_lengths(work)
        above = next(reversed(work.facts))
        return work.close(Combine((Term(ONE, (below,)), Term(ONE, (above,)), Term(-ONE, (same,)))))


def _sides(order: Node) -> tuple[Node, ...]:
    """The smaller, and then the larger."""
    return order.args if order.op == "le" else order.args[::-1]


def _is_length(node: Node) -> bool:
    while node.op == "named":
        node = node.args[0]
    return node.op == "apply" and is_norm(node.args[0]) and node.args[0].data == 2
