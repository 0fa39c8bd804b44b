"""The kernel's reading of random terms agrees with exact evaluation by the numeric engine."""

from fractions import Fraction
from functools import cache
from itertools import product
from operator import add, matmul, mul, neg, sub, truediv

import numpy as np
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from verify import *
from verify.enclosure.real import ABOVE, AT_ZERO, BELOW, NO_VALUE
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import TooLargeError
from verify.language.conditions import conditions
from verify.language.signs import signs_of
from verify.refute.approximate.evaluator import new_scope
from verify.refute.evaluate import truth
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import Meter
from verify.refute.lower.lowerer import Lowerer

m = dimensions("m")
x, y = reals("x y")
p, j, (t, k) = positives("p"), integers("j"), index("t k")
u, v = vectors("u v", m)
K, M = matrix("K M", m, m)

SIGN_BITS = {-1: BELOW, 0: AT_ZERO, 1: ABOVE}
# Few values, so that ties, zeros and the edges of domains are common.
VALUES = [Fraction(value) for value in ("0", "0", "1", "-1", "2", "-2", "1/2", "-1/3", "9/4")]
CONSTANTS = [rational(value.numerator, value.denominator) for value in VALUES]
UNARY = [neg, abs, sign, floor, ceil, sqrt, exp, log, sin, cos, tan, asin, acos, atan]
UNARY += [sinh, cosh, tanh, asinh, acosh, atanh]
BINARY = [add, sub, mul, truediv] * 2 + [minimum, maximum]
EXPONENTS = [*CONSTANTS, rational(3), rational(3, 2), t, t + 1, j, x, p]
DEFINITIONS = [
    define("q", m, lambda a: norm(K @ a - v) ** 2),
    define("entropy", m, lambda a: total(a * log(a))),
    define("hinge", m, lambda a: total(maximum(a - x, 0) ** 2)),
    define("length", m, lambda a: norm(a) + norm(a, 1) * x),
    define("powers", m, lambda a: norm(a, 3) ** 3 + summation(k, 1, t, a[0] ** k)),
]


def applied(functions, *arguments):
    return st.builds(lambda f, *parts: f(*parts), st.sampled_from(functions), *arguments)


def entrywise(same, other):
    return [
        applied(UNARY, same),
        applied(BINARY, same, other),
        applied(BINARY, other, same),
        applied([pow], same, st.sampled_from(EXPONENTS)),
    ]


@cache
def scalar_terms(depth):
    leaves = st.sampled_from([x, y, p, j, t, m, pi, x - y, x * y, *CONSTANTS])
    if not depth:
        return leaves
    scalar, vector = scalar_terms(depth - 1), vector_terms(depth - 1)
    return st.one_of(
        leaves,
        *entrywise(scalar, scalar),
        applied([total, lambda a: a[0], lambda a: a[j], *DEFINITIONS], vector),
        applied([norm], vector, st.sampled_from([1, 2, 3, inf])),
        applied([inner, *map(bregman, DEFINITIONS)], vector, vector),
        applied([lambda a: summation(k, 1, t + 1, a / k), lambda a: summation(k, 2, j, a)], scalar),
    )


@cache
def vector_terms(depth):
    leaves = st.sampled_from([u, v, u - v, u * v, ones(m), zeros(m), K[0]])
    if not depth:
        return leaves
    scalar, vector = scalar_terms(depth - 1), vector_terms(depth - 1)
    matrices = st.sampled_from([K, K.T, M, K @ M, (K @ M.T).T, (x * K - M).T, -K / y])
    return st.one_of(
        leaves,
        *entrywise(vector, scalar | vector),
        applied([matmul], matrices, vector),
        applied([definition.grad for definition in DEFINITIONS], vector),
    )


@st.composite
def points(draw):
    size, value = draw(st.integers(1, 3)), st.sampled_from(VALUES)
    row = st.lists(value, min_size=size, max_size=size)
    rows = st.lists(row, min_size=size, max_size=size)
    ranges = {x: value, y: value, p: value.filter(lambda number: number > 0)}
    ranges |= {j: st.integers(-1, 3), t: st.integers(0, 2), u: row, v: row, K: rows, M: rows}
    return size, {variable.node: draw(values) for variable, values in ranges.items()}


def evaluated(node, point):
    """The state of a proposition, or for each entry of a value the signs that it may have."""
    (size, values), exact = point, Exact(256)
    with exact.active():
        scope = new_scope(exact, {m.node: size}, Meter(), 100)
        scope.update({n: exact.array(np.array(a, object)[..., None]) for n, a in values.items()})
        result = scope[Lowerer({}).lower(node)]
        return result.state.item() if isinstance(result, truth.Truth) else exact.signs(result)


def is_defined(signs):
    return not (signs & NO_VALUE).any()


def is_undefined(signs):
    return (signs == NO_VALUE).any()


def for_random_terms(test):
    seeded = settings(
        max_examples=300,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    terms = (scalar_terms(3) | vector_terms(3)).map(lambda term: term.node)
    return seeded(given(term=terms, point=points())(test))


@for_random_terms
def test_a_normal_form_is_defined_and_equal_wherever_the_term_is(term, point):
    assume(is_defined(evaluated(term, point)))
    try:
        form = Algebra().canonical(term)
    except TooLargeError:
        assume(False)
    assert (evaluated(term - form, point) & AT_ZERO).all(), form


def has_evident_sign(term, point):
    actual, algebra = evaluated(term, point), Algebra()
    if not is_defined(actual):
        return True
    evident = signs_of(term) & algebra.signs(algebra.form(term))
    return (actual & sum(SIGN_BITS[sign] for sign in evident)).all()


@for_random_terms
def test_evident_signs_hold(term, point):
    assert has_evident_sign(term, point)


def test_evident_signs_hold_for_each_operation_on_each_sign():
    """Random terms seldom have a sign that says anything, so the single steps are all tried."""
    signed = [p, -p, t, -t]
    terms = [function(part) for function in UNARY for part in signed]
    terms += [f(a, b) for f in dict.fromkeys([*BINARY, pow]) for a, b in product(signed, signed)]
    for size, count in product([Fraction(1, 2), Fraction(4)], [0, 1, 2]):
        point = 1, {p.node: size, t.node: count}
        assert [term for term in terms if not has_evident_sign(term.node, point)] == []


@for_random_terms
def test_conditions_suffice_and_the_necessary_ones_are_so(term, point):
    signs = evaluated(term, point)
    states = [(evaluated(part, point), necessary) for part, necessary in conditions(term)]
    if is_undefined(signs):
        assert not all(state == truth.TRUE for state, _ in states)
    if is_defined(signs):
        assert all(state & truth.TRUE for state, necessary in states if necessary)
