"""A known sign of a normal form."""

from dataclasses import dataclass

from verify.kernel.logic import gap, head
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, Signs
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, make

_RELATIONS = {POSITIVE: "gt", NONNEGATIVE: "ge", NOUGHT: "eq", NONZERO: "ne"}


@dataclass(frozen=True, eq=False)
class Constraint:
    """`form` is > 0, >= 0, == 0 or != 0. Where no `fact` says so, it is evident."""

    form: Ratio
    signs: Signs
    fact: Node | None = None

    @classmethod
    def of(cls, algebra: Algebra, fact: Node) -> "Constraint":
        difference, allowed = gap(head(fact))
        return cls(algebra.form(difference), allowed, head(fact))

    @property
    def is_strict(self) -> bool:
        return self.signs == POSITIVE

    @property
    def is_inequality(self) -> bool:
        return self.signs in (POSITIVE, NONNEGATIVE)

    def canonical(self, algebra: Algebra) -> Node:
        """The proposition, written with the form's own atoms."""
        return relation(algebra, self.form, self.signs)


def relation(algebra: Algebra, form: Ratio, signs: Signs) -> Node:
    return make(_RELATIONS[signs], algebra.node(form), ZERO)


def order(strict: bool) -> Signs:
    return POSITIVE if strict else NONNEGATIVE
