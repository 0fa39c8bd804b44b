"""`verify read`, and `read_latex` on the claim file that it writes."""

import json
from pathlib import Path

import pytest

from verify import *

PAPER = r"""
\documentclass{article}
\title{On <script>}
\input{macros}
\begin{document}
\begin{lem}[Polarisation]\label{lem:a} For $u, v \in \R^n$,
  \begin{equation}\label{eq:a} 4\ip{u}{v} = \norm{u+v}^2 - \norm{u-v}^2 \end{equation}
\end{lem}
\begin{lem}\label{lem:b} For "k", \[ f(x^{k+1}) \le f(x^k) - \norm{\nabla f(x^k)}^2 \] \end{lem}
\begin{proof}
\begin{align}
  \norm{x^{k+1}}^2 &= \norm{x^k - \eta g}^2 \nonumber \\
  &= \norm{x^k}^2 + 2\eta\ip{x^k}{g}
     + \eta^2\norm{g}^2 \label{eq:b} \\
  &\le \mystery{x} \nonumber
\end{align}
\end{proof}
\begin{lem} Nothing is displayed. \end{lem}
\begin{align} a + a &= 2a \label{eq:c} \\ \label{eq:d} b &= b + 1 \end{align}
\[ \frac{a}{b \]
\[ (a + b)^2 \] which is \[ = a^2 + 2ab + b^2 \]
\end{document}
"""
MACROS = r"""
\newtheorem{lem}{Lemma}
\def\R{\mathbb{R}}
\newcommand{\norm}[1]{\left\|#1\right\|}
\newcommand{\ip}[2]{\langle #1, #2 \rangle}
"""


@pytest.fixture
def paper(project):
    project.write("macros.tex", MACROS)
    return project.write("paper.tex", PAPER.lstrip())


def test_statements_and_links_are_listed_in_order(project, paper):
    assert project.verify("read paper.tex --json") == 0
    found = json.loads(project.out)
    assert [(s["kind"], s["label"], s["file"], s["line"]) for s in found["statements"]] == [
        ("lemma", "lem:a", "paper.tex", 5),
        ("lemma", "lem:b", "paper.tex", 8),
        ("lemma", None, "paper.tex", 17),
    ]
    assert [(link["label"], link["line"], link["status"]) for link in found["links"]] == [
        ("eq:a", 6, "proved"),
        (None, 8, "needs_context"),
        ("eq:b", 11, "needs_context"),
        ("eq:b", 12, "suspect"),
        ("eq:b", 14, "unread"),
        ("eq:c", 18, "proved"),
        ("eq:d", 18, "needs_context"),
        (None, 19, "unread"),
        (None, 20, "proved"),
    ]
    assert "paper.tex:12: warning: suspect: on the" in project.err
    assert "paper.tex:14: note: unread: At `\\mystery`" in project.err


def test_the_claim_file_runs_and_refutes_nothing_until_a_claim_is_stated(project, paper):
    assert project.verify("read paper.tex --out identities/mine") == 0
    assert project.verify("run") == 0
    assert project.verdicts() == {"mine.lemma_1": "proved"}
    assert len(project.results()["not_checked"]) == 2

    claims = Path("identities/mine/claims.py")
    edited = claims.read_text("utf-8").replace("# lemma_2 = claim", "stated = claim")
    claims.write_text(edited, "utf-8")
    assert project.verify("run") == 1
    assert project.verdicts()["mine.stated"] == "refuted"
    assert project.verify("read paper.tex --out identities/mine") == 0
    assert claims.read_text("utf-8") == edited
    assert claims.with_suffix(".py.new").exists()


def test_bad_input_is_refused_and_a_runs_report_is_kept(project, paper):
    assert project.verify("read missing.tex") == 2
    project.write("reports/results.json", "{}")
    assert project.verify("read paper.tex --out reports") == 2
    assert not Path("reports/index.html").exists()


def test_a_label_gives_its_display_or_an_error_at_its_place(paper):
    a, b = reals("a b")
    u, v = vectors("u v", dimensions("n"))
    source = read_latex(paper)
    assert source["eq:c"].node is (a + a == 2 * a).node
    assert source["eq:d"].node is (b == b + 1).node
    assert source["lem:a"].node is source["eq:a"].node
    assert source.tex(r"\ip{u}{v}").node is inner(u, v).node
    for key, says in [
        ("eq:b", r"paper.tex:11: (.|\n)*is not declared|paper.tex:14: (.|\n)*mystery"),
        ("eq:aa", "Did you mean eq:a"),
        (("lem:b", 2), "Lemma 2 has 1 display"),
    ]:
        with pytest.raises(StatementError, match=says):
            source[key]
