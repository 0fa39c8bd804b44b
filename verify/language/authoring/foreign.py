"""What Python and other libraries are told when they take an expression for a number or an array.

Left alone, NumPy would treat a vector as a single entry, and multiply it entry by entry in `dot`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from verify.language.authoring.journal import doubt
from verify.language.errors import AttributeStatementError, StatementError
from verify.language.operators import ELEMENTARY
from verify.language.syntax.node import Node, inner
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import describe

OWN_FUNCTIONS = (
    "Use this package's functions, such as sqrt, log, inner, norm, total and summation, not those "
    "of math, NumPy or SymPy."
)
BRACKETS = "&, | and ~ join propositions, and each needs its brackets, as in (x > 0) & (y > 0)."
_ONE_ENTRY = (
    "NumPy takes {} for a single entry, so it never adds or compares its entries. Write "
    "total(u) or inner(u, v) for that, and Python's sum([u, v]) to add vectors."
)

# How this package spells what other libraries call by these names.
_SPELLINGS = {
    name: spelling
    for names, spelling in {
        "dot vdot inner": "inner(u, v), or Z @ u for a matrix",
        "sum": "total(u) for a vector's entries, or summation(t, low, high, term)",
        "mean average": "total(u) / d, a summation over its length, or expectation(...)",
        "norm": "norm(u), norm(u, 1) or norm(u, inf)",
        "max amax min amin": "maximum(x, y), minimum(x, y), norm(u, inf), or a bound as in u <= c",
        "maximum minimum clip": "maximum(x, y) and minimum(x, y)",
        "absolute fabs": "abs(x)",
        "square power": "x**2",
        "log2 log10": "log(x, 2) or log(x, 10)",
        "log1p expm1": "log(1 + x) or exp(x) - 1",
        "transpose": "Z.T",
        "all any": "u > 0 for every entry, or forall(...) and exists(...)",
        "gradient diff derivative prime": "f.grad(x), with f from function(...) or define(...)",
        "subs": "a Python function of the value, or define(...)",
        "shape size": "the dimension that it was declared with",
    }.items()
    for name in names.split()
} | {name: f"this package's {name}(x)" for name in ELEMENTARY}

# NumPy hands `np.float64(2) * x` to a ufunc, where Python would use the reflected operator.
_REFLECTED = {
    "add": "__radd__",
    "subtract": "__rsub__",
    "multiply": "__rmul__",
    "divide": "__rtruediv__",
    "power": "__rpow__",
    "less": "__gt__",
    "less_equal": "__ge__",
    "greater": "__lt__",
    "greater_equal": "__le__",
    "equal": "__eq__",
    "not_equal": "__ne__",
}
# These only put scalars side by side.
_ARRANGING = {"append", "stack", "hstack", "vstack", "ravel", "atleast_1d", "atleast_2d"}


def _remedy(name: str) -> str:
    spelling = _SPELLINGS.get(name.replace("arc", "a"))
    return f"Write {spelling}." if spelling else OWN_FUNCTIONS


def _refusing(message: str) -> Callable[..., Any]:
    def refuse(self: object, *arguments: object) -> NoReturn:
        raise StatementError(message.format(self, *arguments))

    return refuse


class _NoArray:
    """What `np.asarray` finds in a vector: something that no arithmetic accepts."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def __repr__(self) -> str:
        return f"NumPy's array of {describe(self.node)}"

    __float__ = _refusing("{} holds no numbers. " + OWN_FUNCTIONS)
    __add__ = __sub__ = __mul__ = __rmul__ = __truediv__ = __pow__ = __abs__ = __float__
    __lt__ = __le__ = __gt__ = __ge__ = __float__


class Symbolic:
    """Refuses, with a remedy, each protocol that needs a value."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    __bool__ = _refusing(
        "Python cannot decide {}. Write a <= b <= c as two relations; use &, | and ~ for and, or "
        "and not, with brackets round each relation, and minimum and maximum for min and max."
    )
    __float__ = __int__ = __trunc__ = _mpmath_ = _refusing("{} is symbolic. " + OWN_FUNCTIONS)
    __index__ = _refusing(
        "{0} is symbolic, so Python cannot count with it. For a loop write summation(t, 0, {0} - 1,"
        " ...) or forall(t < {0}, ...); for a list, sequence(...); for an array, zeros or vectors."
    )
    __len__ = _refusing("{} has no len(). Use the dimension that it was declared with.")
    __round__ = _refusing("{0} is symbolic. To round it write floor({0} + 1/2).")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __divmod__ = __rdivmod__ = _refusing(
        "{} is symbolic. Write a // b as floor(a / b), and a % b as a - b * floor(a / b)."
    )
    __xor__ = _refusing("in Python ^ is not a power; write {0}**{1}.")
    __rxor__ = _refusing("in Python ^ is not a power; write {1}**{0}.")
    __rshift__ = __rrshift__ = __lshift__ = __rlshift__ = _refusing(
        "<< and >> do not apply to {}. Write implies(p, q), or a power of 2."
    )
    __rand__ = __ror__ = _refusing("cannot join a Python value with {}. " + BRACKETS)
    __rmatmul__ = _refusing("only a matrix from matrix(...) can multiply {} with @.")
    __setitem__ = _refusing(
        "the terms of {} cannot be assigned. Use recurrence(...), or assume an equation with ==."
    )

    def __iter__(self) -> NoReturn:
        raise StatementError(
            f"cannot unpack or loop over {describe(self.node)}. Declare one name for each "
            "variable, and use total() to add up a vector's entries."
        )

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeStatementError(f"an expression has no .{name}. {_remedy(name)}")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        name, left = ufunc.__name__, inputs[0]
        if method == "__call__" and name in _REFLECTED and left is not self and not options:
            return getattr(self, _REFLECTED[name])(left[()] if hasattr(left, "ndim") else left)
        raise StatementError(f"the array function {name} does not apply to {self}. {_remedy(name)}")

    def __array_function__(
        self, function: Any, types: object, inputs: tuple[Any, ...], options: Mapping[str, Any]
    ) -> Any:
        name = function.__name__
        if name in _ARRANGING:
            return function.__wrapped__(*inputs, **options)
        if name in {"dot", "inner"} and len(inputs) == 2 and not options:
            left, right = (x.node.shape if isinstance(x, Symbolic) else () for x in inputs)
            if not left or not right:
                return inputs[0] * inputs[1]
            if len(left) == len(right) == 1:
                return type(self)(inner(inputs[0].node, inputs[1].node))
        raise StatementError(f"NumPy's {name} does not apply to {self}. {_remedy(name)}")

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        """A scalar is its own array. NumPy keeps the members of a list as they are, regardless."""
        import numpy as np

        array = np.empty((), object)
        is_scalar = self.node.sort is Sort.VALUE and not self.node.shape
        if not is_scalar:
            doubt(self.node, _ONE_ENTRY.format(describe(self.node)))
        array.flat[0:1] = np.fromiter([self if is_scalar else _NoArray(self.node)], object)
        return array
