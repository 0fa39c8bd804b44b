"""What every output says about a verdict."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from verify.language.node import Node, walk
from verify.language.operators import Sort
from verify.language.statement import Statement
from verify.numeric.findings import Violation
from verify.results import FALSIFIED, ClaimResult, Verdict


class Style(NamedTuple):
    # A shape for each verdict, so that none depends on colour.
    mark: str
    group: str
    meaning: str


STYLES: dict[Verdict, Style] = {
    "proved": Style(
        "✓", "proved", "An exact certificate was checked, for every dimension and parameter."
    ),
    "conditional": Style("◐", "tested", "Proved from cited claims, of which some are not proved."),
    "tested": Style("○", "tested", "No proof, and no violation in the trials that were run."),
    "refuted": Style(
        "✗", "false", "A certified witness meets every hypothesis and breaks the conclusion."
    ),
    "rejected": Style("⊘", "false", "A probability claim failed an exact binomial test."),
    "undefined": Style("⊥", "false", "A side has no value at a point that meets the hypotheses."),
    "vacuous": Style("∅", "open", "The hypotheses are proved to contradict each other."),
    "inconclusive": Style("?", "open", "Too few admissible trials, or nothing could be decided."),
}


def title(result: ClaimResult) -> str:
    return result.title or result.id.rpartition(".")[2]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def violation_of(result: ClaimResult) -> Violation | None:
    return result.findings.violation if result.verdict in FALSIFIED else None


def arithmetic(violation: Violation) -> str:
    if violation.bits:
        return f"Arb ball arithmetic at {violation.bits} bits"
    return "exact rational arithmetic"


def basis(result: ClaimResult) -> str:
    """A few words on what the verdict rests on."""
    if violation := violation_of(result):
        return f"certified witness, {violation.origin}"
    return {
        "proved": "exact certificate",
        "conditional": f"assumes {', '.join(result.unproved)}",
        "tested": f"{counted(result.trials.mpmath, 'trial')} at {result.trials.digits} digits",
        "vacuous": "contradictory hypotheses",
    }.get(result.verdict, result.cause)


def in_group(results: Iterable[ClaimResult], group: str) -> list[ClaimResult]:
    """A paper's main results have the shortest titles, and come first; a chain's links, last."""
    members = (result for result in results if STYLES[result.verdict].group == group)
    return sorted(members, key=lambda r: (r.chain is not None, len(title(r)) // 12, title(r)))


def inputs(violation: Violation) -> dict[str, Any]:
    """The witness, then the indices and derived values that it does not hold."""
    return {
        **violation.witness,
        **{n: v for n, v in violation.at.items() if n not in violation.witness},
    }


def failing_part(statement: Statement, violation: Violation) -> Node | str | None:
    """The part that fails, as a tree if the statement holds it; None for a whole conclusion."""
    conclusion = statement.conclusions[violation.conclusion]
    parts = (part for part in walk(conclusion) if part.sort is Sort.TRUTH)
    found = next((part for part in parts if str(part) == violation.part), violation.part)
    return None if found is conclusion else found
