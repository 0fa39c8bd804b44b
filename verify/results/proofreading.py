"""What `verify read` finds in a paper's source. It is printed, and no later run reads it."""

from dataclasses import dataclass
from typing import Literal

from verify.language.statement import Statement

Status = Literal["proved", "suspect", "needs_context", "unread"]
STATUSES: tuple[Status, ...] = ("suspect", "proved", "needs_context", "unread")


@dataclass(frozen=True)
class Listed:
    """A theorem-like environment."""

    kind: str
    label: str | None
    file: str
    line: int
    number: str
    title: str


@dataclass(frozen=True)
class Finding:
    status: Status
    # For a suspect: the change in words, and the link with it made.
    suggestion: str | None = None
    corrected: str = ""
    # Why it is unread, or what would be enough for it to hold.
    note: str = ""


@dataclass(frozen=True)
class ReadLink:
    label: str | None
    file: str
    line: int
    # The link in LaTeX, with the author's macros expanded.
    text: str
    finding: Finding
    # What it was read as.
    reading: Statement | None = None
    # The display's printed number, and the index of the statement that it stands in or proves.
    number: str = ""
    statement: int | None = None


@dataclass(frozen=True)
class Proofreading:
    title: str
    authors: str
    statements: tuple[Listed, ...]
    links: tuple[ReadLink, ...]
    # Each as `file:line: what went wrong`.
    problems: tuple[str, ...]

    def count(self, status: Status) -> int:
        return sum(link.finding.status == status for link in self.links)
