"""The slow part of the page, as questions and answers that can be sent to a worker and remembered.

A drawing is made from its sheet and nothing else, so it stands for as long as the sheet does.
Verdicts, links, notes and places are not in it; the page adds them anew each time.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from verify.results import ClaimResult, Run


@dataclass(frozen=True)
class Sheet:
    """One claim, or the links of a chain, which are printed together and so share their labels."""

    claims: tuple[ClaimResult, ...]
    # The statements and titles of the claims that their proofs assume.
    assumed: tuple[ClaimResult, ...]


class Formula(NamedTuple):
    # Equal exactly for equal trees, which the markup need not tell apart.
    tree: str
    markup: str


class Link(NamedTuple):
    """A comparison as a row of a derivation: its left side, and the rest."""

    left: Formula
    # Its tree is that of the right side.
    rest: Formula


class Export(NamedTuple):
    description: str
    text: str


class Words(NamedTuple):
    """The same sentences twice, to paste into a review."""

    text: str
    latex: str


@dataclass(frozen=True)
class Drawing:
    """The typeset parts of one claim's card, as HTML. From `export` on, they are plain text."""

    ranges: tuple[str, ...]
    definitions: tuple[str, ...]
    hypotheses: tuple[Formula, ...]
    finite_means: tuple[str, ...]
    conclusions: tuple[str, ...]
    link: Link | None
    witness: str
    # The constant that was found, or the repair that is proposed.
    constant: str
    diagnosis: str
    residual: str
    idea: str
    steps: int
    proof: str
    trials: str
    export: Export | None
    statement: Words
    failure: Words | None


Drawings: TypeAlias = Mapping[str, Drawing]


def sheets(run: Run) -> Iterator[Sheet]:
    results = {claim.id: claim for claim in run.claims}
    together: dict[tuple[str, str], list[ClaimResult]] = {}
    for claim in run.claims:
        together.setdefault((claim.file, claim.chain or claim.id), []).append(claim)
    for claims in together.values():
        used = dict.fromkeys(id for claim in claims for id in claim.uses if id in results)
        yield Sheet(tuple(map(_unplaced, claims)), tuple(_named(results[id]) for id in used))


def _unplaced(claim: ClaimResult) -> ClaimResult:
    """Without what changes while the mathematics stays, as every line does below an edit."""
    placed = replace(claim, file="", line=0, reproduce="", rests_on=(), depends_on_refuted=())
    return replace(placed, note="", source="", warnings=(), reused=(), printed=None)


def _named(claim: ClaimResult) -> ClaimResult:
    return ClaimResult(
        id=claim.id,
        title=claim.title,
        statement=claim.statement,
        text="",
        verdict="inconclusive",
        as_expected=False,
    )
