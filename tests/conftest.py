"""A scratch project, for the tests that go through the command line or pytest."""

import json
import os
import shlex
import sys
import time
from concurrent.futures import Future
from pathlib import Path
from textwrap import dedent

import pytest

from verify.cli import main
from verify.run.workers import ONE_THREAD, Outcome

# As in a worker. The BLAS threads of two busy processes slow each other tenfold.
os.environ.update(ONE_THREAD)

HEADER = 'from verify import *\nx, y = reals("x y")\n'


@pytest.fixture(autouse=True)
def limit_on_digits():
    """A command lifts Python's limit for its whole process, which later tests share."""
    before = sys.get_int_max_str_digits()
    yield
    sys.set_int_max_str_digits(before)


class InlinePool:
    """Runs each task at once in this process, which spares a test the start of two interpreters."""

    def __init__(self, jobs=None):
        self.jobs = jobs or 1

    def capacity(self):
        return self.jobs

    def submit(self, task):
        future = Future()
        future.set_result(Outcome(task.function(*task.arguments, time.monotonic() + task.seconds)))
        return future

    def close(self):
        pass


class Project:
    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys
        self.out = self.err = ""

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text), encoding="utf-8")
        return file

    def claims(self, text, path="identities/paper/claims.py"):
        return self.write(path, HEADER + dedent(text))

    def verify(self, line):
        """The exit status of `verify LINE`. What it printed is then in `out` and `err`."""
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        self.out, self.err = self._capsys.readouterr()
        return status

    def pytest(self, line=""):
        status = pytest.main(
            [*shlex.split(line), "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        )
        self.out, self.err = self._capsys.readouterr()
        return status

    def results(self, folder="reports"):
        return json.loads((self.root / folder / "results.json").read_text(encoding="utf-8"))

    def records(self, folder="reports"):
        return {record["id"]: record for record in self.results(folder)["claims"]}

    def verdicts(self, folder="reports"):
        return {id: record["verdict"] for id, record in self.records(folder).items()}


@pytest.fixture
def real_project(tmp_path, monkeypatch, capsys):
    """An empty folder to work in, with real worker processes."""
    monkeypatch.chdir(tmp_path)
    return Project(Path.cwd(), capsys)


@pytest.fixture
def inline_pool():
    return InlinePool


@pytest.fixture
def project(real_project, monkeypatch):
    """The same, with tasks run in this process."""
    for module in ("run.session", "run.single", "cli.replay", "cli.read"):
        monkeypatch.setattr(f"verify.{module}.LocalPool", InlinePool)
    return real_project
