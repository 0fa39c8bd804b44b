"""Answers and drawings from earlier runs: when they stand, and that a result says so."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import Future
from dataclasses import fields
from pathlib import Path

import pytest

from verify import *
from verify.language.claims import Claim
from verify.refute.findings import Findings, Violation
from verify.report import write_reports
from verify.results import Settings
from verify.run import journals, versions
from verify.run.baseline import read_results
from verify.run.campaign import Campaign
from verify.run.catalogue import Catalogue, Place
from verify.run.engines import Attempt, Checked
from verify.run.memory import Memory
from verify.run.versions import Installation
from verify.run.workers import Outcome

x, y = reals("x y")
BOTH = ("proof", "numeric")
FAST = "--trials 5 --screen 50"
MEMORY = Path("reports/.memory")


class Engines:
    """Notes which engines were asked. Unless told otherwise, each claim is proved."""

    def __init__(self, proof=None, numeric=None):
        self.asked, self._proof, self._numeric = [], proof, numeric or Outcome(Findings(trials=9))

    def capacity(self):
        return 1

    def submit(self, task):
        stated, *options = task.arguments
        self.asked.append("numeric" if options else "proof")
        proved = Outcome(Attempt(Checked({}, cited=tuple(c.statement for c in stated.cites))))
        future = Future()
        future.set_result(self._numeric if options else self._proof or proved)
        return future


def run(folder, claims, engines=None, known=None, on_cluster=False, **settings):
    catalogue = Catalogue()
    catalogue.add([(id, stated, Place()) for id, stated in claims.items()])
    memory = Memory(folder, on_cluster=on_cluster)
    campaign = Campaign(engines or Engines(), Settings(**settings), memory, known or {})
    campaign.complete(catalogue.needed(claims))
    memory.save(campaign.results.values())
    memory.prune(claims)
    return campaign.results


def reused(folder, stated, **keywords):
    engines = keywords.pop("engines", Engines())
    marked = run(folder, {"a": stated}, engines, **keywords)["a"].reused
    assert stated.cites or sorted([*marked, *engines.asked]) == sorted(BOTH)
    return marked


def printed_in(folder):
    (folder / "paper.tex").write_text(r"\begin{equation}\label{a} 1 \ge 0 \end{equation}")
    return claim(read_latex(folder / "paper.tex")["a"]).printed


f = function("f", None)
EDITS = {
    "statement": (claim(x >= 1).statement, ()),
    "kind": ("erratum", ()),
    "hints": (((x >= 2).node,), ()),
    "unknown": (x.node, ()),
    "families": (claim(f(x) >= 0, families=family(f, define("g", None, abs))).families, ()),
    "cites": ((claim(x >= 3),), ("numeric",)),
    "effort": (2, ("numeric",)),
    "witness": ({"x": "-1"}, ("proof",)),
    "trials": (7, ("proof",)),
    "boundary": (("x",), ("proof",)),
    "title": ("New", BOTH),
    "note": ("New", BOTH),
    "source": ("New", BOTH),
    "warnings": (("New",), BOTH),
    "repair": (claim(x >= 4), BOTH),
    "rests_on": ((claim(x >= 4),), BOTH),
    "printed": (None, BOTH),
}


@pytest.mark.parametrize("name", [field.name for field in fields(Claim)])
def test_an_edit_costs_the_answers_of_the_engines_that_see_it(tmp_path, name):
    before, (value, standing) = {"statement": claim(x >= 0).statement}, EDITS[name]
    value = printed_in(tmp_path) if name == "printed" else value
    assert value is not None
    assert reused(tmp_path, Claim(**before)) == ()
    assert run(tmp_path, {"a": Claim(**before | {name: value})})["a"].reused == standing
    assert reused(tmp_path, Claim(**before)) == BOTH


@pytest.mark.parametrize("option", [{"seed": 1}, {"trials": 3}, {"screen": 3}, {"digits": 20}])
def test_an_option_of_the_trials_costs_no_proof(tmp_path, option):
    reused(tmp_path, claim(x >= 0))
    assert reused(tmp_path, claim(x >= 0), **option) == ("proof",)


def test_nothing_outlasts_a_change_of_source_or_of_a_library(tmp_path, monkeypatch):
    def build():
        return versions.build.__wrapped__()

    monkeypatch.setattr(journals, "build", build)
    monkeypatch.setattr(versions, "_PACKAGE", package := tmp_path / "package")
    (package / "kernel").mkdir(parents=True)
    for source, standing in (("old", ()), ("old", BOTH), ("new", ())):
        (package / "kernel/rules.py").write_text(source)
        assert reused(tmp_path, claim(x >= 0)) == standing
    monkeypatch.setattr(versions, "version", lambda name: "0.0")
    assert reused(tmp_path, claim(x >= 0)) == ()


def test_what_other_software_answered_stands_only_on_a_cluster(tmp_path):
    other = Installation({"numpy": "0.0"}, "another build")
    remote = Engines(Outcome(Attempt(), elsewhere=other), Outcome(Findings(), elsewhere=other))
    reused(tmp_path, claim(x >= 0), engines=remote, on_cluster=True)
    assert reused(tmp_path, claim(x >= 0), on_cluster=True) == BOTH
    assert reused(tmp_path, claim(x >= 0), engines=Engines(Outcome(Attempt()))) == ()


@pytest.mark.parametrize(
    ("proof", "numeric"),
    [
        (Outcome(killed=True), Outcome(killed=True)),
        (Outcome(error="KeyError"), Outcome(error="KeyError")),
        (Outcome(Attempt(timed_out=True)), Outcome(Findings(trials=3, timed_out=True))),
    ],
)
def test_work_that_did_not_finish_is_done_again(tmp_path, proof, numeric):
    reused(tmp_path, claim(x >= 0), engines=Engines(proof, numeric))
    assert reused(tmp_path, claim(x >= 0), engines=Engines(Outcome(Attempt()))) == ()


def test_a_witness_that_the_search_has_not_seen_is_tried(tmp_path):
    found = Outcome(Findings(Violation("refuted", {"x": "-1"}, 0, "")))
    offered = {"a": {"x": "-2"}}
    for known, standing in (({}, ()), ({}, BOTH), (offered, ("proof",)), (offered, BOTH)):
        engines = Engines(Outcome(Attempt()), found)
        assert reused(tmp_path, claim(x >= 0), engines=engines, known=known) == standing


def test_a_proof_that_assumes_a_reused_one_says_so(tmp_path):
    lemma = claim(x >= 0)
    run(tmp_path, {"lemma": lemma})
    middle = claim(x >= 1, by=lemma)
    results = run(tmp_path, {"lemma": lemma, "middle": middle, "top": claim(x >= 2, by=middle)})
    assert [results[id].reused for id in ("middle", "top")] == [("cited",), ("cited",)]


def test_a_reused_proof_follows_the_verdict_of_what_it_cites(tmp_path):
    for proof, verdict in ((None, "proved"), (Outcome(Attempt()), "conditional")):
        lemma = claim(x >= 0, effort=2 if proof else 1)
        claims = {"lemma": lemma, "top": claim(x >= 1, by=lemma)}
        top = run(tmp_path, claims, Engines(proof))["top"]
        assert top.verdict == verdict
    # No longer proved outright, it is owed the full numeric search.
    assert top.reused == ("proof",)


def test_memory_does_not_grow_with_edits(tmp_path, monkeypatch):
    monkeypatch.setattr(journals, "STRAYS_KEPT", 6)
    monkeypatch.setattr("verify.run.memory.STRAY_NOTES_KEPT", 3)
    for edit in range(20):
        run(tmp_path, {"same": claim(x >= 0), "edited": claim(x >= edit), f"{edit}": claim(y >= 0)})
    assert len(list(tmp_path.rglob("*.jsonl"))) == 2 * (2 + journals.VERSIONS_KEPT) + 6
    assert set(Memory(tmp_path).seconds) == {"same", "edited", "16", "17", "18", "19"}
    assert run(tmp_path, {"same": claim(x >= 0)})["same"].reused == BOTH


PAPER = """
q = define("q", None, lambda a: a**2)
fixed = claim(q(x) >= x, given=x >= 1, title="Lemma")
wrong = erratum(q(x) >= x, repair=fixed)
steps = chain(x, "<=", x + 1, "<=", x + 2)
f = function("f", None)
assumed = erratum(f(x) >= 0, title="Assumption")
cites = erratum(f(y) >= -1, by=assumed)
"""


def unmarked(project):
    return [record | {"reused": []} for record in project.results()["claims"]]


def marks(project):
    return {mark for record in project.results()["claims"] for mark in record["reused"]}


@pytest.fixture
def tasks(project, inline_pool, monkeypatch):
    """The names of the functions that workers are given."""
    names, submit = [], inline_pool.submit

    def noting(pool, task):
        names.append(task.function.__name__)
        return submit(pool, task)

    monkeypatch.setattr(inline_pool, "submit", noting)
    return names


@pytest.mark.slow
def test_a_second_run_does_no_work_and_says_so_everywhere(project, tasks):
    project.claims(PAPER)
    assert project.verify(f"run {FAST}") == 0
    first, page = project.results()["claims"], Path("reports/index.html")
    assert "reused" not in project.out + page.read_text(encoding="utf-8")
    tasks.clear()
    assert project.verify(f"run {FAST}") == 0
    assert unmarked(project) == first
    assert project.out.count("reused: ") == page.read_text(encoding="utf-8").count(">reused<") == 6
    assert "not checked again" in Path("reports/violations.md").read_text(encoding="utf-8")
    assert project.pytest(FAST.replace("--", "--verify-")) == 0
    assert "6 of 6 claims reused" in project.out
    assert tasks == []
    assert project.verify("export reports/results.json") == 0
    assert project.out.count("; reused") == 6
    assert project.verify("replay reports/results.json") == 0


@pytest.mark.slow
def test_only_what_changed_is_drawn_and_the_page_is_as_one_from_nothing(project, tasks):
    edits = [
        ("q =", "\n\nq =", 0),
        ('"Lemma"', '"Lemma", note="A note."', 0),
        ('"Assumption"', '"Axiom"', 2),
        ("x + 2", "x + 3", 1),
        # The file's list of definitions loses q, which now means two things.
        ("f = f", 'other = claim(reals("q") ** 2 >= 0)\nf = f', 1),
    ]
    project.claims(text := PAPER)
    project.verify(f"run {FAST}")
    for old, new, drawn in edits:
        project.claims(text := text.replace(old, new, 1))
        tasks.clear()
        assert project.verify(f"run {FAST}") == 0
        assert tasks.count("_draw") == drawn
        write_reports(read_results(Path("reports/results.json")), Path("anew"))
        assert Path("reports/index.html").read_bytes() == Path("anew/index.html").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "reuses"),
    [
        ("--fresh", False),
        ("--cold", False),
        ("--update-baseline", False),
        ("--baseline reports/results.json", False),
        ("--baseline reports/results.json --reuse", True),
    ],
)
def test_a_gate_and_a_cold_run_reuse_nothing(project, tasks, options, reuses):
    project.claims("good = claim(x >= x)")
    project.verify(f"run {FAST}")
    tasks.clear()
    assert project.verify(f"run {FAST} {options}") == 0
    assert (bool(marks(project)), len(tasks)) == (reuses, 0 if reuses else 3)


def swap_proofs():
    one, other = MEMORY.glob("*-proof-*")
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0])
    one.write_bytes(contents[1])


def each_file(change):
    return lambda: [path.write_bytes(change(path.read_bytes())) for path in MEMORY.iterdir()]


def folders_for_files():
    for path in list(MEMORY.glob("*.jsonl")):
        path.unlink()
        path.mkdir()


@pytest.mark.slow
def test_a_damaged_memory_counts_as_absent(project):
    project.claims("good = claim(x >= x)\nbad = claim(x > x)")
    project.verify(f"run {FAST}")
    verdicts = project.verdicts()
    shutil.copytree(MEMORY, "sound")
    for damage, standing in [
        (swap_proofs, {"numeric"}),
        (each_file(lambda content: content[:-9]), set()),
        (each_file(lambda content: b"\xff\x00[" * 9), set()),
        (each_file(lambda content: content.replace(b'"shard":0', b'"shard":1')), set()),
        (each_file(lambda content: content.replace(b"<math", b"<forged")), set(BOTH)),
        (folders_for_files, set()),
    ]:
        shutil.copytree("sound", MEMORY, dirs_exist_ok=True)
        damage()
        assert project.verify(f"run {FAST}") == 1
        assert (project.verdicts(), marks(project)) == (verdicts, standing)
        assert "forged" not in Path("reports/index.html").read_text(encoding="utf-8")


def test_the_first_releases_memory_opens(project):
    project.claims("needle = erratum(x != rational(12345, 67891) + y**2 * 0)")
    witness = {"x": "12345/67891", "y": "0"}
    notes = {"format": 1, "witnesses": {"paper.needle": witness}, "seconds": {"paper.needle": 0.5}}
    project.write(MEMORY / "notes.json", json.dumps(notes))
    project.write(MEMORY / f"{'0' * 32}.jsonl", '\n[0, {"trials": 200}]')
    assert project.verify(f"run {FAST}") == 0
    assert project.records()["paper.needle"]["findings"]["violation"]["origin"] == "remembered"


@pytest.mark.slow
def test_two_runs_at_once_leave_a_memory_that_spares_a_third_every_worker_and_library(real_project):
    real_project.claims("good = claim(x**2 + 1 >= 2 * x)\nwrong = erratum(x**2 >= x)")
    command = ["-m", "verify", "run", *FAST.split(), "--jobs", "1"]
    runs = [subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) for _ in "ab"]
    assert [process.wait(180) for process in runs] == [0, 0]
    # A worker would list its imports here too.
    listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    third = subprocess.run([sys.executable, *command], capture_output=True, env=listing, check=True)
    assert [r["reused"] for r in real_project.results()["claims"]] == [list(BOTH)] * 2
    loaded = [line.rpartition(b"|")[2].strip().decode() for line in third.stderr.splitlines()]
    assert loaded.count("verify") == 1
    assert not {"sympy", "flint", "verify.refute.search", "verify.prove.search"} & set(loaded)
