"""A second strategy, for a whole claim that the first does not soon prove.

It starts from the claim as it is written, since clearing denominators and solving an equation hide
its terms and its symmetry. What it makes of the claim is a polynomial, or is in one variable.
"""

from functools import partial

from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.prove.scalar import radicals
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.cloud import Cloud, SeemsFalseError, written
from verify.prove.scalar.forms import roots_in, transcendentals
from verify.prove.scalar.holder import by_holder
from verify.prove.scalar.homogenising import by_boundary, by_homogenising, by_quotients, levels
from verify.prove.scalar.isolation import by_squaring
from verify.prove.scalar.orthant import by_differences, in_coordinates
from verify.prove.scalar.orthant.coordinates import unbounded
from verify.prove.scalar.positivity import by_squares
from verify.prove.scalar.simplification import solve_equation
from verify.prove.scalar.strategy import Attempts, first_of, solve
from verify.prove.scalar.tangents import by_tangent_lines, by_tangent_planes, separated

_MOST_UNKNOWNS, _MOST_SIGN_SPLITS = 7, 3
_by_squares = partial(by_squares, least_work=0, most_work=1200)


def applies(case: Case) -> bool:
    names = case.unknowns
    are_plain = len(names) <= _MOST_UNKNOWNS and all(name.op == "variable" for name in names)
    if not are_plain or not case.target.is_inequality:
        return False
    if len(names) < 2:
        return bool(_punctures(case)) and not _is_algebraic(case)
    has_shape = separated(written(case, case.target)) or any(radicals.pure_powers(case))
    return bool(has_shape) or _is_algebraic(case)


def reshape(case: Case) -> Proof:
    try:
        Cloud(case)
    except SeemsFalseError:
        raise
    except StuckError:
        pass  # the domain is hard to sample, which not every method needs
    case.keeps_levels = True
    case.strategy = partial(solve, methods=_methods)
    return _as_written(case)


def _as_written(case: Case) -> Proof:
    return first_of(case, _openings(case))


def _openings(case: Case) -> Attempts:
    tangents = partial(by_tangent_lines, solve=_as_usual)
    if not _is_algebraic(case):
        yield tangents, 0.7
        yield partial(_as_usual, first=radicals.by_reading_a_root), 1
        yield partial(_as_usual, first=_by_sides), 1
        return
    yield by_tangent_planes, 0.3
    yield by_holder, 0.6
    yield partial(by_boundary, then=_as_written), 0.7
    yield tangents, 0.3
    yield Case.finish, 0.7
    yield partial(by_holder, on_roots=False), 0.9
    yield partial(_as_usual, first=radicals.by_reading_a_root), 1


def _is_algebraic(case: Case) -> bool:
    functions = transcendentals(case.algebra, *(c.form for c in case.constraints))
    return all(function.op in {"abs", "min", "max"} for function in functions)


def _as_usual(case: Case, first: Method = Case.finish) -> Proof:
    """Go back to the first strategy."""
    case.keeps_levels, case.strategy = False, solve
    return first(case)


def _punctures(case: Case) -> list[Ratio]:
    """In one unknown, the forms that are known only not to be 0."""
    forms = (c.form for c in case.domain if c.signs == NONZERO and not case.unknowns[1:])
    return [form for form in forms if case.signs(form) == NONZERO]


def _by_sides(case: Case) -> Proof:
    """A logarithm or a root splits into its factors only on one side of x = 0."""
    if not (punctures := _punctures(case)):
        raise StuckError
    case.assume(punctures[0], POSITIVE)
    return case.finish()


def _methods(case: Case) -> Attempts:
    if len(case.unknowns) < 2 or not case.target.is_inequality or not _is_algebraic(case):
        yield _as_usual, 1
        return
    yield radicals.by_raising, 0.9
    if roots_in(case.algebra, case.target.form):
        yield radicals.by_naming_roots, 0.8
        yield by_holder, 0.7
        yield by_squaring, 0.9
        return
    if any(c.signs == NOUGHT for c in case.domain):
        yield by_homogenising, 0.6
        yield from ((partial(by_quotients, backwards=way), 0.6) for way in (False, True))
        yield _by_solving, 0.7
    yield by_boundary, 0.6
    yield by_differences, 0.6
    yield by_squaring, 0.7
    is_polyhedral = not unbounded(case) and not any(levels(case))
    yield partial(in_coordinates, method=_by_squares) if is_polyhedral else _by_squares, 0.7
    yield _by_signs, 0.9


def _by_solving(case: Case) -> Proof:
    if not solve_equation(case, case.unknowns):
        raise StuckError
    return case.finish()


def _by_signs(case: Case) -> Proof:
    """An unknown of either sign gives two orthants."""
    if not 0 < len(free := unbounded(case)) <= _MOST_SIGN_SPLITS:
        raise StuckError
    case.assume(case.algebra.form(free[0]), NONNEGATIVE)
    return case.finish()
