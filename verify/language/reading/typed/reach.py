"""Making explicit what print leaves to the reader: which bars pair up, and how far a ∑ reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from verify.language.reading.source import Phrase
from verify.language.reading.typed.letters import spelling
from verify.language.reading.vocabulary import ENDS_OPERAND, NESTING, STARTS_OPERAND

_IN_A_TERM = (ENDS_OPERAND - {"STEP"}) | STARTS_OPERAND | {"TIMES", "SIGN", "POWER", "UNDERSCORE"}


def pair_bars(tokens: Sequence[Phrase]) -> list[Phrase]:
    """Each bar closes if it can. One that is left over in a bracket means `given`."""
    for attempt in (list(_doubled(tokens)), tokens):
        if (paired := _paired(attempt)) is not None:
            return paired
    bars = [token for token in tokens if token.text in {"abs", "norm"} and token.kind != "FUNCTION"]
    raise (bars[0].through(bars[-1])).error("These bars do not pair up. Write \\lVert and \\rVert.")


def _doubled(tokens: Sequence[Phrase]) -> Iterator[Phrase]:
    """With || for a norm."""
    held: Phrase | None = None
    for token in tokens:
        is_bar = token.kind in {"BAR", "LEFT", "RIGHT"} and token.text == "abs"
        is_pair = held and is_bar and token.kind == held.kind
        if held and is_pair and (not token.spaced or token.kind != "BAR"):
            yield replace(held, text="norm", end=token.end)
            held = None
            continue
        yield from [held] if held else []
        held = token if is_bar and "vert" not in token.typed else None
        yield from [] if held else [token]
    yield from [held] if held else []


def _paired(tokens: Sequence[Phrase]) -> list[Phrase] | None:
    found = list(tokens)
    levels: list[list[int]] = [[]]
    for position, token in enumerate(tokens):
        opened = levels[-1]
        if token.kind == "OPEN":
            levels.append([])
        elif token.kind == "CLOSE" and levels[1:]:
            if opened[1:]:
                return None
            for left in levels.pop():
                found[left] = replace(found[left], kind="JOIN", text="given")
        elif token.kind in {"BAR", "LEFT", "RIGHT"}:
            has_partner = bool(opened) and found[opened[-1]].text == token.text
            closes = (
                has_partner and token.kind != "LEFT" and found[position - 1].kind in ENDS_OPERAND
            )
            found[position] = replace(token, kind="RIGHT" if closes else "LEFT")
            if closes:
                opened.pop()
            else:
                opened.append(position)
    return None if levels[0] else found


def with_reach(tokens: Sequence[Phrase]) -> list[Phrase]:
    """Puts what each binder governs, and each 𝔼 that has no bracket, in a bracket with no sign."""
    found = list(tokens)
    for position in reversed(range(len(found))):
        head = found[position]
        if head.kind != "BINDER" and (head.kind, head.text) != ("NAME", "𝔼"):
            continue
        start = position + 1
        while start < len(found) and found[start].kind == "SCRIPT":
            start += 1
        visible = next((token for token in found[start:] if token.text != "{"), head)
        if head.kind == "NAME" and (visible.text in {"(", "[", r"\{"} or start == len(found)):
            continue
        end = _end_of_reach(found, position, start)
        if end == start:
            raise head.error("What this applies to must follow it. Complete it.")
        step = [replace(found.pop(end), kind="SCRIPT")] if head.text == "integral" else []
        opening = Phrase(head.source, "OPEN", found[start].start, found[start].start)
        last = (step or found[end - 1 : end])[0]
        closing = Phrase(head.source, "CLOSE", last.end, last.end)
        found[start:end] = [*step, opening, *found[start:end], closing]
    return found


def _end_of_reach(tokens: Sequence[Phrase], position: int, start: int) -> int:
    """The end of the term, or of the last term that speaks of the bound variable."""
    head, ends = tokens[position], _term_ends(tokens, start)
    if head.text == "integral":
        if [token.kind for token in tokens[ends[-1] :][:1]] != ["STEP"]:
            raise head.error("An integral must end with its variable, as in \\,\\mathrm{d}s.")
        return ends[-1]
    if head.kind == "NAME":
        later = (k for k in outermost(tokens, start, ends[0]) if tokens[k].text == "𝔼")
        end = next((k for k in later if k > start), ends[0])
        return end - (tokens[end - 1].kind == "TIMES")
    variable = bound_letter(tokens[position + 1 : start])
    is_inside = [_mentions(tokens[a:b], variable) for a, b in pairwise(ends)]
    is_open = not all(is_inside[-1:]) and head.text in {"sum", "product"}
    if any(is_inside) and (is_open or _mentions(_earlier(tokens, position), variable)):
        raise head.error("It is not clear where this ends. Put what it governs in brackets.")
    return ends[-1] if any(is_inside) else ends[0]


def _earlier(tokens: Sequence[Phrase], position: int) -> Sequence[Phrase]:
    """What stands before it in its bracket, up to another binder, whose reach is not yet known."""
    start, depth = position, 0
    while start and (depth := depth + NESTING.get(tokens[start - 1].kind, 0)) <= 0:
        start -= 1
    before = tokens[start:position]
    return before[: next((k for k, token in enumerate(before) if token.kind == "BINDER"), None)]


def outermost(tokens: Sequence[Phrase], start: int, end: int) -> Iterator[int]:
    depth = 0
    for position in range(start, end):
        if not depth:
            yield position
        depth += NESTING.get(tokens[position].kind, 0)


def _term_ends(tokens: Sequence[Phrase], start: int) -> list[int]:
    ends: list[int] = []
    for position in outermost(tokens, start, len(tokens)):
        kind = tokens[position].kind
        if kind not in _IN_A_TERM or NESTING.get(kind) == -1:
            return [*ends, position]
        if kind == "SIGN" and position > start and tokens[position - 1].kind in ENDS_OPERAND:
            ends.append(position)
    return [*ends, len(tokens)]


def _held(token: Phrase) -> Sequence[str]:
    return spelling(token.held.text) if token.held else ()


def bound_letter(scripts: Sequence[Phrase]) -> str:
    """The i of i = 1, of i ∈ S and of 1 ≤ i ≤ n."""
    pieces = next((_held(script) for script in scripts if script.text == "_"), ())
    signs = [k for k, piece in enumerate(pieces) if piece in "≤<"]
    rest = pieces[signs[0] + 1 :] if signs[1:] else pieces
    return next((piece for piece in rest if piece[0].isalpha()), "")


def _mentions(tokens: Sequence[Phrase], letter: str) -> bool:
    """Whether a term speaks of the letter, outside any binder of its own for it."""
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        if token.kind == "BINDER":
            body = next(k for k in range(position, len(tokens)) if tokens[k].kind == "OPEN")
            if bound_letter(tokens[position:body]) == letter:
                after = list(outermost(tokens, body, len(tokens)))[1:2]
                position = after[0] if after else len(tokens)
        elif token.kind == "NAME":
            scripts = takewhile(lambda script: script.text == "^", tokens[position:])
            raised = "".join(piece for script in scripts for piece in _held(script))
            if letter == token.text + "'" * (len(raised) - len(raised.lstrip("'"))):
                return True
        elif letter in _held(token):
            return True
    return False
