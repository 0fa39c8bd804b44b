"""Finding a claim's best constant, and the factor that would repair a refuted bound.

The numeric engine says where the claim stops failing. The kernel is asked for a value there.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from verify.language.bounds import numeric_factor
from verify.language.claims import Claim
from verify.language.errors import StatementError
from verify.language.statement import Statement
from verify.language.syntax.node import Node, number
from verify.language.unknown import claim_at, trend
from verify.refute.edges import Edge, Locator
from verify.refute.evaluate.work import OutOfTimeError
from verify.refute.findings import Findings, Formula, Repair, Violation
from verify.refute.repair.recognition import Exactly, recognised, rounded, simplest_between
from verify.results.records import Constant
from verify.run import obligations
from verify.run.engines import Attempt

Prove = Callable[[Claim, float], Attempt]

_WORK, _WORK_TO_REPAIR, _MOST_PROOFS, _MOST_ATTACKS = 3e7, 4e6, 3, 8
_SHARES, _DIGITS = (1e-3, 0.05, 0.3, 1.0, 10.0), (6, 4, 3, 2, 1)
# A repair is a courtesy, so its proofs get this share of a claim's budget, and these are few.
_EFFORT_AFTER_PROGRAMME, _EFFORT_AFTER_SURVEY, _REPAIRS_TRIED, _SURVEY_ERROR = 0.3, 0.05, 2, 1e-3


def find_constant(claim: Claim, unknown: Node, prove: Prove, deadline: float) -> Attempt:
    """The attempt at the claim with the best value that was found in the unknown's place."""
    way, asked = trend(claim.statement, unknown), Constant.asked(claim.statement, unknown)
    prover, cause = partial(obligations.prove, deadline=deadline), ""
    try:
        for sign in (way.sign, -way.sign) if way.unless else (way.sign,):
            locator = Locator(claim, unknown, sign, deadline, prover)
            edge = locator.by_programme(_WORK) or locator.by_search()
            if edge is not None and edge.error < math.inf:
                return _Finder(claim, locator, edge, asked, deadline).attempt(prove)
            found = "was refuted" if edge is None else "seems to hold"
            cause = cause or f"no value of {unknown} {found}, so none is best"
    except OutOfTimeError:
        return Attempt(timed_out=True)
    return Attempt(constant=replace(asked, cause=cause))


def candidates(locator: Locator, edge: Edge) -> Iterator[Exactly]:
    """Values at or beyond the edge, the best first."""
    value, sign = edge.value, locator.sign
    # The simpler a number is, the further off it can be recognised.
    errors = [] if edge.is_open else [3 * edge.error, 100 * edge.error]
    guesses = (x for error in errors for x in recognised(value, error))
    found = list(islice((x for x in guesses if sign * (x.value - value) > -3 * edge.error), 1))
    digits = min(math.ceil(math.log10(locator.size(value) / edge.error)), _DIGITS[0])
    if digits > 2 and not edge.is_open:
        found.append(Exactly.of(rounded(value + 2 * sign * edge.error, digits, sign)))
    for share in _SHARES[edge.is_open :]:
        near, far = value + sign * edge.error * (not edge.is_open), locator.beyond(value, share)
        found += [Exactly.of(simplest_between(near, far))] * (sign * (far - near) > 0)
    yield from (x for x in dict.fromkeys(found) if locator.allows(x.value))


