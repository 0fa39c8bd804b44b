"""Positivstellensatz certificates: products of constraints, times squares, that add up to zero.

Every atom counts as a variable. With constant multipliers the search is a linear program; with
sums of squares it is semidefinite. The weights of the strictly positive products add up to 1, so
the sum cannot be zero. Products that contain the target are what clears Motzkin's denominator.
"""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, combinations_with_replacement, islice
from math import prod
from operator import mul
from typing import Any, NamedTuple

from sympy.polys.domains import QQ
from sympy.polys.rings import PolyRing

from verify.kernel.certificate import Combine, Proof, Term
from verify.kernel.logic import negate
from verify.kernel.ratios import Polynomial, Ratio
from verify.language.node import ONE
from verify.language.signs import NEGATIVE, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.tactics.scalar.case import Case, StuckError
from verify.tactics.scalar.constraint import Constraint, relation
from verify.tactics.scalar.forms import UNIT, of_atom
from verify.tactics.solvers import Block, Problem, Solution, solve
from verify.tactics.solvers.exact import fraction

_NORMALISATION = "the weights that must not all vanish"
_MOST_FACTORS = 3
_MOST_MONOMIALS = 250


class _Generator(NamedTuple):
    """`polynomial` is the constraint's form times `weight`, which is evidently positive."""

    polynomial: Any
    constraint: Constraint
    weight: Ratio = UNIT


_Product = tuple[_Generator, ...]


def by_products(case: Case, most_columns: int) -> Proof:
    """Search with linear programs of rising degree."""
    system = _System(case)
    for degree in system.degrees():
        products = list(islice(system.products(degree), most_columns + 1))
        multiples = list(islice(system.multiples(degree), most_columns + 1))
        if len(products) + len(multiples) > most_columns:
            break
        if proof := system.certify(products, multiples, []):
            return proof
    raise StuckError


def by_squares(case: Case, least_work: float, most_work: float) -> Proof:
    """Search with those semidefinite programs whose estimated work lies in this range."""
    system = _System(case)
    for degree in system.degrees():
        blocks, work = [], 5.0
        for product, basis in system.blocks(degree):
            blocks.append((product, basis))
            entries = len(basis) * (len(basis) + 1) / 2
            if (work := work + entries / 4 + entries**3 / 2e5) > min(most_work, case.budget.work):
                raise StuckError
        if work > least_work and any(len(basis) > 1 for _, basis in blocks):
            products = [p for p, _ in blocks if all(g.constraint.is_strict for g in p)]
            multiples = list(system.multiples(degree))
            case.spend(work)
            if proof := system.certify(products, multiples, blocks):
                return proof
            if (
                case.target.is_strict
                and degree > system.lowest
                and "multiplier" not in case.history
            ):
                case.spend(work)
                if proof := system.certify_with_multiplier(multiples, blocks):
                    return proof
    raise StuckError


