"""The folder of reports: checked before a run, and brought up to date after it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from verify.report import write_reports
from verify.report.sheets import Drawings
from verify.results import Run
from verify.results.experiments import FILE_NAME, Experiments
from verify.results.files import (
    InputError,
    read_record,
    require_writable,
    write_atomically,
    write_record,
)
from verify.run.baseline import Baseline, read_results
from verify.run.merging import RESTATED, Sources, merge

Drawer = Callable[[Run], Drawings]


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder, self.results = folder, folder / "results.json"
        self.files = (self.results, folder / "index.html", folder / "violations.md")
        # What the last update has to tell of the results that were there before.
        self.notes: list[str] = []

    def require_writable(self) -> None:
        for file in (*self.files, self.folder / ".memory/notes.json"):
            require_writable(file)
        if (self.folder / FILE_NAME).exists():
            read_record(self.folder / FILE_NAME, Experiments)

    def is_results(self, path: Path) -> bool:
        if path.exists() and self.results.exists():
            return path.samefile(self.results)
        return path.resolve() == self.results.resolve()

    def update(self, run: Run, sources: Sources, baseline: Baseline | None, draw: Drawer) -> Run:
        """Store a run among the results, and return all. `baseline` is given if read from those."""
        if not self.results.exists():
            self._write(run, baseline, draw)
            return run
        stored = self.results.read_bytes()
        try:
            whole = merge(read_results(self.results), run, sources)
            # Some damage shows only when a record is drawn.
            self._write(whole, baseline, draw)
        except (ValueError, LookupError) as error:
            self._set_aside(stored, error)
            self._write(run, baseline, draw)
            return run
        self._note_kept(whole)
        return whole

    def _note_kept(self, whole: Run) -> None:
        if kept := {id for origin in whole.kept for id in origin.claims}:
            unexpected = sum(not c.as_expected for c in whole.claims if c.id in kept)
            of_which = f", of which {unexpected} not as expected" if unexpected else ""
            self.notes.append(f"The report keeps {len(kept)} more from earlier runs{of_which}.")
        if restated := [claim.id for claim in whole.claims if RESTATED in claim.warnings]:
            self.notes.append(f"warning: changed, and not checked since: {', '.join(restated)}")

    def _write(self, run: Run, baseline: Baseline | None, draw: Drawer) -> None:
        if baseline:
            run = replace(run, still_expected=baseline.unmet(run.claims))
        write_record(self.results, run)
        write_reports(run, self.folder, draw(run))

    def _set_aside(self, stored: bytes, error: Exception) -> None:
        names = (self.folder / f"results.unread-{number}.json" for number in count(1))
        write_atomically(aside := next(name for name in names if not name.exists()), stored)
        cause = error if isinstance(error, InputError) else f"they are damaged: {error}"
        self.notes.append(f"warning: the earlier results were moved to {aside}, as {cause}")
