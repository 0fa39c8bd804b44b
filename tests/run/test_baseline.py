"""The regression gate."""

import json
import shutil
from dataclasses import replace

import pytest

from verify import *
from verify.run.baseline import Baseline, Expectation
from verify.run.catalogue import Catalogue, Place

x = reals("x")
PAPER = """
f = define("f", 1, lambda v: norm(v) ** 2)
u = vectors("u", 1)
folded = claim(f(u) >= 0)
square = claim(x**2 >= 0)
wrong = erratum(x**2 >= x)
"""
FAST = "--trials 20 --screen 200"


@pytest.mark.parametrize(
    ("state", "before", "after", "kind"),
    [
        (claim, "proved", "proved", None),
        (claim, "proved", "conditional", "weaker"),
        (claim, "conditional", "tested", "weaker"),
        (claim, "tested", "inconclusive", "weaker"),
        (claim, "tested", "refuted", "weaker"),
        (claim, "proved", "vacuous", "weaker"),
        (claim, "tested", "proved", "stronger"),
        (claim, "inconclusive", "tested", "stronger"),
        (claim, "refuted", "tested", "unrefuted"),
        (erratum, "refuted", "tested", "unrefuted"),
        (erratum, "undefined", "proved", "unrefuted"),
        (erratum, "refuted", "undefined", "weaker"),
        (erratum, "undefined", "refuted", "stronger"),
        (erratum, "tested", "refuted", "stronger"),
    ],
)
def test_changes_of_verdict(state, before, after, kind):
    catalogue = Catalogue()
    catalogue.add([("a", state(x >= 0), Place())])
    record = catalogue.entries["a"].record
    earlier = Expectation(id="a", verdict=before, kind=record.kind, statement=record.statement)
    change = Baseline([earlier]).change(replace(record, verdict=after))
    assert (change and change.kind) == kind
    assert bool(change and change.regression) == (kind in ("weaker", "unrefuted"))


@pytest.fixture
def gated(project):
    project.claims(PAPER)
    assert project.verify(f"run {FAST} --update-baseline") == 0
    return project


def changes(project, arguments="", baseline="reports/baseline.json"):
    status = project.verify(f"run {FAST} --baseline {baseline} {arguments}")
    return status, {c["id"]: c["kind"] for c in project.results()["baseline"]["changes"]}


@pytest.mark.parametrize("baseline", ["reports/baseline.json", "reports/results.json"])
@pytest.mark.parametrize(
    ("old", "new", "status", "expected"),
    [
        ("square =", "# A comment.\nnew = claim(x >= x)\nsquare =", 0, {"paper.new": "new"}),
        ("square = claim(x**2 >= 0)", "", 1, {"paper.square": "vanished"}),
        ("x**2 >= 0", "x**2 >= 0, given=x > 0", 1, {"paper.square": "restated"}),
        ("norm(v) ** 2", "2 * norm(v) ** 2", 1, {"paper.folded": "restated"}),
    ],
)
@pytest.mark.slow
def test_edits_of_a_paper(gated, baseline, old, new, status, expected):
    gated.claims(PAPER.replace(old, new))
    assert changes(gated, baseline=baseline) == (status, expected)
    assert all(id in gated.out for id in expected)


@pytest.mark.slow
def test_claims_outside_the_selection_have_not_vanished(gated):
    gated.claims("other = claim(x >= x)", "identities/second/claims.py")
    assert changes(gated, "-k square") == (0, {})
    assert changes(gated, "identities/second") == (0, {"second.other": "new"})
    (gated.root / "identities/paper/claims.py").unlink()
    assert changes(gated, "-k square") == (1, {"paper.square": "vanished"})


def test_a_baseline_from_another_checkout_still_notices_a_loss(gated):
    gated.claims("square = claim(x**2 >= 0)", "copy/identities/paper/claims.py")
    lost = {"paper.folded": "vanished", "paper.wrong": "vanished"}
    assert changes(gated, "copy/identities") == (1, lost)


