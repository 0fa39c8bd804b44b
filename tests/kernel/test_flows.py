"""The rules for continuous time accept a sound use and reject its near miss."""

import pytest

from verify import *
from verify.kernel.certificate import *
from verify.kernel.checker import check
from verify.kernel.logic import head, negate
from verify.kernel.normal_form import Algebra
from verify.kernel.rules import infer
from verify.language.authoring.expressions import build
from verify.language.errors import NotDifferentiableError
from verify.language.operators.leaves import ONE, ZERO
from verify.language.statement import Statement
from verify.language.syntax.node import number

m = dimensions("m")
s, z = reals("s z")
T = positives("T")
u, v = vectors("u v", m)
f, ψ, φ = function("f ψ φ", m)
x = mirror_flow(ψ, f, start=u)


def accepts(step, given=()):
    goal = z**2 >= 0
    statement = claim(goal, given=given).statement
    closing = Have(goal.node, (step, Contradiction(negate(goal.node))))
    try:
        check(statement, (*map(Assume, statement.hypotheses), closing))
    except InvalidCertificateError:
        return False
    return True


def same(left, right):
    return not Algebra().form((left - right).node)


def slope(rule):
    return define("g", None, rule).grad(T)


def first_time(term, low=ZERO, high=ONE):
    return FirstTime(s.node, term.node, low, high)


@pytest.mark.parametrize("term", [s - 1, abs(2 * s - 1), maximum(s, 2) * exp(s), 2**s - 2])
def test_a_continuous_term_that_ends_nonnegative_has_a_first_time(term):
    assert accepts(first_time(term))


@pytest.mark.parametrize(
    "term",
    [
        ceil(s) - 1,  # nonnegative exactly on (0, 1], which has no least point
        sign(s) - 1,
        -((0 * s) ** s),
        1 / (2 * s - 1),
        function("h").grad(s) ** 2,
        operator("A")(s) ** 2,
        s - 2,
    ],
)
def test_a_jump_a_pole_or_a_negative_end_gives_no_first_time(term):
    assert not accepts(first_time(term))


def test_a_first_time_needs_an_interval_that_stands_still():
    assert not accepts(first_time(s**2, low=number(2)))
    assert not accepts(first_time(s**2, high=(s**2).node))


def test_only_strictly_earlier_times_are_excluded():
    (found,) = infer(first_time(s - 1)).gives
    assert str(head(found)).endswith(
        "s - 1 >= 0 and (for all s' with 0 <= s' and s' < s: s' - 1 < 0)"
    )


def test_a_flow_and_an_integral_are_known_at_time_0_alone():
    assert same(x(0), u) and same(gradient_flow(f, start=u)(0), u)
    assert same(integral(s, 0, exp(s)), 0)
    assert not same(x(T), u) and not same(integral(s, T, exp(s)), 0)


def test_an_inverse_gradient_undoes_its_own_potential_alone():
    assert same(build("inverse_gradient", ψ, ψ.grad(u)), u)
    assert not same(build("inverse_gradient", ψ, φ.grad(u)), u)
    assert not same(build("inverse_gradient", ψ, 2 * ψ.grad(u)), u)


def test_time_derivatives():
    plain = gradient_flow(f, start=u)
    assert same(slope(lambda s: f(plain(s))), -(norm(f.grad(plain(T))) ** 2))
    assert same(slope(lambda t: integral(s, t**2, exp(s))), 2 * T * exp(T**2))
    assert same(slope(lambda s: bregman(ψ)(v, x(s))), inner(f.grad(x(T)), v - x(T)))


@pytest.mark.parametrize(
    "rule",
    [
        lambda s: bregman(φ)(v, x(s)),
        lambda s: bregman(ψ)(s * v, x(s)),
        lambda s: bregman(ψ)(x(s), v),
        lambda s: f(x(s)),  # a mirror flow need not be differentiable, only its dual
        lambda t: integral(s, t, s * t),
        lambda t: f(gradient_flow(f, start=t * u)(t)),
    ],
)
def test_other_time_derivatives_are_refused(rule):
    with pytest.raises(NotDifferentiableError):
        same(slope(rule), 0)


def is_defined(term, statement=None):
    statement = statement or claim(term**2 >= 0).statement
    (goal,) = statement.conclusions
    closing = Have(goal, (Contradiction(negate(goal)),))
    try:
        check(statement, (*map(Assume, statement.hypotheses), closing))
    except InvalidCertificateError:
        return False
    return True


def test_a_flow_is_defined_forwards_and_only_if_it_exists():
    plain = gradient_flow(f, start=u)
    assert is_defined(f(plain(T)))
    assert not is_defined(f(plain(z)))
    assert not is_defined(f(plain(T)), Statement((), ((f(plain(T)) ** 2 >= 0).node,)))


def test_an_integral_needs_a_continuous_integrand_without_a_pole():
    assert is_defined(integral(s, T, abs(s - 1)))
    for term in (integral(s, T, 1 / (s - 1)), integral(s, T, floor(s)), integral(s, z, s)):
        assert not is_defined(term)
