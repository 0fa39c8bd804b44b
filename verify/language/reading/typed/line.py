"""The names of a typed line, as `verify check` takes it: its hypotheses declare its vectors."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from verify.language.authoring.expressions import Expression
from verify.language.errors import StatementError
from verify.language.operators.leaves import ZERO
from verify.language.reading import sets
from verify.language.reading.characters import fold
from verify.language.reading.conditions import Condition, certain
from verify.language.reading.names import CONSTANTS, Use, identity, uses_in
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra
from verify.language.reading.typed.binders import plain_name
from verify.language.reading.typed.declarations import Declarations, Found
from verify.language.reading.typed.declared import Customs, DeclaredReader
from verify.language.reading.typed.notations import CALLS
from verify.language.reading.typed.scripts import Scripted, name_of, taken_apart
from verify.language.reading.vocabulary import DECLARE_VECTORS, FUNCTIONS
from verify.language.syntax.node import Node, number, variable, walk

_MEMBERSHIP = re.compile(
    rf"(?<![\s)])\s*+(?:\\in|∈|(?<![a-zA-Z\\])(?:in|to))[\s$]*(?P<set>{sets.SYMBOL.pattern})"
)
_ONLY_TYPED = re.compile(r"[∑∏𝕊]|\\(?:sum|prod|[dt]?binom|mathbb\s*\{?S)(?![a-zA-Z])")
_MOST_ENTRIES = 1_000
_MOST_LISTED = 50


def has_types(text: str) -> bool:
    """Whether it declares a vector or a matrix, or binds an index."""
    folded = fold(text).text
    spaces = (found["set"] for found in _MEMBERSHIP.finditer(folded))
    return bool(_ONLY_TYPED.search(folded)) or any(map(sets.sizes_in, spaces))


def plain_uses(tokens: Sequence[Phrase]) -> Iterator[Use]:
    """The names that could be mistaken for something else."""
    return (use for use in uses_in(tokens) if use.name.text not in {*CALLS, *FUNCTIONS, "λ", "…"})


def with_products_apart(lines: Sequence[list[Phrase]]) -> list[list[Phrase]]:
    """In plain text, Ax is one name unless A and x are declared a matrix and a vector."""
    shaped = {name for tokens in lines for name in _listed_before_spaces(tokens)}

    def letters_of(token: Phrase) -> list[Phrase]:
        name = token.text
        is_product = token.kind == "NAME" and name == token.typed and shaped.issuperset(name)
        if not is_product or name in {*shaped, *CALLS}:
            return [token]
        starts = enumerate(name, start=token.start)
        return [replace(token, text=letter, start=at, end=at + 1) for at, letter in starts]

    return [[letter for token in tokens for letter in letters_of(token)] for tokens in lines]


def _listed_before_spaces(tokens: Sequence[Phrase]) -> Iterator[str]:
    listed: list[str] = []
    for token, following in pairwise(tokens):
        is_space = following.text == "𝕊" or (following.kind == "SET" and sets.sizes_of(following))
        if token.text == "in" and is_space:
            yield from listed
        if token.text != ",":
            listed = [*listed[-_MOST_LISTED:], token.text] if token.kind == "NAME" else []


def _spaces(
    assumed: Sequence[Sequence[Condition]],
) -> Iterator[tuple[Phrase, Phrase, Sequence[str]]]:
    """Each member of a space of vectors or matrices, that space, and its sizes."""
    links = (link for part in assumed for condition in certain(part) for link in condition.links)
    for member, relation, space in links:
        cone = taken_apart(space)
        if space.kind == "SET" and sets.sizes_of(space):
            yield member, space, sets.sizes_of(space)
        elif relation == "in" and cone.stem == "𝕊" and len(cone.above) == 1:
            yield member, space, [cone.above[0].text] * 2


def _size(written: str, space: Phrase) -> Node:
    if written[0].isalpha() and written.replace("_", "").isalnum():
        return variable(written, "dimension")
    if not written.isdecimal() or len(written) > 9 or not 0 < int(written) <= _MOST_ENTRIES:
        raise space.error(f"A size is a name, or a number from 1 to {_MOST_ENTRIES:,}.")
    return number(int(written))


class LineReader(DeclaredReader):
    """Any other name is a number, as in a line of scalars."""

    has_scalar_norms = False

    def __init__(
        self, assumed: Sequence[Sequence[Condition]], integers: Sequence[Phrase], declared: set[str]
    ) -> None:
        shaped: dict[str, Node] = {}
        for member, space, written in _spaces(assumed):
            sizes = [_size(size, space) for size in written]
            if name := plain_name(member):
                own = variable(name, "real", *sizes)
                if shaped.setdefault(name, own) is not own:
                    raise member.through(space).error(
                        f"{name} is already declared in another space."
                    )
                shaped |= {size.name: size for size in sizes if size.op == "variable"}
        self._shaped = {identity(name): node for name, node in shaped.items() if node.shape}
        self._integers = {identity(plain_name(name) or "") for name in integers}
        self._scalars = {
            key: variable(key, "integer" if key in self._integers else "real")
            for key in CONSTANTS.keys() & declared
        }
        namespace = {name: Expression(node) for name, node in (self._scalars | shaped).items()}
        super().__init__(Declarations([namespace]), Customs(is_ours=False))

    def look_up(self, symbol: Scripted) -> Found | None:
        """x0 is x_0."""
        if symbol.stem[-1].isdigit() and (own := self._shaped.get(identity(symbol.stem))):
            return Found(own, (), symbol.below, symbol.above)
        return super().look_up(symbol)

    def position(self, place: Node, length: Node) -> Node:
        """Subscripts count from 1, unless a sum's range shows otherwise."""
        if place in self.ends and self.ends[place] is None:
            return place
        starts = {ends[0] for own in place.free if (ends := self.ends.get(own))}
        is_free = any(own not in self.ends and own.domain != "dimension" for own in place.free)
        if is_free or place is ZERO:
            raise StatementError(
                "a subscript is a number from 1, a size or the index of a sum. "
                "To bound every entry of x, write x >= 0."
            )
        if ZERO in starts and place not in self.ends:
            raise StatementError("it is not clear where entries start. Let the sum start from 1.")
        return place if ZERO in starts else algebra.shifted(place, 1)

    def related(self, left: Node, relation: str, right: Node) -> Node:
        if relation in {"psd", "nsd", "pd", "nd", "symmetric"} and not (left.shape or right.shape):
            raise StatementError(f"this needs a matrix. {DECLARE_VECTORS}")
        products = (node for node in walk(left, right) if node.op == "mul")
        is_entrywise = any(all(arg.shape for arg in node.args) for node in products)
        if is_entrywise and left.shape != right.shape:
            raise StatementError("this multiplies vectors entry by entry. Did you mean <x, y>?")
        return super().related(left, relation, right)

    def undeclared(self, symbol: Scripted, later: Sequence[Phrase]) -> Node:
        base, below, above, phrase = symbol
        marks = [script for script in above if script.is_mark]
        if base.text in "…∇∂" or any(
            piece in self.bound for script in below for piece in script.pieces
        ):
            raise phrase.error(f"Declare {base.typed} as a vector, as in {base.typed} in R^n.")
        if any(script.text in {"+", "-"} for script in (*below, *above)):
            raise phrase.error("For a positive part write (x)_+ or max(x, 0).")
        name = name_of(base.text, [script.text for script in below], [mark.text for mark in marks])
        stem, _, index = identity(name).partition("_")
        if index and stem in self._shaped:
            raise phrase.error(f"For an entry of {stem}, write {stem}_{index}. Or rename this.")
        own = variable(name, "integer" if identity(name) in self._integers else "real")
        value = self._scalars.setdefault(identity(name), own)
        if later and any(script.text == "T" for script in above) and "T" not in self._integers:
            raise phrase.error(f"For a transpose, declare {name} as a vector, as in {name} in R^d.")
        return self.raised(value, [script for script in above if script not in marks], later)
