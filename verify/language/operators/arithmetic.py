"""Arithmetic, entry by entry. A scalar is repeated to fit a vector."""

from collections.abc import Callable, Iterable

from verify.language.analysis import signs
from verify.language.analysis.conditions import Condition, Where, everywhere, needs, optional
from verify.language.analysis.continuity import continuous
from verify.language.analysis.definitions import primitive, unfolded
from verify.language.analysis.gradient import Edge, of_product, passed, scaled
from verify.language.analysis.signs import NEGATIVE, NONNEGATIVE, POSITIVE, Signs, signs_of
from verify.language.operators.leaves import ONE, TRUE, ZERO
from verify.language.syntax import notation
from verify.language.syntax.node import Node, Shape, equal, make, number
from verify.language.syntax.notation import ATOM, POWER, PRODUCT, SUM, Notation, call, infix
from verify.language.syntax.record import Signature, Type, declare
from verify.language.syntax.shapes import misfit, takes, value

ARITHMETIC = frozenset({"add", "sub", "mul", "div", "pow", "min", "max"})
COMPARE = "compare {0} with {1}"


def common_shape(action: str, left: Node, right: Node, matrices: str) -> Shape:
    """`matrices` says where one may stand: "both" sides at once, "left" or "right" of a scalar."""
    if len(left.shape) < 2 and len(right.shape) < 2:
        fits = left.shape == right.shape or not left.shape or not right.shape
    elif left.shape and right.shape:
        fits = left.shape == right.shape and "both" in matrices
    else:
        fits = ("left" if left.shape else "right") in matrices
    if not fits:
        is_product = "right" in matrices and len(left.shape) == 2
        raise misfit(action, left, right, " For a matrix product write @." if is_product else "")
    return left.shape or right.shape


def _binary(action: str, matrices: str, keeps_whole: Callable[[Node], bool]) -> Signature:
    def gives(left: Node, right: Node) -> Type:
        whole = left.whole and right.whole and keeps_whole(right)
        return value(common_shape(action, left, right, matrices), whole)

    return takes("value value", gives, "arithmetic", entrywise=True)


declare(
    "neg",
    signature=takes("value", lambda x: value(x.shape, x.whole), entrywise=True),
    meaning=primitive,
    domain=everywhere,
    signs=lambda node: signs.product_signs([NEGATIVE, signs_of(node.args[0])]),
    derivative=lambda node, _: [(node.args[0], Node.__neg__)],
    continuity=continuous,
    notation=Notation(lambda write, n: ("-" + write(*n.args, level=POWER), notation.NEGATION)),
)
declare(
    "add",
    signature=_binary("add {0} and {1}", "both", lambda _: True),
    meaning=primitive,
    domain=everywhere,
    signs=lambda node: signs.sum_signs(map(signs_of, node.args)),
    derivative=lambda node, _: map(passed, node.args),
    continuity=continuous,
    notation=infix(" + ", SUM),
)
declare(
    "sub",
    signature=_binary("subtract {1} from {0}", "both", lambda _: True),
    meaning=primitive,
    domain=everywhere,
    signs=lambda node: signs.sum_signs([signs_of(node.args[0]), signs_of(-node.args[1])]),
    derivative=lambda node, _: [passed(node.args[0]), (node.args[1], Node.__neg__)],
    continuity=continuous,
    notation=infix(" - ", SUM),
)


def _product_signs(node: Node) -> Signs:
    if node.args[0] is node.args[1]:
        return signs.power_signs(signs_of(node.args[0]), 2)
    return signs.product_signs(map(signs_of, node.args))


def _quotient_edges(node: Node, _: Node) -> list[Edge]:
    above, below = node.args
    return [(above, lambda adjoint: adjoint / below), scaled(below, -(node / below))]


