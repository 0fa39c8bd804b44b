"""The commands that define macros. stand_ins/latex.tex defines more of them in terms of these."""

from collections.abc import Iterator
from dataclasses import replace

from verify.language.manuscript.expander import Command, Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.macros import Macro, Parameter, template
from verify.language.manuscript.tokens import Stream, Token, keys, trimmed, written


def defined_name(stream: Stream) -> str:
    tokens = trimmed(stream.argument())
    if len(tokens) != 1:
        raise UnreadableError("it does not name one command")
    return tokens[0].text


def _body(stream: Stream) -> list[Token]:
    """Unlike an argument in a formula, it may hold half an environment."""
    in_math, stream.in_math = stream.in_math, False
    try:
        return stream.argument()
    finally:
        stream.in_math = in_math


def _def(expander: Expander, use: Token) -> None:
    stream = expander.stream
    name, pattern = stream.token(), stream.until("{")
    stream.push(use.made("{"))
    body = _body(stream)
    marks: list[list[str]] = [[]]
    for part in template(pattern):
        if isinstance(part, int):
            marks.append([])
        else:
            marks[-1].append("{" if part == "#" else part)
    parameters = tuple(Parameter("until" if ends else "plain", tuple(ends)) for ends in marks[1:])
    is_global, expander.is_global = expander.is_global or use.text[-4] in "gx", False
    body = expander.expanded(body) if use.text[-4] in "ex" else body
    macro = Macro(template(body), parameters, tuple(mark for mark in marks[0] if mark != "{"))
    expander.define(name.text, macro, is_global=is_global)


def _let(expander: Expander, use: Token) -> None:
    stream = expander.stream
    if use.text == "\\let":
        name = stream.token().text
        stream.take("=")
        other = stream.token()
        target = (stream.token() if other.text == " " else other).text
    else:
        name, target = defined_name(stream), defined_name(stream)
    meaning = expander.meanings.table.get(target, target)
    # A copy of a command that we handle ourselves is handled in the same way.
    expander.define(name, target if expander.meaning(target) == target else meaning)


def _global(expander: Expander, use: Token) -> None:
    following = ("def", "let", "\\expandafter", "\\long")
    expander.is_global = expander.stream.peek().endswith(following)


def latex_parameters(expander: Expander) -> tuple[Parameter, ...]:
    """From `[2][default]`."""
    count = expander.name(expander.stream.optional() or []) or "0"
    if count not in set("0123456789"):
        raise UnreadableError(f"{count} is no number of arguments")
    default = expander.stream.optional()
    first = [] if default is None else [Parameter("between", ("[", "]"), template(default))]
    return (*first, *[Parameter()] * (int(count) - len(first)))


def document_parameters(expander: Expander, environment: str = "") -> tuple[Parameter, ...]:
    """From a specification such as `s O{2} m`."""
    with expander.alone(expander.stream.argument()):
        return tuple(_specified(expander.stream, environment))


def _specified(stream: Stream, environment: str) -> Iterator[Parameter]:
    def texts() -> tuple[str, ...]:
        return tuple(token.text for token in stream.argument())

    while stream.peek().strip():
        letter = written(stream.argument())
        match letter.lower():
            case "+" | "!":
                continue
            case "m":
                parameter = Parameter()
            case "s" | "t":
                parameter = Parameter("flag", ("*",) if letter == "s" else texts())
            case "o" | "g":
                parameter = Parameter("between", tuple("[]" if letter in "oO" else "{}"))
            case "d" | "r":
                parameter = Parameter("between", texts()[:1] + texts()[:1])
            case "u":
                parameter = Parameter("until", texts())
            case "e" if letter == "e":
                parameter = Parameter("scripts", texts())
            case "b":
                parameter = environment_body(environment)
            case _:
                raise UnreadableError(f"arguments of type {letter} are not supported")
        if parameter.form != "plain" and len(parameter.marks) < 1 + (parameter.form == "between"):
            raise UnreadableError(f"an argument of type {letter} lacks its delimiters")
        yield (
            parameter._replace(default=template(stream.argument()))
            if letter.isupper()
            else parameter
        )


def environment_body(name: str) -> Parameter:
    return Parameter("body", ("\\end", "{", *name, "}"))


