"""A tight bound is never refuted, and falls once it is 2% too good."""

import runpy
from pathlib import Path

import pytest

from verify import *
from verify.refute.attacks.worst_cases import try_worst_cases
from verify.refute.examine.state import SearchState
from verify.refute.explain.certification import certify_by_proof
from verify.refute.findings import Options
from verify.refute.search import search
from verify.refute.worst import sweep
from verify.run.obligations import prove

globals().update(runpy.run_path(str(Path(__file__).with_name("tight.py"))))
SHORT = rational(49, 50)


def attacked(stated):
    state = SearchState(stated, Options(), prove)
    try_worst_cases(state)
    return state


def witness_against(stated):
    violation = attacked(stated).catch.violation
    assert violation.outcome == "refuted"
    return violation.witness


@pytest.mark.parametrize("name", TIGHT)
def test_a_bound_that_is_too_good_falls_and_its_witness_spares_the_tight_one(name):
    false, true = TIGHT[name](SHORT), TIGHT[name](rational(1))
    witness = witness_against(false)
    assert certify_by_proof(false.statement, witness, (), None, prove).status == "violated"
    assert certify_by_proof(true.statement, witness, (), None, prove).status == "holds"


@pytest.mark.parametrize("name", [name for name in TIGHT if name != "every_horizon"])
def test_a_tight_bound_stands(name, monkeypatch):
    monkeypatch.setattr(sweep, "_MOST_MOVES", 4)
    assert attacked(TIGHT[name](rational(1))).catch is None


def test_a_failure_from_a_late_horizon_has_a_witness_on_a_line():
    x = gradient_descent(f, step=1 / L, start=start)
    late = claim(gap(x[n]) <= 6 * L * R2 / (n + 1) ** 2, given=CONVEX)
    witness = witness_against(late)
    assert (witness["n"], witness["d"]) == ("32", "1")


def test_a_bound_with_room_is_spared_the_long_horizons():
    x = gradient_descent(f, step=1, start=start)
    roomy = claim(gap(x[n]) <= R2 / (n + 1), given=[convex(f), smooth(f, 1), minimises(best, f)])
    state = attacked(roomy)
    assert state.catch is None and state.meter.spent < 1e6


def heavy_ball(earlier):
    return recurrence("x p", [start, earlier], lambda t, x, p: [x - g(x) / 9 + 4 * (x - p) / 9, x])[
        0
    ]


STIFF = [strongly_convex(f, 1), smooth(f, 25), minimises(best, f)]


def test_heavy_ball_has_a_cycle_and_so_no_limit():
    violation = attacked(claim(converges(k, heavy_ball(u)[k], best), given=STIFF)).catch.violation
    assert violation.obligation.covers_conclusion and len(violation.witness["f"]["points"]) == 4


def test_from_rest_heavy_ball_is_drawn_into_its_cycle():
    bound = 10**9 * rational(19, 20) ** n * R2
    witness = witness_against(claim(sq(heavy_ball(start)[n] - best) <= bound, given=STIFF))
    assert witness["n"] == "1024" and len(witness["f"]["points"]) < 20


@pytest.mark.parametrize(
    "given", [[smooth(f, 1), lipschitz(f, 1)], [smooth(f, 1, norm=1)], [quadratic(f)]], ids=str
)
def test_a_class_with_no_table_is_refused_at_once(given):
    state = attacked(claim(f(u) <= f(v), given=given))
    assert state.catch is None and state.meter.spent < 1e4


def test_the_whole_search_finds_a_table_and_remembers_it():
    stated = TIGHT["subgradients"](SHORT)
    found = search(stated, Options(trials=2), prove).violation
    assert found.witness["h"]["family"] == "convex_table"
    again = search(stated, Options(trials=2, remembered=(found.witness,)), prove).violation
    assert (again.origin, again.witness) == ("remembered", found.witness)
