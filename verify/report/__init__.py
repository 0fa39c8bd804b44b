"""Drawing a run's records for people to read. Nothing here computes or changes a verdict."""

from pathlib import Path

from verify.results import Run
from verify.results.files import write_atomically


def write_reports(run: Run, folder: Path) -> None:
    """Write violations.md and index.html."""
    from verify.report.markdown import violations
    from verify.report.page import page

    write_atomically(folder / "violations.md", violations(run))
    write_atomically(folder / "index.html", page(run))
