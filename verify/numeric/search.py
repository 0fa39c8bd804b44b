"""The whole attack on one claim: stored witnesses, the screen, directed searches, and the trials."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from verify.language.claims import Claim, UserFamily
from verify.language.operators import Sort
from verify.language.statement import Statement
from verify.language.substitution import substitute
from verify.numeric import screening
from verify.numeric import witness as witnesses
from verify.numeric.attacks.chords import rationalise_suspects
from verify.numeric.attacks.descent import CHAINS, Descent, race, targets_of
from verify.numeric.attacks.pinpointing import pinpoint
from verify.numeric.attacks.shrinking import shrink
from verify.numeric.attacks.simple_points import try_simple_points
from verify.numeric.attacks.survey import survey
from verify.numeric.evaluation import truth
from verify.numeric.evaluation.arithmetic import Array
from verify.numeric.evaluation.work import OutOfTimeError, OutOfWorkError
from verify.numeric.findings import DEFAULT_SCREEN, DEFAULT_TRIALS, Findings, Options, Origin
from verify.numeric.hunt import Hunt
from verify.numeric.sampling.cells import Cell, share_out
from verify.numeric.sampling.schedule import Schedule
from verify.numeric.tally import Tally
from verify.numeric.trials import Trials

_ABSTRACT = {Sort.FUNCTION, Sort.LAW}
_LEAST_CELLS, _CELLS_PER_PLAN = 12, 3
_BATCH, _BATCH_EFFORT = 4096, 600_000
_DESCENT_WORK, _DESCENT_ROUNDS, _DESCENT_EFFORT, _MOST_DESCENTS = 7e5, 60, 600, 16


def search(claim: Claim, options: Options) -> Findings:
    """Attack the claim within the budget. A refuted claim still gets its trials."""
    return _Search(claim, options).run()


def _vetted(hunt: Hunt) -> tuple[UserFamily, ...]:
    """The author's families, without any whose stated conditions a search can refute."""
    kept = []
    for family in hunt.claim.families:
        promised = [
            substitute(part, {family.stands_for: family.formula}) for part in family.ensures
        ]
        hypotheses = hunt.claim.statement.hypotheses
        setting = [part for part in hypotheses if not any(v.sort in _ABSTRACT for v in part.free)]
        options = Options(hunt.options.seed, trials=0, deadline=hunt.options.deadline)
        promise = promised and Claim(Statement((*setting, *family.given), tuple(promised)))
        if promise and (broken := search(promise, options).violation):
            hunt.warnings.append(
                f"The family {family.name} was not used: it does not ensure "
                f"{family.ensures[broken.conclusion]} at {dict(broken.witness)}."
            )
        else:
            kept.append(family)
    return tuple(kept)


