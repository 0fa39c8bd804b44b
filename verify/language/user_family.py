"""An author's own formula for an abstract function or operator. Trusted."""

from dataclasses import dataclass

from verify.language.errors import StatementError
from verify.language.statement import Statement, require_proposition
from verify.language.syntax.node import Node
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import describe


def _declared(node: Node) -> str:
    return f"{node}, which is declared {node.domain}" if node.domain else describe(node)


@dataclass(frozen=True, eq=False)
class UserFamily:
    """An author's own formula for an abstract function or operator, to be drawn in trials."""

    stands_for: Node
    formula: Node
    # Wherever the parameters meet `given`, the author says that the formula meets `ensures`.
    given: tuple[Node, ...] = ()
    ensures: tuple[Node, ...] = ()

    def __post_init__(self) -> None:
        variable, formula = self.stands_for, self.formula
        # Any other declaration promises something, such as convexity, that a formula may lack.
        if variable.domain not in {"differentiable", "operator"}:
            raise StatementError(
                "a family stands for a name from function() or operator(), "
                f"not {_declared(variable)}."
            )
        if formula.op != "lambda":
            raise StatementError(
                f"a family's formula comes from define(), not {describe(formula)}."
            )
        if (formula.inputs, formula.shape) != (variable.inputs, variable.shape):
            raise StatementError(f"{formula} and {variable} do not map between the same spaces.")
        for part in self.given + self.ensures:
            require_proposition(part)
        for other in (other for part in (formula, *self.given) for other in part.free):
            if other.sort not in {Sort.VALUE, Sort.SEQUENCE}:
                raise StatementError(f"the family {formula} cannot depend on {describe(other)}.")

    @property
    def name(self) -> str:
        return self.formula.name

    def parameters(self, statement: Statement) -> tuple[Node, ...]:
        """The family's variables that the statement does not have."""
        found = dict.fromkeys(v for part in (self.formula, *self.given) for v in part.free)
        return tuple(v for v in found if v not in statement.variables and v.domain != "dimension")
