"""Long runs whose steps nest square roots are proved, and the same bounds made too good are not."""

from dataclasses import replace

import pytest

from verify import *
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json, proof_to_json
from verify.prove.search import find_proof

m, L = dimensions("m"), positives("L")
start, best = vectors("x b", m)
f = function("f", m)
CONVEX = [convex(f), smooth(f, L), minimises(best, f)]
radius = norm(start - best) ** 2


def following(θ, factor=4):
    return (1 + sqrt(factor * θ**2 + 1)) / 2


def optimized(steps, scale=1):
    θ, x, y = rational(1), start, start
    for left in reversed(range(steps)):
        x, before, later = y - f.grad(y) / L, x, following(θ, 4 if left else 8)
        y, θ = x + ((θ - 1) * (x - before) + θ * (x - y)) / later, later
    return claim(f(y) - f(best) <= scale * L * radius / (2 * θ**2), given=CONVEX)


def accelerated(steps, scale=1):
    def step(k, x, y, θ):
        new = y - f.grad(y) / L
        return [new, new + (θ - 1) / following(θ) * (new - x), following(θ)]

    x, _, θ = recurrence("x y θ", [start, start, rational(1)], step)
    bound = scale * L * radius / (2 * θ[steps - 1] ** 2)
    return claim(f(x[steps]) - f(best) <= bound, given=CONVEX)


@pytest.mark.slow
def test_a_tight_bound_is_proved_in_a_field_of_degree_32():
    true, false = optimized(5), optimized(5, 1 - rational(1, 10**12))
    proof = find_proof(replace(true, effort=0.1))
    assert proof and not check(true.statement, proof_from_json(proof_to_json(proof))).vacuous
    assert find_proof(replace(false, effort=0.1)) is None


@pytest.mark.slow
def test_the_roots_may_be_a_state_of_a_recurrence():
    true = accelerated(6)
    proof = find_proof(replace(true, effort=0.1))
    assert proof and not check(true.statement, proof).vacuous
    assert find_proof(replace(accelerated(6, rational(1, 4)), effort=0.1)) is None


def test_hypotheses_contradict_each_other_beside_one_with_nested_roots():
    θ = following(following(following(following(rational(1)))))
    bound = f(θ * start) <= θ * radius
    empty = claim(f(start) <= 0, given=[bound, L > 2, L < 1])
    assert check(empty.statement, find_proof(empty)).vacuous
