"""What a paper's file holds: claims, derivations, and notes on what was left unchecked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from verify.language import notebook
from verify.language.manuscript import Formula, Manuscript, Place, Theorem
from verify.language.statement import Statement
from verify.language.syntax.node import Node
from verify.language.user_family import UserFamily


@dataclass(frozen=True, eq=False, repr=False)
class Printed:
    """Where a claim stands in a paper's source."""

    manuscript: Manuscript
    entry: Theorem | Formula
    places: tuple[Place, ...]  # of each conclusion, or one for all
    # Whether its author gave the label. Otherwise a conclusion was read from there.
    is_labelled: bool


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement with what its author expects of it. Claims are compared by identity."""

    statement: Statement
    # An erratum is expected to be false. An axiom is taken on its author's word when cited.
    kind: Literal["claim", "erratum", "axiom"] = "claim"
    title: str = ""
    note: str = ""
    source: str = ""
    # Claims that a proof may cite.
    cites: tuple["Claim", ...] = ()
    # Propositions to prove first, and points or squares worth trying. They are never trusted.
    hints: tuple[Node, ...] = ()
    repair: "Claim | None" = None
    # A pinned witness, in the form that results.json uses.
    witness: Mapping[str, Any] | None = None
    # The author's own cap on mpmath trials, for a claim whose trials are slow.
    trials: int | None = None
    # The share of its usual budget that proof search gets.
    effort: float = 1
    # Names of the variables along which to look for the boundary of a failure.
    boundary: tuple[str, ...] = ()
    # Drawn in trials beside the built-in families.
    families: tuple[UserFamily, ...] = ()
    # Ways in which the statement may not be what its author meant, each with its remedy.
    warnings: tuple[str, ...] = ()
    # A variable whose best value is to be found. The claim is about that value alone.
    unknown: Node | None = None
    # Claims that the printed proof cites. No engine is shown them.
    rests_on: tuple["Claim", ...] = ()
    printed: Printed | None = None

    def _repr_html_(self) -> str:
        return notebook.as_html(notebook.stated(self.title, self.statement))

    def _repr_latex_(self) -> str:
        return notebook.as_latex(notebook.stated(self.title, self.statement))


@dataclass(frozen=True, eq=False)
class Chain:
    """A displayed derivation: one claim for each link, in order."""

    links: tuple[Claim, ...]
    title: str = ""
    note: str = ""
    source: str = ""


@dataclass(frozen=True, eq=False)
class NotChecked:
    """A statement of the paper that has no claim, with the reason."""

    title: str
    reason: str
    source: str = ""
    printed: Printed | None = None


@dataclass(frozen=True, eq=False)
class Description:
    """A paper's name, and its main results in its own order."""

    title: str
    authors: str
    headlines: tuple[Claim | Chain | NotChecked, ...]
