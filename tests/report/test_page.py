"""index.html, as a reader's browser shows it."""

import re
from dataclasses import replace

import pytest

from verify import *
from verify.kernel.certificate import Cite, Combine, Have, Term
from verify.kernel.checker import check as check_proof
from verify.kernel.logic import negate
from verify.kernel.rules import infer
from verify.kernel.storage import proof_to_json
from verify.language.operators.leaves import ONE
from verify.results import Run
from verify.results.records import LibraryFact


def text(page, selector):
    return " ".join(page.locator(selector).first.text_content().split())


def card(name):
    return f'[id="paper.{name}"]'


def visible_cards(page):
    return [a.get_attribute("id").split(".")[1] for a in page.locator("article:visible").all()]


@pytest.mark.slow
def test_the_first_screen_has_what_went_wrong_and_the_headline_results(visit):
    page = visit()
    for answer, count in {"proved": 1, "tested": 3, "false": 2, "open": 1}.items():
        assert text(page, f"#answer-{answer} .number") == str(count)
    assert "Of the false ones, 1 is recorded as an erratum. 2 not as expected" in text(
        page, ".outcome"
    )
    box = page.locator(".headlines").bounding_box()
    assert box["y"] + box["height"] < 800
    assert [" ".join(row.split()) for row in page.locator(".headlines li").all_inner_texts()] == [
        "✗ refuted Words 1 Repair proved: Words 0",
        "◐ conditional Words 3",
        "○✗– Words",
        "– not checked Words",
    ]
    assert text(page, "#regressions") == "1 regression since baseline.json. Words 6: Words"
    assert "paper.steps_3" in text(page, "#partial")
    assert "paper/broken.py:4" in text(page, ".import-failure")
    assert text(page, "#warnings") == "Warnings on 1 claim. See Words 6. paper/claims.py:9 Words"
    assert page.locator("#unexpected li").count() == 2
    assert "verify run --seed 7" in text(page, "#run")
    assert "mpmath 1.3.0" in text(page, "#run")


@pytest.mark.slow
def test_each_card_holds_its_evidence(visit):
    page = visit()
    expected = {
        "repair": [
            "H2y>0 not used by the proof",
            "The idea. Write the gap",
            "q(x)−x",
            "(x−1)2 a square",
            "hypothesis H1",
        ],
        "erratum": ["x=1/2", "Left side1/4", "Right side1/2", "at least1/4", "0.999 numerical"],
        "axiom": [
            "200 trials at 50 digits, 170 informative",
            "170 of the 200 were informative",
            "would have passed a bound 3 times tighter, but not one 5 times tighter",
            "a rougher search looked at 4,096 points",
            "A margin is the side that should be larger minus the other",
            "just above 0 to 3",
            "3⋅10−9",
            "−1012 to 250",
        ],
        "corollary": ["The proof assumes Words 2", "taken on trust: Words 2"],
        "steps": ["first breaks at Words 5", "Link 3 was not checked"],
        "steps_2": ["minus the right is x2−x", "2.5 numerical"],
        "hard": [
            "Undecided",
            "Internal error",
            "Warning: Words",
            "rests on what is false: Words 1",
        ],
    }
    for name, phrases in expected.items():
        for phrase in phrases:
            assert phrase in text(page, card(name))
    assert visible_cards(page)[:2] == ["erratum", "repair"]
    assert page.locator(f"{card('erratum')} svg .failing").count() == 1
    assert page.locator(f"{card('axiom')} svg .bar").count() == 10
    assert page.locator(".graph a").count() == 5
    assert text(page, f"{card('repair')} .definitions") == "q(a)≔a2"
    assert "UsesWords 2" in text(page, f"{card('corollary')} .relations")
    assert "Used byWords 3" in text(page, f"{card('axiom')} .relations")
    assert "Words" in text(page, ".not-checked")


@pytest.mark.slow
def test_a_name_with_two_meanings_is_defined_on_each_card(visit, sample_run):
    run, x = sample_run(), reals("x")
    other = claim(define("q", None, lambda a: a**4)(x) >= 0).statement.to_json()
    page = visit(replace(run, claims=(run.claims[1], replace(run.claims[2], statement=other))))
    assert text(page, f"{card('erratum')} .definitions") == "q(a)≔a2"
    assert text(page, f"{card('axiom')} .definitions") == "q(a)≔a4"


@pytest.mark.slow
def test_a_name_that_is_a_variable_elsewhere_is_defined_on_its_card(visit, sample_run):
    run, other = sample_run(), claim(reals("q") ** 2 >= 0).statement.to_json()
    page = visit(replace(run, claims=(run.claims[1], replace(run.claims[2], statement=other))))
    assert text(page, f"{card('erratum')} .definitions") == "q(a)≔a2"