@pytest.mark.slow
def test_the_baseline_is_stable_and_an_update_keeps_what_was_not_selected(gated):
    file = gated.root / "reports/baseline.json"
    first = file.read_text()
    assert gated.verify(f"run {FAST} --update-baseline --seed 5") == 0
    assert file.read_text() == first
    gated.claims(PAPER.replace("square =", "squared ="))
    assert gated.verify(f"run {FAST} --update-baseline -k square") == 0
    ids = [entry["id"] for entry in json.loads(file.read_text())["claims"]]
    assert ids == ["paper.folded", "paper.squared", "paper.wrong"]


def test_a_broken_file_is_not_written_out_of_the_baseline(gated):
    first = (gated.root / "reports/baseline.json").read_text()
    gated.claims("oops(")
    assert gated.verify("run --update-baseline") == 2
    assert (gated.root / "reports/baseline.json").read_text() == first


def test_a_baselines_witness_is_tried_first(gated):
    def origin(flags):
        gated.verify(f"run {FAST} -k wrong --out fresh --baseline reports/baseline.json {flags}")
        return gated.records("fresh")["paper.wrong"]["findings"]["violation"]["origin"]

    assert (origin(""), origin("--cold")) == ("remembered", "found")


@pytest.mark.parametrize("path", ["reports/results.json", "link/../link/results.json"])
@pytest.mark.slow
def test_results_that_are_their_own_baseline_fail_until_the_change_is_accepted(gated, path):
    (gated.root / "link").symlink_to("reports")
    gated.claims(PAPER.replace("x**2 >= 0", "x**4 >= 0").replace("wrong =", "renamed ="))
    lost = {"paper.square": "restated", "paper.wrong": "vanished"}
    assert changes(gated, "-k renamed", path) == (0, {"paper.renamed": "new"})
    assert changes(gated, "", path) == (1, lost)
    assert gated.verify(f"run {FAST} -k 'folded or square'") == 0
    assert changes(gated, "", path) == (1, lost)
    assert gated.pytest(f"--verify-trials 20 --baseline {path}") == 1
    assert changes(gated, "-k square --update-baseline", path)[0] == 0
    assert changes(gated, "", path) == (1, {"paper.wrong": "vanished"})
    assert changes(gated, "--update-baseline", path)[0] == 0
    assert changes(gated, "", path) == (0, {})
    assert gated.verify(f"replay {path}") == 0


def test_a_fingerprint_from_before_runs_were_numbered_still_matches():
    y, S, f = reals("y"), positives("S"), function("f")
    X, Y = gradient_flow(f, start=x, name="X"), gradient_flow(f, start=y, name="Y")
    fingerprint = "dc1ba71956fd37672281f0b32b4469787c115084a69358fbb1f5404b8269a038"
    baseline = Baseline([Expectation(id="a", verdict="inconclusive", fingerprint=fingerprint)])

    def change(given):
        catalogue = Catalogue()
        catalogue.add([("a", claim(f(X(S)) + f(Y(S)) <= f(x) + f(y), given=given), Place())])
        return baseline.change(catalogue.entries["a"].record)

    assert change(x <= y) is None
    assert change(x < y).kind == "restated"


@pytest.mark.slow
def test_an_update_from_another_folder_keeps_the_other_papers(gated, monkeypatch):
    gated.claims("other = claim(x >= x)", "identities/other/claims.py")
    with monkeypatch.context() as inside:
        inside.chdir("identities/other")
        assert gated.verify(f"run . {FAST} --out ../../reports --update-baseline") == 0
    assert changes(gated) == (0, {})


def test_saved_results_stay_whole_when_they_are_updated_as_a_baseline(gated):
    shutil.copy("reports/results.json", "saved.json")
    gated.claims(PAPER.replace("x**2 >= 0", "x**4 >= 0").replace("wrong =", "renamed ="))
    assert changes(gated, "-k square --update-baseline", "saved.json")[0] == 0
    assert gated.verify("replay saved.json") == 0
    assert "x^4 >= 0" in gated.out
    assert "paper.folded" in gated.out
    left = {"paper.renamed": "new", "paper.wrong": "vanished"}
    assert changes(gated, "", "saved.json") == (1, left)
