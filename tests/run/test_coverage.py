"""Claims tied to a paper's source: coverage, drift, and messages that point into it."""

import pytest

from verify.run.baseline import Baseline, read_results
from verify.run.catalogue import Catalogue
from verify.run.selection import Selection
from verify.run.watching import Inputs, uses_told_to

FAST = "--trials 20 --screen 200"
TEX = r"""\documentclass{article}\input{macros}
\begin{document}
\begin{asm}\label{asm:real} The numbers are real. \end{asm}
\begin{lem}[Squares]\label{lem:square}
Under Assumption~\ref{asm:real}, for all $x$,
\begin{equation}\label{eq:square} \sq{x} \ge 0 \end{equation}
\end{lem}
\begin{lem}\label{lem:bare} Nothing is claimed of this. \end{lem}
\begin{proof}\begin{align}
  (x+y)^2 &= x^2+2xy+y^2 \nonumber\\
  &\le x^2+y^2 \label{eq:steps}
\end{align}\end{proof}
\begin{lem}\label{lem:hard} This is beyond us. \end{lem}
\end{document}
"""
MACROS = r"\newtheorem{lem}{Lemma}\newtheorem{asm}{Assumption}\def\sq#1{#1^2}"
CLAIMS = """
paper = read_latex("paper.tex")
square = claim(paper["eq:square"], label="lem:square")
steps = chain(paper["eq:steps"], false_links=[2])
hard = not_checked(label="lem:hard", reason="Too hard.")
"""
AT = "identities/paper/paper.tex"


@pytest.fixture
def paper(project):
    project.write(AT, TEX)
    project.write("identities/paper/macros.tex", MACROS)
    project.claims(CLAIMS)
    return project


def passages(project):
    (source,) = project.results()["manuscripts"]
    return {one["heading"]: one["claims"] + one["not_checked"] for one in source["passages"]}


COVERED = {
    "Assumption 1": [],
    "Lemma 1": ["paper.square"],
    "Lemma 2": [],
    "Equation (2)": ["paper.steps.link_1", "paper.steps.link_2"],
    "Lemma 3": ["paper.hard"],
}


def test_results_hold_each_statement_with_its_claims_in_the_papers_order(paper):
    assert paper.verify(f"run {FAST}") == 0
    assert list(passages(paper).items()) == list(COVERED.items())
    records = paper.records()
    assert records["paper.square"]["title"] == "Lemma 1"
    assert [record["printed"]["places"] for record in records.values()] == [
        [f"{AT}:{line}"] for line in (6, 10, 11)
    ]
    assert f"\n{AT}:11: note: paper.steps.link_2 is refuted, as expected: at " in paper.out
    assert (
        "1 of 4 statements has a claim. Without one: Assumption 1, Lemma 2, Lemma 3." in paper.out
    )
    assert f"{AT}:11" in (paper.root / "reports/violations.md").read_text()
    assert paper.verify("replay reports/results.json") == 0


def test_a_selection_loses_no_coverage(paper):
    paper.claims("one = claim(x >= x)", "identities/other/claims.py")
    for arguments in "-k square", "identities/other":
        assert paper.verify(f"run {FAST} {arguments}") == 0
        assert passages(paper) == COVERED
    paper.claims("square = claim(x**2 >= 0)")
    assert paper.verify(f"run {FAST}") == 0
    assert paper.results()["manuscripts"] == []


def loaded(project, text):
    catalogue = Catalogue()
    failure = catalogue.load(project.claims(text))
    return failure.message if failure else {id: e.record for id, e in catalogue.entries.items()}


@pytest.mark.parametrize("importing", ["from setting import given_there", "from . import setting"])
def test_a_paper_may_be_read_in_another_file(paper, importing):
    setting = 'given_there = read_latex("paper.tex")["eq:square"]'
    paper.claims(setting, "identities/paper/setting.py")
    claims = f"{importing}\na = claim(x**2 >= 0)\nb = axiom(y <= y, label='lem:bare')"
    records = loaded(paper, claims)
    assert {id: (r.title, r.printed.key, r.printed.places) for id, r in records.items()} == {
        "paper.a": ("", "lem:square", (f"{AT}:6",)),
        "paper.b": ("Lemma 2", "lem:bare", (f"{AT}:8",)),
    }


def test_chains_errata_and_displays_take_labels(paper):
    claims = """
    read_latex("paper.tex")
    a = chain(x, "<=", x + 1, label="lem:bare")
    b = erratum(x > x, label="eq:steps")
    c = claim(x <= x, label="lem:bare", title="Own")
    """
    titles = [record.title for record in loaded(paper, claims).values()]
    assert sorted(titles) == ["Equation (2)", "Lemma 2, link 1", "Own"]


