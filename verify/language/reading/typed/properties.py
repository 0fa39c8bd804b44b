"""Statements in words, such as `f is L-smooth`, and limits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.language.authoring import properties
from verify.language.authoring.expressions import Expression
from verify.language.authoring.quantifiers import converges
from verify.language.reading.source import Phrase
from verify.language.reading.syntax import parse
from verify.language.reading.typed import algebra, norms
from verify.language.reading.typed.reach import outermost
from verify.language.reading.typed.variables import Bound, own_variable
from verify.language.syntax.node import Node

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

WORDS = frozenset({"PROPERTY", "MANNER", "LIMIT"})
# Each with the words that may follow it, and `relative to` as a part of its name.
_PROPERTIES: dict[str, tuple[Callable[..., Expression], str]] = {
    "convex": (properties.convex, "on"),
    "quadratic": (properties.quadratic, ""),
    "monotone": (properties.monotone, ""),
    "smooth": (properties.smooth, "constant in on"),
    "strongly convex": (properties.strongly_convex, "constant in on"),
    "Lipschitz": (properties.lipschitz, "constant in on"),
    "strongly monotone": (properties.monotone, "constant"),
    "cocoercive": (properties.cocoercive, "constant"),
    "smooth relative": (properties.relatively_smooth, "constant relative on"),
    "strongly convex relative": (properties.relatively_strongly_convex, "constant relative on"),
    "minimises": (properties.minimises, "constant on"),
}


def read(reader: DeclaredReader, tokens: Sequence[Phrase]) -> Node:
    cuts = [k for k in outermost(tokens, 0, len(tokens)) if tokens[k].kind in WORDS]
    if any(tokens[k].kind == "LIMIT" for k in cuts):
        return _limit(reader, tokens, cuts)
    word, whole = tokens[cuts[0]], tokens[0].through(tokens[-1])
    said: dict[str, Phrase] = {}
    for start, end in pairwise([*cuts, len(tokens)]):
        key = "constant" if start == cuts[0] else tokens[start].text.removesuffix(" to")
        if key in said or (start > cuts[0] and tokens[start].kind != "MANNER"):
            raise tokens[start].error("State one property at a time.")
        if end > start + 1 or key not in {"constant", ""}:
            said[key] = _one(tokens[start + 1 : end], whole)
    name = word.text.replace("minimizes", "minimises") + " relative" * ("relative" in said)
    function, allowed = _PROPERTIES.get(name, (None, ""))
    fits = set(said) <= set(allowed.split()) and ("constant" in said) == ("constant" in allowed)
    if function is None or not fits:
        raise whole.error("Write a property as in f \\text{ is } L\\text{-smooth}.")
    subject = reader.read(_one(tokens[: cuts[0]], whole))
    arguments = [
        subject,
        *(reader.read(said[key]) for key in ("constant", "relative") if key in said),
    ]
    if "in" in said and subject.inputs:
        arguments.append(norms.named(reader, said["in"], subject.inputs[0]))
    elif "in" in allowed.split() and reader.has_abstract_norm:
        raise whole.error("Say in which norm, as in \\text{ in } \\|\\cdot\\|_2.")
    region = {"on": Expression(reader.operand(said["on"]))} if "on" in said else {}
    return function(*map(Expression, arguments), **region).node


def _one(tokens: Sequence[Phrase], whole: Phrase) -> Phrase:
    kept = list(tokens)
    while kept and kept[-1].text in {",", ";"}:
        kept.pop()
    if not kept or (phrase := parse(kept)).parts[1:]:
        raise whole.error("One value must stand on each side of its words.")
    return phrase.parts[0]


def _limit(reader: DeclaredReader, tokens: Sequence[Phrase], cuts: Sequence[int]) -> Node:
    """lim aₜ = b, or aₜ → b as t → ∞."""
    whole = tokens[0].through(tokens[-1])
    signs = [k for k in outermost(tokens, 0, len(tokens)) if tokens[k].kind == "RELATION"]
    if list(cuts) == [0] and [tokens[k].text for k in signs] == ["eq"]:
        word, term, limit = tokens[0], tokens[1 : signs[0]], tokens[signs[0] + 1 :]
    elif cuts[1:] == [len(tokens) - 1] and tokens[cuts[0]].text in {"to", "rightarrow"}:
        word, term, limit = tokens[-1], tokens[: cuts[0]], tokens[cuts[0] + 1 : -1]
    else:
        raise whole.error("Write a limit as \\lim_{t \\to \\infty} a_t = b.")
    name = word.held.text if word.held else ""
    declared = reader.declarations.whole(name)
    if declared is not None and not declared.whole:
        raise word.error(f"Only a limit over an index is read, and {name} is not declared one.")
    index = own_variable(reader, name, "index")
    with reader.ranging([Bound(name, index)]):
        value, end = (algebra.settled(reader.read(_one(side, whole))) for side in (term, limit))
    return converges(*map(Expression, (index, value, end))).node
