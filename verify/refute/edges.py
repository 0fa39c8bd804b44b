"""How far a claim goes on failing as its unknown constant moves the way that makes it easier.

The answers are estimates. Only a violation is certified.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from verify.language.claims import Claim
from verify.language.statement import Statement
from verify.language.syntax.node import Node, number
from verify.language.unknown import claim_at
from verify.refute.attacks.worst_cases import offer_worst
from verify.refute.evaluate.work import Meter, OutOfTimeError
from verify.refute.examine.obligations import Prover
from verify.refute.examine.state import SearchState
from verify.refute.findings import Findings, Options, Violation, Witness
from verify.refute.search import search
from verify.refute.worst.sweep import SHORT, Constants, Sweep, tabulated

_FIRST_VALUES = (1, 1 / 16, 1e-3, 1e-8)
_FARTHEST, _SMALLEST, _ROOT_STEPS, _ROOT_GAP = 1e9, 1e-3, 50, 1e-8
_PROGRAMME_PROBES, _SEARCH_PROBES, _SEARCH_MISSES, _CLEAN = 40, 14, 4, 3
_PROGRAMME_ERROR, _SEARCH_ERROR = 2e-8, 5e-5


class Edge(NamedTuple):
    """The claim seems to fail as far as `value`, and to hold from about `error` beyond it."""

    value: float
    error: float
    # The other constants at which a programme fails there, or else a witness near it.
    constants: Constants | None = None
    witness: Witness | None = None
    # Whether it was still moving at the longest horizon tried.
    is_open: bool = False


class Locator:
    """`sign` is 1 if greater values are easier."""

    def __init__(
        self, claim: Claim, unknown: Node, sign: int, deadline: float | None, prover: Prover | None
    ) -> None:
        self._claim, self._unknown, self.sign = replace(claim, unknown=unknown), unknown, sign
        self._options, self._prover = Options(trials=0, deadline=deadline), prover
        self._instance, self._meter = tabulated(claim.statement), Meter(deadline)

    def allows(self, value: float) -> bool:
        return value > 0 or self._unknown.domain == "real"

    def size(self, value: float) -> float:
        return abs(value) if self._unknown.domain == "positive" else max(abs(value), _SMALLEST)

    def beyond(self, value: float, share: float) -> float:
        """Easier by this share, or harder if it is negative."""
        if self._unknown.domain == "positive":
            return float(value * (1 + abs(share)) ** math.copysign(1, share * self.sign))
        return value + self.sign * share * self.size(value)

    def by_programme(self, work: float, start: float | None = None) -> Edge | None:
        """None if no failure is found. If every value seems to fail, the error is infinite."""
        found: list[Edge] = []
        if self._instance is not None:
            with self._meter.allowance(work):
                self._follow(self._push_by_programme, start, found, _PROGRAMME_PROBES, math.inf)
        return found[-1] if found else None

    def by_search(self, start: float | None = None) -> Edge | None:
        found: list[Edge] = []
        self._follow(self._push_by_search, start, found, _SEARCH_PROBES, _SEARCH_MISSES)
        return found[-1] if found else None

    def _follow(
        self,
        push: Callable[[float], Edge | None],
        start: float | None,
        found: list[Edge],
        probes: int,
        misses: float,
    ) -> None:
        """Each failure is followed to its own end, and then a value just beyond that is tried.

        Where that gains little, the strides grow until one holds, and are then halved.
        """
        hardest = [x**self.sign for x in _FIRST_VALUES]
        if self._unknown.domain == "real":
            hardest = [1, *(-self.sign / x for x in _FIRST_VALUES)]
        edge = next(filter(None, map(push, hardest if start is None else [start])), None)
        safe, stride = None, 0.0
        for count in range(probes) if edge else ():
            if edge is None or not 1 / _FARTHEST**2 < self.size(edge.value) < _FARTHEST:
                found.append(Edge(found[-1].value if found else 0, math.inf))
                return
            near = 30 * edge.error if edge.constants is not None else edge.error
            width = math.inf if safe is None else self.sign * (safe - edge.value)
            found.append(edge._replace(error=max(edge.error, min(width, self.size(edge.value)))))
            if width <= 1.01 * near or misses <= 0:
                # A failure that crept up may go on creeping where no search can see it.
                creep = abs(edge.value - found[-3].value) if len(found) > 3 * _CLEAN else 0
                found[-1] = edge._replace(error=max(edge.error, creep, width * (misses <= 0)))
                return
            stride = max(30 * stride * (count >= _CLEAN), near / self.size(edge.value))
            probe = self.beyond(edge.value, min(stride, 1e3))
            if safe is not None:
                probe = edge.value + self.sign * (width / 2 if count % 3 else near)
            if (further := push(probe)) is None:
                safe, misses = probe, misses - 1
            else:
                edge, safe = further, None if safe is None or self._passes(further, safe) else safe

    def _passes(self, edge: Edge, value: float) -> bool:
        return self.sign * (edge.value - value) >= 0

    def _sweep(self, value: float | Fraction) -> Sweep | None:
        fixed: Constants = {self._unknown: Fraction(value)}
        return Sweep(self._instance, self._meter, fixed) if self._instance else None

    def _push_by_programme(self, probe: float) -> Edge | None:
        sweep = self._sweep(probe)
        if sweep is None or (worst := next(sweep.failures(only_short=True), None)) is None:
            return None
        end = self._root(worst.constants, probe)
        is_open = sweep.horizon_of(worst.constants) == SHORT[-1]
        return Edge(end, _PROGRAMME_ERROR * self.size(end), worst.constants, is_open=is_open)

    def _level(self, constants: Constants, value: float) -> float:
        sweep = self._sweep(value)
        worst = sweep and sweep.at(constants, gap=_ROOT_GAP)
        return worst.solution.level if worst and worst.fails else 0

    def _root(self, constants: Constants, start: float) -> float:
        """By secants from the failing side, since on the other the level may be 0 throughout."""
        failing, safe, stride = [(start, self._level(constants, start))], None, 1e-3
        for _ in range(_ROOT_STEPS):
            (before, higher), (last, level) = failing[-2:][0], failing[-1]
            aim = self.beyond(last, stride) if safe is None else (last + safe) / 2
            if 0 < level < higher:
                guess = last + (last - before) * level / (higher - level)
                limit = self.beyond(last, 1e3) if safe is None else safe
                if abs(guess - last) < 1e-5 * self.size(last):
                    return guess
                aim = last + 0.997 * (guess - last) if self.sign * (limit - guess) > 0 else aim
            if abs(aim - last) < _PROGRAMME_ERROR / 4 * self.size(last) or abs(aim) > _FARTHEST:
                return aim
            if level := self._level(constants, aim):
                failing.append((aim, level))
            else:
                safe = aim
            stride *= 8
        return failing[-1][0]

    def _push_by_search(self, probe: float) -> Edge | None:
        own, stated = self._unknown, self._claim.statement
        limit = number(Fraction(f"{probe:.8g}"))
        hypotheses = (*stated.hypotheses, own >= limit if self.sign > 0 else own <= limit)
        statement = Statement(hypotheses, stated.conclusions)
        claim = replace(self._claim, statement=statement, boundary=(own.name,), unknown=None)
        findings = self._search(claim)
        if findings.violation is None:
            return None
        witness = findings.violation.witness
        ends = [(b.value, b.point) for b in findings.boundaries]
        ends.append((float(Fraction(witness.get(own.name, limit.data))), witness))
        value, point = max(ends, key=lambda end: self.sign * end[0])
        return Edge(value, _SEARCH_ERROR * self.size(value), witness=point)

    def violation_at(self, value: Node, edge: Edge) -> Violation | None:
        """By the programme of the edge if that fails there, and otherwise by the whole search."""
        claim = claim_at(self._claim, value)
        sweep = self._sweep(value.data) if value.op == "number" else None
        worst = sweep and edge.constants is not None and sweep.at(edge.constants)
        if worst and worst.fails and self._instance is not None:
            state = SearchState(claim, self._options, self._prover)
            if offer_worst(state, self._instance, worst) and state.catch:
                return state.catch.violation
        violation = self._search(claim, *filter(None, [edge.witness])).violation
        return violation and replace(violation, origin="found")

    def _search(self, claim: Claim, *remembered: Witness) -> Findings:
        """A search that was cut short does not show that the claim holds."""
        findings = search(claim, replace(self._options, remembered=remembered), self._prover)
        if findings.timed_out and findings.violation is None:
            raise OutOfTimeError
        return findings
