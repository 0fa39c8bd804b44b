"""The page of `verify read`, in a browser."""

from pathlib import Path

PAPER = r"""\documentclass{article}\title{A <b>bold</b> title}\newtheorem{lemma}{Lemma}
\begin{document}\begin{lemma}[<img src=x>] \[ (a+b)^2 = a^2 + ab + b^2 \]
\[ a + a = 2a \le \text{<script>alert(1)</script>} \] \end{lemma}\end{document}"""


def test_suspects_come_first_and_the_sources_text_stays_text(project, browser):
    project.write("paper.tex", PAPER)
    assert project.verify("read paper.tex") == 0
    page = browser.new_page(offline=True)
    page.goto(Path("reading/index.html").resolve().as_uri())
    cards = page.locator("article")
    statuses = [card.get_attribute("data-status") for card in cards.all()]
    assert statuses[:3] == ["suspect", "suspect", "proved"]
    assert "2 ab" in cards.first.inner_text()
    cards.first.get_by_text("Read as").click()
    assert cards.first.locator("details math").first.is_visible()
    assert page.locator("b, img, script").count() == 0
    assert "<img src=x>" in page.locator("#statements").inner_text()
    page.close()