class _Search:
    def __init__(self, claim: Claim, options: Options) -> None:
        usual = min(claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS)
        self._wanted = usual if options.trials is None else options.trials
        self._to_screen = (
            DEFAULT_SCREEN * usual // DEFAULT_TRIALS if options.screen is None else options.screen
        )
        self._hunt = Hunt(claim, options)
        self._tally = Tally()
        self._findings = Findings(digits=options.digits, trials_wanted=self._wanted)
        self._screened = 0
        self._obstacle = ""

    def run(self) -> Findings:
        hunt = self._hunt
        try:
            self._attack()
        except OutOfTimeError:
            self._findings = replace(self._findings, timed_out=True)
        except (OutOfWorkError, RecursionError):
            self._obstacle = "the statement is too large to evaluate"
        return replace(
            self._tally.report(self._findings),
            violation=hunt.catch and hunt.catch.violation,
            admissible_point=hunt.admissible_point,
            screened=self._screened,
            cause=self._cause(),
            warnings=tuple(dict.fromkeys(hunt.warnings)),
        )

    def _attack(self) -> None:
        hunt, directed = self._hunt, self._hunt.options.shard == 0
        hunt.families = _vetted(hunt)
        if directed and not hunt.options.cold:
            self._try_stored()
        cells, spare = self._cells()
        if directed:
            try_simple_points(hunt, cells)
        elites = self._screen(cells)
        closest = self._descend(elites) if directed and not hunt.settled else []
        if directed and not hunt.settled:
            pinpoint(hunt, closest + elites)
        rationalise_suspects(hunt)
        shrink(hunt, cells)
        caught = hunt.catch
        Trials(hunt, self._wanted, self._tally).run(cells, spare, closest)
        if hunt.catch is not caught:
            shrink(hunt, cells)
        if hunt.catch is not None and hunt.catch.violation.outcome == "refuted":
            self._findings = survey(hunt, hunt.catch, self._findings)

    def _try_stored(self) -> None:
        hunt, claim = self._hunt, self._hunt.claim
        stored: list[tuple[Origin, object]] = [("remembered", w) for w in hunt.options.remembered]
        for origin, witness in ([("pinned", claim.witness)] if claim.witness else []) + stored:
            try:
                point = witnesses.read(claim.statement, witness, hunt.families)
                problem = (
                    "" if hunt.settled else hunt.offer(point, None, origin=origin, statistical=True)
                )
            except witnesses.MalformedError as error:
                problem = str(error)
            if problem and origin == "pinned":
                hunt.warnings.append(f"The pinned witness is no counterexample: {problem}.")

    def _cells(self) -> tuple[list[Cell], Iterator[Cell]]:
        """The cells to search, and more for the trials to fall back on."""
        hunt = self._hunt
        schedule = Schedule(hunt.claim.statement, hunt.families, hunt.meter)
        if not schedule.plans:
            self._obstacle = f"{schedule.obstacles[0]} cannot be certified at any point"
        stream = schedule.cells(hunt.generator(0))
        drawn = itertools.islice(stream, max(_LEAST_CELLS, _CELLS_PER_PLAN * len(schedule.plans)))
        distinct = {(c.plan, *c.sizes.values(), c.horizon, c.literal): c for c in drawn}
        return list(distinct.values()), stream

    def _screen(self, cells: Sequence[Cell]) -> list[tuple[Cell, Array]]:
        """Returns each cell's best points. Memory does not grow with the number of draws."""
        hunt, generator, elites = self._hunt, self._hunt.generator(1), []
        for cell, share in zip(
            cells, share_out(self._to_screen, cells) if cells else [], strict=True
        ):
            best, scores = np.zeros((cell.entries, 0)), np.zeros(0)
            batch = max(1, min(_BATCH, _BATCH_EFFORT // max(cell.effort, 1)))
            for start in range(0, share, batch):
                genes = screening.draw(cell, min(batch, share - start), generator, hunt.meter)
                seen = screening.screen(cell, genes, hunt.meter)
                self._screened += genes.shape[1]
                score = np.where(
                    seen.admissible, np.nan_to_num(seen.worst, nan=2), 3 - seen.feasibility
                )
                odd = seen.admissible & (seen.state != truth.TRUE) & ~seen.exhausted
                hunt.nominate(cell, genes[:, odd][:, :256])
                # Margins near 0 are mostly ties or noise, which lead nowhere.
                score = np.where(odd | (abs(score) < 1e-6), 2.5, score)
                keep = np.argpartition(score, min(CHAINS, len(score)) - 1)[:CHAINS]
                best, scores = np.c_[best, genes[:, keep]], np.r_[scores, score[keep]]
                order = np.argsort(scores, kind="stable")[:CHAINS]
                best, scores = best[:, order], scores[order]
            if share:
                elites.append((cell, best))
        return elites

    def _descend(self, elites: list[tuple[Cell, Array]]) -> list[tuple[Cell, Array]]:
        """Returns the points that came closest to failing."""
        hunt, generator = self._hunt, self._hunt.generator(5)
        elites = [(cell, genes) for cell, genes in elites if cell.entries]
        least = min((cell.effort for cell, _ in elites), default=0)
        descents = []
        for cell, genes in elites:
            only_equations = all(target.op == "eq" for target in targets_of(cell))
            if cell.effort <= max(_DESCENT_EFFORT, least) and not (
                only_equations and hunt.admissible_point
            ):
                modes = (False,) if cell.sizes or cell.instance.has_loops else (False, True)
                descents += [Descent(cell, genes, generator, hunt.meter, mode) for mode in modes]
        race(hunt, descents, _DESCENT_WORK, _DESCENT_ROUNDS)
        return [(d.cell, d.best[:, :1]) for d in sorted(descents, key=lambda d: d.values.min())]

    def _cause(self) -> str:
        hunt, trials = self._hunt, self._tally
        if hunt.suspects and hunt.catch is None:
            return "the conclusion fails at points that could not be certified as witnesses"
        if hunt.unconfirmed and hunt.catch is None:
            return "random draws point to a failure that no exact test could confirm"
        if trials.counted >= self._wanted or (self._findings.timed_out and trials.counted):
            return ""
        if self._obstacle or self._findings.timed_out:
            return self._obstacle
        if trials.undecided:
            return f"only {trials.counted} of {self._wanted} trials could be decided, and {trials.undecided} could not"
        found = f"only {trials.counted}" if trials.counted else "none"
        return f"{found} of the points drawn met the hypotheses, and {self._wanted} were wanted"
