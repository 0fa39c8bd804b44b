"""`verify replay` accepts what a run wrote, and no edit that makes it untrue."""

import json
import shutil
import subprocess
import sys

import pytest

PAPER = """
positive = claim(x**2 + 1 >= 2 * x)
bounded = claim(x**2 >= 1, given=[x >= 1, y >= 0])
wrong = erratum(x**2 >= x, repair=bounded)
hole = erratum(x / x == 1)
empty = claim(x >= 5, given=[x >= 1, x <= 0])
n = integers("n")
assumed = axiom(abs(sin(n)) > 0, given=n >= 1)  # π is irrational
resting = claim(2 * abs(sin(n)) > 0, given=n >= 1, by=assumed)
steps = chain(x, "<=", x + 1, "<=", x, false_links=[2])
"""
_stored = []


@pytest.fixture
def run(project):
    """The contents of a results.json. The search is run once for all these tests."""
    if not _stored:
        project.claims(PAPER)
        project.verify("run --trials 20 --screen 200")
        _stored.append(json.dumps(project.results()))
        shutil.rmtree("identities")
    return json.loads(_stored[0])


def record(run, name):
    return next(claim for claim in run["claims"] if claim["id"] == f"paper.{name}")


def replay(project, run):
    project.write("stranger.json", json.dumps(run))
    return project.verify("replay stranger.json")


def test_untouched_results_stand_without_search_or_solver(project, run):
    verdicts = {claim["verdict"] for claim in run["claims"]}
    assert verdicts == {"proved", "refuted", "undefined", "vacuous", "conditional", "tested"}
    project.write("stranger.json", json.dumps(run))
    # Workers are fresh interpreters, so they import this too.
    barred = ["verify.tactics", "verify.numeric.search", "clarabel", "highspy", "hypothesis"]
    project.write(
        "site/sitecustomize.py", f"import sys; sys.modules.update(dict.fromkeys({barred}))"
    )
    command = [sys.executable, "-m", "verify", "replay", "stranger.json"]
    done = subprocess.run(command, env={"PYTHONPATH": "site"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Confirmed 5 certificates and 3 witnesses" in done.stdout


def move_witness(claim, point):
    claim["witness"] = claim["findings"]["violation"]["witness"] = point


def restate(claim, other):
    claim.update(statement=other["statement"], text=other["text"])


EDITS = {
    "no certificate": ("positive", lambda c, run: c.update(certificate=None)),
    "no steps": ("positive", lambda c, run: c["certificate"].update(steps=[])),
    "garbled certificate": ("positive", lambda c, run: c.update(certificate=[1])),
    "other statement": ("positive", lambda c, run: restate(c, record(run, "wrong"))),
    "garbled statement": ("positive", lambda c, run: c["statement"].update(terms=[["?"]])),
    "other text": ("positive", lambda c, run: c.update(text="x^2 >= 2*x")),
    "refuted without witness": ("positive", lambda c, run: c.update(verdict="refuted")),
    "needed hypothesis": ("bounded", lambda c, run: c.update(unused_hypotheses=[0, 1])),
    "inadmissible point": (
        "bounded",
        lambda c, run: c["findings"].update(admissible_point={"x": "0", "y": "0"}),
    ),
    "harmless witness": ("wrong", lambda c, run: move_witness(c, {"x": "2"})),
    "shown witness": ("wrong", lambda c, run: c.update(witness={"x": "2"})),
    "garbled witness": ("wrong", lambda c, run: move_witness(c, {"x": "1e999999999"})),
    "shown side": ("wrong", lambda c, run: c["findings"]["violation"].update(left="-7")),
    "refuted as tested": ("wrong", lambda c, run: c.update(verdict="tested", as_expected=False)),
    "erratum as claim": ("wrong", lambda c, run: c.update(kind="claim")),
    "lost repair": ("wrong", lambda c, run: run["claims"].remove(record(run, "bounded"))),
    "undefined as refuted": ("hole", lambda c, run: c.update(verdict="refuted")),
    "vacuous as proved": ("empty", lambda c, run: c.update(verdict="proved", as_expected=True)),
    "vacuous as expected": ("empty", lambda c, run: c.update(as_expected=True)),
    "conditional as proved": ("resting", lambda c, run: c.update(verdict="proved", unproved=[])),
    "hidden axiom": ("resting", lambda c, run: c.update(axioms=[])),
    "dropped citation": ("resting", lambda c, run: c.update(cites=[], uses=[], verdict="proved")),
    "lost citation": ("resting", lambda c, run: run["claims"].remove(record(run, "assumed"))),
    "other citation": ("resting", lambda c, run: c.update(cites=["paper.positive"])),
    "circle": ("resting", lambda c, run: c.update(cites=["paper.resting"])),
    "axiom as proved": ("assumed", lambda c, run: c.update(verdict="proved")),
    "doubled id": ("positive", lambda c, run: run["claims"].insert(0, c | {"text": "0 >= 1"})),
    "hidden break": ("steps", lambda c, run: run["chains"][0].update(first_broken=None)),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_makes_a_record_untrue_fails(project, run, edit):
    name, change = EDITS[edit]
    change(record(run, name) if name != "steps" else None, run)
    assert replay(project, run) == 1
    assert f"FAILED paper.{name}:" in project.out


def test_a_witness_from_an_authors_family_is_read_from_the_results(project):
    project.claims(
        """
        n = dimensions("n")
        u, f = vectors("u", n), function("f", n)
        ripple = family(f, define("ripple", n, lambda a: total(cos(7 * a))))
        wrong = erratum(f(u) <= 0, families=ripple, witness={n: 1, u: [0], f: {"family": "ripple"}})
        """
    )
    assert project.verify("run --trials 5 --screen 50") == 0, project.out
    run = project.results()
    assert record(run, "wrong")["witness"]["f"] == {"family": "ripple"}
    assert replay(project, run) == 0
    record(run, "wrong")["families"] = []
    assert replay(project, run) == 1


def test_titles_and_unknown_fields_are_free(project, run):
    record(run, "positive").update(title="Renamed", added_later=1)
    assert replay(project, run) == 0
