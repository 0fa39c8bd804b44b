"""The workflow of `verify init --github`. `.ci/wheel` also installs what it ships."""

import re
import zipfile
from pathlib import Path

import pytest


def step(start):
    workflow = Path(".github/workflows/verify.yml").read_text(encoding="utf-8")
    return re.search(rf"^[ \-run:]*{start} (.*)", workflow, re.MULTILINE)[1]


@pytest.mark.parametrize("name", ["", "'my papers/it: #1'"])
@pytest.mark.slow
def test_the_gate_passes_as_generated_and_can_fail(project, name):
    assert project.verify(f"init --github {name}") == 0
    assert project.verify(step("exec verify")) == 0
    (claims,) = Path().rglob("claims.py")
    claims.write_text(claims.read_text("utf-8").replace("x >= 1", "x >= 2"), "utf-8")
    assert project.verify(step("exec verify")) == 1
    (wheel,) = Path().glob(step("pip install"))
    assert "verify/cli/templates/verify.yml" in zipfile.ZipFile(wheel).namelist()


def test_the_users_own_files_are_neither_run_nor_replaced(project):
    project.claims("open('executed', 'w')\nmine = claim(x >= x)")
    assert project.verify("init --github") == 0
    assert not Path("executed").exists()
    assert project.verify(f"{step('exec verify')} --update-baseline") == 0
    accepted = Path("reports/baseline.json").read_bytes()
    assert project.verify("init second --github") == 0
    assert Path("reports/baseline.json").read_bytes() == accepted
