"""Which norm a pair of double bars stands for, by its scripts and the declarations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra
from verify.language.reading.typed.declarations import DUAL_NORM, PLAIN_NORM, Meaning
from verify.language.reading.typed.scanner import PLACEHOLDER
from verify.language.reading.typed.scripts import Script
from verify.language.syntax.node import Node, Shape, make, variable, walk
from verify.language.syntax.shapes import is_norm

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader


def read(reader: DeclaredReader, value: Node, kind: Sequence[Script], fence: Phrase) -> Node:
    stars = [script for script in kind if script.text == "*"]
    others = [script for script in kind if script not in stars]
    is_vector = len(value.shape) == 1
    if is_vector and (given := _given(reader, kind)) is not None:
        return given(value) if isinstance(given, Node) else unwrap(given(Expression(value)))
    if is_vector and not others and (stars or reader.has_abstract_norm):
        raise fence.error(
            'Say which norm this is, as in names={r"\\|\\cdot\\|": N}, or give it a subscript.'
        )
    if not value.shape and not others and reader.has_scalar_norms and _is_plain_scalar(value):
        return abs(value)
    is_usual = not stars and not (others and _is_declared(reader, others[0]))
    if is_usual and (usual := reader.usual_norm(value, kind)):
        return usual
    weight = reader.script(others[0]) if len(others) == 1 else None
    if weight is not None and is_norm(weight) and len(stars) <= 1:
        return (make("dual", weight) if stars else weight)(value)
    if weight is not None and weight.shape[1:] and not stars:
        return make("sqrt", make("inner", algebra.require(value, 1), weight @ value))
    raise fence.error("A norm's subscript is a number from 1, ∞, F, op, a matrix or a norm.")


def named(reader: DeclaredReader, phrase: Phrase, shape: Shape) -> Node:
    """The norm that ‖·‖ stands for, with its scripts."""
    point = variable(PLACEHOLDER, "real", *shape)
    with reader.binding({PLACEHOLDER: point}):
        size = reader.read(phrase)
    if size.op != "apply" or size.args[1] is not point or not is_norm(size.args[0]):
        raise phrase.error("Name a norm as in \\|\\cdot\\|_1.")
    return size.args[0]


def _given(reader: DeclaredReader, kind: Sequence[Script]) -> Meaning | None:
    key = PLAIN_NORM + "".join(f"_{script.text}" for script in kind)
    given, plain = reader.declarations.given(key), reader.declarations.given(PLAIN_NORM)
    if given is None and key == DUAL_NORM and isinstance(plain, Node):
        return make("dual", plain)
    return given


def _is_plain_scalar(value: Node) -> bool:
    """In ‖xₜ*‖, a subscript that was read as an entry's position is more likely a step."""
    return not algebra.is_marked(value) and all(node.op != "entry" for node in walk(value))


def _is_declared(reader: DeclaredReader, script: Script) -> bool:
    return script.text in reader.declarations.stems and any(
        node.op == "variable" and node.name == script.text and (node.shape[1:] or is_norm(node))
        for node in reader.declarations.nodes()
    )
