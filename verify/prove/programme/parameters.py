"""The constants of a branch: which are free, how the others follow, and where the facts hold.

An atom is a parameter if no vector or function occurs in it. A square root is taken for a free
parameter where that is possible, so sqrt(μ) stands alone and μ is its square.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from math import exp, isfinite, prod, sqrt
from random import Random
from typing import NamedTuple, TypeAlias

from flint import arb

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.logic import gap
from verify.kernel.ratios import Monomial, Ratio, Terms, single
from verify.kernel.subdivision import enclose
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, signs_of
from verify.language.syntax.node import Node, walk
from verify.prove.core.branch import Branch
from verify.prove.core.budget import charge

Point: TypeAlias = dict[int, float]

_PIECEWISE = {"min", "max", "abs"}
_DRAWS, _POINTS, _CHOICES = 600, 40, 8
_NEGLIGIBLE = 1e-11


class Definition(NamedTuple):
    """atom = constant; or, with a slope, atom² = slope × atom + constant."""

    constant: Ratio
    slope: Ratio | None = None
    fact: Node | None = None  # the equation that says so, unless the kernel knows it

    @property
    def atoms(self) -> tuple[int, ...]:
        return self.constant.atoms + (self.slope.atoms if self.slope else ())


def is_constant(node: Node) -> bool:
    return not any(part.shape or part.inputs or part.bound for part in walk(node))


def by_power(ratio: Ratio, atom: int) -> dict[int, Ratio]:
    """The numerator as a polynomial in the atom."""
    parts: dict[int, Terms] = {}
    for monomial, value in ratio.terms.items():
        rest = tuple(item for item in monomial if item[0] != atom)
        parts.setdefault(dict(monomial).get(atom, 0), {})[rest] = value
    return {power: Ratio(terms) for power, terms in parts.items()}


class Parameters:
    """`limits` are the comparisons between constants, and `names` stand for closed terms."""

    def __init__(
        self,
        branch: Branch,
        atoms: Iterable[int],
        limits: Sequence[Node],
        names: Mapping[Node, Node] | None = None,
    ) -> None:
        self.algebra = algebra = branch.algebra
        self.names = names or {}
        self._limits = [(algebra.form(gap(fact)[0]), gap(fact)[1]) for fact in limits]
        self.atoms = self._with_insides([*atoms, *(a for f, _ in self._limits for a in f.atoms)])
        self.definitions: dict[int, Definition] = {}
        # Each variable that is now a polynomial in a root of it.
        self.unrooted: dict[int, Ratio] = {}
        for atom in self.atoms:
            if algebra.nodes[atom].op == "sqrt" and atom in algebra.powers:
                self._define_root(atom)
        for fact in limits:
            if fact.op == "eq":
                self._define_by(fact)

    def meaning(self, atom: int) -> Node:
        """Its term, which has no free variable if it is one number."""
        return self.names.get(node := self.algebra.nodes[atom], node)

    def _with_insides(self, atoms: list[int]) -> list[int]:
        found = set(atoms)
        while atoms:
            node = self.algebra.nodes[atoms.pop()]
            for part in node.args if node.op in {"sqrt", *_PIECEWISE} else ():
                atoms += (new := set(self.algebra.form(part).atoms) - found)
                found |= new
        return sorted(found)

    def _define_root(self, root: int) -> None:
        radicand = self.without_roots(self.algebra.powers[root][1])
        for atom in () if radicand.denominator else radicand.atoms:
            parts = by_power(radicand, atom)
            is_linear = max(parts) == 1 and parts[1].constant is not None
            if is_linear and self.algebra.nodes[atom].op == "variable":
                value = (_of(root) ** 2 - parts.get(0, Ratio({}))) / parts[1]
                if self._define(atom, Definition(value)):
                    self.unrooted[atom] = value
                    return
        self._define(root, Definition(radicand, Ratio({})))

    def without_roots(self, ratio: Ratio) -> Ratio:
        """With each variable that was given up for a root replaced, in the numerator."""
        for atom, value in self.unrooted.items():
            if atom in ratio.atoms:
                parts = (part * value**power for power, part in by_power(ratio, atom).items())
                ratio = Ratio.sum(parts) * ratio.over_denominator()
        return ratio

    def vanishing(self, equation: Node) -> Ratio | None:
        """The one factor of an equation that can be 0."""
        _, factors = self.without_roots(self.algebra.form(gap(equation)[0])).factors()
        above = [Ratio.polynomial(factor) for factor, power in factors.items() if power > 0]
        open_factors = [factor for factor in above if 0 in self.algebra.signs(factor)]
        return open_factors[0] if len(open_factors) == 1 else None

    def _define_by(self, equation: Node) -> None:
        if (zero := self.vanishing(equation)) is None:
            return
        nodes, none = self.algebra.nodes, Ratio({})
        options = [(a, by_power(zero, a)) for a in reversed(zero.atoms) if nodes[a].free]
        options.sort(key=lambda o: (max(o[1]), nodes[o[0]].op not in _PIECEWISE, _size(o[1])))
        for atom, parts in options:
            if (degree := max(parts)) <= 2:
                lower = [-parts.get(power, none) / parts[degree] for power in range(degree)]
                slope = lower[1] if degree == 2 else None
                if self._define(atom, Definition(lower[0], slope, equation)):
                    return

    def _define(self, atom: int, definition: Definition) -> bool:
        if atom in self.definitions or atom in self.needed_for(definition.atoms):
            return False
        self.definitions[atom] = definition
        return True

    def needed_for(self, atoms: Iterable[int]) -> list[int]:
        """These atoms, each after those that define it."""
        found: dict[int, None] = {}
        for atom in atoms:
            if atom in self.definitions:
                found |= dict.fromkeys(self.needed_for(self.definitions[atom].atoms))
            found[atom] = None
        return list(found)

    def piecewise(self, atoms: Iterable[int]) -> Node | None:
        """The innermost maximum, minimum or absolute value that no equation has settled."""
        used = self._with_insides(self.needed_for(atoms))
        nodes = (self.algebra.nodes[atom] for atom in used if atom not in self.definitions)
        return next((node for node in nodes if node.op in _PIECEWISE), None)

    @property
    def is_complete(self) -> bool:
        """Whether there are points, and they are true to every equation and every maximum."""
        used = sum(definition.fact is not None for definition in self.definitions.values())
        equations = sum(signs == NOUGHT for _, signs in self._limits)
        return bool(self.points) and used == equations and self.piecewise(self.atoms) is None

    @cached_property
    def points(self) -> list[Point]:
        """Some that meet the limits, the first of them well inside. They are the same each time."""
        is_fixed = not any(self.meaning(atom).free for atom in self.atoms)
        found: list[tuple[float, Point]] = []
        random, size = Random(0), sum(len(form.terms) for form, _ in self._limits)
        for draw in range(1 if is_fixed else _DRAWS):
            charge(5 * len(self.atoms) + size)
            try:
                point = self._draw(random, spread=0.5 * (1 + draw // 10 % 6))
                room = min(self._margins(point), default=1.0)
            except (ArithmeticError, ValueError):
                continue
            if room > 0:
                found.append((room, point))
            if len(found) == _POINTS:
                break
        early = sorted(found[:_CHOICES], key=lambda pair: -min(pair[0], 0.25))
        return [point for _, point in early + found[_CHOICES:]]

    def _draw(self, random: Random, spread: float) -> Point:
        point: Point = {}
        for atom in self._order:
            node = self.meaning(atom)
            if (definition := self.definitions.get(atom)) is not None:
                value = value_at(definition.constant, point)
                if definition.slope is not None:
                    half = value_at(definition.slope, point) / 2
                    side = 1 if definition.fact is None else random.choice((1, 1, -1))
                    value = half + side * sqrt(half * half + value)
            elif not node.free:
                value = float(closed_value(node))
            else:
                value = exp(random.gauss(0, spread)) + node.whole
                value *= 1 if signs_of(node) <= NONNEGATIVE else random.choice((1, 1, -1))
            if not isfinite(value) or (value < 0 and signs_of(node) <= NONNEGATIVE):
                raise ValueError
            point[atom] = value
        return point

    @cached_property
    def _order(self) -> list[int]:
        return self.needed_for(self.atoms)

    def _margins(self, point: Point) -> Iterator[float]:
        for form, signs in self._limits:
            is_order = signs not in (NOUGHT, NONZERO) and not self.algebra.signs(form) <= signs
            # A weak limit may hold exactly everywhere, as a result of the equations.
            if is_order and ((room := margin(form, point)) or signs == POSITIVE):
                yield room

    def failures(self, forms: Sequence[Ratio]) -> int:
        """At how many of the points one of these is negative."""
        charge(len(self.points) * sum(len(form.terms) for form in forms))
        return sum(any(margin(form, point) < 0 for form in forms) for point in self.points)


def closed_value(node: Node) -> arb:
    """Of a term with no variables, at the current precision."""
    try:
        return enclose(node, {}).low
    except InvalidCertificateError:
        raise ValueError(f"{node} has no value") from None


def value_at(ratio: Ratio, point: Point) -> float:
    below = (value_at(Ratio.polynomial(f), point) ** p for f, p in ratio.denominator.items())
    return sum(_terms_at(ratio, point)) / prod(below)


def margin(ratio: Ratio, point: Point) -> float:
    """Its value as a share of its terms' sizes, or 0 if rounding could explain that."""
    terms = _terms_at(ratio, point)
    share = sum(terms) / (sum(map(abs, terms)) or 1)
    if abs(share) < _NEGLIGIBLE:
        return 0
    return share if value_at(ratio.over_denominator(), point) > 0 else -share


def _terms_at(ratio: Ratio, point: Point) -> list[float]:
    return [float(value) * _monomial_at(monomial, point) for monomial, value in ratio.terms.items()]


def _monomial_at(monomial: Monomial, point: Point) -> float:
    return prod([point[atom] ** power for atom, power in monomial])


def _of(atom: int) -> Ratio:
    return Ratio.polynomial(single(atom))


def _size(parts: dict[int, Ratio]) -> tuple[int, int]:
    """Of the leading coefficient, which a definition divides by."""
    leading = parts[max(parts)]
    return len(leading.terms), len(leading.atoms)
