"""An author's own families of functions and operators, for trials to draw from."""

from collections.abc import Sequence

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.syntax.node import Node
from verify.language.user_family import UserFamily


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
    return UserFamily(unwrap(abstract), unwrap(formula), _trees(given), _trees(ensures))


def _trees(items: Expression | Sequence[Expression]) -> tuple[Node, ...]:
    return tuple(map(unwrap, items if isinstance(items, list | tuple) else [items]))
