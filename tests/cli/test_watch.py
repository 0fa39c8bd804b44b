"""`verify run --watch`, as a user leaves it running."""

import os
import queue
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from verify.run.selection import Selection
from verify.run.watching import Inputs, Use, stamp

WAITING = "Watching for changes"
# Each import notes itself in a file that it also reads, which must start no run.
CLAIMS = """
import pathlib
from limits import least
log = pathlib.Path("identities/paper/imports")
log.write_text((log.read_text() if log.exists() else "") + ".")
steady = claim(x**2 >= 0)
edited = claim(x**2 >= least)
"""


class Watch:
    def __init__(self, process):
        self.process, self._lines = process, queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)
        self._lines.put(None)

    def until(self, words):
        """All that it prints up to a line with these words, or with None up to its end."""
        said = ""
        while (line := self._lines.get(timeout=180)) is not None:
            said += line
            if words and words in line:
                return said
        assert words is None, said
        return said


@pytest.fixture
def watch(real_project):
    real_project.claims(CLAIMS)
    # Python finds this module, and not our loader.
    real_project.write("library/limits.py", "least = 0")
    path = os.pathsep.join(filter(None, ["library", os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [sys.executable, "-m", "verify", "run", "--watch", "--trials=5", "--screen=50", "--jobs=1"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONPATH": path},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        yield Watch(process)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.slow
def test_a_session_of_edits(real_project, watch):
    assert "2 proved; 0 not as expected" in watch.until(WAITING)

    real_project.write("library/.limits.py.swap", "least = 1").replace("library/limits.py")
    said = watch.until(WAITING)
    assert "Saved: library/limits.py" in said
    assert "paper.edited: was proved, now refuted" in said
    assert "paper.steady" not in said
    assert real_project.records()["paper.steady"]["reused"] == ["proof", "numeric"]

    real_project.write("library/limits.py", "least = (")
    said = watch.until(WAITING)
    assert "SyntaxError" in said
    assert "gone" not in said
    real_project.write("library/limits.py", "least = -1")
    assert "paper.edited: was refuted, now proved" in watch.until(WAITING)
    assert Path("identities/paper/imports").read_text() == "..."

    # A save overtakes a run that would never end.
    later = "identities/new/claims.py"
    real_project.claims("print('looping', flush=True)\nwhile True: pass", later)
    assert f"New: {later}" in watch.until("looping")
    real_project.claims("added = claim(x >= x)", later)
    said = watch.until(WAITING)
    assert "new.added: new, proved" in said
    assert "PARTIAL" not in said

    Path(later).unlink()
    assert "new.added: was proved, now gone" in watch.until(WAITING)
    assert real_project.verdicts() == {"paper.steady": "proved", "paper.edited": "proved"}

    os.killpg(watch.process.pid, signal.SIGINT)
    assert watch.until(None) == "verify: interrupted\n"
    assert watch.process.wait() == 130


def test_only_what_a_run_reads_is_a_change(project):
    claims, data = project.claims(""), project.write("data/table.csv", "1")
    inputs = Inputs(Selection((Path("identities"),)), [Path("reports/results.json")])
    for path in (data, project.root / "data/absent.csv", project.root / "reports/results.json"):
        inputs.add(Use(path, stamp(path)))
    for other in ("reports/results.json", "data/other.csv", "identities/paper/.#claims.py"):
        project.write(other, "")
    assert inputs.changes() == {}
    data.write_text("12")
    claims.rename(renamed := claims.with_name("renamed.py"))
    absent = project.write("data/absent.csv", "")
    assert inputs.changes() == {data: "Saved", claims: "Deleted", renamed: "New", absent: "New"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--watch --update-baseline", "would accept every save"),
        ("--watch absent", "absent does not exist"),
        ("--watch --baseline absent.json", "cannot read absent.json"),
        ("--reuse --fresh", "--reuse contradicts --fresh"),
        ("--watch --reuse --cold", "--reuse contradicts --cold"),
    ],
)
def test_options_that_make_no_sense_are_refused(project, line, message):
    project.claims("good = claim(x**2 >= 0)")
    assert project.verify(f"run {line}") == 2
    assert message in project.err
