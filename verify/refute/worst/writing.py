"""A placement of the unknowns as a witness, with a table for each abstract variable."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from verify.enclosure import real
from verify.enclosure.real import Real
from verify.language.syntax.node import Node
from verify.language.syntax.record import Sort
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.ranges import ordered
from verify.refute.lower.instance import Instance
from verify.refute.worst.forms import ZERO, UnsupportedError, Vector
from verify.refute.worst.oracles import Oracle
from verify.refute.worst.reading import definitions, is_about_sizes
from verify.refute.worst.rounding import Placement
from verify.refute.worst.running import Run

_MOST_PADDED = 1000
_FAMILIES = {"set": "polytope", "operator": "operator_table", "maximal_monotone": "operator_table"}


def family_of(variable: Node) -> str:
    """One that has a formula for all that the variable's domain allows."""
    kinked = variable.domain != "differentiable"
    return _FAMILIES.get(str(variable.domain), "convex_table" if kinked else "smooth_table")


class Writer:
    """An irrational entry is rounded to `digits` digits."""

    def __init__(self, run: Run, placed: Placement, digits: int) -> None:
        self._run, self._placed, self._digits = run, placed, digits
        self._length = max(placed.vectors.shape[1], 1)
        self.is_exact = True

    def witness(self, instance: Instance) -> dict[str, Any]:
        run, defined = self._run, definitions(instance)
        found: dict[str, Any] = {}
        for part in filter(is_about_sizes, instance.stated):
            sides = part.args if part.op == "eq" else (ordered(part) or ())[:1]
            least = (math.ceil(s.data) + (part.op[1] == "t") for s in sides if s.op == "number")
            self._length = max([self._length, *(n for n in least if n <= _MOST_PADDED)])
        for variable in (*instance.statement.variables, *instance.drawn):
            if variable.domain == "dimension":
                found[variable.name] = str(self._length)
            elif variable in instance.choice:
                found[variable.name] = self._table(run.oracle(variable))
            elif variable.sort is Sort.SEQUENCE:
                found[variable.name] = self._sequence(variable)
            elif variable.shape:
                found[variable.name] = self._vector(run.frame.known.get(variable, {}), variable)
            elif real.is_rational(value := run.frame[variable].constant) or variable not in defined:
                found[variable.name] = self._number(value)
        return found

    def _number(self, value: Real, side: int = 0) -> str:
        if not real.is_rational(value):
            self.is_exact, near = False, real.nearby(value, side) or Fraction(0)
            step = Fraction(10) ** (math.floor(math.log10(abs(near) or 1)) - self._digits)
            step = max(step, Fraction(1, 10 ** (2 * self._digits)))
            value = (round(near / step) + side) * step
        return str(value)

    def _vector(self, vector: Vector, owner: Node) -> list[str]:
        (size,) = owner.args
        length = int(size.data) if size.op == "number" else self._length
        entries = self._placed.of_vector(self._run, vector)
        if len(entries) > length:
            raise UnsupportedError(f"the worst case needs more than {length} dimensions")
        return [*map(self._number, entries), *"0" * (length - len(entries))]

    def _sequence(self, variable: Node) -> list[Any]:
        run = self._run
        keys = [k for k in (*run.terms, *run.constants) if isinstance(k, tuple)]
        places = range(1 + max((k for owner, k in keys if owner is variable), default=0))
        if variable.shape:
            return [self._vector(run.terms.get((variable, k), {}), variable) for k in places]
        return [str(run.constant((variable, k))) for k in places]

    def _table(self, oracle: Oracle) -> dict[str, Any]:
        owner, samples = oracle.variable, oracle.samples or [oracle.ask({}, "any")]
        points = [self._vector(sample.point, owner) for sample in samples]
        if oracle.is_set:
            return {
                "family": "polytope",
                "points": list(map(list, dict.fromkeys(map(tuple, points)))),
            }
        slopes = [self._vector(sample.slope, owner) for sample in samples]
        least = oracle.least if oracle.least is not None else _exactly(oracle.ends[0])
        table: dict[str, Any] = {"family": family_of(owner), "points": points}
        values = [self._number(self._placed.of_value(self._run, s.value)) for s in samples]
        table |= (
            {"gradients": slopes, "values": values} if oracle.is_function else {"images": slopes}
        )
        table["least"] = self._number(least, 1)
        if not oracle.has_kinks:
            greatest = oracle.greatest
            if greatest is None:
                greatest = _enough_curvature(
                    float(least), points, slopes, values, oracle.is_function
                )
            table["greatest"] = self._number(greatest, -1)
        if oracle.is_function and not oracle.has_kinks:
            table["family"] = "floored_table" if oracle.needs_a_floor else "smooth_table"
        elif not (oracle.is_function or self.is_exact):
            table["radius"] = str(Fraction(1, 10 ** (self._digits - 3)))
        return table


def _exactly(value: float) -> Real:
    return real.rational(Fraction(f"{value:.3g}"))


def _floats(stored: list[Any]) -> Array:
    return np.vectorize(lambda text: float(Fraction(text)))(stored)


def _enough_curvature(
    least: float, points: list[Any], slopes: list[Any], values: list[str], is_function: bool
) -> Real:
    """Strict inequalities of a class with no bound above hold under some bound too."""
    x, g, f = map(_floats, (points, slopes, values))
    apart = x[:, None] - x
    bent = g[:, None] - g - least * apart
    room = np.sum(bent * apart, axis=-1)
    if is_function:
        room = 2 * (f[:, None] - f - np.sum((g + least / 2 * apart) * apart, axis=-1))
    needed = np.sum(bent**2, axis=-1)[room > 0] / room[room > 0]
    top = max(abs(least), 2 * needed.max(initial=1) + least)
    return ZERO + 10 ** max(math.floor(math.log10(top)) + 1, 0)
