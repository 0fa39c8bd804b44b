"""Records of every kind, made without the engines, and a browser to look at their report."""

import os
import shutil
from dataclasses import replace

import pytest

from verify import *
from verify.kernel.certificate import Assume, Combine, Have, Term
from verify.kernel.logic import negate
from verify.kernel.storage import proof_to_json
from verify.language.operators.leaves import ONE
from verify.refute.findings import Boundary, Findings, Headroom, Profile, SharpConstant, Violation
from verify.report import write_reports
from verify.results import (
    ChainResult,
    Change,
    ClaimResult,
    Comparison,
    ImportFailure,
    Residual,
    Run,
    Settings,
    SourceFile,
    Trials,
    Unchecked,
)
from verify.results.records import About, FileWarning

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def record(name, verdict, stated, **fields):
    defaults = {"as_expected": True, "paper": "paper", "file": "paper/claims.py", "line": 3}
    return ClaimResult(
        id=f"paper.{name}",
        verdict=verdict,
        text=str(stated.statement),
        statement=stated.statement.to_json(),
        reproduce=f"verify run -k paper.{name} --seed 7",
        **defaults | fields,
    )


def make_run(name="x", words="Words"):
    """A run with one of everything. `name` names its variable, and `words` fills its free text."""
    x, y = reals(name), reals("y")
    square = define("q", None, lambda a: a**2)
    goal, bound = (square(x) >= x).node, (x >= 1).node
    terms = (Term(ONE, (negate(goal),)), Term(ONE, (bound,)), Term(ONE, (), (x - 1).node))
    certificate = proof_to_json((Assume(bound), Have(goal, (Combine(terms),))))
    witness = {name: "1/2"}
    violation = Violation("refuted", witness, 0, str(goal), left="1/4", right="1/2", gap="1/4")
    curve = tuple((k / 8, (k - 8) / (k + 8)) for k in range(1, 17))
    falsified = Findings(
        violation,
        profile=Profile(name, curve, 0.5, False),
        boundaries=(Boundary(name, 0.999, "below", witness),),
        sharp_constant=SharpConstant("left", 2.5),
    )
    sampled = Findings(
        screened=4096,
        trials=200,
        trivial=30,
        closest_margin=3e-9,
        margins=(0, 5, 0, 0, 15, 0, 0, 0, 30, 50, 100),
        ranges={name: (-1e12, 250.0), "y": (0.0, 3.0)},
        headroom=(Headroom(0, 3.0, 5.0, 200),),
    )
    false = {"witness": witness, "findings": falsified}
    tried = {"findings": sampled, "trials": Trials(4096, 200, 50)}
    repaired, wrong = claim(square(x) >= x, given=[x >= 1, y > 0]), claim(square(x) >= x)
    long_sum = sum(x**k / (k + y**2) for k in range(1, 16))
    claims = (
        record("repair", "proved", repaired, certificate=certificate, unused_hypotheses=(1,)),
        record("erratum", "refuted", wrong, kind="erratum", repair="paper.repair", **false),
        record("axiom", "tested", claim(exp(x) >= long_sum, given=y > 0), kind="axiom", **tried),
        record(
            "corollary",
            "conditional",
            claim(square(x) >= x, given=x >= 1),
            certificate=certificate,
            **dict.fromkeys(["cites", "uses", "unproved", "axioms"], ("paper.axiom",)),
        ),
        record("steps_1", "tested", claim(x * x == x**2), chain="paper.steps", **tried),
        record(
            "steps_2",
            "refuted",
            claim(x**2 == x),
            chain="paper.steps",
            as_expected=False,
            residual=Residual.of((x**2 - x).node),
            **false,
        ),
        record(
            "hard",
            "inconclusive",
            claim(x > 0),
            as_expected=False,
            cause=words,
            errors=(words,),
            warnings=(words,),
            cites=("paper.erratum",),
            depends_on_refuted=("paper.erratum",),
        ),
    )
    links = ("paper.steps_1", "paper.steps_2", "paper.steps_3")
    headlines = ("paper.erratum", "paper.corollary", "paper.steps", "paper.rest", "paper.absent")
    texts = {"note": words, "source": words}
    return Run(
        partial=True,
        unfinished=links[2:],
        settings=Settings(seed=7),
        versions={"mpmath": "1.3.0"},
        reproduce="verify run --seed 7",
        import_failures=(ImportFailure("paper/broken.py", words, 4, words),),
        warnings=(FileWarning("paper/claims.py", 9, words),),
        baseline=Comparison("baseline.json", (Change("paper.hard", "weaker", True, words),)),
        files=(SourceFile("paper/claims.py", "paper", words, About(words, words, headlines)),),
        claims=tuple(replace(c, title=f"{words} {k}", **texts) for k, c in enumerate(claims)),
        chains=(
            ChainResult(id="paper.steps", links=links, first_broken=links[1], title=words, **texts),
        ),
        not_checked=(Unchecked(id="paper.rest", title=words, reason=words, paper="paper"),),
    )


@pytest.fixture
def sample_run():
    return make_run


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        stop = pytest.fail if os.environ.get("VERIFY_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path, sample_run):
    """Opens a run's report. It must ask for nothing but itself, and log no error."""
    pages, faults = [], []

    def visit(run=None, fragment="", width=1200, **options):
        write_reports(run or sample_run(), tmp_path)
        address = (tmp_path / "index.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **options)
        page.set_default_timeout(20_000)
        page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address + fragment)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []
