"""The order in which the methods are tried: those that lose nothing, then the cheap ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from verify.kernel.certificate import Contradiction, Proof
from verify.prove.scalar import laws, retargeting, rewriting, splitting
from verify.prove.scalar.bounds import by_half_period, by_library_bounds
from verify.prove.scalar.boxes import by_subdivision, has_room
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.forms import (
    has_waves,
    is_compound,
    is_exponential,
    transcendentals,
    unknowns_of,
)
from verify.prove.scalar.isolation import by_exponentials, by_logarithms, by_sine, by_squaring
from verify.prove.scalar.monotonicity import by_derivative
from verify.prove.scalar.positivity import by_products, by_squares
from verify.prove.scalar.simplification import false_constraint, simplify
from verify.prove.scalar.variables import by_euler_substitution, by_inversion, by_scaling

# Each method comes with the share of the remaining budget that it may use.
Attempts = Iterator[tuple[Method, float]]

_by_few_products = partial(by_products, most_columns=120)
_by_many_products = partial(by_products, most_columns=2500)
_by_few_squares = partial(by_squares, least_work=0, most_work=150)
_by_many_squares = partial(by_squares, least_work=150, most_work=2000)
_by_few_bounds = partial(by_library_bounds, thorough=False)
_MOST_SUBDIVIDED = 3


def solve(case: Case, methods: Callable[[Case], Attempts] | None = None) -> Proof:
    """Close the case, or raise StuckError. Once it is simplified, the methods are tried in turn."""
    while True:
        case.spend(0.5 + len(case.domain) / 8)
        if (absurd := false_constraint(case)) is not None:
            return case.close(Contradiction(case.stated(absurd)))
        if simplify(case):
            continue
        if case.disjunctions:
            if proof := case.attempt(_by_few_products):
                return proof
            splitting.split_disjunction(case)
        elif (parts := retargeting.independent_parts(case)) is not None:
            return first_of(case, ((method, 0.9) for method in parts))
        elif not case.unknowns and (proof := case.attempt(by_subdivision)):
            return proof
        elif models := case.samples.models(case.target):
            cut = splitting.fractional_part(case, models)
            if not _prepare(case):
                splitting.split_integer(case, *cut)
        elif proof := case.attempt(_by_few_products):
            return proof
        elif not _prepare(case):
            return first_of(case, (methods or _methods)(case))


def _prepare(case: Case) -> bool:
    """Move towards a smooth, irreducible target, and say whether anything changed."""
    moves = (
        rewriting.round_constant,
        laws.remove_atom,
        rewriting.separate_factors,
        rewriting.relate_angles,
        rewriting.learn_signs,
    )
    moved = False
    while any(move(case) for move in moves):
        moved = True
    splits = (splitting.split_disequation, splitting.split_factor, splitting.split_domain)
    return moved or any(split(case) for split in splits)


def first_of(case: Case, attempts: Iterable[tuple[Method, float]]) -> Proof:
    for method, share in attempts:
        if proof := case.attempt(method, share):
            return proof
    raise StuckError


def _methods(case: Case) -> Attempts:
    count = len(case.unknowns)
    yield retargeting.by_empty_domain, 0.4
    yield retargeting.by_contraposition, 0.5
    if count == 0:
        yield from ((method, 0.9) for method in (by_sine, by_exponentials, by_squaring))
    roomy = 1 <= count <= _MOST_SUBDIVIDED and has_room(case)
    if roomy and count == 1:
        yield by_subdivision, 0.3
    is_analytic = transcendentals(case.algebra, case.target.form)
    yield from (_analytic_methods if is_analytic else _algebraic_methods)(case, count == 1)
    if roomy:
        yield partial(by_subdivision, depth=280 if count == 1 else 14), 0.9


def _algebraic_methods(case: Case, lone: bool) -> Attempts:
    if lone:
        yield by_squaring, 0.5
    yield _by_few_squares, 0.5
    yield retargeting.by_one_side, 0.9
    yield retargeting.by_solving, 0.7
    yield by_logarithms, 0.3
    yield _by_many_products, 0.3
    if not lone:
        yield by_squaring, 0.5
    if not lone or not case.samples.size:
        yield by_library_bounds, 0.4
    yield by_derivative, 0.4
    yield _by_many_squares, 0.9


def _analytic_methods(case: Case, lone: bool) -> Attempts:
    algebra = case.algebra
    functions = transcendentals(algebra, case.target.form)
    atoms = [algebra.nodes[atom] for atom in case.target.form.atoms]
    roots = [algebra.form(a) for a in atoms if a.op == "sqrt" and not is_exponential(a)]
    # A derivative does not simplify exp(x²) or √log x, so those are undone first.
    logarithms_first = any(map(is_compound, functions))
    squaring_first = bool(transcendentals(algebra, *roots))

    yield retargeting.by_one_side, 0.9
    yield by_half_period, 0.5
    if all(f.op in {"sin", "cos"} and set(unknowns_of(f)).isdisjoint(atoms) for f in functions):
        yield _by_few_squares, 0.5
    yield retargeting.by_solving, 0.9
    yield by_exponentials, 0.6
    yield by_scaling, 0.6
    if logarithms_first:
        yield by_logarithms, 0.5
    if squaring_first:
        yield by_squaring, 0.7
    yield by_inversion, 0.5
    if not lone:
        yield by_euler_substitution, 0.6
    if not lone and "derivative" not in case.history:
        yield _by_few_bounds, 0.1
    yield by_derivative, 0.7
    if not logarithms_first:
        yield by_logarithms, 0.5
    if not lone or not case.samples.size:
        yield by_library_bounds, 0.6
    elif "derivative" not in case.history:
        yield _by_few_bounds, 0.2
    if lone and case.history[-1:] == ("cut",) and not has_waves(algebra, case.target.form):
        yield partial(by_inversion, tight_only=False), 0.5
    if not squaring_first:
        yield by_squaring, 0.5
