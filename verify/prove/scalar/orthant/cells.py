"""Plans a difference substitution: the orthant is cut until each cell is plainly empty.

Where x >= y, writing x = y + u gives a polynomial in nonnegative variables again. A cell is empty
once the coefficients of one of its conditions all have the wrong sign.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.prove.scalar.case import StuckError
from verify.prove.scalar.orthant.midpoints import Square, absorptions

_MOST_CUTS = 80
_MOST_TERMS = 4000


class Condition(NamedTuple):
    """polynomial > 0, or >= 0."""

    polynomial: fmpq_mpoly
    strict: bool

    @property
    def signs(self) -> set[bool]:
        """Whether each coefficient is positive."""
        return {value > 0 for value in self.polynomial.coeffs()}


class Cell(NamedTuple):
    """Conditions on variables that are nonnegative, or `positive`. The last is the target."""

    conditions: tuple[Condition, ...]
    positive: frozenset[int]

    def rules_out(self, condition: Condition) -> bool:
        if True in condition.signs:
            return False
        return condition.strict or any(not weak for weak in self.may_vanish(condition))

    def may_vanish(self, condition: Condition) -> list[list[int]]:
        """For each term, its variables that can be 0."""
        return [
            [place for place, power in enumerate(powers) if power and place not in self.positive]
            for powers in condition.polynomial.monoms()
        ]

    def substituted(self, place: int, value: fmpq_mpoly, positive: bool) -> Cell:
        values = list(value.context().gens())
        values[place] = value
        moved = (Condition(p.compose(*values), strict) for p, strict in self.conditions)
        return Cell(tuple(moved), self.positive | {place} if positive else self.positive - {place})


class Cut(NamedTuple):
    """Parts x > slope·y from the rest, by the variables' places. With no y, it parts x > 0."""

    x: int
    y: int | None = None
    slope: fmpq = fmpq(1)

    def sides(self, cell: Cell) -> tuple[Cell, Cell]:
        """The new variable of each side, a difference, takes the place of the larger old one."""
        variables = cell.conditions[-1].polynomial.context().gens()
        x = variables[self.x]
        if self.y is None:
            return cell.substituted(self.x, x, True), cell.substituted(self.x, x * 0, False)
        y = variables[self.y]
        return (
            cell.substituted(self.x, x + y * self.slope, True),
            cell.substituted(self.y, y + x / self.slope, False),
        )


@dataclass(frozen=True)
class Leaf:
    """The condition at this place is false, once these squares are added to it."""

    place: int
    squares: tuple[Square, ...] = ()

    @property
    def used(self) -> set[int]:
        return {self.place}


@dataclass(frozen=True)
class Fork:
    cell: Cell
    cut: Cut
    above: Leaf | Fork
    below: Leaf | Fork

    @property
    def used(self) -> set[int]:
        """The places of the conditions that its leaves need."""
        return self.above.used | self.below.used


def plan(whole: Cell, spend: Callable[[float], None]) -> Leaf | Fork:
    """Raises StuckError if a cell has a point, or there are too many."""
    cuts = iter(range(_MOST_CUTS))

    def cover(cell: Cell) -> Leaf | Fork:
        for place, condition in enumerate(cell.conditions):
            if cell.rules_out(condition):
                return Leaf(place)
        target, strict = cell.conditions[-1]
        # Most of this is what the kernel will need to expand the cell.
        spend(1 + len(target) * (10 + int(target.total_degree())) / 150)
        if (cut := next(_forced_cuts(cell), None)) is None:
            if _has_point(cell):
                raise StuckError
            for squares, rest in absorptions(target):
                if cell.rules_out(Condition(rest, strict)):
                    return Leaf(len(cell.conditions) - 1, squares)
            cut = _best_cut(cell)
        if next(cuts, None) is None or len(target) > _MOST_TERMS:
            raise StuckError
        return Fork(cell, cut, *map(cover, cut.sides(cell)))

    return cover(whole)


def _forced_cuts(cell: Cell) -> Iterator[Cut]:
    """Along the linear conditions, and off the faces where a condition can only be an equation."""
    for condition in cell.conditions:
        polynomial, signs = condition.polynomial, condition.signs
        if signs == {False}:
            yield Cut(min(cell.may_vanish(condition), key=len)[0])
        elif len(signs) == 2 and all(sum(powers) == 1 for powers in polynomial.monoms()):
            terms = {value > 0: (powers.index(1), value) for powers, value in polynomial.terms()}
            # The plane itself goes to the side where the condition holds on it, or fails on it.
            (x, own), (y, other) = terms[condition.strict], terms[not condition.strict]
            yield Cut(x, y, -other / own)


def _has_point(cell: Cell) -> bool:
    """Looks at the centre, and far out towards each corner."""
    size = cell.conditions[-1].polynomial.context().nvars()
    corners = ([2**40 if k == place else 1 for k in range(size)] for place in range(-1, size))
    return any(
        all((value := p(*point)) > 0 or (value == 0 and not s) for p, s in cell.conditions)
        for point in corners
    )


def _best_cut(cell: Cell) -> Cut:
    """The one that leaves the target the fewest coefficients of the wrong sign."""
    alone = Cell(cell.conditions[-1:], cell.positive)
    present = [place for place, top in enumerate(alone.conditions[0].polynomial.degrees()) if top]
    # A positive variable that became a weak difference could no longer show a strict sign.
    cuts = [Cut(x, y) if x in cell.positive else Cut(y, x) for x, y in combinations(present, 2)]
    if not cuts:
        raise StuckError

    def wrong(cut: Cut) -> int:
        return sum(c > 0 for side in cut.sides(alone) for c in side.conditions[0][0].coeffs())

    return min(cuts, key=wrong)
