"""Random well-typed expressions: the three arithmetics, `conditions` and gradients all agree."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from verify.enclosure.real import NO_VALUE
from verify.language.analysis.conditions import conditions, expand
from verify.language.errors import NotDifferentiableError
from verify.language.operators import ARITHMETIC, ELEMENTARY
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import make, number, p_norm, variable
from verify.refute.approximate.evaluator import new_scope
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.multiprecision import multiprecision
from verify.refute.approximate.trial_arithmetic import trial_arithmetic
from verify.refute.evaluate import truth
from verify.refute.evaluate.elementary import FUNCTIONS
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import Meter
from verify.refute.lower.lowerer import Lowerer

SIZE = variable("d", "dimension")
X, U, V = variable("x"), variable("u", "real", SIZE), variable("v", "real", SIZE)
MATRIX, STEP = variable("Z", "real", SIZE, SIZE), variable("k", "index")
SEEDED = settings(
    max_examples=120,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
NUMBERS = st.fractions(-3, 3, max_denominator=4)


def _entrywise(own, other):
    return st.builds(make, st.sampled_from([*sorted(ELEMENTARY), "neg"]), own) | st.builds(
        make, st.sampled_from(sorted(ARITHMETIC)), own, own | other
    )


def _trees(depth):
    """Strategies for scalars and for vectors."""
    scalars = st.just(X) | NUMBERS.map(number)
    vectors = st.sampled_from([U, V, make("fill", ZERO, SIZE)])
    for _ in range(depth):
        orders = st.sampled_from([Fraction(1), Fraction(2), Fraction(3), "inf"])
        scalars, vectors = (
            scalars
            | _entrywise(scalars, scalars)
            | st.builds(make, st.just("inner"), vectors, vectors)
            | st.builds(make, st.just("total"), vectors)
            | st.builds(lambda p, v: p_norm((SIZE,), p)(v) ** 2, orders, vectors)
            | st.builds(make, st.just("entry"), vectors, st.integers(0, 2))
            | st.builds(lambda a, b: make("sum", STEP, 0, 2, a / (STEP + b)), scalars, NUMBERS),
            vectors
            | _entrywise(vectors, scalars)
            | vectors.map(lambda v: MATRIX @ v)
            | scalars.map(lambda s: make("fill", s, SIZE)),
        )
    return scalars


SCALARS = _trees(3).filter(lambda tree: tree.depth > 2)
POINTS = st.lists(NUMBERS, min_size=9, max_size=9).map(
    lambda n: {
        X: np.array(n[:1]),
        U: np.array(n[1:3])[:, None],
        V: np.array(n[3:5])[:, None],
        MATRIX: np.array(n[5:]).reshape(2, 2, 1),
    }
)


def _scope(arithmetic, point):
    scope = new_scope(arithmetic, {SIZE: 2}, Meter(), 10)
    scope.update({name: arithmetic.array(value) for name, value in point.items()})
    return scope


def _value(arithmetic, tree, point):
    """An approximation, and the possible signs."""
    with arithmetic.active():
        value = _scope(arithmetic, point)[tree]
        return arithmetic.floats(value)[..., 0], arithmetic.signs(value)[..., 0]


def _is_steady(tree, point):
    """Whether so little precision as a float has is enough, which it is not at a jump or pole."""
    coarse = Exact(48)
    with coarse.active():
        rough = {
            name: coarse.array(value) * coarse.function("exp", coarse.constant(Fraction(1, 10**30)))
            for name, value in point.items()
        }
        scope = new_scope(coarse, {SIZE: 2}, Meter(), 10)
        scope.update(rough)
        value = scope[tree]
        error = value - coarse.array(np.nan_to_num(coarse.floats(value), posinf=0, neginf=0))
        return (
            coarse.signs(coarse.function("abs", error) - coarse.constant(Fraction(1, 10**7))) == 1
        ).all()


@pytest.mark.slow
@SEEDED
@given(SCALARS, POINTS)
def test_the_three_arithmetics_agree(tree, point):
    lowered = Lowerer({}).lower(tree)
    exact, _ = _value(Exact(256), lowered, point)
    if _is_steady(lowered, point):
        for arithmetic in (Floats(), multiprecision(50), trial_arithmetic(50)):
            assert abs(_value(arithmetic, lowered, point)[0] - exact) < 1e-6


@pytest.mark.slow
@SEEDED
@given(SCALARS, POINTS)
def test_tidying_and_closed_forms_keep_value_and_domain(tree, point):
    plain, plain_signs = _value(Exact(256), expand(tree), point)
    tidy, tidy_signs = _value(Exact(256, symbolic=True), Lowerer({}).lower(tree), point)
    assert plain_signs & tidy_signs
    if _is_steady(expand(tree), point):
        assert abs(plain - tidy) < 1e-6


@pytest.mark.slow
@SEEDED
@given(SCALARS, POINTS)
def test_definedness_agrees_with_the_conditions(tree, point):
    exact, lowerer = Exact(256), Lowerer({})
    _, signs = _value(exact, lowerer.lower(tree), point)
    with exact.active():
        scope = _scope(exact, point)
        states = [
            (scope[expand(c.proposition)].state.item(), c.necessary) for c in conditions(tree)
        ]
    if all(state == truth.TRUE for state, _ in states):
        assert signs != NO_VALUE
    if (truth.FALSE, True) in states:
        assert signs & NO_VALUE


@pytest.mark.slow
@SEEDED
@given(SCALARS, POINTS)
def test_derived_gradients_match_difference_quotients(tree, point):
    function, lowerer = make("lambda", U, tree, data="f"), Lowerer({})
    try:
        gradient = lowerer.lower(make("grad", function, U))
    except NotDifferentiableError:
        return
    if not _is_steady(gradient, point) or not _is_steady(lowerer.lower(tree), point):
        return
    exact, width = Exact(512), Fraction(1, 10**40)
    slopes, _ = _value(exact, gradient, point)
    for slope, unit in zip(slopes, np.eye(2, dtype=int).astype(object), strict=True):
        with exact.active():
            above, below = (
                _scope(exact, point | {U: point[U] + side * width * unit[:, None]})[expand(tree)]
                for side in (1, -1)
            )
            quotient = exact.ratio(above - below, exact.constant(2 * width)).item()
        assert abs(quotient - slope) < 1e-6 * (1 + abs(slope))


@settings(SEEDED, max_examples=40)
@given(st.lists(st.floats(-1e30, 1e30), min_size=4, max_size=4), st.sampled_from([15, 50, 300]))
def test_the_trials_get_the_bits_that_mpmath_does(numbers, digits):
    def results(arithmetic):
        with arithmetic.active():
            x, y = arithmetic.divide(arithmetic.array(np.array(numbers)), arithmetic.pi()).reshape(
                2, 2
            )
            found = [x + y, x - y, x * y, arithmetic.divide(x, y), arithmetic.power(x, y)]
            found += [
                arithmetic.larger(x, y),
                *(arithmetic.function(name, x) for name in FUNCTIONS),
            ]
            return np.concatenate(found).tolist(), arithmetic.signs(np.concatenate(found))

    (ours, signs), (theirs, their_signs) = map(
        results, (trial_arithmetic(digits), multiprecision(digits))
    )
    context = multiprecision(digits).context
    for one, other, sign, their_sign in zip(ours, theirs, signs, their_signs, strict=True):
        in_range = not other or abs(context.mag(other)) < 2**29
        if their_sign & NO_VALUE or not in_range:
            assert sign & NO_VALUE
        else:
            assert context.mpf(tuple(map(int, one.as_mantissa_exp()))) == other


@pytest.mark.parametrize("start", [Fraction(1, 2), Fraction(2)])
def test_a_trial_that_leaves_the_range_of_exponents_is_not_decided(start):
    squaring = make("state", make("recurrence", STEP, X, start, X * X), data=0)
    arithmetic, states = trial_arithmetic(50), []
    for steps in (40, 20):
        with arithmetic.active():
            scope = new_scope(arithmetic, {}, Meter(), 50)
            states.append(scope[make("at", squaring, steps) <= 0].state.item())
    assert states == [truth.UNKNOWN, truth.FALSE]
