"""Claims about vectors, functions and algorithms: planted errors are found, and nothing else."""

import json
import math
import pickle
import time
from dataclasses import asdict

import pytest

from verify import *
from verify.refute.explain.certification import certify
from verify.refute.findings import Options, merge
from verify.refute.search import search

n, m = dimensions("n m")
η, ρ, β, γ, ε, L = positives("η ρ β γ ε L")
t, T = index("t T")
Z, y = matrix("Z", n, m), vectors("y", n)
α, ref, u = vectors("α α' u", m)
ψ, N, P = function("ψ", m), any_norm(m), distribution("P")
g, A = sequence("g"), operator("A", m)

R = define("R", m, lambda a: norm(Z @ a - y) ** 2 / n)
δ = define("δ", m, lambda a: R(a) - R(ref))
r = define("r", m, lambda a: norm(Z @ (a - ref)) ** 2 / n)
D = bregman(ψ)
a = mirror_descent(ψ, R, step=η, start=α)
classes = [smooth(R, β, N), strongly_convex(ψ, ρ, N)]
setting = [classes, η <= ρ / β]
fall = D(ref, a[t]) - D(ref, a[t + 1])
τ, budget = first(t, δ(a[t]) + r(a[t]) <= ε), (D(ref, α) + η * R(ref)) / (η * ε)

φ = define("φ", m, lambda a: total(a * asinh(a / γ) - sqrt(a**2 + γ**2)))
size, start = norm(ref, 1), bregman(φ)(ref, zeros(m))
small = γ < minimum(size, 1) / (3 * exp(2) * m)
divergence_bound = erratum(start <= size * log(3 / γ), given=small, boundary=ref)
ball = [small, bregman(φ)(ref, α) <= 2 * start]


def rate(steps, factor):
    x = gradient_descent(ψ, step=1 / L, start=α)
    return claim(
        ψ(x[steps]) - ψ(u) <= factor * L * norm(α - u) ** 2 / (4 * steps + 2),
        given=[convex(ψ), smooth(ψ, L), minimises(u, ψ)],
    )


FALSE = {
    "a sign": claim(inner(R.grad(α), ref - α) == δ(α) + r(α)),
    "a factor": claim(inner(-R.grad(α), ref - α) == δ(α) + 2 * r(α)),
    "an asymmetry": claim(D(α, u) == D(u, α)),
    "an index": claim(fall >= η * (δ(a[t]) + r(a[t])), given=setting),
    "a step too long": claim(
        fall >= η * (δ(a[t + 1]) + r(a[t])), given=[classes, η <= 1.05 * ρ / β]
    ),
    "no ceiling": claim(τ <= budget, given=setting),
    "a large norm": divergence_bound,
    "at a curved boundary": claim(norm(α, 1) <= 6 * size * log(3 / γ), given=ball),
    "a rate 1% too good, one step": rate(1, 0.99),
    "a rate 1% too good, ten steps": rate(10, 0.99),
    "only in high dimension": claim(norm(u, 1) <= 5 * norm(u)),
    "only late": claim(
        summation(t, 1, T, abs(g[t]) / sqrt(t)) <= 2 * sqrt(summation(t, 1, T, g[t] ** 2))
    ),
    "a class as conclusion": claim(smooth(define("k", m, lambda a: total(sin(2 * a))), 3.9)),
    "a rotation": claim(
        norm(α - A(α)) <= norm(α),
        given=[monotone(A), nonexpansive(A), A(zeros(m)) == 0],
    ),
    "on the sphere": claim(norm(u, 1) <= 1.3, given=[norm(u) == 1]),
    "on the simplex": claim(total(u**2) <= 0.99, given=[u > 0, total(u) == 1, m == 4]),
    "at a least-squares solution": claim(R(u) == 0, given=minimises(u, R)),
    "a recursion": claim(
        g[T] <= g[0] / 2**T + 1.9, given=[g[0] >= 0, forall(t < T, g[t + 1] <= g[t] / 2 + 1)]
    ),
    "a finite law": claim(probability(norm(y, inf) < η, y, P) >= 0.1, given=sub_gaussian(P, η)),
}  # fmt: skip
TRUE = {
    "an identity": claim(D(u, α) + D(α, ref) - D(u, ref) == inner(ψ.grad(ref) - ψ.grad(α), u - α)),
    "a tight step": claim(fall >= η * (δ(a[t + 1]) + r(a[t])), given=setting, trials=40),
    "a stopping time": claim(τ <= ceil(budget), given=setting, trials=40),
    "a tight rate": rate(3, 1),
    "a curved hypothesis": claim(norm(α, 1) <= 6 * size * log(3 * size / γ), given=ball),
    "a large size": claim(norm(u, 1) <= sqrt(m) * norm(u), given=m == 1000, trials=5),
    "a mean": claim(
        expectation(norm(y) ** 2, y, P) <= n * η**2, given=sub_gaussian(P, η), trials=20
    ),
}


