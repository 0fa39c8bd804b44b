"""Typesetting the claims of a sheet. It loads the kernel, so it is imported only when needed."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from markupsafe import Markup

from verify.kernel.library import LIBRARY
from verify.language.statement import Statement
from verify.language.syntax.node import Node, number
from verify.language.syntax.storage import TableWriter, read_rational
from verify.language.typesetting import atoms, context, values
from verify.language.typesetting.boxes import Line, html
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.layout import continuation, formula, laid_out
from verify.language.unknown import statement_at
from verify.refute.findings import Findings
from verify.report import constants, diagnosis, facts, review, trials, wording, worst_case
from verify.report.argument import HOW_TO_READ_SUMS, argument
from verify.report.atoms import tables
from verify.report.exports import export
from verify.report.sheets import Drawing, Drawings, Formula, Link, Sheet
from verify.report.tables import in_brief, tabulated
from verify.report.templating import environment
from verify.results import ClaimResult

_MOST_PASSAGES = 80


def draw(sheet: Sheet) -> Drawings:
    stated = [(claim, claim.stated()) for claim in sheet.claims]
    labels = Labels(*(part for _, statement in stated for part in statement.parts))
    assumed = {claim.id: claim for claim in sheet.assumed}
    return {claim.id: _drawing(claim, statement, labels, assumed) for claim, statement in stated}


def _drawing(
    claim: ClaimResult, statement: Statement, labels: Labels, assumed: Mapping[str, ClaimResult]
) -> Drawing:
    def typeset(node: Node) -> Formula:
        return Formula(_identity(node), html(formula(node, labels)))

    link = None
    if claim.chain:
        relation = statement.conclusions[0]
        rest = Formula(_identity(relation.args[1]), html(continuation(relation, labels)))
        link = Link(typeset(relation.args[0]), rest)
    evidence, violation = _macros("evidence.html"), wording.violation_of(claim)
    told = argument(claim, assumed, _MOST_PASSAGES, labels)
    return Drawing(
        ranges=tuple(map(html, context.ranges(statement.variables, labels))),
        definitions=_definitions(context.definitions(statement.parts, labels)),
        hypotheses=tuple(map(typeset, statement.hypotheses)),
        finite_means=tuple(
            map(html, context.finite_means(statement.finite_means, statement.parts, labels))
        ),
        conclusions=tuple(html(formula(part, labels)) for part in statement.conclusions),
        link=link,
        witness=str(evidence.witness(claim, statement, labels, violation)) if violation else "",
        constant=_constant(claim) + _repair(claim, statement),
        diagnosis=_diagnosis(claim, statement),
        residual=html(formula(claim.residual.tree(), labels)) if claim.residual else "",
        idea=str(_macros("proof.html").prose(told.idea)) if told else "",
        steps=told.steps if told else 0,
        proof=str(_macros("proof.html").proof(told, claim.library)) if told else "",
        trials="" if violation else str(evidence.trials(claim, statement, labels)),
        export=export(claim, told),
        statement=review.statement(statement, labels),
        failure=review.failure(claim, violation, labels) if violation else None,
    )


def _constant(claim: ClaimResult) -> str:
    if (constant := claim.constant) is None or not (constant.value or constant.violation):
        return ""
    question = harder = Statement.from_json(constant.question)
    unknown = next(v for v in question.variables if v.name == constant.name)
    if constant.fails_at:
        harder = statement_at(question, unknown, number(read_rational(constant.fails_at)))
    shown = {
        "asked": [part for part in question.parts if unknown in part.free],
        "result": replace(claim, statement=harder.to_json(), findings=Findings()),
        "statement": harder,
        "labels": Labels(*harder.parts),
    }
    return str(_macros("constants.html").found(claim, constant, Labels(*question.parts), shown))


def _repair(claim: ClaimResult, statement: Statement) -> str:
    if (proposed := claim.findings.repair) is None:
        return ""
    labels = Labels(*statement.parts, proposed.conclusion.tree())
    return str(_macros("constants.html").repair(proposed, labels))


def _diagnosis(claim: ClaimResult, statement: Statement) -> str:
    if not (found := diagnosis.findings(claim)):
        return ""
    labels = Labels(*statement.parts, *diagnosis.trees(found))
    return str(_macros("diagnosis.html").diagnosis(claim, found, diagnosis.budget(claim), labels))


def _definitions(nodes: Iterable[Node]) -> tuple[str, ...]:
    return tuple(html(line) for node in nodes for line in context.unfolded(node))


def _library_clauses(name: str) -> dict[str, list[Line]]:
    """A fact of the library says for itself which means must be finite."""
    stated = LIBRARY[name].statement
    return review.clauses(stated, Labels(*stated.parts), ())


def _identity(node: Node) -> str:
    table = TableWriter()
    table.add(node)
    return hashlib.sha256(repr(table.rows).encode()).hexdigest()[:32]


@cache
def _macros(template: str) -> Any:
    templates = environment()
    templates.filters.update(
        math=lambda line: Markup(html(line)),
        laid_out=laid_out,
        name=lambda name, labels: atoms.name(labels.of_variable(name)),
        about=atoms.approximately,
        value=values.value,
        definitions=_definitions,
        spoken=facts.spoken,
        clauses=_library_clauses,
    )
    templates.globals.update(
        how_to_read_sums=HOW_TO_READ_SUMS,
        assignment=values.assignment,
        tables_of_atoms=tables,
        tabulated=tabulated,
        in_brief=in_brief,
        constants=constants,
        worst_case=worst_case,
        strength=trials,
    )
    return templates.get_template(template).module
