"""What one search has found so far, and what it may still spend. Every stage shares it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from verify.language.claims import Claim
from verify.refute.approximate.floats import Floats
from verify.refute.certify import binomial
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import Point
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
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
_LEAST_SCALE, _WORK_TO_SPECULATE = 0.2, 1.5e5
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


class SearchState:
    def __init__(self, claim: Claim, options: Options) -> None:
        self.claim, self.options = claim, options
        self.meter = Meter(options.deadline)
        # An author who asks for fewer trials of a claim that should hold gets a shorter search too.
        share = min(claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS) / DEFAULT_TRIALS
        # `breadth` scales the number of families and sizes, and `scale` the directed searches.
        self.breadth = 1.0 if claim.kind == "erratum" else max(share**0.5, _LEAST_SCALE)
        self.scale = self.breadth * (_SHARE_IF_PROVED if options.proved else 1)
        # Work left for ties and missing values, which seldom come to anything.
        self.speculation = _WORK_TO_SPECULATE * self.scale
        self.attempt = self.screened = 0
        self.families = claim.families
        self.catch: Catch | None = None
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
        result = certify.decide(point, self.meter, work, statistical=statistical)
        if result.admissible:
            self.note_admissible(point)
        if result.violation is None:
            return result
        catch = Catch(replace(result.violation, origin=origin), point, cell)
        old = self.catch and self.catch.strength
        if old is None or catch.strength > old or (replacing and catch.strength == old):
            self.catch = catch
        return result

    def doubt(self, cell: Cell, genes: Array, cause: str = SEEMS_TO_FAIL) -> None:
        """Record that the first of these points seems to fail, though that is not certified."""
        if not self.unconfirmed:
            sketch = cell.sketch(Floats().array(genes[:, :1]), self.meter)
            self.unconfirmed = f"{cause}, as at {sketch}" if sketch else cause

    def note_admissible(self, point: Point | None) -> None:
        if point and point.is_complete and self.admissible_point is None:
            self.admissible_point = witnesses.write(point)
