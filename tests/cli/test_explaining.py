"""A run says why claims are not proved, how long they took, and how far it has got."""

import json
import threading

from verify.cli import progress
from verify.run.summary import durations

CLAIMS = """
hard = cos(sin(x)) > sin(cos(x))
few = {"trials": 2, "effort": 0.002}
hinted = claim(hard, by=[x**2 >= 0, x**2 >= x, hard], **few)
spare = claim(x**2 >= 0, by=[x >= 0], **few)
first, second = (erratum(x < 3, witness={x: 2}, **few) for _ in "12")
"""


def test_a_run_explains_itself_and_replay_checks_a_false_hint(project):
    project.claims(CLAIMS)
    assert project.verify("run --durations identities") == 0
    assert "paper.hinted: not proved:\n  hint 1, x^2 >= 0, was proved\n" in project.out
    assert "hint 2, x^2 >= x, is false at x = 1/2, where its sides are 1/4 and 1/2" in project.out
    assert "hint 3, cos(sin(x)) > sin(cos(x)), stayed open" in project.out
    assert "paper.spare: proved without some of its hints: hint 1, x >= 0, is false" in project.out
    assert project.out.count("The pinned witness") == 1
    assert "paper.first, paper.second: warning: The pinned witness" in project.out

    records = project.records()
    hints = records["paper.hinted"]["diagnosis"]["hints"]
    assert [hint["status"] for hint in hints] == ["proved", "false", "open"]
    assert records["paper.first"]["diagnosis"] is None
    assert project.verify("replay reports/results.json") == 0

    results = project.results()
    hinted = next(record for record in results["claims"] if record["id"] == "paper.hinted")
    hinted["diagnosis"]["hints"][1]["violation"]["witness"] = {"x": "2"}
    project.write("forged.json", json.dumps(results))
    assert project.verify("replay forged.json") == 1
    assert "its hint 2 is stored as false" in project.out + project.err

    assert project.verify("run --durations 1") == 0
    assert "no claim was checked anew" in project.out
    assert "hint 2, x^2 >= x, is false" in project.out


def test_durations_list_the_slowest_first():
    seconds = {"a": (1.0, 1.0), "b": (0.5, 4.0), "c": (0.0, 0.1)}
    rows = [line.split() for line in durations(seconds, 2)][1:]
    assert rows == [["4.50", "0.50", "4.00", "b"], ["2.00", "1.00", "1.00", "a"]]
    assert len(list(durations(seconds, 0))) == 4


def test_a_log_gets_lines_while_no_task_ends(monkeypatch, capsys):
    asked = threading.Semaphore(0)
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.001)
    with progress.progress("claims", 3, lambda: asked.release() or ["b"]) as update:
        update(1)
        while asked.acquire(blocking=False):
            pass
        assert all(asked.acquire(timeout=60) for _ in range(3))
    line = capsys.readouterr().err.splitlines()[-1]
    assert line.startswith("verify: 1 of 3 claims checked in ")
    assert line.endswith("; working on b")
