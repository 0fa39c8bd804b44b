"""What one run leaves for the next: witnesses, durations, and the shards of an unfinished run.

It lives in `.memory/` beside the reports. A file there that cannot be read counts as absent.
"""

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from verify.refute.findings import Findings, Witness
from verify.results import FORMAT, ClaimResult, Settings
from verify.results.files import InputError, read_record, to_json, write_record
from verify.run.catalogue import Entry
from verify.run.versions import versions


@dataclass(frozen=True)
class _Notes:
    format: int = FORMAT
    witnesses: dict[str, Witness] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)


class Shard(NamedTuple):
    number: int
    findings: Findings
    # As in the task's `Outcome`.
    versions: Mapping[str, str] | None = None


class Memory:
    """With no folder, nothing is read or written."""

    def __init__(self, reports: Path | None, settings: Settings) -> None:
        self._folder = reports and reports / ".memory"
        # A campaign that ran out of time may be resumed with more.
        self._settings = replace(settings, timeout=None)
        self._notes = _Notes()
        if self._folder:
            with suppress(InputError):
                self._notes = read_record(self._folder / "notes.json", _Notes)
        self.witnesses, self.seconds = self._notes.witnesses, self._notes.seconds

    def finished_shards(self, entry: Entry) -> list[Shard]:
        shards = []
        journal = self._journal(entry)
        for line in journal.read_bytes().splitlines() if journal and journal.is_file() else ():
            with suppress(msgspec.DecodeError):
                shards.append(msgspec.json.decode(line, type=Shard))
        return shards

    def add_shard(self, entry: Entry, shard: Shard) -> None:
        if journal := self._journal(entry):
            journal.parent.mkdir(parents=True, exist_ok=True)
            with journal.open("a", encoding="utf-8") as file:
                # The newline comes first, so that a line torn by a crash spoils no other.
                file.write("\n" + to_json(shard))

    def forget_shards(self, entries: Iterable[Entry]) -> None:
        for journal in filter(None, map(self._journal, entries)):
            journal.unlink(missing_ok=True)

    def save(self, results: Iterable[ClaimResult]) -> None:
        self.witnesses.update({r.id: r.witness for r in results if r.witness is not None})
        if self._folder:
            write_record(self._folder / "notes.json", self._notes)

    def _journal(self, entry: Entry) -> Path | None:
        """Named after all that a shard's findings depend on, so that stale ones are never read."""
        if not self._folder:
            return None
        claim, record = entry.claim, entry.record
        stated = (record.id, record.kind, record.statement, record.families)
        key = to_json(
            (versions(), self._settings, stated, claim.witness, claim.trials, claim.boundary)
        )
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.jsonl"
