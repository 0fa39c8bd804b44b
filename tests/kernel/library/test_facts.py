"""Each fact about vectors and functions survives a check that catches the errors planted in it."""

import operator
from dataclasses import replace

import numpy as np
import pytest

from verify import evaluate
from verify.kernel.library import LIBRARY, elementary
from verify.kernel.rules import defined
from verify.language.authoring.expressions import Expression
from verify.language.claims import Claim
from verify.language.statement import Statement
from verify.language.syntax.node import walk
from verify.refute.findings import Options
from verify.refute.search import search

FACTS = {name: fact.statement for name, fact in LIBRARY.items() if name not in elementary.FACTS}
# Shard 0 would add the directed attacks, which take most of the time.
BUDGET = Options(seed=0, trials=12, screen=256, shard=1)

# Planted changes that leave a fact true.
STILL_TRUE = {
    # For L = 0 the function is affine and the two sides are equal; no function has L < 0.
    "smooth_strongly_convex_interpolation": ["without L > 0", "loosened L > 0"],
}


@pytest.fixture(autouse=True)
def any_witness_will_do(monkeypatch):
    monkeypatch.setattr("verify.refute.search.shrink", lambda *_: None)
    monkeypatch.setattr("verify.refute.search.survey", lambda hunt, catch, findings: findings)


def fails_in_trials(statement):
    """Trials avoid a prox or a mirror step that has no value, so definedness is tried apart."""
    needs = tuple(need for part in statement.conclusions for need in defined(part))
    # No function that is drawn is known not to be a mirror map, so that has to be a hypothesis.
    if any(need.data == "mirror_map" and need not in statement.hypotheses for need in needs):
        return True
    parts = [statement, *([Statement(statement.hypotheses, needs)] if needs else [])]
    # Most planted errors fall to the screen, which spares them the trials.
    for budget in (replace(BUDGET, trials=0), BUDGET):
        for part in parts:
            findings = search(Claim(part), budget)
            if findings.violation:
                return True
            assert findings.trials == budget.trials and not findings.cause, (part, findings.cause)
    return False


def holds(proposition, point):
    """For each run of the batch. A bound variable is drawn like a free one."""
    if proposition.op == "true":
        return np.True_
    if proposition.op == "forall":
        _, condition, body = proposition.args
        return ~holds(condition, point) | holds(body, point)
    left, right = proposition.args
    at = {Expression(v): point[v] for v in proposition.free if v in point}
    gap = evaluate(Expression(left - right), at=at)
    return getattr(operator, proposition.op)(np.where(abs(gap) < 1e-9, 0, gap), 0) & ~np.isnan(gap)


def fails_in_floats(statement, runs=500):
    generator = np.random.default_rng(0)
    nodes = walk(*statement.hypotheses, *statement.conclusions)
    variables = [node for node in nodes if node.op == "variable"]
    for _ in range(8):
        sizes = {v: generator.integers(1, 4) for v in variables if v.domain == "dimension"}
        point = {
            v: generator.standard_normal((runs, *map(sizes.get, v.shape)))
            for v in variables
            if v not in sizes
        }
        met = np.all([np.ones(runs), *(holds(h, point) for h in statement.hypotheses)], axis=0)
        assert met.sum() >= 25
        if any((met & ~holds(part, point)).any() for part in statement.conclusions):
            return True
    return False


def check_of(statement):
    """Exact arithmetic has no value for a least-squares fit, so trials can never refute one."""
    fitted = any(node.op == "least_squares" for node in walk(*statement.conclusions))
    return fails_in_floats if fitted else fails_in_trials


@pytest.mark.slow
@pytest.mark.parametrize("name", FACTS)
def test_fact_holds(name):
    assert not check_of(FACTS[name])(FACTS[name])


@pytest.mark.slow
@pytest.mark.parametrize("name", FACTS)
def test_the_check_catches_planted_errors(name, unnoticed):
    expected = STILL_TRUE.get(name.removesuffix("_on_the_line"), [])
    assert unnoticed(FACTS[name], check_of(FACTS[name])) == expected
