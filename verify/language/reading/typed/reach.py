"""How far a ∑, a min or an 𝔼 with no bracket reaches, which print leaves to the reader."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile

from verify.language.reading.source import Phrase
from verify.language.reading.typed.letters import spelling
from verify.language.reading.vocabulary import ENDS_OPERAND, NESTING, STARTS_OPERAND

_IN_A_TERM = (ENDS_OPERAND - {"STEP"}) | STARTS_OPERAND | {"TIMES", "SIGN", "POWER", "UNDERSCORE"}
# With these scripts, as in xₜ and x*, a letter is another point than the bound one.
_STEPS_BELOW, _STEPS_ABOVE = frozenset("tT0*"), frozenset("*(")
_RUNNING = {"sum", "product"}
# Each of them looks at the whole formula.
_MOST_BINDERS = 200


def with_reach(tokens: Sequence[Phrase]) -> list[Phrase]:
    """Puts what each binder governs, and each 𝔼 that has no bracket, in a bracket with no sign."""
    found = list(tokens)
    heads = [
        k for k, t in enumerate(found) if t.kind == "BINDER" or (t.kind, t.text) == ("NAME", "𝔼")
    ]
    if heads[_MOST_BINDERS:]:
        raise found[heads[_MOST_BINDERS]].error(
            f"A formula may have {_MOST_BINDERS} sums, extrema and means."
        )
    for position in reversed(heads):
        head, start = found[position], position + 1
        while start < len(found) and found[start].kind == "SCRIPT":
            start += 1
        visible = next((token for token in found[start:] if token.text != "{"), head)
        if head.kind == "NAME" and visible.text != "[":
            _check_drawn_variable(found, position, start)
        if head.kind == "NAME" and (visible.text in {"(", "[", r"\{"} or start == len(found)):
            continue
        end = _end_of_reach(found, position, start)
        if end == start:
            raise head.error("What this applies to must follow it. Complete it.")
        if not head.source.is_lenient:
            _check_braces(found[position:start], found[start:end])
        step = [replace(found.pop(end), kind="SCRIPT")] if head.text == "integral" else []
        opening = Phrase(head.source, "OPEN", found[start].start, found[start].start)
        last = (step or found[end - 1 : end])[0]
        closing = Phrase(head.source, "CLOSE", last.end, last.end)
        found[start:end] = [*step, opening, *found[start:end], closing]
    return found


def _check_braces(head: Sequence[Phrase], body: Sequence[Phrase]) -> None:
    """TeX does not print the braces of 𝔼{X + Y}, so the page has a shorter reach."""
    if body[0].text != "{" or head[0].text == "integral":
        return
    ends = _term_ends(body, 1)
    if ends[1:] and not mentions(body[ends[-2] : ends[-1]], bound_letters(head[1:])):
        raise body[0].through(body[-1]).error("TeX does not print these braces. Write brackets.")


def _check_drawn_variable(tokens: Sequence[Phrase], position: int, start: int) -> None:
    """After a mean over z ∼ P with no square bracket, a further z may belong to it."""
    scripts = tokens[position + 1 : start]
    if start == len(tokens) or not any("∼" in _held(script) for script in scripts):
        return
    ends = _term_ends(tokens, start)
    factors = [*outermost(tokens, start, ends[0]), ends[0]]
    is_bracket = tokens[start].kind == "OPEN" and tokens[start].text in {"(", r"\{"}
    later = tokens[factors[1] if is_bracket else ends[0] : ends[-1]]
    own = list(takewhile(lambda token: token.text != "𝔼", later))
    if mentions(own, bound_letters(scripts)):
        raise tokens[position].error("It is not clear where this ends. Use square brackets.")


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
    letters = bound_letters(tokens[position + 1 : start])
    terms = [tokens[a:b] for a, b in pairwise(ends)]
    is_running = head.text in _RUNNING
    # The xᵢ after minₓ may be an entry of x, or a term of a sequence.
    if not any(mentions(term, letters, surely=is_running) for term in terms):
        return ends[0]
    has_foreign_end = not mentions(terms[-1], letters, surely=True)
    is_delimited = not is_running and _is_one_brace(tokens[start : ends[0]])
    outside = (_earlier(tokens, position), tokens[ends[-1] :])
    if (
        (has_foreign_end and (is_running or _is_scaled(tokens, position)))
        or is_delimited
        or any(mentions(part, letters, surely=True) for part in outside)
    ):
        raise head.error("It is not clear where this ends. Put what it governs in brackets.")
    return ends[-1]


def _is_one_brace(term: Sequence[Phrase]) -> bool:
    return (
        term[0].text == r"\{" and len(list(outermost(term, 0, len(term)))) == 1 if term else False
    )


def _is_scaled(tokens: Sequence[Phrase], position: int) -> bool:
    """If not, a constant term counts the same inside an extremum as after it."""
    while position:
        head = next(k for k in reversed(range(position)) if not k or tokens[k].kind != "SCRIPT")
        before = tokens[head]
        if before.kind != "BINDER" or before.text not in {"supremum", "infimum"}:
            opens = before.kind in {"OPEN", "LEFT"} or before.text == "+"
            return before.kind in _IN_A_TERM and not opens
        position = head
    return False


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


def bound_letters(scripts: Sequence[Phrase]) -> set[str]:
    """The i of i = 1, of i ∈ S and of 1 ≤ i ≤ n, and both letters of x, y ∈ K."""
    pieces = next((_held(script) for script in scripts if script.text == "_"), ())
    first = list(takewhile(lambda piece: piece not in ",:", pieces))
    signs = [k for k, piece in enumerate(first) if piece in "≤<"]
    letters = [piece for piece in first[signs[0] + 1 if signs[1:] else 0 :] if piece[0].isalpha()][
        :1
    ]
    if "…" not in pieces:
        listed = zip(pieces, pieces[1:], (*pieces[2:], ","), strict=False)
        letters += [b for a, b, c in listed if a == "," and b[0].isalpha() and c in ",∈=<>≤≥≠"]
    return set(letters)


def mentions(tokens: Sequence[Phrase], letters: set[str], *, surely: bool = False) -> bool:
    """Whether it speaks of one of the letters, outside any binder of its own for that."""
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        scripts = list(takewhile(lambda t: t.kind == "SCRIPT", tokens[position : position + 6]))
        if token.kind == "BINDER":
            body = position + len(scripts)
            if letters <= bound_letters(scripts):
                position = next(islice(outermost(tokens, body, len(tokens)), 1, None), len(tokens))
        elif token.kind == "NAME":
            below, above = (
                "".join(p for s in scripts if s.text == sign for p in _held(s)) for sign in "_^"
            )
            rest = above.lstrip("'")
            is_a_term = below[:1] in _STEPS_BELOW or rest[:1] in _STEPS_ABOVE
            is_meant = token.text + above.removesuffix(rest) in letters and not is_a_term
            if is_meant and not (surely and (below or rest[:1] in {"k", "t"})):
                return True
        elif not letters.isdisjoint(_held(token)):
            return True
    return False
