"""What authors say of a paper: its name, its headline results, and what its printed proofs cite."""

from pathlib import Path

import pytest

from verify import *
from verify.language.errors import StatementError

FAST = "--trials 5 --screen 50"
CLAIMS = """
lemma = erratum(x**2 >= x)
step = erratum(x**2 >= 2 * x, rests_on=lemma)
theorem = erratum(x**2 + 1 >= x + 1, rests_on=[step])
sound = claim(x**2 >= 0, rests_on=lemma)
"""
ABOUT = """
from claims import lemma, theorem
describe_paper("On Squares", authors="A. Author", headlines=[theorem, lemma])
"""


def test_printed_citations_and_headlines_are_stored_merged_and_replayed(project):
    project.claims(CLAIMS)
    project.claims(ABOUT, "identities/paper/about.py")
    assert project.verify(f"run {FAST}") == 0
    assert project.verify(f"run identities/paper/claims.py -k paper.theorem {FAST}") == 0
    run = project.results()
    claims = {claim["id"].removeprefix("paper."): claim for claim in run["claims"]}
    assert claims["theorem"]["depends_on_refuted"] == ["paper.step", "paper.lemma"]
    # It would follow from `lemma` at once, had the prover been shown that.
    assert (claims["theorem"]["certificate"], claims["theorem"]["cites"]) == (None, [])
    sound = claims["sound"]
    assert (sound["verdict"], sound["depends_on_refuted"]) == ("proved", [])
    assert sound["rests_on"] == ["paper.lemma"]
    headlines = ["paper.theorem", "paper.lemma"]
    about = {"title": "On Squares", "authors": "A. Author", "headlines": headlines}
    assert [file["about"] for file in run["files"]] == [about, None]
    assert project.verify("replay reports/results.json") == 0
    Path("identities/paper/about.py").write_text("")
    assert project.verify(f"run {FAST}") == 0
    assert [file["about"] for file in project.results()["files"]] == [None]


def test_a_printed_citation_is_no_part_of_the_statement():
    x = reals("x")
    steps = chain(x, "<=", x + 1, "<=", x + 2)
    stated = claim(x**2 >= 0, rests_on=steps)
    assert stated.statement == claim(x**2 >= 0).statement
    assert (stated.rests_on, stated.cites) == (steps.links, ())
    with pytest.raises(StatementError, match="rests_on lists claims"):
        claim(x**2 >= 0, rests_on=x >= 0)
    with pytest.raises(StatementError, match="a headline is made by"):
        describe_paper("Title", headlines=["Lemma 1"])
