"""Notations that need no declaration: ∇, 𝔼, tr, prox, a projection, I and the like."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.language.authoring import mathematics
from verify.language.authoring.combinations import is_real_function
from verify.language.authoring.expressions import Expression
from verify.language.authoring.sets import diameter, project
from verify.language.errors import StatementError
from verify.language.operators.leaves import ONE, PI, ZERO
from verify.language.reading.ambiguities import inside
from verify.language.reading.names import EULER
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, letters, means, norms
from verify.language.reading.typed.declarations import Found
from verify.language.reading.typed.scripts import (
    Script,
    Scripted,
    bracket_of,
    is_bracket,
    taken_apart,
)
from verify.language.reading.typed.terms import Factor
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import class_of

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader


def _unary(op: str, rank: int) -> Callable[[Node], Node]:
    return lambda value: make(op, algebra.require(value, rank))


def _lifted(function: Callable[..., Expression]) -> Callable[..., Node]:
    return lambda *values: function(*map(Expression, values)).node


def _norm(value: Node, order: Node | None = None) -> Node:
    return mathematics.norm(Expression(value), 2 if order is None else Expression(order)).node


# By their printed names, and by those in a statement's plain text, which can be given back.
CALLS: dict[str, Callable[..., Node]] = {
    **dict.fromkeys(["tr", "Tr", "trace", "Trace"], _unary("trace", 2)),
    **dict.fromkeys(["diag", "Diag", "diagonal"], _unary("diagonal", 1)),
    **dict.fromkeys(["λ_max", "greatest_eigenvalue"], _unary("greatest_eigenvalue", 2)),
    **dict.fromkeys(["λ_min", "least_eigenvalue"], _unary("least_eigenvalue", 2)),
    **dict.fromkeys(["binom", "binomial"], _lifted(mathematics.binomial)),
    **{op: _unary(op, 2) for op in ("det", "inverse", "operator_norm", "frobenius_norm")},
    **{
        op: lambda *args, op=op: make(op, *args)
        for op in ("outer", "identity", "basis", "xlogy", "factorial")
    },
    "total": _unary("total", 1),
    **dict.fromkeys(["inner", "dot"], _lifted(mathematics.inner)),
    "ones": _lifted(mathematics.ones),
    "zeros": _lifted(mathematics.zeros),
    "norm": _norm,
    "diam": _lifted(diameter),
}
_PROJECTIONS = {"proj", "Proj", "Π", "P", "𝒫", "π"}


def read(
    reader: DeclaredReader, symbol: Scripted, later: Sequence[Phrase], found: Found | None
) -> Factor | None:
    """None if it is no such notation. What the author declares comes first."""
    stem, below, above = symbol.stem, symbol.below, symbol.above
    is_called = bool(later) and is_bracket(later[0], "([{")
    if stem == "𝔼" or (stem in means.MEANS and found is None):
        return means.mean(reader, symbol, later)
    if found is not None and not (found.below and is_called):
        return None
    if stem in letters.INDICATORS and (indicator := _indicator(reader, symbol, later)):
        return indicator
    if stem in "∇∂":
        return _gradient(reader, symbol, later)
    if is_called and not above and (value := _call(reader, symbol, later[0])) is not None:
        return reader.after_call(value, later[0], later[1:]), 1
    if (
        found is None
        and stem in {"det", "tr", "Tr"}
        and len(later) == 1
        and not below
        and not above
    ):
        return CALLS[stem](reader.read(later[0])), 1
    constant = None if found is not None else _constant(reader, stem, below, above)
    if constant is None:
        return None
    rest = [script for script in above if not (stem == "𝐞" and script.text.startswith("("))]
    return reader.raised(constant, rest, later), 0


def _indicator(reader: DeclaredReader, symbol: Scripted, later: Sequence[Phrase]) -> Factor | None:
    """With its event below it or in a bracket. 𝟏 with no event is a vector of ones."""
    used = int(not symbol.below and bool(later) and is_bracket(later[0], "([{"))
    if symbol.above or not (used or symbol.below):
        return None
    if used:
        event = bracket_of(later[0]).parts[1]
    else:
        event = reader.phrase_in(symbol.phrase.source, symbol.below[0].token.held)
    if not any(token.kind in {"RELATION", "CASES"} for token in event.tokens()):
        return None
    value = make("where", reader.event(event), ONE, ZERO)
    return reader.after_call(value, later[0], later[1:]) if used else value, used


def _call(reader: DeclaredReader, symbol: Scripted, bracket: Phrase) -> Node | None:
    stem, below = symbol.stem, symbol.below
    last = bracket_of(bracket).parts[1].parts[1:]
    if stem == "norm" and not below and [part.text for part in last] == [",", "∞"]:
        return mathematics.norm(
            Expression(reader.read(bracket_of(bracket).parts[1].parts[0])), math.inf
        ).node
    if stem == "diam" and len(below) == 1 and (region := only(reader, bracket)).inputs:
        written = reader.phrase_in(bracket.source, below[0].held).parts[0]
        return _lifted(diameter)(region, norms.named(reader, written, region.inputs[0]))
    function = CALLS.get("_".join([stem, *(script.text for script in below)]))
    if function is not None:
        try:
            return function(*reader.arguments(bracket))
        except TypeError as error:
            raise bracket.error(f"{stem} does not take these arguments.") from error
    if len(below) != 1 or stem not in {*_PROJECTIONS, "D", "prox", "Prox", "J"}:
        return None
    step, owner = _scaled(reader, below[0])
    if stem in _PROJECTIONS and owner.sort is Sort.SET and step is ONE:
        return _lifted(project)(owner, only(reader, bracket))
    if stem == "D" and is_real_function(owner) and step is ONE:
        return make("bregman", owner, *reader.arguments(bracket))
    if stem.lower() == "prox":
        return make("prox", owner, step, only(reader, bracket))
    return make("resolvent", owner, step, only(reader, bracket)) if stem == "J" else None


def inverted(reader: DeclaredReader, row: Sequence[Phrase]) -> Factor | None:
    """(∇ψ)⁻¹(x), and the resolvent (I + ηA)⁻¹(x)."""
    base, below, above, _ = taken_apart(row[0])
    if (
        below
        or [script.text for script in above] != ["-1"]
        or not row[1:]
        or not is_bracket(row[1])
    ):
        return None
    held = inside(base)
    if held.kind == "row" and held.parts[0].text == "∇" and len(held.parts) == 2:
        value = make("inverse_gradient", function_of(reader, held.parts[1]), only(reader, row[1]))
    elif held.kind == "sum" and _starts_from_identity(held):
        step, last = _front_and_last(reader, held.parts[2])
        found = reader.look_up(taken_apart(last)) if last.kind == "NAME" else None
        if not found or not found.has_sort(Sort.RELATION):
            return None
        value = make("resolvent", reader.read(last), step(), only(reader, row[1]))
    else:
        return None
    return reader.after_call(value, row[1], row[2:]), 2


def _starts_from_identity(total: Phrase) -> bool:
    return [letters.plain(part.text or "?") for part in total.parts[:-1]] in (
        ["I", "+"],
        ["Id", "+"],
    )


def only(reader: DeclaredReader, bracket: Phrase) -> Node:
    point, *others = reader.arguments(bracket)
    if others:
        raise bracket.error("This takes one argument.")
    return point


def _scaled(reader: DeclaredReader, script: Script) -> tuple[Node, Node]:
    """The η and the h of ηh."""
    phrase = reader.phrase_in(script.token.source, script.held).parts[0]
    signs = [part.text for part in phrase.parts[1::2]] if phrase.kind == "product" else []
    if signs == ["/"] and phrase.parts[2].kind != "row":
        step, last = _front_and_last(reader, phrase.parts[0])
        return algebra.quotient(step(), reader.read(phrase.parts[2])), reader.read(last)
    step, last = _front_and_last(reader, phrase)
    return step(), reader.read(last)


def _front_and_last(reader: DeclaredReader, phrase: Phrase) -> tuple[Callable[[], Node], Phrase]:
    """The last factor, and a way to read those before it once they are known to be a step."""
    if phrase.kind == "product" and phrase.parts[-2].text == "*" and phrase.parts[-1].kind == "row":
        *front, last = phrase.parts[-1].parts
        parts = (*phrase.parts[:-1], replace(phrase.parts[-1], parts=tuple(front)))
    elif phrase.kind == "row":
        parts, last = phrase.parts[:-1], phrase.parts[-1]
    else:
        return lambda: ONE, phrase
    return lambda: reader.operand(replace(phrase, parts=parts)), last


def _constant(
    reader: DeclaredReader, stem: str, below: Sequence[Script], above: Sequence[Script]
) -> Node | None:
    if stem in {"e", "π"} and not below:
        return EULER if stem == "e" else PI
    plain = letters.plain(stem)
    if (plain not in {"I", "Id", "0", "1", "Δ"} and stem != "𝐞") or len(below) > 1:
        return None
    size = reader.script(below[0]) if below else None
    if plain in {"I", "Id"}:
        return algebra.unit() if size is None else make("identity", size)
    if plain == "Δ":
        return make("simplex", size) if size is not None and size.domain == "dimension" else None
    lengths = {node.shape[0] for node in reader.declarations.nodes() if node.shape}
    if stem == "𝐞" and size is not None:
        lengths = {reader.script(s) for s in above if s.text.startswith("(")} or lengths
    elif size is not None:
        lengths = {size}
    if plain == "0" and size is None:
        return ZERO
    if len(lengths) != 1:
        raise StatementError(
            f"nothing says how long {stem} is. Write its length as in \\mathbf{{1}}_d."
        )
    (length,) = lengths
    if stem == "𝐞":
        return (
            None
            if size is None
            else make("basis", reader.position(algebra.integer(size), length), length)
        )
    return make("fill", int(plain), length)


def derivative(op: str, function: Node, arguments: Sequence[Node], *, is_subgradient: bool) -> Node:
    if is_subgradient and class_of(function) == "closed_convex":
        raise StatementError(f"∂{function} is a set. Write g ∈ ∂{function}(x).")
    if op == "grad" and is_subgradient != (class_of(function) == "convex"):
        wanted = "∂ for a subgradient" if not is_subgradient else "∇ for its gradient"
        raise StatementError(f"by the declaration of {function}, write {wanted}.")
    return make(op, function, *arguments)


def function_of(reader: DeclaredReader, phrase: Phrase) -> Node:
    symbol = taken_apart(phrase)
    found = reader.look_up(symbol) if symbol.base.kind == "NAME" else None
    if found is None:
        if symbol.base.kind == "NAME":
            raise reader.declarations.undeclared(symbol)
        raise phrase.error("Name this function with define(...), to take its gradient.")
    function, below, above = reader.resolved(found, symbol)
    if (
        not isinstance(function, Node)
        or function.sort not in {Sort.FUNCTION, Sort.RELATION}
        or below
        or above
    ):
        raise phrase.error(f"{phrase.typed} is not declared a function.")
    return function


def _gradient(reader: DeclaredReader, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
    order = "".join(script.text for script in symbol.above)
    if len(later) < 2 or not is_bracket(later[1]) or order not in {"", "2"} or symbol.below[1:]:
        raise symbol.phrase.error(
            "Write a gradient as \\nabla f(x), and a Hessian as \\nabla^2 f(x)."
        )
    function, arguments = function_of(reader, later[0]), reader.arguments(later[1])
    if symbol.below and not _names_the_argument(reader, symbol.below[0], function, later[1]):
        raise symbol.phrase.error("Only the gradient in a function's one argument is read.")
    is_subgradient = symbol.stem == "∂"
    value = derivative(
        "hessian" if order else "grad", function, arguments, is_subgradient=is_subgradient
    )
    return reader.after_call(value, later[1], later[2:]), 2


def _names_the_argument(
    reader: DeclaredReader, script: Script, function: Node, call: Phrase
) -> bool:
    """∇ₓf(xₜ) is the gradient. ∇ₓf(Ax) needs the chain rule, and ∇ᵢf(x) is one entry."""
    own = reader.bound.get(script.text) or reader.declarations.whole(script.text)
    is_letter = len(script.pieces) == 1 and script.text.isalpha() and script.text not in "ijk"
    if not is_letter or taken_apart(inside(bracket_of(call))).base.kind != "NAME":
        return False
    point = only(reader, call)
    if own is None or own is point:
        return own not in function.free
    return not own.whole and own.shape == point.shape and own not in (*function.free, *point.free)
