"""Closes a branch by Gram certificates, each for a region of the parameters.

A certificate that is found at one point holds where some forms in the parameters are positive.
If the facts do not imply that, the branch is split, and the rest gets a certificate of its own.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import itemgetter

from verify.kernel.certificate import Cite, Combine, Proof, Term
from verify.kernel.library import LIBRARY
from verify.kernel.logic import is_comparison
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NOUGHT
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, make, variable
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.budget import Budget, at_most
from verify.prove.core.digits import by_digits
from verify.prove.core.rehearsal import closes
from verify.prove.programme.combination import Attempt, combine
from verify.prove.programme.gram import Gram, Linear, Part
from verify.prove.programme.names import have_by_digits
from verify.prove.programme.parameters import is_constant, value_at
from verify.prove.programme.tower import Tower

_MOST_REGIONS, _SAMPLES = 24, 5
_SIGN_WORK, _POLYNOMIAL_WORK, _ROOM_WORK = 400, 1200, 2000
_POLYNOMIALS = (Attempt(0, 2, True), Attempt(1, 1, True), Attempt(1, 2, True))


class Regions:
    """`instances` gives a fork of a branch with the facts to combine; `scalars` proves signs."""

    def __init__(
        self,
        instances: Callable[[Branch], Branch],
        scalars: Callable[[Branch, Budget], Proof | None],
        settle: Refuter,
        budget: Budget,
    ) -> None:
        self._instances, self._scalars, self._budget = instances, scalars, budget
        self._settle, self._left = settle, _MOST_REGIONS

    def refute(self, work: Branch, gram: Gram | None = None) -> Proof | None:
        """`gram` is that of the branch's instances, if the caller has it."""
        self._left -= 1
        if self._left < 0 or self._budget.exhausted:
            return None
        gram = gram or Gram(self._instances(work))
        if not gram.has_squares:
            return None
        if not gram.parameters.points:
            return self._by_constants(work)
        if (piecewise := gram.parameters.piecewise(gram.constants)) is not None:
            return self._by_pieces(work, piecewise, gram)
        try:
            if gram.varies:
                return self._by_few_facts(work, gram)
            if gram.names and (tower := Tower(gram)).is_within_reach:
                return self._with_room(work, gram) or tower.refute(self._budget, self._settle)
            return self._close(work, gram, gram.solve(self._budget))
        except ZeroDivisionError:  # a root that lies in the field of the others
            return None

    def _with_room(self, work: Branch, gram: Gram) -> Proof | None:
        """A bound with slack needs only the digits of the named numbers, and none of their laws."""
        parts = None
        with at_most(_ROOM_WORK, self._budget.deadline), suppress(ZeroDivisionError):
            parts = gram.solve(self._budget)
        return self._close(work, gram, parts)

    def _by_few_facts(self, work: Branch, gram: Gram) -> Proof | None:
        """What the equations leave open is rounded to a number, which suits only nearby points."""
        points, tried = gram.parameters.points, list[list[Linear]]()
        found: list[tuple[int, list[Part]]] = []
        for some in (points[:: len(points) // _SAMPLES + 1], points[:1]):
            if (support := gram.support(some, self._budget)) is None:
                return None
            if support not in tried and (parts := gram.solve(self._budget, support)):
                conditions = [form for part in parts for form in part.conditions]
                if not (failures := gram.parameters.failures(conditions)):
                    return self._close(work, gram, parts)
                found.append((failures, parts))
            tried.append(support)
        if proof := self._by_polynomials(gram, tried[0]):
            return proof
        return self._close(work, gram, min(found, key=itemgetter(0))[1]) if found else None

    def _by_polynomials(self, gram: Gram, support: list[Linear]) -> Proof | None:
        few, kept = gram.branch.fork(), {row.fact for row in support}
        for row in gram.rows:
            if row.fact and row.fact not in kept and row.signs != NOUGHT:
                few.retire(row.fact)
        proof = combine(few, self._budget.share(_POLYNOMIAL_WORK), _POLYNOMIALS, self._settle)
        return proof and (*gram.steps, *proof)

    def _by_pieces(self, work: Branch, node: Node, gram: Gram) -> Proof | None:
        left, right = (*node.args, ZERO)[:2]
        ways = [(left >= right, f"{node.op}_above"), (left <= right, f"{node.op}_below")]
        lead = work.algebra.form(left - right)
        if value_at(lead, gram.parameters.points[0]) < 0:
            ways, lead = ways[::-1], -lead

        def where(case: Branch, law: str) -> Proof | None:
            case = _aiming_as(work, case)
            values = dict(zip(map(variable, "xy"), node.args, strict=False))
            citation = Cite(law, tuple(values[v] for v in LIBRARY[law].statement.variables))
            is_cited = case.apply(citation, self._by_constants)
            return case.then(self.refute(case)) if is_cited else None

        head, ((order, law), (_, other)) = work.fork(), ways
        is_shown = self._implied(head, order, gram, lead)
        if is_shown or head.have(order, partial(where, law=other), self._by_constants):
            return head.then(where(head, law))
        return None

    def _close(self, work: Branch, gram: Gram, parts: list[Part] | None) -> Proof | None:
        if parts is None:
            return None
        head, node = work.fork(), work.algebra.node
        facts: dict[Node, Node] = {}
        for part in sorted(parts, key=lambda part: not part.is_strict):
            for form in part.conditions:
                if node(form) not in facts:
                    if (fact := self._sign(head, gram, form, part.is_strict)) is None:
                        return None
                    facts[node(form)] = fact
        terms = [
            Term(node(weight), (*(facts[node(c)] for c in signs), *filter(None, [fact])), square)
            for weight, signs, fact, square, _ in parts
        ]
        closing = Combine((*terms, *gram.by_equations(parts)))
        # The instances were taken before the signs were known, and hold all the more after.
        if not closes(head.context, gram.steps):
            head.steps += gram.steps
            return head.close(closing, self._settle)
        return None

    def _sign(self, head: Branch, gram: Gram, form: Ratio, is_strict: bool) -> Node | None:
        """Make it a fact that the form is positive, or at least not negative."""
        value = head.algebra.node(form)
        if not value.free:
            return value > 0 if head.have(value > 0, by_digits, self._by_constants) else None
        if gram.names.keys() >= set(value.free):
            return value > 0 if have_by_digits(head, value > 0, gram.names) else None

        def elsewhere(case: Branch) -> Proof | None:
            return self.refute(_aiming_as(head, case))

        weak, strict = value >= 0, value > 0
        if is_strict and self._implied(head, strict, gram, form):
            return strict
        if not (self._implied(head, weak, gram, form) or head.have(weak, elsewhere, self._settle)):
            return None
        if not is_strict:
            return weak
        if head.have(make("ne", value, 0), elsewhere) and head.have(strict, self._by_constants):
            return strict
        return None

    def _implied(self, head: Branch, sign: Node, gram: Gram, form: Ratio) -> bool:
        return not gram.parameters.failures([form]) and head.have(sign, self._by_constants)

    def _by_constants(self, branch: Branch) -> Proof | None:
        few = branch.fork()
        for fact in branch.facts:
            if not is_comparison(fact) or not is_constant(fact):
                few.retire(fact)
        return self._scalars(few, self._budget.share(_SIGN_WORK)) if few.facts else None


def _aiming_as(whole: Branch, case: Branch) -> Branch:
    """A fork of the case, with the goal that the whole had."""
    fork = case.fork()
    fork.goal = dict(whole.goal)
    return fork
