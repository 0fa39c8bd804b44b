"""Bounds on a random run, by induction on "the potential is integrable and within its budget"."""

from __future__ import annotations

from functools import partial
from itertools import chain

from verify.kernel.certificate import (
    Combine,
    Contradiction,
    Induction,
    Obtain,
    Proof,
    Rewrite,
    Term,
)
from verify.kernel.logic import head, negate
from verify.kernel.rules import defined, induction_cases
from verify.language.operators.chance import CHANCE, OUTCOME
from verify.language.operators.gradients import has_gradient
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.operators.properties import all_of
from verify.language.syntax.node import Node, conjuncts, equal, inner, make
from verify.language.syntax.shapes import is_norm
from verify.language.syntax.substitution import rewrite, substitute
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.instances.indices import instantiate_past_guards
from verify.prove.theories import sums
from verify.prove.theories.chance import finite_runs
from verify.prove.theories.chance.classes import order_constants
from verify.prove.theories.chance.conditioning import by_showing, compare_given_past, have_surely
from verify.prove.theories.chance.lifting import slack_of
from verify.prove.theories.chance.one_step import OneStep, show_step
from verify.prove.theories.chance.plans import Plan, plans
from verify.prove.theories.chance.potentials import iterates, multiple, outside_runs
from verify.prove.theories.chance.reading import is_random, open_means
from verify.prove.theories.chance.searched import searched_plans
from verify.prove.theories.chance.space import POINT_WORK, Space, body_of, by_adding
from verify.prove.theories.sums.spans import tidy

_MEAN_WORK = 6000


def by_potential(space: Space, denial: Node) -> Proof | None:
    slack = slack_of(denial)
    if space.measure is not CHANCE or slack is None:
        return None
    space.branch.retire(denial)
    if not show_by_potential(space, slack, denial=denial):
        return None
    space.branch.learn(denial, from_goal=True)
    return space.branch.then(by_adding(space.branch, [slack >= 0]))


def show_by_potential(
    space: Space, slack: Node, carried: Node | None = None, denial: Node = TRUE
) -> bool:
    """Make `slack >= 0` a fact. `carried` is a sum of the costs, to be shown integrable too."""
    if finite_runs.is_corrected(space, slack):
        trial = space.fork()
        if finite_runs.show_bound(trial, slack) and trial.have(trial.finite(carried or ONE)):
            space.adopt(trial)
            return True
    for plan in chain(plans(space, slack), searched_plans(space, slack)):
        trial = space.fork()
        # An instance is taken only at a point that is evidently defined.
        trial.branch.require(filter(trial.is_closed, defined(plan.run.point)), trial.counting)
        for fact in list(trial.branch.facts):
            # These only say that some subscripts are in range, and each search would take them up.
            if fact.op == "forall" and all(own.whole for own in fact.free):
                trial.branch.retire(fact)
        if space.prover.budget.spend(5) and _Induction(trial, plan, carried).show(slack, denial):
            space.adopt(trial)
            return True
    return False


def show_finite_and_below(space: Space, body: Node, bound: Node) -> bool:
    """For a mean that the claim does not mention. Of a run, only induction shows it finite."""
    mean, search = space.mean(body), space.aside(_MEAN_WORK)
    compare = search
    is_about_a_run = space.measure is CHANCE and not is_random(bound) and iterates(body)
    if is_about_a_run and show_by_potential(space, bound - mean):
        compare = partial(by_adding, facts=[bound - mean >= 0])
    return space.have(space.finite(body), search) and space.have(mean <= bound, compare)


