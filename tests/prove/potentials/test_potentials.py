"""Potentials are found with no hints, and none is found for a claim that is false."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

from verify import *
from verify.kernel.checker import check as kernel_check
from verify.kernel.context import Context
from verify.prove.potentials.coordinates import Coordinates
from verify.prove.potentials.forms import Reader
from verify.prove.search import _Search, search

RATES = runpy.run_path(str(Path(__file__).with_name("rates.py")))
# One of each kind, to keep the tests quick.
WITH_A_FALSE_NEIGHBOUR = ["slope", "strong_value", "best_slope", "subgradient", "mann", "halpern"]
OTHERS = [
    "within_a_radius",
    "summed",
    "strong_exponential",
    "strong_long_step",
    "secant",
    "by_equations",
    "inexact",
    "ball_safe",
    "projected",
    "douglas_rachford",
    "resolvents_strong",
    "accelerated_resolvents",
    "optimistic",
    "relative",
]
SLOW = ["nesterov", "nesterov_strong", "fista", "either_end"]


@pytest.fixture
def alone(monkeypatch):
    """Search with no other method for the conclusion, which would only take time."""
    establish = _Search.establish

    def only_by_potential(self, proposition, branch=None):
        if proposition in self.claim.statement.conclusions:
            return self.by_potential(proposition, self.branch)
        return establish(self, proposition, branch)

    monkeypatch.setattr(_Search, "establish", only_by_potential)


@pytest.mark.parametrize(
    "name",
    [*WITH_A_FALSE_NEIGHBOUR, *OTHERS, *(pytest.param(n, marks=pytest.mark.slow) for n in SLOW)],
)
def test_a_rate_is_proved_by_a_potential(name):
    outcome = search(RATES[name])
    assert not kernel_check(RATES[name].statement, outcome.proof).vacuous
    # A proof by cases has one for each.
    assert (outcome.potential is None) == (name == "either_end")


@pytest.mark.parametrize("name", [*WITH_A_FALSE_NEIGHBOUR, "only_late", "ball_cycles"])
def test_a_false_rate_has_none(name, alone):
    assert search(RATES[f"false_{name}"]).proof is None


def test_the_potential_is_the_textbook_one():
    assert str(search(RATES["projected"]).potential) == (
        "2*k*(f(x[k]) - f(x*)) + L*norm(x[k] - x*)^2 <= L*norm(x_0 - x*)^2"
    )


def test_a_common_factor_that_grows_with_the_counter_is_kept():
    x, T, n = RATES["anchored"], RATES["T"], RATES["n"]
    late = claim(
        norm(x[n] - T(x[n])) ** 2 <= 4 * RATES["far"] / (n + 1) ** 2,
        given=[n >= 1, *RATES["FIXED"]],
    )
    assert "k + 1]" not in str(search(late).potential)


def test_with_too_little_effort_it_gives_up_quietly(alone):
    outcome = search(replace(RATES["nesterov"], effort=0.01))
    assert (outcome.proof, outcome.stopped) == (None, "")


PAPER = """
d, n, L = dimensions("d"), index("n"), positives("L")
f, (a, b) = function("f", d), vectors("a b", d)
w = gradient_descent(f, step=1 / L, start=a, name="w")
given = [n >= 1, convex(f), smooth(f, L), minimises(b, f)]
rate = claim(f(w[n]) - f(b) <= L * norm(a - b) ** 2 / (2 * n), given=given)
"""


@pytest.mark.slow
def test_it_is_stored_shown_and_replayed(project):
    project.claims(PAPER)
    project.verify("run --trials 5 --screen 50")
    run = project.results()
    (record,) = run["claims"]
    assert record["potential"]["text"].startswith("2*k*(f(w[k]) - f(b))")
    assert "The potential is" in Path("reports/index.html").read_text(encoding="utf-8")
    assert project.verify("replay reports/results.json") == 0

    record["potential"]["terms"].pop()
    project.write("edited.json", json.dumps(run))
    assert project.verify("replay edited.json") != 0
    assert "its potential is not one" in project.out + project.err


@pytest.mark.slow
def test_a_potential_has_the_objective_that_only_the_steps_mention():
    d, (n, k) = dimensions("d"), index("n k")
    (f, ψ), x, best = function("f ψ", d), sequence("x", d), vectors("x*", d)
    model = define("m", d, lambda u: inner(f.grad(x[k]), u) + bregman(ψ)(u, x[k]))
    steps = forall(k, minimises(x[k + 1], model))
    given = [n >= 2, convex(f), convex(ψ), relatively_smooth(f, 1, ψ), minimises(best, f), steps]
    short = bregman(ψ)(x[k], x[k + 1]) <= 2 * bregman(ψ)(best, x[0]) / (n * (n - 1))
    rate = claim(exists(k < n, short), given=given)
    assert not kernel_check(rate.statement, search(rate).proof).vacuous


def test_a_gradient_is_one_vector_though_its_point_divides_by_roots():
    d, (μ, L), k = dimensions("d"), positives("μ L"), index("k")
    f, (x, y), ρ = function("f", d), vectors("x y", d), 1 - sqrt(μ / L)
    slope = f.grad(x + ρ**2 / (2 - ρ) / (1 + ρ) * (x - y))
    statement = claim(inner(slope, slope) >= k).statement
    (square, counter), context = statement.conclusions[0].args, Context(statement.variables)
    reader = Reader(context.algebra, Coordinates(context, counter, []))
    (atom,), (key,) = reader.vector(square.args[0]), reader.form(context.algebra.form(square))
    assert key.pair == (atom, atom)
