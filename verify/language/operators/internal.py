"""Operators that only the numeric engine writes, when it puts a formula for an abstract function.

A map M is a `lambda` between vectors of one length. It stands for the matrix whose columns are its
values at the unit vectors, which is M itself if it is linear.
"""

from verify.language.analysis.conditions import (
    Condition,
    Where,
    conditions,
    everywhere,
    for_each,
    needs,
    optional,
)
from verify.language.analysis.signs import never_negative, same_sign
from verify.language.operators.forms import opaque
from verify.language.operators.leaves import TRUE
from verify.language.operators.outcomes import OF_OUTCOMES
from verify.language.syntax.node import Node
from verify.language.syntax.notation import call
from verify.language.syntax.record import Sort, Type
from verify.language.syntax.shapes import (
    SCALAR,
    expect,
    expect_inputs,
    expect_outside,
    require,
    takes,
    value,
)

INTERNAL = OF_OUTCOMES.union(
    {"largest", "unless_negative", "top_curvature", "stretch", "preimage", "matrix_of", "listed"},
    {"look_up"},
)


def _measure_type(linear_map: Node) -> Type:
    require(linear_map.shape, "a matrix needs a map between vectors.")
    return SCALAR


def _preimage_type(linear_map: Node, image: Node) -> Type:
    expect_inputs(linear_map, image)
    return value(image.shape)


def _listed_type(*parts: Node) -> Type:
    expect("a list of atoms", parts, *["scalar", "scalar"] * max(1, len(parts) // 2))
    return Type(Sort.LAW)


def _look_up_type(*args: Node) -> Type:
    count = len(args) // 2 - 3
    kinds = ["index", "index", *["variable"] * count, "sequence", "scalar", "truth"]
    expect("a look-up", args, *kinds, *["point"] * (count + 1))
    expect_outside(args[: count + 2], *args[count + 6 :])
    return Type(Sort.VALUE, args[count + 5].shape, binds=count + 2)


def _has_inputs(node: Node) -> list[Condition]:
    return [needed for part in node.args[len(node.bound) + 4 :] for needed in conditions(part)]


def _has_columns(linear_map: Node) -> list[Condition]:
    return optional(for_each(linear_map.args[0], TRUE, conditions(linear_map.args[1])))


def _is_solved(node: Node) -> list[Condition]:
    """Only evaluation can show this, as the kernel has no normal form for a preimage."""
    return [*everywhere(node), Condition(node - 1 < node, False)]


opaque("largest", takes("vector", SCALAR), everywhere, call(), signs=same_sign)
# Its argument where that is not negative. Elsewhere not even the lack of a value is known.
_UNLESS_NEGATIVE = Where(lambda slack: optional(needs("ge", slack)))
opaque("unless_negative", takes("point", lambda x: value(x.shape)), _UNLESS_NEGATIVE, call())
# The greatest <Mx, x> / <x, x>, and the greatest |Mx| / |x|.
opaque("top_curvature", takes("rate", _measure_type), Where(_has_columns), call())
opaque("stretch", takes("rate", _measure_type), Where(_has_columns), call(), signs=never_negative)
opaque("matrix_of", takes("rate", lambda m: value(m.shape * 2)), Where(_has_columns), call())
# The law with these atoms, each followed by its probability, which is positive.
opaque("listed", takes(None, _listed_type), everywhere, call())
# The x with Mx = image. Nothing is known of it where M is singular.
opaque("preimage", takes("rate vector", _preimage_type), _is_solved, call())
# Two rows i and j and names for the inputs; a table's points, a cost, a test and a result; and the
# inputs. It is a function of any inputs, known to be the result if row i passes the test at each j.
opaque("look_up", takes(None, _look_up_type), _has_inputs, call())
