"""A display is cut into the links that a reader sees in it."""

import pytest

from verify.language.reading.displays import split_display

CASES = {
    r"a &= b \nonumber \\ &\quad + c \\ &\overset{(a)}{\le} d. \label{x}": "a eq b+c; b+c le d",
    r"a = {} & b \\ & - c \\ \leq {} & d": "a eq b-c; b-c le d",
    r"& a \\ &= b \times \\ & \quad c": r"a eq b\timesc",
    r"a &= b \\ c &= d": "a eq b; c eq d",
    r"a &= b \\ -c &= d": "a eq b; -c eq d",
    r"a &\le b && \text{by } x \le y \\ &< c \tag{since $c > 0$}": "a le b; b lt c",
    r"a &= \left( b \right. \\ &\left. + c \right)": r"a eq \left(b\right.\left.+c\right)",
    r"\lefteqn{a + b} \\ & = & c": "a+b eq c",
    r"\begin{split} a &= b \\ &\ge c \end{split}": "a eq b; b ge c",
    r"\Pr[X \ge t] \le \sum_{i=1}^n p_i": r"\Pr[X\get] le \sum_{i=1}^np_i",
    r"a \vcentcolon= b": "",
    r"a := b = c \in S": "b eq c",
    r"a \stackrel{\text{def}}{=} b": "",
    r"a \le b, \qquad c \le d \quad \text{and} \quad e = f": "a le b; c le d; e eq f",
    r"a \le b \quad \forall t \ge 0": "a le b",
    r"\forall t \ge 0, \quad a \le b": "a le b",
    r"a = b, \quad i = 1, \dots, n": "a eq b",
    r"a = b \iff c = d": "a eq b; c eq d",
    r"\text{Regret}_T \le a <x,y>": r"\text{Regret}_T le a<x,y>",
    r"a &= b \\ \intertext{so that} &= c": "a eq b; b eq c",
    r"a &= (b \\ &= c \\ &= d": "a eq (b; (b eq c; c eq d",
    r"\left\{ \begin{aligned} a &= b \\ c &= d \end{aligned} \right.": "a eq b; c eq d",
}


def links(text):
    display = split_display(text)
    assert len(display.text) == len(text)
    return display, [link for line in display.lines for link in line.links]


@pytest.mark.parametrize("text", CASES)
def test_links(text):
    display, found = links(text)
    sides = ([display.text[a:b].replace(" ", "") for a, b in (k.left, k.right)] for k in found)
    written = (
        f"{left} {k.relation} {right}" for k, (left, right) in zip(found, sides, strict=True)
    )
    assert "; ".join(written) == CASES[text]
    assert not any(link.problem for link in found)


@pytest.mark.parametrize(
    "text", [r"a \approx b", r"a \overset{d}{=} b", r"a = b \\ -c = d", r"a \\ b = c"]
)
def test_what_could_mean_two_things_has_a_problem(text):
    assert any(link.problem for link in links(text)[1])
