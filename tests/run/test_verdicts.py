"""How what the engines say becomes a verdict."""

import pytest

from verify import *
from verify.refute.findings import Findings, Violation
from verify.run.catalogue import Catalogue, Place
from verify.run.engines import Attempt, Checked
from verify.run.verdicts import Evidence, reconcile

x = reals("x")
POINT = {"x": "1"}
PASSED = Findings(trials=200, admissible_point=POINT)
STARVED = Findings(trials=3, cause="only 3 of 200 trials were admissible")


def violated(outcome="refuted"):
    return Findings(Violation(outcome, POINT, 0, "x <= 0"), trials=200)


def proof(*cited, vacuous=False):
    return Attempt(Checked({"steps": []}, vacuous, tuple(c.statement for c in cited)))


def settle(*claims_and_evidence):
    """The result of the last claim. The claims are named a, b, c and so on."""
    catalogue, results = Catalogue(), {}
    for id, (stated, *evidence) in zip("abcd", claims_and_evidence, strict=False):
        catalogue.add([(id, stated, Place())])
        results[id] = reconcile(catalogue.entries[id].record, Evidence(*evidence), results)
    return results[id]


@pytest.mark.parametrize(
    ("attempt", "findings", "verdict", "as_claim", "as_erratum"),
    [
        (proof(), PASSED, "proved", True, False),
        (proof(), STARVED, "proved", True, False),
        (Attempt(), PASSED, "tested", True, False),
        (Attempt(), violated(), "refuted", False, True),
        (Attempt(), violated("rejected"), "rejected", False, True),
        (Attempt(), violated("undefined"), "undefined", False, True),
        (proof(vacuous=True), Findings(), "vacuous", False, False),
        (Attempt(), STARVED, "inconclusive", False, False),
        (Attempt(), Findings(), "inconclusive", False, False),
    ],
)
def test_each_verdict(attempt, findings, verdict, as_claim, as_erratum):
    for state, expected in ((claim, as_claim), (erratum, as_erratum)):
        result = settle((state(x <= 0), attempt, findings))
        assert (result.verdict, result.as_expected, result.errors) == (verdict, expected, ())
        assert (result.witness is not None) == as_erratum
        assert bool(result.cause) == (verdict == "inconclusive")


@pytest.mark.parametrize(
    ("attempt", "findings"),
    [
        (proof(), violated()),
        (proof(), violated("undefined")),
        (proof(vacuous=True), violated()),
        (proof(vacuous=True), PASSED),
    ],
)
def test_engines_that_contradict_each_other_decide_nothing(attempt, findings):
    for state in (claim, erratum):
        result = settle((state(x <= 0), attempt, findings))
        assert (result.verdict, result.as_expected, result.witness) == ("inconclusive", False, None)
        assert "The kernel proved" in result.errors[0]


def test_a_crash_keeps_the_other_engines_verdict_but_is_never_expected():
    result = settle((claim(x <= 0), Attempt(), PASSED, ("The proof search crashed",)))
    assert (result.verdict, result.as_expected) == ("tested", False)


def test_a_proof_without_an_admissible_point_carries_a_warning():
    assert "No point was found" in settle((claim(x <= 0), proof(), STARVED)).warnings[0]
    assert settle((claim(x <= 0), proof(), PASSED)).warnings == ()


def test_an_undecided_closed_claim_is_not_called_tested():
    closed = claim(sin(1) ** 2 + cos(1) ** 2 == 1)
    assert settle((closed, Attempt(), PASSED)).verdict == "inconclusive"


def test_a_proof_is_as_good_as_all_that_it_cites():
    base = axiom(x >= 0)
    middle = claim(x >= -1, by=base)
    top = claim(x >= -2, by=middle)
    above = [(middle, proof(base), PASSED), (top, proof(middle), PASSED)]

    result = settle((base, Attempt(), PASSED), *above)
    assert (result.verdict, result.uses) == ("conditional", ("b",))
    assert (result.unproved, result.axioms) == (("b", "a"), ("a",))
    assert settle((base, proof(), PASSED), *above).verdict == "proved"
    assert settle((base, Attempt(), violated()), *above).depends_on_refuted == ("a",)


def test_citing_a_false_claim_does_not_hide_a_refutation():
    false = erratum(x <= 0)
    result = settle(
        (false, Attempt(), violated()), (claim(2 * x <= 0, by=false), proof(false), violated())
    )
    assert (result.verdict, result.errors, result.depends_on_refuted) == ("refuted", (), ("a",))


def test_a_claim_that_its_proof_does_not_use_is_no_dependency():
    false = erratum(x <= 0)
    user = claim(x**2 >= 0, by=false)
    first = (false, Attempt(), violated())
    assert settle(first, (user, proof(), PASSED)).depends_on_refuted == ()
    assert settle(first, (user, Attempt(), PASSED)).depends_on_refuted == ("a",)


def test_a_contradiction_with_an_unproved_claim_is_not_vacuity():
    base = claim(x >= 0)
    user = claim(x >= 5, given=x < 0, by=base)
    result = settle((base, Attempt(), PASSED), (user, proof(base, vacuous=True), Findings()))
    assert result.verdict == "inconclusive"


def test_a_proof_cannot_assume_its_own_statement():
    circular = claim(x >= 0)
    result = settle((circular, proof(circular), PASSED))
    assert (result.verdict, result.certificate, result.as_expected) == ("tested", None, False)


def test_a_witness_that_rests_on_an_authors_family_says_so():
    findings = Findings(Violation("refuted", POINT, 0, "x <= 0", trusted=("parabola",)))
    (warning,) = settle((erratum(x <= 0), Attempt(), findings)).warnings
    assert "parabola" in warning
