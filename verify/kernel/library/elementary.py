"""Defining facts and bounds for the elementary functions of a real variable.

An equation that is used for rewriting names its argument z, so that it fits any form of that term.
"""

from verify.kernel.library.fact import fact
from verify.language.authoring.declarations import integers, reals
from verify.language.authoring.mathematics import (
    atan,
    ceil,
    cos,
    exp,
    floor,
    log,
    maximum,
    minimum,
    pi,
    sign,
    sin,
    sqrt,
)

x, y, z, p = reals("x y z p")
j, k = integers("j k")

_DEFINITION = "the definition"
_POWER_LAW = "the law of powers for a product"
_ADDITION = "the addition formulas"
_FIRST_ZERO = "π is the first positive zero of the sine"
_TAYLOR = "Taylor's theorem with Lagrange's remainder"

_PIECEWISE = {
    "integer_gap": fact(j + 1 <= k, given=j < k, source="no integer lies between j and j + 1"),
    "floor_bounds": fact(floor(x) <= x, x < floor(x) + 1, source=_DEFINITION),
    "ceil_bounds": fact(x <= ceil(x), ceil(x) < x + 1, source=_DEFINITION),
    "abs_bounds": fact(x <= abs(x), -x <= abs(x), source=_DEFINITION),
    "min_bounds": fact(minimum(x, y) <= x, minimum(x, y) <= y, source=_DEFINITION),
    "max_bounds": fact(x <= maximum(x, y), y <= maximum(x, y), source=_DEFINITION),
    "abs_above": fact(abs(x) == x, given=x >= 0, source=_DEFINITION),
    "abs_below": fact(abs(x) == -x, given=x <= 0, source=_DEFINITION),
    "min_above": fact(minimum(x, y) == y, given=x >= y, source=_DEFINITION),
    "min_below": fact(minimum(x, y) == x, given=x <= y, source=_DEFINITION),
    "max_above": fact(maximum(x, y) == x, given=x >= y, source=_DEFINITION),
    "max_below": fact(maximum(x, y) == y, given=x <= y, source=_DEFINITION),
    "sign_above": fact(sign(x) == 1, given=x > 0, source=_DEFINITION),
    "sign_below": fact(sign(x) == -1, given=x < 0, source=_DEFINITION),
    "sign_of_zero": fact(sign(x) == 0, given=x == 0, source=_DEFINITION),
}

_POWERS = {
    "power_of_positive": fact(x**y == exp(y * log(x)), given=x > 0, source=_DEFINITION),
    "power_of_zero": fact(x**y == 0, given=[x == 0, y > 0], source=_DEFINITION),
    "power_of_negative": fact(
        x**k == cos(pi * k) * exp(k * log(-x)), given=x < 0, source="(-1)ᵏ = cos πk"
    ),
    "zeroth_power": fact(x**y == 1, given=y == 0, source="the convention that 0⁰ = 1"),
    "sqrt_of_product": fact(
        sqrt(z) == sqrt(x) * sqrt(y), given=[z == x * y, x >= 0, y >= 0], source=_POWER_LAW
    ),
    "power_of_product": fact(
        z**p == x**p * y**p, given=[z == x * y, x >= 0, y >= 0, p > 0], source=_POWER_LAW
    ),
    "log_of_product": fact(
        log(z) == log(x) + log(y), given=[z == x * y, x > 0, y > 0], source="the law of logarithms"
    ),
}

_CIRCULAR = {
    "sin_of_sum": fact(
        sin(z) == sin(x) * cos(y) + cos(x) * sin(y), given=z == x + y, source=_ADDITION
    ),
    "cos_of_sum": fact(
        cos(z) == cos(x) * cos(y) - sin(x) * sin(y), given=z == x + y, source=_ADDITION
    ),
    "cos_of_turns": fact(cos(z) == 1, given=z == 2 * pi * k, source="the period is 2π"),
    "cos_of_half_turns": fact(cos(z) ** 2 == 1, given=z == pi * k, source="sin πk = 0"),
    "sin_of_atan": fact(sin(z) == x / sqrt(1 + x**2), given=z == atan(x), source=_DEFINITION),
    "cos_of_atan": fact(cos(z) == 1 / sqrt(1 + x**2), given=z == atan(x), source=_DEFINITION),
    "atan_of_reciprocal": fact(
        atan(x) == pi / 2 - atan(1 / x), given=x > 0, source="the acute angles of a right triangle"
    ),
    "special_angles": fact(
        2 * sin(pi / 6) == 1,
        2 * cos(pi / 6) == sqrt(3),
        2 * sin(pi / 4) == sqrt(2),
        2 * cos(pi / 4) == sqrt(2),
        2 * sin(pi / 3) == sqrt(3),
        2 * cos(pi / 3) == 1,
        source="the diagonal of a square and the height of an equilateral triangle",
    ),
}

_BOUNDS = {
    "exp_increasing": fact(exp(x) < exp(y), given=x < y, source="exp′ = exp > 0"),
    "exp_nondecreasing": fact(exp(x) <= exp(y), given=x <= y, source="exp′ = exp > 0"),
    "log_increasing": fact(log(x) < log(y), given=[x > 0, x < y], source="log′ x = 1/x"),
    "log_nondecreasing": fact(log(x) <= log(y), given=[x > 0, x <= y], source="log′ x = 1/x"),
    "atan_increasing": fact((x - y) * (atan(x) - atan(y)) >= 0, source="atan′ x = 1/(1 + x²)"),
    "exp_tangent": fact(exp(x) >= exp(y) * (1 + x - y), source="exp is convex"),
    "log_tangent": fact(
        log(x) <= log(y) + (x - y) / y, given=[x > 0, y > 0], source="log is concave"
    ),
    "exp_taylor": fact(exp(x) >= 1 + x + x**2 / 2 + x**3 / 6, source=_TAYLOR),
    "sin_taylor": fact(sin(x) ** 2 <= x**2, x * sin(x) >= x**2 - x**4 / 6, source=_TAYLOR),
    "cos_taylor": fact(cos(x) >= 1 - x**2 / 2, cos(x) <= 1 - x**2 / 2 + x**4 / 24, source=_TAYLOR),
    "atan_taylor": fact(atan(x) ** 2 <= x**2, x * atan(x) >= x**2 - x**4 / 3, source=_TAYLOR),
    "sin_range": fact(sin(x) >= -1, sin(x) <= 1, source="sin² + cos² = 1"),
    "cos_range": fact(cos(x) >= -1, cos(x) <= 1, source="sin² + cos² = 1"),
    "sin_positive": fact(sin(x) > 0, given=[x > 0, x < pi], source=_FIRST_ZERO),
    "sin_nonnegative": fact(sin(x) >= 0, given=[x >= 0, x <= pi], source=_FIRST_ZERO),
    "atan_range": fact(-pi / 2 < atan(x), atan(x) < pi / 2, source=_DEFINITION),
}

FACTS = _PIECEWISE | _POWERS | _CIRCULAR | _BOUNDS
