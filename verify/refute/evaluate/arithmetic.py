"""What the evaluator asks of an arithmetic. Trusted.

Arrays keep the batch on their last axis, so a scalar broadcasts against a vector, and a value
shared by the whole batch has length 1 there. `+`, `-` and `*` are NumPy's own in every arithmetic.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from verify.enclosure.real import AT_ZERO, NO_VALUE

Array: TypeAlias = Any
# Whether any entry is true. It is several times quicker than `any` on a short array.
some = np.count_nonzero


def entrywise(function: Callable[..., Any], arguments: int = 1) -> Any:
    """The function as a NumPy operation on arrays of objects."""
    return np.frompyfunc(function, arguments, 1)


class MatrixFunction(NamedTuple):
    # On one point's matrices and vectors, as lists of `Real`. mpmath's values go through it too.
    exact: Callable[..., Any]
    # On stacks of finite ones, with the batch first.
    float64: Callable[..., Array]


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
    def function(self, name: str, x: Array) -> Array:
        """One of `elementary.FUNCTIONS`."""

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
    def of_matrices(self, function: MatrixFunction, *arrays: Array) -> Array: ...

    def constant(self, value: Fraction | int) -> Array:
        return self.array(np.array([value], object))

    def total(self, vector: Array) -> Array:
        return np.add.reduce(vector)

    def has_gaps(self, x: Array) -> bool:
        """Whether some entry may have no value."""
        return bool(some(self.signs(x) & NO_VALUE))

    def is_zero(self, x: Array) -> Array:
        return self.signs(x) == AT_ZERO

    def dot(self, x: Array, y: Array) -> Array:
        """The sum of products along the first axis."""
        return np.add.reduce(x * y)

    def ratio(self, x: Array, y: Array) -> Array:
        return self.floats(self.divide(x, y))

    def integers(self, x: Array) -> Array:
        """Values that are integers by their form, as floats; nan where uncertain or huge."""
        whole = self.floats(x)
        return np.where(abs(whole) < 2**52, whole, np.nan)

    def sole_integer(self, x: Array) -> float:
        """The same for a batch of one, and nan for any other. Loops ask at every step."""
        return float(self.integers(x).item()) if x.size == 1 else np.nan

    def nonnegative(self, x: Array) -> Array:
        """Use the knowledge that no entry is negative."""
        return x

    def short(self, x: Array, side: int = 0) -> Array:
        """A number that can be written down, just below (-1), near (0) or just above (1)."""
        return x

    def rounded(self, x: Array, whole: bool = False) -> Array:
        """The last step of every operation that can lose accuracy or gain length. May reuse x."""
        return x
