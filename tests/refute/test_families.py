"""Every formula and constant of every family, attacked as a claim about that family alone."""

import numpy as np
import pytest

from verify import *
from verify.language.authoring.expressions import build
from verify.refute.examine.exactly import Status, examine
from verify.refute.examine.in_floats import screen
from verify.refute.examine.state import SearchState
from verify.refute.families.catalogue import FAMILIES
from verify.refute.findings import Options
from verify.refute.lower.instance import Instance
from verify.refute.sample.cells import Cell
from verify.refute.sample.draws import draw
from verify.refute.sample.plan import Plan

d = dimensions("d")
c, s = reals("c"), positives("s")
x, y, g = vectors("x y g", d)
f, h, A, N = function("f", d), closed_convex("h", d), operator("A", d), any_norm(d)
finite = closed_convex("f", d, finite=True)


# What the families are known to lack. Every other case must be tried.
NO_INVERSE = {"linear", "huber", "log_cosh", "cosine"}
NO_PROX = {"hyperbolic_entropy", "p_norm", "cosh", "log_cosh"}
LIPSCHITZ = {"l1", "distance", "linear", "huber", "log_cosh"}


def failure(stated, **choice):
    """A certified violation among the draws that come closest; whether any draw was admissible."""
    statement = stated.statement
    instance = Instance(
        statement, {v: choice[v.name] for v in statement.variables if v.name in choice}
    )
    hunt, generator, tried = SearchState(stated, Options()), np.random.default_rng(0), False
    for size in () if instance.uncertified else (1, 3):
        cell = Cell(Plan(instance), dict.fromkeys(instance.dimensions, size), 0)
        genes = draw(cell, 600, generator, hunt.meter)
        seen = screen(cell, genes, hunt.meter, careful=True)
        closest = np.argsort(np.where(seen.admissible, seen.worst, np.nan))[:4]
        tried |= (examine(hunt, cell, genes[:, closest])[0] == Status.PASSED).any()
    return hunt.catch and hunt.catch.violation, tried


def holds(stated, **choice):
    """Whether it was tried at all. A violation fails the test."""
    violation, tried = failure(stated, **choice)
    assert violation is None
    return tried


def itself(proposition):
    """As a hypothesis a class becomes the family's constant; as a conclusion, its definition."""
    return claim(proposition, given=proposition)


@pytest.mark.parametrize("name", FAMILIES["differentiable"])
def test_a_function_has_its_gradient_and_constants(name):
    classes = [convex(f), quadratic(f), smooth(f, c), strongly_convex(f, c), lipschitz(f, c)]
    assert sum(holds(itself(one), f=name) for one in classes) >= 2
    assert holds(itself(minimises(x, f)), f=name)
    assert holds(itself(is_subgradient(g, f, x)), f=name) == (name != "cosine")
    inverts = claim(f.grad(build("inverse_gradient", f, g)) == g)
    assert holds(inverts, f=name) == (name not in NO_INVERSE)
    # The mean value theorem puts a difference quotient between the slopes along the segment.
    tiny = rational(1, 10**30) * y
    slopes = [2 * inner(f.grad(x + k * tiny), tiny) for k in (-1, 0, 1)]
    slack = (abs(slopes[0]) + abs(slopes[2])) / 1000
    moderate = [abs(y) <= 1, abs(x) <= 10]
    assert holds(
        claim(f(x + tiny) - f(x - tiny) <= maximum(*slopes) + slack, given=moderate), f=name
    )


@pytest.mark.parametrize("norm_name", FAMILIES["norm"])
@pytest.mark.parametrize("name", ["weighted_quadratic", "p_norm", "huber"])
def test_constants_carry_over_to_other_norms(name, norm_name):
    classes = [smooth(f, c, N), strongly_convex(f, c, N), lipschitz(f, c, N)]
    assert sum(holds(itself(one), f=name, N=norm_name) for one in classes) >= 1


@pytest.mark.parametrize("name", FAMILIES["closed_convex"])
def test_a_convex_function_has_its_prox_and_subgradients(name):
    p = prox(h, x, s)
    optimal = s * h(p) + norm(p - x) ** 2 / 2 <= s * h(y) + norm(y - x) ** 2 / 2
    assert holds(claim(optimal), h=name) == (name not in NO_PROX)
    assert holds(itself(minimises(x, h)), h=name)
    assert holds(itself(is_subgradient(g, h, x)), h=name)
    if name in FAMILIES["convex"]:
        assert holds(claim(is_subgradient(finite.subgradient(x), finite, x)), f=name)
        assert holds(itself(lipschitz(finite, c)), f=name) == (name in LIPSCHITZ)


@pytest.mark.parametrize("name", FAMILIES["operator"])
def test_an_operator_has_its_constants(name):
    assert holds(itself(monotone(A, c)), A=name)
    for norm_name in FAMILIES["norm"]:
        assert holds(itself(lipschitz(A, c, N)), A=name, N=norm_name)


@pytest.mark.parametrize("name", FAMILIES["norm"])
def test_a_norm_is_one_and_has_its_dual(name):
    assert holds(claim(N(x + y) <= N(x) + N(y), N(c * x) == abs(c) * N(x)), N=name)
    assert holds(claim(inner(x, y) <= N(x) * dual(N)(y)), N=name)
    assert failure(claim(inner(x, y) <= 0.999 * N(x) * dual(N)(y)), N=name)[0]


@pytest.mark.parametrize("name", ["huber", "log_cosh", "rotated_quadratic", "cosine"])
def test_the_check_finds_a_constant_that_is_slightly_wrong(name):
    assert failure(claim(smooth(f, 0.99 * c), given=smooth(f, c)), f=name)[0]
