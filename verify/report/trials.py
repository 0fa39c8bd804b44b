"""How strong the evidence of trials is, in sentences."""

from collections.abc import Iterator

from verify.language.operators.leaves import ZERO
from verify.language.statement import Statement
from verify.refute.findings import Findings, Headroom
from verify.report.wording import counted


def informative(findings: Findings) -> str:
    total, trivial = findings.trials, findings.trivial
    if not trivial:
        return f"All {total:,} were informative: any of them could have failed."
    why = f", as {'; or '.join(findings.why_trivial)}" if findings.why_trivial else ""
    if trivial == total:
        return f"None was informative: no trial could have failed{why}."
    return (
        f"{total - trivial:,} of the {total:,} were informative, in that they could have failed. "
        f"The other {trivial:,} could not{why}."
    )


def headroom(findings: Findings, conclusions: int) -> Iterator[str]:
    for part in findings.headroom:
        subject = "The same trials"
        if part.trials < findings.trials:
            subject = f"The {part.trials:,} of them that could be judged again"
        which = f" in conclusion {part.conclusion + 1}" if conclusions > 1 else ""
        estimate = " This is an estimate, in double precision." if part.estimated else ""
        yield f"{subject} {_room(part, which)}.{estimate}"


def _room(part: Headroom, which: str) -> str:
    if part.not_passed is None:
        return f"would have passed a bound{which} even {_tighter(part.passed)}"
    if part.passed == 1:
        return f"would not all have passed a bound{which} {_tighter(part.not_passed)}"
    passed, not_passed = _tighter(part.passed), _tighter(part.not_passed)
    return f"would have passed a bound{which} {passed}, but not one {not_passed}"


def _tighter(factor: float) -> str:
    return f"{100 * (factor - 1):.3g}% tighter" if factor < 1.5 else f"{factor:,.7g} times tighter"


def frequency(findings: Findings) -> str:
    """A probability is estimated anew in each trial, from draws of its own."""
    if (seen := findings.frequency) is None:
        return ""
    return (
        f"The trials estimated its probability from {counted(seen.draws, 'draw')} in all, and the "
        f"event occurred in {seen.successes:,}. So its mean probability is at least "
        f"{seen.lower_bound:.3g}, with {100 * seen.confidence:g}% confidence, where the claim asks "
        f"for {seen.claimed:.3g} on average."
    )


def positive(statement: Statement) -> set[str]:
    """The variables that are above 0, though a double may round their least value to it."""
    pairs = (
        h.args[:: 1 if h.op == "gt" else -1] for h in statement.hypotheses if h.op in {"gt", "lt"}
    )
    stated = (larger for larger, smaller in pairs if smaller is ZERO and larger.op == "variable")
    declared = (variable for variable in statement.variables if variable.domain == "positive")
    return {variable.name for variable in (*stated, *declared)}
