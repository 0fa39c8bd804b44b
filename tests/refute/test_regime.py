"""Bounds that nearly every draw meets at the start: the search finds where they say something."""

import pytest

from verify import *
from verify.refute.explain.certification import certify
from verify.refute.findings import Options
from verify.refute.search import search

n, d = dimensions("n d")
L, ε, σ, c = positives("L ε σ c")
x, y = reals("x y")
t, T = index("t T")
u, best, ξ = vectors("u x* ξ", d)
f, P = function("f", d), distribution("P")
smooth_convex = [convex(f), smooth(f, L), minimises(best, f)]
reach = L * norm(u - best) ** 2


def last_iterate(step, **options):
    """Informative only from T = 200 on."""
    run = gradient_descent(f, step=step / L, start=u)
    return claim(f(run[T]) - f(best) <= 400 * reach / T, given=[smooth_convex, T >= 1], **options)


def after_a_burn_in(step, **options):
    run = recurrence("z", x, lambda t, z: (1 - step * c) * z)
    return claim(abs(run[T]) <= abs(x) / 2, given=[c <= 1, T >= 200 / c], **options)


def averaged(step, **options):
    run = recurrence("z", x, lambda t, z: (1 - step / 2) * z)
    mean = summation(t, 1, T, run[t] ** 2) / T
    return claim(mean <= 300 * x**2 / T, given=T >= 1, **options)


def some_iterate(step, **options):
    run = gradient_descent(f, step=step / L, start=u)
    found = exists(t <= 300 * reach / ε, f(run[t]) - f(best) <= ε)
    return claim(found, given=smooth_convex, **options)


def with_noise(step, **options):
    """The probability says nothing until d >= 4."""
    run = recurrence("z", zeros(d), lambda t, z: z + step / 10 * (best + ξ - z))
    found = exists(t <= 5 * norm(best) / σ, norm(run[t] - best) <= 40 * σ * d)
    return claim(probability(found, ξ, P) >= 1 - 3.5 / d, given=sub_gaussian(P, σ), **options)


BOUNDS = [last_iterate, after_a_burn_in, averaged, some_iterate, with_noise]


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.parametrize("step", [rational(1, 10**7), -rational(1, 100)], ids=["crawl", "uphill"])
@pytest.mark.slow
def test_a_run_that_never_gets_there_is_refuted(bound, step):
    stated = bound(step)
    violation = search(stated, Options(trials=0)).violation
    assert violation.outcome == "refuted"
    assert certify(stated.statement, violation.witness).violation == violation


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.slow
def test_the_right_step_passes_informative_trials(bound):
    findings = search(bound(rational(1), trials=16), Options())
    assert (findings.outcome, findings.cause, findings.trials) == ("none", "", 16)
    assert findings.trials - findings.trivial >= 2


@pytest.mark.slow
def test_iterates_that_blow_up_beyond_any_arithmetic_are_not_passed():
    def stated(sign):
        run = recurrence("z", x, lambda t, z: z - sign * (2 * sinh(z) - z) / 100)
        return claim(
            exists(t <= 900 / c, abs(run[t]) <= 0.5), given=[abs(x) <= 1, c <= 1], trials=16
        )

    assert "blow up" in search(stated(-1), Options()).cause
    assert search(stated(1), Options()).cause == ""


halving = recurrence("z", x, lambda t, z: z / 2)


@pytest.mark.parametrize("term", [1, halving[t]])
def test_a_pole_at_the_start_of_a_search_is_no_sign_of_failure(term):
    stated = claim(exists(t <= 2, term / t <= 1), given=abs(x) <= 1, trials=10)
    assert "seems to fail" not in search(stated, Options()).cause


@pytest.mark.parametrize(
    ("conclusion", "reason"),
    [
        (abs(halving[T]) <= 10 * abs(x), "iterates"),
        (exists(t <= T, halving[t] ** 2 <= x**2), "stopped at 0"),
        (implies(exp(x) < x, y > 0), "premise"),
        (forall([t >= 1, t < sin(x)], y > t), "range"),
        (probability(y > x, y, gaussian()) >= -(x**2), "probabilities"),
    ],
)
def test_trials_that_could_not_fail_are_known_for_that(conclusion, reason):
    findings = search(claim(conclusion, trials=10), Options())
    assert findings.all_trivial
    assert [reason in text for text in findings.why_trivial] == [True]


@pytest.mark.parametrize(
    "conclusion",
    [
        abs(halving[T + 1]) <= abs(halving[T]),
        abs(halving[T] - x) <= abs(x),
        halving[T] * 2**T == x,
        implies(abs(x - 7) + abs(y + 3) < 0.01, x + y > 3),
    ],
)
def test_a_bound_that_the_start_meets_can_still_be_informative(conclusion):
    findings = search(claim(conclusion), Options(trials=16))
    assert findings.outcome == "none"
    assert findings.trials - findings.trivial >= 2


def test_a_failure_in_a_value_known_only_in_floats_is_not_passed():
    Z, labels = matrix("Z", n, d), vectors("y", n)
    residual = norm(Z @ least_squares(Z, labels, L) - labels)
    assert search(claim(residual <= norm(labels)), Options(trials=0)).cause == ""
    assert "seems to fail" in search(claim(residual >= norm(labels)), Options(trials=0)).cause
