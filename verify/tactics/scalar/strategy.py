"""The order in which the methods are tried: cheap and safe ones first."""

from collections.abc import Iterator
from functools import partial

from verify.kernel.certificate import Contradiction, Proof
from verify.kernel.ratios import Ratio
from verify.language.signs import NONNEGATIVE, NONZERO, NOUGHT
from verify.tactics.scalar import rewriting, splitting
from verify.tactics.scalar.anchors import ends
from verify.tactics.scalar.bounds import by_half_period, by_library_bounds
from verify.tactics.scalar.boxes import by_subdivision
from verify.tactics.scalar.case import Case, Method, StuckError
from verify.tactics.scalar.constraint import Constraint
from verify.tactics.scalar.forms import (
    as_linear,
    complexity,
    is_compound,
    is_exponential,
    transcendentals,
    unknowns,
    unknowns_of,
)
from verify.tactics.scalar.isolation import by_exponentials, by_logarithms, by_sine, by_squaring
from verify.tactics.scalar.monotonicity import by_derivative
from verify.tactics.scalar.positivity import by_products, by_squares
from verify.tactics.scalar.simplification import false_constraint, simplify
from verify.tactics.scalar.variables import by_hyperbolic_angle, by_inversion, by_scaling

_FEW_COLUMNS, _MANY_COLUMNS = 120, 2500
_SMALL_PROGRAM, _LARGE_PROGRAM = 150, 2000


def solve(case: Case) -> Proof:
    """Close the case, or raise StuckError."""
    while True:
        case.spend(0.5 + len(case.domain) / 8)
        if (absurd := false_constraint(case)) is not None:
            return case.close(Contradiction(case.stated(absurd)))
        if simplify(case):
            continue
        if case.disjunctions:
            if proof := case.attempt(_linear):
                return proof
            splitting.split_disjunction(case)
            continue
        if len(groups := _independent_groups(case)) > 1 or case.target not in groups[0]:
            return _first_of(case, ((partial(_only, group), 0.9) for group in groups))
        if not case.unknowns and (proof := case.attempt(by_subdivision)):
            return proof
        if models := case.samples.models(case.target):
            cut = splitting.fractional_part(case, models)
            if not _prepare(case):
                splitting.split_integer(case, *cut)
            continue
        if proof := case.attempt(_linear):
            return proof
        if not _prepare(case):
            return _first_of(case, _methods(case))


_linear = partial(by_products, most_columns=_FEW_COLUMNS)


def _prepare(case: Case) -> bool:
    """Make every move towards a smooth, irreducible target that needs no fresh look in between."""
    moves = (
        rewriting.round_constant,
        splitting.split_pieces,
        rewriting.separate_factors,
        rewriting.count_half_turns,
        rewriting.relate_angles,
        rewriting.learn_signs,
    )
    moved = False
    while any(move(case) for move in moves):
        moved = True
    return moved or splitting.split_disequation(case) or splitting.split_factor(case)


def _first_of(case: Case, methods: Iterator[tuple[Method, float]]) -> Proof:
    for method, share in methods:
        if proof := case.attempt(method, share):
            return proof
    raise StuckError


def _independent_groups(case: Case) -> list[list[Constraint]]:
    """Groups that share no unknown: constant constraints first, then the target's group."""
    groups: list[tuple[set[object], list[Constraint]]] = []
    for constraint in case.constraints:
        if constraint is case.target and case.algebra.signs(constraint.form) <= constraint.signs:
            continue
        names: set[object] = set(unknowns(case.algebra, constraint.form))
        linked = [group for group in groups if group[0] & names]
        members = [member for _, others in linked for member in others]
        groups = [group for group in groups if not group[0] & names]
        groups.append((names.union(*(own for own, _ in linked)), [*members, constraint]))
    if not groups:
        raise StuckError
    return [members for _, members in sorted(reversed(groups), key=lambda group: bool(group[0]))]


def _only(group: list[Constraint], case: Case) -> Proof:
    if case.target not in group:
        group = sorted(group, key=lambda c: (c.is_inequality, complexity(case.algebra, c.form)))
    case.keep(group)
    case.aim_at(group)
    return case.finish()