SLOW = {
    "an asymmetry",
    "a step too long",
    "no ceiling",
    "only in high dimension",
    "only late",
    "a recursion",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    "error", [pytest.param(error, marks=[pytest.mark.slow] * (error in SLOW)) for error in FALSE]
)
def test_a_planted_error_is_refuted(error):
    violation = search(FALSE[error], Options(trials=0)).violation
    assert violation.outcome == "refuted"
    stored = json.loads(json.dumps(violation.witness))
    assert certify(FALSE[error].statement, stored).violation == violation


@pytest.mark.parametrize("kind", TRUE)
@pytest.mark.slow
def test_a_true_claim_gets_its_trials_and_no_alarm(kind):
    findings = search(TRUE[kind], Options(seed=3))
    assert (findings.outcome, findings.cause) == ("none", "")
    assert findings.trials == findings.trials_wanted == (TRUE[kind].trials or 200)
    assert certify(TRUE[kind].statement, findings.admissible_point).admissible
    assert not findings.all_trivial


def test_a_refuted_claim_gets_a_small_witness_its_trials_and_a_survey(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    findings = search(divergence_bound, Options())
    witness = findings.violation.witness
    assert witness["m"] == "1"
    assert len(witness["γ"]) <= 5 and len(witness["α'"][0]) <= 2
    assert findings.trials == 200
    (boundary,) = findings.boundaries
    assert (boundary.fails, round(boundary.value, 2)) == ("above", 4.03)
    assert certify(divergence_bound.statement, boundary.point).violation
    margins = [margin for _, margin in findings.profile.points]
    assert min(margins) < 0 < max(margins)
    assert pickle.loads(pickle.dumps(findings)) == findings
    json.dumps(asdict(findings), allow_nan=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_results_depend_on_the_seed_and_shard_alone():
    first, again, other = (
        search(FALSE["an asymmetry"], Options(seed=2, trials=20, shard=shard))
        for shard in (0, 0, 1)
    )
    assert first == again
    assert first.ranges != other.ranges
    both = merge([first, other])
    assert (both.trials, both.violation) == (40, first.violation)
    assert sum(both.margins) == sum(first.margins) + sum(other.margins)


def test_stored_witnesses_are_used_unless_cold():
    pinned = erratum(η <= 3, witness={η: 77})
    assert search(pinned, Options(trials=0)).violation.origin == "pinned"
    assert search(pinned, Options(trials=0, cold=True)).violation.origin == "found"
    remembered = Options(trials=0, remembered=({"η": "oops"}, {"η": "9"}))
    assert search(claim(η <= 3), remembered).violation.witness == {"η": "9"}


def test_a_pinned_witness_that_holds_is_reported():
    findings = search(erratum(η <= 3, witness={η: 2}), Options(trials=0))
    assert findings.violation.origin == "found"
    assert "pinned witness" in findings.warnings[0]


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (2, "every conclusion holds there (the sides of the conclusion are 2 and 3)"),
        (9, "2*η < 10 does not hold there (its sides are 18 and 10)"),
    ],
)
def test_a_refused_witness_is_explained_by_its_values(value, reason):
    refused = erratum(η <= 3, given=2 * η < 10, witness={η: value})
    assert reason in search(refused, Options(trials=0)).warnings[0]


def test_a_deadline_stops_the_search():
    assert search(TRUE["a tight step"], Options(deadline=time.monotonic())).timed_out


def test_a_proved_claim_keeps_its_screen_and_its_trials():
    findings = search(claim(norm(u, 1) <= sqrt(m) * norm(u)), Options(proved=True))
    assert (findings.outcome, findings.screened, findings.trials) == ("none", 4096, 200)


def after_steps(count):
    x = gradient_descent(ψ, step=1 / L, start=α)
    return ψ(x[count]) <= ψ(α)


