"""What every output says about a verdict."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from verify.language.statement import Statement
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort
from verify.language.typesetting.full_text import FullText, written
from verify.language.typesetting.naming import Names
from verify.refute.findings import Violation
from verify.results import FALSIFIED, ChainResult, ClaimResult, Unchecked, Verdict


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


_REUSED = {
    "proof": "the proof search's answer",
    "numeric": "the numeric search's answer",
    "cited": "the proof of a cited claim",
}


def title(result: ClaimResult | ChainResult | Unchecked) -> str:
    return result.title or result.id.rpartition(".")[2]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def violation_of(result: ClaimResult) -> Violation | None:
    return result.findings.violation if result.verdict in FALSIFIED else None


def proved_part(violation: Violation) -> str:
    """What the kernel showed of the witness, where evaluation could not."""
    return violation.obligation.text if violation.obligation else ""


def arithmetic(violation: Violation) -> str:
    proof = ", with a kernel certificate" if proved_part(violation) else ""
    if violation.bits:
        return f"Arb ball arithmetic at {violation.bits} bits{proof}"
    return f"exact rational arithmetic{proof}"


def trials(result: ClaimResult) -> str:
    """How many trials were run, and how many of them could have failed."""
    run, digits = result.trials.mpmath, result.trials.digits
    return (
        f"{counted(run, 'trial')} at {digits} digits, {run - result.findings.trivial:,} informative"
    )


def basis(result: ClaimResult) -> str:
    """A few words on what the verdict rests on."""
    if violation := violation_of(result):
        return f"certified witness, {violation.origin}"
    return {
        "proved": "exact certificate",
        "conditional": f"assumes {', '.join(result.unproved)}",
        "tested": trials(result),
        "vacuous": "contradictory hypotheses",
    }.get(result.verdict, result.cause)


def proviso(result: ClaimResult) -> str:
    """A potential for the best step is bounded while no step is good enough. It names the level."""
    own = result.potential.tree().free if result.potential else ()
    levels = [v for v in own if not v.whole and v not in result.stated().variables]
    return "".join(f" while every step is above the claimed bound {v.name}" for v in levels)


def reuse(result: ClaimResult) -> str:
    """What was taken from an earlier run, as a sentence; empty if nothing was."""
    parts = " and ".join(_REUSED.get(part, part) for part in result.reused)
    return parts and f"Reused from an earlier run, and not checked again: {parts}."


def shared_remarks(
    results: Iterable[ClaimResult], remarks: Callable[[ClaimResult], Iterable[str]]
) -> dict[str, list[str]]:
    """Each distinct remark once, with the ids of the claims that it is about."""
    found: dict[str, list[str]] = {}
    for result in results:
        for remark in remarks(result):
            found.setdefault(remark, []).append(result.id)
    return found


def by_group(results: Iterable[ClaimResult]) -> Counter[str]:
    return Counter(STYLES[result.verdict].group for result in results)


def written_value(stored: object) -> str:
    """A value of a witness, whole."""
    return json.dumps(stored, ensure_ascii=False).replace('"', "")


def where_to_run(file: str) -> str:
    """Where a command that names this stored path is to be run. Records hold no such folder."""
    path = PurePosixPath(file)
    if path.is_absolute() or PureWindowsPath(file).drive or not path.parts:
        return "in the folder where the run started"
    return f"in the folder that holds {path.parts[0]}{'/' if path.parts[1:] else ''}"


def inputs(violation: Violation) -> dict[str, Any]:
    """The witness, then the indices and derived values that it does not hold."""
    return {
        **violation.witness,
        **{n: v for n, v in violation.at.items() if n not in violation.witness},
        **{name: form.text for name, form in violation.closed_forms.items()},
    }


def failing_part(statement: Statement, violation: Violation, names: Names) -> Node | str:
    """The part that fails, labelled as in the statement; or its text, if it is not a part of that.

    A violation holds only the short text. Where that could mislead, the conclusion stands for it.
    """
    conclusion = names.show(statement.conclusions[violation.conclusion])
    parts = (part for part in walk(conclusion) if part.sort is Sort.TRUTH)
    found = [part for part in parts if str(names.originals.get(part)) == violation.part]
    if len(found) == 1:
        return found[0]
    return conclusion if found or names.altered else violation.part


def failing_text(statement: Statement, violation: Violation) -> str:
    part = failing_part(statement, violation, FullText(*statement.parts))
    return part if isinstance(part, str) else written(part)


def own_families(result: ClaimResult, violation: Violation) -> list[str]:
    """The formulas of the author's families that the witness names, as a name alone says little."""
    names, found = FullText(*result.stated().parts), []
    for family in (stored.family() for stored in result.families):
        member = violation.witness.get(family.stands_for.name)
        if isinstance(member, Mapping) and member.get("family") == family.name:
            found.append(names.definition(family.formula))
    return found
