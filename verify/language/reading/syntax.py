"""The grammar of the formulas in one clause, and what to say when they do not fit it."""

from functools import cache

from lark import Lark, Token, Tree, UnexpectedToken

from verify.language.errors import StatementError
from verify.language.reading.limits import MOST_NESTING
from verify.language.reading.source import Phrase
from verify.language.reading.vocabulary import NESTING

# A `row` is factors side by side. Whether they multiply or apply is settled in terms.py.
# The last line of tokens comes only from typed/tokens.py.
_GRAMMAR = r"""
conditions: item (JOIN item)*
?item: chain
    | KIND chain -> introduced
    | chain KIND (RELATION sum)? -> described
    | sum OVER sum -> over
    | sum WHEN conditions OTHERWISE sum -> choice
?chain: union (RELATION union)*
?union: sum (UNION sum)*
?sum: product (SIGN product)*
?product: signed (TIMES signed)*
?signed: SIGN signed | row
?row: factor+
?factor: atom | atom POWER exponent -> power | atom SCRIPT+ -> scripted
?exponent: factor | SIGN exponent -> signed
?atom: argument
    | INFINITY
    | SET
    | CASES
    | UNKNOWN
    | BINDER SCRIPT* group -> bound
    | function
    | function group -> call
    | group POSITIVE_PART -> positive_part
    | LEFT sum RIGHT -> fence
    | FRACTION argument argument -> fraction
    | ROOT argument -> root
    | INDEXED_ROOT group argument -> root
function: FUNCTION (UNDERSCORE argument)?
?argument: NUMBER | NAME | group
group: OPEN conditions CLOSE

%declare KIND SET UNION JOIN RELATION SIGN TIMES POWER INFINITY LEFT RIGHT FRACTION ROOT
%declare INDEXED_ROOT FUNCTION UNDERSCORE NUMBER NAME OPEN CLOSE POSITIVE_PART
%declare SCRIPT BINDER CASES UNKNOWN OVER WHEN OTHERWISE
"""
# Each level of brackets takes at most this many rules.
_RULES_PER_LEVEL = 8
_TOO_DEEP = f"This is nested more than {MOST_NESTING} deep. Name an inner part in a hypothesis."
_NO_SUBJECT = "Name what these words describe, as in `for positive x` or `x is positive`."
_UNEXPECTED = {
    "KIND": _NO_SUBJECT,
    "UNDERSCORE": "A subscript belongs directly after a name, as in x_1 or x_{t+1}.",
    "POSITIVE_PART": "For the positive part write (x)_+ or max(x, 0).",
}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start="conditions", keep_all_tokens=True)


def check_brackets(tokens: list[Phrase]) -> None:
    opened: list[Phrase] = []
    for token in tokens:
        if NESTING.get(token.kind) == 1:
            opened.append(token)
            if len(opened) > MOST_NESTING:
                raise token.error(_TOO_DEEP)
        elif token.kind in NESTING:
            if not opened:
                raise token.error("Nothing opens this bracket. Remove it, or add its partner.")
            opened.pop()
    if opened:
        raise opened[-1].error("This bracket is never closed. Remove it, or add its partner.")


def parse(tokens: list[Phrase]) -> Phrase:
    parser = _parser().parse_interactive()
    for position, token in enumerate(tokens):
        try:
            parser.feed_token(Token(token.kind, token.text, start_pos=position))
        except UnexpectedToken:
            raise _unexpected(token, tokens[position - 1] if position else None) from None
    try:
        tree = parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        unfinished = "The formula stops here, but more must follow. Complete it."
        raise tokens[-1].error(_NO_SUBJECT if tokens[-1].kind == "KIND" else unfinished) from None
    return _phrase(tree, tokens, 0)


def _unexpected(token: Phrase, previous: Phrase | None) -> StatementError:
    if token.kind in _UNEXPECTED:
        return token.error(_UNEXPECTED[token.kind])
    if previous and previous.kind == "KIND":
        return previous.error(_NO_SUBJECT)
    if previous and previous.kind == token.kind == "RELATION":
        return previous.through(token).error("Write one relation, such as <=, with no space in it.")
    return token.error(f"A number, a name or a bracket is missing before {token.typed}. Add it.")


def _phrase(tree: Tree[Token] | Token, tokens: list[Phrase], depth: int) -> Phrase:
    if isinstance(tree, Token):
        token = tokens[tree.start_pos or 0]
        if depth > _RULES_PER_LEVEL * MOST_NESTING:
            raise token.error(_TOO_DEEP)
        return token
    parts = tuple([_phrase(child, tokens, depth + 1) for child in tree.children])
    first, last = parts[0], parts[-1]
    return Phrase(first.source, str(tree.data), first.start, last.end, "", first.gap, parts)
