"""The numeric engine finds admissible points for each fact about vectors and functions, and no
violation."""

import pytest

from verify.kernel.library import functions, vectors
from verify.language.claims import Claim
from verify.numeric.findings import Options
from verify.numeric.search import search

FACTS = vectors.FACTS | functions.FACTS
# Shard 0 would add the directed attacks, which take most of the time.
BUDGET = Options(seed=0, trials=12, screen=256, shard=1)


@pytest.mark.parametrize("name", FACTS)
def test_fact_survives_its_trials(name):
    findings = search(Claim(FACTS[name].statement), BUDGET)
    assert findings.violation is None
    assert findings.trials > 0, findings.cause


@pytest.mark.parametrize("name", ["sum_over_coordinates", "smooth_convex_interpolation"])
def test_the_budget_is_enough_to_notice_a_missing_hypothesis(name):
    statement = FACTS[name].statement
    weakened = type(statement)(statement.hypotheses[1:], statement.conclusions)
    assert search(Claim(weakened), BUDGET).outcome == "refuted"
