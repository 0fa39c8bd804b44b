"""Names made from text, looking ahead, and the loops with which authors define \\cA to \\cZ."""

from collections.abc import Iterable

from verify.language.manuscript.expander import Command, Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.tokens import Token, split, trimmed, unbraced, written


class Constructed(Token):
    """A command that \\csname has made."""


def _csname(expander: Expander, use: Token) -> None:
    letters = []
    while (token := expander.next(acting=False)) and token.text[0] != "\\":
        letters.append(token.text)
    if token is None or token.text != "\\endcsname":
        expander.stream.push([token] if token else [])
        raise UnreadableError("a name that it makes is not plain text")
    name = "\\" + ("".join(letters) or "relax")
    expander.stream.push([Constructed(name, use.place, use.origin or use)])


def _expandafter(expander: Expander, use: Token) -> None:
    first, second = expander.stream.token(), expander.stream.token()
    left = expander.step(second) if second.text[0] == "\\" else second
    expander.stream.push([first, left] if left else [first])


def _string(expander: Expander, use: Token) -> None:
    tokens = [expander.stream.token()] if use.text == "\\string" else expander.stream.argument()
    # A token that begins with a backslash is a command, so the character needs another code.
    text = "".join(token.text for token in tokens).replace("\\", "⧵")
    expander.spend(use, len(text))
    expander.stream.push(use.made(text))


def _if_next(expander: Expander, use: Token) -> None:
    stream = expander.stream
    wanted, then, otherwise = written(stream.argument()), stream.argument(), stream.argument()
    is_next = stream.peek() == {"\\bgroup": "{"}.get(wanted, wanted)
    stream.push(then if is_next else otherwise)


def _repeat(
    expander: Expander, use: Token, variable: Token, items: Iterable[list[Token]], body: list[Token]
) -> None:
    tokens: list[Token] = []
    for item in items:
        turn = [*use.made(["\\def"]), variable, *use.braced(item), *body]
        expander.spend(use, len(turn))
        # Each turn of \foreach is a group.
        is_group = use.text == "\\foreach"
        tokens += (
            [*use.made(["\\begingroup"]), *turn, *use.made(["\\endgroup"])] if is_group else turn
        )
    expander.stream.push(tokens)


def _for(expander: Expander, use: Token) -> None:
    stream = expander.stream
    variable = stream.token()
    stream.until(":=")
    listed, body = stream.until(["\\do"]), stream.argument()
    if use.text == "\\@for":
        items = split(expander.expanded(unbraced(listed)))
    else:
        with expander.alone(trimmed(listed)):
            items = [stream.argument() for _ in iter(stream.peek, "")]
    _repeat(expander, use, variable, filter(None, items), body)


def _foreach(expander: Expander, use: Token) -> Token | None:
    """Followed only where it defines commands. The rest draw pictures."""
    stream = expander.stream
    variable = stream.token()
    if not (stream.take("i") and stream.take("n")):
        return use
    listed = stream.argument()
    if stream.peek() != "{":
        return use
    body = stream.argument()
    if not any(token.text.startswith("\\cs") for token in body):
        stream.push(use.braced(body))
        return use
    items = [
        trimmed(item) for item in split(expander.expanded(listed) if len(listed) == 1 else listed)
    ]
    texts = [written(item) for item in items]
    for at in reversed([at for at, text in enumerate(texts[1:-1], 1) if text == "..."]):
        low, high = texts[at - 1], texts[at + 1]
        if len(low) != 1 or len(high) != 1:
            raise UnreadableError("only ranges of letters are followed")
        items[at : at + 1] = [use.made(chr(code)) for code in range(ord(low) + 1, ord(high))]
    _repeat(expander, use, variable, items, body)
    return None


def _for_list(expander: Expander, use: Token) -> None:
    handler, items = expander.stream.argument(), split(expander.stream.argument())
    expander.spend(use, len(handler) * len(items))
    turns = ([*handler, *use.braced(item)] for item in map(trimmed, items) if item)
    expander.insert(use, *turns)


def _change_case(expander: Expander, use: Token) -> None:
    change = str.upper if "upper" in use.text.lower() else str.lower
    tokens = expander.stream.argument()
    tokens = expander.expanded(tokens) if use.text.startswith("\\Make") else tokens
    texts = (change(t.text) if len(t.text) == 1 and t.text.isascii() else t.text for t in tokens)
    expander.stream.push(use.made(texts))


def _ensuremath(expander: Expander, use: Token) -> None:
    tokens = expander.stream.argument()
    expander.insert(use, *([tokens] if expander.stream.in_math else ["$ \\relax", tokens, "$"]))


def _xspace(expander: Expander, use: Token) -> None:
    ahead = expander.stream.peek()
    if not expander.stream.in_math and ahead not in ".,:;!?'/)-}~":
        expander.stream.push(use.made(" "))


EXPANSIONS: dict[str, Command] = {
    "csname": _csname,
    "expandafter": _expandafter,
    "string detokenize": _string,
    "@ifnextchar kernel@ifnextchar new@ifnextchar": _if_next,
}
ACTIONS: dict[str, Command] = {
    "@for @tfor": _for,
    "foreach": _foreach,
    "forcsvlist": _for_list,
    "uppercase lowercase MakeUppercase MakeLowercase": _change_case,
    "ensuremath": _ensuremath,
    "xspace": _xspace,
}
