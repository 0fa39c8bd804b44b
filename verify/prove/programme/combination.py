"""Closes a branch by a weighted sum of its facts, found by linear or semidefinite programming.

Weights are polynomials in the parameters. Their monomials are not enumerated: starting from the
goal, a fact gets each weight that would let it cancel a monomial met so far.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations_with_replacement
from typing import NamedTuple

from verify.kernel.certificate import Combine, Proof, Term
from verify.kernel.logic import gap, has_entries, is_comparison
from verify.kernel.ratios import Monomial, Ratio, multiply
from verify.language.node import Node, walk
from verify.language.signs import NOUGHT, POSITIVE
from verify.language.substitution import substitute
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms
from verify.prove.programme.rows import UNIT, Laurent, Row, Rows, as_ratio, shifted
from verify.prove.programme.solvers import Problem, Solution, solve
from verify.prove.programme.squares import Squares, square_families


class Attempt(NamedTuple):
    degree: int  # how many facts about parameters may multiply a fact
    rounds: int  # of cancelling
    squares: bool = False


LINEAR = (Attempt(0, 1), Attempt(0, 2), Attempt(1, 2))
SQUARES = (Attempt(0, 2, True), Attempt(0, 3, True), Attempt(1, 1, True), Attempt(1, 2, True))
DEEP = (Attempt(0, 3), Attempt(1, 3), Attempt(2, 3), Attempt(2, 2, True))

_MOST_COLUMNS = 4000
_MOST_BLOCK_ENTRIES = 3000
_STRICT = "strict"


def combine(
    branch: Branch,
    budget: Budget,
    attempts: Iterable[Attempt],
    settle: Refuter = no_search,
) -> Proof | None:
    rows = Rows(branch.context)
    known = {fact: rows.of_fact(fact) for fact in _usable(branch)}
    facts = [row for row in known.values() if row.polynomial or row.signs == POSITIVE]
    atoms = sorted({atom for row in facts for monomial in row.polynomial for atom, _ in monomial})
    facts += [rows.of_power(atom) for atom in atoms if atom in branch.algebra.powers]
    goals = [known[fact] for fact in branch.goal if fact in known] or facts
    limits = [
        r for r in facts if len(r.polynomial) > 1 and r.signs != NOUGHT and rows.is_parametric(r)
    ]
    tried: set[tuple[int, int]] = set()
    for degree, rounds, squares in attempts:
        multipliers = [UNIT, *_products(limits, degree)]
        if len(multipliers) * len(facts) > _MOST_COLUMNS or not budget.spend(len(facts) / 10):
            continue
        search = _Search(rows, goals)
        products = [row.times(m) for m in multipliers[1:] for row in facts if row.signs != NOUGHT]
        if not all(search.cancel_with(facts + products, budget) for _ in range(rounds)):
            continue
        families = square_families(rows, search.seen, multipliers) if squares else []
        entries = sum(len(family.basis) ** 2 for family in families)
        if not squares:
            for row in facts:
                search.add(row, ())
        size = (len(search.columns), entries)
        if size in tried or (squares and not 0 < entries <= _MOST_BLOCK_ENTRIES):
            continue
        tried.add(size)
        if not budget.spend(2 + len(search.columns) / 5 + entries / 4):
            return None
        terms = search.solve(families, budget)
        for spelled in () if terms is None else (_respelled(branch, terms), terms):
            if proof := branch.fork().close(Combine(spelled), settle):
                return branch.then(proof)
    return None


def nearby(branch: Branch) -> Branch:
    """A fork with only the facts that bring in no geometry, and no entries, beyond the goal's."""
    rows, near, nodes = Rows(branch.context), branch.fork(), branch.algebra.nodes
    atoms = {f: branch.algebra.form(gap(f)[0]).atoms for f in branch.facts if is_comparison(f)}
    in_goal = set(walk(*(nodes[atom] for fact in branch.goal for atom in atoms.get(fact, ()))))
    for fact, own in atoms.items():
        entries = (node for node in walk(*(nodes[atom] for atom in own)) if node.op == "entry")
        if not in_goal.issuperset([*entries, *(nodes[a] for a in own if rows.is_geometric(a))]):
            near.retire(fact)
    return near


def _usable(branch: Branch) -> list[Node]:
    return [f for f in branch.facts if is_comparison(f) and f.op != "ne" and not has_entries(f)]


