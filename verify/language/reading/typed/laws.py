"""The z ∼ 𝒩(0, σ²) under a mean."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.language.authoring import randomness
from verify.language.authoring.expressions import Expression
from verify.language.operators.leaves import ONE, ZERO
from verify.language.reading.ambiguities import check_partners
from verify.language.reading.source import Phrase
from verify.language.reading.terms import listed
from verify.language.reading.typed import algebra
from verify.language.reading.typed.binders import counted_set, plain_name
from verify.language.reading.typed.scripts import bracket_of, taken_apart
from verify.language.reading.typed.variables import Bound, own_variable
from verify.language.syntax.node import Node, make, number
from verify.language.syntax.record import Sort

if TYPE_CHECKING:
    from verify.language.reading.typed.declared import DeclaredReader

_LAWS = (
    "A law is a declared one, \\mathcal{N}(0, s^2), or \\mathrm{Unif} on [-a, a], "
    "\\{-a, a\\} or \\{0, \\dots, n-1\\}."
)


def drawn(reader: DeclaredReader, conditions: Phrase) -> tuple[Bound, Node]:
    """The variable, and the law of each of its entries."""
    parts = conditions.parts
    name = plain_name(parts[0])
    if not name or len(parts) != 3:
        raise conditions.error("Write one variable and its law, as in z \\sim \\mathcal{N}(0, 1).")
    written = parts[2].parts if parts[2].kind == "row" else (parts[2],)
    sizes = [reader.script(script) for script in taken_apart(written[-1]).above]
    law, is_isotropic = _law(reader, written)
    if law.op == "choice" and not sizes:
        return Bound(name, own_variable(reader, name, "index")), law
    declared = reader.declarations.whole(name)
    if not sizes and (is_isotropic or law.op == "variable") and declared is not None:
        sizes = list(declared.shape)
    if (is_isotropic and len(sizes) != 1) or (declared and list(declared.shape) != sizes):
        raise conditions.error(f"Declare {name} with the shape that this law gives it.")
    return Bound(name, own_variable(reader, name, "real", *sizes)), law


def _law(reader: DeclaredReader, written: tuple[Phrase, ...]) -> tuple[Node, bool]:
    """With whether it is that of a vector, as 𝒩(0, I) is."""
    head, whole = taken_apart(written[0]), written[0].through(written[-1])
    found = None if written[1:] else reader.look_up(head)
    if found and not found.below and isinstance(found.meaning, Node) and found.has_sort(Sort.LAW):
        return found.meaning, False
    group = bracket_of(written[-1])
    if len(written) != 2 or group.kind != "group" or head.below or head.above:
        raise whole.error(_LAWS)
    check_partners(group)
    opening, is_uniform = group.parts[0].text, head.stem in {"Unif", "Uniform", "𝒰"}
    if is_uniform and (ends := counted_set(reader, group)) and ends[0] is ZERO:
        last = ends[1]
        count = (
            last.args[0] if last.op == "sub" and last.args[1] is ONE else algebra.shifted(last, -1)
        )
        return randomness.choice(Expression(count)).node, False
    if len(items := listed(group)) != 2:
        raise whole.error(_LAWS)
    first, second = map(reader.read, items)
    if is_uniform and first in (algebra.negative(second), -second):
        law = randomness.rademacher if opening == r"\{" else randomness.uniform
        return law(Expression(second)).node, False
    if head.stem in {"𝒩", "N"} and opening == "(" and first is ZERO:
        scale = algebra.scale_of_identity(second)
        return randomness.gaussian(Expression(_root(scale or second))).node, scale is not None
    raise whole.error(_LAWS)


def _root(variance: Node) -> Node:
    if algebra.require(variance, 0).op == "pow" and variance.args[1] is number(2):
        return variance.args[0]
    return variance if variance is ONE else make("sqrt", variance)
