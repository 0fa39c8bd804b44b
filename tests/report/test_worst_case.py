"""A witness's table in words, in rows and as a picture; a constant that was found; a repair."""

from dataclasses import replace

import pytest

from verify import *
from verify.language.unknown import statement_at
from verify.refute.explain.certification import certify
from verify.refute.findings import Findings, Formula, Repair
from verify.report import constants
from verify.report.drawing import draw
from verify.report.markdown import violations
from verify.report.sheets import Sheet
from verify.report.tables import Tabulated
from verify.report.worst_case import picture
from verify.results import ClaimResult, Run
from verify.results.records import Constant
from verify.run.summary import details

d, c = dimensions("d"), positives("c")
u, f = vectors("u", d), function("f", d)
ROWS = {"points": [["0"], ["1"]], "gradients": [["0"], ["1/3"]], "values": ["0", "1/6"]}
WITNESS = {"d": "1", "u": ["1"], "f": {"family": "smooth_table", "greatest": "1", **ROWS}}
FALSE = claim(f(u) <= norm(u) ** 2 / 7, given=smooth(f, 1)).statement
VIOLATION = certify(FALSE, WITNESS).violation


def record(statement, verdict, **fields):
    stated = {"text": statement.claimed_text, "statement": statement.to_json()}
    return ClaimResult(id="p.c", verdict=verdict, as_expected=False, **stated, **fields)


def test_every_output_explains_the_table_and_the_repair():
    mended = Formula.of((f(u) <= norm(u) ** 2 / 2).node)
    repair = Repair(mended, "1/7", Formula.of(rational(1, 2).node), None)
    findings = Findings(VIOLATION, repair=repair)
    result = record(FALSE, "refuted", witness=WITNESS, findings=findings)
    drawn = draw(Sheet((result,), ()))["p.c"]
    texts = "\n".join(details(result)), violations(Run(claims=(result,))), drawn.witness
    for text in (*texts, drawn.failure.text):
        assert "a function with curvature from 0 to 1 through 2 points" in text
    assert all("0.33333…" in text for text in texts)
    assert drawn.witness.count("<circle") == 2 and "A repair" in drawn.constant
    assert "proved instead: f(u) <= norm(u)^2/2." in drawn.failure.text
    assert "with 1/2 for the factor 1/7" in texts[0]


def test_the_repair_of_a_long_conclusion_shows_its_bound():
    far = sum((f(u + k * u) for k in range(9)), f(u))
    repair = Repair(Formula.of((far <= f(u) / 2).node), "1/7", Formula.of(rational(1, 2).node), 0)
    findings = Findings(VIOLATION, repair=repair)
    result = record(claim(far <= f(u) / 7).statement, "refuted", findings=findings)
    assert constants.repair(result).endswith("the kernel proves the bound 1/2*f(u)")


def test_a_constant_is_shown_with_the_witness_beside_it():
    question = claim(f(u) <= c * norm(u) ** 2, given=smooth(f, 1)).statement
    half = rational(1, 2).node
    constant = replace(Constant.asked(question, c.node), value=Formula.of(half), about=0.5)
    constant = replace(constant, fails_at="1/7", violation=VIOLATION)
    result = record(statement_at(question, c.node, half), "tested", constant=constant)
    shown = draw(Sheet((result,), ()))["p.c"].constant
    assert "Tested at" in shown and "The witness at 1/7" in shown and "<svg" in shown
    assert next(details(result)) == "tested: least c: 1/2 is tested, and 1/7 is refuted"


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize(
    ("family", "columns"),
    [("convex_table", ["gradients"]), ("operator_table", ["images"]), ("polytope", [])],
)
def test_a_picture_keeps_its_points_inside_its_frame(family, columns, size):
    points = [[str(row * (row - entry)) for entry in range(size)] for row in range(3)]
    stored = {"family": family, "points": points, **dict.fromkeys(columns, points)}
    stored |= {"values": ["0", "1", "9"]} if family == "convex_table" else {}
    drawn = picture(Tabulated("f", stored))
    assert all(46 <= x <= 388 and 14 <= y <= 236 for x, y in drawn.dots)
    assert len(set(drawn.dots)) == 3 and "M" in drawn.line + drawn.faint
    assert "nan" not in drawn.line + drawn.faint


def test_numbers_beyond_floats_get_no_picture():
    assert picture(Tabulated("K", {"family": "polytope", "points": [["1" + "0" * 400]]})) is None
