"""Exact and enclosed reals: right where they answer, and silent where they cannot."""

from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.enclosure import digits, matrices, real
from verify.enclosure.real import ABOVE, AT_ZERO, BELOW, UNDEFINED, UNKNOWN
from verify.refute.evaluate.elementary import FUNCTIONS


@pytest.fixture(autouse=True)
def _precision():
    with real.precision(128):
        yield


def q(value):
    return real.rational(Fraction(value))


def elementary(name, value, symbolic=False):
    return value if isinstance(value, real.Missing) else FUNCTIONS[name].exact(value, symbolic)


def closed(name, value):
    return elementary(name, value, symbolic=True)


ROUND_ZERO = real.between(q("-1/1000"), q("1/1000"))


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: elementary("sqrt", q("9/4")), "3/2"),
        (lambda: real.power(q("8/27"), q("-2/3")), "9/4"),
        (lambda: real.power(q(0), q(0)), "1"),
        (lambda: real.power(q(-1), q(10**40 + 1)), "-1"),
        (lambda: elementary("exp", q(0)), "1"),
        (lambda: elementary("log", q(1)), "0"),
        (lambda: elementary("sin", real.pi() * q(10**30)), "0"),
        (lambda: elementary("cos", real.pi() * q("-2/3")), "-1/2"),
        (lambda: elementary("tan", real.pi() * q("3/4")), "-1"),
        (lambda: elementary("ceil", real.pi() * q(-1)), "-3"),
        (lambda: closed("sqrt", q(2)) * closed("sqrt", q(18)), "6"),
        (lambda: closed("log", q(6)) - closed("log", q(2)) - closed("log", q(3)), "0"),
        (lambda: closed("log", closed("exp", q("5/7"))), "5/7"),
        (lambda: closed("exp", closed("log", q(12)) * q(2)), "144"),
        (lambda: real.divide(closed("atan", q(-1)), real.pi()), "-1/4"),
        (lambda: closed("sinh", q(3)) - closed("sinh", q(3)), "0"),
    ],
)
def test_exact_values_stay_exact(compute, expected):
    assert real.as_fraction(compute()) == Fraction(expected)


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: real.divide(q(0), q(0)), UNDEFINED),
        (lambda: elementary("log", q(0)), UNDEFINED),
        (lambda: elementary("sqrt", q(-1)), UNDEFINED),
        (lambda: elementary("tan", real.pi() * q("1/2")), UNDEFINED),
        (lambda: real.power(q(-8), q("1/3")), UNDEFINED),
        (lambda: real.power(q(0), q(-1)), UNDEFINED),
        (lambda: real.power(UNDEFINED, q(0)), UNDEFINED),
        (lambda: q(0) * UNDEFINED + UNKNOWN, UNDEFINED),
        (lambda: real.pi() * UNDEFINED, UNDEFINED),
        (lambda: real.larger(q(1), UNKNOWN), UNKNOWN),
        (lambda: real.divide(q(0), ROUND_ZERO), UNKNOWN),
        (lambda: elementary("sqrt", ROUND_ZERO), UNKNOWN),
        (lambda: elementary("log", ROUND_ZERO), UNKNOWN),
        (lambda: real.power(q(-2), ROUND_ZERO + q(2)), UNKNOWN),
        (lambda: real.power(q(0), ROUND_ZERO), UNKNOWN),
    ],
)
def test_undefined_is_told_from_unknown(compute, expected):
    assert compute() is expected


def test_a_ball_round_zero_has_a_nonnegative_square_and_size():
    for value in (real.power(ROUND_ZERO, q(2)), elementary("abs", ROUND_ZERO)):
        assert real.signs(value) == AT_ZERO | ABOVE
        assert real.signs(elementary("sqrt", value)) == AT_ZERO | ABOVE
    assert real.signs(real.power(ROUND_ZERO, q(3))) == BELOW | AT_ZERO | ABOVE


def test_a_floor_that_rounding_leaves_open_is_not_guessed():
    three = real.ball(q("1/3")) * q(9)
    assert real.signs(elementary("floor", three) - q(3)) & BELOW
    assert real.signs(elementary("floor", three) - q(3)) & AT_ZERO


