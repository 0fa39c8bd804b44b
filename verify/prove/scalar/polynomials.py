"""A case's constraints as polynomials in one ring, in which every atom is a variable."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice, product
from math import prod
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from sympy.polys.domains import QQ
from sympy.polys.rings import PolyRing

from verify.kernel.ratios import Polynomial, Ratio
from verify.language.node import make
from verify.language.signs import NEGATIVE, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.prove.programme.solvers.exact import fraction
from verify.prove.scalar.case import Case
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import UNIT, of_atom

Element: TypeAlias = Any  # of a SymPy ring

_MOST_FACTORS = 3
_MOST_MONOMIALS = 250
_MOST_POLYTOPE_DIMENSIONS = 4


class Generator(NamedTuple):
    """`polynomial` is the constraint's form times `weight`, which is evidently positive."""

    polynomial: Element
    constraint: Constraint
    weight: Ratio = UNIT


Product: TypeAlias = tuple[Generator, ...]


class Multiple(NamedTuple):
    """A monomial times what is zero: an equation, or else a relation that the kernel knows."""

    equation: Generator | None
    zero: Element
    monomial: Element


class Squares(NamedTuple):
    """A product of inequalities, to be multiplied by squares of combinations of `basis`."""

    product: Product
    basis: list[Element]


