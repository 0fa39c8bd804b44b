"""The pytest plugin, loaded through its entry point."""

import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

FAST = "--verify-trials 20 --verify-screen 200"
PAPER = """
square = claim(x**2 >= 0)
fixed = claim(x**2 >= x, given=x >= 1)
wrong = erratum(x**2 >= x, repair=fixed)
later = not_checked("Theorem 3", "It needs measure theory.")
"""


def outcomes(file="junit.xml"):
    def outcome(case):
        marks = [mark for mark in case if mark.tag in ("failure", "error", "skipped")]
        return marks[0].get("type", marks[0].tag) if marks else "passed"

    return {case.get("name"): outcome(case) for case in ElementTree.parse(file).iter("testcase")}


@pytest.mark.slow
def test_one_test_a_claim_and_the_same_reports_as_the_command(project):
    project.claims(PAPER + "false = claim(x >= 1)\ntrue = erratum(x >= x)")
    project.write("identities/paper/broken.py", "1 / 0")
    project.write("scripts/deploy.py", "open('imported', 'w')")
    assert project.pytest(f"identities scripts {FAST} --junitxml junit.xml") == 1
    assert outcomes() == {
        "import": "failure",
        "paper.square": "passed",
        "paper.fixed": "passed",
        "paper.wrong": "pytest.xfail",
        "paper.false": "failure",
        "paper.true": "failure",
        "paper.later": "pytest.skip",
    }
    assert not Path("imported").exists()
    project.verify("run identities scripts/../identities --trials 20 --screen 200 --out direct")
    assert project.records() == project.records("direct")
    assert Path("reports/index.html").exists()


@pytest.mark.slow
def test_a_keyword_selects_tests_and_repairs_are_still_checked(project):
    project.claims(PAPER)
    assert project.pytest(f"identities/paper/claims.py -k wrong {FAST} --junitxml junit.xml") == 0
    assert outcomes() == {"paper.wrong": "pytest.xfail"}
    assert list(project.verdicts()) == ["paper.fixed", "paper.wrong"]


@pytest.mark.slow
def test_a_file_named_on_the_command_line_is_imported_once(project):
    project.claims("open('imports', 'a').write('.')\nsquare = claim(x**2 >= 0)")
    assert project.pytest(f"identities/paper/claims.py::paper.square {FAST}") == 0
    assert Path("imports").read_text() == "."


@pytest.mark.slow
def test_the_ini_option_names_the_folders(project):
    project.write("pytest.ini", "[pytest]\nverify_folders = lemmas")
    project.claims("square = claim(x**2 >= 0)", "lemmas/paper/claims.py")
    project.claims("false = claim(x >= 1)")
    assert project.pytest(FAST) == 0
    assert list(project.verdicts()) == ["paper.square"]


@pytest.mark.slow
def test_reports_that_cannot_be_written_are_a_usage_error(project):
    project.claims(PAPER)
    project.write("notes.txt", "")
    assert project.pytest("identities --verify-out=notes.txt") == pytest.ExitCode.USAGE_ERROR
    assert "notes.txt is not a folder" in project.err


@pytest.mark.slow
def test_a_session_that_checks_nothing_writes_no_report(project):
    project.claims(PAPER)
    assert project.pytest("--collect-only") == 0
    project.write("empty.json", '{"format": 1, "claims": []}')
    assert project.pytest("--baseline empty.json -k 'a and'") == pytest.ExitCode.USAGE_ERROR
    project.claims(PAPER, "identities/paper/copy.py")
    assert project.pytest() == pytest.ExitCode.INTERRUPTED
    assert "paper.square is used twice" in project.out
    assert not Path("reports").exists()