def test_huge_values_cost_little():
    tower = real.power(q(10), q(10**30))
    assert real.signs(elementary("floor", tower)) == ABOVE
    assert real.nearby(tower) is None
    assert elementary("exp", tower) is UNKNOWN


def test_a_short_rational_lies_clear_on_its_side():
    root = elementary("sqrt", q(2))
    below, above = (real.as_fraction(real.short(root, side)) for side in (-1, 1))
    assert below**2 < 2 < above**2
    assert Fraction(digits.text(root, 6, -1)) ** 2 < 2


_SMALL = st.fractions(-6, 6, max_denominator=6)
_NAMES = ["sqrt", "exp", "log", "sin", "cos", "atan", "abs"]
_FORMULAS = st.recursive(
    _SMALL | st.just("pi"),
    lambda parts: (
        st.tuples(st.sampled_from(_NAMES), parts)
        | st.tuples(st.sampled_from("+-*/"), parts, parts)
        | st.tuples(st.just("^"), parts, _SMALL)
    ),
    max_leaves=6,
)


def _both(formula, context):
    """The formula as a closed form and in mpmath."""
    if formula == "pi":
        return real.pi(), +context.pi
    if isinstance(formula, Fraction):
        return q(formula), context.mpf(formula.numerator) / formula.denominator
    op, *parts = formula
    ours, theirs = zip(*(_both(part, context) for part in parts), strict=True)
    if None in theirs:
        return UNKNOWN, None
    rules = {
        "+": (lambda a, b: a + b,) * 2,
        "-": (lambda a, b: a - b,) * 2,
        "*": (lambda a, b: a * b,) * 2,
        "/": (real.divide, lambda a, b: a / b),
        "^": (lambda a, b: real.power(a, b, True), lambda a, b: a**b),
    }
    mine, other = rules.get(op) or (lambda a: closed(op, a), getattr(context, op, abs))
    value = mine(*ours)
    usable = not isinstance(value, real.Missing) and abs(real.approximate(value)) < 1e9
    return (value, other(*theirs)) if usable else (UNKNOWN, None)


@pytest.mark.slow
@settings(max_examples=400, derandomize=True, database=None, deadline=None)
@given(_FORMULAS)
def test_closed_forms_agree_with_mpmath(formula):
    context = mpmath.mp.clone()
    context.dps = 120
    with real.precision(128):
        ours, theirs = _both(formula, context)
        if theirs is not None:
            low, high = real.nearby(ours, -1), real.nearby(ours, 1)
            # A root of a zero that mpmath has rounded is far less accurate than that zero.
            slack = context.mpf(10) ** -15
            assert context.mpf(low.numerator) / low.denominator - slack <= context.re(theirs)
            assert context.re(theirs) <= context.mpf(high.numerator) / high.denominator + slack


def test_a_rational_eigenvalue_is_exact_and_another_is_enclosed():
    assert real.as_fraction(matrices.top_eigenvalue([[q(2), q(1)], [q(1), q(2)]])) == 3
    golden = matrices.top_eigenvalue([[q(1), q(1)], [q(1), q(0)]])
    assert real.signs(golden * golden - golden - q(1)) & AT_ZERO
    assert real.signs(golden - q("1.6180339887")) == ABOVE


def test_an_eigenvalue_covers_every_matrix_in_its_balls():
    top = matrices.top_eigenvalue([[q(1), ROUND_ZERO], [ROUND_ZERO, q(1)]])
    assert all(real.signs(top - q(value)) & AT_ZERO for value in ("1", "1.001"))


def test_a_large_matrix_gets_sound_bounds():
    top = matrices.top_eigenvalue([[q(1)] * 40] * 40)
    assert real.signs(top - q(40)) & AT_ZERO


def test_a_singular_system_has_no_known_solution():
    assert matrices.solve([[q(1), q(2)], [q(2), q(4)]], [q(1), q(2)]) == [UNKNOWN] * 2
    solution = matrices.solve([[q(1), q(2)], [q(3), q(4)]], [q(1), q(0)])
    assert list(map(real.as_fraction, solution)) == [-2, Fraction(3, 2)]
