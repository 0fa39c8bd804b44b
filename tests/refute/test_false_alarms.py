"""True claims at awkward points, which must not be violated, and false ones beside them."""

import pytest

from verify import *
from verify.refute.explain.certification import certify
from verify.refute.findings import Options
from verify.refute.search import search

n = dimensions("n")
x, y, c, ξ = reals("x y c ξ")
t, T = index("t T")
j = integers("j")
u, v = vectors("u v", n)
g, f, h = sequence("g"), function("f"), closed_convex("h")
F = function("F", n)

# Exactly 3, which neither a ball nor a closed form shows.
THREE = ceil(3 * (sin(1) ** 2 + cos(1) ** 2))
BOX = {"family": "box", "low": "0", "high": "1"}
ROUND = {"family": "euclidean", "curvature": "1"}
COSINE = {"family": "cosine", "curvature": "1", "width": "1"}
PLANE = {"n": "2", "u": ["1", "1"], "v": ["0", "0"]}
counter = recurrence("k", 0, lambda t, k: k + 1)


def status(conclusion, witness, given=(), families=()):
    stated = claim(conclusion, given=given, families=families)
    result = certify(stated.statement, witness, stated.families)
    return result.violation.outcome if result.violation else result.status


@pytest.mark.parametrize(
    ("conclusion", "given", "witness"),
    [
        # A sum whose first index is not known.
        (summation(t, THREE, T, 1 / t) <= T, [], {"T": "5"}),
        (summation(t, ceil(log(8) / log(2)), T, 1 / t) <= T, [], {"T": "5"}),
        (summation(t, 2**T, 5, 1 / t) <= 5, [], {"T": "60"}),
        # A range that has no meaning at its first index.
        (exists([t, 1 / t < x], t > 0), [x > 0], {"x": "1"}),
        (exists([t, log(t) > 0, t <= 5], t > 0), [], {}),
        # A universal statement that guards what follows it.
        (
            (forall(t, g[t] > 0) & (log(g[0]) < g[0])) | exists(t, g[t] <= 0),
            [],
            {"g": ["0", "1"], "t": "1"},
        ),
        # Hidden ties, poles and edges of domains.
        (floor(3 * (sin(x) ** 2 + cos(x) ** 2)) == 3, [], {"x": "1"}),
        (sqrt(1 - sin(x) ** 2 - cos(x) ** 2) == 0, [], {"x": "1"}),
        ((-2) ** (2 * (sin(x) ** 2 + cos(x) ** 2)) == 4, [], {"x": "1"}),
        (sign(cosh(x) ** 2 - sinh(x) ** 2 - 1) == 0, [], {"x": "1"}),
        (x > 5, [1 / (sin(x) ** 2 + cos(x) ** 2 - 1) != 0], {"x": "1"}),
        # What lies past the listed terms of a sequence, or far along a search.
        (g[T] > 0, [forall(t, g[t + 2] >= 0), forall(t, g[t] > 0)], {"g": ["1", "-1"], "T": "9"}),
        (g[0] == 0, [forall(t, g[t] <= 1 / (t + 1)), forall(t, g[t] >= g[0])], {"g": ["1/100"]}),
        (x >= 0, [forall([t >= 1, t <= sqrt(x)], t > 0)], {"x": "-1"}),
        (exists(j, j < x), [], {"x": "-1"}),
        (exists(t, counter[t] > x), [], {"x": "1000000"}),
        # Classes in a negative position, in other norms, and outside a domain.
        (implies(convex(f), bregman(f)(x, y) >= 0), [], {"f": COSINE, "x": "0", "y": "3"}),
        (~smooth(f, 2), [~convex(f), smooth(f, -1)], {"f": COSINE}),
        (bregman(F)(u, v) <= norm(u - v, inf) ** 2 / 2, [smooth(F, 1, inf)], PLANE | {"F": ROUND}),
        (
            bregman(F)(u, v) >= norm(u - v, 1) ** 2 / 2,
            [strongly_convex(F, 1, 1)],
            PLANE | {"F": ROUND},
        ),
        (h(x) <= h(y), [minimises(x, h)], {"h": BOX, "x": "0", "y": "2"}),
        (f(x) <= f(y), [minimises(x, f)], {"f": ROUND | {"centre": "1"}, "x": "0", "y": "1"}),
    ],
)
def test_a_true_claim_is_not_violated(conclusion, given, witness):
    assert status(conclusion, witness, given) in {"holds", "undecided", "inadmissible"}


