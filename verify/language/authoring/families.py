"""An author's own families of functions and operators, for trials to draw from."""

from collections.abc import Sequence

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.claims import UserFamily
from verify.language.errors import StatementError
from verify.language.node import Node
from verify.language.operators import Sort
from verify.language.shapes import describe


def family(
    abstract: Expression,
    formula: Expression,
    *,
    given: Expression | Sequence[Expression] = (),
    ensures: Expression | Sequence[Expression] = (),
) -> UserFamily:
    """Let trials draw `formula`, from `define`, for an abstract function or operator.

    Variables of the formula that the claim lacks are its parameters, and `given` restricts them.
    `ensures` lists hypotheses of the claim that the formula then meets. That is taken on the
    author's word, after being tested, and a refutation that rests on it says so.
    """
    variable, definition = unwrap(abstract), unwrap(formula)
    if variable.domain not in {"differentiable", "operator"}:
        raise StatementError(
            f"a family stands for a name from function() or operator(), not {describe(variable)}."
        )
    if definition.op != "lambda":
        raise StatementError(f"a family's formula comes from define(), not {describe(definition)}.")
    if (definition.inputs, definition.shape) != (variable.inputs, variable.shape):
        raise StatementError(f"{definition} and {variable} do not map between the same spaces.")
    conditions = _propositions(given)
    for part in (definition, *conditions):
        for other in part.free:
            if other.sort not in {Sort.VALUE, Sort.SEQUENCE}:
                raise StatementError(f"the family {definition} cannot depend on {describe(other)}.")
    return UserFamily(variable, definition, conditions, _propositions(ensures))


def _propositions(items: Expression | Sequence[Expression]) -> tuple[Node, ...]:
    nodes = tuple(map(unwrap, items if isinstance(items, list | tuple) else [items]))
    for node in nodes:
        if node.sort is not Sort.TRUTH:
            raise StatementError(f"{describe(node)} is not a proposition, such as x <= y.")
    return nodes
