"""What results.json holds of a paper's LaTeX source. The rules of records.py apply."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class InPrint:
    """Where a claim is printed. Paths are relative to where the run started."""

    # The `file` of its source, and the `key` of its passage there.
    manuscript: str = ""
    key: str = ""
    # `file:line` for each conclusion, or once for all.
    places: tuple[str, ...] = ()
    # That of the passage when the claim was checked.
    wording: str = ""

    def place(self, conclusion: int = 0) -> str:
        return self.places[conclusion if conclusion < len(self.places) else 0]


@dataclass(frozen=True)
class Piece:
    """Prose, or a formula in LaTeX with the author's macros expanded."""

    text: str
    # Empty for prose, and otherwise "inline", "display" or the name of a display.
    environment: str = ""
    # The printed numbers of a display's labelled rows.
    numbers: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A theorem-like statement, or a display outside one that a claim is about."""

    # Its label or, if it has none, words that tell it from the others.
    key: str
    kind: str
    heading: str
    title: str = ""
    file: str = ""
    line: int = 0
    is_display: bool = False
    body: tuple[Piece, ...] = ()
    # A digest of what it says, and of the assumptions, definitions and displays that it names.
    wording: str = ""
    # The ids of its claims, and of its entries in `not_checked`.
    claims: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()


@dataclass(frozen=True)
class Unread:
    """Something in a source that could not be read. `place` is `file:line`."""

    place: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """A paper's source, with its passages in the paper's order."""

    file: str
    title: str = ""
    # A file of claims that reads it.
    read_in: str = ""
    passages: tuple[Passage, ...] = ()
    problems: tuple[Unread, ...] = ()

    @property
    def statements(self) -> list[Passage]:
        return [passage for passage in self.passages if not passage.is_display]

    @property
    def tally(self) -> str:
        claimed, total = sum(bool(one.claims) for one in self.statements), len(self.statements)
        verb = "has" if claimed == 1 else "have"
        return f"{claimed} of {total} statement{'s' * (total != 1)} {verb} a claim"