class _System:
    """The case's constraints as polynomials in one ring."""

    def __init__(self, case: Case) -> None:
        self.case, algebra = case, case.algebra
        atoms = {atom for constraint in case.constraints for atom in constraint.form.atoms}
        for atom in range(max(atoms, default=0), -1, -1):
            if atom in atoms and atom in algebra.powers:
                atoms.update(algebra.powers[atom][1].atoms)
        self.atoms = sorted(atoms)
        self.ring = PolyRing(f"v:{max(len(atoms), 1)}", QQ)
        self.substitutions: list[tuple[Any, Any]] = []
        self.variables = list(self.ring.gens[: len(atoms)])
        self.relations = [r for atom in self.atoms if (r := self._relation(atom)) is not None]
        own = [Constraint(of_atom(a), case.signs(of_atom(a))) for a in self.atoms]
        usable = [c for c in own if c.is_inequality] + list(case.domain)
        distinct: dict[tuple[Any, bool], _Generator] = {}
        for generator in filter(None, map(self._generator, usable)):
            distinct[generator.polynomial, generator.constraint.signs == NOUGHT] = generator
        self.target = self._generator(case.target)
        every = [*distinct.values(), *filter(None, [self.target])]
        every = [g for g in every if g.polynomial or g.constraint.is_strict]
        self.equations = [g for g in every if g.constraint.signs == NOUGHT]
        self.inequalities = [g for g in every if g.constraint.signs != NOUGHT]
        self.relations = [self._substituted(relation) for relation in self.relations]
        polynomials = [g.polynomial for g in every] + self.relations
        self.highest = max(map(_degree, polynomials), default=0)
        self.lowest = max(_degree(self.target.polynomial) if self.target else 0, 1)
        self.is_homogeneous = all(len({sum(m) for m in p}) <= 1 for p in polynomials)

    def _relation(self, atom: int) -> Any:
        """What a root's power equals. If that can be solved for a variable, it is substituted."""
        if atom not in self.case.algebra.powers:
            return None
        order, value = self.case.algebra.powers[atom]
        cleared = self._polynomial((of_atom(atom) ** order - value).numerator)
        for variable in self.variables:
            slope = cleared.diff(variable)
            if slope and slope.is_ground:
                self.substitutions.append((variable, variable - cleared / slope.LC))
                self.variables.remove(variable)
                return None
        return cleared

    def _polynomial(self, polynomial: Polynomial) -> Any:
        terms = {}
        for monomial, value in polynomial:
            powers = dict(monomial)
            exponents = tuple(powers.get(atom, 0) for atom in self.atoms) or (0,)
            terms[exponents] = QQ(value.numerator, value.denominator)
        return self._substituted(self.ring.from_dict(terms))

    def _substituted(self, polynomial: Any) -> Any:
        for variable, value in self.substitutions:
            polynomial = polynomial.compose(variable, value)
        return polynomial

    def _form(self, polynomial: Any) -> Ratio:
        return Ratio.polynomial(
            (tuple((a, p) for a, p in zip(self.atoms, powers, strict=False) if p), fraction(value))
            for powers, value in polynomial.items()
        )

    def _generator(self, constraint: Constraint) -> _Generator | None:
        if constraint.signs == NONZERO:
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
        return _Generator(self._polynomial(cleared.numerator), constraint, weight)

    def degrees(self) -> range:
        return range(self.lowest, self.highest + 3)

    def _monomials(self, degree: int, exact: bool) -> Iterator[Any]:
        for size in range(degree if exact else 0, degree + 1) if degree >= 0 else ():
            for chosen in combinations_with_replacement(self.variables, size):
                yield prod(chosen, start=self.ring.one)

    def products(self, degree: int) -> Iterator[_Product]:
        """Products of inequalities and squared variables, in which the target occurs at most once."""
        signed = {g.polynomial for g in self.inequalities if g is not self.target}
        unsigned = [v for v in self.variables if v not in signed and -v not in signed]
        squares = [
            _Generator(v**2, Constraint(self._form(v**2), NONNEGATIVE))
            for v in unsigned
            if self._form(v).atoms[0] not in self.case.algebra.powers
        ]
        factors = [(g, max(_degree(g.polynomial), 1)) for g in self.inequalities + squares]

        def extend(product: _Product, start: int, room: int) -> Iterator[_Product]:
            yield product
            for position, (factor, size) in enumerate(factors[start:], start):
                if size <= room:
                    following = position + (factor is self.target)
                    yield from extend((*product, factor), following, room - size)

        return extend((), 0, degree)

    def multiples(self, degree: int) -> Iterator[tuple[_Generator | None, Any, Any]]:
        """Each equation, or relation between atoms, with each monomial that may multiply it."""
        sources = [(g, g.polynomial) for g in self.equations] + [(None, r) for r in self.relations]
        for source, polynomial in sources:
            room = degree - _degree(polynomial)
            for monomial in self._monomials(room, self.is_homogeneous):
                yield source, polynomial, monomial

    def blocks(self, degree: int) -> Iterator[tuple[_Product, list[Any]]]:
        """Products of distinct inequalities, each with the monomials of the squares it multiplies."""
        for size in range(_MOST_FACTORS + 1):
            for product in combinations(self.inequalities, size):
                room = degree - sum(_degree(g.polynomial) for g in product)
                if room < 0 or (self.is_homogeneous and room % 2):
                    continue
                monomials = islice(self._monomials(room // 2, self.is_homogeneous), _MOST_MONOMIALS)
                expanded = self._expand(product)
                if basis := [
                    m for m in monomials if self._fits(m**2 * expanded, degree - self.lowest)
                ]:
                    yield product, basis

    def _fits(self, polynomial: Any, slack: int) -> bool:
        """Whether it stays near the Newton polytope of the constraints, as a useful term must."""
        return all(
            low + slack * min(0, *direction)
            <= _height(direction, monomial)
            <= high + slack * max(0, *direction)
            for direction, low, high in self._polytope
            for monomial in polynomial
        )

    @cached_property
    def _polytope(self) -> list[tuple[tuple[int, ...], int, int]]:
        """Directions, each with the range of the exponents along it."""
        size = self.ring.ngens
        axes = [tuple(int(i == j) for j in range(size)) for i in range(size)]
        others = [g.polynomial for g in self.inequalities + self.equations if g is not self.target]
        if self.relations or self.target is None or size > 4 or any(len(p) > 1 for p in others):
            # Terms of other constraints can cancel, so only the degrees are limited, and loosely.
            every = [
                m
                for p in [*others, *self.relations, *(g.polynomial for g in self.inequalities)]
                for m in p
            ]
            return [
                (axis, 0, 1 + max((_height(axis, m) for m in every), default=0)) for axis in axes
            ]
        directions = [d for d in itertools.product((-1, 0, 1), repeat=size) if d > (0,) * size]
        exponents = [*self.target.polynomial] + (
            [] if self.case.target.is_strict else [(0,) * size]
        )
        heights = [[_height(d, m) for m in exponents] or [0] for d in directions]
        return [(d, min(own), max(own)) for d, own in zip(directions, heights, strict=True)]

    def certify(
        self,
        products: list[_Product],
        multiples: list[tuple[_Generator | None, Any, Any]],
        blocks: list[tuple[_Product, list[Any]]],
    ) -> Proof | None:
        solution = self._solve(products, multiples, blocks, False)
        if solution is None:
            return None
        return self.case.close(Combine(tuple(self._terms(solution, products, multiples, blocks))))

    def certify_with_multiplier(
        self,
        multiples: list[tuple[_Generator | None, Any, Any]],
        blocks: list[tuple[_Product, list[Any]]],
    ) -> Proof | None:
        """Show that the target's multiplier is 0, where that is not absurd by itself, and go on."""
        solution, case, algebra = (
            self._solve([], multiples, blocks, True),
            self.case,
            self.case.algebra,
        )
        if solution is None or self.target is None:
            return None
        others = [(() if self.target in p else p, basis) for p, basis in blocks]
        multiplier = self.ring.zero
        for (product, basis), squares in zip(blocks, solution.blocks, strict=True):
            if self.target in product:
                rest = self._expand(tuple(g for g in product if g is not self.target))
                multiplier += rest * sum(
                    _combined(v, basis) ** 2 * QQ(w.numerator, w.denominator) for w, v in squares
                )
        kept = tuple(
            () if self.target in p else s for (p, _), s in zip(blocks, solution.blocks, strict=True)
        )
        terms = list(self._terms(Solution((), solution.free, kept), [], multiples, others))
        claim = relation(algebra, -self._form(multiplier), NONNEGATIVE)
        denial = Constraint.of(algebra, negate(claim))
        last = case.term(self.target.weight, case.target, denial)
        vanishes = case.have(claim, lambda branch: case.fork(branch).close(Combine((*terms, last))))
        case.domain += (vanishes,)
        case.history += ("multiplier",)
        return by_products(case, 3000) if self.inequalities[1:] else by_squares(case, 0, 1000)

    def _expand(self, product: _Product) -> Any:
        return prod((generator.polynomial for generator in product), start=self.ring.one)

    def _solve(
        self,
        products: list[_Product],
        multiples: list[tuple[_Generator | None, Any, Any]],
        blocks: list[tuple[_Product, list[Any]]],
        on_target: bool,
    ) -> Solution | None:
        columns = [dict(self._expand(product)) for product in products]
        self.case.spend(2 + (len(multiples) + sum(map(len, columns))) / 25)
        for product, column in zip(products, columns, strict=True):
            column[_NORMALISATION] = int(all(g.constraint.is_strict for g in product))
        matrices = []
        for product, basis in blocks:
            expanded, pairs = (
                self._expand(product),
                combinations_with_replacement(range(len(basis)), 2),
            )
            entries = {(i, j): dict(expanded * (basis[i] * basis[j])) for i, j in pairs}
            for i in range(len(basis)) if on_target and self.target in product else ():
                entries[i, i][_NORMALISATION] = 1
            matrices.append(Block(len(basis), entries))
        free = [polynomial * monomial for _, polynomial, monomial in multiples]
        costs = None if blocks else [1.0 + len(product) for product in products]
        problem = Problem({_NORMALISATION: 1}, columns, free, matrices, costs)
        return solve(problem, self.case.budget.deadline)

    def _terms(
        self,
        solution: Solution,
        products: list[_Product],
        multiples: list[tuple[_Generator | None, Any, Any]],
        blocks: list[tuple[_Product, list[Any]]],
    ) -> Iterator[Term]:
        for product, weight in zip(products, solution.nonnegative, strict=True):
            if weight:
                yield self._term(Ratio.of(weight), product)
        for equation in self.equations:
            pairs = [
                (w, m)
                for w, (g, _, m) in zip(solution.free, multiples, strict=True)
                if g is equation
            ]
            if pairs and (multiplier := _combined(*zip(*pairs, strict=True))):
                yield self._term(self._form(multiplier), (equation,))
        for (product, basis), squares in zip(blocks, solution.blocks, strict=True):
            for weight, vector in squares:
                yield self._term(Ratio.of(weight), product, _combined(vector, basis))

    def _term(self, weight: Ratio, product: _Product, square: Any = None) -> Term:
        weight = prod((generator.weight for generator in product), start=weight)
        base = ONE if square is None else self.case.algebra.node(self._form(square))
        return self.case.term(weight, *(g.constraint for g in product), square=base)


def _height(direction: Sequence[int], exponents: Sequence[int]) -> int:
    return sum(map(mul, direction, exponents))


def _degree(polynomial: Any) -> int:
    return int(max(map(sum, polynomial), default=0))


def _combined(weights: Sequence[Fraction], basis: Sequence[Any]) -> Any:
    return sum(m * QQ(w.numerator, w.denominator) for w, m in zip(weights, basis, strict=True))
