"""`verify replay`: a stored results.json, checked again from its own evidence."""

import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing

from verify.language.statement import Statement
from verify.language.typesetting.naming import quoted
from verify.report.constants import found, repair
from verify.results import FALSIFIED, ClaimResult, Run
from verify.run.baseline import read_results
from verify.run.merging import RESTATED
from verify.run.replay import Replayed, replay
from verify.run.structure import gaps
from verify.run.summary import printable
from verify.run.workers import LocalPool, allow_deep_trees

FAILED, NOT_CHECKED = 1, 3


def main(options: Namespace) -> int:
    allow_deep_trees()
    run = read_results(options.results)
    with closing(LocalPool()) as pool:
        replayed = replay(run, pool, options.timeout)
    # Stored text may not start a line of its own.
    print("\n".join(printable(line).replace("\n", r"\n") for line in _lines(run, replayed)))
    return FAILED if replayed.failed else NOT_CHECKED if replayed.unchecked else 0


def _id(id: str) -> str:
    return id if re.fullmatch(r"[\w.-]+", id) else quoted(id)


def _lines(run: Run, replayed: Replayed) -> Iterator[str]:
    standing = [replayed.standing[c.id] for c in run.claims if c.id in replayed.standing]
    outdated = {claim.id for claim in run.claims if RESTATED in claim.warnings}
    for claim in standing:
        yield f"{_id(claim.id)}: {claim.verdict}{_reservation(claim)}: {claim.text}"
        yield from (f"  {line}" for line in (_asked(claim), found(claim), repair(claim)) if line)
        yield from (f"  warning: {warning}" for warning in claim.warnings)
        if claim.id in outdated:
            yield f"  warning: {RESTATED}"
        if claim.errors:
            yield "  warning: An internal error cut its check short."
    for failure in run.import_failures:
        yield f"warning: {quoted(failure.file)} failed to import, so claims may be missing"
    for chain in run.chains:
        for link in gaps(chain, replayed.standing):
            yield f"warning: {_id(link)} does not start where the link before it ends"
    for id, problems in replayed.failed.items():
        yield from (f"FAILED {_id(id)}: {problem}" for problem in problems)
    yield from (f"NOT CHECKED {_id(id)}: {reason}" for id, reason in replayed.unchecked.items())

    proofs = sum(claim.certificate is not None for claim in standing)
    witnesses = sum(claim.verdict in FALSIFIED for claim in standing)
    yield (
        f"Confirmed {proofs} certificates and {witnesses} witnesses; "
        f"{len(replayed.failed)} records failed."
    )
    if replayed.unchecked:
        yield f"Not checked, and so neither confirmed nor found false: {len(replayed.unchecked)}."
    if on_trust := sum(not _has_evidence(claim) for claim in standing):
        yield f"Trials are not run again. Verdicts that rest on them alone: {on_trust}."
    if run.partial:
        yield f"The run is partial: {len(run.unfinished)} claims were not finished."


def _asked(claim: ClaimResult) -> str:
    """The statement has a value in the unknown's place, and so does not show where that is."""
    if claim.constant is None or claim.constant.value is None:
        return ""
    return f"as asked: {Statement.from_json(claim.constant.question).claimed_text}"


def _has_evidence(claim: ClaimResult) -> bool:
    return claim.certificate is not None or claim.verdict in FALSIFIED


def _reservation(claim: ClaimResult) -> str:
    if claim.verdict == "conditional":
        return f" (on {', '.join(map(_id, claim.unproved))})"
    return "" if _has_evidence(claim) else " (as stored)"
