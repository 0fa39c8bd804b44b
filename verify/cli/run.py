"""`verify run`: the claims in Python files, with a progress bar and a summary table."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from verify.results import FALSIFIED, Run
from verify.results.files import InputError, require_writable
from verify.run.selection import Selection
from verify.run.session import Request, Session
from verify.run.summary import closing_words, evidence, file_warnings, printable

_LONGEST_EVIDENCE = 160


def main(options: Namespace) -> int:
    paths = options.paths + ([_examples()] if options.examples else [])
    selection = Selection(tuple(paths or [Path("identities")]), options.keyword)
    request = Request.of(selection, vars(options))
    target = request.baseline or request.out / "baseline.json"
    if options.update_baseline:
        request = replace(request, baseline=target if target.exists() else None)
        require_writable(target)
    session = Session(request)
    session.output.require_writable()
    selected = session.select()
    catalogue = session.catalogue
    if not (selected or catalogue.failures or session.vanished()):
        matching = f" match -k {selection.keyword!r}" if catalogue.entries else " were found"
        problem = f"no claims{matching} in {', '.join(map(str, selection.paths))}."
        raise InputError("\n".join([problem, *file_warnings(catalogue.warnings)]))

    run = _check(session, selected)
    if not options.update_baseline:
        return 0 if run.passed else 1
    if run.import_failures:
        raise InputError(f"{target} was left as it is, because a file failed to import.")
    session.accept(run, target)
    print(f"Updated {target}")
    return 0 if replace(run, baseline=None).passed else 1


def _examples() -> Path:
    """A wheel holds the papers inside the package; a checkout has them beside it."""
    package = Path(__file__).parents[1]
    shipped = package / "identities"
    return shipped if shipped.is_dir() else package.parent / "identities"


def _check(session: Session, selected: list[str]) -> Run:
    entries = session.needed(selected)
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    pool = session.open_pool()
    campaign = session.campaign(pool)
    try:
        with closing(pool), bar:
            task = bar.add_task("Checking claims", total=len(entries))
            for done in campaign.run(entries):
                bar.update(task, completed=done)
    finally:
        run = session.finish(selected, campaign.results, campaign.versions)
        _show(run)
        print("\n" + closing_words(run, session.output.folder, session.output.notes))
    return run


def _show(run: Run) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        # A log has no edge to wrap at.
        console.width = 1000
    whole = (Column(name, no_wrap=True) for name in ("Claim", "Verdict", "Expected"))
    table = Table(*whole, Column("Evidence", overflow="fold"), box=None, pad_edge=False)
    for claim in run.claims:
        colour = "magenta" if claim.verdict in FALSIFIED else "green" if claim.certificate else ""
        expected = "yes, an erratum" if claim.kind == "erratum" else "yes"
        reason = Text(printable("reused: " * bool(claim.reused) + evidence(claim)))
        reason.truncate(_LONGEST_EVIDENCE, overflow="ellipsis")
        table.add_row(
            Text(printable(claim.id)),
            Text(claim.verdict, colour),
            Text(expected) if claim.as_expected else Text("NO", "bold red"),
            reason,
        )
    if run.claims:
        console.print(table)
