"""Two kinds of operator whose records have several fields in common."""

from collections.abc import Callable, Iterable

from verify.language.analysis.conditions import Condition, where_its_meaning_is
from verify.language.analysis.continuity import may_jump
from verify.language.analysis.definitions import primitive
from verify.language.analysis.gradient import no_derivative
from verify.language.analysis.signs import Signs, any_sign
from verify.language.syntax.node import Node
from verify.language.syntax.notation import Notation
from verify.language.syntax.record import Signature, declare


def derived(
    name: str,
    signature: Signature,
    formula: Callable[..., Node],
    signs: Callable[[Node], Signs],
    notation: Notation,
) -> None:
    """A formula in its arguments. Its domain, derivative and continuity are the formula's."""
    by_formula = (lambda node: formula(*node.args), where_its_meaning_is)
    declare(name, signature, *by_formula, signs, no_derivative, may_jump, notation)


def opaque(
    name: str,
    signature: Signature,
    domain: Callable[[Node], Iterable[Condition]],
    notation: Notation,
    signs: Callable[[Node], Signs] = any_sign,
    meaning: Callable[[Node], Node | None] = primitive,
) -> None:
    """An operator that claims no derivative and no continuity, such as one that gives no number."""
    declare(name, signature, meaning, domain, signs, no_derivative, may_jump, notation)
