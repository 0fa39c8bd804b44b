"""One row for each primitive function of one number. The first column is trusted."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from verify.enclosure import real
from verify.enclosure.real import Real, entire


class Row(NamedTuple):
    # From a value that is not missing, and whether closed forms are wanted.
    exact: Callable[[Real, bool], Real]
    # On an array, with nan outside the domain.
    float64: Callable[[Any], Any]
    # From a context and a number. A result that is complex or infinite counts as missing.
    mpmath: Callable[[Any, Any], Any]
    # Past 2 to this power, mpmath would spend without limit on reducing the argument.
    reach: float
    # Whether floating point adds a rounding error of its own.
    rounds: bool = True


def _log(x: Any) -> Any:
    return np.where(x == 0, np.nan, np.log(x))


FUNCTIONS = {
    "abs": Row(real.absolute, np.abs, lambda mp, x: abs(x), np.inf, rounds=False),
    "sign": Row(real.sign, np.sign, lambda mp, x: mp.sign(x), np.inf, rounds=False),
    "floor": Row(real.floor, np.floor, lambda mp, x: mp.floor(x), np.inf, rounds=False),
    "ceil": Row(real.ceil, np.ceil, lambda mp, x: mp.ceil(x), np.inf, rounds=False),
    "sqrt": Row(real.sqrt, np.sqrt, lambda mp, x: mp.sqrt(x), np.inf),
    "log": Row(real.log, _log, lambda mp, x: mp.ln(x), np.inf),
    "exp": Row(entire(arb.exp, at_zero=1), np.exp, lambda mp, x: mp.exp(x), 64),
    "sin": Row(real.sin, np.sin, lambda mp, x: mp.sin(x), 4096),
    "cos": Row(real.cos, np.cos, lambda mp, x: mp.cos(x), 4096),
    "tan": Row(real.tan, np.tan, lambda mp, x: mp.tan(x), 4096),
    "atan": Row(entire(arb.atan, at_zero=0), np.arctan, lambda mp, x: mp.atan(x), np.inf),
    "sinh": Row(entire(arb.sinh, at_zero=0), np.sinh, lambda mp, x: mp.sinh(x), 64),
    "cosh": Row(entire(arb.cosh, at_zero=1), np.cosh, lambda mp, x: mp.cosh(x), 64),
    "tanh": Row(entire(arb.tanh, at_zero=0), np.tanh, lambda mp, x: mp.tanh(x), 64),
    "asinh": Row(entire(arb.asinh, at_zero=0), np.arcsinh, lambda mp, x: mp.asinh(x), np.inf),
}
