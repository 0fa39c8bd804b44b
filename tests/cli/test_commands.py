"""The commands, as a user types them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import verify
from verify import *

FAST = "--trials 20 --screen 200"
VERIFY = [sys.executable, "-m", "verify"]


def test_a_failing_run_still_writes_every_report(project):
    project.claims("good = claim(x**2 >= 0)\nbad = claim(x**2 >= x, title='[/b] \\x1b[2J')")
    project.write("identities/paper/broken.py", "1 / 0")
    assert project.verify(f"run {FAST} --digits 60 --seed 3") == 1
    assert project.verdicts() == {"paper.good": "proved", "paper.bad": "refuted"}
    assert project.records()["paper.good"]["trials"] == {
        "screened": 200,
        "mpmath": 20,
        "digits": 60,
    }
    assert "broken.py:1: ZeroDivisionError" in project.out
    for name in ("index.html", "violations.md"):
        assert "paper.bad" in Path("reports", name).read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["replay", "export"])
def test_a_baseline_in_place_of_results_is_named_as_such(project, command):
    project.claims("good = claim(x**2 >= 0)")
    assert project.verify(f"run {FAST} --update-baseline") == 0
    assert project.verify(f"{command} reports/baseline.json") == 2
    assert "is a baseline" in project.err


def test_a_claims_command_reproduces_it(project):
    project.claims("a = claim(x >= x)\nbad = claim(x * y <= x + y)", "my papers/it's/claims.py")
    assert project.verify(f"run 'my papers' {FAST} --seed -3 --cold") == 1
    first = project.records()["it's.bad"]
    assert project.verify(first["reproduce"].removeprefix("verify ")) == 1
    assert project.records()["it's.bad"] == first


@pytest.mark.parametrize("folder", ["paper", "my paper", "Smith and Jones (2020)", "-draft"])
@pytest.mark.slow
def test_each_command_checks_its_own_claim_alone(project, folder):
    names = ["lemma_1", "lemma_10", "Lemma_1"]
    stated = "".join(f"{name} = claim(x >= x)\n" for name in names)
    project.claims(
        f"{stated}more = {{k: claim(x >= x) for k in ('a', 'a or b')}}", f"{folder}/a.py"
    )
    assert project.verify(f"run './{folder}' {FAST}") == 0
    assert len(project.records()) == 5
    for number, (id, record) in enumerate(project.records().items()):
        project.verify(f"{record['reproduce'].removeprefix('verify ')} --out {number}")
        assert project.records(str(number)) == {id: record}


def test_the_totals_name_what_else_failed_the_run(project):
    project.claims("good = claim(x**2 >= 0)")
    assert project.verify(f"run {FAST} --update-baseline") == 0
    assert "1 proved; 0 not as expected\n" in project.out
    project.claims("def (")
    assert project.verify(f"run {FAST} --baseline reports/baseline.json") == 1
    assert "0 not as expected; 1 import failure; 1 regression\n" in project.out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_path_that_is_not_text_is_refused_before_any_work(project):
    project.claims("good = claim(x**2 >= 0)", "identities/G\udcf6del/claims.py")
    assert project.verify(f"run {FAST}") == 2
    assert "is not text in this locale" in project.err
    assert not Path("reports").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="a closed pipe is another error there")
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.slow
def test_a_reader_that_leaves_early_changes_nothing(real_project, unbuffered):
    real_project.claims("good = claim(x**2 >= 0)")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed_pipe:
        done = subprocess.run(
            [*VERIFY, "run", *FAST.split(), "--update-baseline"],
            stdout=closed_pipe,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            check=False,
        )
    assert (done.returncode, done.stderr) == (0, b"")
    assert Path("reports/baseline.json").exists()


def test_cited_claims_and_repairs_are_checked_when_needed(project):
    project.claims("base = claim(x**2 >= 0)\nunused = claim(x >= 1)", "identities/paper/base.py")
    project.claims(
        """
        from base import base
        fixed = claim(x**2 + 1 >= 0, by=base)
        wrong = erratum(x**2 >= 1, repair=fixed)
        other = claim(x >= 2)
        """
    )
    assert project.verify(f"run identities/paper/claims.py -k wrong {FAST}") == 0
    assert list(project.verdicts()) == ["paper.base", "paper.fixed", "paper.wrong"]


def test_the_first_broken_link_of_a_chain_is_named_with_its_witness(project):
    project.claims('steps = chain(2 * x, "<=", x**2 + 1, "<=", x**2, "<=", -1)')
    assert project.verify(f"run {FAST}") == 1
    assert list(project.verdicts().values()) == ["proved", "refuted", "refuted"]
    assert project.results()["chains"][0]["first_broken"] == "paper.steps.link_2"
    assert "first breaks at paper.steps.link_2: refuted at x = " in project.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "choose a command"),
        ("run absent", "absent does not exist"),
        ("run --trials 1 identities absent", "absent does not exist"),
        ("run notes.txt", "not a Python file"),
        ("run empty", "no claims were found"),
        ("run -k absent", "no claims match"),
        ("run -k 'a and'", "malformed"),
        ("run --trials -1", "whole number"),
        ("run --jobs 0", "whole number"),
        ("run --digits 1e9", "whole number"),
        ("run --timeout nan", "seconds"),
        ("run --sead 1", "unrecognized"),
        ("run --out notes.txt", "not a folder"),
        ("run --out notes.txt/inner", "notes.txt is not a folder"),
        (f"run --out new/{'n' * 300}", "cannot write"),
        ("run --out taken", "index.html: it is a folder"),
        ("run --out measured", "experiments.json is damaged"),
        ("run --update-baseline --baseline notes.txt/b.json", "notes.txt is not a folder"),
        ("init --github ../outside", "a workflow cannot name"),
        ("init --github 'a/${{ b }}'", "a workflow cannot name"),
        ("run --baseline absent.json", "cannot read absent.json"),
        ("run --baseline notes.txt", "damaged"),
        ("replay absent.json", "cannot read absent.json"),
        ("check '1/2x > 0'", "^"),
        ("check --json 'x + 1'", "^"),
        ("init paper", "exists already"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(project, line, message):
    project.claims("good = claim(x**2 >= 0)\nlater = not_checked('Theorem 3', 'Too hard.')")
    project.write("notes.txt", "")
    project.write("empty/__init__.py", "")
    project.write("taken/index.html/file", "")
    project.write("measured/experiments.json", "{")
    assert project.verify(line) == 2
    assert message in project.err
    assert project.out == ""
    assert not Path("reports").exists()


@pytest.mark.parametrize(
    ("line", "verdict", "status"),
    [
        ("-- '-x^2 <= 0'", "proved", 0),
        ("'-x<=1' --given '-1<=x' --seed -1", "proved", 0),
        ("'n^2 >= 2n' --integer n", "refuted", 1),
        ("'x/x = 1'", "undefined", 1),
        ("'x > 5' --given 'x > 1' --given 'x < 0'", "vacuous", 1),
    ],
)
def test_check_prints_one_record_that_its_command_reproduces(project, line, verdict, status):
    assert project.verify(f"check --json {line}") == status
    record = json.loads(project.out)
    assert record["verdict"] == verdict
    project.verify(record["reproduce"].replace("verify check", "check --json"))
    assert json.loads(project.out) == record
    assert list(project.root.iterdir()) == []


def test_the_python_call_takes_a_claim(project):
    x = reals("x")
    assert verify.check(claim(x**2 >= 0), trials=5).verdict == "proved"
    with pytest.raises(TypeError, match="takes a claim"):
        verify.check(x**2 >= 0)
    for bad in ({"trials": -1}, {"timeout": 0}):
        with pytest.raises(ValueError, match="must be"):
            verify.check(claim(x**2 >= 0), **bad)


@pytest.mark.slow
def test_the_python_call_works_in_a_script_with_no_main_guard(real_project):
    script = real_project.claims("print(check(claim(x**2 >= x), trials=5).verdict)", "script.py")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("refuted\n", "")


@pytest.mark.slow
def test_workers_import_nothing_from_the_current_folder(real_project):
    for name in ("random", "signal", "numbers"):
        real_project.write(f"{name}.py", "open('executed', 'w')")
    command = [Path(sys.executable).with_name("verify"), "check", "x^2 >= 0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert not Path("executed").exists()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *VERIFY[1:], "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "verify.cli" in loaded
    assert not loaded & {"sympy", "numpy", "rich", "lark", "jinja2", "loky", "msgspec", "pytest"}


@pytest.mark.slow
def test_the_examples_run_in_an_empty_folder(project):
    assert project.verify(f"run --examples -k esmd.lemma_2 {FAST}") == 0
    assert project.verdicts() == {"esmd.lemma_2": "proved"}


@pytest.mark.parametrize("door", [["verify", "run"], ["pytest", "-p", "no:cacheprovider"]])
@pytest.mark.slow
def test_a_constant_may_be_longer_than_pythons_limit_on_digits(real_project, door):
    real_project.claims(f"long = claim(x**2 + {'7' * 5000} > 0, trials=5)")
    done = subprocess.run([sys.executable, "-m", *door], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert real_project.verdicts() == {"paper.long": "proved"}
