"""Expressions, claims and results display typeset."""

from xml.etree import ElementTree

from verify import *
from verify.results import ClaimResult

x, η = reals("x η")
stated = claim(x / η <= 1, given=η > 0, title="<b>Cost</b> in $")


def shown(value):
    markup = value._repr_html_().replace("<wbr>", "")
    return "".join(ElementTree.fromstring(markup).itertext()).replace("\u00a0", " ")


def test_expression():
    assert r"\frac{x}{\eta}" in (x / η)._repr_latex_()
    assert "<mfrac>" in (x / η)._repr_html_()


def test_a_claim_shows_its_hypotheses_and_its_title_as_text():
    assert shown(stated) == "<b>Cost</b> in $For all x,η∈ℝif η>0then xη≤1"
    assert stated._repr_latex_().replace(r"\$", "").count("$") == 2


def test_a_result_shows_its_verdict_and_witness():
    result = ClaimResult(
        id="ratio",
        verdict="refuted",
        as_expected=False,
        witness={"x": "1", "η": "1/2"},
        text=str(stated.statement),
        statement=stated.statement.to_json(),
    )
    assert shown(result).startswith("ratio: refuted")
    assert shown(result).endswith("fails at x=1;η=1/2")
