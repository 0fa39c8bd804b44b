"""A report of many claims and two papers: finding a claim, coming back to it, and copying it."""

import random
from dataclasses import replace

import pytest
from markupsafe import Markup

from verify import *
from verify.report.page import _packed
from verify.results import Run, SourceFile
from verify.results.records import About

pytestmark = pytest.mark.slow


@pytest.fixture
def long_run(sample_run):
    repair, erratum_, *_, link, _ = (run := sample_run()).claims
    γ, u = positives("γ"), vectors("u", 30)
    wrong = claim(log(3 / γ) * γ**2 <= sqrt(norm(u, 1) + 1)).statement
    point = {"γ": str(5 * 10**20), "u": [f"{k}/7" for k in range(100, 130)]}
    violation = replace(erratum_.findings.violation, witness=point, part=str(wrong.conclusions[0]))
    false = replace(
        erratum_,
        statement=wrong.to_json(),
        text=str(wrong),
        witness=point,
        findings=type(erratum_.findings)(violation),
    )
    claims = [
        replace(repair, id="notes.one", paper="notes", file="notes/a.py", title="On Lemma 5"),
        *(replace(repair, id=f"paper.lemma_{k}", title=f"Lemma {k}") for k in range(50, 82)),
        replace(false, id="paper.four", title="Lemma 4", repair=None),
        replace(false, id="paper.five", title="Lemma 5", rests_on=("paper.four",), note="50% off."),
        replace(repair, title="Lemma 5, repaired", rests_on=("paper.lemma_50",)),
        replace(link, as_expected=True),
    ]
    about = About("Early Stopping", "Vaškevičius and Kanade", ("paper.five",))
    files = (SourceFile("paper/claims.py", "paper", "", about),)
    return Run(claims=tuple(claims), files=files, chains=run.chains)


def titles(page):
    return page.locator("article:visible h4").all_inner_texts()


def top(page, id):
    return page.locator(f'[id="{id}"]').bounding_box()["y"]


def test_search_ranks_titles_and_knows_the_paper(visit, long_run):
    page = visit(long_run)
    assert page.locator(".headlines h2").all_inner_texts() == ["Early Stopping", "notes"]
    assert page.locator("math").count() == 0
    page.keyboard.press("Tab")
    page.keyboard.type("lemma 5")
    assert titles(page)[:3] == ["Lemma 5", "Lemma 5, repaired", "On Lemma 5"]
    assert "Lemma 51" not in titles(page)
    assert page.locator("#filters .count").all_inner_texts() == ["2", "1"]
    page.keyboard.press("Enter")
    assert page.locator('[id="paper.five"] .witness').is_visible()
    page.fill("[name=query]", "vaskevicius stopping")
    assert page.inner_text("#found output") == "36 of 37 claims"
    page.click("[type=reset]")
    page.wait_for_selector("#found", state="hidden")
    assert titles(page)[:2] == ["Lemma 50", "Lemma 51"]


def test_a_reload_and_back_keep_the_filter_and_the_place(visit, long_run):
    page = visit(long_run)
    page.check("[value=refuted]")
    refuted = ["Lemma 4", "Lemma 5", "Words 5"]  # The last is a link of a closed chain.
    assert titles(page) == refuted
    page.click('[id="paper.five"] summary')
    page.evaluate("scrollBy(0, 90)")
    before = top(page, "paper.five")
    page.reload()
    page.evaluate("document.fonts.ready")
    assert page.url.endswith("?verdict=refuted#paper.five")
    assert (titles(page), top(page, "paper.five")) == (refuted, pytest.approx(before, abs=2))
    page.click('[id="paper.five"] .relations a[href="#paper.repair"]')
    assert not page.is_checked("[value=refuted]")
    assert 0 < top(page, "paper.repair") < 100
    page.go_back()
    page.wait_for_selector("#found")
    assert page.is_checked("[value=refuted]")
    assert titles(page) == refuted
    assert page.locator('[id="paper.five"] .witness').is_visible()


def test_a_link_opens_its_card_and_print_opens_all(visit, long_run):
    page = visit(long_run, "#paper.steps_2")
    page.evaluate("document.fonts.ready")
    assert 0 < top(page, "paper.steps_2") < 100
    assert page.locator('[id="paper.steps_2"] .witness').is_visible()
    arrow = page.locator('.arrow[data-from="paper.four"]')
    assert arrow.get_attribute("data-to") == "paper.five"
    assert page.text_content('[data-box="paper.four"]').split()[-2:] == ["Lemma", "4"]
    page.hover('[data-box="paper.four"]')
    assert page.locator(".arrow:not(.faint)").count() == 1
    assert page.locator("[data-packed], .sum").count() == 0
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator(".sum:visible").count() == 34
    assert page.locator("[data-packed]").count() == 0
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".sum:visible").count() == 0

    generator = random.Random(0)
    noise = "".join(chr(generator.randrange(0x80, 0x800)) for _ in range(40_000))
    markup = Markup(noise + "".join(f"<mi>{k % 97}𝔼</mi>" * (k % 40) for k in range(900)))
    data = _packed(markup, False).split('"')[3]
    assert page.evaluate("data => inflate(data)", str(data)) == markup


def test_copying(visit, long_run):
    page = visit(long_run, "#paper.five", permissions=["clipboard-read", "clipboard-write"])
    card = page.locator('[id="paper.five"]')
    fonts = page.evaluate("document.fonts.ready.then(f => [...f].map(x => [x.family, x.status]))")
    assert ["Lemma Math", "loaded"] in fonts
    assert "129/7" in card.locator(".witness").text_content()

    def copied(button):
        card.get_by_text(button).click()
        return page.evaluate("navigator.clipboard.readText()")

    text, latex = copied("Copy as text"), copied("Copy as LaTeX")
    assert text.startswith("Lemma 5 (in Early Stopping) is false.")
    for phrase in ("log(3/γ)", "γ = (5*10^20)", "128/7, 129/7]", "50% off.", "verdict: proved"):
        assert phrase in text
    assert text.endswith("folder that holds paper/: verify run -k paper.erratum --seed 7")
    for phrase in (r"\frac{3}{\gamma}", "129/7", r"50\% off.", "-{}-seed"):
        assert phrase in latex
    card.locator(".conclusions").select_text()
    page.keyboard.press("Control+C")
    assert page.evaluate("navigator.clipboard.readText()") == "log(3/γ) γ^2 ≤ sqrt(‖u‖_1 + 1)"


def test_a_very_long_report_packs_each_card_whole(visit, long_run, monkeypatch, tmp_path):
    monkeypatch.setattr("verify.report.page._MOST_IN_PLAIN_TEXT", 35)
    page = visit(long_run, "#paper.repair")
    assert 'class="conclusions"' not in (tmp_path / "index.html").read_text(encoding="utf-8")
    assert page.locator('[id="paper.repair"] .sum').is_visible()


def test_a_closed_card_reads_without_scripts(visit, long_run):
    page = visit(long_run, java_script_enabled=False)
    page.click('[id="paper.five"] summary')
    assert page.locator('[id="paper.five"] .witness math').first.is_visible()
