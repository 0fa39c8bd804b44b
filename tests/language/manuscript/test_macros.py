"""A formula reads as TeX would print it, or says why not."""

import random

import pytest

from verify.language.errors import StatementError

PAIRED = r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}"
LETTERS = r"\expandafter\def\csname c#1\endcsname{\mathcal{#1}}"

EXPANSIONS = [
    (r"\newcommand{\ip}[2]{\langle #1,#2\rangle}", r"\ip ab", r"\langle a,b\rangle"),
    (r"\newcommand*\n[2][2]{\|#2\|_#1}", r"\n{x}+\n [1] {y}", r"\|x\|_2+\|y\|_1"),
    (r"\newcommand\x{a}\renewcommand\x{b}\providecommand\x{c}", r"\x", "b"),
    (r"\newcommand\x{a}\newcommand\x{b}", r"\x", "a"),
    (r"\providecommand\log{L}\providecommand\norm{N}", r"\log\norm", r"\log N"),
    (r"\def\p(#1,#2){#2-#1}", r"\p(a,{b,c})", "b,c-a"),
    (r"\def\<#1>{\langle#1\rangle}", r"\<x,y>", r"\langle x,y\rangle"),
    (r"\def\a{x}\let\b=\a\def\a{y}", r"\a\b", "yx"),
    (r"\let\old\phi\let\phi\varphi\let\varphi\old", r"\phi\varphi", r"\varphi\phi"),
    (r"\def\a{x}\edef\b{\a\noexpand\a}\def\a{y}", r"\b", "xy"),
    (r"\let\oldvec\vec\renewcommand\vec[1]{\oldvec{\mathbf#1}}", r"\vec x", r"\vec{\mathbf x}"),
    (r"\DeclareMathOperator*{\argmin}{arg\,min}", r"\argmin_x", r"\operatorname{arg\,min}_x"),
    (PAIRED, r"\abs{x}\abs*{y}", r"\lvert x\rvert\left\lvert y\right\rvert"),
    (PAIRED, r"\abs[\big]{x}", r"\big\lvert x\big\rvert"),
    (
        PAIRED + r"\makeatletter\let\old\abs\def\abs{\@ifstar{\old}{\old*}}\makeatother",
        r"\abs{x}\abs*{y}",
        r"\left\lvert x\right\rvert\lvert y\rvert",
    ),
    (
        r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1\delimsize|#2}",
        r"\ip*ab",
        r"\left(a\middle|b\right)",
    ),
    (r"\DeclarePairedDelimiterXPP\E[1]{E}{[}{]}{_t}{#1}", r"\E{x}", "E[x]_t"),
    (
        r"\NewDocumentCommand\f{s o m O{#3}}{\IfBooleanT{#1}{-}\IfValueTF{#2}{#2}{f}(#3,#4)}",
        r"\f{x}+\f*[g]{y}[z]",
        "f(x,x)+-g(y,z)",
    ),
    (r"\NewDocumentCommand\E{e{_} d()}{E\IfValueT{#1}{_{#1}}[#2]}", r"\E_t(f(x))", "E_{t}[f(x)]"),
    (r"\newcommand\R{\ensuremath{\mathbb R}\xspace}", r"\R^d", r"\mathbb R^d"),
    (r"\newcommand\R{\ensuremath{r}}", r"\text{in \R}", r"\text{in $r$}"),
    (r"\def\R{\ifmmode m\else t\fi}", r"\R\text{\R$\R$}", r"m\text{t$m$}"),
    (r"\def\s{a+b}", r"\frac\s2+\hat\s+x^\s", r"\frac{a+b}2+\hat{a+b}+x^a+b"),
    (
        r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
        rf"\def\one#1{{{LETTERS}}}\each ABC\each",
        r"\cA\cC\cD",
        r"\mathcal{A}\mathcal{C}\cD",
    ),
    (rf"\def\do#1{{{LETTERS}}}\docsvlist{{A, B}}", r"\cB", r"\mathcal{B}"),
    (
        rf"\def\one#1{{{LETTERS}}}\makeatletter\@tfor\x:=AB\do{{\expandafter\one\x}}",
        r"\cB",
        r"\mathcal{B}",
    ),
    (
        r"\foreach\x in {A,...,Z}{\expandafter\xdef\csname b\x\endcsname{\noexpand\mathbf{\x}}}",
        r"\bQ",
        r"\mathbf{Q}",
    ),
    (
        r"\newcounter{c}\loop\stepcounter{c}\expandafter\edef\csname v\alph{c}\endcsname{\alph{c}}"
        r"\ifnum\value{c}<26 \repeat",
        r"\va\vz",
        "az",
    ),
    (r"\newif\iflong\longtrue", r"\iflong a\iffalse b\fi\else c\fi", "a"),
    (r"\def\v{2}", r"\ifnum\v>1 a\else b\fi\ifcase\v x\or y\or z\else w\fi", "az"),
    (r"\newtoggle{t}\toggletrue{t}", r"\iftoggle{t}{a}{b}\ifdefined\no c\else d\fi", "ad"),
    (r"\newcommand\e[1][]{\ifthenelse{\equal{#1}{}}{E}{E_#1}}", r"\e\e[t]", "EE_t"),
    (r"\newcommand\e[1]{\if\relax\detokenize{#1}\relax E\else F\fi}", r"\e{}\e{\x}", "EF"),
    (r"\def\x{a}\AtBeginDocument{\def\x{b}}\def\x{c}", r"\x", "b"),
    (r"\def\x{a}", r"{\def\x{b}\x}\x{\gdef\x{c}}\x", "{b}a{}c"),
    (r"\def\part{\partial}\def\({\left(}\def\){\right)}", r"\part\(x\)", r"\partial\left(x\right)"),
    (r"\newenvironment{m}{\begin{bmatrix}}{\end{bmatrix}}", r"\begin{m}a\end{m}", None),
    (r"\usepackage{physics}", r"\norm*{x}\qty(y)", r"\left\lVert x\right\rVert(y)"),
    (r"\usepackage{physics}", r"\sin[2](x)\pdv{f}{x}", r"\sin^{2}(x)\frac{\partial f}{\partial x}"),
    ("", r"\norm{x}\bm{y}\textcolor{red}{z}", r"\norm{x}\boldsymbol{y}{z}"),
    ("", r"\resizebox{\hsize}{!}{$a\le b$}", r"a\le b"),
    ("", "a % b\n  + 5\\% \\iff c", r"a + 5\% \iff c"),
    ("", "\\begin{bmatrix}a\\relax\n\n\\end{bmatrix}", None),
    (r"\newglossaryentry{s}{name={\ensuremath{\sigma}}}", r"\gls{s}", r"\sigma"),
]


