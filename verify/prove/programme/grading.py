"""Chooses a programme's terms by degree: all products of the premises that stay within one.

This is the Positivstellensatz's own order, for few unknowns in which the premises are not linear.
Products that contain the target are what clears the denominator of a form like Motzkin's.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, combinations_with_replacement, groupby, islice, product

from verify.kernel.ratios import Monomial, Ratio, multiply, single
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import make
from verify.prove.core.budget import charge
from verify.prove.programme.building import Multiple, Squares
from verify.prove.programme.rows import UNIT, Laurent, Premise, Row, Rows, shifted

_MOST_FACTORS = 3
_MOST_MONOMIALS = 250
_MOST_POLYTOPE_DIMENSIONS = 4


class Grading:
    """Premises as polynomials in which every atom is a variable."""

    def __init__(self, rows: Rows, domain: Sequence[Premise], target: Premise) -> None:
        self.rows, self._is_strict = rows, target.signs == POSITIVE
        self._atoms = self._atoms_of([*domain, target])
        self._variables = list(self._atoms)
        self._substitutions: list[tuple[int, Ratio]] = []
        roots = [self._relation(atom) for atom in self._atoms if atom in rows.algebra.powers]
        relations = [Row((), (), self._substituted(zero), NOUGHT) for zero in roots if zero]

        signs = (Premise(form, rows.evident(form)) for form in map(_of_atom, self._atoms))
        known = map(self._row, [*(p for p in signs if p.signs in (POSITIVE, NONNEGATIVE)), *domain])
        distinct = {(frozenset(r.polynomial.items()), r.signs == NOUGHT): r for r in known if r}
        self.target = self._row(target)
        every = [row for row in [*distinct.values(), self.target] if row and row.polynomial]
        self._equations = [row for row in every if row.signs == NOUGHT] + relations
        self._inequalities = [row for row in every if row.signs != NOUGHT]
        self._factors = self._inequalities + list(self._squared_variables())
        self._all = [row.polynomial for row in every + relations]
        self._is_homogeneous = all(len(set(map(_total, p))) == 1 for p in self._all)
        lowest = max(_degree(self.target.polynomial) if self.target else 0, 1)
        self.degrees = range(lowest, max(map(_degree, self._all), default=1) + 3)
        self._expanded: dict[tuple[int, ...], Row] = {(): UNIT}

    def products(self, degree: int, most: int) -> list[Multiple] | None:
        """Of inequalities and squared variables, with the target at most once; None if too many."""
        sizes = [max(_degree(row.polynomial), 1) for row in self._factors]

        def extend(chosen: tuple[int, ...], start: int, room: int) -> Iterator[tuple[int, ...]]:
            yield chosen
            for place in range(start, len(sizes)):
                if sizes[place] <= room:
                    following = place + (self._factors[place] is self.target)
                    yield from extend((*chosen, place), following, room - sizes[place])

        found = list(islice(extend((), 0, degree), max(most + 1, 0)))
        charge(3 * len(found))
        return None if len(found) > most else [Multiple.of(self._expand(p)) for p in found]

    def equations(self, degree: int) -> list[Multiple]:
        """Monomials times the equations, and times the relations that the kernel knows."""
        found = []
        for row in self._equations:
            weights = self._monomials(degree - _degree(row.polynomial))
            charge(len(weights) * len(row.polynomial))
            found += [Multiple.of(row, weight) for weight in weights]
        return found

    def squares(self, degree: int) -> Iterator[Squares]:
        sizes = [_degree(row.polynomial) for row in self._inequalities]
        slack, monomials = degree - self.degrees.start, cache(self._monomials)
        fits = cache(lambda monomial: self._fits(monomial, slack))
        for count in range(_MOST_FACTORS + 1):
            for places in combinations(range(len(sizes)), count):
                charge(2)
                room = degree - sum(sizes[place] for place in places)
                if room >= 0 and not (self._is_homogeneous and room % 2):
                    row, halves = self._expand(places), monomials(room // 2)
                    charge(len(halves) * (2 + len(row.polynomial)))
                    basis = tuple(
                        (half, ONE)
                        for half in halves
                        if all(map(fits, shifted(row.polynomial, multiply(half, half))))
                    )
                    yield from [Squares(row, (), basis)] if basis else []

    def _expand(self, places: tuple[int, ...]) -> Row:
        if places not in self._expanded:
            self._expanded[places] = self._expand(places[:-1]).times(self._factors[places[-1]])
        return self._expanded[places]

    def _squared_variables(self) -> Iterator[Row]:
        signed = [row.polynomial for row in self._inequalities if row is not self.target]
        for atom in self._variables:
            form = _of_atom(atom)
            has_sign = form.terms in signed or (-form).terms in signed
            if not has_sign and atom not in self.rows.algebra.powers:
                yield self.rows.of(Premise(form**2, NONNEGATIVE))

    def _monomials(self, degree: int) -> list[Monomial]:
        sizes = range(max(degree, 0) if self._is_homogeneous else 0, degree + 1)
        choices = (
            c for size in sizes for c in combinations_with_replacement(self._variables, size)
        )
        found = [
            tuple((atom, len(list(copies))) for atom, copies in groupby(chosen))
            for chosen in islice(choices, _MOST_MONOMIALS)
        ]
        charge(len(found) * (2 + degree / 4))
        return found

    def _fits(self, monomial: Monomial, slack: int) -> bool:
        """Whether it stays near the Newton polytope of the premises, as a useful term must."""
        charge(2 * len(self._polytope))
        return all(
            low + slack * min(0, *way.values())
            <= _height(way, monomial)
            <= high + slack * max(0, *way.values())
            for way, low, high in self._polytope
        )

    @cached_property
    def _polytope(self) -> list[tuple[dict[int, int], int, int]]:
        """Directions, each with the range of the exponents along it."""
        size, target = len(self._atoms), self.target and self.target.polynomial
        sums = [p for p in self._all if p is not target and len(p) > 1]
        if sums or not target or size > _MOST_POLYTOPE_DIMENSIONS:
            # The terms of other premises can cancel, so only the degrees are limited, loosely.
            every = [monomial for polynomial in self._all for monomial in polynomial]
            charge(size * len(every))
            axes = [{atom: 1} for atom in self._atoms]
            return [(a, 0, 1 + max((_height(a, m) for m in every), default=0)) for a in axes]
        corners = [*target] if self._is_strict else [*target, ()]
        steps = (step for step in product((-1, 0, 1), repeat=size) if step > (0,) * size)
        ways = [dict(zip(self._atoms, step, strict=True)) for step in steps]
        heights = [[_height(way, corner) for corner in corners] for way in ways]
        return [(way, min(own), max(own)) for way, own in zip(ways, heights, strict=True)]

    def _atoms_of(self, premises: Sequence[Premise]) -> list[int]:
        algebra = self.rows.algebra
        atoms = {atom for premise in premises for atom in premise.form.atoms}
        # A sine is bounded only through its relation with the cosine.
        for node in [algebra.nodes[atom] for atom in sorted(atoms)]:
            atoms.update(algebra.form(make("cos", *node.args)).atoms if node.op == "sin" else ())
        for atom in reversed(algebra.powers):
            atoms.update(algebra.powers[atom][1].atoms if atom in atoms else ())
        return sorted(atoms)

    def _relation(self, root: int) -> Laurent | None:
        """What a root's power equals, unless that can be solved for a variable and substituted."""
        order, value = self.rows.algebra.powers[root]
        zero = self._substituted((_of_atom(root) ** order - value).terms)
        for atom in self._variables:
            alone = ((atom, 1),)
            if [monomial for monomial in zero if atom in dict(monomial)] == [alone]:
                rest = {m: -c / zero[alone] for m, c in zero.items() if m != alone}
                self._substitutions.append((atom, Ratio(rest)))
                self._variables.remove(atom)
                return None
        return zero

    def _substituted(self, polynomial: Laurent) -> Laurent:
        for atom, value in self._substitutions:
            by_power: dict[int, Laurent] = {}
            for monomial, coefficient in polynomial.items():
                power = dict(monomial).get(atom, 0)
                rest = multiply(monomial, ((atom, power),), -1)
                by_power.setdefault(power, {})[rest] = coefficient
            polynomial = Ratio.sum(Ratio(part) * value**k for k, part in by_power.items()).terms
        return polynomial

    def _row(self, premise: Premise) -> Row | None:
        if premise.signs == NONZERO:
            # Its square is positive, which helps only when the target is not strict itself.
            if self._is_strict:
                return None
            premise = Premise(self.rows.algebra.reduce(premise.form**2), POSITIVE)
        row = self.rows.of(premise, negative_powers=False)
        return row._replace(polynomial=self._substituted(row.polynomial))


def _of_atom(atom: int) -> Ratio:
    return Ratio.polynomial(single(atom))


def _height(direction: dict[int, int], monomial: Monomial) -> int:
    return sum([direction.get(atom, 0) * power for atom, power in monomial])


def _total(monomial: Monomial) -> int:
    return sum([power for _, power in monomial])


def _degree(polynomial: Laurent) -> int:
    return max(map(_total, polynomial), default=0)
