"""LaTeX's counters, which give statements and equations their printed numbers."""

import re
from collections import defaultdict

from verify.language.manuscript.expander import Command, Expander
from verify.language.manuscript.macros import Macro
from verify.language.manuscript.prose import plain
from verify.language.manuscript.tokens import Token

_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4))
_CONSTANTS = {"\\z@": 0, "\\@ne": 1, "\\tw@": 2, "\\m@ne": -1}


def _styled(style: str, value: int) -> str:
    if style.lower() == "alph":
        text = chr(96 + value) if 0 < value <= 26 else ""
    elif style.lower().startswith("roman") and value < 400:
        text = ""
        for letters, worth in (*_ROMAN, ("i", 1)):
            count, value = divmod(max(value, 0), worth)
            text += letters * count
    else:
        text = str(value)
    return text.upper() if style[0].isupper() else text


class Counters:
    def __init__(self, expander: Expander) -> None:
        self._expander = expander
        # None once it has been set to something that we cannot work out.
        self.values: defaultdict[str, int | None] = defaultdict(int)
        self._resets: defaultdict[str, set[str]] = defaultdict(set)
        self._aliases: dict[str, str] = {}
        # What a \label would now refer to.
        self.current = ""
        expansions: dict[str, Command] = {
            "arabic alph Alph roman Roman": self._named,
            "@arabic @alph @Alph @roman @Roman number romannumeral the": self._shown,
        }
        actions: dict[str, Command] = {
            "newcounter": self._new,
            "newaliascnt": self._alias,
            "setcounter addtocounter": self._set,
            "stepcounter refstepcounter": self._step,
            "numberwithin counterwithin counterwithout @addtoreset @removefromreset": self._within,
        }
        expander.learn(expansions, actions)

    def declare(self, name: str, within: str = "", *, like: str = "") -> None:
        own = (f"\\the{like}",) if like else ("\\arabic", "{", *name, "}")
        body = (f"\\the{within}", ".", *own) if within else own
        self._expander.meanings.set(f"\\the{name}", Macro(body, home="stand-in"), is_global=True)
        if within:
            self._resets[within].add(name)

    def step(self, name: str) -> None:
        name = self._aliases.get(name, name)
        value = self.values[name]
        waiting, seen = [name], {name}
        for counter in waiting:
            self.values[counter] = 0
            waiting += self._resets[counter] - seen
            seen |= self._resets[counter]
        self.values[name] = None if value is None else value + 1

    def printed(self, name: str, use: Token) -> str:
        """Empty if unknown."""
        # A token of its own, so that a long run of numbers is not counted against one macro.
        tokens = self._expander.expanded([Token(f"\\the{name}", use.place)])
        if any(re.match(r"\\(the|arabic|alph|roman|.*@)", token.text, re.I) for token in tokens):
            return ""
        return plain(self._expander, tokens)

    def begin_subequations(self, use: Token) -> None:
        self.step("equation")
        parent = self.printed("equation", use)
        self.values["parentequation"] = self.values["equation"]
        self.values["equation"] = 0 if parent else None
        lettered = ("\\theparentequation", "\\alph", "{", *"equation", "}")
        self._expander.meanings.set("\\theparentequation", Macro(tuple(parent)))
        self._expander.meanings.set("\\theequation", Macro(lettered))

    def end_subequations(self, use: Token) -> str:
        """Returns the number of the whole."""
        self.values["equation"] = self.values["parentequation"]
        return self.printed("equation", use)

    def number(self) -> int | None:
        """Read one from the stream."""
        expander, text = self._expander, ""
        while token := expander.next(acting=False):
            if token.text in "0123456789" or (token.text in " +-" and not text.strip("+-")):
                text += token.text.strip()
            elif not text and token.text == "\\value":
                return self._value(expander.name())
            elif not text and token.text.startswith("\\c@"):
                return self._value(token.text[3:])
            elif not text and token.text in _CONSTANTS:
                return _CONSTANTS[token.text]
            else:
                expander.stream.push([] if token.text == " " else [token])
                break
        return int(text) if re.fullmatch(r"[+-]?\d{1,9}", text) else None

    def _value(self, name: str) -> int | None:
        return self.values[self._aliases.get(name, name)]

    def _named(self, expander: Expander, use: Token) -> Token | None:
        if expander.stream.peek() != "{":
            return use
        return self._show(use, self._value(expander.name()))

    def _shown(self, expander: Expander, use: Token) -> Token | None:
        if not expander.stream.peek().startswith("{"):
            return self._show(use, self.number())
        with expander.alone(expander.stream.argument()):
            value = self.number()
        return self._show(use, value)

    def _show(self, use: Token, value: int | None) -> Token | None:
        if value is None:
            return use
        self._expander.stream.push(use.made(_styled(use.text.lstrip("\\@"), value)))
        return None

    def _new(self, expander: Expander, use: Token) -> None:
        self.declare(name := expander.name())
        self._resets[expander.name(expander.stream.optional() or [])].add(name)

    def _alias(self, expander: Expander, use: Token) -> None:
        name, other = expander.name(), expander.name()
        self._aliases[name] = self._aliases.get(other, other)
        self.declare(name, like=other)

    def _set(self, expander: Expander, use: Token) -> None:
        name = expander.name()
        with expander.alone(expander.stream.argument()):
            value = self.number()
            value = None if expander.stream.peek().strip() else value
        base = self._value(name) if use.text == "\\addtocounter" else 0
        total = None if value is None or base is None else base + value
        self.values[self._aliases.get(name, name)] = total

    def _step(self, expander: Expander, use: Token) -> None:
        self.step(name := expander.name())
        if use.text == "\\refstepcounter":
            self.current = self.printed(name, use)

    def _within(self, expander: Expander, use: Token) -> None:
        keeps_form = expander.stream.take("*") or "reset" in use.text
        expander.stream.optional()
        name, outer = expander.name(), expander.name()
        removes = use.text in {"\\counterwithout", "\\@removefromreset"}
        (self._resets[outer].discard if removes else self._resets[outer].add)(name)
        if not keeps_form:
            self.declare(name, "" if removes else outer)
