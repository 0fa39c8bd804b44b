"""A table is a witness only if its class has a member through it, and only where a row decides."""

from fractions import Fraction

import numpy as np
import pytest

from verify import *
from verify.refute.explain.certification import certify, certify_by_proof
from verify.report.tables import Tabulated
from verify.report.worst_case import heights
from verify.run.obligations import prove

d = dimensions("d")
u, v = vectors("u v", d)
f, h, r = function("f", d), closed_convex("h", d, finite=True), closed_convex("r", d)
T, A, K = operator("T", d), maximal_monotone("A", d), convex_set("K", d)
Q, NEVER, HAIR = rational, norm(u) < 0, Fraction(1, 10**30)


def table(family, points, **columns):
    def written(entries, key):
        if not isinstance(entries, list):
            return str(entries)
        return [str(x) if key == "values" else list(map(str, np.ravel(x))) for x in entries]

    columns["points"] = points
    return {"family": family, **{key: written(one, key) for key, one in columns.items()}}


def status(conclusion, given=(), u=0, v=1, **tables):
    points = {"u": list(map(str, np.ravel(u))), "v": list(map(str, np.ravel(v)))}
    witness = {"d": str(len(points["u"])), **points, **tables}
    return certify(claim(conclusion, given=given).statement, witness).status


def parabola(value=Fraction(1, 2), family="smooth_table", **ends):
    """Two points of x²/2, which only the parabola itself joins if curvature is at most 1."""
    return table(family, [0, 1], gradients=[0, 1], values=[0, value], **{"greatest": 1, **ends})


def kinked(slope=1, **more):
    return table("convex_table", [0, 0, 1], gradients=[0, -1, slope], values=[0, 0, 1], **more)


def scaling(image, least=-1, greatest=1, **more):
    return table(
        "operator_table", [0, 1], images=[0, image], least=least, greatest=greatest, **more
    )


def dip(value):
    """The second parabola's least value is `value` - 1/2."""
    columns = {"gradients": [0, 1], "values": [0, value], "least": -1, "greatest": 1}
    return table("floored_table", [0, 9], **columns)


