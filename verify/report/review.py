"""A finding as a paragraph for a review: in plain text, and in LaTeX for amsmath and amssymb."""

import re
from collections.abc import Iterable

from verify.language.statement import Statement
from verify.language.syntax.node import Node
from verify.language.typesetting import context, values
from verify.language.typesetting.boxes import Line, latex, latex_text
from verify.language.typesetting.full_text import FullText
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.layout import formula, laid_out
from verify.refute.findings import Violation
from verify.report import wording
from verify.report.sheets import Drawings, Words
from verify.report.tables import tabulated
from verify.results import ClaimResult

_ROUND = re.compile(r"(?<![\w.])([0-9]*[1-9])(0{7,})(?![\w.])")
_FINDINGS = {
    "refuted": "is false",
    "rejected": "fails an exact binomial test",
    "undefined": "is undefined at a point that meets its hypotheses",
}


def clauses(stated: Statement, labels: Labels, means: tuple[Node, ...]) -> dict[str, list[Line]]:
    """The parts of a statement, under the words that lead into them."""
    defined = context.definitions(stated.parts, labels)
    found = {
        "for all": context.ranges(stated.variables, labels),
        "with": [line for definition in defined for line in context.unfolded(definition)],
        "if": [
            *(formula(part, labels) for part in stated.hypotheses),
            *context.finite_means(means, stated.parts, labels),
        ],
        "we have": [formula(part, labels) for part in stated.conclusions],
    }
    return {word: lines for word, lines in found.items() if lines}


def statement(stated: Statement, labels: Labels) -> Words:
    parts = clauses(stated, labels, stated.finite_means).items()
    return Words(stated.claimed_text, "; ".join(f"{w} {_inline(lines)}" for w, lines in parts))


def failure(result: ClaimResult, violation: Violation, labels: Labels) -> Words:
    """The whole witness, and what happens there."""
    stated, inputs = result.stated(), wording.inputs(violation)
    name, parts = FullText(*stated.parts).of_variable, list[str | Words]()
    if inputs:
        point = Words(
            ", ".join(f"{name(n)} = {_compact(v)}" for n, v in inputs.items()),
            _inline(values.assignment(n, v, labels, None) for n, v in inputs.items()),
        )
        parts += ["Take ", point, ". "]
    parts += [f"There {family}. " for family in wording.own_families(result, violation)]
    for table in tabulated(violation.witness):
        parts.append(f"There {name(table.name)} is {table.summary}. {table.reason}".rstrip() + " ")
    parts += ["Every hypothesis holds, yet " if stated.hypotheses else "Then "]
    part = wording.failing_part(stated, violation, labels)
    typeset = _inline([laid_out(part)]) if isinstance(part, Node) else latex_text(part)
    parts.append(Words(wording.failing_text(stated, violation), typeset))
    parts.append(" has no value" if violation.outcome == "undefined" else " fails")
    if violation.left and violation.right:
        sides = violation.left, violation.right
        left, right = (Words(side, _inline([values.value(side)])) for side in sides)
        parts += [": its left side is ", left, " and its right side is ", right]
    parts.append(f". {violation.detail.rstrip('.')}. " if violation.detail else ". ")
    parts.append(f"This was certified in {wording.arithmetic(violation)}")
    trusted = ", ".join(violation.trusted)
    parts.append(f", taking the families {trusted} on trust." if trusted else ".")
    if proposed := result.findings.repair:
        mended = proposed.conclusion.tree()
        typeset = _inline([formula(mended, Labels(*stated.parts, mended))])
        parts += [" Under the same hypotheses, this is proved instead: "]
        parts += [Words(FullText(*stated.parts, mended).text(mended), typeset), "."]
    return _joined(parts)


def paragraph(
    result: ClaimResult, repair: ClaimResult | None, drawings: Drawings, paper: str
) -> Words | None:
    """None unless the claim has a witness."""
    drawn = drawings[result.id]
    if drawn.failure is None:
        return None
    source = f" (in {paper})" if paper else ""
    parts: list[str | Words] = [
        f"{wording.title(result)}{source} {_FINDINGS[result.verdict]}. As checked, it states: ",
        drawn.statement,
        ". ",
        drawn.failure,
        f" {result.note}" if result.note else "",
    ]
    if repair:
        opening = f" A repair ({wording.title(repair)}; verdict: {repair.verdict}) states: "
        parts += [opening, drawings[repair.id].statement, "."]
    if result.reproduce:
        typed = latex_text(result.reproduce).replace("--", "-{}-")
        where = wording.where_to_run(result.file)
        parts += [f" To reproduce this with lemma-verify, run {where}: "]
        parts += [Words(result.reproduce, rf"\texttt{{{typed}}}")]
    return _joined(parts)


def _compact(stored: object) -> str:
    """Nobody can count a long run of zeros."""
    written = wording.written_value(stored)
    return _ROUND.sub(lambda n: f"({n[1]}*10^{len(n[2])})".replace("(1*", "("), written)


def _inline(lines: Iterable[Line]) -> str:
    return ", ".join(f"${latex(line)}$" for line in lines)


def _joined(parts: Iterable[str | Words]) -> Words:
    both = [Words(part, latex_text(part)) if isinstance(part, str) else part for part in parts]
    return Words("".join(part.text for part in both), "".join(part.latex for part in both))