@pytest.mark.parametrize(
    ("conclusion", "witness", "expected"),
    [
        (summation(t, 0, T, 1 / t) <= T, {"T": "5"}, "undefined"),
        (exists(t <= 1 / x, t >= 0), {"x": "0"}, "undefined"),
        (first(t, counter[t] > 3) <= 1 / x, {"x": "0"}, "undefined"),
        (forall(t, g[t] > 0) | (g[0] > 0), {"g": ["0"], "t": "0"}, "refuted"),
        ((g[0] > 0) | forall(t, 1 / g[t] > 0), {"g": ["0"], "t": "0"}, "undefined"),
        (probability(ξ > 0, ξ, uniform()) >= 0.9, {}, "rejected"),
    ],
)
def test_its_false_neighbour_still_is(conclusion, witness, expected):
    assert status(conclusion, witness) == expected


@pytest.mark.parametrize(
    ("formula", "parameters"),
    [
        (lambda a: a**2 / c, {"c": "0"}),
        (lambda a: log(a - 1), {}),
        # Huber's function is differentiable, but the chain rule stops at the tie.
        (lambda a: minimum(abs(a), 1) * (abs(a) - minimum(abs(a), 1) / 2), {}),
    ],
)
def test_a_gap_in_an_authors_family_is_no_gap_in_the_claim(formula, parameters):
    own = family(f, define("own", None, formula))
    witness = {"x": "1", "f": {"family": "own", **parameters}}
    assert status(bregman(f)(x, x) == 0, witness, families=own) == "undecided"


def test_a_family_without_gaps_still_shows_one_in_the_claim():
    own = family(f, define("own", None, lambda a: a**2))
    assert status(1 / f(x) > 0, {"x": "0", "f": {"family": "own"}}, families=own) == "undefined"


@pytest.mark.parametrize("law", [uniform(), gaussian()])
@pytest.mark.parametrize("place", [52, 70, 200])
def test_every_binary_digit_of_a_draw_is_fair(law, place, monkeypatch):
    monkeypatch.setattr("verify.refute.certify.binomial._DRAWS", (64, 512))
    is_zero = floor(2**place * ξ) == 2 * floor(2 ** (place - 1) * ξ)
    assert status(probability(is_zero, ξ, law) <= 0.6, {}) in {"undecided", "holds"}


def test_a_dimension_that_sizes_nothing_reaches_an_event_inside_a_loop():
    chance = probability(ξ * n > t, ξ, rademacher())
    assert status(forall(t <= T, chance == 0.5), {"T": "1", "n": "2"}) == "holds"


def test_cancellation_in_a_true_identity_gives_no_warning():
    rows, columns = dimensions("n p")
    design, (first, second) = matrix("X", rows, columns), vectors("α α'", rows)
    energy = define("ψ", rows, lambda α: inner(α, design @ (design.T @ α)))
    identity = norm(design.T @ second - design.T @ first) ** 2 == energy(second - first)
    assert search(claim(identity, trials=5), Options()).warnings == ()


def test_convexity_at_a_free_index_does_not_vouch_for_a_bound_one():
    # The function is convex at t = 0 but not at t = 2, so the sum has no value.
    fading = define("h", None, lambda a: (1 - t) * a**2)
    stated = claim(t >= 1, given=summation(t, 0, 2, prox(fading, x)) >= 0)
    assert certify(stated.statement, {"t": "0", "x": "0"}).status == "undecided"
