"""Roots in several variables: reading one from its equation, naming one, and raising one away."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from math import lcm

from verify.kernel.certificate import Combine, Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.language.syntax.node import Node, equal, make
from verify.prove.scalar.case import Case, StuckError, Summand
from verify.prove.scalar.constraint import Constraint, relation
from verify.prove.scalar.forms import (
    UNIT,
    as_linear,
    as_polynomial,
    atoms_of,
    coefficients,
    collect,
    factors_of,
    is_root,
    of_monomial,
    unknowns,
)
from verify.prove.scalar.variables import change

_LARGEST_ORDER = 6


def root_of(radicand: Node, order: int) -> Node:
    return make("sqrt", radicand) if order == 2 else radicand ** Fraction(1, order)


def pure_powers(case: Case) -> Iterator[tuple[Constraint, Node, list[Ratio]]]:
    """Equations a·xᵏ + b = 0, each with its x and its coefficients."""
    for equation in (c for c in case.domain if c.signs == NOUGHT):
        for name in unknowns(case.algebra, equation.form):
            parts = as_polynomial(case.algebra, equation.form, name) or []
            is_pure = 2 < len(parts) <= _LARGEST_ORDER + 1 and not any(parts[1:-1])
            if is_pure and 0 not in case.signs(parts[-1]):
                yield equation, name, parts


def by_reading_a_root(case: Case) -> Proof:
    """s >= 0 and s² = p say that s is √p."""
    algebra = case.algebra

    def awkwardness(option: tuple[Constraint, Node, list[Ratio]]) -> tuple[bool, ...]:
        _, name, parts = option
        inside = any(name in a.free for a in atoms_of(algebra, case.target.form) if a is not name)
        return case.signs(algebra.form(name)) >= NONZERO, inside, parts[-1].constant is None

    if (found := min(pure_powers(case), key=awkwardness, default=None)) is None:
        raise StuckError
    equation, name, parts = found
    order, form = len(parts) - 1, algebra.form(name)
    if case.signs(form) >= NONZERO:
        signed = case.have(name >= 0, partial(case.refute_alongside, method=by_reading_a_root))
        case.domain += (signed,)
    side = Ratio.of(1 if 1 in case.signs(form) else -1)
    size, radicand = side * form, algebra.reduce(-parts[0] / parts[-1] * side**order)
    gap = case.derive_sign(size**order - radicand, NOUGHT, [(side**order / parts[-1], equation)])
    nonnegative = case.derive_sign(size, NONNEGATIVE)
    case.derive_sign(radicand, NONNEGATIVE, [(-UNIT, gap), (UNIT, *[nonnegative] * order)])
    root = root_of(algebra.node(radicand), order)
    for larger, smaller, way in ((size, algebra.form(root), -1), (algebra.form(root), size, 1)):
        method = partial(
            _exceeds, larger=larger, smaller=smaller, order=order, gap=(Ratio.of(way), gap)
        )
        case.lemma(relation(algebra, smaller - larger, NONNEGATIVE), method)
    case.domain = tuple(c for c in case.domain if c is not equation)
    solved = equal(name, root if side.constant == 1 else -root)
    case.derive(solved)
    case.rewrite(solved)
    return case.finish()


def _exceeds(case: Case, larger: Ratio, smaller: Ratio, order: int, gap: Summand) -> Proof:
    """Of two nonnegative numbers with equal powers, neither is the larger."""
    raised = _raised(case, larger, case.derive_sign(smaller, NONNEGATIVE), order)
    return case.close(Combine((case.term(UNIT, raised), case.term(*gap))))


def _raised(case: Case, larger: Ratio, low: Constraint, order: int) -> Constraint:
    """The target is larger - smaller, for the smaller that `low` shows to be nonnegative."""
    target = case.target
    high = case.derive_sign(larger, target.signs, [(UNIT, target), (UNIT, low)])
    factors = ((target,) + (high,) * k + (low,) * (order - 1 - k) for k in range(order))
    products: list[Summand] = [(UNIT, *each) for each in factors]
    return case.derive_sign(larger**order - low.form**order, target.signs, products)


def by_raising(case: Case) -> Proof:
    """A target X - Y with Y >= 0 becomes Xᵏ - Yᵏ, where that leaves neither with a root."""
    algebra, target = case.algebra, case.target
    roots = [a for a in target.form.atoms if a in algebra.powers and is_root(algebra.nodes[a])]
    groups = [of_monomial(key) * c for key, c in collect(target.form, roots.__contains__).items()]
    order = lcm(*(algebra.powers[root][0] for root in roots))
    if len(groups) != 2 or order > _LARGEST_ORDER or not target.is_inequality:
        raise StuckError
    larger, smaller = sorted(groups, key=lambda group: case.samples.signs(group).count(-1))
    if target.form.denominator or 1 in case.samples.seen(smaller):
        raise StuckError
    case.spend((len(larger.numerator) + len(smaller.numerator)) * order)
    low = case.lemma(relation(algebra, -smaller, NONNEGATIVE))
    case.target = _raised(case, larger, low, order)
    return case.finish()


def by_naming_roots(case: Case) -> Proof:
    """If x is under roots only as one factor ax + b, then u = (ax + b)^(1/k) removes them."""
    algebra, bases = case.algebra, dict[Node, dict[object, tuple[Ratio, int]]]()
    for root in filter(is_root, atoms_of(algebra, *(c.form for c in case.constraints))):
        factors = [f for f, _ in factors_of(algebra.form(root.args[0])) if unknowns(algebra, f)]
        order = algebra.powers[algebra.form(root).atoms[0]][0]
        if all(_is_line(case, factor) for factor in factors):
            for factor in factors:
                own = bases.setdefault(algebra.nodes[factor.atoms[0]], {})
                earlier = own.get(factor.numerator, (factor, 1))[1]
                own[factor.numerator] = factor, lcm(order, earlier)
    chosen = {name: next(iter(own.values())) for name, own in bases.items() if len(own) == 1}
    if not chosen or "naming" in case.history[-1:]:
        raise StuckError
    for factor, _ in chosen.values():
        side = factor if 1 in case.signs(factor) else -factor
        if case.signs(side) != POSITIVE:
            case.assume(side, POSITIVE)
    case.history += ("naming",)
    for name, (factor, order) in chosen.items():
        base = factor if 1 in case.signs(factor) else -factor
        _name_root(case, name, base, order)
    return case.finish()


def _is_line(case: Case, factor: Ratio) -> bool:
    """Whether it is linear in one variable, and of one sign."""
    atom = case.algebra.nodes[factor.atoms[0]]
    if factor.atoms[1:] or atom.op != "variable" or case.signs(factor) >= NONZERO:
        return False
    return as_linear(case.algebra, factor, atom) is not None


def _name_root(case: Case, name: Node, base: Ratio, order: int) -> None:
    algebra = case.algebra
    offset, slope = coefficients(base, base.atoms[0])

    def inverse(new: Node) -> Node:
        return algebra.node((algebra.form(new) ** order - offset) / slope)

    change(case, name, "positive", root_of(algebra.node(base), order), inverse)
