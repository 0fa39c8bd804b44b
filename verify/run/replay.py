"""Checking stored results from their own evidence, with no search and no claim files. Trusted.

Each verdict is derived afresh, by the rules of a run, from what the kernel and the certifier say of
the stored certificate and witness. The record stands only if it agrees with that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from graphlib import CycleError

from verify.kernel.certificate import Induction, InvalidCertificateError
from verify.kernel.checker import all_steps
from verify.kernel.storage import proof_from_json
from verify.language.authoring.undefined import require_defined
from verify.language.bounds import numeric_factor
from verify.language.errors import StatementError
from verify.language.operators.leaves import FALSE
from verify.language.statement import MAX_DEPTH, Statement
from verify.language.syntax.node import Node, make, number
from verify.language.syntax.storage import read_rational
from verify.language.unknown import statement_at, trend
from verify.language.user_family import UserFamily
from verify.refute.findings import Certification, Violation, Witness
from verify.results import ClaimResult, Run
from verify.run import structure
from verify.run.engines import Attempt, Checked, DisputedCertificateError, check_certificate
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
_SHOWN_OF_A_VIOLATION = (
    "outcome",
    "witness",
    "conclusion",
    "part",
    "at",
    "left",
    "right",
    "gap",
    "trusted",
    "obligation",
    "closed_forms",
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
        for problem in _differences(chain, with_first_broken(chain, records), ("first_broken",)):
            result.failed.setdefault(chain.id, []).append(problem)
    return result


def _settle(stored: ClaimResult, rechecked: _Rechecked, result: Replayed) -> None:
    evidence = Evidence(Attempt(rechecked.checked), rechecked.record.findings, stored.errors)
    derived = reconcile(rechecked.record, evidence, result.standing)
    if problems := list(_differences(stored, derived, _DERIVED)):
        result.failed[stored.id] = problems
    else:
        result.standing[stored.id] = derived


def _differences(stored: object, derived: object, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        said, true = getattr(stored, name), getattr(derived, name)
        if said != true:
            yield f"its {name} is stored as {said!r}, but the evidence gives {true!r}"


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
        certification = _certified(statement, stored, families)
        if violation := certification.violation:
            if (stored.outcome, violation.outcome) == ("rejected", "refuted"):
                # An earlier release could only sample a probability that is now enumerated.
                violation = replace(violation, outcome="rejected")
            else:
                problems += _differences(stored, violation, _SHOWN_OF_A_VIOLATION)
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
    problems += _faults_of_false_hints(record, statement, families)
    try:
        problems += _faults_of_constant(record, statement, families)
        problems += _faults_of_repair(record, statement)
    except (InvalidCertificateError, StatementError, ValueError, ArithmeticError) as error:
        problems.append(f"its constant or its proposed repair does not stand: {error}")
    findings = replace(record.findings, violation=violation, admissible_point=point, warnings=())
    borne_out = replace(record, text=text, findings=findings, warnings=_undefined(statement))
    return _Rechecked(borne_out, checked, tuple(problems))


def _faults_of_false_hints(
    record: ClaimResult, statement: Statement, families: Sequence[UserFamily]
) -> Iterator[str]:
    for place, goal in enumerate(record.diagnosis.hints if record.diagnosis else (), start=1):
        if goal.status != "false" and goal.violation is None:
            continue
        try:
            found = goal.violation and _certified(
                goal.as_claim(statement), goal.violation, families
            )
        except StatementError:
            found = None
        shown = found and found.violation
        if not shown or any(_differences(goal.violation, shown, _SHOWN_OF_A_VIOLATION)):
            yield f"its hint {place} is stored as false, but no witness shows that"


def _faults_of_constant(
    record: ClaimResult, statement: Statement, families: Sequence[UserFamily]
) -> Iterator[str]:
    from verify.refute.repair.recognition import approximately

    if (constant := record.constant) is None:
        return
    question = Statement.from_json(constant.question)
    unknown = next((v for v in question.variables if v.name == constant.name), FALSE)
    trend(question, unknown)
    value = constant.value and constant.value.tree()
    if statement != (statement_at(question, unknown, value) if value else question):
        yield f"its statement is not its question at the value of {constant.name}"
    about = approximately(value) if value else None
    if constant.value and (str(value), about) != (constant.value.text, constant.about):
        yield f"its {constant.name} is shown as {constant.value.text}, but is {value}"
    if constant.fails_at is None and constant.violation is None:
        return
    harder = read_rational(constant.fails_at)
    stored, failing = constant.violation, statement_at(question, unknown, number(harder))
    shown = stored and _certified(failing, stored, families).violation
    if not shown or shown.trusted or any(_differences(stored, shown, _SHOWN_OF_A_VIOLATION)):
        yield f"no witness shows that it fails at {constant.name} = {harder}"
    is_declared = unknown.domain == "real" or min(harder, about or 1) > 0
    if not is_declared or (about is not None and (harder < about) != (constant.best == "least")):
        yield f"its values of {constant.name} do not enclose the {constant.best} one"


def _faults_of_repair(record: ClaimResult, statement: Statement) -> Iterator[str]:
    from verify.run.obligations import accept

    if (repair := record.findings.repair) is None:
        return
    violation, repaired = record.findings.violation, repair.conclusion.tree()
    place = violation.conclusion if violation else None
    factor = place in range(len(statement.conclusions)) and numeric_factor(statement, place or 0)
    value = repair.factor.tree()
    texts = repair.conclusion.text, repair.factor.text, repair.was
    if not factor or factor.at(value) is not repaired or value.free:
        yield "its proposed repair is not the conclusion that fails with another factor"
    elif texts != (str(repaired), str(value), str(factor.was)):
        yield "its proposed repair is not shown as it is stored"
    accept(Statement(statement.hypotheses, (repaired,)), repair.certificate)


def _is_shown(record: ClaimResult, potential: Node | None) -> bool:
    steps = all_steps(proof_from_json(record.certificate))
    shown = (step.proposition for step in steps if isinstance(step, Induction))
    is_named = record.potential is not None and record.potential.text == str(potential)
    return is_named and any(potential is (p.args[1] if p.op == "implies" else p) for p in shown)


def _certified(
    statement: Statement, stored: Violation, families: Sequence[UserFamily]
) -> Certification:
    """The obligation is built again from the witness, and the stored proof must be one of that."""
    from verify.refute.explain.certification import certify, certify_by_proof
    from verify.run.obligations import accept

    if stored.obligation is None:
        return certify(statement, stored.witness, families, stored.closed_forms)
    failing = stored.conclusion if stored.obligation.covers_conclusion else None
    check = partial(accept, certificate=stored.obligation.certificate)
    try:
        return certify_by_proof(statement, stored.witness, families, failing, check)
    except (InvalidCertificateError, StatementError) as error:
        reason = f"the kernel rejects the certificate of its obligation: {error}"
        return Certification("undecided", reason=reason)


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
