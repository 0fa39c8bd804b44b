"""Beside a verdict, a run and a replay say only what a witness or a certificate shows."""

import time
from dataclasses import replace
from fractions import Fraction

import pytest

from verify import *
from verify.kernel.storage import proof_to_json
from verify.language.bounds import numeric_factor
from verify.language.claims import Claim
from verify.language.syntax.node import number
from verify.language.unknown import statement_at
from verify.prove.search import find_proof
from verify.refute.edges import Edge, Locator
from verify.refute.explain.certification import certify
from verify.refute.findings import Findings, Formula, Repair
from verify.results import ClaimResult
from verify.results.diagnosis import Diagnosis, Goal
from verify.results.records import Constant, StoredFamily
from verify.run import constants
from verify.run.engines import Attempt
from verify.run.hints import with_false_hints
from verify.run.replay import _recheck

(a, b, C), c, f = reals("a b C"), positives("c"), function("f")
LEVEL = forall(b, f(b) <= 0)
FALSE_WORD = family(f, define("line", None, lambda x: x), ensures=LEVEL)
ON_ITS_WORD = {"a": "1", "f": {"family": "line"}}


def problems(statement, **fields):
    stored = {"text": statement.claimed_text, "statement": statement.to_json()}
    fields["families"] = (StoredFamily.of(FALSE_WORD),) if f.node in statement.variables else ()
    record = ClaimResult(id="a", verdict="tested", as_expected=True, **stored, **fields)
    return " ".join(_recheck(record, 0).problems)


def violation(statement, witness):
    found = certify(statement, witness, [FALSE_WORD]).violation
    assert found
    return found


def answered(stated, best, value, fails_at=None, witness=()):
    question, unknown, value = stated.statement, stated.unknown, Fraction(value)
    constant = replace(Constant.asked(question, unknown), best=best, about=float(value))
    constant = replace(constant, value=Formula.of(number(value)))
    if fails_at:
        harder = statement_at(question, unknown, number(Fraction(fails_at)))
        constant = replace(constant, fails_at=fails_at, violation=violation(harder, dict(witness)))
    return problems(statement_at(question, unknown, number(value)), constant=constant)


def test_replay_checks_which_way_is_harder_and_the_unknown_s_domain():
    stated = claim(a <= c, given=a <= 1, find=c)
    assert not answered(stated, "least", 1)
    assert not answered(stated, "least", 1, "1/2", {"a": "1"})
    assert "do not enclose" in answered(stated, "greatest", 1)
    assert "do not enclose" in answered(stated, "greatest", "1/4", "1/2", {"a": "1"})
    assert "do not enclose" in answered(claim(c <= a**2, find=c), "greatest", 0)
    assert "do not enclose" in answered(claim(c <= a**2, find=c), "greatest", 0, "1", {"a": "0"})


def test_replay_orders_the_two_values_exactly():
    """The form leaves the direction open, and the float of 1/3 is below the harder value."""
    stated, harder = claim(1 <= C * a, given=a == 3, find=C), str(Fraction("0." + "3" * 30))
    assert not answered(stated, "least", "1/3", harder, {"a": "3"})
    assert "do not enclose" in answered(stated, "greatest", "1/3", harder, {"a": "3"})
    assert "do not enclose" in answered(stated, "greatest", "1/4", "1/4", {"a": "3"})


GAPPED = claim((C >= 5) | (sqrt(1 - C) <= rational(1, 2)), find=C)
TRUSTING = claim(f(a) <= C, given=LEVEL, find=C, families=FALSE_WORD)


def found(stated, edge, witness, fails):
    """With a search that fails just once where `fails` holds, and a prover that never succeeds."""

    class Scripted(Locator):
        def violation_at(self, value, _):
            if not fails(value.data):
                return None
            return violation(statement_at(stated.statement, stated.unknown, value), witness)

        def by_search(self, start=None):
            return None

    deadline = time.monotonic() + 60
    locator = Scripted(stated, stated.unknown, 1, deadline, None)
    asked = Constant.asked(stated.statement, stated.unknown)
    finder = constants._Finder(stated, locator, edge, asked, deadline)
    return finder.attempt(lambda *_: Attempt()).constant


@pytest.mark.parametrize(
    ("stated", "value", "witness"), [(GAPPED, 5, {}), (TRUSTING, 1, ON_ITS_WORD)]
)
def test_only_a_plain_refutation_bounds_the_best_value(stated, value, witness):
    """The first claim holds at 3/4 and the second at 0, although both fail just below the value."""
    constant = found(stated, Edge(value, 1e-5), witness, lambda at: at < value)
    assert (constant.about, constant.fails_at) == (value, None)
    harder = str(value - Fraction(1, 2))
    assert "no witness shows" in answered(stated, "least", value, harder, witness)


def test_a_value_is_never_as_hard_as_one_that_is_refuted():
    """The simple number beside the edge is refuted on the way, and later attacks miss."""
    stated, first = claim(a <= c, given=a <= rational(50002, 10**5), find=c), iter([True])
    constant = found(stated, Edge(0.50002, 2e-5), {"a": "25001/50000"}, lambda _: next(first, 0))
    assert Fraction(1, 2) <= Fraction(constant.fails_at) < constant.about


def test_a_positive_unknown_gets_no_other_value():
    stated = claim(c <= a**2, find=c)
    locator = Locator(stated, stated.unknown, -1, None, None)
    assert min(x.value for x in constants.candidates(locator, Edge(0.01, 0.005))) > 0


def test_replay_refuses_a_hint_that_is_false_only_on_its_author_s_word():
    statement, goal = claim(f(a) <= 1, given=LEVEL).statement, Goal("false")
    goal = replace(goal, hint=Formula.of((f(a) <= 0).node))
    goal = replace(goal, violation=violation(goal.as_claim(statement), ON_ITS_WORD))
    assert "hint 1 is stored as false" in problems(statement, diagnosis=Diagnosis((goal,)))


def test_replay_refuses_a_witness_in_the_diagnosis_of_a_conclusion():
    statement = claim(a**2 >= 0).statement
    goal = Goal("false", Formula.of((a >= 0).node))
    goal = replace(goal, violation=violation(goal.as_claim(statement), {"a": "-1"}))
    assert not problems(statement, diagnosis=Diagnosis(hints=(goal,)))
    assert "conclusion false" in problems(statement, diagnosis=Diagnosis(conclusions=(goal,)))


def test_a_hint_is_not_false_where_a_mean_of_its_claim_is_infinite():
    def status(conclusion, hint):
        diagnosis = Diagnosis((Goal("open", Formula.of(hint.node)),))
        attacked = with_false_hints(diagnosis, claim(conclusion), time.monotonic() + 60)
        return attacked.hints[0].status

    assert status(expectation(exp(a * b**2), b, gaussian(1)) >= 0, 2 * a < 1) == "open"
    assert status(expectation(a * b**2, b, gaussian(1)) >= a, 2 * a < 1) == "false"


def test_a_repair_s_factor_cannot_hide_behind_a_name():
    statement = claim(a <= 2 * b, given=[a >= 0, a <= 4 * b]).statement
    broken = violation(statement, {"a": "4", "b": "1"})

    def repaired(value):
        conclusion = numeric_factor(statement, 0).at(value.node)
        proof = find_proof(Claim(replace(statement, conclusions=(conclusion,))))
        certificate = proof_to_json(proof)
        repair = Repair(Formula.of(conclusion), "2", Formula.of(value.node), certificate)
        return problems(statement, findings=Findings(broken, repair=repair))

    assert not repaired(rational(4, 1))
    assert "does not stand" in repaired(named("3", rational(4, 1)))
