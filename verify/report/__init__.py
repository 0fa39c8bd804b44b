"""Drawing a run's records for people to read. Nothing here computes or changes a verdict."""

from pathlib import Path

from verify.report.sheets import Drawings, sheets
from verify.results import Run
from verify.results.experiments import FILE_NAME, Experiments
from verify.results.files import read_record, write_atomically


def write_reports(run: Run, folder: Path, drawings: Drawings | None = None) -> None:
    """Write violations.md and index.html, which also shows the folder's experiments, if any."""
    from verify.report.markdown import violations
    from verify.report.page import page

    if drawings is None:
        from verify.report.drawing import draw

        drawings = {id: drawn for sheet in sheets(run) for id, drawn in draw(sheet).items()}
    write_atomically(folder / "violations.md", violations(run))
    stored = folder / FILE_NAME
    measured = read_record(stored, Experiments) if stored.exists() else None
    write_atomically(folder / "index.html", page(run, drawings, measured))