def _respelled(branch: Branch, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    names = Terms(branch.algebra, [*branch.goal, *(f for t in terms for f in t.facts)]).spellings()
    return tuple(
        Term(substitute(t.weight, names), t.facts, substitute(t.square, names)) for t in terms
    )


def _products(limits: list[Row], degree: int) -> Iterator[Row]:
    if degree >= 1:
        yield from limits
    if degree >= 2:
        yield from (a.times(b) for a, b in combinations_with_replacement(limits, 2))


class _Search:
    def __init__(self, rows: Rows, goals: list[Row]) -> None:
        self.rows = rows
        self.columns: dict[tuple[int, Monomial], tuple[Row, Monomial, Laurent]] = {}
        # The signs that each monomial has in some column: True for positive.
        self.seen: dict[Monomial, set[bool]] = {}
        for row in goals:
            self.add(row, ())

    def add(self, row: Row, weight: Monomial) -> None:
        if (id(row), weight) not in self.columns:
            column = shifted(row.polynomial, weight)
            self.columns[id(row), weight] = row, weight, column
            for monomial, value in column.items():
                signs = (True, False) if row.signs == NOUGHT else (value > 0,)
                self.seen.setdefault(monomial, set()).update(signs)

    def cancel_with(self, candidates: list[Row], budget: Budget) -> bool:
        """One round. False if the programme has grown too large."""
        rows = self.rows
        met = [(monomial, frozenset(signs)) for monomial, signs in self.seen.items()]
        by_part: dict[Monomial, list[tuple[Monomial, frozenset[bool]]]] = {}
        for item in met:
            by_part.setdefault(rows.geometric_part(item[0]), []).append(item)
        for row in candidates:
            equation, anywhere = row.signs == NOUGHT, not row.facts or rows.is_parametric(row)
            weights = dict.fromkeys(
                multiply(monomial, own, -1)
                for own, value in row.polynomial.items()
                for monomial, signs in (
                    met if anywhere else by_part.get(rows.geometric_part(own), ())
                )
                if equation or (value < 0) in signs
            )
            for weight in filter(rows.is_defined if equation else rows.is_weight, weights):
                self.add(row, weight)
            if len(self.columns) > _MOST_COLUMNS or not budget.spend(len(weights) / 50):
                return False
        return True

    def solve(self, families: list[Squares], budget: Budget) -> tuple[Term, ...] | None:
        """Terms that add up to 0, of which some are strictly positive."""
        rows = self.rows
        blocks = [family.block(rows) for family in families]
        extra = (m for block in blocks for column in block.products.values() for m in column)
        for monomial in filter(rows.is_weight, dict.fromkeys([*self.seen, *extra])):
            self.add(UNIT, monomial)
        signed = [c for c in self.columns.values() if c[0].signs != NOUGHT]
        free = [c for c in self.columns.values() if c[0].signs == NOUGHT]
        problem = Problem(
            target={_STRICT: 1},
            nonnegative=[
                column | {_STRICT: 1} if row.signs == rows.signs(weight) == POSITIVE else column
                for row, weight, column in signed
            ],
            free=[column for _, _, column in free],
            blocks=blocks,
            costs=[1 + len(row.facts) ** 2 + len(weight) / 4 for row, weight, _ in signed],
        )
        solution = solve(problem, budget.deadline)
        return None if solution is None else self._terms(signed + free, families, solution)

    def _terms(
        self, columns: list[tuple[Row, Monomial, Laurent]], families: list[Squares], found: Solution
    ) -> tuple[Term, ...]:
        """One term for each product of facts, scaled so that the goal's weight starts with 1."""
        values = found.nonnegative + found.free
        unit = next((abs(value) for value in values if value), Fraction(1))
        weights: dict[tuple[Node, ...], list[Ratio]] = {}
        for (row, weight, _), value in zip(columns, values, strict=True):
            if value and (row.facts or row is UNIT):
                weights.setdefault(row.facts, []).append(as_ratio(weight, value / unit) * row.scale)
        node = self.rows.algebra.node
        terms = [
            Term(node(Ratio.sum(parts).cancelled()), facts) for facts, parts in weights.items()
        ]
        for family, squares in zip(families, found.blocks, strict=True):
            terms += [family.term(self.rows, s._replace(weight=s.weight / unit)) for s in squares]
        return tuple(terms)
