"""Results as plain lines of text, for a terminal or a failed test."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from textwrap import shorten
from typing import Any

from verify.language.statement import Statement
from verify.language.typesetting.full_text import FullText
from verify.report import constants, diagnosis, wording
from verify.report.tables import Tabulated, in_brief, tabulated
from verify.results import FALSIFIED, VERDICTS, ClaimResult, Run
from verify.results.records import FileWarning
from verify.run.annotations import annotations

_LONGEST_HINT = 100


def printable(text: str) -> str:
    """Text from a user or a stored file, without the characters that would steer a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def declarations(statement: Statement) -> str:
    """What each variable ranges over, such as `x, y: real; n: integer`."""
    groups: dict[str, list[str]] = {}
    for variable in statement.variables:
        size = " × ".join(map(str, variable.args))
        kind = f"{variable.domain} ({size})" if size else str(variable.domain)
        groups.setdefault(kind, []).append(variable.name)
    return "; ".join(f"{', '.join(names)}: {kind}" for kind, names in groups.items())


def evidence(result: ClaimResult) -> str:
    """One line on what the verdict rests on."""
    if result.verdict in ("proved", "tested") and (found := constants.found(result)):
        return found
    if result.verdict in FALSIFIED:
        point = _assignments(result.point or {}, FullText(*result.stated().parts))
        violation = result.findings.violation
        if violation and violation.obligation and violation.obligation.text:
            return f"at {point}, with a kernel certificate" if point else "by a kernel certificate"
        return f"at {point}" if point else "by evaluation"
    if result.verdict == "conditional":
        names = (f"the user's axiom {id}" if id in result.axioms else id for id in result.unproved)
        return f"assuming {', '.join(names)}"
    return {
        "proved": "the kernel checked a certificate",
        "vacuous": "the hypotheses contradict each other",
        "tested": f"no violation in {wording.trials(result)}",
    }.get(result.verdict, result.cause)


def _assignments(point: Mapping[str, Any], names: FullText) -> str:
    brief = in_brief(point).items()
    return ", ".join(f"{names.of_variable(name)} = {_value(v)}" for name, v in brief)