SQUARE = table("polytope", [(0, 0), (3, 0), (0, 4)])
# Hypotheses, tables that just meet them, and tables or hypotheses that just do not.
NEAR_MISSES = {
    "smooth convex": (
        [convex(f), smooth(f, 1)],
        {"f": parabola()},
        {"f": parabola(Fraction(1, 2) - HAIR)},
    ),
    "smooth convex, above": (
        smooth(f, 1),
        {"f": parabola()},
        {"f": parabola(Fraction(1, 2) + HAIR)},
    ),
    "smoothness": (smooth(f, 1), {"f": parabola()}, {"f": parabola(greatest=1 + HAIR)}),
    "concavity": (smooth(f, 1), {"f": parabola(least=-1)}, {"f": parabola(least=-1 - HAIR)}),
    "convexity": (convex(f), {"f": parabola()}, {"f": parabola(least=-HAIR)}),
    "strong convexity": (
        strongly_convex(f, Q(1, 2)),
        {"f": parabola(least=Fraction(1, 2))},
        {"f": parabola(least=Fraction(1, 2) - HAIR)},
    ),
    "equal curvatures": (smooth(f, 1), {"f": parabola()}, {"f": parabola(7, least=1)}),
    "reversed curvatures": (smooth(f, 2), {"f": parabola()}, {"f": parabola(least=2)}),
    "smooth and Lipschitz": (lipschitz(f, 1), {"f": parabola()}, {"f": parabola(least=HAIR)}),
    "Lipschitz, not convex": (lipschitz(f, 9), {"f": parabola()}, {"f": parabola(least=-HAIR)}),
    "a stationary point": (minimises(u, f), {"f": parabola()}, {"f": parabola(least=-HAIR)}),
    "a floor": (minimises(u, f), {"f": dip(Fraction(1, 2))}, {"f": dip(Fraction(1, 2) - HAIR)}),
    "a floor, strongly convex": (
        minimises(u, f),
        {"f": parabola(family="floored_table")},
        {"f": parabola(family="floored_table", least=HAIR)},
    ),
    "a level": (
        forall(v, f(v) >= 0),
        {"f": dip(Fraction(1, 2))},
        {"f": dip(Fraction(1, 2) - HAIR)},
    ),
    "an infimum": (infimum(v, f(v)) == 0, {"f": parabola()}, {"f": parabola(least=-HAIR)}),
    "an infimum that is finite": (
        0 * infimum(v, h(v)) == 0,
        {"h": kinked()},
        {"h": table("convex_table", [0], gradients=[1], values=[0])},
    ),
    "no stationary row": (
        forall(v, h(v) >= -9),
        {"h": kinked()},
        {"h": table("convex_table", [0], gradients=[HAIR], values=[0])},
    ),
    "tangents": (minimises(u, h), {"h": kinked()}, {"h": kinked(1 - HAIR)}),
    "Lipschitz": (lipschitz(h, 1), {"h": kinked()}, {"h": kinked(1 + HAIR)}),
    "declared convex": (in_domain(u, r), {"r": kinked(2)}, {"r": kinked(2, least=-HAIR)}),
    "kinks": (smooth(h, 9), {"h": parabola()}, {"h": kinked()}),
    "a subgradient": (is_subgradient(2 * v, h, v), {"h": kinked(2)}, {"h": kinked(2 - HAIR)}),
    "nonexpansive": (nonexpansive(T), {"T": scaling(-1)}, {"T": scaling(-1 - HAIR)}),
    "its constant": (nonexpansive(T), {"T": scaling(0)}, {"T": scaling(0, least=-1 - HAIR)}),
    "a radius": (nonexpansive(T), {"T": scaling(1)}, {"T": scaling(1, radius=HAIR)}),
    "a negative radius": (nonexpansive(T), {"T": scaling(1)}, {"T": scaling(2, radius=-1)}),
    "reversed slopes": (monotone(T), {"T": scaling(0, 0)}, {"T": scaling(-1, 1, -1)}),
    "monotone": (monotone(T), {"T": scaling(0, 0)}, {"T": scaling(-HAIR, 0)}),
    "cocoercive": (cocoercive(T, 1), {"T": scaling(1, 0)}, {"T": scaling(1, 0, 1 + HAIR)}),
    "cocoercive, below": (cocoercive(T, 1), {"T": scaling(0, 0)}, {"T": scaling(0, -HAIR)}),
    "maximal monotone": (member(u, A(u)), {"A": scaling(0, 0)}, {"A": scaling(0, -HAIR)}),
    "an image": (member(v, A(v)), {"A": scaling(1, 0)}, {"A": scaling(1 - HAIR, 0)}),
    "its modulus": (monotone(A, 1), {"A": scaling(1, 1, 2)}, {"A": scaling(1, 1 - HAIR, 2)}),
    "a member": (
        member(v, K),
        {"K": table("polytope", [0, 1])},
        {"K": table("polytope", [0, 1 - HAIR])},
    ),
    "a diameter": (
        diameter(K) <= 1,
        {"K": table("polytope", [0, 1])},
        {"K": table("polytope", [0, 1, -HAIR])},
    ),
    "a minimiser on a set": (
        minimises(v, f, on=K),
        {"f": parabola(), "K": table("polytope", [1, 2])},
        {"f": parabola(), "K": table("polytope", [1, 2, 1 - HAIR])},
    ),
    "a minimiser of a sum": (
        minimises(v, f + h),
        {"f": parabola(), "h": table("convex_table", [1], gradients=[-1], values=[0])},
        {"f": parabola(), "h": table("convex_table", [1], gradients=[HAIR - 1], values=[0])},
    ),
}


@pytest.mark.parametrize("name", NEAR_MISSES)
def test_a_table_that_misses_its_class_by_a_hair_is_no_witness(name):
    given, inside, outside = NEAR_MISSES[name]
    assert status(NEVER, given, **inside) == "violated"
    assert status(NEVER, given, **outside) in {"inadmissible", "undecided"}


@pytest.mark.parametrize(
    "given",
    [
        quadratic(f),
        smooth(f, 9, norm=1) & lipschitz(f, 1, norm=1),
        forall(v, f(v) <= 9),
        f.hessian(u)[0, 0] >= 0,
        infimum(v, f(v) + norm(v - u)) == 0,
        forall(v, f(v) >= norm(v)),
        argmin(v, f(v)) == u,
    ],
    ids=str,
)
def test_what_no_row_decides_is_never_certified(given):
    rows = table(
        "smooth_table", [(0, 0), (1, 1)], gradients=[(0, 0), (1, 1)], values=[0, 1], greatest=1
    )
    assert status(NEVER, given, u=(0, 0), v=(1, 1), f=rows) in {"inadmissible", "undecided"}


