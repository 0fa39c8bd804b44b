"""A true bound has a certificate, and one that is too good has a counterexample."""

from itertools import permutations

import numpy as np
import pytest

from verify import *
from verify.kernel.context import Context
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.programme.combination import SQUARES, programmes
from verify.prove.programme.solving import Certificate, WorstCase, solve

m, L = dimensions("m"), positives("L")
STEPS = 2
start = vectors("x", m)
slopes = vectors("g0 g1 g2", m)
# The value at the iterate that has this gradient.
f = function("f", m)


def interpolation(here, there, inner, curvature):
    """Nonnegative for all pairs exactly if a smooth convex function passes through the points."""
    (x, g, u), (y, h, v) = here, there
    return u - v - inner(h, x - y) - inner(g - h, g - h) / (2 * curvature)


def run(start, slopes, values, curvature):
    """Each iterate with its gradient and value, and then a minimiser at 0 with the value 0."""
    points = [start]
    for slope in slopes[:-1]:
        points.append(points[-1] - slope / curvature)
    return [*zip(points, slopes, values, strict=True), (0 * start, 0 * start, 0)]


def programme(share):
    """For the claim that gradient descent ends within this share of its tight bound."""
    branch = Branch(Context(()))
    for pair in permutations(run(start, slopes, [f(g) for g in slopes], L), 2):
        branch.learn((interpolation(*pair, inner, L) >= 0).node)
    denial = f(slopes[-1]) > share * L * norm(start) ** 2 / (4 * STEPS + 2)
    return next(programmes(branch.fork(denial.node), Budget(1000), SQUARES[1:]))


def test_the_tight_bound_has_a_certificate_and_no_worst_case():
    assert isinstance(solve(programme(rational(1))), Certificate)
    assert WorstCase(programme(rational(1))).values == {}


def test_a_bound_that_is_too_good_has_a_function_that_breaks_it():
    worst = solve(programme(rational(49, 50)))
    (gram,) = worst.grams()
    # L scales away, so each element of the basis is read with L = 1.
    sizes, directions = np.linalg.eigh(gram.matrix)
    rows = directions * np.sqrt(sizes)
    found = {
        next(v for v in element.free if v.shape): row
        for element, row in zip(gram.basis, rows, strict=True)
    }
    x = found[start.node]
    heights = [worst.value(f(g).node) for g in slopes]
    table = run(x, [found[g.node] for g in slopes], heights, 1)
    assert min(interpolation(*pair, np.dot, 1) for pair in permutations(table, 2)) > 0
    assert 0.98 < heights[-1] / (x @ x / (4 * STEPS + 2)) < 1
    assert worst.value((L * norm(start) ** 2).node) == pytest.approx(x @ x)
    assert worst.value(f(start).node) is None
