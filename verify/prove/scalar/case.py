"""One case of a refutation: constraints that must be shown to contradict each other.

The last constraint is the *target*, usually a negated goal; the others are its *domain*. A method
changes a case through the steps here, each of which the kernel's rules must allow.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from math import inf
from typing import TypeAlias

from verify.kernel import certificate as steps
from verify.kernel.certificate import InvalidCertificateError, Proof, Step, Term
from verify.kernel.context import Context
from verify.kernel.library import LIBRARY
from verify.kernel.logic import has_entries, head, negate
from verify.kernel.ratios import Ratio
from verify.kernel.rules import infer
from verify.language.analysis.conditions import conditions
from verify.language.analysis.signs import NONNEGATIVE, NOUGHT, POSITIVE, Signs, signs_of
from verify.language.errors import StatementError
from verify.language.operators import RELATIONS
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, equal, variable
from verify.language.syntax.substitution import rewrite
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.scalar.constraint import Constraint, order, relation
from verify.prove.scalar.forms import UNIT, factors_of, parts_of, unknowns, unknowns_of
from verify.prove.scalar.samples import Domain

# A weight, and the constraints whose forms it multiplies.
Summand: TypeAlias = tuple[Ratio, *tuple[Constraint, ...]]
Method: TypeAlias = "Callable[[Case], Proof]"

_MAX_DEPTH = 36


class StuckError(Exception):
    """This way of proving the case does not work, or has run out of budget."""


# A step that the kernel or the language refuses is a dead end like any other.
FAILURES = (StuckError, ZeroDivisionError, InvalidCertificateError, StatementError)


class Case:
    def __init__(self, branch: Branch, budget: Budget, strategy: Method) -> None:
        self.branch, self.algebra, self.budget = branch, branch.algebra, budget
        self.domain: tuple[Constraint, ...] = ()
        self.target = Constraint(UNIT, POSITIVE)
        # True, and good for the signs of factors, but no longer worth searching with.
        self.background: tuple[Constraint, ...] = ()
        self.disjunctions: tuple[Node, ...] = ()
        # The names of the moves that led here, so that none is repeated for ever.
        self.history: tuple[str, ...] = ()
        # Whether an equation such as abc = 1 is left unsolved, as solving it hides a symmetry.
        self.keeps_levels = False
        # Called whenever work is spent, so that another search can take a turn.
        self.pause: Callable[[], None] = lambda: None
        # A target, and the denominators that were cleared to reach it.
        self.cleared = self.target, UNIT
        self.strategy, self._depth, self._choices = strategy, 0, 0
        self._samples: tuple[object, Domain] | None = None
        self._known: tuple[object, Context] | None = None

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return (*self.domain, self.target)

    @property
    def unknowns(self) -> tuple[Node, ...]:
        return unknowns(self.algebra, self.target.form, *(c.form for c in self.domain))

    @property
    def samples(self) -> Domain:
        key = (self.domain, set(self.unknowns))
        if self._samples is None or self._samples[0] != key:
            self.spend(1 + len(self.unknowns) * (1 + len(self.domain) / 2))
            self._samples = key, Domain(self.algebra, self.domain, self.unknowns)
        return self._samples[1]

    def signs(self, form: Ratio) -> Signs:
        """The signs that are evident from the domain, and from the target being defined."""
        if self._known is None or self._known[0] != self.constraints:
            known, term = Context((), self.algebra), self.algebra.node(self.target.form)
            for constraint in self.domain + self.background:
                known.add(constraint.fact or constraint.canonical(self.algebra))
            for condition, necessary in conditions(self.target.fact or term) + conditions(term):
                if necessary:
                    known.add(condition)
            self._known = self.constraints, known
        return self._known[1].signs(form)

    def spend(self, work: float) -> None:
        if not self.budget.spend(work):
            raise StuckError
        self.pause()

    def fork(self, branch: Branch | None = None) -> Case:
        child = copy(self)
        child.branch = branch or self.branch.fork()
        return child

    def finish(self) -> Proof:
        """Go on with every method. The proof starts where this case was forked."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise StuckError
        return self.strategy(self)

    def attempt(self, method: Method, share: float = 1.0) -> Proof | None:
        """The whole proof, if a method completes it with this share of the remaining budget."""
        self.spend(0.1)
        child = self.fork()
        # Less is held back at each level of choice, or a long proof would be starved.
        child._choices += share < 1
        child.budget = self.budget.share(
            self.budget.work * (1 - (1 - share) / (1 + self._choices) ** 1.5)
        )
        try:
            return self.branch.then(method(child))
        except FAILURES:
            return None

    def close(self, step: Step) -> Proof:
        self.spend(1)
        if (proof := self.branch.close(step, self.refute_in_domain)) is None:
            raise StuckError
        return proof

    def apply(self, step: Step) -> tuple[Node, ...]:
        """Take a step, proving what it needs from the domain. Returns the facts that it gives."""
        self.spend(1)
        if not self.branch.apply(step, self.refute_in_domain):
            raise StuckError
        return infer(step).gives

    def cite(self, name: str, **values: Node) -> tuple[Node, ...]:
        variables = LIBRARY[name].statement.variables
        return self.apply(steps.Cite(name, tuple(values[each.name] for each in variables)))

    def let(self, name: str, domain: str, value: Node) -> Node:
        """A new variable with this value."""
        new = self.branch.fresh(variable(name, domain))
        self.apply(steps.Let(new, value))
        self.domain += declared([new], self)
        return new

    def have(self, proposition: Node, refute: Callable[[Branch], Proof | None]) -> Constraint:
        self.spend(1)
        if not self.branch.have(proposition, refute, self.refute_in_domain):
            raise StuckError
        return Constraint.of(self.algebra, proposition)

    def lemma(self, proposition: Node, method: Method | None = None) -> Constraint:
        """Prove a comparison from the domain alone: its negation is the target for `method`."""
        return self.have(proposition, partial(self.refute_in_domain, method=method))

    def try_lemma(self, form: Ratio, signs: Signs, work: float = inf) -> Constraint | None:
        """Add a sign to the domain if it can be proved, leaving some budget for other ways."""
        trial, proposition = self.fork(), relation(self.algebra, form, signs)
        trial.budget = self.budget.share(min(work, self.budget.work * 0.7))
        with suppress(*FAILURES):
            proved = trial.lemma(proposition)
            for step in trial.branch.steps:
                self.branch.apply(step)
            self.domain += (proved,)
            return proved
        return None

    def derive(
        self, proposition: Node, summands: Sequence[Summand] = (), scale: Ratio = UNIT
    ) -> Constraint:
        """Prove a comparison whose gap, times `scale`, is the summands' sum or evidently more."""
        scale = -scale if proposition.op in {"eq", "ne"} else scale

        def combine(branch: Branch) -> Proof:
            child, denial = self.fork(branch), Constraint.of(self.algebra, negate(proposition))
            terms = [child.term(*summand) for summand in summands]
            return child.close(steps.Combine((*terms, child.term(scale, denial))))

        return self.have(proposition, combine)

    def term(self, weight: Ratio, *factors: Constraint, square: Node = ONE) -> Term:
        """The term weight × the constraints' forms × square², for a weight of evident sign."""
        algebra, facts = self.algebra, []
        for factor in factors:
            # A declared sign needs no fact: the kernel sees it in the weight.
            if factor.fact is None and algebra.signs(factor.form) <= factor.signs:
                weight *= factor.form
            else:
                facts.append(self.stated(factor))
        # Multiplying out roots would hide the weight's sign, so its factors are quoted instead.
        if algebra.reduce(weight).numerator != weight.cancelled().numerator:
            for part, power in factors_of(weight):
                signs = self.branch.context.signs(part)
                if power > 0 and len(signs - NOUGHT) <= 1:
                    part = -part if -1 in signs else part
                    facts += [self.stated(Constraint(part, order(0 not in signs)))] * power
                    weight = (weight / part**power).cancelled()
        return Term(algebra.node(algebra.reduce(weight)), tuple(facts), square)

    def derive_sign(
        self, form: Ratio, signs: Signs, summands: Sequence[Summand] = (), scale: Ratio = UNIT
    ) -> Constraint:
        form = self.algebra.reduce(form)
        return self.derive(relation(self.algebra, form, signs), summands, scale)

    def assume(self, form: Ratio, signs: Signs) -> None:
        """Split into two cases: refute the one where the form has other signs, and be the other."""
        plausible = self.samples.size and self.samples.seen(form) <= signs
        if not plausible or self.try_lemma(form, signs) is None:
            proposition = relation(self.algebra, form, signs)
            self.domain += (self.have(proposition, self.refute_alongside),)

    def include(self, constraints: Sequence[Constraint]) -> None:
        """Add constraints. The last becomes the target if there is none worth the name."""
        if self.target.form.constant is None:
            self.domain += tuple(constraints)
        else:
            self.aim_at([self.target, *constraints])

    def read(self, facts: Iterable[Node]) -> list[Constraint]:
        """Keep the disjunctions among these facts, and return the scalar comparisons."""
        found = []
        for fact in map(head, facts):
            if fact.op == "and":
                found += self.read(fact.args)
            elif fact.op == "or":
                self.disjunctions += (fact,)
            elif fact.op == "false":
                found.append(Constraint(-UNIT, POSITIVE, fact))
            elif fact.op == "exists" and not fact.args[0].shape and not fact.args[0].inputs:
                new = self.branch.fresh(fact.args[0])
                found += [*declared([new], self), *self.read(self.apply(steps.Obtain(fact, new)))]
            elif fact.op in RELATIONS and not has_entries(fact):
                found.append(Constraint.of(self.algebra, fact))
        return found

    def aim_at(self, constraints: Sequence[Constraint]) -> None:
        """Forget the target. The last of these takes its place, and the others join the domain."""
        *others, self.target = constraints or [Constraint(UNIT, POSITIVE)]
        self.domain = (*(c for c in self.domain if c not in constraints), *others)

    def replace(self, old: Constraint, *new: Constraint) -> None:
        if old is self.target:
            self.aim_at(new)
        else:
            self.domain = (*(c for c in self.domain if c is not old), *new)

    def keep(self, wanted: Collection[Constraint]) -> None:
        """Move the rest of the domain to the background."""
        self.background += tuple(c for c in self.domain if c not in wanted)
        self.domain = tuple(c for c in self.domain if c in wanted)

    def stated(self, constraint: Constraint) -> Node:
        """A fact that says what the constraint does."""
        if constraint.fact is None:
            self.derive(constraint.canonical(self.algebra))
        return constraint.fact or constraint.canonical(self.algebra)

    def rewrite(self, equation: Node) -> None:
        """Replace an atom by an equal term throughout."""
        old, new = equation.args

        def moved(fact: Node) -> Node:
            changes = rewrite(fact, old, new) is not fact
            return self.apply(steps.Rewrite(equation, fact))[0] if changes else fact

        def updated(constraint: Constraint) -> Constraint:
            if not any(old in parts_of(self.algebra.nodes[a]) for a in constraint.form.atoms):
                return constraint
            fact = constraint.fact
            if fact is None or old.op != "variable" or not self.is_plain(constraint):
                fact = constraint.canonical(self.algebra)
                self.derive(fact, [(UNIT, constraint)])
            return Constraint.of(self.algebra, moved(fact))

        *domain, self.target = map(updated, self.constraints)
        self.domain, self.disjunctions = tuple(domain), tuple(map(moved, self.disjunctions))

    def name(self, atom: Node, name: str, domain: str) -> Node:
        """Put a new variable in the place of an atom."""
        new = self.let(name, domain, atom)
        self.derive(equal(atom, new))
        self.rewrite(equal(atom, new))
        return new

    def is_plain(self, constraint: Constraint) -> bool:
        """Whether the fact is written with elementary functions of the form's unknowns only."""
        own = set(unknowns(self.algebra, constraint.form))
        sides = constraint.fact.args if constraint.fact else ()
        return bool(sides) and own.issuperset(u for side in sides for u in unknowns_of(side))

    def refute_in_domain(self, branch: Branch, method: Method | None = None) -> Proof:
        """Refute a branch's own assumption without this case's target."""
        child = self.fork(branch)
        child.aim_at(child.read(list(branch.goal)))
        return (method or Case.finish)(child)

    def refute_alongside(self, branch: Branch, method: Method | None = None) -> Proof:
        """Refute a branch's own assumption together with all of this case."""
        child = self.fork(branch)
        child.include(child.read(list(branch.goal)))
        return (method or Case.finish)(child)


def declared(names: Iterable[Node], case: Case) -> tuple[Constraint, ...]:
    """The signs that unknowns have by their declarations, as constraints."""
    signed = [name for name in names if signs_of(name) in (POSITIVE, NONNEGATIVE)]
    return tuple(Constraint(case.algebra.form(name), signs_of(name)) for name in signed)
