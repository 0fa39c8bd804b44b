"""Laws that the normal form cannot apply by itself, as they need signs that only the case knows."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from verify.kernel.ratios import Monomial, Ratio
from verify.language.node import PI, Node, make, number
from verify.language.shapes import is_integer
from verify.language.signs import NONZERO, NOUGHT, POSITIVE
from verify.prove.scalar.boxes import by_evaluation
from verify.prove.scalar.case import Case
from verify.prove.scalar.constraint import Constraint, order
from verify.prove.scalar.forms import (
    ROUNDING,
    UNIT,
    common_unit,
    factors_of,
    is_root,
    nested_atoms,
    of_atom,
    of_monomial,
    unknowns_of,
)
from verify.prove.scalar.samples import constant_value, fraction_of

_LARGEST_MULTIPLE = 6
_SPECIAL_TURNS = (Fraction(1, 6), Fraction(1, 4), Fraction(1, 3))
_SIGN_WORK = 100


def _atoms(case: Case) -> list[Node]:
    atoms = nested_atoms(case.algebra, *(constraint.form for constraint in case.constraints))
    return [case.algebra.nodes[atom] for atom in atoms]


def round_constant(case: Case) -> bool:
    """Evaluate floor or ceil of a constant that is not itself too near an integer."""
    for atom in _atoms(case):
        if atom.op in ROUNDING and not unknowns_of(atom):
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
                name = "power" if atom.op == "pow" else atom.op
                values = {"x": algebra.node(part), "y": algebra.node(rest), "p": atom.args[-1]}
                case.rewrite(*case.cite(f"{name}_of_product", z=atom.args[0], **values))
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
                (law,) = case.read(case.cite("atan_of_reciprocal", x=positive))
                _solve_for(case, atom, law)
                return True
    circular = {atom: algebra.form(atom.args[0]) for atom in atoms if atom.op in {"sin", "cos"}}
    for atom, angle in circular.items():
        if (arc := algebra.only_atom(angle)) is not None and arc.op == "atan":
            case.rewrite(*case.cite(f"{atom.op}_of_atan", z=atom.args[0], x=arc.args[0]))
        elif (angle / algebra.form(PI)).cancelled().constant in _SPECIAL_TURNS:
            laws = case.read(case.cite("special_angles"))
            law = next(law for law in laws if algebra.form(atom).atoms[0] in law.form.atoms)
            _solve_for(case, atom, law)
        elif part := next(_shared_parts(case, angle, list(circular.values())), None):
            values = {"x": algebra.node(part), "y": algebra.node(angle - part)}
            case.rewrite(*case.cite(f"{atom.op}_of_sum", z=atom.args[0], **values))
        else:
            continue
        return True
    return False


def _solve_for(case: Case, atom: Node, law: Constraint) -> None:
    """Rewrite with an equation that is linear in the atom, with a constant coefficient."""
    form, zero = case.algebra.form(atom), law.form
    slope = Ratio.of(dict(zero.numerator)[form.numerator[0][0]])
    equation = make("eq", atom, case.algebra.node(form - zero / slope))
    case.derive(equation, [(UNIT, law)], slope)
    case.rewrite(equation)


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


def count_half_turns(case: Case) -> bool:
    """cos πk is 1 for an even k, and ±1 for any."""
    for atom in (atom for atom in _atoms(case) if atom.op == "cos"):
        count = case.algebra.canonical(atom.args[0] / PI)
        half = case.algebra.canonical(count / 2)
        if is_integer(half):
            case.rewrite(*case.cite("cos_of_turns", z=atom.args[0], k=half))
        elif is_integer(count):
            case.domain += tuple(case.read(case.cite("cos_of_half_turns", z=atom.args[0], k=count)))
            case.name(atom, "s", "real")
        else:
            continue
        return True
    return False
