"""The programme of performance estimation: one weight for each fact, and one sum of squares.

Facts are linear in inner products and function values. All else is a coefficient, in a field that
holds the branch's roots and parameters, so the programme is as small as with plain numbers. It is
solved at one point of the parameters. The answer is an identity at all of them, and a certificate
wherever the factors of its weights keep their signs.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from math import prod
from typing import Any, NamedTuple

from verify.kernel.certificate import Step, Term
from verify.kernel.logic import gap, has_entries, is_comparison
from verify.kernel.ratios import Monomial, Ratio, fraction, multiply
from verify.language.analysis.signs import NONNEGATIVE, NOUGHT, POSITIVE, Signs, signs_of
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, inner
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget, charge
from verify.prove.core.terms import Terms
from verify.prove.programme import solvers
from verify.prove.programme.building import STRICT
from verify.prove.programme.coefficients import Coefficients
from verify.prove.programme.elimination import remove
from verify.prove.programme.names import named_numbers
from verify.prove.programme.parameters import Parameters, Point, is_constant
from verify.prove.programme.rows import as_ratio
from verify.prove.programme.solvers.exact import rational
from verify.prove.programme.solvers.fields import as_rational

_MOST_VECTORS = 66
_SUPPORT_SOLVES = 2


class Linear(NamedTuple):
    """A fact, or with none a monomial whose sign is evident."""

    form: Ratio
    signs: Signs
    fact: Node | None = None


class Part(NamedTuple):
    """weight × conditions × fact × |square|². The conditions are forms in the parameters."""

    weight: Ratio
    conditions: tuple[Ratio, ...]
    fact: Node | None
    square: Node
    # Whether this is the part that must not vanish.
    is_strict: bool = False


class Gram:
    """Of a branch's facts. `earlier` are the steps that came before the branch's own."""

    def __init__(self, branch: Branch, earlier: Sequence[Step] = ()) -> None:
        self.branch, self.algebra, self.steps = branch, branch.algebra, (*earlier, *branch.steps)
        self._is_constant = cache(lambda atom: is_constant(self.algebra.nodes[atom]))
        self.rows: list[Linear] = []
        self._limits: list[Node] = []
        self._has_all = True
        for fact in filter(is_comparison, branch.facts):
            if not has_entries(fact):
                self._read(fact)
        self._atoms = sorted({a for row in self.rows for a in row.form.atoms})
        self.constants = list(filter(self._is_constant, self._atoms))
        self.names = named_numbers(branch, self.constants)

    def _read(self, fact: Node) -> None:
        difference, signs = gap(fact)
        form = self.algebra.form(difference)
        if all(map(self._is_constant, form.atoms)):
            self._limits.append(fact)
        elif fact.op != "ne" and all(map(self._is_constant, form.over_denominator().atoms)):
            self.rows.append(Linear(form, signs, fact))
        elif fact.op != "ne":
            self._has_all = False

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self.branch, self.constants, self._limits, self.names)

    @cached_property
    def _coefficients(self) -> Coefficients:
        return Coefficients(self.parameters, self.constants, [row.form for row in self.rows])

    @cached_property
    def is_rational(self) -> bool:
        """Whether only rational numbers are left when the units are 1."""
        if not self.has_squares or not self.parameters.points:
            return True
        try:
            return self._coefficients.field.is_rational
        except ZeroDivisionError:
            return False

    @property
    def has_roots(self) -> bool:
        return bool(self.names) or any(self.algebra.nodes[a].op == "sqrt" for a in self.constants)

    @cached_property
    def _names(self) -> dict[Node, Node]:
        return Terms(self.algebra, [row.fact for row in self.rows if row.fact]).spellings()

    def _spelled(self, node: Node) -> Node:
        """As the author wrote its atoms. With roots, their own trees may have other forms."""
        return self._names.get(node) or substitute(node, self._names)

    @cached_property
    def _bases(self) -> list[list[Node]]:
        """The vectors of each length, but for those that equations give by the others."""
        algebra, found = self.algebra, dict[Any, dict[Node, None]]()
        given = self._given_vectors()
        for node in (algebra.nodes[atom] for atom in self._atoms):
            if node.op == "inner":
                own = (vector for vector in node.args if vector not in given)
                found.setdefault(node.args[0].shape, {}).update(dict.fromkeys(own))
        return [list(basis) for basis in found.values() if basis]

    def _given_vectors(self) -> set[Node]:
        """One from each linear equation between vectors, and in no earlier equation."""
        given, met = set[Node](), set[int]()
        for fact in self.branch.facts:
            if fact.op == "eq" and is_comparison(fact) and has_entries(fact):
                form = self.algebra.form(gap(fact)[0])
                parts = [self._apart(monomial)[1] for monomial in form.terms]
                if all(len(part) == 1 and part[0][1] == 1 for part in parts):
                    alone = [m[0][0] for m in form.terms if len(m) == 1 and m[0][0] not in met]
                    given.update(self.algebra.nodes[atom] for atom in sorted(alone)[-1:])
                    met.update(form.atoms)
        return given

    @property
    def has_squares(self) -> bool:
        return 0 < sum(map(len, self._bases)) <= _MOST_VECTORS

    @property
    def varies(self) -> bool:
        """Whether some parameter is left when the units are 1."""
        return self._coefficients.varies

    @cached_property
    def _signed(self) -> list[Linear]:
        rows = (row for row in self.rows if row.signs != NOUGHT)
        return [*rows, *self._signed_monomials()]

    @cached_property
    def _free(self) -> list[Linear]:
        return [row for row in self.rows if row.signs == NOUGHT]

    @cached_property
    def has_worst_case(self) -> bool:
        """Whether the facts seem to hold at a real point, so that no products of them can help."""
        nodes = self.algebra.nodes
        parts = {self._apart(monomial)[1] for row in self.rows for monomial in row.form.terms}
        is_linear = all(
            len(part) == 1 == part[0][1] and nodes[part[0][0]].op in {"inner", "apply", "total"}
            for part in filter(None, parts)
        )
        if not (is_linear and self._has_all and self.has_squares and self.parameters.is_complete):
            return False
        try:
            near = partial(self._coefficients.near, self.parameters.points[0])
            return bool(solvers.separate(self._problem(self._signed, near)))
        except ZeroDivisionError:
            return False

    def support(self, points: Sequence[Point], budget: Budget) -> list[Linear] | None:
        """Few inequalities that are enough at all of these points, as far as floats can tell."""
        if not budget.spend(_SUPPORT_SOLVES * len(points) * self._work(self._signed)):
            return None
        from verify.prove.programme.solvers.supports import common_support

        numbers = self._coefficients
        problems = [self._problem(self._signed, partial(numbers.near, p)) for p in points]
        places = common_support(problems, budget.deadline)
        return None if places is None else [self._signed[place] for place in sorted(places)]

    def solve(self, budget: Budget, support: list[Linear] | None = None) -> list[Part] | None:
        """Exactly, at the first point of the parameters."""
        signed, numbers = self._signed if support is None else support, self._coefficients
        if not budget.spend(self._work(signed)):
            return None
        costs = [1.0] * len(signed) if support is None else None
        problem = replace(self._problem(signed, numbers.number), costs=costs, field=numbers.field)
        if (solution := solvers.solve(problem, budget.deadline)) is None:
            return None
        values = map(rational, solution.nonnegative + solution.free)
        pairs = zip(signed + self._free, values, strict=True)
        weights = [(row, w * self._scale(row, numbers.number)) for row, w in pairs if w]
        squares = [
            self._square(basis, square)
            for basis, block in zip(self._bases, solution.blocks, strict=True)
            for square in block
            if square.weight
        ]
        return list(self._parts(weights, squares))

    def _work(self, signed: list[Linear]) -> float:
        return 2 + len(signed) / 5 + sum(len(basis) ** 2 for basis in self._bases) / 4

    def _problem(self, signed: list[Linear], number: Callable[[Ratio], Any]) -> solvers.Problem:
        return solvers.Problem(
            target={STRICT: 1},
            nonnegative=[self._column(row, number) for row in signed],
            free=[self._column(row, number) for row in self._free],
            blocks=self._blocks,
        )

    @cached_property
    def _blocks(self) -> list[solvers.Block]:
        return list(map(self._block, self._bases))

    def _apart(self, monomial: Monomial) -> tuple[Monomial, Monomial]:
        constant = tuple([item for item in monomial if self._is_constant(item[0])])
        return constant, multiply(monomial, constant, -1) if constant else monomial

    def _signed_monomials(self) -> Iterator[Linear]:
        met = (self._apart(monomial)[1] for row in self.rows for monomial in row.form.terms)
        for monomial in dict.fromkeys(met):
            is_square = len(monomial) == 1 and self.algebra.nodes[monomial[0][0]].op == "inner"
            if not is_square and (signs := self.algebra.signs(as_ratio(monomial))) <= NONNEGATIVE:
                yield Linear(as_ratio(monomial), signs)

    def _column(self, row: Linear, number: Callable[[Ratio], Any]) -> dict[Any, Any]:
        charge(4 * len(row.form.terms))
        parts: dict[Any, dict[Monomial, Any]] = {}
        for monomial, value in row.form.terms.items():
            constant, key = self._apart(monomial)
            parts.setdefault(key, {})[constant] = value
        scale = number(row.form.over_denominator()) * self._scale(row, number)
        values = {key: number(Ratio(terms)) for key, terms in parts.items()}
        scaled = {key: value * scale for key, value in values.items() if value}
        return scaled | {STRICT: 1} if row.signs == POSITIVE else scaled

    def _scale(self, row: Linear, number: Callable[[Ratio], Any]) -> Any:
        """Gives a function's value the coefficient ±1. Weights are then simpler formulas."""
        nodes, terms = self.algebra.nodes, row.form.terms
        value = next((atom for atom in row.form.atoms if nodes[atom].op == "apply"), None)
        if value is None or not self.varies:
            return 1
        own = {c: terms[m] for m in terms for c, key in [self._apart(m)] if key == ((value, 1),)}
        size = number(Ratio(own, row.form.denominator))
        return (1 if size > 0 else -1) / size if size else 1

    def _product(self, left: Node, right: Node) -> Ratio:
        return self.algebra.form(inner(self._spelled(left), self._spelled(right)))

    def _block(self, basis: list[Node]) -> solvers.Block:
        pairs = ((i, j) for j in range(len(basis)) for i in range(j + 1))
        forms = {(i, j): self._product(basis[i], basis[j]) for i, j in pairs}
        if any(
            form.denominator or any(map(self._is_constant, form.atoms)) for form in forms.values()
        ):
            return solvers.Block(0, {})
        return solvers.Block(len(basis), {pair: form.terms for pair, form in forms.items()})

    def _square(self, basis: list[Node], square: solvers.Square) -> tuple[Any, Ratio, Node]:
        """Its weight, what takes the units out of it, and its root with no denominator."""
        numbers, algebra = self._coefficients, self.algebra
        vector = list(map(rational, square.vector))
        common = numbers.field.common_denominator(vector)
        used = [(value, element) for value, element in zip(vector, basis, strict=True) if value]
        first = used[0][1]
        root = Ratio.sum(
            numbers.ratio(value * common)
            * as_ratio(numbers.units.of_quotient(first, element))
            * algebra.form(self._spelled(element))
            for value, element in used
        )
        unit = self._unit(self._product(first, first))
        return (
            rational(square.weight) / common**2,
            unit,
            self._spelled(algebra.node(root, first.shape)),
        )

    def _unit(self, form: Ratio) -> Ratio:
        """The form times this does not scale."""
        of_monomial, unit = self._coefficients.units.of_monomial, tuple[tuple[int, int], ...]()
        for factor, power in form.denominator.items():
            unit = multiply(unit, of_monomial(factor[0][0]), power)
        return as_ratio(multiply(unit, of_monomial(next(iter(form.terms))), -1))

    def _parts(
        self, weights: list[tuple[Linear, Any]], squares: list[tuple[Any, Ratio, Node]]
    ) -> Iterator[Part]:
        numbers = self._coefficients
        strict, first = next(pair for pair in weights if pair[0].signs == POSITIVE)
        every = [value / first for value in (*(w for _, w in weights), *(s[0] for s in squares))]
        common = numbers.field.common_denominator(every)
        scale = (common if common > 0 else -common) / first
        for row, value in weights:
            unit = self._unit(row.form) * (Ratio.of(1) if row.fact else row.form)
            if row.signs == NOUGHT:
                yield Part(numbers.ratio(value * scale) * unit, (), row.fact, ONE)
            else:
                weight, conditions = self._factored(value * scale)
                yield Part(weight * unit, conditions, row.fact, ONE, row is strict)
        for value, unit, root in squares:
            weight, conditions = self._factored(value * scale)
            yield Part(weight * unit, conditions, None, root)

    def _factored(self, value: Any) -> tuple[Ratio, tuple[Ratio, ...]]:
        """A positive polynomial as a weight whose sign is evident, and the other factors."""
        numbers, field = self._coefficients, self._coefficients.field
        polynomial = field.parts(value)[0]
        charge(20 * len(polynomial))
        content, factors = polynomial.factor() if field.parameters else (1, [(polynomial, 1)])
        weight, conditions = Ratio.of(abs(fraction(as_rational(content)))), list[Ratio]()
        for factor, power in factors:
            number = field.number(factor)
            form = self.algebra.reduce(numbers.ratio(number if number > 0 else -number))
            if all(c > 0 for c in form.terms.values()) and self._is_positive(form):
                weight *= form**power
            elif self._is_positive(form.over_denominator()):
                weight *= form.over_denominator() ** power
                conditions += [Ratio(form.terms)] * power
            else:
                conditions += [form] * power
        return weight, tuple(conditions)

    def _is_positive(self, form: Ratio) -> bool:
        return all(signs_of(self.algebra.nodes[atom]) == POSITIVE for atom in form.atoms) and all(
            c > 0 for factor in form.denominator for _, c in factor
        )

    def by_equations(self, parts: list[Part]) -> Iterator[Term]:
        """The multiples of the parameters' equations that the field took for 0."""
        algebra, parameters = self.algebra, self.parameters
        needed = reversed(parameters.needed_for(self.constants))
        defined = [
            (a, parameters.definitions[a].fact) for a in needed if a in parameters.definitions
        ]
        if not any(fact for _, fact in defined):
            return
        rest = Ratio.sum(map(self._value, parts))
        for atom, fact in defined:
            if fact is not None and (zero := parameters.vanishing(fact)) is not None:
                rest = parameters.without_roots(algebra.reduce(rest))
                quotient, rest = remove(rest, zero, atom)
                equation = parameters.without_roots(algebra.form(gap(fact)[0]))
                if quotient:
                    weight = algebra.node((-quotient * zero / equation).cancelled())
                    yield Term(self._spelled(weight), (fact,))

    def _value(self, part: Part) -> Ratio:
        form = self.algebra.form
        value = form(gap(part.fact)[0]) if part.fact else form(inner(part.square, part.square))
        return self.algebra.reduce(prod(part.conditions, start=part.weight) * value)
