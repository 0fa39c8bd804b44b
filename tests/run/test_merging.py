"""A run of some claims updates those in the reports, and keeps the rest."""

import shutil
from pathlib import Path

import pytest

from verify.run.campaign import Campaign
from verify.run.merging import RESTATED

FAST = "--trials 10 --screen 100"
PAPER = """
one = claim(x**2 >= 0)
fixed = claim(x**2 >= x, given=x >= 1)
wrong = erratum(x**2 >= x, repair=fixed)
steps = chain(x, "<=", x + 1, "<=", x, false_links=[2])
later = not_checked("Theorem 3", "It needs measure theory.")
"""
OTHER = "identities/other/claims.py"


def run(project, arguments=""):
    """The exit status. Whatever was run, the results must replay."""
    status = project.verify(f"run {FAST} {arguments}")
    said = project.out
    assert project.verify("replay reports/results.json") == 0, project.out
    project.out = said
    return status


@pytest.fixture
def full(project):
    project.claims(PAPER)
    project.claims("false = claim(x >= 1)", OTHER)
    assert run(project, "--cold") == 1
    return project


@pytest.mark.slow
def test_every_kind_of_selection_keeps_the_rest(full):
    def content():
        return [full.results()[part] for part in ("claims", "chains", "not_checked", "files")]

    before = content()
    for selection in ("-k paper.one", "-k link_1", "identities/paper"):
        assert run(full, f"--cold {selection}") == 0
        assert content() == before
    assert "keeps 1 more from earlier runs, of which 1 not as expected" in full.out
    for selection in ("-k wrong", "identities/paper/claims.py::paper.one"):
        assert full.pytest(f"{FAST.replace('--', '--verify-')} --verify-cold {selection}") == 0
        assert content() == before
    assert "1 proved; 0 not as expected" in full.out
    assert "other.false" in Path("reports/index.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_kept_claims_keep_their_settings_until_all_are_run_again(full):
    run(full, "-k paper.one --seed 1")
    run(full, "-k other --seed 2")
    seeds = {id: k["settings"]["seed"] for k in full.results()["kept"] for id in k["claims"]}
    assert (seeds["paper.one"], seeds["paper.wrong"], "other.false" in seeds) == (1, 0, False)
    run(full, "--cold")
    full.verify(f"run {FAST} --cold --out fresh")
    assert full.results() == full.results("fresh")


@pytest.mark.slow
def test_a_file_that_fails_to_import_keeps_its_claims_and_its_failure(full):
    before = full.verdicts()
    full.claims("def (")
    assert run(full) == 1
    full.claims("false = claim(x >= x)", OTHER)
    assert run(full, "identities/other") == 0
    assert full.verdicts() == before | {"other.false": "proved"}
    assert len(full.results()["import_failures"]) == 1
    full.verify("replay reports/results.json")
    assert "failed to import" in full.out
    full.claims(PAPER)
    assert run(full, "-k paper.one") == 0
    assert full.results()["import_failures"] == []


@pytest.mark.slow
def test_an_interrupted_run_keeps_what_it_did_not_reach(full, monkeypatch):
    def interrupted(self, entries):
        raise KeyboardInterrupt

    before = full.records()
    full.claims("false = claim(x >= 1)\nnew = claim(x >= x)", OTHER)
    with monkeypatch.context() as patch:
        patch.setattr(Campaign, "run", interrupted)
        assert run(full) == 130
    assert (full.records(), full.results()["partial"]) == (before, True)
    assert run(full, "-k paper.one") == 0
    assert full.results()["unfinished"] == ["other.new"]
    assert run(full, "-k other.new") == 0
    assert not full.results()["partial"]


def test_what_was_deleted_leaves_the_reports(full):
    full.claims("one = claim(x**2 >= 0)\nwrong = erratum(x**2 >= x)")
    run(full, "-k paper.one")
    assert list(full.records()) == ["other.false", "paper.one", "paper.wrong"]
    assert full.results()["chains"] == full.results()["not_checked"] == []
    Path(OTHER).unlink()
    assert run(full) == 0
    assert list(full.records()) == ["paper.one", "paper.wrong"]


@pytest.mark.parametrize("selection", ["", "-k paper.one"])
@pytest.mark.slow
def test_a_run_from_another_folder_loses_nothing(full, monkeypatch, selection):
    before = full.verdicts()
    monkeypatch.chdir("identities/other")
    assert full.verify(f"run . {FAST} --out ../../reports") == 1
    assert full.verdicts() == before
    monkeypatch.chdir("../paper")
    assert full.verify(f"run . {FAST} {selection} --out ../../reports") == 0
    assert full.verdicts() == before


@pytest.mark.slow
def test_a_claim_that_changed_unchecked_is_marked_while_it_differs(full):
    full.claims(PAPER.replace("x**2 >= 0", "x**2 >= 1"))
    assert run(full, "-k wrong") == 0
    assert full.records()["paper.one"]["warnings"] == [RESTATED]
    assert "not checked since: paper.one" in full.out
    full.verify("replay reports/results.json")
    assert RESTATED in full.out
    full.claims("\n" + PAPER)
    run(full, "-k wrong")
    assert (full.records()["paper.one"]["warnings"], full.records()["paper.one"]["line"]) == ([], 5)


def test_a_chain_breaks_where_its_links_now_say(full):
    full.claims(PAPER.replace('x + 1, "<=", x, false_links=[2]', 'x + 1, "<=", x + 2'))
    run(full, "-k link_2")
    assert full.results()["chains"][0]["first_broken"] is None


def test_a_kept_link_leaves_a_chain_that_is_gone(project):
    project.claims('steps = chain(x, "<=", x + 1)\nsingle = claim(x >= x)')
    run(project)
    project.claims("steps = dict(link_1=claim(x <= x + 2))\nsingle = claim(x >= x)")
    run(project, "-k single")
    assert project.records()["paper.steps.link_1"]["chain"] is None


ABSTRACT = 'u = vectors("u", 2)\nf = function("f", 2)\n'
CITING = """
from base import base, f, u
middle = claim(f(u) >= -1, by=base)
top = claim(f(u) >= -2, by=middle)
"""


@pytest.mark.parametrize(
    ("base", "uses", "false"),
    [
        ("base = erratum(f(u) >= 0)", ["paper.base"], ["paper.base"]),
        ("base = claim(x >= x)", [], []),
        ("renamed = claim(x >= x)", [], []),
    ],
)
@pytest.mark.slow
def test_kept_claims_follow_the_ones_that_they_cite(project, base, uses, false):
    project.claims(ABSTRACT + "base = axiom(f(u) >= 0)", "identities/paper/base.py")
    project.claims(CITING)
    run(project)
    assert project.records()["paper.top"]["axioms"] == ["paper.base"]
    project.claims(ABSTRACT + base, "identities/paper/base.py")
    assert run(project, "identities/paper/base.py") == 0
    middle, top = (project.records()[f"paper.{name}"] for name in ("middle", "top"))
    assert (middle["uses"], middle["depends_on_refuted"], top["axioms"]) == (uses, false, [])
    assert any("paper.base" in warning for warning in top["warnings"]) == bool(false)


def test_results_of_the_first_release_are_kept(project):
    Path("reports").mkdir()
    shutil.copy(Path(__file__).parents[1] / "results/format_1.json", "reports/results.json")
    before, versions = project.verdicts(), project.results()["versions"]
    project.claims("new = claim(x >= x)", "identities/fresh/claims.py")
    assert run(project, "identities/fresh") == 0
    assert project.verdicts() == before | {"fresh.new": "proved"}
    assert project.results()["kept"][0]["versions"] == versions


@pytest.mark.parametrize(
    ("old", "new"),
    [("{", ""), ('"format": 1', '"format": 2'), ('"terms"', '"trems"'), ('"rule"', '"rlue"')],
)
def test_results_that_cannot_be_read_are_set_aside(full, old, new):
    file = Path("reports/results.json")
    spoiled = file.read_text(encoding="utf-8").replace(old, new)
    file.write_text(spoiled, encoding="utf-8")
    full.write("reports/results.unread-1.json", "older")
    assert run(full, "-k paper.one") == 0
    assert "moved to reports/results.unread-2.json" in full.out
    assert Path("reports/results.unread-2.json").read_text(encoding="utf-8") == spoiled
