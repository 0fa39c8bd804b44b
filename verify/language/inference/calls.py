"""In a guessed reading, what a name and the bracket after it are: a call, a gradient or a mean."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.language.inference import customs
from verify.language.inference.evidence import takes_arguments
from verify.language.operators.chance import CHANCE, OUTCOME
from verify.language.reading.ambiguities import inside
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, letters
from verify.language.reading.typed.means import split_mean
from verify.language.reading.typed.notations import CALLS
from verify.language.reading.typed.scripts import Scripted, bracket_of, is_bracket, taken_apart
from verify.language.reading.typed.terms import Factor
from verify.language.syntax.node import Node, make

if TYPE_CHECKING:
    from verify.language.inference.reader import GuessingReader

MEANS = {"𝔼": "expectation", "ℙ": "probability", "Var": "variance"}
ON_MATRICES = {"tr", "Tr", "trace", "Trace", "det", "λ_max", "λ_min", "diag", "Diag"}
_NEEDS_A_BRACKET = {"sum", "fraction", "product", "signed", "bound"}


def could_be_a_factor(bracket: Phrase) -> bool:
    return inside(bracket_of(bracket)).kind in _NEEDS_A_BRACKET or bracket.kind == "scripted"


def is_called(reader: GuessingReader, symbol: Scripted, bracket: Phrase) -> bool:
    """Whether the bracket after a symbol holds its arguments, and is no factor."""
    if not is_bracket(bracket, "([{") or any(s.text in {"⊤", "T"} for s in symbol.above):
        return False
    if takes_arguments(list(bracket.tokens())):
        return True
    stem, group, family = symbol.stem, bracket_of(bracket), customs.family(symbol)
    hint, letter = reader.guess.hint(family), customs.letter_of(stem)
    is_extreme = stem in "λσ" and any(script.text in {"min", "max"} for script in symbol.below)
    is_operator = customs.is_word(stem) or letters.plain(stem) in "1𝟙𝕀" or is_extreme
    if is_operator and inside(group).kind != "sum":
        return True
    if hint.role != "value" and (is_operator or letter in customs.ORDERS_OF_GROWTH):
        return True
    if group.parts[0].text != "(" or hint.rank == 2:
        return hint.role == "function" and hint.rank < 2
    if hint.role == "both" and could_be_a_factor(bracket) and letter not in customs.FUNCTIONS:
        problem = f"The paper has {family} as a function and as a value."
        raise symbol.phrase.through(bracket).error(problem)
    if hint.role:
        return hint.role != "value"
    return letter not in customs.PARAMETERS | customs.MATRICES


def call(reader: GuessingReader, symbol: Scripted, bracket: Phrase) -> Node:
    stem, group = symbol.stem, bracket_of(bracket)
    span = symbol.phrase.through(group)
    is_growth = stem[0] in "O𝒪o" or inside(group).kind != "NAME" or inside(group).text in "nNT"
    if customs.letter_of(stem) in customs.ORDERS_OF_GROWTH and is_growth and not symbol.below:
        raise span.error("An order of growth has no value.")
    if symbol.name in ON_MATRICES:
        return reader.or_unknown(lambda: CALLS[symbol.name](_argument(reader, group)), span, stem)
    family = customs.family(symbol)
    return reader.or_unknown(lambda: _applied(reader, symbol, group, "apply"), span, family)


def _argument(reader: GuessingReader, group: Phrase) -> Node:
    if group.parts[1].parts[1:]:
        raise group.error("An abstract function takes one argument.")
    return algebra.settled(reader.read(group.parts[1].parts[0]))


def _applied(reader: GuessingReader, symbol: Scripted, group: Phrase, op: str) -> Node | None:
    """Under a mean a function may itself be random, so its values are kept whole."""
    guess = reader.guess
    if guess.mean is not None or any(map(customs.is_operation, symbol.above)):
        return None
    point, family = _argument(reader, group), customs.family(symbol)
    if point.shape or op != "apply":
        guess.on_vectors.add(family)
    algebra.require(point, int(family in guess.on_vectors))
    function = reader.atoms.function(symbol, point.shape)
    return None if function is None else make(op, function, point)


def gradient(reader: GuessingReader, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
    head = taken_apart(later[0]) if later else symbol
    if len(later) < 2 or head.base.kind != "NAME" or not is_bracket(later[1]):
        return _named_gradient(reader, symbol, later), 0
    order, group = "".join(script.text for script in symbol.above), bracket_of(later[1])
    is_plain = letters.plain(symbol.stem) == "∇" and not symbol.below and order in {"", "2"}
    is_entry = symbol.stem == "∂" or any(set(s.text) <= set("ijlm") for s in symbol.below)
    kind = symbol._replace(above=()).name + order.strip("⊤T") + head.stem
    reader.guess.ranks.setdefault(kind + "()", 0 if is_entry else 1 + (order == "2"))

    def read() -> Node | None:
        return _applied(reader, head, group, "hessian" if order else "grad") if is_plain else None

    value = reader.or_unknown(read, symbol.phrase.through(group), kind)
    value = algebra.transposed(value) if order in {"⊤", "T"} else value
    return reader.after_call(value, later[1], later[2:]), 2


def _named_gradient(reader: GuessingReader, symbol: Scripted, later: Sequence[Phrase]) -> Node:
    """∇ₜ is a name for the gradient at step t, unless a function follows it."""
    own = tuple(script for script in symbol.above if not customs.is_operation(script))
    if not symbol.below or (later and own == symbol.above):
        raise symbol.phrase.error("A gradient is read only at a point, as in \\nabla f(x).")
    value = algebra.require(reader.atoms.symbol(symbol._replace(above=own)), 1)
    return reader.raised(value, symbol.above[len(own) :], later)


def mean(reader: GuessingReader, symbol: Scripted, later: Sequence[Phrase]) -> Node:
    """The first kind of mean in a link is read as one. Any other kind is kept whole."""
    body, condition = split_mean(symbol._replace(above=()), later)
    pieces = [piece for script in (*symbol.below, *symbol.above) for piece in script.pieces]
    pieces += ["|", *letters.spelling(condition.typed)] if condition else []
    kind = None if any(piece in reader.bound for piece in pieces) else "".join(pieces)
    if reader.guess.mean is None:
        reader.guess.mean = kind

    def read() -> Node | None:
        if kind is None or reader.guess.mean != kind:
            return None
        with reader.atoms.under_a_mean():
            subject = reader.event(body) if symbol.stem == "ℙ" else reader.read(body.parts[0])
        return make(MEANS[symbol.stem], OUTCOME, CHANCE, algebra.settled(subject))

    value = reader.or_unknown(read, symbol.phrase.through(bracket_of(later[0])))
    return reader.after_call(value, later[0], later[1:])
