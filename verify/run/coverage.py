"""The records of a paper's source: where claims are printed, and which statements have one."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from traceback import walk_tb

from verify.language.authoring.journal import JOURNAL
from verify.language.claims import Printed
from verify.language.manuscript import Formula, Manuscript, Place, Theorem
from verify.results import ClaimResult, Unchecked
from verify.results.coverage import Coverage, InPrint, Passage, Piece, Unread

# A statement that names one of these says something else when that one changes.
_SETTINGS = {"assumption", "definition", "condition", "hypothesis"}


class Manuscripts:
    """The sources that a run's files have read, by the path of each as results hold it."""

    def __init__(self, shown: Callable[[Path], str]) -> None:
        self._shown = shown
        self._read: dict[str, tuple[Manuscript, str]] = {}

    def add(self, manuscript: Manuscript, read_in: str) -> str:
        self._read.setdefault(file := self._shown(manuscript.files[0]), (manuscript, read_in))
        return file

    def in_print(self, printed: Printed | None, stated_in: str) -> InPrint | None:
        if printed is None:
            return None
        manuscript, entry = printed.manuscript, printed.entry
        # A display that was read into the claim is covered by the claim's own fingerprint.
        is_retold = printed.is_labelled or isinstance(entry, Theorem)
        return InPrint(
            manuscript=self.add(manuscript, stated_in),
            key=_key(entry),
            places=tuple(self._place(manuscript, place) for place in printed.places),
            wording=_wording(manuscript, entry) if is_retold else "",
        )

    def place_of(self, error: BaseException) -> str:
        """The place in a source with which an error's message begins, if it does."""
        found = re.match(r"([^:\n]+):(\d+): ", str(error))
        journals = (frame.f_globals.get(JOURNAL, ()) for frame, _ in walk_tb(error.__traceback__))
        read = [one for journal in journals for one, _ in journal if isinstance(one, Manuscript)]
        for manuscript in reversed(read):
            if found and any(one.place.file == found[1] for one in manuscript.formulas):
                return self._place(manuscript, Place(found[1], int(found[2])))
        return ""

    def coverage(self, records: Iterable[ClaimResult | Unchecked]) -> Iterator[Coverage]:
        tied: dict[tuple[str, str], list[ClaimResult | Unchecked]] = {}
        for record in records:
            if record.printed:
                tied.setdefault((record.printed.manuscript, record.printed.key), []).append(record)
        for file, (manuscript, read_in) in self._read.items():
            own = {key: found for (source, key), found in tied.items() if source == file}
            yield Coverage(
                file=file,
                title=manuscript.title,
                read_in=read_in,
                passages=tuple(self._passages(manuscript, own)),
                problems=tuple(
                    Unread(self._place(manuscript, place), message)
                    for place, message in manuscript.problems
                ),
            )

    def _passages(
        self, manuscript: Manuscript, tied: Mapping[str, list[ClaimResult | Unchecked]]
    ) -> Iterator[Passage]:
        entries: list[tuple[int, Theorem | Formula]]
        entries = [(one.position, one) for one in manuscript.statements]
        entries += [(at, f) for at, f in enumerate(manuscript.formulas) if _key(f) in tied]
        for _, entry in sorted(entries, key=lambda pair: pair[0]):
            records = tied.get(_key(entry), [])
            if isinstance(entry, Theorem):
                kind, title, body = entry.kind, entry.title, entry.body
            else:
                kind, title, body = "equation", _whereabouts(manuscript, entry), (entry,)
            yield Passage(
                key=_key(entry),
                kind=kind,
                heading=entry.heading,
                title=title,
                file=self._shown(manuscript.folder / entry.place.file),
                line=entry.place.line,
                is_display=isinstance(entry, Formula),
                body=tuple(map(_piece, body)),
                wording=_wording(manuscript, entry) if records else "",
                claims=tuple(one.id for one in records if isinstance(one, ClaimResult)),
                not_checked=tuple(one.id for one in records if isinstance(one, Unchecked)),
            )

    def _place(self, manuscript: Manuscript, place: Place) -> str:
        return f"{self._shown(manuscript.folder / place.file)}:{place.line}"


def _key(entry: Theorem | Formula) -> str:
    if entry.names or isinstance(entry, Formula):
        return "".join(entry.names[:1])
    # Unlike its place, the label of a display in it survives an edit above.
    inside = [name for part in entry.body if isinstance(part, Formula) for name in part.names]
    return f"the {entry.kind} " + (f"with {inside[0]}" if inside else f"at {entry.place}")


def _piece(part: str | Formula) -> Piece:
    if isinstance(part, str):
        return Piece(part)
    numbers = dict.fromkeys(label.number for label in part.labels if label.number)
    return Piece(part.text, part.environment, tuple(numbers))


def _whereabouts(manuscript: Manuscript, display: Formula) -> str:
    if display.statement is None:
        return ""
    heading = manuscript.statements[display.statement].heading
    return f"in the proof of {heading}" if display.in_proof else f"in {heading}"


def _wording(manuscript: Manuscript, entry: Theorem | Formula) -> str:
    labels = re.findall(r"\[([^\[\]]+)\]", entry.wording) if isinstance(entry, Theorem) else []
    named = (one for label in labels for one in manuscript.labelled(label))
    settings = [one for one in named if isinstance(one, Formula) or one.kind in _SETTINGS]
    return hashlib.sha256("\n".join(one.wording for one in (entry, *settings)).encode()).hexdigest()