@pytest.mark.slow
def test_the_baseline_gates_pytest_too(project):
    project.claims(PAPER)
    project.verify("run --trials 20 --screen 200 --update-baseline")
    gate = f"{FAST} --baseline reports/baseline.json --junitxml junit.xml"
    assert project.pytest(f"{gate} -k square") == 0
    project.claims(PAPER.replace("erratum(x**2 >= x", "erratum(x**2 >= 2 * x"))
    assert project.pytest(f"{gate} -k wrong") == 1
    assert outcomes() == {"paper.wrong": "failure"}
    project.claims("")
    assert project.pytest(gate) == 1
    assert "paper.square: It has vanished" in project.out
    assert project.pytest("--baseline absent.json") == pytest.ExitCode.USAGE_ERROR


@pytest.mark.slow
def test_xdist_gives_one_merged_report(project):
    project.claims(PAPER + 'steps = chain(x, "<=", x + 1, "<=", x, false_links=[2])')
    command = [sys.executable, "-m", "pytest", "identities", "-n", "2", *FAST.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stdout
    project.verify("run --trials 20 --screen 200 --out direct")
    assert project.results() == project.results("direct")


def test_it_is_inert_in_a_project_with_no_claims(real_project):
    real_project.write("identities/models.py", "raise RuntimeError('needs a database')")
    real_project.write(
        "test_other.py",
        """
        import sys
        def test_nothing_heavy_is_loaded():
            assert "verify.plugin" in sys.modules
            assert not {"verify.run.session", "sympy", "numpy", "loky"} & set(sys.modules)
        """,
    )
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert not Path("reports").exists()


THEIR_OPTION = "def pytest_addoption(parser):\n    parser.addoption('--baseline', default='none')\n"


@pytest.mark.parametrize(
    ("home", "line", "value"),
    [
        ("conftest.py", "--baseline old.json", "old.json"),
        ("tests/conftest.py", "'--baseline=a b'", "a b"),
        ("loaded/late/conftest.py", "", "none"),
        ("their_plugin.py", "-p their_plugin --baseline old.json", "old.json"),
    ],
)
@pytest.mark.slow
def test_another_project_may_have_a_baseline_option(real_project, home, line, value):
    real_project.write(home, THEIR_OPTION)
    test = f"def test(request):\n    assert request.config.getoption('baseline') == {value!r}"
    real_project.write("tests/test_theirs.py", test)
    command = [sys.executable, "-m", "pytest", *shlex.split(line)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert not Path("reports").exists()


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--baseline 'a b/c.json'", "'--baseline=a b/c.json'"])
def test_our_baseline_option_hides_no_conftest(project, option):
    project.write("testing/conftest.py", THEIR_OPTION.replace("baseline", "theirs"))
    project.write("a b/c.json", "{")
    line = f"{option} --theirs=1 --import-mode=importlib --rootdir=."
    assert project.pytest(line) == pytest.ExitCode.USAGE_ERROR
    assert "c.json is damaged" in project.err


@pytest.mark.slow
def test_a_file_that_hangs_is_named_while_it_hangs(real_project):
    real_project.write("conftest.py", "import verify.run.failures as f\nf.PATIENCE = 0.1")
    real_project.claims("import time\ntime.sleep(60)")
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", "pytest"], **pipes) as run:
        first = run.stderr.readline()
        run.kill()
    assert "still importing identities/paper/claims.py" in first


@pytest.mark.parametrize("stated", ["", "square = claim(x**2 >= 0)"])
@pytest.mark.slow
def test_both_doors_show_a_files_warnings(project, stated):
    project.claims(f"x**2 >= 1\n{stated}")
    project.pytest(FAST)
    assert "warning: identities/paper/claims.py:3" in project.out
    project.verify("run --trials 20")
    assert "warning: identities/paper/claims.py:3" in project.out + project.err


@pytest.mark.slow
def test_a_constant_is_found_as_the_command_finds_it(project):
    project.claims('c = positives("c")\nleast = claim(2 * x <= c * x**2 + 4, find=c)')
    assert project.pytest(f"identities {FAST}") == 0
    project.verify("run --trials 20 --screen 200 --out direct")
    assert "1/4 is proved" in project.out
    assert project.records() == project.records("direct")