@pytest.mark.slow
def test_filters_search_and_links(visit):
    page = visit()
    page.check("[value=refuted]")
    assert visible_cards(page) == ["erratum", "steps_2"]
    page.uncheck("[value=refuted]")
    page.check("[value=unexpected]")
    assert visible_cards(page) == ["steps_2", "hard"]
    page.click(f"{card('hard')} .alert a")
    assert page.url.endswith("index.html#paper.erratum")
    assert 0 <= page.locator(card("erratum")).bounding_box()["y"] < 200
    page.fill("[name=query]", "EXP(")
    assert visible_cards(page) == ["axiom"]
    targets = page.eval_on_selector_all("a", "links => links.map(a => a.getAttribute('href'))")
    assert all(page.locator(f'[id="{target[1:]}"]').count() == 1 for target in set(targets))


@pytest.mark.slow
def test_it_reads_without_scripts(visit):
    page = visit(java_script_enabled=False)
    assert len(visible_cards(page)) == 7
    assert not page.locator("#filters").is_visible()


@pytest.mark.slow
def test_long_formulas_wrap_on_a_phone(visit):
    page = visit(width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    overflow = "e => e.scrollWidth - e.clientWidth"
    assert page.eval_on_selector(f"{card('axiom')} .conclusions li", overflow) <= 0


def luminance(colour):
    parts = [float(part) for part in re.findall(r"[0-9.]+", colour)[:3]]
    shares = [part / (1 if colour.startswith("color") else 255) for part in parts]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_verdicts_are_legible_and_do_not_rely_on_colour(visit, scheme):
    page = visit(color_scheme=scheme)
    styles = "all => all.map(getComputedStyle).map(s => [s.color, s.backgroundColor])"
    pairs = page.eval_on_selector_all("body, .badge, .flag", styles)
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")
    marks = {badge.split()[0] for badge in page.locator("body > footer .badge").all_inner_texts()}
    assert len(marks) == 8


@pytest.mark.slow
def test_print_is_dark_on_white_with_no_controls(visit):
    page = visit(color_scheme="dark")
    page.emulate_media(media="print")
    assert not page.locator("#filters").is_visible()
    assert luminance(page.evaluate("getComputedStyle(document.body).color")) < 0.1


@pytest.mark.slow
def test_users_text_stays_text(visit, sample_run):
    words = '"></title></pre></math><img src=x onerror=alert(1)><script>alert(1)</script>&amp;'
    page = visit(sample_run("</mi><img/src=x>", words))
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    assert text(page, f"{card('repair')} h4") == f"{words} 0"
    assert "</mi><img/src=x>" in text(page, f"{card('repair')} .conclusions")


@pytest.mark.slow
def test_a_run_with_no_claims(visit):
    assert "0 claims checked" in text(visit(Run(claims=())), ".outcome")


@pytest.mark.slow
def test_a_proof_has_no_code_and_a_long_witness_is_whole(visit, sample_run):
    (proved, false, *_), (x, y), u = sample_run().claims, reals("x y"), vectors("u", 400)
    stated = claim(ceil(x) + y**2 >= x, ceil(x) + y**2 <= x + 1 + 2 * y**2)
    cite = Cite("ceil_bounds", (x.node,))
    steps = [
        Have(
            goal,
            (Combine((Term(ONE, (negate(goal),)), Term(ONE, (fact,)), Term(ONE, (), y.node))),),
        )
        for goal, fact in zip(stated.statement.conclusions, infer(cite).gives, strict=True)
    ]
    check_proof(stated.statement, (cite, *steps))
    proved = replace(
        proved,
        statement=stated.statement.to_json(),
        certificate=proof_to_json((cite, *steps)),
        library=(LibraryFact("ceil_bounds", "x <= ceil(x)", "the definition"),),
    )
    violation = replace(false.findings.violation, witness={"u": [f"{k}/401" for k in range(400)]})
    wrong = claim(total(u) <= 1).statement.to_json()
    false = replace(false, statement=wrong, findings=type(false.findings)(violation))
    page = visit(Run(claims=(proved, false)))
    proof = page.locator(f"{card('repair')} .proof")
    assert proof.locator("code").count() == 0
    assert proof.locator(".number").all_inner_texts() == ["(1)", "(2)"]
    assert "by the definition of the ceiling" in text(page, ".passage span.reason")
    assert "The definition of the ceiling: for all x∈ℝ; we have x≤⌈x⌉" in text(page, ".library")
    assert text(page, ".witness pre").endswith("398/401, 399/401]")