class _Finder:
    def __init__(
        self, claim: Claim, locator: Locator, edge: Edge, asked: Constant, deadline: float
    ) -> None:
        self._claim, self._locator, self._edge, self._deadline = claim, locator, edge, deadline
        self._constant = replace(asked, best="least" if locator.sign > 0 else "greatest")
        self._attacks = _MOST_ATTACKS
        self._failures: list[Exactly] = []

    def attempt(self, prove: Prove) -> Attempt:
        """Of the first value that is proved, or else the first that was not refuted."""
        self._refute_short_of_edge()
        tried: dict[Exactly, Attempt] = {}
        with suppress(OutOfTimeError):
            while len(tried) < _MOST_PROOFS and self._attacks:
                fresh = filter(self._is_beyond_failures, candidates(self._locator, self._edge))
                if (value := next((x for x in fresh if x not in tried), None)) is None:
                    break
                # Where longer runs are worse, an attack is likelier to succeed, and is cheaper.
                if not (is_refuted := self._edge.is_open and self._refutes(value)):
                    was_attacked = self._edge.is_open or bool(tried)
                    until = time.monotonic() + (self._deadline - time.monotonic()) * 2 / 3
                    tried[value] = prove(claim_at(self._claim, value.formula), until)
                    if tried[value].checked or tried[value].error:
                        return self._with(value, tried)
                    is_refuted = not was_attacked and self._refutes(value)
                if is_refuted:
                    tried = {}
        if tried:
            return self._with(next(iter(tried)), tried)
        cause = f"every value of {self._constant.name} that was tried is refuted"
        is_late = time.monotonic() >= self._deadline
        return Attempt(constant=replace(self._constant, cause=cause), timed_out=is_late)

    def _is_beyond_failures(self, value: Exactly) -> bool:
        return all(self._locator.sign * (value.value - x.value) > 0 for x in self._failures)

    def _with(self, value: Exactly, tried: dict[Exactly, Attempt]) -> Attempt:
        with suppress(OutOfTimeError):
            self._close_in(value)
        found = replace(self._constant, value=Formula.of(value.formula), about=value.value)
        is_late = time.monotonic() >= self._deadline or any(x.timed_out for x in tried.values())
        return replace(tried[value], constant=found, timed_out=is_late)

    def _close_in(self, value: Exactly) -> None:
        """An exact value may be nearer to the failures than the estimate could tell."""
        locator, edge = self._locator, self._edge
        share, digits = (0.008, 3) if edge.is_open else (10.0 ** -_DIGITS[0] / 3, _DIGITS[0])
        closer = rounded(locator.beyond(value.value, -share), digits, -locator.sign)
        is_nearer = self._is_nearer(closer)
        may_fail = edge.is_open or abs(value.value - edge.value) <= 3 * edge.error
        if is_nearer and may_fail and (violation := locator.violation_at(number(closer), edge)):
            self._note(Exactly.of(closer), violation)

    def _refutes(self, value: Exactly) -> bool:
        """If so, the edge moves there, or as far as a witness that is no table leads."""
        self._attacks -= 1
        if (violation := self._locator.violation_at(value.formula, self._edge)) is None:
            return False
        self._note(value, violation)
        further = None if self._edge.is_open else self._locator.by_search(value.value)
        if further is not None and further.error < math.inf:
            self._edge = further
            self._refute_short_of_edge()
        else:
            self._edge = self._edge._replace(value=value.value + self._locator.sign * 1e-12)
        return True

    def _refute_short_of_edge(self) -> None:
        edge, locator = self._edge, self._locator
        for digits in _DIGITS[0 if edge.constants is not None else 1 :]:
            short = locator.beyond(edge.value, -(10.0**-digits) / 3)
            value = Exactly.of(rounded(short, digits, -locator.sign))
            if violation := locator.violation_at(value.formula, edge):
                return self._note(value, violation)
        return None

    def _note(self, value: Exactly, violation: Violation) -> None:
        """Only a plain refutation carries over to every harder value, and so bounds the best."""
        self._failures.append(value)
        is_plain = violation.outcome == "refuted" and not violation.trusted
        if is_plain and value.formula.op == "number" and self._is_nearer(at := value.formula.data):
            self._constant = replace(self._constant, fails_at=str(at), violation=violation)

    def _is_nearer(self, value: Fraction) -> bool:
        known = self._constant.fails_at
        return known is None or self._locator.sign * (value - Fraction(known)) > 0


def with_repair(claim: Claim, findings: Findings, prove: Prove, deadline: float) -> Findings:
    """With the best factor that the kernel proves in place of the one that the witness breaks."""
    violation, stated = findings.violation, claim.statement
    if violation is None or violation.outcome != "refuted":
        return findings
    if (factor := numeric_factor(stated, violation.conclusion)) is None:
        return findings
    # What is left of the time is for the findings to arrive.
    deadline = (time.monotonic() + deadline) / 2
    with suppress(OutOfTimeError, StatementError):
        opened = Claim(Statement(stated.hypotheses, (factor.opened,)), unknown=factor.unknown)
        locator = Locator(opened, factor.unknown, factor.sign, deadline, None)
        edge = locator.by_programme(_WORK_TO_REPAIR, float(factor.was))
        effort = _EFFORT_AFTER_SURVEY if edge is None else _EFFORT_AFTER_PROGRAMME
        if edge is None and (sharp := findings.sharp_constant):
            end = float(factor.was) * sharp.factor**factor.sign
            edge = Edge(end, end * (sharp.factor - 1) / sharp.factor * _SURVEY_ERROR + end * 1e-9)
        values = list(candidates(locator, edge)) if edge and edge.error < math.inf else []
        for value in values[:_REPAIRS_TRIED]:
            repaired = factor.at(value.formula)
            mended = Claim(Statement(stated.hypotheses, (repaired,)), effort=effort)
            if (checked := prove(mended, deadline).checked) and not checked.vacuous:
                now = Formula.of(value.formula)
                repair = Repair(Formula.of(repaired), str(factor.was), now, checked.certificate)
                return replace(findings, repair=repair)
    return findings
