"""The whole attack on one claim: stored witnesses, the screen, directed searches and trials."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from verify.language.claims import Claim
from verify.language.operators.gradients import has_gradient
from verify.language.statement import Statement
from verify.language.syntax.node import walk
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import substitute
from verify.language.user_family import UserFamily
from verify.refute.attacks.chords import rationalise_suspects
from verify.refute.attacks.closed_forms import try_pinned, try_suspects
from verify.refute.attacks.descent import Lead, descend
from verify.refute.attacks.endless import refute_by_proof, try_formulas
from verify.refute.attacks.integers import search_integers
from verify.refute.attacks.pinpointing import pinpoint
from verify.refute.attacks.random_points import try_random_points
from verify.refute.attacks.regime import seek_regime
from verify.refute.attacks.simple_points import try_simple_points
from verify.refute.attacks.valleys import follow_valleys
from verify.refute.attacks.worst_cases import has_tables, try_worst_cases
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.ranges import has_endless_part
from verify.refute.evaluate.work import OutOfTimeError, OutOfWorkError
from verify.refute.examine.obligations import Prover, rests_on_probes
from verify.refute.examine.state import SEEMS_TO_FAIL, SearchState
from verify.refute.explain.refusal import sides_at
from verify.refute.findings import DEFAULT_SCREEN, DEFAULT_TRIALS, Findings, Options, Origin
from verify.refute.repair.shrinking import shrink
from verify.refute.repair.survey import survey
from verify.refute.sample.alignment import aligned
from verify.refute.sample.cells import Cell
from verify.refute.sample.limits import MOST_STEPS, MOST_TRIAL_STEPS, steps_needed
from verify.refute.sample.plan import Plan
from verify.refute.sample.schedule import Schedule
from verify.refute.trials.headroom import Gauge
from verify.refute.trials.rounds import Trials
from verify.refute.trials.tally import Tally

_ABSTRACT = {Sort.FUNCTION, Sort.LAW}
_LEAST_CELLS, _CELLS_PER_PLAN, _RETRIES, _FAMILIES_TRIED = 12, 3, 2, 3
_MOST_PROBED = 8


def search(claim: Claim, options: Options, prover: Prover | None = None) -> Findings:
    """Attack the claim within the budget. A refuted claim still gets its trials.

    Without a `prover`, there is no witness that evaluation alone cannot certify.
    """
    return _Search(claim, options, prover).run()


def _vetted(state: SearchState) -> tuple[UserFamily, ...]:
    """The author's families, without any whose stated conditions a search can refute."""
    kept = []
    for family in state.claim.families:
        promised = [
            substitute(part, {family.stands_for: family.formula}) for part in family.ensures
        ]
        hypotheses = state.claim.statement.hypotheses
        setting = [part for part in hypotheses if not any(v.sort in _ABSTRACT for v in part.free)]
        options = Options(state.options.seed, trials=0, deadline=state.options.deadline)
        promise = promised and Claim(Statement((*setting, *family.given), tuple(promised)))
        if promise and (broken := search(promise, options).violation):
            state.warnings.append(
                f"The family {family.name} was not used: it does not ensure "
                f"{family.ensures[broken.conclusion]} at {dict(broken.witness)}."
            )
        else:
            kept.append(family)
    return tuple(kept)


def _unstated_convexity(statement: Statement) -> list[str]:
    """Trials can take a proximal step only on a convex function, whatever the hypotheses allow."""
    parts = (*statement.hypotheses, *statement.conclusions)
    classes = {"convex", "strongly_convex"}
    stated = {
        n.args[0] for n in walk(*statement.hypotheses) if n.op == "property" and n.data in classes
    }
    stepped = dict.fromkeys(n.args[0] for n in walk(*parts) if n.op == "prox")
    # A formula with kinks is convex by its form, if its differentiable parts are.
    needed = (
        part
        for function in stepped
        for part in (
            function.free if function.op == "lambda" and not has_gradient(function) else [function]
        )
    )
    return [
        f"Trials tried only a convex {function}, as prox needs, but no hypothesis says that it is. "
        f"Add convex({function}) to `given`."
        for function in dict.fromkeys(needed)
        if function not in stated
        and (function.op == "lambda" or function.domain == "differentiable")
    ]


def _variants(plan: Plan) -> list[Plan]:
    return [*map(Plan, aligned(plan.instance)), plan] if rests_on_probes(plan.instance) else [plan]


