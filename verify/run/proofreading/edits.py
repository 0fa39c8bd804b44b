"""The small changes that could undo a slip: one sign, factor, exponent or index."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from verify.language.errors import StatementError
from verify.language.inference import Written, customs
from verify.language.inference.guess import Guess
from verify.language.reading.source import Phrase
from verify.language.reading.typed.letters import spelling
from verify.language.reading.typed.scripts import Script, parts_of, taken_apart
from verify.language.reading.typed.tokens import read_tokens

# In the order in which they are offered, where several would do. To put in or take out a named
# factor is to change its exponent.
KINDS = ("sign", "direction", "factor", "exponent", "index")
_REVERSED = {"le": "ge", "ge": "le", "lt": "gt", "gt": "lt", "psd": "nsd", "nsd": "psd"}
_FACTORS = ("2", r"\frac{1}{2}", "4", "3", r"\frac{1}{4}")
_OFFSET = re.compile(r"(.*?)\s*([-+]\s*[0-9]+)?\s*")
_LONGEST_QUOTE = 80


class Edit(NamedTuple):
    kind: str
    result: Written
    # In words, for a reader who has the source open.
    said: str


class _Change(NamedTuple):
    kind: str
    start: int
    end: int
    text: str
    # The term that it is quoted in.
    within: Phrase


def edits(written: Written, guess: Guess) -> Iterator[Edit]:
    if written.relation in _REVERSED:
        yield Edit(
            "direction",
            replace(written, relation=_REVERSED[written.relation]),
            "reverse the inequality",
        )
    sides = written.phrases()
    editor = _Editor(sides, guess)
    seen = {written}
    for name, text, side in zip(
        ("left", "right"), (written.left, written.right), sides, strict=True
    ):
        for kind, start, end, new, within in editor.term(side, side):
            result = replace(written, **{name: text[:start] + new + text[end:]})
            if result not in seen:
                seen.add(result)
                low, high = min(within.start, start), max(within.end, end)
                head, tail = text[low:start], text[end:high]
                head = head if len(head) <= _LONGEST_QUOTE else "…" + head[-_LONGEST_QUOTE:]
                tail = tail if len(tail) <= _LONGEST_QUOTE else tail[:_LONGEST_QUOTE] + "…"
                before, after = (f"{head}{part}{tail}".strip() for part in (text[start:end], new))
                yield Edit(kind, result, f"on the {name}, change `{before}` to `{after}`")


def _walk(phrase: Phrase) -> Iterator[Phrase]:
    yield phrase
    for part in phrase.parts:
        yield from _walk(part)


def _scalars(phrases: Sequence[Phrase], guess: Guess) -> list[str]:
    """The numbers that have a name, as they are written."""
    numbers = {use.family for use in guess.uses.values() if use.role == "value"} - {
        f for f, rank in guess.ranks.items() if rank
    }
    found: dict[tuple[str, ...], str] = {}
    for phrase in phrases:
        base, below, above, _ = taken_apart(phrase)
        if base.kind == "NAME" and phrase.source.text[phrase.end :].lstrip()[:1] != "_":
            own = [script for script in above if script.is_mark]
            end = max([base.end, *(script.token.end for script in (*below, *own))])
            is_cut = all(script.token.end > end or script in own for script in above)
            if (
                is_cut
                and phrase.start == base.start
                and customs.family_of(base.text, below, own) in numbers
            ):
                text = phrase.source.text[base.start : end]
                found.setdefault(
                    spelling(text),
                    text[1:-1] if text[0] + text[-1] == "{}" and end == base.end else text,
                )
    return list(found.values())


def _is_own(raised: Script) -> bool:
    """Whether it may be part of a name, and is no exponent."""
    return not customs.is_operation(raised) and (raised.is_mark or customs.is_index(raised))


def _span(script: Script) -> tuple[int, int]:
    return min(script.held.origins), max(script.held.origins) + 1


class _Editor:
    def __init__(self, sides: Sequence[Phrase], guess: Guess) -> None:
        phrases = [phrase for side in sides for phrase in _walk(side)]
        self._scalars = _scalars(phrases, guess)
        self._numerals = list(
            dict.fromkeys(p.text for p in phrases if p.kind == "NUMBER" and p.text.isdigit())
        )
        self._kin: dict[str, dict[str, None]] = {}
        for phrase in phrases:
            base, _, above, _ = taken_apart(phrase)
            if base.kind == "NAME" and phrase.kind == "scripted" and all(map(_is_own, above)):
                self._kin.setdefault(base.text, {})[phrase.typed] = None

    def term(self, phrase: Phrase, within: Phrase, *, is_signed: bool = False) -> Iterator[_Change]:
        """The changes to a whole value, such as a side, a summand or what a bracket holds."""
        if phrase.kind == "sum":
            for position in range(0, len(phrase.parts), 2):
                part = phrase.parts[position]
                if position:
                    yield _flipped(sign := phrase.parts[position - 1], sign.through(part))
                yield from self.term(part, part, is_signed=position > 0)
            return
        first = next(phrase.tokens())
        start = first.end if first.kind == "SIGN" else phrase.start
        if not is_signed and first.kind != "SIGN":
            yield _Change("sign", start, start, "-", within)
        has_numeral = phrase.source.text[start:].lstrip()[:1].isdigit()
        for factor in (*(() if has_numeral else _FACTORS), *self._scalars):
            joint = (
                r" \cdot "
                if has_numeral or (factor[0].isdigit() and first.kind == "FRACTION")
                else " "
            )
            kind = "factor" if factor in _FACTORS else "exponent"
            yield _Change(kind, start, start, factor + joint, within)
        yield from self._parts(phrase, within)

    def _parts(self, phrase: Phrase, within: Phrase) -> Iterator[_Change]:
        kind, parts = phrase.kind, phrase.parts
        if kind == "SIGN":
            yield _Change("sign", phrase.start, phrase.end, "", within)
        elif kind == "NUMBER":
            yield from self._numeral(phrase, "factor", within)
        elif kind == "SCRIPT":
            yield from self._script(phrase, within)
        elif kind in {"conditions", "fence"}:
            for part in parts[::2] if kind == "conditions" else parts[1:2]:
                yield from self.term(part, within)
        else:
            for part in parts:
                yield from self._parts(part, within)
        for factor in (
            [p for p in parts if p.kind != "TIMES"]
            if kind in {"row", "product", "fraction"}
            else ()
        ):
            if factor.typed.strip("{} ") in self._scalars:
                instead = "" if kind == "row" else "{1}" if kind == "fraction" else "1"
                yield _Change("exponent", factor.start, factor.end, instead, within)
        is_base = kind in {"NAME", "fence", "scripted"} or (
            kind == "group" and parts[0].text in "([⟨" and parts[0].text
        )
        if is_base:
            yield from self._symbol(phrase, within)

    def _symbol(self, phrase: Phrase, within: Phrase) -> Iterator[_Change]:
        base, _, above, _ = taken_apart(phrase)
        text, start, end = phrase.source.text, phrase.start, phrase.end
        if text[end:].lstrip()[:1] in ("_", "^", "'"):
            return
        # The n of \frac1n is an argument, as one in braces may be.
        is_argument = re.search(r"(frac\s*(\w|\{[^{}]*\})?|sqrt)\s*$", text[:start])
        is_braced = phrase.kind == "NAME" and (text[start] == "{" or bool(is_argument))
        if not any(map(customs.is_operation, above)):
            square = f"{{{phrase.typed}}}^2" if above else phrase.typed + "^2"
            yield _Change("exponent", start, end, f"{{{square}}}" if is_braced else square, within)
            for other in (
                self._kin.get(base.text, ())
                if base.kind == "NAME" and all(map(_is_own, above))
                else ()
            ):
                yield _Change("index", start, end, f"{{{other}}}" if is_braced else other, within)

    def _numeral(self, token: Phrase, kind: str, within: Phrase) -> Iterator[_Change]:
        if not token.text.isdigit():
            return
        value = int(token.text)
        near = [
            value - 1,
            value + 1,
            *([2 * value, value // 2, 4 * value] if kind == "factor" else []),
        ]
        for other in dict.fromkeys([*map(str, near), *self._numerals * (kind == "factor")]):
            if int(other) > 0 or (kind == "index" and other == "0"):
                yield _Change(
                    kind,
                    token.start,
                    token.end,
                    f"{{{other}}}" if other[1:] and not token.text[1:] else other,
                    within,
                )

    def _script(self, token: Phrase, within: Phrase) -> Iterator[_Change]:
        scripts = list(parts_of(token))
        for script in scripts:
            start, end = _span(script)
            is_braced = token.source.text[token.end - 1] == "}" and end < token.end
            is_power = script.sign == "^" and customs.is_numeral(script)
            if is_power and len(scripts) == 1:
                yield _Change("exponent", token.start, token.end, " ", within)
            if customs.is_index(script) and not script.text.strip("()").isdigit():
                inset = customs.is_bracketed(script)
                for other in _shifts(token.source.text[start + inset : end - inset]):
                    text = other if is_braced else f"{{{other}}}"
                    yield _Change("index", start + inset, end - inset, text, within)
                continue
            is_exponent = is_power or (script.sign == "^" and not customs.is_index(script))
            if is_exponent and is_braced and not script.text.startswith("-"):
                yield _Change("sign", start, start, "-", within)
            with suppress(StatementError):
                for part in read_tokens(token.source, script.held):
                    if part.kind == "NUMBER":
                        yield from self._numeral(
                            part, "exponent" if is_exponent else "index", within
                        )
                    elif part.kind == "SIGN":
                        yield _flipped(part, within)


def _flipped(sign: Phrase, within: Phrase) -> _Change:
    return _Change("sign", sign.start, sign.end, "+" if sign.text == "-" else "-", within)


def _shifts(index: str) -> list[str]:
    """One step either way, and the other sign: t+1 gives t+2, t and t-1."""
    found = _OFFSET.fullmatch(index)
    stem, offset = (found[1], int((found[2] or "0").replace(" ", ""))) if found else (index, 0)
    others = {offset + 1, offset - 1, -offset} - {offset}
    return [f"{stem}{other:+}" if other else stem for other in sorted(others)]
