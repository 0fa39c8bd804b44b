"""Replay's checks of false hints, a constant that was found, and a proposed repair. Trusted."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from verify.kernel.certificate import InvalidCertificateError
from verify.language.bounds import numeric_factor
from verify.language.errors import StatementError
from verify.language.operators.leaves import FALSE, TRUE
from verify.language.statement import Statement
from verify.language.syntax.node import number
from verify.language.syntax.storage import read_rational
from verify.language.unknown import statement_at, trend
from verify.language.user_family import UserFamily
from verify.results import ClaimResult
from verify.run.stored_witnesses import is_borne_out


def faults(
    record: ClaimResult, statement: Statement, families: Sequence[UserFamily]
) -> Iterator[str]:
    yield from _faults_of_false_hints(record, statement, families)
    try:
        yield from _faults_of_constant(record, statement, families)
        yield from _faults_of_repair(record, statement)
    except (InvalidCertificateError, StatementError, ValueError, ArithmeticError) as error:
        yield f"its constant or its proposed repair does not stand: {error}"


def _faults_of_false_hints(
    record: ClaimResult, statement: Statement, families: Sequence[UserFamily]
) -> Iterator[str]:
    if (diagnosis := record.diagnosis) is None:
        return
    if any(goal.status == "false" or goal.violation for goal in diagnosis.conclusions):
        yield "its diagnosis calls a conclusion false, which only its verdict can"
    for place, goal in enumerate(diagnosis.hints, start=1):
        if goal.status != "false" and goal.violation is None:
            continue
        with suppress(StatementError):
            if is_borne_out(goal.violation, goal.as_claim(statement), families):
                continue
        yield f"its hint {place} is stored as false, but no witness shows that"


def _faults_of_constant(
    record: ClaimResult, statement: Statement, families: Sequence[UserFamily]
) -> Iterator[str]:
    from verify.refute.explain.certification import certify
    from verify.refute.repair.recognition import approximately

    if (constant := record.constant) is None:
        return
    question = Statement.from_json(constant.question)
    unknown = next((v for v in question.variables if v.name == constant.name), FALSE)
    way, value = trend(question, unknown), constant.value and constant.value.tree()
    if statement != (statement_at(question, unknown, value) if value else question):
        yield f"its statement is not its question at the value of {constant.name}"
    about = approximately(value) if value else None
    if constant.value and (str(value), about) != (constant.value.text, constant.about):
        yield f"its {constant.name} is shown as {constant.value.text}, but is {value}"
    ends = [value] if value else []
    if constant.fails_at is not None or constant.violation:
        harder, stored = number(read_rational(constant.fails_at)), constant.violation
        is_refuted = stored is not None and stored.outcome == "refuted"
        if not (
            is_refuted and is_borne_out(stored, statement_at(question, unknown, harder), families)
        ):
            yield f"no witness shows that it fails at {constant.name} = {harder}"
        ends.insert(0, harder)
    sign = 1 if constant.best == "least" else -1
    order = [sign * low < sign * high for low, high in pairwise(ends)]
    order += [end > 0 for end in ends if unknown.domain == "positive"]
    is_ordered = certify(Statement((), (TRUE, *order)), {}).status == "holds"
    if ends and not (is_ordered and (way.unless or way.sign == sign)):
        yield f"its values of {constant.name} do not enclose the {constant.best} one"


def _faults_of_repair(record: ClaimResult, statement: Statement) -> Iterator[str]:
    from verify.refute.repair.recognition import approximately
    from verify.run.obligations import accept

    if (repair := record.findings.repair) is None:
        return
    violation, repaired = record.findings.violation, repair.conclusion.tree()
    place = violation.conclusion if violation else None
    factor = place in range(len(statement.conclusions)) and numeric_factor(statement, place or 0)
    value = repair.factor.tree()
    texts = repair.conclusion.text, repair.factor.text, repair.was
    # That raises unless the factor is written in plain numbers, behind which nothing can hide.
    if approximately(value) <= 0 or not factor or factor.at(value) is not repaired:
        yield "its proposed repair is not the conclusion that fails with another factor"
    elif texts != (str(repaired), str(value), str(factor.was)):
        yield "its proposed repair is not shown as it is stored"
    accept(Statement(statement.hypotheses, (repaired,)), repair.certificate)
