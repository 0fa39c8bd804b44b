"""What is read from a paper's LaTeX source: its statements and formulas, with their places."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    file: str  # relative to the paper's folder
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


_NOWHERE = Place("", 0)


class Label(NamedTuple):
    name: str
    offset: int  # in `Formula.text`
    number: str  # as printed, or empty if unknown


@dataclass(frozen=True, eq=False)
class Formula:
    text: str  # the body without its delimiters, with the author's macros expanded
    environment: str  # "inline", "display", or the environment's name without a star
    labels: tuple[Label, ...] = ()
    problem: str = ""  # why it could not be expanded or closed
    statement: int | None = None  # the index of the statement that holds it, or whose proof does
    in_proof: bool = False
    section: int = 0  # how many sectioning commands came before
    before: str = ""  # the prose since the previous formula
    place: Place = _NOWHERE  # of its opening delimiter
    # Each offset in the text at which another line of the source begins.
    lines: tuple[tuple[int, Place], ...] = field(default=(), repr=False)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @property
    def heading(self) -> str:
        """Such as "Equation (3)"."""
        numbers = [f"({label.number})" for label in self.labels if label.number]
        return f"Equation {'–'.join(dict.fromkeys(numbers[:1] + numbers[-1:]))}".strip()

    @property
    def wording(self) -> str:
        """Its text, in a form that spacing and labels leave unchanged."""
        unlabelled = re.sub(r"\\label\{[^{}]*\}", "", self.text)
        return " ".join(re.findall(r"\\[A-Za-z]+|\\.|\S", unlabelled))

    def place_at(self, offset: int) -> Place:
        """Where this character is written. For a macro's text, that is where the macro is used."""
        passed = bisect_right(self.lines, offset, key=lambda line: line[0])
        return self.lines[passed - 1][1] if passed else self.place


@dataclass(frozen=True, eq=False)
class Theorem:
    """Any theorem-like environment: lemmas, definitions, assumptions and remarks too."""

    kind: str  # the printed name in lower case
    environment: str
    number: str
    title: str
    label: str | None
    place: Place
    body: tuple[str | Formula, ...]  # plain prose and formulas, in order
    aliases: tuple[str, ...] = ()  # its further labels
    # Its body, in a form that rewrapping, comments and renumbering leave unchanged.
    wording: str = field(default="", repr=False)
    position: int = 0  # how many of the paper's formulas come before it

    @property
    def names(self) -> tuple[str, ...]:
        return () if self.label is None else (self.label, *self.aliases)

    @property
    def heading(self) -> str:
        """Such as "Lemma 2"."""
        return f"{self.kind[:1].upper()}{self.kind[1:]} {self.number}".strip()


@dataclass(frozen=True, eq=False)
class Manuscript:
    title: str
    authors: str
    folder: Path  # or the archive, so that `folder / place.file` says where a place is
    files: tuple[Path, ...]  # every file read, the main one first; of an archive, the archive
    statements: tuple[Theorem, ...]
    formulas: tuple[Formula, ...]  # inline ones too
    problems: tuple[tuple[Place, str], ...]
    expander: Callable[[str], str] = field(default=str, repr=False)

    def labelled(self, label: str) -> list[Theorem | Formula]:
        """More than one if the paper defines the label twice."""
        entries: tuple[Theorem | Formula, ...] = (*self.statements, *self.formulas)
        return [entry for entry in entries if label in entry.names]

    def expand(self, text: str) -> str:
        """A formula with the paper's macros expanded."""
        return self.expander(text)
