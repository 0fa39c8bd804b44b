"""violations.md, and the verdict table for a CI job's summary."""

import re
from collections.abc import Iterable, Iterator

from verify.language.typesetting.full_text import FullText
from verify.refute.findings import Violation
from verify.report import constants
from verify.report.atoms import tables
from verify.report.tables import tabulated
from verify.report.wording import (
    STYLES,
    arithmetic,
    basis,
    counted,
    failing_text,
    inputs,
    own_families,
    proved_part,
    reuse,
    shared_remarks,
    title,
    violation_of,
    where_to_run,
    written_value,
)
from verify.results import ClaimResult, Run


def text(raw: str) -> str:
    """Anything that could start markup, a link, a mention or a formula is escaped."""
    return re.sub(r"[\\`*_\[\]<>&|#~$!@]|(?<=www)\.|:(?=\S)", r"\\\g<0>", " ".join(raw.split()))


def _fence(raw: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", raw))])


def code(raw: str) -> str:
    raw = " ".join(raw.split())
    fence = _fence(raw, 1)
    return f"{fence} {raw} {fence}" if len(fence) > 1 else f"`{raw}`"


def _block(raw: str, language: str) -> str:
    return f"{_fence(raw, 3)}{language}\n{raw}\n{_fence(raw, 3)}"


def _gaps(run: Run) -> Iterator[str]:
    """Why the run may be missing something, or mean less than it seems to."""
    if run.partial:
        missing = ", ".join(map(code, run.unfinished))
        yield f"**Partial run.** It stopped before finishing these: {missing}."
    for failure in run.import_failures:
        place = code(f"{failure.file}:{failure.line}")
        yield f"**Not imported:** {place}: {text(failure.message)}"
    for slip in run.warnings:
        yield f"**Warning** at {code(f'{slip.file}:{slip.line}')}: {text(slip.message)}"
    for warning, ids in shared_remarks(run.claims, lambda claim: claim.warnings).items():
        yield f"**Warning** on {', '.join(map(code, ids))}: {text(warning)}"
    for claim in run.claims:
        for error in claim.errors:
            yield f"**Internal error** in {code(claim.id)}:\n\n{_block(error.rstrip(), 'text')}"


def violations(run: Run) -> str:
    found = [(claim, v) for claim in run.claims if (v := violation_of(claim))]
    unexpected = sum(not claim.as_expected for claim, _ in found)
    among = f"among {counted(len(run.claims), 'claim')}, with seed {run.settings.seed}"
    opening = f"{counted(len(found), 'violation')} {among}; {unexpected} not expected."
    parts = ["# Violations", opening if found else f"No violations {among}.", *_gaps(run)]
    for claim, violation in found:
        parts += _violation(claim, violation, run.settings_of(claim.id).seed)
    return "\n\n".join(parts) + "\n"


def _violation(claim: ClaimResult, violation: Violation, seed: int) -> Iterator[str]:
    yield f"## {code(claim.id)}: {claim.verdict}" + ("" if claim.as_expected else ", not expected")
    if described := ". ".join(filter(None, [claim.title, claim.note])):
        yield f"Stated as: {text(described)}"
    statement = claim.stated()
    yield _block(statement.claimed_text, "text")
    label = FullText(*statement.parts).of_variable
    rows = "\n".join(f"{label(name)} = {written_value(v)}" for name, v in inputs(violation).items())
    yield f"Inputs:\n\n{_block(rows, 'text')}" if rows else "It has no inputs."
    for table in tables(violation.witness):
        heading = ["Probability", *(text(label(name)) for name in table.names)]
        yield _table(heading, (map(written_value, row) for row in table.rows))
    for own in tabulated(violation.witness):
        yield text(f"{label(own.name)} is {own.summary}. {own.reason}")
        yield _table([heading.capitalize() for heading in own.headings], own.rows)
        yield from [f"{own.left_out}."] * bool(own.left_out)
    facts = {
        "What fails": code(failing_text(statement, violation)),
        "Left side": violation.left and code(violation.left),
        "Right side": violation.right and code(violation.right),
        "Certified gap": violation.gap and code(violation.gap),
        "Detail": text(violation.detail),
        "Precision": f"{arithmetic(violation)}; trials at {claim.trials.digits} digits",
        "Witness": violation.origin,
        "Memory": text(reuse(claim)),
        "The author's families": ", ".join(map(code, own_families(claim, violation))),
        "Proved by the kernel": proved_part(violation) and code(proved_part(violation)),
        "Taken on trust": ", ".join(map(code, violation.trusted)),
        "Seed": str(seed),
        "Location": claim.file and code(f"{claim.file}:{claim.line}"),
        "Printed at": claim.printed and code(claim.printed.place(violation.conclusion)),
        "Repair": claim.repair and code(claim.repair),
        "Proposed repair": text(constants.repair(claim)),
    }
    yield "\n".join(f"- {name}: {value}" for name, value in facts.items() if value)
    if claim.reproduce:
        yield f"Reproduce, {text(where_to_run(claim.file))}:\n\n{_block(claim.reproduce, 'sh')}"


def _table(heading: list[str], rows: Iterable[Iterable[str]]) -> str:
    cells = [heading, ["---"] * len(heading), *(map(text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def verdict_table(run: Run) -> str:
    """Every verdict, with the unexpected ones first."""
    rows = ["| Claim | Title | Verdict | Basis |", "|---|---|---|---|"]
    for claim in sorted(run.claims, key=lambda claim: claim.as_expected):
        verdict = f"{STYLES[claim.verdict].mark} {claim.verdict}"
        if not claim.as_expected:
            verdict = f"**{verdict}, not as expected**"
        elif claim.kind != "claim":
            verdict += f" ({claim.kind.replace('erratum', 'expected to fail')})"
        grounds = (constants.found(claim) or basis(claim)) + "; reused" * bool(claim.reused)
        cells = (text(claim.id), text(title(claim)), verdict, text(grounds))
        rows.append(f"| {' | '.join(cells)} |")
    changes = (
        f"**{'Regression' if change.regression else 'Changed'}:** {code(change.id)}: "
        + text(change.message)
        for change in (run.baseline.changes if run.baseline else ())
    )
    heading = f"## {counted(len(run.claims), 'claim')}: {'passed' if run.passed else 'failed'}"
    return "\n\n".join([heading, *_gaps(run), *changes, "\n".join(rows)]) + "\n"
