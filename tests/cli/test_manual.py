"""Runs the examples in the manual's pages, from top to bottom in an empty folder.

In a console block, the lines after a command are parts of its output; `# exit N` is its status.
A block that starts with a path in a comment is saved there. Any other Python block is run, and the
claims that it states are checked.
"""

import json
import re
from dataclasses import fields
from pathlib import Path

import pytest

from verify import check, claim, reals
from verify.language.claims import Claim
from verify.results import ClaimResult, Run
from verify.run.options import RUN_OPTIONS

DOCS = Path(__file__).parents[2] / "docs"
PAGES = [
    "tutorial",
    "language",
    "latex",
    "sets",
    "matrices",
    "flows",
    "randomness",
    "proofs",
    "trials",
    "worst_cases",
    "commands",
    "sources",
    "ci",
    "formats",
    "report",
]


def page(name):
    return (DOCS / f"{name}.md").read_text(encoding="utf-8")


def blocks(name):
    return re.findall(r"^```(\w+)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def run_console(project, text):
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, *shown = example.splitlines()
        command, _, status = line.partition("# exit ")
        program, _, arguments = command.partition(" ")
        assert getattr(project, program)(arguments) == int(status or 0), project.out + project.err
        for expected in shown:
            assert " ".join(expected.split()) in " ".join(project.out.split())


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.slow
def test_the_examples_run(project, name):
    assert blocks(name)
    names = {}
    for language, text in blocks(name):
        if language == "console":
            run_console(project, text)
        elif language == "json":
            assert json.loads(text) == claim(reals("x") >= 0).statement.to_json()
        elif saved := re.match(r"[#%] (\S+\.(py|tex))\n", text):
            project.write(saved[1], text)
        elif language == "python":
            exec(text, names)
    for label, value in names.items():
        if isinstance(value, Claim):
            assert check(value, trials=10).as_expected, label


@pytest.mark.slow
def test_the_readme_gives_the_verdicts_of_the_tutorials_paper(project):
    claims = dict(blocks("../README"))["python"]
    project.write("paper.tex", blocks("tutorial")[0][1])
    project.write("identities/mine/claims.py", claims)
    assert project.verify("run --trials 10") == 1
    assert project.verdicts() == {
        f"mine.{name}": verdict
        for name, verdict in re.findall(r"^(\w+) = claim\(.*# (\w+)$", claims, re.MULTILINE)
    }


def test_every_field_and_option_is_documented():
    stored = [field.name for record in (Run, ClaimResult) for field in fields(record)]
    assert [name for name in stored if f"`{name}`" not in page("formats")] == []
    assert [name for name in RUN_OPTIONS if f"`--{name}" not in page("commands")] == []
