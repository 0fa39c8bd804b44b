"""What one search has found so far, and what it may still spend. Every stage shares it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from verify.language.claims import Claim
from verify.language.statement import Statement
from verify.refute.approximate.floats import Floats
from verify.refute.certify import binomial
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.examine import obligations
from verify.refute.examine.obligations import Prover
from verify.refute.explain import certification as certify
from verify.refute.findings import (
    DEFAULT_TRIALS,
    Certification,
    Options,
    Origin,
    Violation,
    Witness,
)
from verify.refute.sample.cells import Cell

_MOST_DOUBTS, _TESTS_PER_SHARD = 24, 2
_LEAST_SCALE, _WORK_TO_SPECULATE, _WORK_PER_PROOF = 0.2, 1.5e5, 1e4
# The share of the usual directed search that a proved claim gets, as a check on the kernel.
_SHARE_IF_PROVED = 0.1
_STRENGTH = {"undefined": 1, "rejected": 2, "refuted": 3}
SEEMS_TO_FAIL = "the conclusion seems to fail at points where that could not be certified"


class Catch(NamedTuple):
    violation: Violation
    point: Point
    # A cell that can make the point, if the search found it.
    cell: Cell | None

    @property
    def strength(self) -> tuple[int, bool]:
        """A witness that gives every value is better than one that leaves some to be derived."""
        return _STRENGTH[self.violation.outcome], self.point.is_complete

    @property
    def is_pending(self) -> bool:
        """Whether it rests on probes, and still needs its proof."""
        return bool(self.violation.obligation and self.violation.obligation.certificate is None)


class SearchState:
    def __init__(self, claim: Claim, options: Options, prover: Prover | None = None) -> None:
        self.claim, self.options, self._prover = claim, options, prover
        # Each obligation that was put to the prover, with its answer.
        self._answers: dict[Statement, Any] = {}
        self.meter = Meter(options.deadline)
        # An author who asks for fewer trials of a claim that should hold gets a shorter search too.
        share = min(claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS) / DEFAULT_TRIALS
        # `breadth` scales the number of families and sizes, and `scale` the directed searches.
        self.breadth = 1.0 if claim.kind == "erratum" else max(share**0.5, _LEAST_SCALE)
        self.scale = self.breadth * (_SHARE_IF_PROVED if options.proved else 1)
        # Work left for ties and missing values, which seldom come to anything.
        self.speculation = _WORK_TO_SPECULATE * self.scale
        self.attempt = self.screened = 0
        # Whether the screen or a descent has seen an admissible point.
        self.has_met_hypotheses = False
        self.families = claim.families
        self.catch: Catch | None = None
        # The best catch that needs no proof or has it, and those since then that wait for one.
        self.secure: Catch | None = None
        self._pending: list[Catch] = []
        # A violation at closed forms, for want of a catch, and the points that were tried for one.
        self.irrational: Violation | None = None
        self.tried_forms: list[object] = []
        self.admissible_point: Witness | None = None
        # Points where a conclusion certainly fails but which no witness could be made from.
        self.suspects: list[tuple[Cell, Array]] = []
        # If a failure was seen that exact arithmetic did not confirm, what to say of it.
        self.unconfirmed = ""
        self.warnings: list[str] = []
        # How many more seeming ties may be settled by closed forms, and binomial tests be made.
        self.doubts = _MOST_DOUBTS
        within_level = (options.shard + 2) * _TESTS_PER_SHARD < binomial.MOST_TESTS
        self.tests = _TESTS_PER_SHARD * within_level

    def generator(self, purpose: int) -> np.random.Generator:
        """Each stage has its own stream, so that a change in one budget leaves the others alone."""
        seed, shard = self.options.seed % 2**64, self.options.shard
        return np.random.default_rng([seed, shard, purpose, self.attempt])

    @property
    def settled(self) -> bool:
        """Whether nothing better can be found, other than a smaller witness."""
        return self.catch is not None and self.catch.strength in {(3, True), (2, True)}

    @property
    def is_barren(self) -> bool:
        """Whether no point has been, or has even seemed, admissible."""
        return not self.has_met_hypotheses and self.admissible_point is None

    @property
    def verdict_is_known(self) -> bool:
        """Whether a proof or a witness has made the longer searches pointless."""
        return self.options.proved or self.settled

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
        if obligations.needs_proof(point.instance):
            result = obligations.provisionally(point, self.meter, work, statistical)
        else:
            result = certify.decide(point, self.meter, work, statistical=statistical)
        if result.admissible:
            self.note_admissible(point)
        if result.violation is not None:
            self._keep(Catch(replace(result.violation, origin=origin), point, cell), replacing)
        return result

    def _keep(self, catch: Catch, replacing: bool) -> None:
        old = self.catch and self.catch.strength
        if old is None or catch.strength > old or (replacing and catch.strength == old):
            self.catch = catch
            self._pending = [*self._pending, catch] if catch.is_pending else []
            self.secure = self.secure if catch.is_pending else catch

    @property
    def proofs_sought(self) -> int:
        return len(self._answers)

    def prove(
        self, point: Point, cell: Cell | None, failing: int | None, origin: Origin = "found"
    ) -> Certification:
        """Have the point's obligation proved, as replay will see it, and then keep the point."""
        statement, witness = self.claim.statement, witnesses.write(point)
        result = certify.certify_by_proof(statement, witness, self.families, failing, self._ask)
        if result.violation is not None:
            self._keep(Catch(replace(result.violation, origin=origin), point, cell), True)
        return result

    def _ask(self, obligation: Statement) -> Any:
        self.meter.spend(_WORK_PER_PROOF)
        if obligation not in self._answers:
            self._answers[obligation] = self._prover and self._prover(obligation)
        return self._answers[obligation]

    def discharge(self) -> Catch | None:
        """Prove the catch, or else the first one that led to it. Returns it if neither can be."""
        latest, pending, self._pending = self.catch, self._pending, []
        if latest is None or not latest.is_pending:
            return None
        self.catch = self.secure
        for catch in [latest, *pending[:1]]:
            violation = catch.violation
            covers = violation.obligation and violation.obligation.covers_conclusion
            failing = violation.conclusion if covers else None
            result = self.prove(catch.point, catch.cell, failing, violation.origin)
            if result.violation is not None:
                return None
            if not self.unconfirmed and obligations.is_within_sight(catch.point):
                at = dict(violation.witness)
                self.unconfirmed = f"it seems to fail at {at}, but {result.reason}"
        return latest

    def doubt(self, cell: Cell, genes: Array, cause: str = SEEMS_TO_FAIL) -> None:
        """Record that the first of these points seems to fail, though that is not certified."""
        if not self.unconfirmed:
            sketch = cell.sketch(Floats().array(genes[:, :1]), self.meter)
            self.unconfirmed = f"{cause}, as at {sketch}" if sketch else cause

    @contextmanager
    def unheeded(self) -> Iterator[None]:
        """Forget the doubts that the block raises, at points too extreme for them to be sound."""
        before = self.unconfirmed, list(self.suspects)
        try:
            yield
        finally:
            self.unconfirmed, self.suspects = before

    def note_admissible(self, point: Point | None) -> None:
        certain = point and not obligations.rests_on_probes(point.instance)
        if point and certain and point.is_complete and self.admissible_point is None:
            self.admissible_point = witnesses.write(point)
