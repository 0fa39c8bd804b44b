"""A claim and its certificate as a LaTeX document that needs only amsmath and amssymb."""

from collections.abc import Iterable, Iterator

from verify.language.typesetting.boxes import Line, latex, latex_text, pieces, width, words
from verify.language.typesetting.context import definitions, finite_means, ranges, unfolded
from verify.language.typesetting.layout import formula
from verify.report.argument import HOW_TO_READ_SUMS, Argument
from verify.report.chance import Prose
from verify.report.facts import spoken
from verify.report.passages import Passage
from verify.report.sums import WeightedSum
from verify.report.wording import counted, title
from verify.results import ClaimResult

_WIDEST = 62
_OPENING = r"""\documentclass{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,amssymb}
\allowdisplaybreaks
\begin{document}
\raggedright\setlength{\parskip}{\medskipamount}"""


def derivation(result: ClaimResult, told: Argument) -> str:
    statement, labels = result.stated(), told.labels
    parts = [_OPENING, rf"\section*{{{latex_text(title(result))}}}"]
    if statement.variables:
        parts.append(f"For all {'; '.join(map(_inline, ranges(statement.variables, labels)))}.")
    if defined := definitions(statement.parts, labels) + told.definitions:
        equations = (line for definition in defined for line in unfolded(definition))
        parts.append("Define\n" + _aligned(f"&{_wrapped(line)}" for line in equations))
    if statement.hypotheses:
        numbered = enumerate((formula(h, labels) for h in statement.hypotheses), start=1)
        parts.append("Assume\n" + _aligned(rf"&{_wrapped(h)} \tag{{H{k}}}" for k, h in numbered))
    if means := finite_means(statement.finite_means, statement.parts, labels):
        parts.append("Assume of the means\n" + _aligned(f"&{_wrapped(line)}" for line in means))
    conclusions = (f"&{_wrapped(formula(part, labels))}" for part in statement.conclusions)
    parts += ["Then\n" + _aligned(conclusions), rf"\subsection*{{{_heading(result)}}}"]
    parts.append(rf"\emph{{The idea.}} {_sentence(told.idea)}")
    parts += [HOW_TO_READ_SUMS] if told.has_sums else []
    parts += _passages(told.passages, 0)
    if told.left_out:
        parts.append(f"{counted(told.left_out, 'more step')} of the certificate are left out.")
    if sources := dict.fromkeys(f"{spoken(f.name)} ({f.source})" for f in result.library):
        parts.append(latex_text(f"The textbook facts that it cites: {'; '.join(sources)}."))
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def _heading(result: ClaimResult) -> str:
    heading = "The hypotheses contradict each other" if result.verdict == "vacuous" else "Proof"
    assumed = f", assuming {', '.join(result.unproved)}" if result.unproved else ""
    return latex_text(heading + assumed)


def _inline(line: Line) -> str:
    return rf"$\displaystyle {latex(line)}$"


def _sentence(prose: Prose) -> str:
    return "".join(latex_text(part) if isinstance(part, str) else _inline(part) for part in prose)


def _aligned(rows: Iterable[str]) -> str:
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"


def _wrapped(line: Line) -> str:
    rows: list[Line] = [()]
    for piece in pieces(line):
        if rows[-1] and width(rows[-1] + piece) > _WIDEST:
            rows.append(())
        rows[-1] += piece
    return " \\\\\n  &\\qquad ".join(map(latex, rows))


def _passages(passages: Iterable[Passage], depth: int) -> Iterator[str]:
    for passage in passages:
        reason = (", ", *passage.reason, ".") if passage.reason else ()
        prose = _sentence((*(passage.prose or ["We have"]), *reason))
        label = rf"\textbf{{{passage.label}}} " if passage.label else ""
        rest = _weighted(passage.sum) if passage.sum else ""
        yield rf"\setlength{{\leftskip}}{{{depth}em}}{label}{prose}{rest}"
        yield from _passages(passage.inside, depth + 1)


def _weighted(weighted: WeightedSum) -> str:
    rows = [f"&{_wrapped(weighted.total)}"]
    for position, summand in enumerate(weighted.summands):
        rows.append(rf"&\quad {'+' if position else '='} {_wrapped(summand.product)}")
        for reason in summand.reasons:
            rows.append(rf"&\qquad\qquad {_wrapped(words('(') + reason + words(')'))}")
    return "\n" + _aligned(rows if weighted.summands else [rows[0] + " = 0"])