def test_between_the_rows_nothing_is_known():
    half = Fraction(1, 2)
    for value in (f(u), norm(f.grad(u)), norm(prox(f, u)), norm(T(u)), norm(resolvent(A, u))):
        tables = {"f": parabola(), "T": scaling(1), "A": scaling(1, 0)}
        assert status(value < -1, u=0, **tables) == "violated"
        assert status(value < -1, u=half, **tables) == "undecided"
    assert status(norm(project(K, u)) < 0, u=(-1, -1), K=SQUARE) == "violated"
    assert status(norm(project(K, u)) < 0, u=(1, -1), K=SQUARE) == "undecided"


def test_a_choice_is_made_alike_wherever_the_point_is_the_same():
    twice = h.subgradient(u) == h.subgradient(u + 0 * v)
    assert status(twice, h=kinked()) == "holds"
    # The nearest row is the last, but an earlier one has a tangent there too.
    assert status(h.subgradient(u) == 0, u=1, h=kinked()) == "violated"
    late = table("convex_table", [-1, 0], gradients=[-1, 1], values=[1, 0])
    assert status(h.subgradient(u) == 7, h=late) == "undecided"
    tie = argmin(v, inner(u, v), on=K) == u
    assert status(tie, u=(1, 0), K=SQUARE) == "undecided"
    assert status(tie, u=(1, 1), K=SQUARE) == "violated"


def test_values_and_their_absence():
    assert status(diameter(K) == 5, u=(0, 0), K=SQUARE) == "holds"
    assert status(NEVER, diameter(K, 1) <= 5, u=(0, 0), K=SQUARE) == "undecided"
    assert status(prox(h, 4 * v, 3) == v, h=kinked()) == "holds"
    assert status(h(sqrt(2) * v) > Q(7, 5), h=kinked()) == "holds"
    for value in (f(v / norm(u)), norm(prox(f, u, -1)), norm(resolvent(A, u, 0))):
        assert status(value >= 0, f=parabola(), A=scaling(1, 0)) == "violated"
        witness = {"d": "1", "u": ["0"], "v": ["1"], "f": parabola(), "A": scaling(1, 0)}
        assert certify(claim(value >= 0).statement, witness).violation.outcome == "undefined"


@pytest.mark.parametrize(
    ("family", "least"), [("smooth_table", 0), ("smooth_table", -1), ("floored_table", -1)]
)
def test_the_function_behind_a_table_is_in_its_class(family, least):
    """It is computed by another route, in floats, from rows of a function inside the class."""
    generator = np.random.default_rng(1)
    points = generator.integers(-4, 5, (5, 2))
    columns = {"gradients": [[Fraction(int(x), 2) for x in row] for row in points]}
    columns["values"] = [Fraction(int(row @ row), 4) for row in points]
    stored = table(family, points.tolist(), **columns, least=least, greatest=1)
    floats = {key: np.array(one, float).reshape(5, -1) for key, one in columns.items()}

    def value(at):
        return heights(Tabulated("f", stored), {**floats, "points": points}, at)

    at, step = generator.normal(size=(2, 400, 2)) * [[[4]], [[1]]]
    curvature = (value(at + step) + value(at - step) - 2 * value(at)) / np.sum(step**2, axis=1)
    assert least - 1e-6 <= curvature.min() < curvature.max() <= 1 + 1e-6
    assert family == "smooth_table" or value(at).min() >= -1e-9
    for near in points + Fraction(1, 64):
        level = Fraction(value(np.array([near], float))[0])
        assert status(abs(f(u) - level) < Q(1, 10**9), u=near, f=stored) == "holds"


def test_beyond_its_table_a_run_may_do_anything():
    k, error = index("k"), sequence("e", d)
    x = recurrence("x", v, lambda t, x: x - f.grad(x) / 2)
    broken = recurrence("x", v, lambda t, x: x - f.grad(x) / (t - 9))

    def outcome(holds, tail="0"):
        witness = {"d": "1", "u": ["0"], "v": ["1"], "e": [["1"], [tail]], "f": parabola()}
        statement = claim(NEVER, given=forall(k, holds)).statement
        return certify_by_proof(statement, witness, (), None, prove).status

    assert outcome(norm(error[k]) <= norm(f.grad(x[k]))) == "violated"
    assert outcome(norm(error[k]) <= norm(f.grad(x[k])), tail="1/1000") == "undecided"
    assert outcome(norm(error[k]) <= norm(f.grad(broken[k]))) == "undecided"
    assert outcome(f(x[k]) == f(x[k + 1])) == "undecided"
