"""A run in a terminal, once or under a watch: a progress bar, then a table and a summary."""

from collections.abc import Callable, Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from verify.cli.progress import progress
from verify.results import FALSIFIED, ClaimResult, Run
from verify.results.files import InputError
from verify.run.session import Session
from verify.run.summary import closing_words, durations, evidence, file_warnings, printable

_LONGEST_EVIDENCE = 160


def require_claims(session: Session, selected: Sequence[str]) -> None:
    catalogue, selection = session.catalogue, session.request.selection
    if not (selected or catalogue.failures or session.vanished()):
        matching = f" match -k {selection.keyword!r}" if catalogue.entries else " were found"
        problem = f"no claims{matching} in {', '.join(map(str, selection.paths))}."
        raise InputError("\n".join([problem, *file_warnings(catalogue.warnings)]))


def check(
    session: Session,
    selected: Sequence[str],
    show: Callable[[Run], None],
    is_unwanted: Callable[[], bool] = lambda: False,
) -> Run:
    """Whatever stops the run, what has finished is reported and shown, unless it is unwanted."""
    entries = session.needed(selected)
    campaign = session.campaign()
    try:
        with progress("claims", len(entries), campaign.running) as update:
            for done in campaign.run(entries):
                update(done)
    except BaseException:
        if not is_unwanted():
            show(session.finish(selected, campaign.results, campaign.versions))
        raise
    run = session.finish(selected, campaign.results, campaign.versions)
    if (count := session.request.durations) is not None:
        print(printable("\n".join(durations(campaign.seconds, count))), end="\n\n")
    show(run)
    return run


def show(
    session: Session, run: Run, claims: Sequence[ClaimResult], news: Iterable[str] = ()
) -> None:
    _table(claims)
    notes = [*news, *session.output.notes]
    print("\n" + closing_words(run, session.output.folder, notes, session.request.reuse))


def _table(claims: Sequence[ClaimResult]) -> None:
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        # A log has no edge to wrap at.
        console.width = 1000
    whole = (Column(name, no_wrap=True) for name in ("Claim", "Verdict", "Expected"))
    table = Table(*whole, Column("Evidence", overflow="fold"), box=None, pad_edge=False)
    for claim in claims:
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
    if claims:
        console.print(table)