def _affordable(cell: Cell) -> Cell | None:
    """Probes are costly in a long run, and sparse in many dimensions."""
    if not rests_on_probes(cell.instance):
        return cell
    is_large = max(cell.sizes.values(), default=1) > _MOST_PROBED and not cell.plan.on_sizes
    return None if is_large else replace(cell, horizon=min(cell.horizon, _MOST_PROBED))


class _Search:
    def __init__(self, claim: Claim, options: Options, prover: Prover | None) -> None:
        usual = min(claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS)
        self._wanted = usual if options.trials is None else options.trials
        self._to_screen = (
            DEFAULT_SCREEN * usual // DEFAULT_TRIALS if options.screen is None else options.screen
        )
        self._state = SearchState(claim, options, prover)
        self._tally = Tally(None if options.proved else Gauge(claim.statement, self._state.meter))
        self._findings = Findings(digits=options.digits, trials_wanted=self._wanted)
        self._obstacle = ""

    def run(self) -> Findings:
        state = self._state
        try:
            self._attack()
        except OutOfTimeError:
            self._findings = replace(self._findings, timed_out=True)
        except (OutOfWorkError, RecursionError):
            self._obstacle = "the statement is too large to evaluate"
        state.catch = state.secure
        tallied = self._tally.report(self._findings)
        return replace(
            tallied,
            violation=state.catch.violation if state.catch else state.irrational,
            headroom=() if state.catch or state.irrational else tallied.headroom,
            screened=state.screened,
            admissible_point=state.admissible_point,
            cause=self._cause(),
            warnings=tuple(dict.fromkeys([*state.warnings, *tallied.warnings])),
        )

    def _attack(self) -> None:
        state, first_shard = self._state, self._state.options.shard == 0
        state.families, statement = _vetted(state), state.claim.statement
        state.warnings += _unstated_convexity(statement)
        if first_shard and not state.options.cold:
            self._try_stored()
        cells, spare = self._cells()
        if first_shard:
            try_simple_points(state, cells)
        leads = try_random_points(state, cells, self._to_screen)
        if (steps := min((steps_needed(c.instance) for c in cells), default=0)) > MOST_STEPS:
            return
        reached = descend(state, leads) if first_shard and not state.settled else []
        closest = [Lead(cell, genes[:, :1]) for cell, genes in reached]
        # A named family makes a simpler witness than a table, and for a limit it comes late.
        is_early = not any(node.data == "converges" for node in walk(*statement.conclusions))
        if is_early := is_early and first_shard and not state.verdict_is_known:
            try_worst_cases(state, cells)
        attacks = (pinpoint, closest), (search_integers, closest), (follow_valleys, reached)
        for attack, best in attacks:
            if first_shard and not state.verdict_is_known:
                attack(state, best + leads)
        wanted = not state.verdict_is_known and (first_shard or self._wanted)
        # Where a descent has not met the hypotheses, a few more draws would not.
        wanted = wanted and not (reached and state.is_barren)
        regime = seek_regime(state, cells, spare) if wanted else None
        if first_shard and state.claim.kind == "erratum" and not state.options.proved:
            self._try_harder(cells, spare)
        self._prefer_enumeration(cells)
        rationalise_suspects(state)
        try_suspects(state)
        self._finish(cells, _FAMILIES_TRIED if first_shard else 0)
        for by_proof in (refute_by_proof, try_formulas):
            if first_shard and not state.verdict_is_known:
                by_proof(state, cells)
        if first_shard and not (is_early or state.verdict_is_known):
            try_worst_cases(state, cells)
        caught = state.catch
        if steps <= MOST_TRIAL_STEPS:
            Trials(state, self._wanted, self._tally).run(cells, spare, closest, regime)
        if state.catch is not caught:
            self._finish(cells, 0)
        if (catch := state.catch) is not None and catch.violation.trusted:
            state.prove(catch.point, catch.cell, None, catch.violation.origin)
        catch = state.catch
        if catch and catch.violation.outcome == "refuted" and not has_tables(catch.point):
            self._findings = survey(state, catch, self._findings)

    def _finish(self, cells: list[Cell], retries: int) -> None:
        """Shrink the catch and prove its obligation. Failing that, look among other families."""
        state = self._state
        shrink(state, cells)
        unproved = state.discharge()
        if unproved and retries and not state.verdict_is_known:
            rest = [c for c in cells if c.instance.choice != unproved.point.instance.choice]
            try_simple_points(state, rest)
            leads = [] if state.settled else try_random_points(state, rest, self._to_screen)
            descend(state, leads)
            self._finish(rest, retries - 1)

    def _prefer_enumeration(self, cells: list[Cell]) -> None:
        """What draws reject of an abstract law, one of finite support may refute for certain."""
        state, rejected = self._state, self._state.catch
        finite = [cell for cell in cells if any(n.op == "listed" for n in cell.instance.nodes)]
        if not (finite and rejected and rejected.cell and rejected.violation.outcome == "rejected"):
            return
        tests, state.tests, state.catch = state.tests, 0, None
        try:
            try_simple_points(state, finite)
            leads = [] if state.settled else try_random_points(state, finite, self._to_screen)
            descend(state, [] if state.settled else leads)
        finally:
            state.tests = tests
            if not state.settled:
                state.catch = state.secure = rejected

    def _try_harder(self, cells: list[Cell], spare: Iterator[Cell]) -> None:
        """An erratum is said to be false, so it is worth further and longer attempts."""
        state = self._state
        while state.catch is None and state.attempt < _RETRIES:
            if state.attempt and state.is_barren:
                return
            state.attempt, state.scale = state.attempt + 1, 2 * state.scale
            more = [*cells[: len(cells) // 2], *itertools.islice(spare, len(cells))]
            leads = try_random_points(state, more, self._to_screen << state.attempt)
            follow_valleys(state, descend(state, leads))

    def _try_stored(self) -> None:
        state, claim = self._state, self._state.claim
        stored: list[tuple[Origin, object]] = [("remembered", w) for w in state.options.remembered]
        if claim.witness:
            stored.insert(0, ("pinned", claim.witness))
        for origin, witness in stored:
            if state.settled:
                return
            try:
                problem = try_pinned(state) if origin == "pinned" else None
                if problem is None:
                    point = witnesses.read(claim.statement, witness, state.families)
                    problem = self._recheck(point, origin)
            except witnesses.MalformedError as error:
                problem = str(error)
            if problem and origin == "pinned":
                state.warnings.append(f"The pinned witness is no counterexample: {problem}.")

    def _recheck(self, point: Point, origin: Origin) -> str:
        """Why a stored witness is none, or an empty string."""
        state = self._state
        result = state.offer(point, None, origin=origin, statistical=True)
        if state.discharge():
            problem, state.unconfirmed = state.unconfirmed, ""
            return problem or "its obligation was not proved"
        for place, goal in enumerate(point.instance.goals):
            if result.status == "undecided" and has_endless_part(goal):
                result = state.prove(point, None, place, origin)
        is_decided = origin == "pinned" and result.status in ("holds", "inadmissible")
        sides = sides_at(point, state.meter) if is_decided else ""
        return f"{result.reason} ({sides})" if sides else result.reason

    def _cells(self) -> tuple[list[Cell], Iterator[Cell]]:
        """The cells to search, and more for the trials to fall back on."""
        state = self._state
        schedule = Schedule(state.claim.statement, state.families, state.meter, state.breadth)
        schedule.plans = [variant for plan in schedule.plans for variant in _variants(plan)]
        stream = filter(None, map(_affordable, schedule.cells(state.generator(0))))
        per_plan = _CELLS_PER_PLAN - (state.breadth < 1)
        drawn = itertools.islice(stream, max(_LEAST_CELLS, per_plan * len(schedule.plans)))
        distinct = {
            (c.plan, *c.sizes.values(), *c.lengths.values(), c.horizon, c.literal): c for c in drawn
        }
        self._obstacle = schedule.obstacle(bool(distinct))
        return list(distinct.values()), stream

    def _cause(self) -> str:
        state, tally, late = self._state, self._tally, self._findings.timed_out
        if not (state.catch or state.irrational) and (state.suspects or state.unconfirmed):
            return state.unconfirmed or SEEMS_TO_FAIL
        if tally.counted >= self._wanted or (late and tally.counted):
            return ""
        if self._obstacle or late:
            return self._obstacle
        share = f"only {tally.counted}" if tally.counted else "none"
        if tally.undecided:
            return f"{share} of the {tally.counted + tally.undecided} trials could be decided"
        return f"{share} of the points drawn met the hypotheses, and {self._wanted} were wanted"
