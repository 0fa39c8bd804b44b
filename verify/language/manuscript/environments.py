"""Definitions of environments, theorems among them, and the tokens that begin and end one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from verify.language.manuscript.counters import Counters
from verify.language.manuscript.definitions import (
    DOCUMENT_ENVIRONMENTS,
    document_parameters,
    environment_body,
    latex_parameters,
)
from verify.language.manuscript.expander import Command, Expander
from verify.language.manuscript.macros import Macro, Template, filled, template
from verify.language.manuscript.tokens import OPENED, Token, keys, written
from verify.language.manuscript.vocabulary import DISPLAYS, LABELLED, PICTURES, VERBATIM

# In a formula, the boundaries of an author's own environment print nothing.
BEGIN, END, OWN_BEGIN, OWN_END = "\\begin", "\\end", "\\own begin", "\\own end"
_BUILT_IN = DISPLAYS | LABELLED | PICTURES | {"document", "proof", "subequations", "restatable"}
_BUILT_IN |= {"appendix", "appendices", "subappendices"}


class Boundary(Token):
    __slots__ = ("name",)

    def __init__(self, text: str, name: str, use: Token) -> None:
        super().__init__(text, use.place, use.origin)
        self.name = name


class Kind(NamedTuple):
    """A declared theorem-like environment."""

    name: Template
    counter: str  # empty if it is not numbered
    # tcolorbox's theorems take their title and the rest of their label as arguments.
    label_prefix: str | None = None


class Environments:
    def __init__(self, expander: Expander, counters: Counters) -> None:
        self._expander, self._counters = expander, counters
        self.kinds: dict[str, Kind] = {}
        self.hidden = set(VERBATIM)
        # The arguments of the open environments whose closing code may use them.
        self._arguments: dict[str, list[list[list[Token]]]] = {}
        actions: dict[str, Command] = {
            "begin": self._begin,
            "end": self._end,
            "own@end": self._close,
            f"newenvironment renewenvironment NewEnviron RenewEnviron {DOCUMENT_ENVIRONMENTS}": (
                self._define
            ),
            "newtheorem renewtheorem spnewtheorem newmdtheoremenv mdtheorem": self._theorem,
            "newtheoremrep newdefinition newproof newshadetheorem newframedtheorem": self._theorem,
            "declaretheorem": self._declared,
            "newtcbtheorem NewTcbTheorem": self._boxed,
            "excludecomment excludeversion lstnewenvironment DefineVerbatimEnvironment": self._hide,
            "includecomment includeversion": lambda _, use: self.hidden.discard(expander.name()),
        }
        expander.learn({}, actions)
        for name in (*DISPLAYS - {"math"}, *(f"{name}*" for name in DISPLAYS), "proof"):
            self._add_commands(name)

    def _add_commands(self, name: str) -> None:
        """\\equation and \\endequation, which wrappers use."""

        def command(expander: Expander, use: Token) -> None:
            expander.insert(use, BEGIN if use.text[1:] == name else END, use.braced(use.made(name)))

        if not any(map(self._expander.is_defined, (f"\\{name}", f"\\end{name}"))):
            self._expander.actions |= {f"\\{name}": command, f"\\end{name}": command}

    def _own(self, name: str) -> Macro | None:
        if name.rstrip("*") in _BUILT_IN or name in self.kinds or name in self.hidden:
            return None
        meaning = self._expander.meaning(f"\\{name}")
        return meaning if isinstance(meaning, Macro) else None

    def _name(self) -> str:
        name = self._expander.name()
        copied = self._expander.meanings.table.get(f"\\{name}")
        is_copy = isinstance(copied, str) and (copied[1:] in self.kinds or copied[1:] in _BUILT_IN)
        return str(copied)[1:] if is_copy and name not in self.kinds else name

    def _begin(self, expander: Expander, use: Token) -> Token:
        if expander.stream.peek() != "{":
            return use
        name = self._name()
        expander.meanings.open(name)
        if (macro := self._own(name)) is None:
            return Boundary(BEGIN, name, use)
        arguments = expander.apply(Macro((*macro.body, OPENED), macro.parameters), use)
        self._arguments.setdefault(name, []).append(arguments)
        return Boundary(OWN_BEGIN, name, use)

    def _end(self, expander: Expander, use: Token) -> Token | None:
        if expander.stream.peek() != "{":
            return use
        name = self._name()
        if not self._arguments.get(name):
            # The macros at the end of the document are those that `Manuscript.expand` uses.
            expander.meanings.close("" if name == "document" else name)
            return Boundary(END, name, use)
        closing, arguments = expander.meaning(f"\\end{name}"), self._arguments[name].pop()
        code = filled(closing.body if isinstance(closing, Macro) else (closing,), arguments, use)
        expander.spend(use, len(code))
        expander.insert(use, code, "\\own@end", use.braced(use.made(name)))
        return None

    def _close(self, expander: Expander, use: Token) -> Token:
        expander.meanings.close(name := expander.name())
        return Boundary(OWN_END, name, use)

    def _define(self, expander: Expander, use: Token) -> None:
        stream = expander.stream
        stream.take("*")
        name = expander.name()
        is_document = "Document" in use.text
        parameters = (
            document_parameters(expander, name) if is_document else latex_parameters(expander)
        )
        opening = template(stream.argument())
        if use.text.endswith("Environ"):
            opening = ("\\def", "\\BODY", "{", len(parameters), "}", *opening)
            parameters, closing = (
                (*parameters, environment_body(name)),
                template(stream.optional() or []),
            )
        else:
            closing = template(stream.argument())
        if name.rstrip("*") in _BUILT_IN or name in self.kinds:
            return
        code = "".join(map(str, opening))
        if re.search(r"\\(begin\{)?(comment|[vV]erbatim|lstlisting|minted)\b", code):
            self.hidden.add(name)
        else:
            self.hidden.discard(name)
        expander.define(f"\\{name}", Macro(opening, parameters))
        expander.define(f"\\end{name}", Macro(closing))

    def _hide(self, expander: Expander, use: Token) -> None:
        self.hidden.add(expander.name())

    def _add(self, name: str, title: Sequence[Token], shared: str | None, within: str = "") -> Kind:
        """`shared` names the counter of another environment, and is None for no number."""
        counter = "" if shared is None else name
        if shared:
            counter = self.kinds[shared].counter if shared in self.kinds else shared
            if counter != name:
                self._counters.declare(name, like=shared)
        elif counter:
            self._counters.declare(name, within)
        self.kinds[name] = Kind(template(title), counter)
        self._add_commands(name)
        return self.kinds[name]

    def _theorem(self, expander: Expander, use: Token) -> None:
        stream = expander.stream
        is_unnumbered = stream.take("*") or use.text == "\\newproof"
        stream.optional()
        name, shared = expander.name(), expander.name(stream.optional() or [])
        title, within = stream.argument(), expander.name(stream.optional() or [])
        for _ in range(2 * (use.text == "\\spnewtheorem")):
            stream.argument()
        self._add(name, title, None if is_unnumbered else shared, within)
        if use.text == "\\newtheoremrep":
            self._add(f"{name}rep", title, None if is_unnumbered else name)
        if use.text == "\\mdtheorem":
            self._add(f"{name}*", title, None)

    def _declared(self, expander: Expander, use: Token) -> None:
        stream = expander.stream
        before, names, after = stream.optional(), expander.name(), stream.optional()
        options = keys(before) | keys(after)

        def option(*names: str) -> list[Token]:
            return next((options[name] for name in names if name in options), [])

        shared = written(option("sibling", "numberlike", "sharenumber"))
        within = written(option("numberwithin", "parent", "within"))
        for name in map(str.strip, names.split(",")):
            title = option("name", "title", "heading") or use.made(name)
            self._add(name, title, None if written(option("numbered")) == "no" else shared, within)

    def _boxed(self, expander: Expander, use: Token) -> None:
        options = {key: written(value) for key, value in keys(expander.stream.optional()).items()}
        name, title, _ = expander.name(), expander.stream.argument(), expander.stream.argument()
        shared = options.get("use counter from") or options.get("use counter", "")
        prefix = expander.name()
        for own, counter in ((name, shared), (f"{name}*", None)):
            kind = self._add(own, title, counter, options.get("number within", ""))
            self.kinds[own] = kind._replace(label_prefix=prefix)
