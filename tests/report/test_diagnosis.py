"""The card of a claim that is not proved says why."""

from dataclasses import replace

from verify import reals
from verify.refute.findings import Formula, Violation
from verify.results.diagnosis import Diagnosis, Goal


def test_a_card_tells_of_each_hint_the_induction_and_the_budget(visit, sample_run):
    name = "<b>x"
    x, run = reals(name), sample_run(name)
    violation = Violation("refuted", {name: "1/2"}, 0, "", left="1/4", right="1/2")
    hints = (
        Goal("proved", Formula.of((x**2 >= 0).node)),
        Goal("false", Formula.of((x**2 >= x).node), violation=violation),
        Goal("open", Formula.of((1 / x > 0).node), Formula.of((x != 0).node)),
    )
    diagnosis = Diagnosis(hints, (Goal("open", failed_part="step", out_of_budget=True),), 70)
    claims = (replace(c, diagnosis=diagnosis) if c.id == "paper.hard" else c for c in run.claims)
    page = visit(replace(run, claims=tuple(claims)), "#paper.hard", width=400)
    section = page.locator('[id="paper.hard"] .diagnosis')
    section.wait_for()
    assert section.locator("dt").all_inner_texts() == [
        "Hint 1",
        "Hint 2",
        "Hint 3",
        "The conclusion",
    ]
    proved, false, undefined, conclusion = section.locator("dd").all_inner_texts()
    assert "was proved" in proved and "not shown to be defined" in undefined
    assert "is false" in false and "Certified in" in false
    assert "".join(section.locator(".ranges").inner_text().split()).endswith("=1/2")
    assert "the step of its induction was not proved" in conclusion
    assert "The budget ran out" in section.inner_text()
    assert section.locator("b").count() == 0
    assert page.locator(".diagnosis").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
