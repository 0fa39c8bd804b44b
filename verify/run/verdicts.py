"""Reconciling the two engines, and the claims that a proof cites, into one verdict. Trusted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter

from verify.language.statement import Statement
from verify.language.syntax.node import walk
from verify.refute.findings import Findings
from verify.results import FALSIFIED, ChainResult, ClaimResult, Trials, Verdict
from verify.results.records import is_expected
from verify.run.engines import Attempt

_ESTABLISHED = ("proved", "vacuous")
_SAMPLED_BINDERS = {"forall", "exists", "probability", "expectation"}


@dataclass(frozen=True)
class Evidence:
    """All that the engines learned of one claim, and how they failed."""

    attempt: Attempt = field(default_factory=Attempt)
    findings: Findings = field(default_factory=Findings)
    errors: tuple[str, ...] = ()
    # The engines whose answers come from an earlier run, unchecked.
    reused: tuple[str, ...] = ()


def cited_first(records: Iterable[ClaimResult]) -> list[str]:
    """Ids, each after those that it cites. Raises CycleError, since a cycle proves nothing."""
    return list(TopologicalSorter({record.id: record.needs for record in records}).static_order())


def reconcile(
    record: ClaimResult, evidence: Evidence, settled: Mapping[str, ClaimResult]
) -> ClaimResult:
    """The record with its verdict. `settled` holds the results of all the claims that it needs."""
    attempt, findings = evidence.attempt, evidence.findings
    checked, statement = attempt.checked, record.stated()
    errors = list(evidence.errors)
    warnings = [*record.warnings, *attempt.warnings, *findings.warnings]
    by_statement = {settled[id].stated(): settled[id] for id in record.cites}
    if checked and not all(cited in by_statement for cited in checked.cited):
        errors.append("The proof assumes a statement that the claim does not cite.")
        checked = None
    used = [by_statement[cited] for cited in checked.cited] if checked else []
    unproved = _union(_unproved(cited) for cited in used)
    rests_on = used if checked else [settled[id] for id in record.needs]
    refuted = _union(_refuted(cited) for cited in rests_on)

    verdict: Verdict
    cause, violation = "", findings.violation
    inhabited = violation is not None or findings.admissible_point is not None
    if checked and not unproved and (inhabited if checked.vacuous else violation):
        verdict, cause = "inconclusive", "the two engines contradict each other"
        errors.append(_contradiction(checked.vacuous, findings))
    elif violation:
        verdict = violation.outcome
    elif checked and checked.vacuous and unproved:
        verdict = "inconclusive"
        cause = f"the hypotheses contradict {', '.join(unproved)}, which is not proved"
    elif checked:
        verdict = "conditional" if unproved else "vacuous" if checked.vacuous else "proved"
    else:
        cause = _why_untested(statement, findings)
        if cause and errors:
            cause = "an internal error stopped the search"
        verdict = "inconclusive" if cause else "tested"

    if verdict in ("proved", "conditional") and not inhabited:
        warnings.append(
            "Only a sample of all points shows that the hypotheses can be met."
            if findings.probed
            else "No point was found that meets the hypotheses; there may be none."
        )
    if verdict == "tested" and findings.all_trivial:
        reasons = f": in each, {'; or '.join(findings.why_trivial)}" * bool(findings.why_trivial)
        warnings.append(f"No trial was informative, so the evidence is weak{reasons}.")
    if verdict == "tested" and findings.probed:
        warnings.append("Its trials judge a limit, or what holds at all points, by a sample.")
    if violation and violation.trusted:
        families = ", ".join(violation.trusted)
        warnings.append(f"The witness stands only if its author's `ensures` is true of {families}.")
    if refuted and not (violation and record.kind == "erratum"):
        warnings.append(f"It rests on what is false: {', '.join(refuted)}.")
    late = {"proof": attempt.timed_out, "numeric": findings.timed_out}
    leans_on_memory = any({"proof", "cited"}.intersection(cited.reused) for cited in used)
    return replace(
        record,
        verdict=verdict,
        as_expected=is_expected(record.kind, verdict) and not errors,
        witness=violation.witness if violation and verdict in FALSIFIED else None,
        trials=Trials(findings.screened, findings.trials, findings.digits),
        certificate=checked.certificate if checked else None,
        library=checked.library if checked else (),
        uses=_union([cited.id] for cited in used),
        unproved=unproved,
        axioms=tuple(id for id in unproved if settled[id].kind == "axiom"),
        depends_on_refuted=refuted,
        unused_hypotheses=checked.unused_hypotheses if checked else (),
        expansions=checked.expansions if checked else 0,
        residual=attempt.residual,
        potential=attempt.potential if checked else None,
        diagnosis=None if violation or record.kind == "erratum" else attempt.diagnosis,
        findings=findings,
        cause=cause,
        warnings=tuple(dict.fromkeys(warnings)),
        errors=tuple(errors),
        timed_out=tuple(engine for engine, struck in late.items() if struck),
        reused=evidence.reused + ("cited",) * leans_on_memory,
    )


def with_first_broken(chain: ChainResult, settled: Mapping[str, ClaimResult]) -> ChainResult:
    broken = (id for id in chain.links if id in settled and settled[id].verdict in FALSIFIED)
    return replace(chain, first_broken=next(broken, None))


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id for group in groups for id in group))


def _unproved(cited: ClaimResult) -> tuple[str, ...]:
    return () if cited.verdict in _ESTABLISHED else (cited.id, *cited.unproved)


def _refuted(cited: ClaimResult) -> tuple[str, ...]:
    itself = (cited.id,) if cited.verdict in FALSIFIED else ()
    return itself + cited.depends_on_refuted


def _contradiction(vacuous: bool, findings: Findings) -> str:
    point = findings.violation.witness if findings.violation else findings.admissible_point
    proved = "that the hypotheses contradict each other" if vacuous else "the claim"
    found = "admissible" if vacuous else findings.outcome
    return f"The kernel proved {proved}, yet it is certified {found} at {point}."


def _why_untested(statement: Statement, findings: Findings) -> str:
    """Why the trials do not amount to `tested`; empty if they do."""
    parts = walk(*statement.conclusions)
    if not statement.variables and not any(part.op in _SAMPLED_BINDERS for part in parts):
        return "the claim has no variables to sample, and neither a proof nor evaluation decided it"
    if findings.cause or findings.trials:
        return findings.cause
    return "time ran out before any trial" if findings.timed_out else "no admissible trial was run"
