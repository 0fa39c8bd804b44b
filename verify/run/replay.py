"""Checking stored results from their own evidence, with no search and no claim files. Trusted.

Each verdict is derived afresh, by the rules of a run, from what the kernel and the certifier say of
the stored certificate and witness. The record stands only if it agrees with that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError

from verify.kernel.certificate import Induction, InvalidCertificateError
from verify.kernel.checker import all_steps
from verify.kernel.storage import proof_from_json
from verify.language.authoring.undefined import require_defined
from verify.language.errors import StatementError
from verify.language.operators.leaves import FALSE
from verify.language.statement import MAX_DEPTH, Statement
from verify.language.syntax.node import Node, make
from verify.language.user_family import UserFamily
from verify.refute.findings import Certification, Witness
from verify.results import ClaimResult, Run
from verify.run import side_evidence, structure
from verify.run.engines import Attempt, Checked, DisputedCertificateError, check_certificate
from verify.run.stored_witnesses import SHOWN_OF_A_VIOLATION, certified, differences
from verify.run.verdicts import Evidence, cited_first, reconcile, with_first_broken
from verify.run.workers import Pool, Task, completed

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


@dataclass(frozen=True)
class Replayed:
    """What came of a replay, by id. Each claim is in exactly one of these."""

    # As derived afresh: with the full text, and only the warnings that follow from the evidence.
    standing: dict[str, ClaimResult] = field(default_factory=dict)
    failed: dict[str, list[str]] = field(default_factory=dict)
    # Why nothing is known of it, for or against.
    unchecked: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Rechecked:
    """A record with the text and findings that its data bears out, and its checked certificate."""

    record: ClaimResult
    checked: Checked | None = None
    problems: tuple[str, ...] = ()


def replay(run: Run, pool: Pool, seconds: float) -> Replayed:
    records = {record.id: record for record in run.claims}
    result = Replayed()
    for id, problem in structure.faults(run):
        result.failed.setdefault(id, []).append(problem)
    try:
        order = [id for id in cited_first(records.values()) if id in records]
    except CycleError as error:
        cycle = error.args[1]
        result.failed.setdefault(cycle[0], []).append(
            f"it cites itself in a circle: {', '.join(cycle)}"
        )
        rest = (id for id in records if id not in result.failed)
        result.unchecked.update(dict.fromkeys(rest, "the citations have no order"))
        return result

    # A stranger's statement may take for ever to evaluate, so this too runs where it can be killed.
    tasks = ((id, Task(_recheck, (r,), seconds, __name__)) for id, r in records.items())
    outcomes = dict(completed(pool, tasks))
    for id in order:
        record, outcome = records[id], outcomes[id]
        problems = result.failed.pop(id, [])
        problems += outcome.value.problems if outcome.value else ()
        if outcome.error:
            problems.append(f"it could not be checked: {outcome.error.splitlines()[0]}")
        problems += [
            f"it cites {cited}, which " + ("does not stand" if cited in records else "is missing")
            for cited in record.needs
            if cited in result.failed or cited not in records
        ]
        waiting = [cited for cited in record.needs if cited in result.unchecked]
        if problems:
            result.failed[id] = problems
        elif outcome.killed:
            result.unchecked[id] = f"it needs more than {seconds:g} s; try a longer --timeout"
        elif waiting:
            result.unchecked[id] = f"it cites {waiting[0]}, which was not checked"
        else:
            _settle(record, outcome.value, result)
    for chain in run.chains:
        for problem in differences(chain, with_first_broken(chain, records), ("first_broken",)):
            result.failed.setdefault(chain.id, []).append(problem)
    return result


def _settle(stored: ClaimResult, rechecked: _Rechecked, result: Replayed) -> None:
    evidence = Evidence(Attempt(rechecked.checked), rechecked.record.findings, stored.errors)
    derived = reconcile(rechecked.record, evidence, result.standing)
    if problems := list(differences(stored, derived, _DERIVED)):
        result.failed[stored.id] = problems
    else:
        result.standing[stored.id] = derived


def _recheck(record: ClaimResult, deadline: float) -> _Rechecked:
    try:
        statement = record.stated()
        families = [stored.family() for stored in record.families]
        residual = record.residual and str(record.residual.tree())
        potential = record.potential.tree() if record.potential else None
    except StatementError as error:
        return _Rechecked(record, problems=(str(error),))
    problems, text = list(structure.faults_of_statement(record, statement)), statement.claimed_text
    earlier = (statement.stored_text(statement.finite_means), str(statement), statement.short_text)
    if record.text not in (text, *earlier):
        problems.append(f"its text says {record.text!r}, but its statement is {text!r}")
    if record.residual and record.residual.text != residual:
        problems.append(f"its residual's text is not that of the stored one, {residual!r}")

    checked = violation = point = None
    if record.certificate is not None:
        try:
            checked = _worded_as_in(record, check_certificate(statement, record.certificate))
        except DisputedCertificateError as error:
            problems.append(str(error))
        except (InvalidCertificateError, StatementError) as error:
            problems.append(f"the kernel rejects its certificate: {error}")
    if record.potential and not (checked and _is_shown(record, potential)):
        problems.append("its potential is not one that its certificate bounds")
    if stored := record.findings.violation:
        certification = certified(statement, stored, families)
        if violation := certification.violation:
            if (stored.outcome, violation.outcome) == ("rejected", "refuted"):
                # An earlier release could only sample a probability that is now enumerated.
                violation = replace(violation, outcome="rejected")
            else:
                problems += differences(stored, violation, SHOWN_OF_A_VIOLATION)
            problems += [
                f"its witness rests on the author's word for what the family {name} ensures"
                for name in violation.trusted
            ]
        else:
            problems.append(f"its witness is no counterexample: {certification.reason}")
    elif checked and (offered := record.findings.admissible_point) is not None:
        # Only beside a proof does such a point bear on anything.
        certification = _admissibility(statement, offered, families)
        point = offered if certification.admissible else None
        if certification.status in ("inadmissible", "malformed"):
            problems.append(f"its admissible point is not one: {certification.reason}")
    problems += side_evidence.faults(record, statement, families)
    findings = replace(record.findings, violation=violation, admissible_point=point, warnings=())
    borne_out = replace(record, text=text, findings=findings, warnings=_undefined(statement))
    return _Rechecked(borne_out, checked, tuple(problems))


def _is_shown(record: ClaimResult, potential: Node | None) -> bool:
    steps = all_steps(proof_from_json(record.certificate))
    shown = (step.proposition for step in steps if isinstance(step, Induction))
    is_named = record.potential is not None and record.potential.text == str(potential)
    return is_named and any(potential is (p.args[1] if p.op == "implies" else p) for p in shown)


def _undefined(statement: Statement) -> tuple[str, ...]:
    """Only a warning, since the first release let authors assume such a thing."""
    try:
        for hypothesis in statement.hypotheses:
            require_defined(hypothesis)
    except StatementError as error:
        return (str(error),)
    return ()


def _worded_as_in(record: ClaimResult, checked: Checked) -> Checked:
    """With the short text for each library fact that the record has so."""
    from verify.kernel.library import LIBRARY

    short = (replace(f, text=LIBRARY[f.name].statement.short_text) for f in checked.library)
    facts = (s if s in record.library else f for s, f in zip(short, checked.library, strict=True))
    return replace(checked, library=tuple(facts))


def _admissibility(
    statement: Statement, point: Witness, families: Sequence[UserFamily]
) -> Certification:
    from verify.refute.explain.certification import certify

    # Behind `false`, a conclusion keeps its variables and is never evaluated.
    idle = (make("and", FALSE, c) if c.depth < MAX_DEPTH else c for c in statement.conclusions)
    return certify(Statement(statement.hypotheses, tuple(idle)), point, families)
