"""Replaying a witness: what is certified, what is refused, and what is left undecided."""

import pytest

from verify import *
from verify.refute.explain.certification import certify

d = dimensions("d")
x, y = reals("x y")
p = positives("p")
t, T = index("t T")
u, v = vectors("u v", d)
g, f, h = sequence("g"), function("f"), closed_convex("h")


def status(conclusion, witness, given=()):
    result = certify(claim(conclusion, given=given).statement, witness)
    return result.violation.outcome if result.violation else result.status


halving = recurrence("a", x, lambda t, a: a / 2)
QUADRATIC = {"family": "euclidean", "curvature": "2"}
COSINE = {"family": "cosine", "curvature": "1", "width": "1"}
CONCAVE = {"family": "weighted_quadratic", "weights": "-1"}
BOX = {"family": "box", "low": "0", "high": "1"}


@pytest.mark.parametrize(
    ("conclusion", "given", "witness", "expected"),
    [
        (x**2 > 0, [], {"x": "0"}, "refuted"),
        (x**2 >= 0, [], {"x": "0"}, "holds"),
        (x > 1, [x > 0], {"x": "0"}, "inadmissible"),
        (x > 1, [log(x) < 5], {"x": "-1"}, "inadmissible"),
        (x / x == 1, [], {"x": "0"}, "undefined"),
        (0 * log(x) == 0, [], {"x": "0"}, "undefined"),
        (sqrt(x) ** 2 == x, [], {"x": "-1"}, "undefined"),
        ((x > 0) & (1 / x > 0), [], {"x": "0"}, "refuted"),
        ((1 / x > 0) & (x > 0), [], {"x": "0"}, "undefined"),
        ((x == 0) | (1 / x > 0), [], {"x": "0"}, "holds"),
        (implies(x > 0, log(x) < 0), [], {"x": "-1"}, "holds"),
        (define("k", None, lambda s: 1)(1 / x) == 1, [], {"x": "0"}, "undefined"),
        (define("k", None, log).grad(x) < 0, [], {"x": "-1"}, "undefined"),
        (sin(x) ** 2 + cos(x) ** 2 > 1, [], {"x": "1"}, "undecided"),
        (x > 5, [sin(x) ** 2 + cos(x) ** 2 <= 1], {"x": "1"}, "undecided"),
        (norm(u) ** 2 > 2, [], {"d": "2", "u": ["1", "1"]}, "refuted"),
        (u != v, [], {"d": "2", "u": ["1", "1"], "v": ["1", "2"]}, "holds"),
        (1 / u > 5, [], {"d": "2", "u": ["1", "0"]}, "undefined"),
        (u[2] == 0, [], {"d": "2", "u": ["1", "0"]}, "undefined"),
        (y < 2, [y == exp(x)], {"x": "1"}, "refuted"),
        (p > 2, [p == log(x)], {"x": "1/2"}, "inadmissible"),
        (y < 2, [y == log(x)], {"x": "-1"}, "inadmissible"),
        # Searches that do not end are never false, and bounded ones are.
        (exists(t, halving[t] == 0), [], {"x": "1"}, "undecided"),
        (exists(t <= 9, halving[t] == 0), [], {"x": "1"}, "refuted"),
        (first(t, halving[t] <= 1) <= 2, [], {"x": "8"}, "refuted"),
        (first(t, halving[t] <= 1) == 3, [], {"x": "8"}, "holds"),
        (forall(t <= first(t, halving[t] <= 1), halving[t] > 1), [], {"x": "8"}, "refuted"),
        (x < 0, [forall(t, halving[t] > 0)], {"x": "1"}, "undecided"),
        (x < 0, [forall(y, y**2 + x > 0)], {"x": "1"}, "undecided"),
        (exists([t, t >= 1, t <= 1 / x], t < 0), [], {"x": "0"}, "undefined"),
        (x > 0, [forall([t, t >= 1, t <= 1 / x], t > 0)], {"x": "0"}, "inadmissible"),
        (summation(t, 3, T, 1 / (t - 1)) == 0, [], {"T": "2"}, "holds"),
        (summation(t, 0, T, 1 / (t - 1)) == 0, [], {"T": "2"}, "undefined"),
        # A given sequence repeats its last term.
        (g[7] < 2, [forall(t, g[t] <= g[t + 1])], {"g": ["1", "2"]}, "refuted"),
        (g[0] < 0, [forall(t, g[t] < g[t + 1])], {"g": ["1", "2"]}, "inadmissible"),
        (g[0] < 0, [forall(t, g[t] > t - 5)], {"g": ["1"]}, "inadmissible"),
        # A class is certified by the family's constant, and only by that.
        (f(x) < 1, [smooth(f, 2)], {"x": "1", "f": QUADRATIC}, "refuted"),
        (f(x) < 1, [smooth(f, 1.99)], {"x": "1", "f": QUADRATIC}, "undecided"),
        (f(x) < 1, [~convex(f)], {"x": "1", "f": QUADRATIC}, "inadmissible"),
        (f(x) < 0, [convex(f)], {"x": "1", "f": COSINE}, "undecided"),
        (h(x) < 0, [], {"x": "1", "h": BOX}, "refuted"),
        (h(x) < 0, [], {"x": "2", "h": BOX}, "undecided"),
        (h(x) > 0, [], {"x": "2", "h": CONCAVE}, "inadmissible"),
        (prox(h, x, y) == x, [], {"x": "1", "y": "0", "h": BOX}, "undefined"),
        (convex(define("k", None, abs)), [], {"x": "1", "y": "0"}, "undecided"),
    ],
)  # fmt: skip
def test_status(conclusion, given, witness, expected):
    assert status(conclusion, witness, given) == expected


