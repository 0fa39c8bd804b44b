"""Laws that the normal form cannot apply by itself, as they need signs that only the case knows."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from verify.kernel.ratios import Monomial, Ratio
from verify.language.analysis.signs import NONZERO, NOUGHT, POSITIVE
from verify.language.syntax.node import Node, make, number
from verify.language.syntax.shapes import is_integer
from verify.prove.scalar.boxes import by_evaluation
from verify.prove.scalar.case import Case
from verify.prove.scalar.constraint import order
from verify.prove.scalar.forms import (
    atoms_of,
    common_unit,
    factors_of,
    is_root,
    of_atom,
    of_monomial,
    unknowns_of,
)
from verify.prove.scalar.laws import solve_for, split_argument
from verify.prove.scalar.samples import constant_value, fraction_of

_LARGEST_MULTIPLE = 6
_SIGN_WORK = 100


def _atoms(case: Case) -> list[Node]:
    return atoms_of(case.algebra, *(constraint.form for constraint in case.constraints))


def round_constant(case: Case) -> bool:
    """Evaluate an integer such as floor(c), unless the constant c is too near a jump."""
    for atom in _atoms(case):
        if is_integer(atom) and not unknowns_of(atom):
            value = constant_value(case.algebra, atom)
            if value.is_exact() and value.is_finite():
                whole = number(floor(fraction_of(value)))
                case.lemma(make("eq", atom, whole), by_evaluation)
                case.rewrite(make("eq", atom, whole))
                return True
    return False


def separate_factors(case: Case) -> bool:
    """Take a factor of known sign out of a logarithm or a root."""
    algebra = case.algebra
    radicands = {a: algebra.form(a.args[0]).factors()[1] for a in _atoms(case) if is_root(a)}
    for atom in (atom for atom in _atoms(case) if atom.op == "log" or is_root(atom)):
        whole = algebra.form(atom.args[0])
        factors = list(factors_of(whole))
        for factor, power in factors if [power for _, power in factors] != [1] else ():
            shared = any(
                factor.numerator in own for other, own in radicands.items() if other is not atom
            )
            if atom.op != "log" and (power % 2 == 0 or (power == 1 and not shared)):
                continue
            if (side := _side(case, factor, strict=atom.op == "log" or power < 0)) is None:
                continue
            part = factor * Ratio.of(side)
            part **= power if factors[1:] and (atom.op == "log" or power > 0) else 1
            rest = (whole / part).cancelled()
            if case.signs(part) == POSITIVE or -1 not in case.signs(rest):
                split_argument(case, atom, algebra.node(part) * algebra.node(rest))
                return True
    return False


def _side(case: Case, factor: Ratio, strict: bool) -> int | None:
    """The factor's sign, if it is evident or the samples suggest one that can be proved."""
    signs = case.signs(factor) - (NOUGHT if strict else frozenset())
    if len(signs - NOUGHT) != 1 and (seen := case.samples.seen(factor)) in ({1}, {-1}):
        case.try_lemma(factor * Ratio.of(*seen), POSITIVE)
        signs = case.signs(factor)
    return min(signs - NOUGHT) if len(signs - NOUGHT) == 1 else None


def relate_angles(case: Case) -> bool:
    """Write sines and cosines by the addition formulas, in terms of as few angles as possible."""
    algebra, atoms = case.algebra, _atoms(case)
    for atom in atoms:
        if atom.op == "atan" and (inside := algebra.form(atom.args[0])):
            pole = inside.denominator and len(inside.numerator) == 1 and not inside.numerator[0][0]
            if (pole or inside.constant == 1) and (side := _side(case, inside, strict=True)):
                positive = algebra.node(inside * Ratio.of(side))
                solve_for(case, atom, case.cite("atan_of_reciprocal", x=positive))
                return True
    circular = {atom: algebra.form(atom.args[0]) for atom in atoms if atom.op in {"sin", "cos"}}
    for atom, angle in circular.items():
        if part := next(_shared_parts(case, angle, list(circular.values())), None):
            split_argument(case, atom, algebra.node(part) + algebra.node(angle - part))
            return True
    return False


def _shared_parts(case: Case, angle: Ratio, angles: list[Ratio]) -> Iterator[Ratio]:
    """Summands of an angle that it has in common with a different angle."""
    others = [other for other in angles if other - angle and not other.denominator]
    for monomial, value in () if angle.denominator else angle.numerator:
        shares = [dict(other.numerator).get(monomial, Fraction(0)) for other in others]
        if [(case.algebra.nodes[atom].op, power) for atom, power in monomial] == [("atan", 1)]:
            part = of_monomial(monomial) * Ratio.of(value // 2 if abs(value) > 1 else value)
            yield from [part] if value.denominator == 1 and angle - part else []
        elif any(shares) and _moves(case, monomial):
            every = [value, *shares]
            unit = common_unit(every)
            part = of_monomial(monomial) * Ratio.of(unit if value > 0 else -unit)
            if angle - part and max(map(abs, every)) <= _LARGEST_MULTIPLE * unit:
                yield part


def _moves(case: Case, monomial: Monomial) -> bool:
    return any(unknowns_of(case.algebra.nodes[atom]) for atom, _ in monomial)


def learn_signs(case: Case) -> bool:
    """Prove the signs that the samples show for the domain's denominators and atoms."""
    before = case.domain
    below = [Ratio.polynomial(factor) for c in before for factor in c.form.denominator]
    atoms = [of_atom(atom) for c in before if c.form.numerator[1:] for atom in c.form.atoms]
    for form in below + atoms if case.unknowns[1:] else below:
        mark = f"sign of {case.algebra.node(form)}"
        if mark not in case.history and case.signs(form) >= NONZERO:
            case.history += (mark,)
            if len((seen := case.samples.seen(form)) - {0}) == 1:
                case.try_lemma(form * Ratio.of(sum(seen)), order(0 not in seen), _SIGN_WORK)
    return case.domain is not before
