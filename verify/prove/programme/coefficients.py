"""Takes a branch's constants into a field at one point of the parameters, and back again."""

from collections.abc import Iterable, Iterator
from functools import partial
from math import prod
from random import Random
from typing import Any

from flint import arb
from gmpy2 import mpq

from verify.kernel.ratios import Monomial, Ratio, fraction, multiply, single
from verify.language.analysis.signs import POSITIVE, signs_of
from verify.language.syntax.node import Node
from verify.prove.programme.parameters import Parameters, Point, closed_value, margin, value_at
from verify.prove.programme.rows import as_ratio
from verify.prove.programme.solvers.fields import Field, as_rational
from verify.prove.programme.units import Units

# A parameter's value goes on at random after its float, so that no short relation holds by chance.
_RANDOM_BITS = 4096


class Coefficients:
    """For forms whose parameters are these atoms. In the field each unit is 1."""

    def __init__(self, parameters: Parameters, atoms: Iterable[int], forms: list[Ratio]) -> None:
        self._parameters, self._point = parameters, parameters.points[0]
        needed, definitions = parameters.needed_for(atoms), parameters.definitions
        nodes = {atom: parameters.meaning(atom) for atom in needed}
        free = [atom for atom in reversed(needed) if atom not in definitions and nodes[atom].free]
        positive = [atom for atom in free if signs_of(nodes[atom]) == POSITIVE]
        positive.sort(key=lambda atom: nodes[atom].op == "sqrt")
        fixed = [_of(a) + Ratio.of(1) for a in needed if not nodes[a].free]
        self.units = Units(parameters.algebra, [*forms, *fixed, *self._relations(needed)], positive)
        self.varies = len(free) > len(self.units.chosen)
        self.field = Field(len(needed))
        self._numbers: dict[int, Any] = {}
        self._monomials: dict[Monomial, Any] = {}
        self._generators: dict[int, Ratio] = {}
        for atom in needed:
            self._numbers[atom] = self._adjoin(atom)
        varying = [
            p
            for p in self.field.parameters
            if any(nodes[a].free for a in self._generators[p].atoms)
        ]
        samples = [
            {p: value_at(self._generators[p], at) for p in varying} for at in parameters.points
        ]
        self.field.samples = _extremes_first(samples) if varying else []

    def _relations(self, atoms: list[int]) -> Iterator[Ratio]:
        for atom in atoms:
            if (definition := self._parameters.definitions.get(atom)) is not None:
                constant, slope, _ = definition
                own = _of(atom)
                yield (own if slope is None else own * (own - slope)) - constant

    def _adjoin(self, atom: int) -> Any:
        field, node = self.field, self._parameters.meaning(atom)
        if atom in self.units.chosen:
            return mpq(1)
        plain = self._plain(atom)
        value, scale = value_at(plain, self._point), mpq(1)
        if (definition := self._parameters.definitions.get(atom)) is None:
            digits = partial(_generic, value, atom) if node.free else partial(closed_value, node)
            is_name = node is not self._parameters.algebra.nodes[atom]
            place = field.add_parameter(partial(_beside, node, atom) if is_name else digits)
        elif definition.slope is None:
            return self.number(definition.constant)
        else:
            slope, constant = self.number(definition.slope), self.number(definition.constant)
            is_larger = 2 * self._point[atom] > value_at(definition.slope, self._point)
            scale = field.common_denominator([slope, constant])
            scale = scale if scale > 0 else -scale
            place = field.add_root(slope * scale, constant * scale**2, is_larger=is_larger)
        self._generators[place] = plain * self.ratio(scale)
        return field.generator(place) / scale

    def _plain(self, atom: int) -> Ratio:
        """The atom over the units that it scales with."""
        return as_ratio(multiply(((atom, 1),), self.units.of_monomial(((atom, 1),)), -1))

    def near(self, point: Point, ratio: Ratio) -> Any:
        """As `number`, but a rational that is near its value at any point."""
        if ratio.constant is not None:
            return mpq(ratio.constant)
        plain = {atom: value_at(self._plain(atom), point) for atom in ratio.atoms}
        return mpq(value_at(ratio, plain)) if margin(ratio, plain) else mpq(0)

    def number(self, ratio: Ratio) -> Any:
        above = sum((self.monomial(m) * value for m, value in ratio.terms.items()), mpq(0))
        below = (self.number(Ratio.polynomial(f)) ** -p for f, p in ratio.denominator.items())
        return prod(below, start=above)

    def monomial(self, monomial: Monomial) -> Any:
        if monomial not in self._monomials:
            powers = (self._numbers[atom] ** power for atom, power in monomial)
            self._monomials[monomial] = prod(powers, start=mpq(1))
        return self._monomials[monomial]

    def ratio(self, polynomial: Any) -> Ratio:
        """A number with no denominator, with the units put back so that it does not scale."""
        terms = (
            prod(
                (self._generators[place] ** int(p) for place, p in enumerate(powers) if p),
                start=Ratio.of(fraction(as_rational(value))),
            )
            for powers, value in self.field.parts(polynomial)[0].terms()
        )
        return Ratio.sum(terms).cancelled()


def _extremes_first(samples: list[dict[int, float]]) -> list[dict[int, float]]:
    ends: list[int] = []
    for key in samples[0]:
        order = [place for _, place in sorted((at[key], i) for i, at in enumerate(samples))]
        ends += order[:2] + order[-2:]
    return [samples[place] for place in dict.fromkeys([*ends, *range(len(samples))])]


def _generic(value: float, seed: int) -> arb:
    return arb(round(value * 2**24) / 2**24 if abs(value) > 1e-3 else value) * _near_one(seed, 20)


def _beside(term: Node, seed: int) -> arb:
    """Named numbers depend on each other, and a field's parameters must not."""
    return closed_value(term) * _near_one(seed, 60)


def _near_one(seed: int, places: int) -> arb:
    return 1 + arb(Random(seed).getrandbits(_RANDOM_BITS)) * arb(2) ** -(_RANDOM_BITS + places)


def _of(atom: int) -> Ratio:
    return Ratio.polynomial(single(atom))
