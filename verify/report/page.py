"""index.html: one file that needs no network, put together from the drawings of its claims."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from markupsafe import Markup

from verify.report import graph, panels
from verify.report.papers import papers
from verify.report.sheets import Drawings
from verify.report.templating import environment
from verify.results import Run
from verify.results.experiments import Experiments


def page(run: Run, drawings: Drawings, measured: Experiments | None) -> str:
    repaired: dict[str | None, list[str]] = {}
    for claim in run.claims:
        repaired.setdefault(claim.repair, []).append(claim.id)
    templates = environment()
    templates.globals.update(
        run=run,
        results={claim.id: claim for claim in run.claims},
        drawings=drawings,
        repaired_by=repaired,
        panels=panels,
        measured=measured,
        graphs=graph,
    )
    style, script = (
        (files(__package__) / "templates" / name).read_text(encoding="utf-8")
        for name in ("style.css", "filters.js")
    )
    return templates.get_template("index.html").render(
        papers=list(papers(run, drawings)),
        style=Markup(style),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
