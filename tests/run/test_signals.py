"""A run that is told to stop, through either door."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

COMMAND = "verify run --trials 500 --screen 0 --jobs 1"
PYTEST = "pytest -q --verify-trials 500 --verify-screen 0 --verify-jobs 1"


def heed_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and their children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize(
    ("door", "send", "number", "status"),
    [
        (COMMAND, os.killpg, signal.SIGINT, 130),
        (COMMAND, os.killpg, signal.SIGTERM, 130),
        (PYTEST, os.kill, signal.SIGTERM, pytest.ExitCode.INTERRUPTED),
    ],
)
@pytest.mark.slow
def test_the_finished_claims_are_reported(real_project, door, send, number, status):
    # An author's low cap makes shards small, and puts the claim first unless times are known.
    real_project.claims("quick = claim(x**2 >= 0)\nslow = claim(x**4 >= 0, trials=1)")
    notes = {"format": 1, "seconds": {"paper.quick": 2, "paper.slow": 1}}
    real_project.write("reports/.memory/notes.json", json.dumps(notes))
    command = [sys.executable, "-m", *door.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, preexec_fn=heed_ctrl_c, **pipes) as run:
        while len(list(Path("reports/.memory").glob("*numeric*.jsonl"))) < 2 and run.poll() is None:
            time.sleep(0.005)
        send(run.pid, number)
        _, errors = run.communicate(timeout=60)
    assert (run.returncode, errors) == (status, "verify: interrupted\n" * (door == COMMAND))
    results = real_project.results()
    assert (results["partial"], results["unfinished"]) == (True, ["paper.slow"])
    assert real_project.verdicts() == {"paper.quick": "proved"}


def test_a_signal_does_not_cut_the_writing_of_reports_short(project, monkeypatch):
    project.claims("square = claim(x**2 >= 0, trials=5)")
    monkeypatch.setattr("verify.run.session.versions_among", signalling)
    assert project.verify("run") == 130
    assert "paper.square" in Path("reports/index.html").read_text(encoding="utf-8")


def signalling(used):
    signal.raise_signal(signal.SIGTERM)
    return {}
