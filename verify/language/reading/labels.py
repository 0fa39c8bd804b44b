"""Which lines of a display each of its labels stands for."""

from bisect import bisect_right
from typing import NamedTuple

from verify.language.manuscript import Formula, Label
from verify.language.reading.displays import Display, Line, split_display


class Equation(NamedTuple):
    formula: Formula
    # The display's text as the splitter has cleaned it.
    text: str
    lines: tuple[Line, ...]


def equations_of(formula: Formula) -> dict[str, Equation]:
    """A label stands for the whole display, unless its separate lines have labels of their own."""
    display = split_display(formula.text, formula.environment)
    owners = {label.name: _line_of(formula, display, label) for label in formula.labels}
    is_shared = len(set(owners.values())) <= 1
    return {
        name: Equation(
            formula, display.text, display.lines if is_shared else display.lines[k : k + 1]
        )
        for name, k in owners.items()
    }


def label_at(formula: Formula, display: Display, line: Line, offset: int) -> Label | None:
    """The label that a reader would cite for what stands at this offset of the line."""
    owners = {label: _line_of(formula, display, label) for label in formula.labels}
    own = [label for label, k in owners.items() if display.lines[k] is line]
    if not own and len(set(owners.values())) == 1:
        own = list(owners)
    row = formula.text.rfind("\\\\", 0, offset)
    return next((label for label in own if label.offset >= row), own[-1] if own else None)


def _line_of(formula: Formula, display: Display, label: Label) -> int:
    """A label may open its row, and so stand before the line that it belongs to."""
    end = formula.text.find("\\\\", label.offset)
    starts = [line.span.start for line in display.lines]
    return max(0, bisect_right(starts, end if end >= 0 else len(formula.text)) - 1)