@pytest.mark.parametrize(("preamble", "written", "expanded"), EXPANSIONS)
def test_expansion(read, preamble, written, expanded):
    paper = read(rf"\[{written}\]", preamble)
    assert [(f.text, f.problem) for f in paper.formulas] == [
        (expanded or r"\begin{bmatrix}a\end{bmatrix}", "")
    ]
    assert paper.problems == ()


@pytest.mark.parametrize(
    ("preamble", "written", "problem"),
    [
        (r"\def\a{x\a}", r"\a", "without end"),
        (r"\def\a#1{\a{#1#1}}", r"\a x", "without end"),
        (r"\def\a#1{#1#1}", r"\a\a", "without end"),
        (r"\def\a{\csname\a}", r"\a", "too deeply"),
        (r"\def\n#1{|#1|}", r"\n{x", "no closing }"),
        (r"\def\n#1{|#1|}", r"1+\n", "argument is missing"),
        (r"\def\p(#1){#1}", r"\p x", "does not match"),
        ("", r"\frac{a}{b", "no closing }"),
        ("", "a}", "closes nothing"),
        ("", "{a", "not closed"),
        ("", r"\ifdim\hsize>1pt a\else b\fi", "only TeX can decide"),
        (r"\ifwide\def\c{2}\else\def\c{3}\fi", r"\c", "only TeX can decide"),
        (r"\def\x{2}\ifthenelse{\isodd{\page}}{\def\x{3}}{}", r"\x", "only TeX can decide"),
        (r"\def\x{2}\patchcmd{\x}{2}{3}{}{}", r"\x", r"changed by \patchcmd"),
        (r"\NewDocumentCommand\x{v}{#1}", r"\x|a|", "cannot be read"),
    ],
)
@pytest.mark.parametrize("around", ["$%s$", r"\begin{align}%s\end{align}"])
def test_a_bad_formula_has_a_problem_and_the_next_is_read(read, preamble, written, problem, around):
    bad, good = read(f"{around % written}\n\nThen $\\ok$.", preamble + r"\def\ok{y}").formulas
    assert problem in bad.problem
    assert (str(bad.place), good.text, good.problem) == ("main.tex:3", "y", "")


def test_a_redefinition_holds_from_its_place_to_the_end_of_its_environment(read):
    body = r"$\x$ \begin{proof}\renewcommand\x{b}$\x$\end{proof} $\x$ \def\x{c} $\x$"
    paper = read(body, r"\newcommand\x{a}")
    assert [formula.text for formula in paper.formulas] == list("abac")
    assert paper.expand(r"\x^2") == "c^2"
    with pytest.raises(StatementError, match="not closed"):
        paper.expand(r"{\x")


def test_what_a_style_defines_with_typesetting_code_is_left_in_the_text(read):
    style = r"\def\a{\b@x}\def\b@x{x}\def\big@a{\@tempdima 3pt}\let\c\big@a\def\section{\@start}"
    paper = read(r"\section{One}$\a\c$", r"\usepackage{own}", {"own.sty": style})
    assert [(f.text, f.section) for f in paper.formulas] == [(r"x\big@a", 1)]


def test_a_style_takes_options(read):
    style = r"\def\x{a}\DeclareOption{b}{\def\x{b}}\DeclareOption{c}{\def\x{c}}\ProcessOptions"
    assert read(r"$\x$", r"\usepackage[b]{own}", {"own.sty": style}).formulas[0].text == "b"


def test_any_mixture_of_commands_is_read_without_a_crash(read):
    words = (
        r"\def \let \x \x \y #1 # { { } } $ $$ \[ \] [ ] \begin \end {align} {lemma} {proof} \if "
        r"\ifx \ifnum \else \fi \csname \endcsname \expandafter \newcommand \label \tag \\ 1 a * "
        r"\newtheorem \newenvironment \section \ref \input \text \frac \edef \item \verb \ifcase "
        r"\NewDocumentCommand \foreach \setcounter \value \the \title \ifthenelse \resizebox % \' "
        r"\begin{lemma} \end{lemma} \begin{restatable} \begin{subequations} \DeclareOption \unless"
    )
    chance = random.Random(0)
    for _ in range(30):
        paper = read(" ".join(chance.choices(words.split(), k=40)))
        assert all(formula.place.line >= 3 for formula in paper.formulas)
