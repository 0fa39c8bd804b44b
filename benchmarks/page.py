"""The report in Chromium, with the stored catalogue repeated up to 1,000 claims."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from benchmarks.timing import ROOT, require, seconds, show
from verify.report import write_reports
from verify.report.drawing import draw
from verify.report.sheets import sheets
from verify.results import Run
from verify.results.files import read_record
from verify.run.workers import allow_deep_trees

CLAIMS, REPEATS = 1000, 5
_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
_SEARCH = "form.elements.query.value = 'theorem 4'; form.dispatchEvent(new Event('input'))"
_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def copy(run: Run, number: int) -> Run:
    """As other papers: each id starts with the number."""

    def moved(ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(f"{number}:{id}" for id in ids)

    def one(id: str | None) -> str | None:
        return id and f"{number}:{id}"

    claims = (
        replace(
            claim,
            **{name: one(getattr(claim, name)) for name in ("id", "paper", "repair", "chain")},
            **{name: moved(getattr(claim, name)) for name in ("cites", "uses", "rests_on")},
        )
        for claim in run.claims
    )
    chains = (replace(c, id=one(c.id), links=moved(c.links)) for c in run.chains)
    return Run(claims=tuple(claims), chains=tuple(chains))


def visit(browser: Browser, file: Path, claims: int) -> list[float]:
    """The CPU time of the page's main thread in each action, until the next frame is drawn."""
    page = browser.new_page(offline=True)
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    totals = [0.0]
    for action in (
        lambda: page.goto(file.as_uri()),
        lambda: page.evaluate(_SEARCH),
        lambda: page.evaluate("document.querySelector('#found .proved summary').click()"),
    ):
        action()
        page.evaluate(_FRAME)
        metrics = session.send("Performance.getMetrics")["metrics"]
        totals += [metric["value"] for metric in metrics if metric["name"] == "TaskDuration"]
    times = [after - before for before, after in pairwise(totals)]
    require(page.locator("article").count() == claims, "a claim has no card")
    require(page.locator("#found .proof math").count(), "no proof was shown")
    page.close()
    return times


def table() -> Iterator[list[str]]:
    allow_deep_trees()
    run = read_record(ROOT / "reports/results.json", Run)
    drawn = {id: drawing for sheet in sheets(run) for id, drawing in draw(sheet).items()}
    copies = [copy(run, number) for number in range(CLAIMS // len(run.claims) + 1)]
    large = Run(
        claims=tuple(claim for one in copies for claim in one.claims)[:CLAIMS],
        chains=tuple(chain for one in copies for chain in one.chains),
    )
    drawn |= {claim.id: drawn[claim.id.partition(":")[2]] for claim in large.claims}
    yield ["Claims", "Size", "Write, once typeset", "Open", "Search", "Open a card"]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        file = Path(folder, "index.html")
        for one in (run, large):
            writing = seconds(lambda one=one: write_reports(one, file.parent, drawn))
            visits = [visit(browser, file, len(one.claims)) for _ in range(REPEATS)]
            times = (show(median(column)) for column in zip(*visits, strict=True))
            size = f"{file.stat().st_size / 1e6:.1f} MB"
            yield [f"{len(one.claims):,}", size, show(writing), *times]
