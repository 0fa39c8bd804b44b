"""The state of one search, and the path from a promising point to a certified one."""

from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from verify.language.claims import Claim
from verify.refute.attacks import estimates
from verify.refute.certify import binomial, judging
from verify.refute.certify import decision as certify
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, Floats
from verify.refute.evaluate.exact import Exact, Lenient
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.findings import (
    DEFAULT_TRIALS,
    Certification,
    Options,
    Origin,
    Violation,
    Witness,
)
from verify.refute.sample import screening
from verify.refute.sample.cells import Cell
from verify.refute.sample.roots import Anchor

# The first precision is rigorous. The second tells ties from balls that have only grown too wide.
_BITS, _TIE_BITS = 256, 1024
_WORK_PER_POINT, _WORK_PER_DOUBT = 4e6, 3e4
_MOST_DOUBTS, _MOST_SUSPECTS, _TESTS_PER_SHARD = 24, 8, 2
_SIMPLE_HEIGHT, _LEAST_SCALE, _WORK_TO_SPECULATE = 400, 0.2, 1.5e5
_STRENGTH = {"undefined": 1, "rejected": 2, "refuted": 3}
SEEMS_TO_FAIL = "the conclusion seems to fail at points where that could not be certified"


class Status(IntEnum):
    INADMISSIBLE = 0
    UNDECIDED = 1
    PASSED = 2
    FAILED = 3


class Catch(NamedTuple):
    violation: Violation
    point: Point
    # A cell that can make the point, if the search found it.
    cell: Cell | None

    @property
    def strength(self) -> tuple[int, bool]:
        """A witness that gives every value is better than one that leaves some to be derived."""
        return _STRENGTH[self.violation.outcome], self.point.is_complete