class Polynomials:
    def __init__(self, case: Case) -> None:
        self.case, algebra = case, case.algebra
        atoms = {atom for constraint in case.constraints for atom in constraint.form.atoms}
        # A sine is bounded only through its relation with the cosine.
        for sine in [
            algebra.nodes[atom] for atom in sorted(atoms) if algebra.nodes[atom].op == "sin"
        ]:
            atoms.update(algebra.form(make("cos", *sine.args)).atoms)
        for atom in range(max(atoms, default=0), -1, -1):
            if atom in atoms and atom in algebra.powers:
                atoms.update(algebra.powers[atom][1].atoms)
        self.atoms = sorted(atoms)
        self.ring = PolyRing(f"v:{max(len(atoms), 1)}", QQ)
        self.variables = list(self.ring.gens[: len(atoms)])
        self._substitutions: list[tuple[Element, Element]] = []
        relations = [self._relation(atom) for atom in self.atoms if atom in algebra.powers]
        self.relations = [self._substituted(relation) for relation in relations if relation]

        signs = (Constraint(of_atom(atom), case.signs(of_atom(atom))) for atom in self.atoms)
        domain = map(self._generator, [*(c for c in signs if c.is_inequality), *case.domain])
        distinct = {(g.polynomial, g.constraint.signs == NOUGHT): g for g in domain if g}
        self.target = self._generator(case.target)
        every = [g for g in [*distinct.values(), self.target] if g and g.polynomial]
        self.equations = [g for g in every if g.constraint.signs == NOUGHT]
        self.inequalities = [g for g in every if g.constraint.signs != NOUGHT]
        self._all = [g.polynomial for g in every] + self.relations
        self._is_homogeneous = all(len({sum(m) for m in p}) == 1 for p in self._all)
        lowest = max(_degree(self.target.polynomial) if self.target else 0, 1)
        self.degrees = range(lowest, max(map(_degree, self._all), default=1) + 3)

    def form(self, polynomial: Element) -> Ratio:
        return Ratio.polynomial(
            (tuple((a, p) for a, p in zip(self.atoms, powers, strict=False) if p), fraction(value))
            for powers, value in polynomial.items()
        )

    def expand(self, factors: Product) -> Element:
        return prod((generator.polynomial for generator in factors), start=self.ring.one)

    def products(self, degree: int) -> Iterator[Product]:
        """Products of inequalities and squared variables, with the target at most once."""
        signed = [g.polynomial for g in self.inequalities if g is not self.target]
        squares = [
            Generator(v**2, Constraint(self.form(v**2), NONNEGATIVE))
            for v in self.variables
            if v not in signed and -v not in signed
            if self.form(v).atoms[0] not in self.case.algebra.powers
        ]
        factors = [(g, max(_degree(g.polynomial), 1)) for g in self.inequalities + squares]

        def extend(chosen: Product, start: int, room: int) -> Iterator[Product]:
            yield chosen
            for position, (factor, size) in enumerate(factors[start:], start):
                if size <= room:
                    following = position + (factor is self.target)
                    yield from extend((*chosen, factor), following, room - size)

        return extend((), 0, degree)

    def multiples(self, degree: int) -> Iterator[Multiple]:
        sources = [(g, g.polynomial) for g in self.equations] + [(None, r) for r in self.relations]
        for equation, zero in sources:
            for monomial in self._monomials(degree - _degree(zero)):
                yield Multiple(equation, zero, monomial)

    def squares(self, degree: int) -> Iterator[Squares]:
        slack = degree - self.degrees.start
        for size in range(_MOST_FACTORS + 1):
            for factors in combinations(self.inequalities, size):
                room = degree - sum(_degree(g.polynomial) for g in factors)
                if room >= 0 and not (self._is_homogeneous and room % 2):
                    expanded, monomials = self.expand(factors), self._monomials(room // 2)
                    basis = [m for m in monomials if self._fits(m**2 * expanded, slack)]
                    yield from [Squares(factors, basis)] if basis else []

    def _monomials(self, degree: int) -> Iterator[Element]:
        sizes = range(max(degree, 0) if self._is_homogeneous else 0, degree + 1)
        choices = (c for size in sizes for c in combinations_with_replacement(self.variables, size))
        return (prod(chosen, start=self.ring.one) for chosen in islice(choices, _MOST_MONOMIALS))

    def _fits(self, polynomial: Element, slack: int) -> bool:
        """Whether it stays near the Newton polytope of the constraints, as a useful term must."""
        return all(
            low + slack * min(0, *way) <= _height(way, monomial) <= high + slack * max(0, *way)
            for way, low, high in self._polytope
            for monomial in polynomial
        )

    @cached_property
    def _polytope(self) -> list[tuple[tuple[int, ...], int, int]]:
        """Directions, each with the range of the exponents along it."""
        size, target = self.ring.ngens, self.target and self.target.polynomial
        sums = [p for p in self._all if p is not target and len(p) > 1]
        if sums or not target or size > _MOST_POLYTOPE_DIMENSIONS:
            # The terms of other constraints can cancel, so only the degrees are limited, loosely.
            axes = [tuple(int(i == j) for j in range(size)) for i in range(size)]
            every = [monomial for polynomial in self._all for monomial in polynomial]
            return [(a, 0, 1 + max((_height(a, m) for m in every), default=0)) for a in axes]
        origin = (0,) * size
        corners = [*target] if self.case.target.is_strict else [*target, origin]
        ways = [way for way in product((-1, 0, 1), repeat=size) if way > origin]
        heights = [[_height(way, corner) for corner in corners] for way in ways]
        return [(way, min(own), max(own)) for way, own in zip(ways, heights, strict=True)]

    def _relation(self, atom: int) -> Element:
        """What a root's power equals, unless that can be solved for a variable and substituted."""
        order, value = self.case.algebra.powers[atom]
        zero = self._element((of_atom(atom) ** order - value).numerator)
        for variable in self.variables:
            slope = zero.diff(variable)
            if slope and slope.is_ground:
                self._substitutions.append((variable, variable - zero / slope.LC))
                self.variables.remove(variable)
                return None
        return zero

    def _element(self, polynomial: Polynomial) -> Element:
        terms = {}
        for monomial, value in polynomial:
            powers = dict(monomial)
            exponents = tuple(powers.get(atom, 0) for atom in self.atoms) or (0,)
            terms[exponents] = QQ(value.numerator, value.denominator)
        return self._substituted(self.ring.from_dict(terms))

    def _substituted(self, polynomial: Element) -> Element:
        for variable, value in self._substitutions:
            polynomial = polynomial.compose(variable, value)
        return polynomial

    def _generator(self, constraint: Constraint) -> Generator | None:
        if constraint.signs == NONZERO:
            # Its square is positive, which helps only when the target is not strict itself.
            if self.case.target.is_strict:
                return None
            constraint = Constraint(self.case.algebra.reduce(constraint.form**2), POSITIVE)
        weight = UNIT
        for polynomial, power in constraint.form.denominator.items():
            factor = Ratio.polynomial(polynomial)
            signs = self.case.signs(factor) - NOUGHT
            if signs in (POSITIVE, NEGATIVE):
                weight *= (factor if signs == POSITIVE else -factor) ** power
            else:
                weight *= factor ** (power + power % 2)
        cleared = (constraint.form * weight).cancelled()
        return Generator(self._element(cleared.numerator), constraint, weight)


def _height(direction: Sequence[int], exponents: Sequence[int]) -> int:
    return sum(map(mul, direction, exponents))


def _degree(polynomial: Element) -> int:
    return max(map(sum, polynomial), default=0)
