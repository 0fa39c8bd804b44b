"""What the evaluator asks of an arithmetic, and the float64 one, which only ever nominates.

Arrays keep the batch on their last axis, so a scalar broadcasts against a vector, and a value
shared by the whole batch has length 1 there. `+`, `-` and `*` are NumPy's own in every arithmetic.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np

from verify.enclosure.real import ABOVE, ANYTHING, AT_ZERO, BELOW

Array: TypeAlias = Any

_FLOAT_SIGNS = np.array([ANYTHING, BELOW, ABOVE, AT_ZERO], np.uint8)
_NUMPY_NAMES = {"atan": "arctan", "asinh": "arcsinh"}
# Many times a real rounding error, so that its effect is seldom hidden by luck.
_JITTER = 2.0**-48


def entrywise(function: Callable[..., Any], arguments: int = 1) -> Any:
    """The function as a NumPy operation on arrays of objects."""
    return np.frompyfunc(function, arguments, 1)


class Arithmetic(ABC):
    # Whether its answers are certain.
    rigorous = False
    bits: int
    # Work for each entry of a result.
    cost: float
    # The entries that stand for a value that is not known, and for one that does not exist.
    unknown: Any
    undefined: Any

    @abstractmethod
    def active(self) -> AbstractContextManager[Any]:
        """All computing happens inside this context."""

    @abstractmethod
    def array(self, values: Array) -> Array:
        """Convert an array of floats, integers or fractions."""

    @abstractmethod
    def pi(self) -> Array: ...

    @abstractmethod
    def function(self, name: str, x: Array) -> Array: ...

    @abstractmethod
    def divide(self, numerator: Array, denominator: Array) -> Array: ...

    @abstractmethod
    def power(self, base: Array, exponent: Array) -> Array: ...

    @abstractmethod
    def larger(self, x: Array, y: Array) -> Array: ...

    @abstractmethod
    def largest(self, vector: Array) -> Array: ...

    @abstractmethod
    def signs(self, x: Array) -> Array:
        """What is possible for each entry, as the bits of `enclosure.real`."""

    @abstractmethod
    def floats(self, x: Array) -> Array:
        """Approximations, with nan where there is no value."""

    @abstractmethod
    def top_eigenvalue(self, symmetric: Array) -> Array: ...

    @abstractmethod
    def solve(self, matrix: Array, vector: Array) -> Array: ...

    def constant(self, value: Fraction | int) -> Array:
        return self.array(np.array([value], object))

    def total(self, vector: Array) -> Array:
        return np.add.reduce(vector)

    def is_zero(self, x: Array) -> Array:
        return self.signs(x) == AT_ZERO

    def dot(self, x: Array, y: Array) -> Array:
        """The sum of products along the first axis."""
        return np.add.reduce(x * y)

    def ratio(self, x: Array, y: Array) -> Array:
        return self.floats(self.divide(x, y))

    def margin(self, gap: Array, size: Array) -> Array:
        return self.ratio(gap, size)

    def integers(self, x: Array) -> Array:
        """Values that are integers by their form, as floats; nan where uncertain or huge."""
        whole = self.floats(x)
        return np.where(abs(whole) < 2**52, whole, np.nan)

    def nonnegative(self, x: Array) -> Array:
        """Use the knowledge that no entry is negative."""
        return x

    def short(self, x: Array, side: int = 0) -> Array:
        """A number that can be written down, just below (-1), near (0) or just above (1)."""
        return x

    def rounded(self, x: Array) -> Array:
        """The last step of every operation that can lose accuracy or gain length."""
        return x


class Floats(Arithmetic):
    """float64, with nan for every missing value.

    With `steady` set, points from that position on get exaggerated rounding errors. Comparing
    them with steady copies shows how much of a result is noise (Vignes' stochastic arithmetic).
    """

    bits, cost = 53, 0.003
    unknown = undefined = np.nan

    def __init__(self, steady: int = 0, points: int = 0) -> None:
        self._turn, self._steady = 0, steady
        self._factors = None
        if steady:
            self._factors = np.ones((7, points))
            errors = np.random.default_rng(points).uniform(-1, 1, (7, points - steady))
            self._factors[:, steady:] += _JITTER * (errors + np.sign(errors))

    def active(self) -> AbstractContextManager[Any]:
        return np.errstate(all="ignore")

    def array(self, values: Array) -> Array:
        if values.dtype == object:
            values = entrywise(_to_float)(values)
        return values.astype(float, copy=False)

    def constant(self, value: Fraction | int) -> Array:
        return np.array([_to_float(value)])

    def pi(self) -> Array:
        return np.array([np.pi])

    def function(self, name: str, x: Array) -> Array:
        value = getattr(np, _NUMPY_NAMES.get(name, name))(x)
        return np.where(x == 0, np.nan, value) if name == "log" else value

    def divide(self, numerator: Array, denominator: Array) -> Array:
        return numerator / (denominator if denominator.all() else _without_zeros(denominator))

    def power(self, base: Array, exponent: Array) -> Array:
        if exponent.size == 1 and exponent.item() > 0:
            return base ** exponent.item()
        # NumPy gives 1 for nan ** 0 and 1 ** nan, and infinity for 0 ** -1.
        missing = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent < 0))
        return np.where(missing, np.nan, base**exponent)

    def larger(self, x: Array, y: Array) -> Array:
        return np.maximum(x, y)

    def largest(self, vector: Array) -> Array:
        return np.maximum.reduce(vector)

    def signs(self, x: Array) -> Array:
        return _FLOAT_SIGNS[(x <= 0).view(np.uint8) + 2 * (x >= 0).view(np.uint8)]

    def is_zero(self, x: Array) -> Array:
        return x == 0

    def floats(self, x: Array) -> Array:
        return x

    def ratio(self, x: Array, y: Array) -> Array:
        return x / y

    def margin(self, gap: Array, size: Array) -> Array:
        # Against its own inflated size, a disturbed gap could look the same as the steady one.
        if self._factors is not None and size.shape[-1] == self._factors.shape[1]:
            size = np.tile(size[..., : self._steady], size.shape[-1] // self._steady)
        return gap / size

    def dot(self, x: Array, y: Array) -> Array:
        return np.einsum("i...,i...->...", x, y)

    def top_eigenvalue(self, symmetric: Array) -> Array:
        return _where_finite(symmetric, lambda stack: np.linalg.eigvalsh(stack)[:, -1])

    def solve(self, matrix: Array, vector: Array) -> Array:
        inverse = _where_finite(matrix, lambda stack: np.linalg.pinv(stack).T)
        return self.dot(inverse, vector[:, None])

    def rounded(self, x: Array) -> Array:
        if self._factors is None or x.shape[-1] % self._factors.shape[1]:
            return x
        self._turn += 1
        factors = self._factors[self._turn % len(self._factors)]
        # A mean or an integral repeats the whole batch for each of its outcomes or nodes.
        return (x.reshape(-1, len(factors)) * factors).reshape(x.shape)


def _to_float(value: Fraction | int) -> float:
    try:
        return value.numerator / value.denominator
    except OverflowError:
        return np.nan


def _without_zeros(x: Array) -> Array:
    return np.where(x == 0, np.nan, x)


def _where_finite(matrices: Array, compute: Callable[[Array], Array]) -> Array:
    """LAPACK fails for a whole stack when one matrix holds a nan."""
    finite = np.isfinite(matrices).all(axis=(0, 1))
    return np.where(finite, compute(np.moveaxis(np.where(finite, matrices, 0), -1, 0)), np.nan)