def _methods(case: Case) -> Iterator[tuple[Method, float]]:
    algebra, samples = case.algebra, case.samples
    if not samples.size and samples.binding and samples.binding[-1].signs != NOUGHT:
        yield partial(_without_target, samples.binding[-1]), 0.4
    hardest = max(case.constraints[::-1], key=lambda c: complexity(algebra, c.form)[:2])
    if hardest is not case.target and hardest in samples.binding and "swap" not in case.history:
        yield partial(_swapped, hardest), 0.5
    lone = len(case.unknowns) == 1
    if not case.unknowns:
        yield by_sine, 0.9
        yield by_exponentials, 0.9
        yield by_squaring, 0.9
    if lone and _has_room(case):
        yield by_subdivision, 0.3
    if functions := transcendentals(algebra, case.target.form):
        if case.target.signs == NOUGHT:
            yield _weakened, 0.9
        yield by_half_period, 0.5
        bare = {algebra.nodes[atom] for atom in case.target.form.atoms}
        if all(f.op in {"sin", "cos"} and bare.isdisjoint(unknowns_of(f)) for f in functions):
            yield partial(by_squares, least_work=0, most_work=_SMALL_PROGRAM / 3), 0.5
        yield _solved, 0.9
        yield by_exponentials, 0.6
        yield by_scaling, 0.6
        compound = any(map(is_compound, functions))
        if compound:
            yield by_logarithms, 0.5
        if any(
            a.op == "sqrt" and not is_exponential(a) and transcendentals(algebra, algebra.form(a))
            for a in (algebra.nodes[a] for a in case.target.form.atoms)
        ):
            yield by_squaring, 0.7
        yield by_inversion, 0.5
        if not lone:
            yield by_hyperbolic_angle, 0.6
            if "derivative" not in case.history:
                yield partial(by_library_bounds, most_columns=400), 0.1
        yield by_derivative, 0.7
        if not compound:
            yield by_logarithms, 0.5
        if not lone or not samples.size:
            yield by_library_bounds, 0.6
        yield by_squaring, 0.5
    else:
        if lone:
            yield by_squaring, 0.5
        yield partial(by_squares, least_work=0, most_work=_SMALL_PROGRAM), 0.5
        if case.target.signs == NOUGHT:
            yield _weakened, 0.9
        yield _solved, 0.7
        yield by_logarithms, 0.3
        yield partial(by_products, most_columns=_MANY_COLUMNS), 0.3
        if not lone:
            yield by_squaring, 0.5
        yield by_library_bounds, 0.4
        yield by_derivative, 0.4
        yield partial(by_squares, least_work=_SMALL_PROGRAM, most_work=_LARGE_PROGRAM), 0.9
    if 1 <= len(case.unknowns) <= 3 and _has_room(case):
        yield partial(by_subdivision, depth=280 if lone else 14), 0.9


def _has_room(case: Case) -> bool:
    """Whether the target stays clear of zero at the samples, as branch and bound needs."""
    form, samples = case.target.form, case.samples
    signs = samples.signs(form)
    for name in case.unknowns:
        for end in (end for side in ends(case, name) for end in side):
            signs += samples.moved(name, samples.of(end)).signs(form)
    return 0 not in signs


def _without_target(culprit: Constraint, case: Case) -> Proof:
    """The domain itself seems to be empty."""
    case.aim_at([culprit])
    return case.finish()


def _swapped(hardest: Constraint, case: Case) -> Proof:
    case.history += ("swap",)
    case.aim_at([case.target, hardest])
    return case.finish()


def _weakened(case: Case) -> Proof:
    """An equation cannot hold if its form keeps one strict sign."""
    seen = case.samples.seen(case.target.form) - {0}
    if len(seen) != 1:
        raise StuckError
    case.target = case.derive_sign(case.target.form * Ratio.of(-min(seen)), NONNEGATIVE)
    return case.finish()


def _solved(case: Case) -> Proof:
    """An equation that is linear in an unknown can be solved once its coefficient is not zero."""
    equations = [c.form for c in case.constraints if c.signs == NOUGHT]
    lines = (as_linear(case.algebra, form, name) for form in equations for name in case.unknowns)
    slopes = [slope for slope, _ in filter(None, lines) if 0 in case.signs(slope)]
    if not slopes:
        raise StuckError
    case.assume(min(slopes, key=lambda slope: complexity(case.algebra, slope)), NONZERO)
    return case.finish()
