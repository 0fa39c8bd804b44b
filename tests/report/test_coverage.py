"""The printed statements beside the checked ones, in a browser."""

from dataclasses import replace

import pytest

from verify.results.coverage import Coverage, InPrint, Passage, Piece, Unread

HOSTILE = "</noscript><script>console.log(1)</script><img src=x>"


@pytest.fixture
def run(sample_run):
    run = sample_run()
    formulas = (Piece(rf"\text{{{HOSTILE}}}", "inline"), Piece(r"\href{//x}{x}^2", "align", ("7",)))
    body = (Piece(HOSTILE), *formulas)

    def passage(heading, **fields):
        return Passage(
            key=heading, kind="lemma", heading=heading, title=HOSTILE, body=body, **fields
        )

    passages = (
        passage("Lemma 1", claims=("paper.repair", "paper.absent")),
        passage("Lemma 2"),
        passage("Lemma 3", not_checked=("paper.rest",)),
        *(passage(f"Remark {number}") for number in range(30)),
    )
    source = Coverage(
        file="a.tex", title=HOSTILE, passages=passages, problems=(Unread("a", HOSTILE),)
    )
    tied = replace(run.claims[0], printed=InPrint(key="Lemma 1", places=("a.tex:1",)))
    return replace(run, claims=(tied, *run.claims[1:]), manuscripts=(source,))


@pytest.mark.slow
def test_each_statement_stands_beside_its_claims(visit, run):
    page = visit(run)
    page.get_by_text("1 of 33 statements has a claim").first.click()
    cards = page.locator(".in-print .card")
    standings = [
        " ".join(text.split()) for text in cards.locator("summary > span").all_inner_texts()
    ]
    assert standings[:3] == ["✓ proved – not checked", "no claim", "– not checked"]
    printed, checked = (side.bounding_box() for side in cards.first.locator(".sides > div").all())
    assert printed["y"] == checked["y"]
    assert printed["x"] + printed["width"] < checked["x"]
    assert cards.first.locator(".checked .hypotheses li").count() == 2

    cards.nth(1).locator("summary").click()
    shown = cards.nth(1).locator(".as-printed")
    assert shown.text_content().count(HOSTILE[:19]) == 2
    assert shown.locator(".display").inner_text().endswith("(7)")
    assert shown.locator("math").count() == 2
    assert page.locator(".in-print :is(script, img, math [href])").count() == 0

    cards.first.locator(".checked a").click()
    assert page.locator(":target").get_attribute("id") == "paper.repair"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