@pytest.mark.parametrize(
    ("before", "label", "message"),
    [
        ('read_latex("paper.tex")', '"lem:sqare"', "Did you mean 'lem:square'"),
        ('read_latex("paper.tex")', "2", "a label is a string"),
        ("", '"lem:square"', "Call read_latex before this"),
        ('read_latex("paper.tex"), read_latex("copy.tex")', '"lem:bare"', "more than once"),
    ],
)
def test_a_wrong_label_is_a_clear_error(paper, before, label, message):
    paper.write("identities/paper/copy.tex", TEX)
    assert message in loaded(paper, f"{before}\nclaim(x <= x, label={label})")


def test_a_script_ties_its_claims_too(paper):
    script = (
        f"from verify import *\nread_latex({AT!r})\nown = claim(reals('x') > 0, label='lem:bare')"
    )
    exec(script, names := {})
    assert names["own"].title == "Lemma 2"


@pytest.mark.parametrize(
    ("old", "new", "regression"),
    [
        ("Under Assumption~", "% A comment.\n\nUnder\n  Assumption ", ""),
        (r"\sq{x} \ge 0", r"x^2\ge 0 \label{eq:new}", ""),
        (r"\begin{asm}", r"\begin{lem}New.\end{lem}\begin{asm}New.\end{asm}\begin{asm}", ""),
        ("Nothing is claimed", "Little is claimed", ""),
        ("for all $x$", "for some $x$", "wording of lem:square"),
        ("are real", "are complex", "wording of lem:square"),
        (r"\ge 0", r"\ge -1", "Its statement changed"),
    ],
)
def test_the_baseline_notices_what_a_statement_says(paper, old, new, regression):
    Baseline().write(stored := paper.root / "baseline.json", loaded(paper, CLAIMS).values(), ())
    paper.write(AT, TEX.replace(old, new))
    changes = filter(None, map(Baseline.read(stored).change, loaded(paper, CLAIMS).values()))
    found = [(change.id, change.regression, regression in change.message) for change in changes]
    assert found == [("paper.square", True, True)] * bool(regression)


def test_a_label_changes_no_fingerprint_and_must_not_be_lost(paper):
    plain, labelled = (
        loaded(paper, f'read_latex("paper.tex")\na = claim(x <= x, label={label!r})')["paper.a"]
        for label in (None, "lem:bare")
    )
    stored = paper.root / "baseline.json"
    Baseline().write(stored, [plain], ())
    assert "printed" not in stored.read_text()
    assert Baseline.read(stored).change(labelled) is None
    Baseline().write(stored, [labelled], ())
    assert "no longer tied to lem:bare" in Baseline.read(stored).change(plain).message


def test_an_edit_rechecks_only_what_it_changes(paper):
    assert paper.verify(f"run {FAST}") == 0
    paper.write("identities/paper/macros.tex", MACROS.replace("^2", "^3"))
    paper.write(AT, "\n" + TEX)
    assert paper.verify(f"run {FAST}") == 1
    assert [id for id, record in paper.records().items() if not record["reused"]] == [
        "paper.square"
    ]
    assert f"\n{AT}:7: error: paper.square is refuted: at x = " in paper.out
    assert paper.pytest("identities -k square --verify-trials 20 --verify-screen 200") == 1
    assert f"\n{AT}:7: error: paper.square is refuted.\n" in paper.out


def test_a_verdict_that_is_kept_remembers_the_wording_that_it_was_checked_against(paper):
    assert paper.verify(f"run {FAST} -k square") == 0
    paper.write(AT, TEX.replace("for all", "for some"))
    assert paper.verify(f"run {FAST} -k link_1") == 0
    run = read_results(paper.root / "reports/results.json")
    assert run.claims[0].printed.wording != run.manuscripts[0].passages[1].wording
    assert "has changed since this was checked" in (paper.root / "reports/index.html").read_text()
    assert paper.verify(f"run {FAST} -k square --reuse --baseline reports/results.json") == 1
    assert f"\n{AT}:6: error: paper.square has regressed. The paper's wording" in paper.out


def test_faults_in_the_source_are_shown_at_their_lines(paper):
    paper.write(AT, TEX.replace("Nothing", r"\input{absent}"))
    assert paper.verify(f"run {FAST} -k square") == 0
    assert f"\n{AT}:8: warning: absent is missing" in paper.out
    paper.write(AT, TEX.replace(r"\sq{x}", r"\sq{x"))
    assert paper.verify(f"run {FAST}") == 1
    assert f"\n{AT}:6: error: cannot read eq:square" in paper.out


def test_a_watch_waits_on_every_file_of_the_source_even_a_missing_one(paper):
    paper.write(AT, TEX.replace("Nothing", r"\input{later}"))
    inputs = Inputs(Selection((paper.root,)), ())
    with uses_told_to(inputs.add):
        loaded(paper, CLAIMS)
    assert inputs.changes() == {}
    saved = [
        paper.write(f"identities/paper/{name}.tex", "%") for name in ("later", "macros", "paper")
    ]
    assert inputs.changes() == dict(zip(saved, ["New", "Saved", "Saved"], strict=True))
