"""Statements, proofs and displays, with their places and printed numbers."""

import pytest

THEOREMS = (
    r"\newtheorem{thm}{Theorem}[section]\newtheorem{lem}[thm]{Lemma}\newtheorem*{rem}{Remark}"
)


def env(name, body="", after=""):
    return rf"\begin{{{name}}}{after}{body}\end{{{name}}}"


def headings(paper):
    return [statement.heading for statement in paper.statements]


def numbers(paper):
    return {label.name: label.number for formula in paper.formulas for label in formula.labels}


def test_a_statement_has_its_title_label_place_and_body(read):
    body = (
        "\\section{A}\n\\begin{lem}[H\\\"older's $\\alpha$ {\\cite[p.~2]{h}}]\n"
        "\\begin{enumerate}\\item\\label{item} By~\\eqref{e}, % no\n\\emph{all} $x$\\end{enumerate}"
        "have\\begin{equation}\\label{e}x=1\\end{equation}\\label{l}\\label{too}\\end{lem}"
    )
    (lemma,) = read(body, THEOREMS).statements
    assert (lemma.kind, lemma.environment, lemma.number) == ("lemma", "lem", "1.1")
    assert (lemma.title, lemma.label, lemma.aliases) == ("Hölder's α [h, p. 2]", "l", ("too",))
    assert str(lemma.place) == "main.tex:4"
    parts = [part if isinstance(part, str) else [part.text] for part in lemma.body]
    assert parts == ["• By (1), all ", ["x"], "have", [r"\label{e}x=1"]]


def test_counters_are_shared_and_reset_by_sections_and_appendices(read):
    lem, thm, rem = env("lem"), env("thm"), env("rem")
    body = rf"\section{{A}}{lem}{thm}{rem}\section*{{B}}{lem}\section{{C}}{lem}"
    body += rf"\appendix\section{{D}}{thm}"
    assert headings(read(body, THEOREMS)) == [
        *["Lemma 1.1", "Theorem 1.2", "Remark", "Lemma 1.3", "Lemma 2.1", "Theorem A.1"]
    ]
    book = read(rf"\chapter{{A}}\chapter{{B}}\section{{C}}{lem}", THEOREMS, None, "thesis")
    assert headings(book) == ["Lemma 2.1.1"]


@pytest.mark.parametrize(
    ("preamble", "use", "expected"),
    [
        (r"\declaretheorem[name=Key fact,numberwithin=section]{a}", env("a"), "Key fact 1.1"),
        (r"\declaretheorem{lemma}", env("lemma", after="[name=N]"), "Lemma 1"),
        (r"\spnewtheorem{a}{Claim}[section]{\bf}{\it}", env("a"), "Claim 1.1"),
        (r"\newmdtheoremenv[linewidth=2]{a}{Lemma}", env("a"), "Lemma 1"),
        (r"\newtcbtheorem[number within=section]{a}{Lemma}{}{p}", env("a", "{T}{k}"), "Lemma 1.1"),
        (r"\newtheorem{a}{Assumption}\renewcommand\thea{H\Roman{a}}", env("a"), "Assumption HI"),
        (r"\newtheorem{a}{Lemma}\setcounter{a}{4}", env("a"), "Lemma 5"),
        (r"\newtheorem{a}{Lemma}\setcounter{a}{\unknown}", env("a"), "Lemma"),
        (r"\newtheorem*{a}{Theorem B}", env("a"), "Theorem B"),
        (r"\usepackage{jmlr2e}\setcounter{theorem}{2}", env("corollary"), "Corollary 3"),
        ("", env("proposition"), "Proposition"),
        (THEOREMS + r"\newenvironment{a}{\begin{lem}}{\end{lem}}", env("a"), "Lemma 1.1"),
        (THEOREMS + r"\newenvironment{lemma}{\lem}{\endlem}", env("lemma"), "Lemma 1.1"),
        (THEOREMS + r"\NewEnviron{a}{\begin{lem}\BODY\end{lem}}", env("a"), "Lemma 1.1"),
        (THEOREMS + r"\def\a#1{\begin{lem}#1\end{lem}}", r"\a{x}", "Lemma 1.1"),
        (r"\newenvironment{a}[1]{\par\textbf{Lemma #1.}\it}{}", env("a", "{7}"), "Lemma 7"),
    ],
)
def test_each_way_to_declare_a_statement(read, preamble, use, expected):
    paper = read(rf"\section{{A}}{use}", preamble)
    assert (headings(paper), paper.problems) == ([expected], ())