class Hunt:
    def __init__(self, claim: Claim, options: Options) -> None:
        self.claim, self.options = claim, options
        self.meter = Meter(options.deadline)
        # An author who asks for fewer trials of a claim that should hold gets a shorter search too.
        share = min(claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS) / DEFAULT_TRIALS
        self.scale = 1.0 if claim.kind == "erratum" else max(share**0.5, _LEAST_SCALE)
        self._speculation = _WORK_TO_SPECULATE * self.scale
        self.attempt = 0
        self.families = claim.families
        self.catch: Catch | None = None
        self.admissible_point: Witness | None = None
        # Points where a conclusion certainly fails but which no witness could be made from.
        self.suspects: list[tuple[Cell, Array]] = []
        # If a failure was seen that exact arithmetic did not confirm, what to say of it.
        self.unconfirmed = ""
        self.warnings: list[str] = []
        self._doubts = _MOST_DOUBTS
        within_level = (options.shard + 2) * _TESTS_PER_SHARD < binomial.MOST_TESTS
        self._tests = _TESTS_PER_SHARD * within_level

    def generator(self, purpose: int) -> np.random.Generator:
        """Each stage has its own stream, so that a change in one budget leaves the others alone."""
        seed, shard = self.options.seed % 2**64, self.options.shard
        return np.random.default_rng([seed, shard, purpose, self.attempt])

    @property
    def settled(self) -> bool:
        """Whether nothing better can be found, other than a smaller witness."""
        return self.catch is not None and self.catch.strength in {(3, True), (2, True)}

    @property
    def may_speculate(self) -> bool:
        """Whether there is work left for ties and missing values, which seldom come to anything."""
        return self._speculation > 0

    def offer(
        self,
        point: Point,
        cell: Cell | None,
        work: float = certify.WORK,
        origin: Origin = "found",
        statistical: bool = False,
        replacing: bool = False,
    ) -> Certification:
        """Certify the point, and keep it if it beats the catch."""
        result = certify.decide(point, self.meter, work, statistical=statistical)
        if result.admissible:
            self._note_admissible(point)
        if result.violation is None:
            return result
        catch = Catch(replace(result.violation, origin=origin), point, cell)
        old = self.catch and self.catch.strength
        if old is None or catch.strength > old or (replacing and catch.strength == old):
            self.catch = catch
        return result

    def nominate(self, cell: Cell, genes: Array, most: int = 3, steps: int | None = None) -> None:
        """Examine the earliest columns of each kind that float64 cannot clear."""
        if not genes.shape[1] or self.settled:
            return
        seen = screening.screen(cell, Floats().array(genes), self.meter, True, steps=steps)
        possible = (seen.admissible | (genes.dtype == object)) & ~seen.exhausted
        false, true = seen.state == truth.FALSE, seen.state == truth.TRUE
        robust = false & (seen.worst < 0) & seen.admissible & ~seen.borderline
        missing = (seen.state & truth.UNDEFINED != 0) & (self.catch is None)
        close = true & (seen.margins <= seen.noise).any(axis=0)
        if cell.instance.is_approximate and not cell.instance.chances:
            # Exact arithmetic may have no value to confirm or clear these with.
            clearly = robust & seen.is_steady & (seen.worst < -screening.APPROXIMATE_TIE)
            if clearly.any():
                self.doubt(cell, genes[:, clearly])
        for kind in (robust, missing, false & ~robust, close):
            columns, start = np.flatnonzero(kind & possible)[:most], self.meter.spent
            if len(columns) and (kind is robust or self.may_speculate):
                self.examine(cell, genes[:, columns], steps, until_settled=True)
                self._speculation -= (self.meter.spent - start) * (kind is not robust)

    def doubt(self, cell: Cell, genes: Array, cause: str = SEEMS_TO_FAIL) -> None:
        """Record that the first of these points seems to fail, though that is not certified."""
        if not self.unconfirmed:
            sketch = cell.sketch(Floats().array(genes[:, :1]), self.meter)
            self.unconfirmed = f"{cause}, as at {sketch}" if sketch else cause

    def examine(
        self,
        cell: Cell,
        genes: Array,
        steps: int | None = None,
        until_settled: bool = False,
        anchor: Anchor | None = None,
        bits: int = _BITS,
    ) -> tuple[Array, Array]:
        """The status and the margin of each point in exact arithmetic. Violations are kept."""
        count, instance = genes.shape[1], cell.instance
        status, margin = np.full(count, Status.UNDECIDED), np.full(count, np.nan)
        alone = instance.chances or cell.plan.counters
        size = 1 if alone else max(1, min(64, 4000 // max(cell.effort, 1)))
        for start in range(0, count, size):
            if until_settled and self.settled:
                break
            columns = np.arange(start, min(start + size, count))
            with self.meter.allowance(_WORK_PER_POINT):
                for arithmetic in (Exact(bits), Lenient(_TIE_BITS)):
                    with arithmetic.active():
                        some = genes[:, columns]
                        scope = cell.scope(
                            arithmetic, some, self.meter, steps or cell.steps, anchor
                        )
                        status[columns], margin[columns] = self._look(cell, some, scope)
                    if not len(columns := columns[status[columns] == Status.UNDECIDED]):
                        break
        return status, margin

    def press(self, cell: Cell, genes: Array, steps: int) -> None:
        """Give one point, which fails after a long run, all the work that certifying may take."""
        exact, point = Exact(_BITS), None
        with self.meter.allowance(_WORK_PER_POINT), exact.active():
            point = cell.point(cell.scope(exact, genes, self.meter, steps))
        if point is None:
            return
        if cell.outcomes > 1:
            with self.meter.allowance(certify.WORK):
                self._weigh(cell, genes, point, steps)
        elif self.offer(point, cell).status == "undecided":
            self.doubt(cell, genes)

    def _look(self, cell: Cell, genes: Array, scope: Scope) -> tuple[Array, Array]:
        count, instance, rigorous = genes.shape[1], cell.instance, scope.arithmetic.rigorous
        allowed = np.broadcast_to(judging.admissibility(scope, instance).state, count)
        status = np.where(allowed == truth.FALSE, Status.INADMISSIBLE, Status.UNDECIDED)
        if (allowed == truth.FALSE).all():
            return status, np.full(count, np.nan)
        state, margin = (np.broadcast_to(x, count) for x in judging.verdict(scope, instance))
        for column in np.flatnonzero(allowed == truth.TRUE).tolist():
            if rigorous and self.admissible_point is None:
                self._note_admissible(cell.point(scope, column))
            if state[column] == truth.TRUE:
                status[column] = Status.PASSED
            elif state[column] == truth.UNKNOWN and instance.chances:
                if rigorous and (point := cell.point(scope)):
                    status[column] = self._weigh(cell, genes, point, scope.setting.steps)
            elif state[column] in (truth.FALSE, truth.UNDEFINED) or not rigorous:
                false = state[column] == truth.FALSE
                sure = rigorous or (false and margin[column] < -(2.0 ** -(_TIE_BITS // 2)))
                status[column] = self._pursue(cell, genes[:, [column]], scope, column, false, sure)
        # A margin taken from values that are partly unknown says nothing.
        margin = np.where(
            np.isin(state, (truth.TRUE, truth.FALSE, truth.UNDEFINED)), margin, np.nan
        )
        return status, np.where(status == Status.PASSED, np.maximum(margin, 0), margin)

    def _note_admissible(self, point: Point | None) -> None:
        if point and point.is_complete and self.admissible_point is None:
            self.admissible_point = witnesses.write(point)

    def _pursue(
        self, cell: Cell, genes: Array, scope: Scope, column: int, false: bool, sure: bool
    ) -> Status:
        """A point that seems to fail. If that is not `sure`, closed forms may yet show a tie."""
        if self.settled or (self.catch is not None and not false):
            return Status.FAILED if sure else Status.UNDECIDED
        point = cell.point(scope, column)
        simple = point and not cell.instance.has_loops and point.height() <= _SIMPLE_HEIGHT
        if point is not None and (sure or (simple and self._doubts > 0)):
            self._doubts -= not sure
            with self.meter.exemption():
                if self.offer(point, cell, _WORK_PER_POINT if sure else _WORK_PER_DOUBT).violation:
                    return Status.FAILED
        if sure and len(self.suspects) < _MOST_SUSPECTS:
            self.suspects.append((cell, genes))
        return Status.UNDECIDED

    def _weigh(self, cell: Cell, genes: Array, point: Point, steps: int) -> Status:
        """A claim about a probability or a mean that only draws can judge."""
        state = estimates.weigh(point, self.meter, steps).state
        if state == truth.FALSE and cell.instance.is_approximate:
            seen = screening.screen(cell, Floats().array(genes), self.meter, True, steps=steps)
            state = state if seen.is_steady.all() else truth.UNKNOWN
        if state == truth.FALSE and self._tests and not self.settled:
            self._tests -= 1
            self.offer(point, cell, statistical=True)
        if state == truth.FALSE:
            self.doubt(cell, genes)
            return Status.FAILED if self.settled else Status.UNDECIDED
        return Status.UNDECIDED if state & truth.UNDEFINED else Status.PASSED