@pytest.mark.parametrize(
    "witness",
    [
        None,
        [],
        {},
        {"d": "1", "u": ["1"], "p": "0"},
        {"d": "1", "u": ["1"], "p": 1.5},
        {"d": "1", "u": ["1"], "p": "1e999999999"},
        {"d": "1", "u": ["1"], "p": "9" * 5000},
        {"d": "1", "u": ["1"], "p": "1/0"},
        {"d": "2", "u": ["1"], "p": "1"},
        {"d": "1", "u": "1", "p": "1"},
        {"d": "1", "u": [["1"]], "p": "1"},
        {"d": "0", "u": [], "p": "1"},
        {"d": "3/2", "u": ["1"], "p": "1"},
        {"d": "1000000000", "u": ["1"], "p": "1"},
    ],
)
def test_bad_data_is_malformed(witness):
    assert status(norm(u) < p - 9, witness) == "malformed"


@pytest.mark.parametrize(
    "member", ["euclidean", {}, {"family": ["l1"]}, {"family": "l1"}, QUADRATIC | {"width": "1"}]
)
def test_a_bad_family_is_malformed(member):
    assert status(f(x) < 0, {"x": "1", "f": member}) == "malformed"


def test_work_is_bounded():
    squaring = recurrence("a", x, lambda t, a: a * a)
    assert status(squaring[200] > 1, {"x": "3"}) == "holds"
    assert status(squaring[T] < 0, {"x": "3", "T": str(10**15)}) == "undecided"
    assert status(exp(exp(exp(x))) < 0, {"x": "1000"}) == "undecided"


def test_the_sides_are_shown_as_written():
    stop = named("t*", first(t, halving[t] <= 1))
    violation = certify(claim(x > 0, stop <= x / 3).statement, {"x": "2"}).violation
    assert (violation.conclusion, violation.left, violation.right) == (1, "1", "2/3")
    assert (violation.gap, violation.bits) == ("1/3", 0)


def test_the_failing_index_is_named():
    violation = certify(claim(forall(t <= 5, halving[t] > 1)).statement, {"x": "5"}).violation
    assert (violation.at, violation.left) == ({"t": "3"}, "5/8")


def test_close_sides_get_enough_digits_to_differ():
    violation = certify(claim(exp(pi * sqrt(163)) == 640320**3 + 744).statement, {}).violation
    assert violation.left != violation.right
    assert 7.4e-13 < float(violation.gap) < 7.4993e-13


