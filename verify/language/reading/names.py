"""Which spellings are one variable, and which names are constants."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from verify.language.operators.leaves import PI
from verify.language.reading.source import Phrase
from verify.language.syntax.node import Node, make, variable
from verify.language.typesetting.letters import GREEK, VARIANTS

EULER = make("exp", 1)
CONSTANTS = {"e": EULER, "π": PI}
LETTERS = GREEK | VARIANTS


class Use(NamedTuple):
    """One occurrence of a name, in its line."""

    line: Sequence[Phrase]
    position: int

    @property
    def name(self) -> Phrase:
        return self.line[self.position]

    @property
    def key(self) -> str:
        return identity(self.name.text)

    def beside(self, offset: int) -> Phrase:
        """A neighbour. Beyond the ends of the line it is a token of no kind."""
        position = self.position + offset
        inside = 0 <= position < len(self.line)
        return self.line[position] if inside else Phrase(self.name.source, "", 0, 0)


@lru_cache(maxsize=4096)
def identity(name: str) -> str:
    """The same text for every spelling of one name: eta_1, η1 and η_1 all give η_1."""
    name = re.sub(r"[a-zA-Z]+|.", lambda word: LETTERS.get(word[0], word[0]), name)
    return re.sub(r"^([^\W\d_]+)([0-9]+)(?![0-9_])", r"\1_\2", name)


def names_in(*phrases: Phrase) -> set[str]:
    return {identity(t.text) for phrase in phrases for t in phrase.tokens() if t.kind == "NAME"}


def uses_in(tokens: Sequence[Phrase]) -> Iterator[Use]:
    return (Use(tokens, k) for k, token in enumerate(tokens) if token.kind == "NAME")


def declare(uses: Sequence[Use], declared: set[str], integers: Sequence[Phrase]) -> dict[str, Node]:
    """The value of each name, by identity. A variable is called what it was first typed as."""
    variables: dict[str, str] = {}
    for use in uses:
        if use.key in declared or use.key not in CONSTANTS:
            variables.setdefault(use.key, use.name.text)
    for name in integers:
        if identity(name.text) not in variables:
            known = ", ".join(variables.values())
            advice = f"Its variables are {known}." if known else "It has no variables."
            raise name.error(f"{name.typed} is not a variable of the statement. {advice}")
    whole = {identity(name.text) for name in integers}
    return CONSTANTS | {
        key: variable(name, "integer" if key in whole else "real")
        for key, name in variables.items()
    }
