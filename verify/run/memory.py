"""What one run leaves for the next: the engines' answers, witnesses, durations and drawings.

It lives in `.memory/` beside the reports. A file there that cannot be read counts as absent.
"""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from verify.refute.findings import Witness
from verify.results import FORMAT, ClaimResult
from verify.results.files import InputError, read_record, write_record
from verify.run.journals import Journal, prune
from verify.run.versions import Installation

Value = TypeVar("Value")

# Witnesses and durations of claims that the results do not hold.
STRAY_NOTES_KEPT = 1000


@dataclass(frozen=True)
class _Notes:
    format: int = FORMAT
    witnesses: dict[str, Witness] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Answer(Generic[Value]):
    """What a task returned, having neither crashed nor run out of time."""

    value: Value
    # As in the task's `Outcome`.
    elsewhere: Installation | None = None
    shard: int = 0
    # The remembered witnesses that it was given.
    tried: tuple[Witness, ...] = ()


class Memory:
    """With no folder, nothing is read or written. Without `reuse`, answers are only written."""

    def __init__(
        self, reports: Path | None, *, reuse: bool = True, on_cluster: bool = False
    ) -> None:
        self._folder = reports and reports / ".memory"
        self._reuse, self._on_cluster = reuse, on_cluster
        notes = self._read_notes()
        self.witnesses, self.seconds = notes.witnesses, notes.seconds

    def journal(self, id: str, topic: str, question: object, kind: type[Value]) -> Journal[Value]:
        return Journal(self._folder, id, topic, question, kind)

    def recall(self, journal: Journal[Value]) -> list[Value]:
        return journal.read() if self._reuse else []

    def answers(self, journal: Journal[Answer[Value]]) -> list[Answer[Value]]:
        """What other software answered stands only in a run that is again left to a cluster."""
        return [
            answer
            for answer in self.recall(journal)
            if self._on_cluster or answer.elsewhere in (None, Installation.here())
        ]

    def predates(self, files: Iterable[Path]) -> bool:
        """A guess at whether there will be work to do, before any claim has been read."""
        if not (self._folder and self._reuse):
            return True
        try:
            saved = (self._folder / "notes.json").stat().st_mtime_ns
            return any(file.stat().st_mtime_ns > saved for file in files)
        except OSError:
            return True

    def save(self, results: Collection[ClaimResult]) -> None:
        """Add to the notes as they are now, since another run may have written them meanwhile."""
        found = {r.id: r.witness for r in results if r.witness is not None}
        self.witnesses.update(found)
        notes = self._read_notes()
        _renew(notes.witnesses, found)
        _renew(notes.seconds, {r.id: self.seconds[r.id] for r in results if r.id in self.seconds})
        self._write_notes(notes)

    def prune(self, ids: Collection[str]) -> None:
        """Keep to a size in proportion to these claims, which are those that the results hold."""
        if not self._folder:
            return
        prune(self._folder, ids)
        notes, trimmed = self._read_notes(), False
        for table in (notes.witnesses, notes.seconds):
            for id in [id for id in table if id not in ids][:-STRAY_NOTES_KEPT]:
                del table[id]
                trimmed = True
        if trimmed:
            self._write_notes(notes)

    def _read_notes(self) -> _Notes:
        if self._folder:
            with suppress(InputError):
                return read_record(self._folder / "notes.json", _Notes)
        return _Notes()

    def _write_notes(self, notes: _Notes) -> None:
        if self._folder:
            with suppress(OSError):
                write_record(self._folder / "notes.json", notes)


def _renew(table: dict[str, Value], news: Mapping[str, Value]) -> None:
    """The newest come last."""
    for id, value in news.items():
        table.pop(id, None)
        table[id] = value