declare(
    "mul",
    signature=_binary("multiply {0} by {1}", "left right", lambda _: True),
    meaning=primitive,
    domain=everywhere,
    signs=_product_signs,
    derivative=of_product,
    continuity=continuous,
    notation=infix("*", PRODUCT),
)
declare(
    "div",
    signature=_binary("divide {0} by {1}", "left", lambda _: False),
    meaning=primitive,
    domain=Where(lambda _, below: needs("ne", below)),
    signs=lambda node: signs.product_signs(map(signs_of, node.args)),
    derivative=_quotient_edges,
    continuity=continuous,
    notation=infix("/", PRODUCT),
)


def _extremum(name: str, pick: Callable[[int, int], int]) -> None:
    def possible(node: Node) -> Signs:
        left, right = map(signs_of, node.args)
        return frozenset(pick(a, b) for a in left for b in right)

    def edges(node: Node, _: Node) -> list[Edge]:
        left, right = node.args
        gap = left - right if pick is max else right - left
        return [scaled(left, (1 + gap / abs(gap)) / 2), scaled(right, (1 - gap / abs(gap)) / 2)]

    signature = _binary(COMPARE, "", lambda _: True)
    declare(name, signature, primitive, everywhere, possible, edges, continuous, call())


_extremum("min", min)
_extremum("max", max)


def _is_natural(exponent: Node) -> bool:
    return exponent.domain == "index" or (exponent.op == "number" and exponent.data >= 0)


def _power_domain(base: Node, exponent: Node) -> Iterable[Condition]:
    """Defined for x > 0, for x = 0 with y >= 0 (0 ** 0 is 1), and for x < 0 with y whole."""
    natural = signs_of(exponent) <= NONNEGATIVE
    if exponent.whole and natural:
        return ()
    if exponent.op == "number":
        return needs("ne" if exponent.whole else "ge" if natural else "gt", base)
    if not needs("ge" if natural else "gt", base):
        return ()
    if base.shape or exponent.shape:
        return optional(needs("gt", base))
    whole = TRUE if exponent.whole else equal(make("floor", exponent), exponent)
    at_zero = make("and", equal(base, 0), exponent >= 0)
    otherwise = make("or", at_zero, make("and", base < 0, whole))
    return (Condition(make("or", base > 0, otherwise), True),)


def _power_signs(node: Node) -> Signs:
    base, exponent = signs_of(node.args[0]), node.args[1]
    if exponent.op == "number":
        return signs.power_signs(base, exponent.data.numerator if exponent.whole else 2)
    return base | POSITIVE if base <= NONNEGATIVE else signs.ANY


def _power_edges(node: Node, _: Node) -> list[Edge]:
    base, exponent = node.args
    if exponent.op != "number":
        in_base = scaled(base, exponent * base ** (exponent - 1))
        return [in_base, scaled(exponent, node * make("log", base))]
    p, core = exponent.data, unfolded(base)
    lowered = base if p == 2 else base ** number(p - 1)
    # A power above 1 smooths a kink, which the plain chain rule would stop at.
    if core.op == "sqrt" and p >= 2:
        return [scaled(core.args[0], ONE if p == 2 else number(p / 2) * base ** number(p - 2))]
    if core.op == "abs" and p > 1:
        (inside,) = core.args
        return [scaled(inside, exponent * (inside if p == 2 else make("sign", inside) * lowered))]
    if core.op == "max" and ZERO in core.args and p > 1:
        return [scaled(core.args[core.args[0] is ZERO], exponent * lowered)]
    return [scaled(base, exponent * lowered)]


def _power_continuity(node: Node, variable: Node) -> tuple[Node, ...] | None:
    """x ** y jumps at x = y = 0."""
    base, exponent = node.args
    return None if variable in exponent.free and signs_of(base) != POSITIVE else node.args


declare(
    "pow",
    signature=_binary("raise {0} to the power {1}", "", _is_natural),
    meaning=primitive,
    domain=Where(_power_domain),
    signs=_power_signs,
    derivative=_power_edges,
    continuity=_power_continuity,
    notation=Notation(lambda write, n: ("^".join(write(a, level=ATOM) for a in n.args), POWER)),
)
