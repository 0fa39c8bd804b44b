"""Bounds on a run over a finite sum that corrects its steps, by an anchor or by a table.

Such a run has finitely many outcomes at each step, so every mean is finite and signs do not matter.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from verify.kernel.certificate import Combine, Contradiction, Proof, Term
from verify.kernel.logic import gap, head, is_comparison, negate
from verify.language.errors import StatementError
from verify.language.operators.chance import CHANCE, OUTCOME
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, make, variable, walk
from verify.language.syntax.substitution import rewrite, substitute
from verify.prove.core.branch import Branch, no_search
from verify.prove.theories.chance import candidates, term_classes
from verify.prove.theories.chance.averages import show_sum
from verify.prove.theories.chance.finite_sums import fits, show_mean
from verify.prove.theories.chance.general import almost_surely, up_to
from verify.prove.theories.chance.lifting import lifted, with_means
from verify.prove.theories.chance.plans import runs_in_time, with_sums_outside
from verify.prove.theories.chance.potentials import (
    Run,
    iterates,
    outside_runs,
    replaced,
)
from verify.prove.theories.chance.reading import is_random
from verify.prove.theories.chance.sampling import at_an_outcome, next_outcome
from verify.prove.theories.chance.space import Space, body_of
from verify.prove.theories.chance.tables import rewritten
from verify.prove.theories.sums.spans import (
    Span,
    Spread,
    has_sum,
    linearly,
    outside_binders,
    term_of,
    tidy,
)


def is_corrected(space: Space, slack: Node) -> bool:
    """Whether it is about a run on a finite sum whose step also reads all the terms, or a table."""
    systems = [node for node in walk(slack) if node.op == "recurrence"]
    parts = (part for system in systems for part in system.args)
    return fits(space, slack) and any(has_sum(part) or len(part.shape) == 2 for part in parts)


def show_bound(space: Space, slack: Node) -> bool:
    """Make `slack >= 0` a fact."""
    if any(own.domain == "outcome" for own in space.branch.context.variables):
        return False
    spread = with_means(slack, partial(with_sums_outside, space))
    total = next(filter(runs_in_time, outside_binders(spread)), None)
    terms = iterates(with_means(total.args[3] if total else spread, body_of))
    late = [term for term in terms if term.args[1].free]
    if not late:
        return False
    run = Run(space, late[0].args[0], ZERO, space.branch.fresh(variable("step", "index")))

    def refute(denied: Branch) -> Proof | None:
        here, denial = space.on(denied.fork()), [*denied.goal][-1]
        here.branch.retire(denial)
        if total is None:
            shown = _contracted(replace(run, space=here), spread, late[0].args[1])
        else:
            count = tidy(denied.algebra, Span.of(total).size)
            has_steps = here.have(count >= 1, partial(_with_no_step, space, denial, count))
            shown = _telescoped(replace(run, space=here), spread, count) if has_steps else None
        return _against(here.branch, denial, shown)

    return space.have(slack >= 0, refute)


def _with_no_step(space: Space, denial: Node, count: Node, denied: Branch) -> Proof | None:
    work = space.on(denied.fork())
    if (proof := space.counting(denied)) or count.op != "variable":
        return proof
    if not work.have(equal(count, 0), work.counting):
        return None
    work.branch.goal = {}
    denial = rewritten(work.branch, denial, [equal(count, 0)])
    shown = _show_surely(work, with_means(-gap(head(denial))[0], body_of))
    return _against(work.branch, denial, shown)


def _against(branch: Branch, denial: Node, shown: Node | None) -> Proof | None:
    if shown is None:
        return None
    return branch.close(Combine((Term(ONE, (denial,)), Term(ONE, (shown,)))))


def _starts(space: Space, value: Node) -> list[Node]:
    """The equations that give the first terms in it."""
    algebra = space.branch.algebra
    firsts = (n for n in outside_runs(value) if n.op == "at" and n.args[0].op == "state")
    plain = (n for n in firsts if not n.args[1].free and not algebra.form(n.args[1]))
    return [equal(term, algebra.unrolled(term) or term) for term in dict.fromkeys(plain)]


def _from_the_starts(space: Space, value: Node) -> Node:
    for equation in _starts(space, value):
        value = rewrite(value, *equation.args)
    return value


def _show_value(space: Space, value: Node) -> Node | None:
    """That a value which holds sums over the options is not negative."""
    if space.knows(value >= 0):
        return value >= 0 if space.have(value >= 0) else None
    return show_sum(space, candidates.average(space, value), level=value)


def _show_surely(space: Space, body: Node) -> Node | None:
    """That a body is surely not negative. Returns that its mean is not."""

    def at_outcome(here: Space, outcome: Node) -> Node | None:
        value = substitute(body, {OUTCOME: outcome})
        equations = _starts(here, value)
        if (shown := _show_value(here, _from_the_starts(here, value))) is None:
            return None
        is_shown = here.have(value >= 0, partial(_by_starts, here, equations, shown))
        return value >= 0 if is_shown else None

    if space.knows(space.mean(body) >= 0):
        return space.chain(space.mean(body) >= 0)
    if not almost_surely(space, at_outcome):
        return None
    return next(iter(space.cite("mean_nonnegative", X=body)), None)


def _by_starts(space: Space, equations: list[Node], shown: Node, denied: Branch) -> Proof | None:
    work, denial = denied.fork(), [*denied.goal][-1]
    if not all(work.have(equation, no_search, space.on(work).aside()) for equation in equations):
        return None
    return _against(work, rewritten(work, denial, equations), shown)


def _telescoped(run: Run, slack: Node, count: Node) -> Node | None:
    """Over the whole run a potential's rises make up for its first value, whatever its weight.

    So a step may borrow its share of that, and the programme for the step chooses the weights.
    """
    space, algebra, index = run.space, run.space.branch.algebra, run.index
    spread = Spread(algebra, Span(ZERO, tidy(algebra, count - 1)), index, index)
    early, late = _apart(space, spread.rest(slack))
    paid, gained = lifted(space, spread.term(slack)), linearly(slack, _in_time, keep=False)
    if paid is None or gained is None or OUTCOME in early.free:
        return None
    kept = _at_the_index(late, count, index)

    def funds(potential: Node) -> Node:
        """What the steps so far have had to spend."""
        first = _from_the_starts(space, substitute(potential + kept, {index: ZERO}))
        return first + index / count * (early - first) - (potential + kept)

    def left_over(potential: Node) -> Node:
        return paid + _later(funds(potential), index) - funds(potential)

    plain = [*candidates.hinted(run), *candidates.distances(run)]
    plain = list(dict.fromkeys([*plain, *candidates.as_at_the_start(run, early)]))
    choices = [plain, *([*plain, stale] for stale in candidates.staleness(run))]
    found = (candidates.fitted(run, terms, left_over) for terms in choices)
    if (potential := next(filter(None, found), None)) is None:
        return None
    ahead, so_far = funds(potential), spread.partial(gained)
    said = so_far + space.mean(ahead) >= 0

    def case(here: Space, wanted: Node) -> bool:
        if index not in wanted.free:
            first = _show_surely(here, substitute(ahead, {index: ZERO}))
            return bool(first and here.chain(wanted, first))
        last = with_means(linearly(_later(so_far, index), _last_term, keep=False) or ZERO, body_of)
        step = show_mean(here, last + _later(ahead, index) - ahead)
        return bool(step and here.chain(wanted, said, step))

    if (whole := up_to(space, index, count, said, case)) is None:
        return None
    surplus = _show_surely(space, early - late - substitute(ahead, {index: count}))
    return surplus and space.chain(slack >= 0, whole, surplus)


def _in_time(node: Node) -> Node | None:
    return node if runs_in_time(node) else None


def _last_term(node: Node) -> Node | None:
    """Spelled as when the normal form writes it out."""
    return term_of(node, node.args[2]) if runs_in_time(node) else None


def _later(value: Node, index: Node) -> Node:
    return substitute(value, {index: index + 1})


def _apart(space: Space, slack: Node) -> tuple[Node, Node]:
    """Bodies for what it allows from the start, and for what it then takes at later steps."""

    def is_late(mean: Node) -> bool:
        return any(term.args[1].free for term in iterates(body_of(mean)))

    early = with_means(slack, lambda mean: ZERO if is_late(mean) else body_of(mean))
    late = linearly(
        slack, lambda n: body_of(n) if n.op == "expectation" and is_late(n) else None, keep=False
    )
    return _from_the_starts(space, early), ZERO if late is None else -late


def _at_the_index(late: Node, end: Node, index: Node) -> Node:
    last = (term for term in iterates(late) if term.args[1] is end)
    return replaced(late, {term: make("at", term.args[0], index) for term in last})


def _contracted(run: Run, slack: Node, end: Node) -> Node | None:
    """For a bound that is a power of the rate, times what does not depend on the horizon."""
    space, algebra, index = run.space, run.space.branch.algebra, run.index
    early, late = _apart(space, slack)
    powers = (n for n in outside_runs(early) if n.op == "pow" and not n.args[1].shape)
    power = next((n for n in powers if not algebra.form(n.args[1] - end)), None)
    if power is None or algebra.form(replaced(early, {power: ZERO})):
        return None
    rate, top = power.args[0], replaced(early, {power: ONE})
    if not _is_signed(space, rate >= 0):
        return None
    measure = _at_the_index(late, end, index)

    def left_over(extra: Node) -> Node:
        """The start and the step share no vector, so their sum has a sign only if each has."""
        potential = measure + extra
        first = _from_the_starts(space, substitute(potential, {index: ZERO}))
        return rate * potential - _later(potential, index) + top - first

    extras = (candidates.fitted(run, [stale], left_over) for stale in candidates.staleness(run))
    written = dict.fromkeys([_at_the_step(run, top), measure])
    # One that leaves out a state is unlikely to fall, and slow to rule out.
    whole = [one for one in written if len({t.args[0] for t in iterates(one)}) == len(run.states())]
    found = (measure + extra for extra in extras if extra)
    rest = (one for one in written if one not in whole)
    for potential in chain(candidates.hinted(run), whole, found, rest):
        trial = space.fork()
        with suppress(StatementError):
            _sign_divisors(trial, potential)
            if shown := _by_contraction(trial, index, end, potential, rate, late, top):
                space.adopt(trial)
                return shown
    return None


def _at_the_step(run: Run, bound: Node) -> Node:
    """What the bound says of the starts. Of equal starts, a sum is taken to mean the last."""
    states = [(start, make("at", sequence, run.index)) for sequence, start in run.states()]
    sums = (n for n in outside_binders(bound) if n.op in {"sum", "apply"} and has_sum(n))
    return replaced(bound, dict(states[::-1]) | {one: replaced(one, dict(states)) for one in sums})


def _is_signed(space: Space, sign: Node) -> bool:
    atoms = [space.branch.algebra.nodes[a] for a in space.branch.algebra.form(gap(sign)[0]).atoms]
    return term_classes.by_limits(space, sign, term_classes.limits(space, atoms))


def _sign_divisors(space: Space, value: Node) -> None:
    """A weight such as 1/(1 - γμ) may be defined only because the classes order their constants."""
    for divisor in (node.args[1] for node in outside_runs(value) if node.op == "div"):
        is_constant = not any(own.shape or own.inputs for own in divisor.free)
        if is_constant and space.is_closed(divisor) and not space.knows(divisor > 0):
            _is_signed(space, divisor > 0)


def _by_contraction(
    space: Space, index: Node, end: Node, potential: Node, rate: Node, late: Node, top: Node
) -> Node | None:
    """Show `mean(late) <= rate**end * mean(top)`, by a multiple of the potential between them."""
    final, first = (substitute(potential, {index: time}) for time in (end, ZERO))
    for scale in _scales(space, final, late, first, top):
        trial = space.fork()
        last = _show_surely(trial, scale * final - late) if _is_signed(trial, scale >= 0) else None
        if last and (start := _show_surely(trial, top - scale * first)):
            space.adopt(trial)
            break
    else:
        return None
    said = scale * space.mean(potential) <= rate**index * space.mean(top)

    def case(here: Space, wanted: Node) -> bool:
        if index not in wanted.free:
            return bool(here.chain(wanted, start))
        step = show_mean(here, rate * potential - _later(potential, index))
        terms = (
            Term(ONE, (negate(wanted),)),
            Term(ONE, (scale >= 0, step or wanted)),
            Term(ONE, (rate >= 0, said)),
        )
        return bool(step) and here.have(wanted, partial(Branch.close, step=Combine(terms)))

    whole = up_to(space, index, end, said, case)
    return whole and space.chain(rate**end * space.mean(top) - space.mean(late) >= 0, whole, last)


def _scales(space: Space, final: Node, late: Node, first: Node, top: Node) -> Iterator[Node]:
    """Multiples of the potential that match the square of the point, at the start or at the end."""
    algebra, seen = space.branch.algebra, set[Node]()
    for ours, theirs in ((first, top), (final, late)):
        forms = [algebra.form(_from_the_starts(space, value)) for value in (ours, theirs)]
        for atom in (algebra.nodes[a] for a in forms[0].atoms if a in forms[1].atoms):
            if atom.op == "inner" and atom.args[0] is atom.args[1]:
                shares = [
                    algebra.form(replaced(n, {atom: ONE}) - replaced(n, {atom: ZERO}))
                    for n in map(algebra.node, forms)
                ]
                if (scale := algebra.node((shares[1] / shares[0]).cancelled())) not in seen:
                    seen.add(scale)
                    yield scale


def by_the_starts(space: Space, denial: Node) -> Proof | None:
    """A bound that is random only in that it speaks of the first terms of a run is a plain one."""
    outcome = next_outcome(space.branch)
    wanted = substitute(body_of(denial.args[0]), {OUTCOME: outcome})
    plain = _from_the_starts(space, wanted)
    if (
        space.measure is not CHANCE
        or outcome in plain.free
        or plain is wanted
        or not is_random(plain)
    ):
        return None
    space.branch.retire(denial)
    if not space.have(plain, space.aside(space.prover.budget.work)):
        return None

    def at_outcome(denied: Branch) -> Proof | None:
        work, equations = denied.fork(), _starts(space, wanted)
        if not all(work.have(same, no_search, space.on(work).aside()) for same in equations):
            return None
        return work.close(Contradiction(rewritten(work, negate(wanted), equations)))

    return space.branch.then(at_an_outcome(space.branch, CHANCE, at_outcome, denial))


def by_constants(space: Space, denial: Node) -> Proof | None:
    """The classes of the terms bound their constants, which may be what makes a rate defined."""
    is_plain = is_comparison(denial) and all(
        not own.shape and not own.inputs for own in denial.free
    )
    if not is_plain or is_random(denial):
        return None
    offers = term_classes.limits(space, denial.free)
    space.branch.retire(denial)
    if not any(f not in space.branch.context.facts for f in offers):
        return None
    is_shown = term_classes.by_limits(space, negate(denial), offers)
    return space.branch.close(Contradiction(denial)) if is_shown else None
