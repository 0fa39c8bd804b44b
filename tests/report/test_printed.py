"""A paper's own formulas as MathML."""

from xml.etree import ElementTree

import pytest

from verify.report.printed import mathml

HOSTILE = [
    r"\text{<script>alert(1)</script>}",
    r"\text{&#x0003C;img src=x onerror=alert(1)&#x0003E;}",
    r"\href{javascript:alert(1)}{x}",
    r"\style{position:fixed}{x}\class{card}{y}\color{red\" onclick=\"alert(1)}z",
    r"\unicode{x0003C}b\unicode{x0003E}\unicode{x0D800}",
    r'\hspace{1" onclick="alert(1)}\rule{9999em}{9999em}',
    r"\frac{</code><script>",
    r"\def\a{\a\a}\a",
]


@pytest.mark.parametrize("latex", HOSTILE)
def test_the_source_stays_text(latex):
    for element in ElementTree.fromstring(mathml(latex)).iter():
        assert element.tag == "code" or element.tag.startswith("m")
        assert not {"href", "style", "onclick"} & element.attrib.keys()
        assert element.get("class", "latex") == "latex"
        assert "9999" not in str(element.attrib)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\label{a} x\in\mathbb R^d \nonumber", "x∈ℝd"),
        (r"\operatorname{\mathbb{E}}\mathbf{x}_1\mathcal{LK}", "𝔼𝐱1ℒ𝒦"),
        (r"a<b\text{if $\alpha_{\text{x}}$}", "a<bif\xa0αx"),
        (r"\unknown{x}", r"\unknownx"),
        (r"\left(x", r"\left(x"),
    ],
)
def test_what_is_shown(latex, text):
    assert "".join(ElementTree.fromstring(mathml(latex)).itertext()) == text


def test_rows_make_a_table():
    tree = ElementTree.fromstring(mathml(r"a&=b\\[2pt]&\le c", display=True))
    assert ["".join(row.itertext()) for row in tree.iter("mtr")] == ["a=b", "≤c"]
