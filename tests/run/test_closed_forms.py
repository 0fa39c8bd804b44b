"""A witness at a closed form is pinned, stored, shown and replayed, and cannot be forged."""

from dataclasses import replace

import msgspec
import pytest

from verify import erratum, pi, positives, reals, sin, sqrt
from verify.language.claims import Claim
from verify.refute.explain.certification import certify
from verify.refute.findings import ClosedForm, Options
from verify.refute.search import search
from verify.report.script import witness_script
from verify.results import ClaimResult
from verify.results.files import to_json
from verify.run.replay import _recheck
from verify.run.summary import evidence
from verify.run.verdicts import Evidence, reconcile

x, y = reals("x y")
pinned = erratum(sin(x) * y > 0, given=[x > 0, x <= pi, y > 0], witness={x: pi, y: 2})


def recorded(claim: Claim) -> ClaimResult:
    statement = claim.statement
    blank = ClaimResult(
        id="a",
        verdict="tested",
        as_expected=True,
        text=str(statement),
        statement=statement.to_json(),
    )
    result = reconcile(blank, Evidence(findings=search(claim, Options(trials=0, screen=0))), {})
    return msgspec.json.decode(to_json(result), type=ClaimResult)


@pytest.fixture(scope="module")
def result():
    return recorded(pinned)


def test_it_is_stored_beside_the_rational_values_and_shown_with_them(result):
    assert (result.verdict, result.witness) == ("refuted", {"y": "2"})
    assert result.findings.violation.origin == "pinned"
    assert evidence(result) == "at y = 2, x = pi"
    assert "x = pi" in witness_script(result, result.findings.violation).replace("+pi", "pi")
    assert not _recheck(result, 0).problems


@pytest.mark.parametrize(
    "forms",
    [
        {"x": ClosedForm.of((pi / 2).node)},
        {"x": ClosedForm.of((2 * pi).node)},
        {"x": replace(ClosedForm.of(pi.node), text="pi/2")},
        {"x": ClosedForm("pi", [["no such operator", [], None]])},
        {"x": ClosedForm.of((pi + y - y).node)},
        {"x": ClosedForm.of(pi.node), "z": ClosedForm.of(pi.node)},
        {},
    ],
)
def test_replay_refuses_an_edited_one(result, forms):
    violation = replace(result.findings.violation, closed_forms=forms)
    forged = replace(result, findings=replace(result.findings, violation=violation))
    assert _recheck(forged, 0).problems


@pytest.mark.parametrize("value", [-sqrt(2), sqrt(2 - pi), 1 / sin(pi)])
def test_a_closed_form_must_be_defined_and_in_its_variable_s_domain(value):
    p = positives("p")
    statement = erratum(p + 0 > 1).statement
    assert certify(statement, {}, (), {"p": ClosedForm.of((sqrt(2) / 2).node)}).violation
    assert not certify(statement, {}, (), {"p": ClosedForm.of(value.node)}).violation
