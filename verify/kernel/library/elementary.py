"""Defining facts and bounds for the elementary functions of a real variable."""

from verify.kernel.library.fact import fact
from verify.language.authoring.declarations import integers, reals
from verify.language.authoring.mathematics import ceil, floor, maximum, minimum

x, y = reals("x y")
j, k = integers("j k")

_DEFINITION = "the definition"

FACTS = {
    "integer_gap": fact(j + 1 <= k, given=j < k, source="no integer lies between j and j + 1"),
    "floor_bounds": fact(floor(x) <= x, x < floor(x) + 1, source=_DEFINITION),
    "ceil_bounds": fact(x <= ceil(x), ceil(x) < x + 1, source=_DEFINITION),
    "abs_bounds": fact(x <= abs(x), -x <= abs(x), source=_DEFINITION),
    "min_bounds": fact(minimum(x, y) <= x, minimum(x, y) <= y, source=_DEFINITION),
    "max_bounds": fact(x <= maximum(x, y), y <= maximum(x, y), source=_DEFINITION),
}
