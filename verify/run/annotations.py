"""Lines of the form `file:line: level: message` that point into a paper's LaTeX source."""

from collections.abc import Callable, Iterator

from verify.results import FALSIFIED, ClaimResult, Run

_MOST_LISTED = 8


def opening(result: ClaimResult, level: str) -> str:
    """Empty if the claim is not tied to a source."""
    if result.printed is None:
        return ""
    violation = result.findings.violation
    return f"{result.printed.place(violation.conclusion if violation else 0)}: {level}: "


def annotations(run: Run, evidence: Callable[[ClaimResult], str]) -> Iterator[str]:
    regressions = {change.id: change.message for change in run.regressions}
    for claim in (claim for claim in run.claims if claim.printed):
        verdict = f"{claim.id} is {claim.verdict}"
        if not claim.as_expected:
            marked = ", though marked as an erratum" * (claim.kind == "erratum")
            yield f"{opening(claim, 'error')}{verdict}{marked}: {evidence(claim)}"
        elif claim.verdict in FALSIFIED:
            yield f"{opening(claim, 'note')}{verdict}, as expected: {evidence(claim)}"
        if claim.id in regressions:
            yield f"{opening(claim, 'error')}{claim.id} has regressed. {regressions[claim.id]}"
    for failure in (failure for failure in run.import_failures if failure.printed_at):
        # Its message begins with the same place, named from the paper's own folder.
        yield f"{failure.printed_at}: error: {failure.message.split(': ', 2)[-1]}"
    for source in run.manuscripts:
        yield from (f"{one.place}: warning: {one.message}" for one in source.problems)
        bare = [one.heading for one in source.statements if not one.claims]
        listed = ", ".join(bare[:_MOST_LISTED]) + ", …" * (len(bare) > _MOST_LISTED)
        yield f"In {source.file}, {source.tally}." + f" Without one: {listed}." * bool(bare)
