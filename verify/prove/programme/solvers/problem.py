"""What the solvers are asked, and what they answer.

A column holds the coefficients of one unknown, keyed by equation. Keys are the caller's own: for
an identity between polynomials they are the monomials, and a column is a polynomial.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from verify.prove.programme.solvers.fields import RATIONALS, Field

# The values are exact rationals of any type, or numbers of the problem's field. None is 0.
Column: TypeAlias = Mapping[Any, Any]


class Block(NamedTuple):
    """A positive semidefinite matrix X, which contributes Σᵢⱼ X[i, j] × products[i, j].

    `products` has keys with i <= j only, and each with i < j counts twice. So with the product of
    basis elements i and j there, the block is any sum of squares of their combinations.
    """

    size: int
    products: Mapping[tuple[int, int], Column]


@dataclass(frozen=True)
class Problem:
    """Find weights for the columns, and a matrix for each block, that add up to `target`."""

    target: Column
    nonnegative: Sequence[Column] = ()
    free: Sequence[Column] = ()
    blocks: Sequence[Block] = ()
    # One for each nonnegative column. Cheap solutions are preferred, not guaranteed.
    costs: Sequence[float] | None = None
    field: Field = RATIONALS
    # Whether to rescale the unknowns if the coefficients differ much in size.
    is_balanced: bool = True


class Square(NamedTuple):
    """The matrix weight × vector × vectorᵀ. The weight is positive."""

    weight: Any
    vector: tuple[Any, ...]


@dataclass(frozen=True)
class Solution:
    """The weights in the problem's order, and each block's matrix as a sum of squares.

    Its rationals are of the type `Fraction`.
    """

    nonnegative: tuple[Any, ...]
    free: tuple[Any, ...]
    blocks: tuple[tuple[Square, ...], ...]
