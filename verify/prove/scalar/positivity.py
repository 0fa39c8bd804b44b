"""Positivstellensatz certificates: products of constraints, times squares, that add up to zero.

With constant multipliers the search is a linear program; with sums of squares it is semidefinite.
The weights of the strictly positive products add up to 1, so the sum cannot be zero. Products that
contain the target are what clears the denominator of a form like Motzkin's.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, islice
from math import prod

from verify.kernel.certificate import Combine, Proof, Term
from verify.kernel.logic import negate
from verify.kernel.ratios import Ratio
from verify.language.node import ONE
from verify.language.signs import NONNEGATIVE
from verify.prove.programme.solvers import Block, Problem, Solution, solve
from verify.prove.programme.solvers.exact import rational
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import Constraint, relation
from verify.prove.scalar.polynomials import Element, Multiple, Polynomials, Product, Squares

_NORMALISATION = "the weights that must not all vanish"
_LARGEST_LINEAR_WORK = 1500
_COLUMNS_AFTER_MULTIPLIER = 3000


def by_products(case: Case, most_columns: int) -> Proof:
    """Search with linear programs of rising degree."""
    system = Polynomials(case)
    for degree in system.degrees:
        products = list(islice(system.products(degree), most_columns + 1))
        multiples = list(islice(system.multiples(degree), most_columns + 1))
        if len(products) + len(multiples) > most_columns:
            break
        if proof := _Ansatz(system, products, multiples).certify():
            return proof
    raise StuckError


def by_squares(case: Case, least_work: float, most_work: float) -> Proof:
    """Search with those semidefinite programs whose estimated work lies in this range."""
    system = Polynomials(case)
    for degree in system.degrees:
        blocks, work = [], 5.0
        for block in system.squares(degree):
            blocks.append(block)
            entries = len(block.basis) * (len(block.basis) + 1) / 2
            work += entries / 3 + entries**3 / 2e5
            if work > min(most_work, case.budget.work):
                raise StuckError
        if work <= least_work or all(len(block.basis) == 1 for block in blocks):
            continue
        strict = [block.product for block in blocks if _is_strict(block.product)]
        ansatz = _Ansatz(system, strict, list(system.multiples(degree)), blocks)
        case.spend(work)
        if proof := ansatz.certify():
            return proof
        has_multiplier = case.target.is_strict and degree > system.degrees.start
        if has_multiplier and "multiplier" not in case.history:
            case.spend(work)
            if replace(ansatz, products=[]).shows_multiplier_vanishes():
                case.history += ("multiplier",)
                linear = partial(by_products, most_columns=_COLUMNS_AFTER_MULTIPLIER)
                return case.attempt(linear) or by_squares(case, 0, most_work)
    raise StuckError


@dataclass(frozen=True)
class _Ansatz:
    """The terms that a certificate may use."""

    system: Polynomials
    products: Sequence[Product]
    multiples: Sequence[Multiple]
    blocks: Sequence[Squares] = ()

    def certify(self) -> Proof | None:
        solution = self._solve()
        if solution is None:
            return None
        return self.system.case.close(Combine(tuple(self._terms(solution))))

    def shows_multiplier_vanishes(self) -> bool:
        """Find multiplier × target <= 0, for a multiplier like a + b + c that may be zero.

        The target is positive, so the multiplier is at most 0, which joins the domain.
        """
        system, case, target = self.system, self.system.case, self.system.target
        if target is None or (solution := self._solve()) is None:
            return False
        multiplier, others = system.ring.zero, []
        for (product, basis), squares in zip(self.blocks, solution.blocks, strict=True):
            others.append(() if target in product else squares)
            rest = system.expand(tuple(factor for factor in product if factor is not target))
            for weight, vector in squares if target in product else ():
                multiplier += rest * _combined(vector, basis) ** 2 * rational(weight)
        claim = relation(case.algebra, -system.form(multiplier), NONNEGATIVE)
        last = case.term(target.weight, case.target, Constraint.of(case.algebra, negate(claim)))
        closing = Combine((*self._terms(replace(solution, blocks=tuple(others))), last))
        case.domain += (case.have(claim, lambda branch: case.fork(branch).close(closing)),)
        return True

    def _solve(self) -> Solution | None:
        """Without products, it is the squares that multiply the target which must not vanish."""
        system = self.system
        columns = [
            {**system.expand(product), _NORMALISATION: int(_is_strict(product))}
            for product in self.products
        ]
        entries_in_all = len(self.multiples) + sum(map(len, columns))
        rows = len({monomial for column in columns for monomial in column})
        work = 2 + entries_in_all * (1 / 25 + rows / 4000)
        if work > min(system.case.budget.work, _LARGEST_LINEAR_WORK):
            raise StuckError
        system.case.spend(work)
        matrices = []
        for product, basis in self.blocks:
            expanded, positions = system.expand(product), range(len(basis))
            pairs = combinations_with_replacement(positions, 2)
            entries = {(i, j): dict(expanded * (basis[i] * basis[j])) for i, j in pairs}
            for i in positions if not self.products and system.target in product else ():
                entries[i, i][_NORMALISATION] = 1
            matrices.append(Block(len(basis), entries))
        free = [multiple.zero * multiple.monomial for multiple in self.multiples]
        costs = None if self.blocks else [1.0 + len(product) for product in self.products]
        problem = Problem({_NORMALISATION: 1}, columns, free, matrices, costs)
        return solve(problem, system.case.budget.deadline)

    def _terms(self, solution: Solution) -> Iterator[Term]:
        for product, weight in zip(self.products, solution.nonnegative, strict=True):
            if weight:
                yield self._term(Ratio.of(weight), product)
        for equation in self.system.equations:
            own = (m.monomial if m.equation is equation else 0 for m in self.multiples)
            if multiplier := self.system.ring(_combined(solution.free, own)):
                yield self._term(self.system.form(multiplier), (equation,))
        for (product, basis), squares in zip(self.blocks, solution.blocks, strict=True):
            for weight, vector in squares:
                yield self._term(Ratio.of(weight), product, _combined(vector, basis))

    def _term(self, weight: Ratio, product: Product, square: Element = None) -> Term:
        case = self.system.case
        weight = prod((generator.weight for generator in product), start=weight)
        base = ONE if square is None else case.algebra.node(self.system.form(square))
        return case.term(weight, *(generator.constraint for generator in product), square=base)


def _is_strict(product: Product) -> bool:
    return all(generator.constraint.is_strict for generator in product)


def _combined(weights: Iterable[Fraction], basis: Iterable[Element]) -> Element:
    return sum(element * rational(weight) for weight, element in zip(weights, basis, strict=True))
