"""`tex` and `read_latex`: formulas in LaTeX as expressions over the calling file's declarations."""

import difflib
import re
import sys
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from types import FrameType

from verify.language.authoring.derivations import Derivation
from verify.language.authoring.expressions import Expression
from verify.language.authoring.journal import noted, quoted
from verify.language.errors import StatementError
from verify.language.manuscript import Formula, Manuscript, open_manuscript
from verify.language.reading import limits
from verify.language.reading.displays import Line, split_display
from verify.language.reading.labels import Equation, equations_of
from verify.language.reading.source import ReadingError, Source
from verify.language.reading.typed.declarations import Declarations, Meaning, given_names
from verify.language.reading.typed.declared import Customs, DeclaredReader
from verify.language.reading.typed.propositions import read_lines
from verify.language.syntax.node import Node
from verify.language.syntax.record import Sort

# What is left of \alpha, \frac, \top or \nabla in a string that is not raw.
_LOST_BACKSLASH = re.compile("[\a\b\f\v]|\t(?:op|ext|ilde|imes|au|heta)|\r(?:ight|angle|ho)|\nabla")


def _namespaces(frame: FrameType) -> list[Mapping[str, object]]:
    return (
        [frame.f_globals]
        if frame.f_locals is frame.f_globals
        else [frame.f_locals, frame.f_globals]
    )


def _customs(*, is_ours: bool, first_entry: int | None) -> Customs:
    if first_entry not in {None, 0, 1}:
        raise StatementError(f"first_entry is 0 or 1, not {first_entry!r}.")
    return Customs(is_ours, first_entry)


def read_formula(
    text: str, lines: Sequence[Line], role: str, declarations: Declarations, customs: Customs
) -> list[tuple[Node, int]]:
    """The links or the one value of these lines of a display, each with its offset."""
    source = Source(text, role, declarations.stems, is_formula=True)
    limits.check_lengths([source])
    if not lines:
        raise source.error(0, 0, "It is empty.")
    found = list(read_lines(DeclaredReader(declarations, customs), source, lines))
    if found[1:] and (stray := [at for node, at in found if node.sort is not Sort.TRUTH]):
        raise source.error(stray[0], stray[0] + 1, "This row has no relation.")
    return found


def _expression(found: Sequence[tuple[Node, int]]) -> Expression:
    nodes = [node for node, _ in found]
    return Derivation(nodes) if nodes[0].sort is Sort.TRUTH else Expression(nodes[0])


def _typed(text: object, declarations: Declarations, customs: Customs) -> Expression:
    if not isinstance(text, str):
        raise StatementError(f"tex takes a string, as in tex(r'x \\le y'), not {text!r}.")
    if _LOST_BACKSLASH.search(text):
        raise StatementError(
            "Python has read a backslash in this formula. Put r before its quotes."
        )
    limits.check_lengths([Source(text, "the formula")])
    display = split_display(text)
    return _expression(
        read_formula(display.text, display.lines, "the formula", declarations, customs)
    )


def tex(
    formula: str, *, names: Mapping[str, object] | None = None, first_entry: int | None = None
) -> Expression:
    """A value or a proposition in LaTeX. Its symbols are the caller's, by their declared names.

    `names` and `first_entry` are as for `read_latex`.
    """
    declarations = Declarations(_namespaces(sys._getframe(1)), given_names(names or {}, str))
    return _typed(formula, declarations, _customs(is_ours=True, first_entry=first_entry))


class Paper:
    """A LaTeX source. `paper["eq:3"]` is the display that holds that label."""

    def __init__(
        self,
        manuscript: Manuscript,
        names: Mapping[str, Meaning],
        customs: Customs,
        home: Sequence[Mapping[str, object]],
    ) -> None:
        self._manuscript, self._names, self._customs, self._home = manuscript, names, customs, home
        self._spellings: dict[Meaning, str] = {}

    def __repr__(self) -> str:
        return f"read_latex({self._manuscript.files[0].name!r})"

    def _declarations(self, caller: FrameType) -> Declarations:
        return Declarations([*_namespaces(caller), *self._home], self._names, self._spellings)

    def tex(self, formula: str) -> Expression:
        """As `tex`, with the paper's macros, names and customs."""
        text = self._manuscript.expand(formula) if isinstance(formula, str) else formula
        return _typed(text, self._declarations(sys._getframe(1)), self._customs)

    def __getitem__(self, key: str | tuple[str, int]) -> Expression:
        """A statement's label gives its one display. `paper["lem:2", 1]` is its first."""
        label, count = key if isinstance(key, tuple) else (key, None)
        formula, text, lines = self._find(label, count)
        if formula.problem:
            raise StatementError(f"{formula.place}: cannot read {label}: {formula.problem}")
        try:
            found = read_formula(
                text, lines, label, self._declarations(sys._getframe(1)), self._customs
            )
        except ReadingError as error:
            raise StatementError(f"{formula.place_at(error.start)}: {error}") from None
        for node, offset in found:
            quoted(node, self._manuscript, formula.place_at(offset), label)
        return _expression(found)

    def _find(self, label: str, count: int | None) -> Equation:
        manuscript = self._manuscript
        holding = [f for f in manuscript.formulas if any(own.name == label for own in f.labels)]
        statements = [s for s in manuscript.statements if label in (s.label, *s.aliases)]
        if len(holding) > 1 or len(statements) > 1:
            places = ", ".join(str(one.place) for one in (holding if holding[1:] else statements))
            raise StatementError(f"the label {label} stands more than once: {places}.")
        if holding and count is None:
            return equations_of(holding[0])[label]
        if not statements:
            known = [own.name for f in manuscript.formulas for own in f.labels]
            close = difflib.get_close_matches(
                str(label), known + [s.label or "" for s in manuscript.statements]
            )
            advice = f" Did you mean {' or '.join(close)}?" if close else ""
            raise StatementError(f"{manuscript.files[0].name} has no label {label!r}.{advice}")
        shown = displays_in(statements[0].body)
        if count not in (range(1, len(shown) + 1) if len(shown) != 1 else (None, 1)):
            raise StatementError(
                f"{statements[0].place}: {statements[0].heading} has {len(shown)} display(s). "
                f"Pick one, as in paper[{label!r}, 1], or give a formula to paper.tex(...)."
            )
        formula = shown[(count or 1) - 1]
        display = split_display(formula.text, formula.environment)
        return Equation(formula, display.text, display.lines)


def displays_in(body: Sequence[str | Formula]) -> list[Formula]:
    return [part for part in body if isinstance(part, Formula) and part.environment != "inline"]


def read_latex(
    path: str | PathLike[str],
    *,
    names: Mapping[str, object] | None = None,
    first_entry: int | None = None,
) -> Paper:
    """A paper's source: a .tex file, a folder or an archive, relative to the calling file.

    `names` says what a symbol is where its name does not, as in `{r"\\cL": loss, "x^#": x}`.
    `first_entry` is the number, 0 or 1, that the paper gives to a vector's first entry.
    """
    caller = sys._getframe(1)
    manuscript = noted(open_manuscript(Path(caller.f_globals.get("__file__", "_")).parent / path))
    customs = _customs(is_ours=False, first_entry=first_entry)
    return Paper(
        manuscript, given_names(names or {}, manuscript.expand), customs, _namespaces(caller)
    )
