"""What a claim file makes as it runs, so that nothing depends on its being given a name."""

import sys
import warnings
from collections.abc import Container, Iterator
from types import FrameType
from typing import NamedTuple, TypeAlias, TypeVar

from verify.language.manuscript import Manuscript, Place
from verify.language.syntax.node import Node

# A module that has a list under this name gets each value in it, with the line that made it.
JOURNAL = "__journal__"
Journal: TypeAlias = list[tuple[object, int]]
# Entered with each line that has stated a claim, even from inside a function.
REACHED = "reached"

_Made = TypeVar("_Made")


class Used(NamedTuple):
    """Trees or claims that live on in something else, and so are not lost."""

    items: tuple[object, ...]


class Quotation(NamedTuple):
    """A tree that was read from the display with this label."""

    tree: Node
    manuscript: Manuscript
    place: Place
    label: str


class _Doubt(NamedTuple):
    tree: object
    message: str


# A script, a test or a notebook keeps no journal. This is the last paper that one of them has read.
_UNJOURNALED: list[Manuscript | Quotation] = []


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def _running() -> tuple[Journal | None, int]:
    """The journal of the module that is being run, and the line that it is at."""
    frame = next((frame for frame in _frames() if frame.f_code.co_name == "<module>"), None)
    return (frame.f_globals.get(JOURNAL), frame.f_lineno) if frame else (None, 0)


def noted(value: _Made) -> _Made:
    """Enter a value in the journal of the module that is being run, if it keeps one."""
    journal, line = _running()
    if journal is not None:
        journal.append((value, line))
    elif isinstance(value, Manuscript):
        _UNJOURNALED[:] = [value]
    elif isinstance(value, Quotation):
        _UNJOURNALED.append(value)
    return value


def note_reached() -> None:
    for frame in _frames():
        if JOURNAL in frame.f_globals:
            frame.f_globals[JOURNAL].append((REACHED, frame.f_lineno))


def doubt(tree: object, message: str) -> None:
    """Warn of each later claim of this module that holds the tree, or at once with no journal."""
    if _running()[0] is None:
        warnings.warn(message, stacklevel=3)
    noted(_Doubt(tree, message))


def doubts_about(trees: Container[object]) -> list[str]:
    """One for each line."""
    entries = reversed(_running()[0] or [])
    found = {line: e.message for e, line in entries if isinstance(e, _Doubt) and e.tree in trees}
    return [f"on line {line}, {message}" for line, message in sorted(found.items())]


def quoted(tree: Node, manuscript: Manuscript, place: Place, label: str) -> None:
    """Note where a paper prints this tree, so that a claim which holds it can say so."""
    noted(Quotation(tree, manuscript, place, label))


def _read_in(journal: Journal) -> list[Manuscript | Quotation]:
    return [entry for entry, _ in journal if isinstance(entry, Manuscript | Quotation)]


def readings() -> list[Manuscript | Quotation]:
    """The papers and displays that the module being run has read or imported, oldest first."""
    journal = _running()[0]
    return list(_UNJOURNALED) if journal is None else _read_in(journal)


def note_imported(imported: Journal) -> None:
    """What an imported file has read, the importing one has read too."""
    if (journal := _running()[0]) is not None and (entries := _read_in(imported)):
        known = set(map(id, _read_in(journal)))
        journal += [(entry, 0) for entry in entries if id(entry) not in known]
