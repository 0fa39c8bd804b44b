"""Cutting a display into lines, and each line into links: two sides with a relation between them.

A line is a row together with the rows that go on with it. Its layout, labels and reasons are
blanked out, and a space that parts two formulas becomes a semicolon. No character moves, so an
offset still finds its place in the source.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from textwrap import shorten
from typing import NamedTuple

from verify.language.reading.lexemes import Lexeme, lexemes
from verify.language.reading.remarks import is_reason, may_be_a_condition

_RELATIONS = {"relation", "loose", "other"}
_JOINS = _RELATIONS | {"operator", "logic"}
_LAYOUT = {"column", "wide"}
_PARTING = {"stop", "words", "all", "logic", "gap"}
_RANGE = re.compile(r"(?i)\W*(for|if|when|whenever|with|as|s\.t|such that|subject to)\b")
_BRACKET = re.compile(r"(\\[a-zA-Z]+\s*)?[(\[]")
_WORDS = re.compile(r"\\(text|mbox)")
_IN_BRACKETS = re.compile(
    f"(?s){_BRACKET.pattern}"
    r"\s*(\\(text[a-z]*|mbox)\s*\{[^{}]*\}(?!\s*[_^(]).*|\\(because|eqref|[cC]?ref).*"
    r"|[a-z]|[ivx]+|\*+|\\star|\\ast|[0-9.]+)[)\]][\s.,;]*"
)
_STANDARD = {"le": "≤", "ge": "≥", "lt": "<", "gt": ">", "eq": "=", "ne": "≠", "defined": "≔"}
_STANDARD |= {"psd": "⪰", "nsd": "⪯", "pd": "≻", "nd": "≺"}
_ONE_FORMULA = {"multline", "split"}


class Span(NamedTuple):
    start: int
    end: int


class Link(NamedTuple):
    left: Span
    # Its standard name, and where it is written.
    relation: str
    sign: Span
    right: Span
    # Why its sides may not be what they seem.
    problem: str = ""


class Line(NamedTuple):
    span: Span
    links: tuple[Link, ...]
    # A remark that was blanked out and may be a condition, or a doubt about the rows.
    doubt: tuple[Span, str] | None = None


@dataclass(frozen=True)
class Display:
    text: str
    lines: tuple[Line, ...]


def split_display(text: str, environment: str = "") -> Display:
    return _Splitter(text, environment in _ONE_FORMULA or "{split}" in text).display()


def _content(row: Sequence[Lexeme]) -> list[Lexeme]:
    return [lexeme for lexeme in row if lexeme.kind not in _LAYOUT]


def _first(row: Sequence[Lexeme], start: int = 0) -> Lexeme | None:
    return next((row[k] for k in range(start, len(row)) if row[k].kind not in _LAYOUT), None)


def _last(row: Sequence[Lexeme]) -> Lexeme:
    return next(lexeme for lexeme in reversed(row) if lexeme.kind not in _LAYOUT)


def _has_relation(row: Sequence[Lexeme]) -> bool:
    return any(lexeme.kind in _RELATIONS for lexeme in row)


class _Splitter:
    def __init__(self, text: str, is_one_formula: bool) -> None:
        self._text, self._cleaned, self._is_one_formula = text, list(text), is_one_formula
        self._doubts: list[tuple[Span, str]] = []
        self._unclear: list[Span] = []

    def display(self) -> Display:
        groups: list[list[Lexeme]] = []
        previous: list[Lexeme] = []
        for row in self._rows():
            if groups and self._goes_on(groups[-1], previous, row):
                groups[-1] = self._without_aside(groups[-1], previous, row) + row
            else:
                groups.append(row)
            previous = row
        lines = [self._line(self._with_gaps(self._without_reason(group))) for group in groups]
        ends = [*(line.span.start for line in lines[1:]), len(self._text) + 1]
        for position, (line, end) in enumerate(zip(lines, ends, strict=False)):
            start = line.span.start if position else 0
            doubts = (doubt for doubt in self._doubts if start <= doubt[0].start < end)
            lines[position] = line._replace(doubt=next(doubts, None))
        return Display(
            "".join(self._cleaned), tuple(line for line in lines if line.span.end > line.span.start)
        )

    def _blank(self, start: int, end: int, instead: str = "") -> None:
        self._cleaned[start:end] = instead.ljust(end - start)

    def _drop(self, remark: Sequence[Lexeme], *, is_remark: bool = True) -> None:
        span = Span(remark[0].start, remark[-1].end)
        if not is_remark or may_be_a_condition(self._text[span.start : span.end]):
            self._doubt(span)
        self._blank(*span)

    def _doubt(self, remark: Span) -> None:
        """It is quoted, as the text that an error shows has it blanked out."""
        said = shorten(self._text[remark.start : remark.end], 80, placeholder=" …")
        self._doubts.append((remark, f"The remark `{said}` may be a condition of the relation."))

    def _rows(self) -> Iterator[list[Lexeme]]:
        row: list[Lexeme] = []
        for lexeme in [*lexemes(self._text), Lexeme("row", len(self._text), len(self._text))]:
            if lexeme.kind in {"tag", "inter"}:
                self._drop([lexeme])
            elif lexeme.kind in {"blank", "row"}:
                self._blank(lexeme.start, lexeme.end)
            else:
                row.append(lexeme)
            if lexeme.label and may_be_a_condition(lexeme.label):
                self._doubt(Span(lexeme.start, lexeme.end))
            if lexeme.kind in {"row", "inter"}:
                content = _content(row)
                if content and self._is_remark(content):
                    self._drop(row)
                elif content:
                    self._check_spaced_minus(row)
                    yield self._without_leading_and(row)
                elif row:
                    self._blank(row[0].start, row[-1].end)
                row = []

    def _check_spaced_minus(self, row: Sequence[Lexeme]) -> None:
        """`a ≤ b \\quad −c ≤ d` may be one chain or two relations."""
        signs = [k for k, lexeme in enumerate(row) if lexeme.kind in _RELATIONS]
        for k in range(signs[0] + 2, signs[-1]) if signs else ():
            is_spaced = row[k].text == "-" and row[k - 1].kind in _LAYOUT
            if is_spaced and _last(row[:k]).kind == "operand":
                self._unclear.append(Span(row[k].start, row[k].end))

    def _without_leading_and(self, row: list[Lexeme]) -> list[Lexeme]:
        first = _content(row)[0]
        if first.kind != "words" or first.text.strip() != "and":
            return row
        self._blank(first.start, first.end)
        return [lexeme for lexeme in row if lexeme is not first]

    def _is_remark(self, content: Sequence[Lexeme]) -> bool:
        """Words that give a reason, or a bracket that starts with words or a reference."""
        first = content[0]
        written = self._text[first.start : content[-1].end]
        if first.kind == "words":
            is_alone = all(lexeme.kind in {"words", "stop"} for lexeme in content)
            is_marked = first.text == r"\because" or first.text.strip()[:1] in {"(", "["}
            is_range = "$" in first.text and bool(_RANGE.match(first.text))
            return is_marked or is_reason(first.text) or (is_alone and not is_range)
        is_bracket = all(lexeme.kind in {"operand", "stop"} for lexeme in content)
        has_reason = _BRACKET.match(written) and _WORDS.search(written) and is_reason(written)
        return is_bracket and bool(has_reason or _IN_BRACKETS.fullmatch(written))

    def _goes_on(
        self, line: Sequence[Lexeme], previous: Sequence[Lexeme], row: Sequence[Lexeme]
    ) -> bool:
        first, last = _content(row)[0], _last(line)
        if last.kind in _JOINS or first.kind in _JOINS - {"operator"} or first.kind == "all":
            return True
        is_complete = _has_relation(line) and _has_relation(row)
        if first.kind == "words":
            return bool(_RANGE.match(first.text))
        if first.kind == "operator" and (first.text != "-" or not is_complete):
            return True
        if last.kind in {"stop", "words"}:
            return False
        is_left_side = any(lexeme.kind == "column" for lexeme in row[row.index(first) :])
        if first.kind == "operator" and not is_left_side:
            is_indented = row[0] is not first and (
                previous[0].kind != "column"
                or _content(previous)[0].kind in _JOINS
                or row[1] is not first
            )
            if not is_indented and not self._is_one_formula:
                self._unclear.append(Span(first.start, first.end))
            return True
        # A row with no relation goes on with a product only if it is indented.
        is_stray = _has_relation(row) if not _has_relation(line) else row[0] is first
        if is_stray and not is_complete and not self._is_one_formula:
            self._unclear.append(Span(first.start, first.end))
        return not is_complete

    def _aside_at(self, row: Sequence[Lexeme]) -> int:
        """Where the formula of a row ends, and something else begins."""
        seen = False
        for position, lexeme in enumerate(row):
            if seen and (lexeme.kind in {"words", "all", "stop"} or self._parts(row, position)):
                return position
            seen = (
                seen or lexeme.kind in _RELATIONS or (lexeme.kind == "operator" and position <= 3)
            )
        return len(row)

    def _without_aside(
        self, line: list[Lexeme], previous: Sequence[Lexeme], row: Sequence[Lexeme]
    ) -> list[Lexeme]:
        """A derivation that goes on in the next row is not ended by what stands beside this one."""
        aside = previous[self._aside_at(previous) :]
        if not aside or _content(row)[0].kind not in _RELATIONS | {"operator"}:
            return self._without_reason(line, len(line) - len(previous))
        content = [lexeme for lexeme in _content(aside) if lexeme.kind != "stop"]
        is_remark = not content or self._is_remark(content)
        if not is_remark and content[0].kind == "operand" and _has_relation(content):
            self._unclear.append(Span(row[0].start, _content(row)[0].end))
        self._drop(aside, is_remark=is_remark)
        return line[: len(line) - len(aside)]

    def _without_reason(self, line: list[Lexeme], start: int = 0) -> list[Lexeme]:
        relation = next(
            (k for k, lexeme in enumerate(line) if lexeme.kind in _RELATIONS), len(line)
        )
        for position in range(max(start, relation + 1), len(line)):
            is_apart = line[position].kind == "words" or self._parts(line, position)
            first = _first(line, position) if is_apart else None
            may_open = first and (first.kind == "words" or _BRACKET.match(self._text, first.start))
            if may_open and self._is_remark(_content(line[position:])):
                self._drop(line[position:])
                return line[:position]
        return line

    def _parts(self, line: Sequence[Lexeme], position: int) -> bool:
        """Whether this is a space or a column that parts two formulas."""
        if line[position].kind not in _LAYOUT or not position or line[position - 1].kind in _LAYOUT:
            return False
        before, after = line[position - 1], _first(line, position)
        if not after or before.kind in _JOINS or after.kind in _JOINS - {"operator"}:
            return False
        if after.kind == "operator":
            return after.text == "-" and before.kind == "stop"
        # At the start of a row that goes on with a product, it only indents.
        return "\\\\" not in self._text[before.end : line[position].start]

    def _with_gaps(self, line: list[Lexeme]) -> list[Lexeme]:
        found: list[Lexeme] = []
        for position, lexeme in enumerate(line):
            if lexeme.kind not in _LAYOUT:
                if lexeme.kind == "relation":
                    self._blank(lexeme.start, lexeme.end, _STANDARD.get(lexeme.text, "∈"))
                found.append(lexeme)
                continue
            self._blank(lexeme.start, lexeme.end)
            if self._parts(line, position):
                mark = found.pop() if found[-1].kind == "stop" and found[-1].text != ":" else lexeme
                self._blank(mark.start, mark.end, ";")
                found.append(mark._replace(kind="gap"))
        while found and found[-1].kind in {"stop", "gap"}:
            self._blank(*found.pop()[1:3])
        return found

    def _line(self, line: Sequence[Lexeme]) -> Line:
        if not line:
            return Line(Span(0, 0), ())
        span = Span(line[0].start, line[-1].end)
        for unclear in self._unclear:
            if span.start <= unclear.start < span.end:
                self._doubts.append((unclear, _UNCLEAR_ROW))
        return Line(
            span, tuple(link for piece in self._pieces(line) for link in self._links(piece))
        )

    def _pieces(self, line: Sequence[Lexeme]) -> Iterator[Sequence[Lexeme]]:
        """The stretches between punctuation and words, but for the ranges of variables."""
        cuts = [-1, *(k for k, lexeme in enumerate(line) if lexeme.kind in _PARTING), len(line)]
        is_range = has_claimed = False
        for start, end in pairwise(cuts):
            opener, piece = line[start] if start >= 0 else None, line[start + 1 : end]
            if opener and opener.kind in {"words", "all", "logic"}:
                is_range = opener.kind == "all" or bool(_RANGE.match(opener.text))
            elif (
                opener
                and not has_claimed
                and (opener.kind == "gap" or opener.text == ":" or end == len(line))
            ):
                is_range = False
            is_listed = (
                re.match(r",[\s0-9,]*(\\[lc]?dots|\.\.\.)", self._text[line[end].start :])
                if end < len(line)
                else None
            )
            if not is_range and not is_listed and _has_relation(piece):
                has_claimed = True
                yield piece

    def _links(self, piece: Sequence[Lexeme]) -> Iterator[Link]:
        signs = [k for k, lexeme in enumerate(piece) if lexeme.kind in _RELATIONS]
        cuts = [-1, *signs, len(piece)]
        sides = [
            Span(piece[a + 1].start, piece[b - 1].end)
            if b > a + 1
            else Span(*[piece[max(a, 0)].end] * 2)
            for a, b in pairwise(cuts)
        ]
        for (left, right), sign in zip(pairwise(sides), (piece[k] for k in signs), strict=True):
            if sign.kind == "other" or sign.text in {"defined", "in"}:
                continue
            is_unclear = any(left.start <= span.start < right.end for span in self._unclear)
            problem = _NO_MEANING if sign.kind == "loose" else _UNCLEAR_ROW if is_unclear else ""
            yield Link(left, sign.text, Span(sign.start, sign.end), right, problem)


_NO_MEANING = "This relation has no exact meaning."
_UNCLEAR_ROW = "It is not clear whether this row goes on with the one before it."