@pytest.mark.parametrize(
    ("conclusion", "given", "cause"),
    [
        (after_steps(10**6), smooth(ψ, L), "1,000,000 steps"),
        (summation(t, 0, 50_000, g[t] ** 2 - g[t]) >= -20_000, [], "50,000 steps"),
        (norm(u) >= 0, m == 10**7, "no size up to 100,000"),
        (norm(Z @ u) >= 0, [m == 2000, n == 2000], "4,002,000 numbers"),
    ],
)
def test_a_statement_past_a_limit_says_so(conclusion, given, cause):
    findings = search(claim(conclusion, given=given), Options())
    assert (findings.outcome, findings.trials) == ("none", 0)
    assert cause in findings.cause


@pytest.mark.slow
def test_a_conclusion_past_a_limit_does_not_hide_a_false_one():
    both = claim(after_steps(10**6), L <= 3, given=smooth(ψ, L))
    assert search(both, Options(trials=0)).outcome == "refuted"


def test_a_tail_bound_that_is_too_good_is_rejected_and_the_right_one_is_not():
    x = reals("x")
    tail = probability(x >= η, x, gaussian())
    wrong = claim(tail <= exp(-(η**2)) / 4, trials=20)
    violation = search(wrong, Options()).violation
    assert violation.outcome == "rejected"
    assert certify(wrong.statement, violation.witness).violation == violation
    findings = search(
        claim(probability(x < η, x, gaussian()) >= 1 - exp(-(η**2) / 2), trials=20), Options()
    )
    assert (findings.outcome, findings.cause) == ("none", "")
    assert findings.frequency.lower_bound > findings.frequency.claimed > 0


def test_a_tail_bound_is_rejected_where_its_hypothesis_needs_more_precision():
    x = reals("x")
    wrong = claim(probability(x <= 0, x, gaussian(η)) >= 0.9, given=η <= sqrt(2))
    close = f"{math.isqrt(2 * 10**120)}/{10**60}"
    assert certify(wrong.statement, {"η": close}).violation.outcome == "rejected"


def test_trials_are_steered_to_searches_that_do_not_stop_at_once():
    shrinking = recurrence("x", β, lambda t, x: (1 - η) * x)
    stops = first(t, shrinking[t] <= ε)
    findings = search(
        claim(stops <= 1 + β / (η * ε), given=[η <= 0.02, ε < β / 2], trials=20), Options()
    )
    assert (findings.trials, findings.trivial) == (20, 0)
    assert findings.stopping_times[0] > 30


def test_a_hypothesis_that_cannot_be_certified_is_the_cause():
    bowl = define("k", m, lambda a: total(exp(a)))
    findings = search(claim(norm(u) < 0, given=convex(bowl)), Options(trials=0))
    assert findings.outcome == "none"
    assert "seems to fail" in findings.cause and "no proof was found" in findings.cause


x, k = reals("x"), function("k")
dominated = named("PL", forall(x, k.grad(x) ** 2 >= 2 * ρ * k(x)))
parabola = define("parabola", None, lambda x: L * x**2 / 2)


def test_an_authors_family_is_tried_and_trusted_where_nothing_is_proved():
    own = family(k, parabola, given=L >= ρ, ensures=dominated)
    true = claim(k.grad(η) ** 2 >= ρ * k(η), given=[dominated, k(η) >= 0], trials=20, families=own)
    assert search(true, Options()).families["k"]["parabola"] > 0
    false = claim(k.grad(η) ** 2 >= 3 * ρ * k(η), given=dominated, families=own)
    violation = search(false, Options(trials=0)).violation
    assert violation.trusted == ("parabola",)
    assert certify(false.statement, violation.witness, false.families).violation == violation
    assert certify(false.statement, violation.witness).violation is None


def test_a_family_that_breaks_its_word_is_dropped():
    own = family(k, parabola, given=L >= ρ / 2, ensures=dominated)
    findings = search(
        claim(k.grad(η) ** 2 >= 2 * ρ * k(η), given=dominated, families=own), Options(trials=5)
    )
    assert findings.outcome == "none"
    assert "parabola was not used" in findings.warnings[0]


@pytest.mark.parametrize(
    "arguments",
    [(N, parabola), (k, k), (ψ, parabola), (k, define("twice", None, lambda x: 2 * k(x)))],
)
def test_a_family_that_does_not_fit_is_refused(arguments):
    with pytest.raises(StatementError):
        family(*arguments)