def test_a_class_that_is_absent_still_numbers_its_statements(read):
    body = r"\section{A}" + env("theorem") + env("lemma")
    assert headings(read(body, document_class="llncs")) == ["Theorem 1", "Lemma 1"]
    assert headings(read(body, document_class="siamart220329")) == ["Theorem 1.1", "Lemma 1.2"]


def test_a_wrapper_passes_on_the_title(read):
    paper = read(env("a", "x", "[T]"), THEOREMS + r"\newenvironment{a}{\begin{lem}}{\end{lem}}")
    assert [(one.title, one.body) for one in paper.statements] == [("T", ("x",))]


REPEATED = (
    r"\makeatletter\newtheorem*{rep@t}{\rep@title}\newenvironment{rep}[1]"
    r"{\def\rep@title{Theorem \ref{#1}}\begin{rep@t}}{\end{rep@t}}\makeatother"
    r"\newtheorem{inner}{Theorem}\newenvironment{own}[1]{\renewcommand\theinner{#1}\inner}{\endinner}"
    r"\newtheorem*{thm*}{Theorem}"
)


@pytest.mark.parametrize(
    "again",
    [
        r"\main*",
        env("rep", "$x$", "{t}"),
        env("own", "$x$", r"{\ref{t}}"),
        env("thm*", "$x$", r"[Restatement of Theorem~\ref{t}]"),
        r"\setcounter{thm}{0}" + env("thm", "$x$"),
    ],
)
def test_a_restated_theorem_is_listed_once_and_gets_the_proof(read, again):
    first = env("restatable", r"\label{t}$x$", "[T]{thm}{main}")
    paper = read(
        rf"\section{{A}}{first}{env('lem')}{again}{env('proof', '$p$')}", THEOREMS + REPEATED
    )
    assert headings(paper) == ["Theorem 1.1", "Lemma 1.2"]
    assert (paper.statements[0].title, paper.statements[0].label) == ("T", "t")
    assert (paper.formulas[-1].statement, paper.formulas[-1].in_proof) == (0, True)


def test_formulas_belong_to_statements_and_their_proofs(read):
    inner = env("lem", "$c$") + env("proof", "$d$")
    body = (
        env("thm", r"\label{t}$a$")
        + env("rem", "$r$")
        + env("proof", f"$b${inner}$e$")
        + "so $f$"
        + env("proof", "$g$", r"[Proof of \cref{t}]")
        + r"\section{Proof of Theorem~\ref{t}}$h$\section{More}$i$"
    )
    formulas = read(body, THEOREMS).formulas
    assert {f.text: (f.statement, f.in_proof) for f in formulas} == {
        **dict.fromkeys("begh", (0, True)),
        **dict.fromkeys("fi", (None, False)),
        **{"a": (0, False), "r": (1, False), "c": (2, False), "d": (2, True)},
    }
    assert [(f.before, f.section) for f in formulas if f.text in "fi"] == [("so", 0), ("More", 2)]