def _rows(table: Tabulated, name: str) -> Iterator[str]:
    yield f"{name} is {table.summary}. {table.reason}".rstrip()
    rows = [table.headings, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    yield from [f"  {table.left_out}"] * bool(table.left_out)


def _why_not_proved(result: ClaimResult) -> Iterator[str]:
    """One remark, which with hints or several conclusions has a line for each."""
    if not (findings := diagnosis.findings(result)):
        return
    names = FullText(*result.stated().parts, *diagnosis.trees(findings))
    lines = [*(_finding(f, names) for f in findings), *filter(None, [diagnosis.budget(result)])]
    heading = "proved without some of its hints:" if result.certificate else "not proved:"
    yield "\n  ".join([heading, *lines]) if findings[1:] else f"{heading} {'; '.join(lines)}"


def _finding(finding: diagnosis.Finding, names: FullText) -> str:
    line = f"{finding.name} {finding.outcome}"
    if finding.proposition is not None:
        text = shorten(names.text(finding.proposition), _LONGEST_HINT, placeholder=" …")
        line = f"{finding.name}, {text}, {finding.outcome}"
    if finding.condition is not None:
        line += f" {names.text(finding.condition)}"
    if (violation := finding.violation) is None:
        return line
    point = _assignments(wording.inputs(violation), names)
    sides = f", where its sides are {violation.left} and {violation.right}"
    return line + f" at {point}" * bool(point) + sides * bool(violation.left)


def _remarks(result: ClaimResult) -> Iterator[str]:
    """What must be said whatever the verdict."""
    yield from (f"INTERNAL ERROR: {error.rstrip()}" for error in result.errors)
    yield from _why_not_proved(result)
    if result.verdict not in ("proved", "tested"):
        yield from filter(None, [constants.found(result)])
    yield from (f"repair: {repair}" for repair in [constants.repair(result)] if repair)
    yield from (f"warning: {warning}" for warning in result.warnings)
    yield from (f"timeout: the {engine} search ran out of time" for engine in result.timed_out)


def details(result: ClaimResult) -> Iterator[str]:
    """The verdict with all that a reader needs to act on it."""
    yield f"{result.verdict}: {evidence(result)}"
    statement = result.stated()
    written = FullText(*statement.parts).text
    if violation := wording.violation_of(result):
        facts = {"fails": wording.failing_text(statement, violation), "left": violation.left}
        facts |= {"right": violation.right, "gap": violation.gap, "detail": violation.detail}
        yield from (f"  {name}: {text}" for name, text in facts.items() if text)
        label = FullText(*statement.parts).of_variable
        for table in tabulated(violation.witness):
            yield from (f"  {line}" for line in _rows(table, label(table.name)))
    if result.residual:
        yield f"  left minus right: {written(result.residual.tree())}"
    if result.potential:
        potential, bound = map(written, result.potential.tree().args)
        kept = f"stays at most {bound}{wording.proviso(result)}"
        yield f"  the potential is {potential}, which {kept}"
    for place in result.unused_hypotheses:
        yield f"  not needed: {written(statement.hypotheses[place])}"
    if result.reused:
        yield f"  {wording.reuse(result)}"
    yield from _remarks(result)


def closing_words(run: Run, out: Path, notes: Iterable[str], reuses: bool) -> str:
    shared = wording.shared_remarks(run.claims, _remarks)
    lines = [f"{', '.join(ids)}: {remark}" for remark, ids in shared.items()]
    lines += [*_problems(run), *annotations(run, evidence)]
    if run.partial:
        how = "" if reuses else " if you add --reuse and drop any --fresh or --cold"
        left = len(run.unfinished)
        lines += [f"PARTIAL: {left} unfinished. The same command resumes the run{how}."]
    lines += [*notes, *_reuse(run), _totals(run), f"Report: {out / 'index.html'}"]
    return printable("\n".join(lines))


def durations(seconds: Mapping[str, tuple[float, float]], count: int) -> Iterator[str]:
    """The slowest claims, by the time of their proof search and their numeric search together."""
    slowest = sorted(seconds.items(), key=lambda item: -sum(item[1]))[: count or None]
    if not slowest:
        yield "No durations: no claim was checked anew."
        return
    yield f"{'Total':>8} {'Proof':>8} {'Numeric':>8}  Slowest claims, in seconds"
    for id, (proof, numeric) in slowest:
        yield f"{proof + numeric:8.2f} {proof:8.2f} {numeric:8.2f}  {id}"


def verdict_changes(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[str]:
    for id in {**after, **before}:
        if id not in before:
            yield f"{id}: new, {after[id]}"
        elif before[id] != after.get(id):
            yield f"{id}: was {before[id]}, now {after.get(id, 'gone')}"


def file_warnings(warnings: Iterable[FileWarning]) -> list[str]:
    return [printable(f"warning: {w.file}:{w.line}: {w.message}") for w in warnings]


def _problems(run: Run) -> Iterator[str]:
    """What the run found that belongs to no single claim."""
    results = {claim.id: claim for claim in run.claims}
    for chain in run.chains:
        if chain.first_broken:
            broken = results[chain.first_broken]
            yield f"{chain.id} first breaks at {broken.id}: {broken.verdict} {evidence(broken)}"
    yield from file_warnings(run.warnings)
    for failure in run.import_failures:
        yield f"IMPORT FAILED: {failure.file}:{failure.line}: {failure.message}"
    for change in run.baseline.changes if run.baseline else ():
        yield f"{'REGRESSION' if change.regression else 'changed'}: {change.id}: {change.message}"


def _reuse(run: Run) -> Iterator[str]:
    if reused := sum(bool(claim.reused) for claim in run.claims):
        share = f"{reused} of {wording.counted(len(run.claims), 'claim')}"
        yield f"{share} reused from earlier runs, and not checked again; --fresh checks all."


def _totals(run: Run) -> str:
    counts = Counter(claim.verdict for claim in run.claims)
    parts = [f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]]
    parts += [f"{len(run.not_checked)} not checked"] if run.not_checked else []
    unexpected = sum(not claim.as_expected for claim in run.claims)
    totals = [", ".join(parts) or "no verdicts", f"{unexpected} not as expected"]
    # These fail a run too, so its last words must not read as a pass.
    if failures := len(run.import_failures):
        totals.append(f"{failures} import failure{'s' * (failures > 1)}")
    changes = run.baseline.changes if run.baseline else ()
    if regressions := sum(change.regression for change in changes):
        totals.append(f"{regressions} regression{'s' * (regressions > 1)}")
    return "; ".join(totals)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_value(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_value, value))}]" if isinstance(value, list | tuple) else str(value)
