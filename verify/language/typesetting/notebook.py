"""What a notebook shows for an expression, a claim or a result: typeset lines."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from verify.language.statement import Statement
from verify.language.typesetting.boxes import Line, gap, html, joined, latex, sign, words
from verify.language.typesetting.context import ranges
from verify.language.typesetting.layout import formula
from verify.language.typesetting.values import assignment


def stated(
    heading: str, statement: Statement, witness: Mapping[str, Any] | None = None
) -> Iterator[Line]:
    between = sign(";") + gap(0.4, may_break=True)
    if heading:
        yield words(heading)
    if statement.variables:
        yield words("For all ") + joined(ranges(statement.variables), between)
    if statement.hypotheses:
        yield words("if ") + joined(map(formula, statement.hypotheses), between)
    opening = words("then ") if statement.hypotheses else ()
    yield opening + joined(map(formula, statement.conclusions), between)
    if witness:
        yield words("fails at ") + joined(map(assignment, witness, witness.values()), between)


def as_html(lines: Iterable[Line]) -> str:
    # These classes keep MathJax from reading a title's dollar signs as a formula.
    rows = "".join(f'<div style="margin: .3em 0">{html(line)}</div>' for line in lines)
    return f'<div class="tex2jax_ignore mathjax_ignore">{rows}</div>'


def as_latex(lines: Iterable[Line]) -> str:
    rows = r" \\ ".join(f"&{latex(line)}" for line in lines)
    return rf"$\displaystyle \begin{{aligned}} {rows} \end{{aligned}}$"