class _Induction:
    def __init__(self, space: Space, plan: Plan, carried: Node | None) -> None:
        self.space, self.plan, self.index = space, plan, plan.run.index
        self.within = space.mean(plan.potential) <= plan.budget
        self.limits: list[Node] = []
        self.sums = [] if carried is None else [self._so_far(carried)]
        finite = map(space.finite, [plan.potential, *self.sums])
        self.invariant = make("implies", self.index <= plan.steps, all_of(*finite, self.within))

    def _so_far(self, total: Node) -> Node:
        high = tidy(self.space.branch.algebra, total.args[2] - self.plan.steps) + self.index
        return total.with_args([*total.args[:2], high, total.args[3]])

    def show(self, slack: Node, denial: Node) -> bool:
        space, plan, branch = self.space, self.plan, self.space.branch
        spare, working = plan.spare >= 0, dict(branch.facts)
        if not space.have(plan.scale > 0) or not space.have(spare, _about_numbers(space)):
            return False
        branch.retire(spare)
        plain = dict(working)
        if not self._show_rate(slack, denial):
            return False
        # What is known of the constants helps with the rate, and only burdens the step.
        self.limits = [fact for fact in branch.facts if fact not in plain]
        branch.facts = plain
        base, step = induction_cases(self.index, self.invariant, ZERO)
        for case, refute in ((step, self._step), (base, partial(by_showing, show=self._base))):
            if not branch.have(case, refute, lambda b: space.counting(b) or space.aside()(b)):
                space.prover.failed_parts.append("step" if case is step else "base")
                return False
            branch.facts = dict(working)
        branch.apply(Induction(self.index, self.invariant, ZERO))
        branch.facts = dict(working)
        general = make("forall", self.index, self.index >= 0, self.invariant)
        last = instantiate_past_guards(branch, general, plan.steps, space.counting, space.counting)
        if last is None:
            return False
        within = _with_tidy_ends(space, conjuncts(last)[-1])
        for total in conjuncts(last)[1:-1]:
            _with_tidy_ends(space, total)
        branch.facts = working
        facts = [within, spare]
        if branch.algebra.form(plan.surplus):
            if not have_surely(space, plan.surplus >= 0):
                return False
            facts += space.cite("mean_nonnegative", X=plan.surplus)
        terms = [Term(ONE, (negate(slack >= 0),))]
        terms += [Term(ONE, (plan.scale > 0, fact)) for fact in facts]
        return space.have(slack >= 0, partial(Branch.close, step=Combine(tuple(terms))))

    def _show_rate(self, slack: Node, denial: Node) -> bool:
        """Make it a fact that the rate is not negative. Where it may be, the potential vanishes."""
        space, plan = self.space, self.plan

        sign, numbers = plan.rate >= 0, _about_numbers(space)
        is_fixed = self.index not in plan.rate.free
        if is_fixed and space.have(sign, numbers):
            return True
        order_constants(space)
        search = partial(_with_gradients, space)

        def otherwise(denied: Branch) -> Proof | None:
            work = space.on(denied.fork())
            work.branch.goal = {}
            first, last = plan.run.at_first(plan.potential)[-1], self._at(plan.steps)
            if OUTCOME in first.free or not work.have(equal(first, 0), search):
                return None
            if not work.have_sure(-last >= 0, search):
                return None
            for fact in work.cite("mean_nonnegative", X=-last):
                share = multiple(work.branch.algebra, slack, first, first) or ZERO
                terms = [Term(ONE, (denial,)), Term(plan.scale, (fact,))]
                return work.branch.close(Combine((*terms, Term(share, (equal(first, 0),)))))
            return None

        return not is_fixed or space.have(sign, lambda b: numbers(b) or otherwise(b))

    def _at(self, count: Node) -> Node:
        return substitute(self.plan.potential, {self.index: count})

    def _base(self, work: Branch) -> bool:
        space, run = self.space.on(work), self.plan.run
        first, *others = run.at_first(self.plan.potential)
        same: list[Node] = []
        for other in others:
            if work.algebra.form(first - other):
                space.have_sure(equal(first, other), partial(_at_the_start, space))
                same += filter(None, [space.same_means(first, other)])
                if space.have(space.finite(other)):
                    space.cite("integrable_if_equal", X=first, Y=other)
        *finite, within = conjuncts(substitute(self.invariant.args[1], {self.index: ZERO}))
        if run.first is not ZERO and not space.have(finite[0], space.aside()):
            # The bound has no value at the start, so the first step is taken by itself.
            top = substitute(self.plan.budget, {self.index: ZERO})
            if not have_surely(space, first >= 0):
                return False
            same = [*filter(None, [compare_given_past(space, first, top)])]
        for mean in open_means(within.args[1]):
            if mean.op == "expectation" and space.knows(space.sure(body_of(mean) >= 0)):
                space.cite("mean_nonnegative", X=body_of(mean))
        for known in same:
            rest = work.algebra.canonical(within.args[1] - known.args[1]) >= 0
            if space.have(rest):
                space.have(within, partial(by_adding, facts=[known, rest]))
        return all(map(space.have, [*finite, within]))

    def _step(self, denied: Branch) -> Proof | None:
        work = denied.fork()
        (somewhere,) = work.goal
        now = {self.index: (own := work.fresh(somewhere.args[0]))}
        work.apply(Obtain(somewhere, own))
        work.retire(somewhere)
        space, denial = self.space.on(work), [*work.goal][-1]
        if not work.resolve(head(substitute(self.invariant, now)), space.counting):
            return None
        before = substitute(self.within, now)
        work.retire(before)
        denial = _with_tidy_ends(space, denial)
        work.retire(denial)
        work.goal = {}
        plan = self.plan
        parts = (plan.potential, plan.rate, plan.cost, plan.allowance, plan.run.point)
        potential, rate, cost, allowance, point = (substitute(part, now) for part in parts)
        margins = [tuple(substitute(f, now) >= 0 for f in factors) for factors in plan.margins]
        working, signs = dict(work.facts), [rate >= 0, *chain.from_iterable(margins)]
        work.facts |= dict.fromkeys(self.limits)
        if not all(space.have(sign, _about_numbers(space)) for sign in signs):
            return None
        work.facts = working
        after, size = substitute(plan.potential, {self.index: own + 1}), plan.run.size() or ONE
        points = (point, *plan.run.comparators(plan.potential))
        step = OneStep(potential, after, rate, cost, allowance, substitute(size, now), points)
        one_step = show_step(space, step, own, plan.run.first, plan.steps.free)
        if one_step is None:
            return None
        wanted = [negate(part) for part in _cases(denial)]
        terms = ((negate(wanted[-1]),), (one_step,), (rate >= 0, before), *margins)
        closing = Combine(tuple(Term(ONE, facts) for facts in terms))
        space.have(wanted[-1], partial(Branch.close, step=closing))
        return work.close(Contradiction(denial)) if all(map(space.have, wanted)) else None


