"""A link is proved, suspected with the change that mends it, or left to its context."""

import math

import pytest

from verify.language.inference import Written, infer
from verify.run.proofreading import judging
from verify.run.proofreading.specimens import Margins

EXPANSION = (
    r"\|x_t - \eta g_t\|^2",
    r"\|x_t\|^2 - 2\eta \langle g_t, x_t \rangle + \eta^2 \|g_t\|^2",
)
TELESCOPE = r"\sum_{t=0}^{T-1} (a_t - a_{t+1})", "a_0 - a_T"
MEAN = r"\mathbb{E}\|X + Y\|^2", r"2\mathbb{E}\|X\|^2 + 2\mathbb{E}\|Y\|^2"


def judge(left, relation, right):
    written = Written(left, relation, right)
    return judging.judge(written, infer(written, {})[1], math.inf)


@pytest.mark.parametrize(
    ("sides", "relation", "right", "wrong"),
    [
        (EXPANSION, "eq", r"- 2\eta", r"+ 2\eta"),
        (EXPANSION, "eq", r"2\eta \l", r"\eta \l"),
        (EXPANSION, "eq", r"2\eta \l", r"2 \l"),
        (EXPANSION, "eq", r"\eta^2", r"\eta"),
        (EXPANSION, "eq", r"\|g_t\|", r"\|g_{t+1}\|"),
        (EXPANSION, "le", r"- 2\eta", r"- 3\eta"),
        (TELESCOPE, "eq", "a_T", "a_{T-1}"),
        (MEAN, "le", r"+ 2\mathbb", r"+ \mathbb"),
        ((r"\langle u, v \rangle", r"\|u\| \|v\|"), "le", r"\|v\|", r"\|v\|^2"),
        ((r"\frac{a}{2} + \frac{a}{3}", r"\frac{5a}{6}"), "eq", "6", "5"),
    ],
)
def test_a_planted_slip_is_suspected_and_its_change_is_proved(sides, relation, right, wrong):
    assert judge(sides[0], relation, sides[1]).status == "proved"
    found = judge(sides[0], relation, sides[1].replace(right, wrong))
    assert found.status == "suspect"
    sign = {"eq": " = ", "le": r" \le "}[relation]
    left, mended = found.corrected.split(sign)
    assert judge(left, relation, mended).status == "proved"


def test_a_reversed_inequality_is_suspected():
    found = judge(r"\|u + v\|^2", "ge", r"2\|u\|^2 + 2\|v\|^2")
    assert (found.status, found.suggestion) == ("suspect", "reverse the inequality")


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        ("f(x_{t+1})", "le", "f(x_t)"),
        (r"\|x_{t+1}\|^2", "le", r"\|x_t\|^2 + \eta^2 G^2"),
        (r"\|x_{t+1} - x_t\|", "le", r"\eta G"),
        (r"\frac{1}{\eta}(a - \|y\|^2)", "le", r"\frac{1}{\eta}(a - \|x\|^2)"),
        (r"(1 - \eta)(1 + \eta)", "ge", r"1 - \eta"),
        (r"\|u + v\|^2", "eq", r"\|u\|^2 + \|v\|^2"),
        (r"f(a)", "ge", r"\min\{f(1), f(-1)\}"),
        (r"x_{t+1}", "eq", r"x_t - \eta g_t"),
        (r"\mathbb{E}[XY]", "eq", r"\mathbb{E}[X] \mathbb{E}[Y]"),
        (r"\|g\|^2", "le", "0"),
        (r"2 \langle g, x_t \rangle", "le", r"\|x_t\|^2 - \|x_{t+1}\|^2 + \|g\|^2"),
        (r"\sum_{i_1=1}^n a_{i_1}", "eq", "n a_{i_1}"),
        (r"\sum_{i'=1}^n a_{i'}", "eq", "n a_{i'}"),
        (r"\sum_{\hat{i}=1}^n D(x, \hat i)", "eq", r"n D(x, \hat i)"),
        (r"\sum_{\ell=1}^n a^{(\ell)}", "eq", r"n a^{(\ell)}"),
        (r"\sum_{i=1}^n a_{\mathrm{i}}^*", "eq", r"n a_i^*"),
        (r"\sum_{i=1}^n \|x\|_{A_i}", "eq", r"n \|x\|_{A_i}"),
        (r"\sum_{t=1}^n \nabla_t f(x)", "eq", r"n \nabla_t f(x)"),
        (r"\sum_{t=1}^n \mathbb{E}_t X", "eq", r"n \mathbb{E}_t X"),
        (r"\sum_{k=1}^n I_k", "eq", r"n I_k"),
        (r"\sum_{k=1}^n \mathbf{1}_k", "eq", r"n \mathbf{1}_k"),
        (r"\sum_{i=1}^n \mathbf{x_i}", "eq", r"n \mathbf{x_i}"),
        (r"a (\eta_{t+1} + \eta_t)", "le", r"2 a \eta_t"),
        (r"\Pr[X \ge t]", "le", r"\exp(-t^2 / 2)"),
        (r"\mathbb{E} e^{\lambda X}", "le", r"e^{\lambda^2 / 2}"),
        (r"\Pr[|b| > p]", "le", r"\sum_{r \in [p]} \Pr[b_r > p]"),
        (r"\log(-a^2 - 1)", "eq", "a"),
    ],
)
def test_a_step_that_uses_a_hypothesis_is_neither_proved_nor_suspected(left, relation, right):
    assert judge(left, relation, right).status == "needs_context"


@pytest.mark.parametrize(
    ("left", "relation", "right", "note"),
    [
        ("2ab", "le", r"\epsilon a^2 + b^2 / \epsilon", "ϵ are positive"),
        (
            r"\mathbb{E} \langle x, g \rangle",
            "eq",
            r"\langle x, \mathbb{E} g \rangle",
            "x is not random",
        ),
    ],
)
def test_what_a_link_lacks_is_named(left, relation, right, note):
    found = judge(left, relation, right)
    assert found.status == "needs_context"
    assert note in found.note


def test_floats_decide_nothing(monkeypatch):
    monkeypatch.setattr(judging, "margins", lambda *_: Margins.unknown())
    assert judge("(a + b)^2", "eq", "a^2 + b^2").status == "needs_context"
    monkeypatch.undo()
    monkeypatch.setattr(judging._Reading, "is_false", lambda *_: False)
    assert judge("(a + b)^2", "eq", "a^2 + ab + b^2").status == "needs_context"
