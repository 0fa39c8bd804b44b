"""Checking stored results from their own evidence, with no search and no claim files. Trusted.

Each verdict is derived afresh, by the rules of a run, from what the kernel and the certifier say of
the stored certificate and witness. The record stands only if it agrees with that.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from graphlib import CycleError

from verify.kernel.certificate import InvalidCertificateError
from verify.language.errors import StatementError
from verify.numeric.findings import Violation
from verify.results import ClaimResult, Run
from verify.run.engines import Attempt, Checked, check_certificate
from verify.run.verdicts import Evidence, cited_first, reconcile, with_first_broken
from verify.run.workers import Outcome, Pool, Task, completed

_DERIVED = (
    "verdict",
    "as_expected",
    "witness",
    "trials",
    "library",
    "uses",
    "unproved",
    "axioms",
    "depends_on_refuted",
    "unused_hypotheses",
)
_SHOWN_OF_A_VIOLATION = ("outcome", "conclusion", "part", "left", "right", "gap")


@dataclass(frozen=True)
class _Rechecked:
    checked: Checked | None = None
    violation: Violation | None = None
    problems: tuple[str, ...] = ()


def replay(run: Run, pool: Pool, seconds: float) -> dict[str, list[str]]:
    """What is wrong with the run, by id. It is empty if every record stands."""
    records = {record.id: record for record in run.claims}
    problems = {id: list(found) for id, found in _references(run).items()}
    # A stranger's statement may take for ever to evaluate, so this too runs where it can be killed.
    tasks = ((id, Task(_recheck, (r,), seconds, __name__)) for id, r in records.items())
    rechecked = {id: _unwrap(outcome) for id, outcome in completed(pool, tasks)}
    try:
        order = [id for id in cited_first(records.values()) if id in records]
    except CycleError as error:
        cycle = error.args[1]
        return {cycle[0]: [f"it cites itself in a circle: {', '.join(cycle)}"]}

    settled: dict[str, ClaimResult] = {}
    for id in order:
        record, found = records[id], problems.setdefault(id, [])
        found += rechecked[id].problems
        found += [
            f"it cites {cited}, which " + ("does not stand" if cited in records else "is missing")
            for cited in record.cites
            if cited not in settled
        ]
        if not found:
            findings = replace(record.findings, violation=rechecked[id].violation)
            evidence = Evidence(Attempt(rechecked[id].checked), findings, record.errors)
            settled[id] = reconcile(record, evidence, settled)
            found += _differences(record, settled[id], _DERIVED)
    for chain in run.chains:
        derived = with_first_broken(chain, records)
        problems.setdefault(chain.id, []).extend(_differences(chain, derived, ("first_broken",)))
    return {id: found for id, found in problems.items() if found}


def _references(run: Run) -> Mapping[str, list[str]]:
    counts = Counter(record.id for record in run.claims)
    problems = {id: ["two records have this id"] for id, count in counts.items() if count > 1}
    for record in run.claims:
        if record.repair and record.repair not in counts and record.repair not in run.unfinished:
            problems.setdefault(record.id, []).append(f"its repair {record.repair} is missing")
    return problems


def _differences(stored: object, derived: object, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        said, true = getattr(stored, name), getattr(derived, name)
        if said != true:
            yield f"its {name} is stored as {said!r}, but the evidence gives {true!r}"


def _unwrap(outcome: Outcome) -> _Rechecked:
    if outcome.killed:
        return _Rechecked(problems=(f"it could not be checked in {outcome.seconds:g} s",))
    if outcome.error:
        return _Rechecked(problems=(f"it could not be checked: {outcome.error.splitlines()[0]}",))
    rechecked: _Rechecked = outcome.value
    return rechecked


def _recheck(record: ClaimResult, deadline: float) -> _Rechecked:
    from verify.numeric.certify import certify

    try:
        statement = record.stated()
        families = [stored.family() for stored in record.families]
        residual = record.residual and str(record.residual.tree())
    except StatementError as error:
        return _Rechecked(problems=(str(error),))
    problems = []
    if record.text != str(statement):
        problems.append(f"its text says {record.text!r}, but its statement is {str(statement)!r}")
    if record.residual and record.residual.text != residual:
        problems.append(f"its residual's text is not that of the stored one, {residual!r}")

    checked = violation = None
    if record.certificate is not None:
        try:
            checked = check_certificate(statement, record.certificate)
        except (InvalidCertificateError, StatementError) as error:
            problems.append(f"the kernel rejects its certificate: {error}")
    if stored := record.findings.violation:
        certification = certify(statement, stored.witness, families)
        if violation := certification.violation:
            problems += _differences(stored, violation, _SHOWN_OF_A_VIOLATION)
            problems += [
                f"its witness rests on the author's word for what the family {name} ensures"
                for name in violation.trusted
            ]
        else:
            problems.append(f"its witness is no counterexample: {certification.reason}")
    if (point := record.findings.admissible_point) is not None:
        certification = certify(statement, point, families)
        if certification.status in ("inadmissible", "malformed"):
            problems.append(f"its admissible point is not one: {certification.reason}")
    return _Rechecked(checked, violation, tuple(problems))
