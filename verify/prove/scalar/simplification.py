"""Steps that lose nothing: solving equations, cancelling factors and eliminating bystanders."""

from collections.abc import Container
from fractions import Fraction
from math import floor

from verify.kernel.ratios import Ratio, single
from verify.language.analysis.signs import NEGATIVE, NONNEGATIVE, NONZERO, NOUGHT, POSITIVE, Signs
from verify.language.syntax.node import Node, equal, number
from verify.language.syntax.shapes import is_integer
from verify.prove.scalar.case import Case
from verify.prove.scalar.constraint import Constraint, order
from verify.prove.scalar.forms import (
    UNIT,
    as_linear,
    by_degree,
    common_unit,
    complexity,
    factors_of,
    is_root,
    of_atom,
    unknowns,
)
from verify.prove.scalar.samples import Samples

_MOST_RESOLVENTS = 12


def false_constraint(case: Case) -> Constraint | None:
    """One whose form evidently has another sign."""
    return next((c for c in case.constraints if not case.signs(c.form) & c.signs), None)


def simplify(case: Case) -> bool:
    """Take one simplifying step, and say whether there was one."""
    return any(move(case) for move in _MOVES)


def _drop_redundant(case: Case) -> bool:
    """Drop what is true by its form, and keep only the strongest of parallel bounds."""
    best: dict[object, tuple[tuple[Fraction, bool], Constraint]] = {}
    for constraint in case.domain:
        form = constraint.form
        if case.algebra.signs(form) <= constraint.signs and not _is_unknown(case, form):
            continue
        if not unknowns(case.algebra, form) and Samples(case.algebra, {}, 1).models(constraint):
            continue
        if constraint.is_inequality and _follows_termwise(case, constraint):
            continue
        form *= Ratio.of(1 / (abs if constraint.is_inequality else Fraction)(form.numerator[-1][1]))
        offset = form.constant_term if constraint.is_inequality else Fraction(0)
        key = _key(form - Ratio.of(offset)), constraint.is_inequality or constraint.signs
        strength = -offset, constraint.is_strict
        if key not in best or strength > best[key][0]:
            best[key] = strength, constraint
    before = len(case.domain)
    case.keep([constraint for _, constraint in best.values()])
    return len(case.domain) < before


def _follows_termwise(case: Case, constraint: Constraint) -> bool:
    """Whether it is a sum of terms whose signs are stated by constraints on single atoms."""
    form = constraint.form
    stated = {c.form.numerator: c.signs for c in case.domain if case.algebra.only_atom(c.form)}
    return len(form.numerator) > 1 and case.algebra.signs(form, stated) <= constraint.signs


def _clear_equation(case: Case) -> bool:
    for constraint in case.constraints:
        if constraint.form.denominator and not constraint.is_inequality:
            above = Ratio.polynomial(constraint.form.numerator)
            below = constraint.form.over_denominator()
            case.replace(
                constraint, case.derive_sign(above, constraint.signs, [(UNIT, constraint)], below)
            )
            return True
    return False


def _remove_lone_root(case: Case) -> bool:
    """A root has the sign of its radicand."""
    algebra = case.algebra
    for constraint in case.constraints:
        content, factors = constraint.form.factors()
        atoms = constraint.form.atoms
        if (
            atoms
            and factors == {single(atoms[0]): 1}
            and is_root(algebra.nodes[atoms[0]])
            and atoms[0] in algebra.powers
        ):
            index, radicand = algebra.powers[atoms[0]]
            summand = of_atom(atoms[0]) ** (index - 1), constraint
            case.replace(
                constraint,
                case.derive_sign(radicand * Ratio.of(content), constraint.signs, [summand]),
            )
            return True
    return False


def _sharpen(case: Case) -> bool:
    """A weak inequality becomes an equation if its reverse holds, and strict if it is not one."""
    for constraint in case.constraints:
        signs = case.signs(constraint.form) & constraint.signs
        if signs == NOUGHT and constraint is case.target and "one side" in case.history:
            continue
        if signs != constraint.signs and signs in (NOUGHT, POSITIVE, NEGATIVE) and constraint.form:
            form = -constraint.form if signs == NEGATIVE else constraint.form
            case.replace(constraint, case.derive_sign(form, signs if 0 in signs else POSITIVE))
            return True
    return False


def _key(form: Ratio) -> object:
    return form.numerator, tuple(sorted(form.denominator.items()))


def _is_unknown(case: Case, form: Ratio) -> bool:
    return case.algebra.only_atom(form) in unknowns(case.algebra, form)


def solve_equation(case: Case, wanted: Container[Node] | None = None) -> bool:
    """Solve an equation for an unknown in which it is linear, or for a wanted one."""
    algebra, names = case.algebra, case.unknowns
    options = []
    for equation in (c for c in case.constraints if c.signs == NOUGHT):
        own = unknowns(algebra, equation.form)
        may_keep = case.keeps_levels and wanted is None and own[1:]
        if may_keep and max(by_degree(algebra, equation.form)) > 1:
            continue
        for name in own:
            if wanted is not None and name not in wanted:
                continue
            line = as_linear(algebra, equation.form, name)
            inside_another = any(name is not other and name in other.free for other in names)
            if line is None or inside_another or 0 in case.signs(line[0]):
                continue
            value = algebra.node(line[1])
            if not is_integer(name) or is_integer(value):
                options.append((complexity(algebra, line[0]), equation, name, value, line[0]))
    if not options:
        return False
    _, equation, name, value, slope = min(options, key=lambda option: option[0])
    case.derive(equal(name, value), [(UNIT, equation)], slope)
    case.domain = tuple(c for c in case.domain if c is not equation)
    case.rewrite(equal(name, value))
    return True