def _command(expander: Expander, use: Token) -> None:
    stream = expander.stream
    stream.take("*")
    name = defined_name(stream)
    try:
        parameters = (document_parameters if "Document" in use.text else latex_parameters)(expander)
        macro = Macro(template(_body(stream)), parameters)
    except UnreadableError as error:
        expander.trouble(use, f"the definition of {name} cannot be read: {error}")
        macro = Macro((), doubt=f"has a definition, at {use.place}, that cannot be read")
    before, verb = expander.meanings.table.get(name), use.text[1:].lower()
    if verb.startswith("provide") and expander.is_defined(name):
        return
    # LaTeX complains of a second \newcommand and keeps the first, and the paper is printed so.
    is_taken = isinstance(before, Macro) and before.home == "paper" and not before.doubt
    if not (verb.startswith("new") and is_taken and not any(expander.branches)):
        expander.define(name, macro)


def _paired(expander: Expander, use: Token) -> None:
    """mathtools' delimiters. Their first two arguments are the star and the size."""
    stream = expander.stream
    name, form = defined_name(stream), use.text.removeprefix("\\DeclarePairedDelimiter")
    parameters = latex_parameters(expander) if form else (Parameter(),)
    parts = [template(_body(stream)) for _ in range({"": 2, "X": 3, "XPP": 5}[form])]
    parts += [] if form else [(0,)]
    before, left, right, after, inner = parts if form == "XPP" else [(), *parts[:2], (), parts[2]]
    body: list[str | int] = ["\\begingroup", "\\@delimiters", "{", 0, "}", "{", 1, "}"]
    left, right = ("\\@open", *left) if left else (), ("\\@close", *right) if right else ()
    own = (*before, *left, *inner, *right, *after)
    body += [part + 2 if isinstance(part, int) else part for part in own]
    sizing = Parameter("flag", ("*",)), Parameter("between", ("[", "]"), ())
    expander.define(name, Macro((*body, "\\endgroup"), (*sizing, *parameters)))


def _glossary_entry(expander: Expander, use: Token) -> None:
    """Theses keep their notation in these."""
    name, entry = expander.name(), keys(expander.stream.argument())
    if text := entry.get("text") or entry.get("name"):
        expander.define(f"\\gls@{name}", Macro(template(text)), is_global=True)


def _glossary_text(expander: Expander, use: Token) -> Token | None:
    key = expander.stream.argument()
    entry = expander.meaning(f"\\gls@{written(key)}")
    if isinstance(entry, Macro) and not (expander.stream.in_math and "$" in entry.body):
        expander.apply(entry, use)
        return None
    expander.stream.push(use.braced(key))
    return use


def _patch(expander: Expander, use: Token) -> None:
    """We do not follow the change, so the macro as we know it must not be used."""
    expander.stream.take("*")
    name = defined_name(expander.stream)
    if isinstance(macro := expander.meanings.table.get(name), Macro):
        expander.define(name, replace(macro, doubt=f"is changed by {use.text} at {use.place}"))


def _letters(expander: Expander, use: Token) -> Token | None:
    stream = expander.stream
    if use.text != "\\catcode":
        stream.source.letters = {"\\makeatletter": "@", "\\ExplSyntaxOn": "@_:"}.get(use.text, "")
        stream.source.letters = stream.source.letters or "@" * stream.source.is_style
    elif stream.take("`") and (stream.take("\\@") or stream.take("@")):
        stream.take("=")
        stream.source.letters = "@" if stream.take("1") and stream.take("1") else ""
    else:
        raise UnreadableError("changes to the meaning of characters are not followed")
    return None


def _document_commands(noun: str) -> str:
    verbs = ("New", "Renew", "Provide", "Declare")
    return " ".join(f"{verb}{how}Document{noun}" for verb in verbs for how in ("", "Expandable"))


DOCUMENT_ENVIRONMENTS = _document_commands("Environment")
ACTIONS: dict[str, Command] = {
    "def gdef edef xdef protected@edef protected@xdef": _def,
    "let LetLtxMacro NewCommandCopy RenewCommandCopy DeclareCommandCopy": _let,
    "global": _global,
    "newcommand renewcommand providecommand DeclareRobustCommand": _command,
    "newrobustcmd renewrobustcmd providerobustcmd": _command,
    _document_commands("Command"): _command,
    "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP": _paired,
    "patchcmd xpatchcmd apptocmd pretocmd appto preto g@addto@macro renewcommandx": _patch,
    "DeclareMathSymbol DeclareMathAccent DeclareMathAlphabet mathchardef chardef": _patch,
    "makeatletter makeatother ExplSyntaxOn ExplSyntaxOff catcode": _letters,
    "newglossaryentry": _glossary_entry,
    "gls glsentrytext": _glossary_text,
    "begingroup": lambda expander, use: expander.meanings.open("\\begingroup"),
    "endgroup": lambda expander, use: expander.meanings.close("\\begingroup"),
    "relax protect noexpand long outer protected ignorespaces unskip": lambda expander, use: None,
}
