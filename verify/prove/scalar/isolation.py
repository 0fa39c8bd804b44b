"""Undoing a function in the target: squaring a root away, taking logarithms, exponentiating."""

from fractions import Fraction

from verify.enclosure.interval import OPERATIONS
from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, POSITIVE
from verify.language.syntax.node import Node
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import order, relation
from verify.prove.scalar.forms import (
    NIL,
    UNIT,
    coefficients,
    collect,
    common_unit,
    complexity,
    is_compound,
    is_exponential,
    is_root,
    nested_atoms,
    of_atom,
    of_monomial,
    unknowns_of,
)

_LARGEST_POWER = 12
_LARGEST_ANGLE = 48
_TWO = Ratio.of(2)


def by_squaring(case: Case) -> Proof:
    """For a target b + a√p, multiply by its conjugate b - a√p, whichever sign that has."""
    algebra, target = case.algebra, case.target
    arguments = [algebra.form(arg) for a in target.form.atoms for arg in _arguments(case, a)]
    hidden = nested_atoms(algebra, *arguments)
    roots = [a for a in target.form.atoms if algebra.nodes[a].op == "sqrt" and a not in hidden]
    if not roots or not target.is_inequality or target.form.denominator:
        raise StuckError

    def left_over(root: int) -> tuple[bool, tuple[int, ...]]:
        rational, scale = coefficients(target.form, root)
        norm = algebra.reduce(rational**2 - (scale * of_atom(root)) ** 2)
        case.spend(len(norm.numerator) / 10)
        return not unknowns_of(algebra.nodes[root]), complexity(algebra, norm)

    root = min(roots, key=left_over)
    rational, scale = coefficients(target.form, root)
    if not rational:
        raise StuckError
    surd = scale * of_atom(root)
    conjugate = rational - surd
    norm = algebra.reduce(target.form * conjugate)
    # The points where the conjugate is 0 go to the case that may be empty, if there is one.
    weak_above = target.is_strict and 1 not in case.samples.seen(rational)

    def conjugate_is_positive(child: Case) -> Proof:
        side = child.target
        positive = child.derive_sign(rational, POSITIVE, [(UNIT, target), (UNIT, side)], _TWO)
        strict = target.is_strict and side.is_strict
        child.aim_at([positive, child.derive_sign(norm, order(strict), [(UNIT, target, side)])])
        return child.finish()

    side = case.lemma(relation(algebra, -conjugate, order(weak_above)), conjugate_is_positive)
    signed = case.derive_sign(surd, target.signs, [(UNIT, target), (UNIT, side)], _TWO)
    if target.is_strict:
        signed = case.derive_sign(scale, POSITIVE, [(UNIT, signed)], of_atom(root))
    else:
        signed = case.derive_sign(surd * of_atom(root), NONNEGATIVE, [(of_atom(root), signed)])
    case.aim_at([signed, case.derive_sign(-norm, side.signs, [(UNIT, target, side)])])
    return case.finish()


def _arguments(case: Case, atom: int) -> tuple[Node, ...]:
    node = case.algebra.nodes[atom]
    return node.args if node.op in OPERATIONS else ()


def by_logarithms(case: Case) -> Proof:
    """A target with two groups of powers, P - Q with Q > 0, becomes log P - log Q."""
    algebra, target = case.algebra, case.target

    nodes = {atom: algebra.nodes[atom] for atom in target.form.atoms}
    moving = {atom: node for atom, node in nodes.items() if unknowns_of(node)}
    powers = [
        a
        for a, node in moving.items()
        if is_exponential(node) or (is_root(node) and node.op == "pow")
    ]
    if (
        not target.is_inequality
        or case.history[-1:] == ("exponentials",)
        or any(node.op == "log" for node in moving.values())
    ):
        raise StuckError
    compound = [atom for atom in powers if is_compound(nodes[atom])]
    for chosen in (powers, compound):
        groups = [
            of_monomial(key) * c for key, c in collect(target.form, chosen.__contains__).items()
        ]
        if len(groups) == 2:
            break
    else:
        raise StuckError
    larger, smaller = sorted(groups, key=lambda group: case.samples.signs(group).count(-1))
    if case.signs(-smaller) != POSITIVE:
        if "logarithms" in case.history[-1:]:
            raise StuckError
        case.history += ("logarithms",)
        case.assume(-smaller, POSITIVE)
    case.domain += (case.derive_sign(larger, POSITIVE, [(UNIT, target), (-smaller,)]),)
    name = "log_increasing" if target.is_strict else "log_nondecreasing"
    return _through(case, name, -smaller, larger, Ratio.of(1))


def by_exponentials(case: Case) -> Proof:
    """A target Σ rᵢ log uᵢ + c, with rational rᵢ and constant c, becomes Π uᵢ^rᵢ × exp c - 1."""
    algebra, target = case.algebra, case.target
    groups = collect(target.form, lambda atom: algebra.nodes[atom].op == "log")
    rest = groups.pop((), NIL)
    if not groups or not target.is_inequality or any(key[1:] or key[0][1] > 1 for key in groups):
        raise StuckError
    weights = [part.constant for part in groups.values()]
    if None in weights or any(unknowns_of(algebra.nodes[atom]) for atom in rest.atoms):
        raise StuckError
    scale = _whole_multiple([Fraction(weight or 0) for weight in weights], _LARGEST_POWER)
    case.history += ("exponentials",)
    name = "exp_increasing" if target.is_strict else "exp_nondecreasing"
    return _through(case, name, NIL, target.form * scale, scale)


def _through(case: Case, name: str, smaller: Ratio, larger: Ratio, scale: Ratio) -> Proof:
    """Apply an increasing function to both sides of the target, which is their gap over `scale`."""
    x, y = case.algebra.node(smaller), case.algebra.node(larger)
    case.derive(x < y if case.target.is_strict else x <= y, [(scale, case.target)])
    case.aim_at(case.read(case.cite(name, x=x, y=y)))
    return case.finish()


def by_sine(case: Case) -> Proof:
    """A small positive sum of multiples of π and of arctangents has a positive, algebraic sine."""
    algebra, form = case.algebra, case.target.form
    ops = [[(algebra.nodes[atom].op, power) for atom, power in m] for m, _ in form.numerator]
    if (
        not case.target.is_strict
        or [("atan", 1)] not in ops
        or any(op not in ([("atan", 1)], [("pi", 1)]) for op in ops)
    ):
        raise StuckError
    scale = _whole_multiple([value for _, value in form.numerator], _LARGEST_ANGLE)
    angle = algebra.node(form * scale)
    case.derive(angle > 0, [(scale, case.target)])
    case.aim_at(case.read(case.cite("sin_positive", x=angle)))
    return case.finish()


def _whole_multiple(values: list[Fraction], largest: int) -> Ratio:
    """The least positive factor that makes all the values integers, if they stay small."""
    scale = 1 / common_unit(values)
    if max(map(abs, values)) * scale > largest:
        raise StuckError
    return Ratio.of(scale)