Z = matrix("Z", d, d)
SHEAR = {"d": "2", "Z": [["1", "1"], ["0", "1"]]}


@pytest.mark.parametrize(
    ("constant", "expected"), [("5236068/1000000", "refuted"), ("5236067/1000000", "undecided")]
)
def test_a_defined_quadratic_is_as_smooth_as_its_top_eigenvalue(constant, expected):
    loss = define("R", d, lambda w: norm(Z @ w) ** 2)
    assert status(p < 0, SHEAR | {"p": constant}, [smooth(loss, p), convex(loss)]) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (lambda a: total(a * asinh(a / p) - sqrt(a**2 + p**2)), "refuted"),
        (lambda a: total(a * log(a) - a), "refuted"),
        (lambda a: total(abs(a) ** 1.5), "refuted"),
        (lambda a: total(cosh(p * a)), "refuted"),
        (lambda a: norm(Z @ a) ** 2, "refuted"),
        (lambda a: total(exp(a)), "undecided"),
        (lambda a: total(a**3), "undecided"),
        (lambda a: total(sqrt(a**2 + p)), "undecided"),
        (lambda a: total(a * asinh(a / p) - sqrt(a**2 + 2 * p**2)), "undecided"),
        (lambda a: total(a**2 + 0 * log(a)), "undecided"),
        (lambda a: total(a) ** 2, "undecided"),
    ],
)
def test_a_mirror_map_is_certified_and_inverted(rule, expected):
    potential = define("φ", d, rule)
    moved = potential.grad(mirror_step(potential, u, v)) - (potential.grad(u) - v)
    point = SHEAR | {"p": "1/3", "u": ["1", "2"], "v": ["1/2", "-3"]}
    assert status(norm(moved, inf) > rational(1, 10**20), point) == expected


def test_a_finite_law_is_enumerated():
    above = probability(total(u) >= 3, u, rademacher())
    assert status(above == rational(1, 8), {"d": "3"}) == "holds"
    assert status(above > rational(1, 8), {"d": "3"}) == "refuted"
    assert (
        status(expectation(total(u) ** 2, u, rademacher(p)) == 12, {"d": "3", "p": "2"}) == "holds"
    )


def test_a_continuous_law_is_rejected_only_when_it_is_wrong():
    inside = probability(abs(x) <= p, x, gaussian())
    assert status(inside >= 0.9, {"p": "1"}) == "rejected"
    assert status(inside <= 0.5, {"p": "1"}) == "rejected"
    assert status(inside >= 0.6826, {"p": "1"}) == "undecided"


def test_inner_loops_share_only_what_an_outer_loop_leaves_alone():
    i, j = index("i j")

    def step(add_up, time, state):
        return add_up(i, lambda i: add_up(j, lambda j: (i + 2 * j) ** 2 * state + time * j - i))

    def in_language(bound, term):
        return summation(bound, 0, 2, term(bound))

    expected = 1
    for time in range(3):
        expected = step(lambda _, term: sum(map(term, range(3))), time, expected)
    run = recurrence("a", x, lambda t, a: step(in_language, t, a))
    assert status(run[3] == expected, {"x": "1"}) == "holds"
    triple = in_language(t, lambda t: step(in_language, t, x))
    assert status(triple == 333, {"x": "1"}) == "holds"


def test_a_formula_with_a_solved_system_in_it_has_its_curvature():
    Z = matrix("Z", d, d)
    centre = prox(define("q", d, lambda a: norm(Z @ a) ** 2 / 2), v)
    distance = define("g", d, lambda a: norm(a - centre) ** 2)
    witness = {"d": "2", "Z": [["1", "2"], ["0", "1"]], "u": ["9", "0"], "v": ["1", "1"], "p": "2"}
    assert status(distance(u) <= p, witness, smooth(distance, p)) == "refuted"
    assert status(distance(u) <= p, witness | {"p": "1"}, smooth(distance, p)) != "refuted"
