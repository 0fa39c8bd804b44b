"""The claims that a set of files holds, each with its id and the place where it is stated."""

import os
import sys
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from verify.language.authoring.journal import Used, noted
from verify.language.claims import Chain, Claim, Description, NotChecked
from verify.language.manuscript import Manuscript
from verify.language.unknown import claim_at
from verify.results import ChainResult, ClaimResult, ImportFailure, SourceFile, Unchecked
from verify.results.files import InputError
from verify.results.records import About, Constant, FileWarning, StoredFamily
from verify.run.coverage import Manuscripts
from verify.run.failures import described, watched
from verify.run.loading import Binding, Loaded, Loader
from verify.run.naming import Stated, named, parts, unnamed
from verify.run.omissions import omissions


@dataclass(frozen=True)
class Entry:
    """A claim, and its record as it stands before any engine has run."""

    claim: Claim
    record: ClaimResult

    def answered(self, constant: Constant) -> "Entry":
        """With the value that was found for its unknown, if any was."""
        claim = claim_at(self.claim, constant.value.tree()) if constant.value else self.claim
        text, statement = claim.statement.claimed_text, claim.statement.to_json()
        return Entry(claim, replace(self.record, text=text, statement=statement, constant=constant))


@dataclass(frozen=True)
class Place:
    paper: str = ""
    file: str = ""
    line: int = 0


def shown_path(path: Path) -> str:
    """A path as results hold it: relative to the current folder if it is inside."""
    inside = path.is_relative_to(Path.cwd())
    return Path(os.path.relpath(path) if inside else path).as_posix()


class Catalogue:
    """Grows as files are loaded. A value belongs to the first file that finishes with it bound."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.chains: list[ChainResult] = []
        self.not_checked: list[Unchecked] = []
        self.files: list[SourceFile] = []
        self.failures: list[ImportFailure] = []
        self.manuscripts = Manuscripts(shown_path)
        # Told of an import that is slow or interrupted, perhaps from another thread.
        self.announce: Callable[[str], object] = partial(print, file=sys.stderr, flush=True)
        self._loaded: list[Loaded] = []
        self._asked_for: set[Path] = set()
        self._ids: dict[Stated, str] = {}
        self._places: dict[str, Place] = {}
        self._duplicates: list[str] = []
        self._loader = Loader(self._add_module)

    @property
    def warnings(self) -> list[FileWarning]:
        """Computed last, since one file may use what another writes."""
        found = omissions(self._loaded, self._asked_for)
        return [FileWarning(shown_path(path), line, message) for path, line, message in found]

    def load(self, path: Path) -> ImportFailure | None:
        """Add a file and those that it imports. A failure is recorded, a duplicate id raised."""
        path, failure = path.resolve(), None
        self._asked_for.add(path)
        try:
            with watched(path, shown_path, self.announce):
                self._loader.load(path)
        except (Exception, SystemExit) as error:
            printed_at = self.manuscripts.place_of(error)
            failure = ImportFailure(shown_path(path), *described(path, error), printed_at)
            self.failures.append(failure)
        duplicates, self._duplicates = self._duplicates, []
        if duplicates:
            raise InputError("\n".join(duplicates))
        return failure

    def add(self, values: Sequence[tuple[str, Stated, Place]]) -> None:
        """Add named values, then the links, cited claims and repairs that have no name."""
        new = [item for item in values if self._name(*item)]
        for id, value, place in new:
            held = ((f"{id}.{suffix}", part, place) for suffix, part in parts(value))
            new.extend(item for item in held if self._name(*item))
        # A claim that a file hands to `check` needs no name from that file.
        noted(Used(tuple(value for _, value, _ in new)))
        chains = {
            link: id for id, value, _ in new if isinstance(value, Chain) for link in value.links
        }
        for id, value, place in new:
            where: dict[str, Any] = {"id": id, "title": value.title, "source": value.source}
            where |= vars(place)
            if not isinstance(value, Chain):
                where["printed"] = self.manuscripts.in_print(value.printed, place.file)
            if isinstance(value, NotChecked):
                self.not_checked.append(Unchecked(reason=value.reason, **where))
            elif isinstance(value, Chain):
                links = tuple(self._ids[link] for link in value.links)
                self.chains.append(ChainResult(links=links, note=value.note, **where))
            else:
                line = f"{place.file}:{place.line}: " if place.file else ""
                record = ClaimResult(
                    verdict="inconclusive",
                    as_expected=False,
                    kind=value.kind,
                    text=value.statement.claimed_text,
                    statement=value.statement.to_json(),
                    constant=Constant.asked(value.statement, own)
                    if (own := value.unknown)
                    else None,
                    note=value.note,
                    repair=self._ids[value.repair] if value.repair else None,
                    chain=chains.get(value),
                    cites=tuple(self._ids[cited] for cited in value.cites),
                    rests_on=tuple(self._ids[cited] for cited in value.rests_on),
                    families=tuple(map(StoredFamily.of, value.families)),
                    warnings=tuple(line + warning for warning in value.warnings),
                    **where,
                )
                self.entries[id] = Entry(value, record)

    def stated_in(self, files: Container[str]) -> list[ClaimResult]:
        records = (entry.record for entry in self.entries.values())
        return sorted((record for record in records if record.file in files), key=_order)

    def needed(self, ids: Iterable[str], *, repairs: bool = True) -> list[Entry]:
        """These claims, with all that they cite or name as a repair, in their authors' order."""
        found: dict[str, Entry] = {}
        waiting = list(ids)
        for id in waiting:
            if id not in found:
                record = found.setdefault(id, self.entries[id]).record
                waiting += (
                    [*record.needs, record.repair] if repairs and record.repair else record.needs
                )
        return sorted(found.values(), key=lambda entry: _order(entry.record))

    def _name(self, id: str, value: Stated, place: Place) -> bool:
        if value in self._ids:
            return False
        if earlier := self._places.get(id):
            self._duplicates.append(
                f"the id {id} is used twice, at {earlier.file}:{earlier.line} and at "
                f"{place.file}:{place.line}. Rename one of the variables."
            )
        self._ids[value], self._places[id] = id, place
        return True

    def _add_module(self, loaded: Loaded) -> None:
        self._loaded.append(loaded)
        home, known = Place(loaded.path.parent.name, shown_path(loaded.path)), len(self._ids)
        for entry, _ in loaded.journal:
            if isinstance(entry, Manuscript):
                self.manuscripts.add(entry, home.file)
        for group in named(loaded):
            self._add_bindings(home, group)
        self._add_bindings(home, unnamed(loaded, self._ids))
        about = self._about(loaded)
        if len(self._ids) > known or about:
            self.files.append(SourceFile(home.file, home.paper, loaded.module.__doc__ or "", about))

    def _about(self, loaded: Loaded) -> About | None:
        found = [entry for entry, _ in loaded.journal if isinstance(entry, Description)]
        if not found:
            return None
        last = found[-1]
        headlines = tuple(self._ids[value] for value in last.headlines if value in self._ids)
        return About(last.title, last.authors, headlines)

    def _add_bindings(self, home: Place, bindings: Iterable[Binding]) -> None:
        self.add(
            [
                (f"{home.paper}.{name}", value, replace(home, line=line))
                for name, value, line in bindings
                if isinstance(value, Stated)
            ]
        )


def _order(record: ClaimResult) -> tuple[str, int, int, str]:
    # Among values of one line, the length puts link_10 after link_9.
    return record.file, record.line, len(record.id), record.id
