"""A tight certificate whose numbers lie in a tower of square roots.

Written out, each such number has up to 2ⁿ terms, and one identity between all of them is out of
reach. So the weights get names too. The sum is then a short polynomial in names, and each of its
coefficients is shown to be 0 by itself.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from verify.kernel.certificate import Combine, InvalidCertificateError, Proof, Term
from verify.kernel.ratios import Monomial, Ratio, fraction, multiply
from verify.language.analysis.signs import POSITIVE
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, fold
from verify.prove.core.branch import Refuter, no_search
from verify.prove.core.budget import Budget
from verify.prove.programme import solvers
from verify.prove.programme.gram import Gram, Linear, Part
from verify.prove.programme.names import have_by_rewriting, new_name
from verify.prove.programme.parameters import Parameters
from verify.prove.programme.rows import as_ratio
from verify.prove.programme.solvers.exact import rational
from verify.prove.programme.solvers.fields import Element
from verify.prove.programme.solvers.recognition import Recogniser

_MOST_ROOTS, _FEW_TERMS, _BITS = 10, 24, 1024
_MOST_FAILURES = 3


class Tower(Gram):
    """The same programme, in the field that holds what the names stand for."""

    def __init__(self, gram: Gram) -> None:
        super().__init__(gram.branch.fork(), gram.steps)
        self._settle: Refuter = no_search
        self._meanings = dict(self.names)
        self._named: dict[str, Ratio] = {}
        self._denominators: list[Any] = [mpq(1)]
        self._tries = _MOST_FAILURES

    @cached_property
    def parameters(self) -> Parameters:
        equations = [equal(*pair) for pair in self.names.items()]
        return Parameters(self.branch, self.constants, [*self._limits, *equations])

    @property
    def is_within_reach(self) -> bool:
        return sum(atom in self.algebra.powers for atom in self.parameters.atoms) <= _MOST_ROOTS

    def refute(self, budget: Budget, settle: Refuter) -> Proof | None:
        if not self.parameters.points or self.varies:
            return None
        self._settle = settle
        try:
            if (parts := self.solve(budget)) is None:
                return None
            terms = [
                Term(self.algebra.node(part.weight), (*filter(None, [part.fact]),), part.square)
                for part in parts
            ]
            terms += self._vanishing(Ratio.sum(map(self._value, parts)))
        except InvalidCertificateError:
            return None
        proof = self.branch.close(Combine(tuple(terms)), settle)
        return proof and (*self.steps, *proof)

    def _square(self, basis: list[Node], square: solvers.Square) -> tuple[Any, Ratio, Node]:
        units, algebra = self._coefficients.units, self.algebra
        used = [pair for pair in zip(map(rational, square.vector), basis, strict=True) if pair[0]]
        size, first = used[0]
        root = Ratio.sum(
            self._name(value / size)
            * as_ratio(units.of_quotient(first, element))
            * algebra.form(self._spelled(element))
            for value, element in used
        )
        unit = self._unit(self._product(first, first))
        weight = rational(square.weight) * size**2
        return weight, unit, self._spelled(algebra.node(root, first.shape))

    def _parts(
        self, weights: list[tuple[Linear, Any]], squares: list[tuple[Any, Ratio, Node]]
    ) -> Iterator[Part]:
        first = next(value for row, value in weights if row.signs == POSITIVE)
        for row, value in weights:
            unit = self._unit(row.form) * (Ratio.of(1) if row.fact else row.form)
            yield Part(self._name(value / first) * unit, (), row.fact, ONE)
        for value, unit, root in squares:
            yield Part(self._name(value / first) * unit, (), None, root)

    def _name(self, value: Any) -> Ratio:
        if not isinstance(value, Element):
            return Ratio.of(fraction(value))
        if (key := str((value.above, value.below))) not in self._named:
            formula = self._formula(value)
            if (name := new_name(self.branch, formula, self._settle)) is None:
                raise InvalidCertificateError(f"{formula} is not shown to be defined")
            self._named[key], self._meanings[name] = self.algebra.form(name), formula
        return self._named[key]

    def _formula(self, value: Element) -> Node:
        """A short fraction if there is one. The field itself keeps roots out of denominators."""
        numbers = self._coefficients
        tried = (below for below in self._denominators if _is_short(value * below))
        if (below := next(tried, None)) is None:
            below = self._new_denominator(value) if self._tries else mpq(1)
        top, bottom = (self.algebra.node(numbers.ratio(x)) for x in (value * below, below))
        return top if bottom is ONE else top / bottom

    def _new_denominator(self, value: Element) -> Any:
        found = Recogniser(self._coefficients.field, _BITS).fraction(value.within(2 * _BITS))
        if found is None or not _is_short(value * found[1]):
            self._tries -= 1
            return mpq(1)
        self._denominators.append(found[1])
        return found[1]

    def _vanishing(self, total: Ratio) -> Iterator[Term]:
        """What cancels a sum that is 0 at the names' values."""
        node = self.algebra.node
        own = {self.algebra.form(name).atoms[0] for name in self._meanings}
        weights = {name.atoms[0] for name in self._named.values()}
        below = {f: p for f, p in total.denominator.items() if f[0][0] and f[0][0][0][0] in own}
        others = Ratio.over({f: p for f, p in total.denominator.items() if f not in below})
        groups: dict[Monomial, dict[Monomial, dict[Monomial, Any]]] = {}
        for monomial, value in total.terms.items():
            names = tuple(item for item in monomial if item[0] in own)
            weight = tuple(item for item in names if item[0] in weights)
            group = groups.setdefault(multiply(monomial, names, -1), {})
            group.setdefault(weight, {})[multiply(names, weight, -1)] = value
        for key, group in groups.items():
            # The facts' own coefficients stay whole, as many of these sums share them.
            parts = [
                node(as_ratio(w)) * node(Ratio(t, below).cancelled()) for w, t in group.items()
            ]
            zero = equal(fold("add", parts, ZERO), ZERO)
            equations = (equal(name, self._meanings[name]) for name in zero.free)
            if not have_by_rewriting(self.branch, zero, equations):
                raise InvalidCertificateError(f"{zero} is not evident")
            yield Term(self._spelled(node((-as_ratio(key) * others).cancelled())), (zero,))


def _is_short(value: Any) -> bool:
    return not isinstance(value, Element) or len(value.above) <= _FEW_TERMS