def _about_numbers(space: Space) -> Refuter:
    def refute(denied: Branch) -> Proof | None:
        work = denied.fork()
        if not all(map(_is_plain, denied.goal)):
            return space.aside(POINT_WORK)(denied)
        work.facts = dict.fromkeys(filter(_is_plain, denied.facts))
        prover = space.prover.limited(POINT_WORK)
        # As for a lemma, so that a sum of numbers gets its induction.
        return sums.directly(work, prover, depth=2) or prover.refute(work)

    return refute


def _with_gradients(space: Space, denied: Branch) -> Proof | None:
    """A gap is compared with the gradient at its point, which the goal may not mention."""
    work = denied.fork()
    for value in [n for fact in work.goal for n in outside_runs(fact) if n.op == "apply"]:
        if has_gradient(value.args[0]) and not is_norm(value.args[0]):
            slope = make("grad", *value.args)
            work.have(inner(slope, slope) >= 0, no_search)
    return work.then(space.prover.limited(POINT_WORK).refute(work))


def _is_plain(fact: Node) -> bool:
    return not is_random(fact) and not any(own.inputs or own.shape for own in fact.free)


def _cases(denial: Node) -> list[Node]:
    top = head(denial)
    return [case for part in top.args for case in _cases(part)] if top.op == "or" else [denial]


def _with_tidy_ends(space: Space, fact: Node) -> Node:
    """A sum's last term is equal only to its own spelling, so each end gets its simplest."""
    branch = space.branch
    for end in dict.fromkeys(node.args[2] for node in outside_runs(fact) if node.op == "sum"):
        same = equal(end, tidy(branch.algebra, end))
        if space.is_closed(end) and end.op == "add" and branch.have(same, no_search):
            branch.apply(Rewrite(same, fact))
            branch.retire(same)
            if (changed := rewrite(fact, *same.args)) is not fact:
                branch.retire(head(fact))
            fact = changed
    return fact


def _at_the_start(space: Space, denied: Branch) -> Proof | None:
    """Shows two spellings of a first value equal, inside sums too."""
    work, denial = denied.fork(), [*denied.goal][-1]
    for term in [node for node in outside_runs(denial) if node.op == "at"]:
        if term.args[0].op == "state" and not term.args[1].free:
            plain = term.with_args([term.args[0], tidy(work.algebra, term.args[1])])
            same = equal(
                term, work.algebra.unrolled(term) or term if plain.args[1] is ZERO else plain
            )
            if work.have(same, no_search, space.on(work).aside()):
                work.apply(Rewrite(same, denial))
                denial = rewrite(denial, *same.args)
    return work.close(Contradiction(denial))
