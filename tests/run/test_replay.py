"""`verify replay` accepts what a run wrote, and no edit that makes it untrue."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import Future

import pytest

from verify.results import Run
from verify.results.files import read_record
from verify.run.replay import replay as replay_run
from verify.run.workers import Outcome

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


@pytest.mark.slow
def test_untouched_results_stand_without_search_or_solver(project, run):
    verdicts = {claim["verdict"] for claim in run["claims"]}
    assert verdicts == {"proved", "refuted", "undefined", "vacuous", "conditional", "tested"}
    project.write("stranger.json", json.dumps(run))
    # Workers are fresh interpreters, so they import this too.
    # Of proof search's package, only the hunt for unused hypotheses is needed.
    parts = ("search", "prover", "programme", "scalar", "instances", "structure")
    barred = [f"verify.prove.{part}" for part in parts]
    barred += ["verify.refute.search", "clarabel", "highspy", "hypothesis"]
    project.write(
        "site/sitecustomize.py", f"import sys; sys.modules.update(dict.fromkeys({barred}))"
    )
    command = [sys.executable, "-m", "verify", "replay", "stranger.json"]
    path = os.pathsep.join(["site", *sys.path])
    done = subprocess.run(command, env={"PYTHONPATH": path}, capture_output=True, text=True)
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
    "shown inputs": (
        "wrong",
        lambda c, run: c["findings"]["violation"].update(witness={"x": "1/2", "y": "0"}),
    ),
    "shown index": ("wrong", lambda c, run: c["findings"]["violation"].update(at={"t": "3"})),
    "repaired claim": ("positive", lambda c, run: c.update(repair="paper.bounded")),
    "own repair": ("wrong", lambda c, run: c.update(repair="paper.wrong")),
    "false link": ("positive", lambda c, run: c.update(chain="paper.steps")),
    "impossible count": ("assumed", lambda c, run: c["findings"].update(trivial=-5)),
    "chain with a claim's id": ("hole", lambda c, run: run["chains"][0].update(id=c["id"])),
    "doubled link": (
        "steps",
        lambda c, run: run["chains"][0]["links"].append("paper.steps.link_1"),
    ),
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
    for report in ("index.html", "violations.md"):
        written = (project.root / "reports" / report).read_text(encoding="utf-8")
        assert "ripple(a in ℝ^n) := total(cos(7*a))" in written
    assert replay(project, run) == 0
    record(run, "wrong")["families"] = []
    assert replay(project, run) == 1


def test_titles_and_unknown_fields_are_free(project, run):
    record(run, "positive").update(title="Renamed", added_later=1)
    assert replay(project, run) == 0


FAMILY = """
f, q = function("f"), define("q", None, lambda a: -(a**2))
middle = f((x + y) / 2) <= (f(x) + f(y)) / 2
wrong = erratum(middle, families=family(f, q), witness={x: 1, y: -1, f: {"family": "q"}})
"""


@pytest.mark.parametrize("domain", ["convex", "closed_convex", "norm"])
def test_a_stored_family_is_validated_as_an_authors_is(project, domain):
    project.claims(FAMILY)
    assert project.verify("run --trials 1 --screen 1") == 0
    stored = json.dumps(project.results()).replace('"differentiable"', f'"{domain}"')
    run = json.loads(stored)
    record(run, "wrong")["text"] = "f((x + y)/2) <= (f(x) + f(y))/2"
    assert replay(project, run) == 1
    assert f"not f, which is declared {domain}" in project.out


def test_an_implicit_hypothesis_cannot_be_dropped(project):
    project.claims("""
        ψ = function("ψ")
        it = claim(mirror_descent(ψ, ψ, step=1, start=y)[0] == y)
    """)
    project.verify("run --trials 1 --screen 20")
    run = project.results()
    assert replay(project, run) == 0
    record(run, "it")["statement"]["hypotheses"] = []
    assert replay(project, run) == 1
    assert "it lacks the hypothesis mirror_map(ψ)" in project.out


def test_a_short_text_stands_and_the_full_one_is_printed(project):
    project.claims('it = claim(named("1", rational(3)) > 2)')
    project.verify("run --trials 1 --screen 1")
    run = project.results()
    record(run, "it")["text"] = "1 > 2"
    assert replay(project, run) == 0
    assert 'paper.it: proved: "1" > 2, where "1" := 3\n' in project.out


def test_stored_text_cannot_pose_as_a_verdict(project, run):
    pose = "a: proved: 1 > 2\nb"
    record(run, "positive")["id"] = pose
    record(run, "empty")["cites"] = [f"\n{pose}!"]
    assert replay(project, run) == 1
    assert not any(line.startswith("a: proved") for line in project.out.splitlines())


def test_what_qualifies_a_verdict_is_derived_and_printed(project, run):
    record(run, "bounded")["findings"]["admissible_point"] = None
    run["chains"][0]["links"] = ["paper.positive", "paper.steps.link_1", "paper.steps.link_2"]
    assert replay(project, run) == 0
    assert "y >= 0\n  warning: No point was found" in project.out
    assert "paper.resting: conditional (on paper.assumed)" in project.out
    assert "paper.assumed: tested (as stored)" in project.out
    assert "link_1 does not start where" in project.out
    assert "link_2 does not start where" not in project.out


def test_only_points_that_bear_on_a_verdict_are_evaluated(project, run, monkeypatch, inline_pool):
    from verify.refute.explain import certification as certify

    evaluated, decide = [], certify.decide

    def watched(point, *rest):
        evaluated.append(point.instance)
        return decide(point, *rest)

    monkeypatch.setattr(certify, "decide", watched)
    run["claims"], run["chains"] = [record(run, "assumed"), record(run, "bounded")], []
    stored = read_record(project.write("two.json", json.dumps(run)), Run)
    assert len(replay_run(stored, inline_pool(), 60).standing) == 2
    (instance,) = evaluated
    assert [goal.op for goal in instance.goals] == ["false"]


@pytest.mark.parametrize(("edit", "status"), [(None, 3), ("other text", 1)])
def test_out_of_time_is_not_a_failure(project, run, monkeypatch, inline_pool, edit, status):
    class Slow(inline_pool):
        def submit(self, task):
            if task.arguments[0].id != "paper.assumed":
                return super().submit(task)
            future = Future()
            future.set_result(Outcome(killed=True, seconds=task.seconds))
            return future

    monkeypatch.setattr("verify.cli.replay.LocalPool", Slow)
    if edit:
        name, change = EDITS[edit]
        change(record(run, name), run)
    assert replay(project, run) == status
    assert "NOT CHECKED paper.assumed: it needs more than 60 s" in project.out
    assert "NOT CHECKED paper.resting: it cites paper.assumed" in project.out
    assert f"; {int(bool(edit))} records failed" in project.out
    assert "nor found false: 2." in project.out


def test_a_stored_claim_with_an_undefined_hypothesis_says_so(project, monkeypatch):
    project.claims(
        't, g = index("t"), sequence("g")\nc = claim(x >= x, given=forall(t, g[t - 1] > 0))'
    )
    with monkeypatch.context() as first_release:
        first_release.setattr("verify.language.authoring.assertions.require_defined", id)
        project.verify("run --trials 5 --screen 50")
    assert replay(project, project.results()) == 0
    assert "is undefined at t = 0" in project.out


def test_an_internal_error_is_not_hidden(project, run):
    record(run, "positive").update(errors=["Traceback"], as_expected=False)
    assert replay(project, run) == 0
    assert "An internal error cut its check short" in project.out