def test_rows_are_numbered_as_printed(read):
    rows = r"a\label{a}\\b\nonumber\\\begin{cases}1\\2\end{cases}\label{c}\\d\tag{$*$}\label{d}"
    body = (
        env("align", rows)
        + env("equation*", r"\label{none}")
        + env("multline", r"a\\b\label{m}")
        + env("subequations", r"\label{all}" + env("gather", r"\label{s}\\\label{t}"))
        + env("align*", r"x\stepcounter{equation}\tag{\theequation}\label{own}")
        + r"\numberwithin{equation}{section}\section{A}"
        + env("eqnarray", r"\label{last}")
    )
    paper = read(body)
    assert paper.formulas[0].text == rows
    assert numbers(paper) == {
        **{"a": "1", "c": "2", "d": "*", "none": "", "m": "3", "all": "4", "s": "4a", "t": "4b"},
        **{"own": "5", "last": "1.1"},
    }
    assert all(rows[one.offset :].startswith(r"\label") for one in paper.formulas[0].labels)


@pytest.mark.parametrize(
    ("written", "environment"),
    [
        ("$x$", "inline"),
        (r"\(x\)", "inline"),
        (r"\ensuremath{x}", "inline"),
        (r"\= $x$", "inline"),
        ("$$x$$", "display"),
        (r"\be x\ee", "equation"),
        (r"\eq{x}", "align"),
        (env("wrapped", "x"), "gather"),
        (env("alignat*", "x", "{2}"), "alignat"),
        (env("IEEEeqnarray", "x", "{rCl}"), "IEEEeqnarray"),
        (env("flalign", "x"), "flalign"),
        (env("empheq", "x", r"[box=\fbox]{align}"), "align"),
    ],
)
def test_each_way_to_open_a_formula(read, written, environment):
    preamble = (
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}\def\eq#1{\begin{align*}#1\end{align*}}"
        r"\newenvironment{wrapped}{\csname gather*\endcsname}{\csname endgather*\endcsname}"
    )
    paper = read(f"{written}$y$", preamble)
    found = [(f.text, f.environment, f.problem) for f in paper.formulas]
    assert (found, paper.problems) == ([("x", environment, ""), ("y", "inline", "")], ())


def test_each_character_knows_its_line(read):
    body = "\\begin{align}\na &= \\two{b\n+c} % d\n\\\\ &= e\n\\end{align}"
    (formula,) = read(body, "\\def\\two#1{2(#1)}").formulas
    lines = {text: formula.place_at(formula.text.index(text)).line for text in "a2bce"}
    assert lines == {"a": 4, "2": 4, "b": 4, "c": 5, "e": 6}


@pytest.mark.parametrize(
    "hidden",
    [
        "% X\n",
        r"\iffalse X \ifx ab\fi \iff \fi",
        r"\newif\ifdraft\ifdraft X\fi",
        r"\begin{comment}X { %\end{comment}",
        r"\begin{lstlisting}X $\end{lstlisting}",
        r"\excludecomment{old}\begin{old}X\end{old}",
        r"\newcommand\hide[1]{}\hide{X}",
        r"\verb|X|\url{a%b$}",
        r"\begin{tikzpicture}X\end{tikzpicture}",
    ],
)
def test_what_is_not_printed_is_not_read(read, hidden):
    statement = env("lemma", "$x$")
    paper = read(hidden.replace("X", statement) + r"$y$\end{document}" + statement)
    assert ([f.text for f in paper.formulas], paper.statements, paper.problems) == (["y"], (), ())


def test_what_is_left_open_is_reported_and_stops_nothing(read):
    body = (
        "\\begin{lem}$a$ {\n\\begin{equation}b\n\\begin{thm}$c$\\end{thm} $d\n\n$e$ \\iffalse $f$"
    )
    paper = read(body, THEOREMS)
    assert [(f.text, f.statement, bool(f.problem)) for f in paper.formulas] == [
        *[("a", 0, False), ("b", 0, True), ("c", 1, False)],
        *[("d", None, True), ("e", None, False), ("f", None, False)],
    ]
    assert sorted(place.line for place, _ in paper.problems) == [3, 7]


def test_title_and_authors(read):
    preamble = r"\title[S]{On \name\thanks{Paid}}\author{Ann$^1$\\Here \And Bo}\def\name{SGD}"
    paper = read("", preamble)
    assert (paper.title, paper.authors) == ("On SGD", "Ann, Bo")