def _split_products(case: Case) -> bool:
    """In the domain, the signs of all the factors say more than the sign of their product."""
    for constraint in case.domain:
        factors = list(factors_of(constraint.form))
        if constraint.is_inequality and [power for _, power in factors] != [1]:
            signs = [case.signs(factor) for factor, _ in factors]
            if all(len(own - NOUGHT) == 1 for own in signs):
                pairs = zip(factors, signs, strict=True)
                simpler = [
                    Constraint(f if 1 in s else -f, order(0 not in s)) for (f, _), s in pairs
                ]
                case.replace(constraint, *simpler)
                return True
    return False


def _cancel_factors(case: Case) -> bool:
    """Take factors of known sign out of the target."""
    known, target = UNIT, case.target
    factors = sorted(
        factors_of(target.form), key=lambda f: (f[1] > 0, complexity(case.algebra, f[0]))
    )
    # A known sign may itself have come from the target, so one factor always stays.
    all_known = all(len(case.signs(factor)) == 1 for factor, _ in factors)
    for factor, power in factors[:-1] if all_known else factors:
        signs = case.signs(factor)
        if signs in (POSITIVE, NEGATIVE):
            known *= (factor if signs == POSITIVE else -factor) ** power
        elif signs == NONZERO:
            known *= factor ** (2 * int(power / 2))
        elif 0 in signs - target.signs and factors[1:] and (power % 2 == 0 or len(signs) == 2):
            # The target itself says that no factor is zero; the domain must not forget that.
            case.domain += (Constraint(factor, NONZERO),)
            return True
    if known.constant is None:
        divide(case, known)
    return known.constant is None


def divide(case: Case, divisor: Ratio) -> None:
    """Divide the target by a form that is evidently positive wherever the target holds."""
    target = case.target
    quotient = (target.form / divisor).cancelled()
    case.target = case.derive_sign(quotient, target.signs, [(UNIT, target)], divisor)
    earlier = case.cleared[1] if case.cleared[0] is target else UNIT
    case.cleared = case.target, earlier / divisor.over_denominator()


def _round_bounds(case: Case) -> bool:
    """A bound on an integer can be moved to the next integer."""
    algebra = case.algebra
    for constraint in case.constraints:
        form = constraint.form
        whole = form.atoms and all(is_integer(algebra.nodes[atom]) for atom in form.atoms)
        if not whole or form.denominator or constraint.signs == NONZERO:
            continue
        values = [value for monomial, value in form.numerator if monomial]
        scale = 1 / common_unit(values)
        bound = -form.constant_term * scale
        if bound.denominator == 1 and not constraint.is_strict:
            continue
        integer, below = (
            algebra.node(form * Ratio.of(scale) + Ratio.of(bound)),
            number(floor(bound)),
        )
        case.derive(below < integer, [(Ratio.of(scale), constraint)])
        (rounded,) = case.read(case.cite("integer_gap", j=below, k=integer))
        reverse = [] if constraint.is_inequality else [Constraint(-form, NONNEGATIVE)]
        case.replace(constraint, rounded, *reverse)
        return True
    return False


def _eliminate_bystander(case: Case) -> bool:
    """Fourier–Motzkin elimination of an unknown that the target does not mention."""
    algebra, wanted = case.algebra, unknowns(case.algebra, case.target.form)
    if not wanted or case.disjunctions:
        return False
    for name in (name for name in reversed(case.unknowns) if name not in wanted):
        own = [c for c in case.domain if name in unknowns(algebra, c.form)]
        sides: dict[Signs, list[tuple[Constraint, Ratio]]] = {POSITIVE: [], NEGATIVE: []}
        for constraint in (c for c in own if c.signs != NONZERO):
            line = as_linear(algebra, constraint.form, name) if constraint.is_inequality else None
            if line is None or case.signs(line[0]) not in sides:
                break
            sides[case.signs(line[0])].append((constraint, line[0]))
        else:
            pairs = [(low, high) for low in sides[POSITIVE] for high in sides[NEGATIVE]]
            if len(pairs) > (0 if is_integer(name) else _MOST_RESOLVENTS):
                continue
            resolvents = [_resolvent(case, *low, *high) for low, high in pairs]
            case.domain = (*(c for c in case.domain if c not in own), *filter(None, resolvents))
            return True
    return False


def _resolvent(
    case: Case, low: Constraint, rise: Ratio, high: Constraint, fall: Ratio
) -> Constraint | None:
    algebra, signs = case.algebra, order(low.is_strict or high.is_strict)
    form = algebra.reduce(high.form * rise - low.form * fall)
    if algebra.signs(form) <= signs:
        return None
    return case.derive_sign(form, signs, [(rise, high), (-fall, low)])


_MOVES = (
    _drop_redundant,
    _clear_equation,
    solve_equation,
    _sharpen,
    _remove_lone_root,
    _split_products,
    _cancel_factors,
    _round_bounds,
    _eliminate_bystander,
)
