"""What a worker does with a claim. Only workers import the engines, which are slow to load."""

import time
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verify.kernel.certificate import InvalidCertificateError
from verify.language.claims import Claim
from verify.language.statement import Statement
from verify.refute.findings import Findings, Options
from verify.results import LibraryFact, Potential, Residual
from verify.results.diagnosis import Diagnosis
from verify.results.records import Constant
from verify.run.workers import Task

if TYPE_CHECKING:
    from verify.prove.search import Outcome

PROOF_ENGINE, NUMERIC_ENGINE = "verify.prove.search", "verify.refute.search"


class DisputedCertificateError(InvalidCertificateError):
    """The kernel accepts a certificate, and SymPy finds one of its identities false."""


@dataclass(frozen=True)
class Checked:
    """A stored certificate that the kernel accepted, and what the kernel said of it."""

    certificate: Any
    vacuous: bool = False
    cited: tuple[Statement, ...] = ()
    library: tuple[LibraryFact, ...] = ()
    unused_hypotheses: tuple[int, ...] = ()
    expansions: int = 0


@dataclass(frozen=True)
class Attempt:
    """What came of the search for a proof."""

    checked: Checked | None = None
    residual: Residual | None = None
    warnings: tuple[str, ...] = ()
    timed_out: bool = False
    # A fault of this program that the search brought to light.
    error: str = ""
    potential: Potential | None = None
    diagnosis: Diagnosis | None = None
    # If the claim has an unknown, the rest is about the claim at this one's value.
    constant: Constant | None = None


def to_prove(claim: Claim) -> Claim:
    """All that the proof search is shown, and so all that its remembered answer depends on."""
    cites = tuple(Claim(cited.statement, cited.kind) for cited in claim.cites)
    return replace(_undescribed(claim), cites=cites, witness=None, trials=None, boundary=())


def to_attack(claim: Claim, cold: bool) -> Claim:
    """Likewise for the numeric search."""
    witness = None if cold else claim.witness
    return replace(_undescribed(claim), cites=(), effort=1, witness=witness)


def _undescribed(claim: Claim) -> Claim:
    return replace(
        claim, title="", note="", source="", printed=None, warnings=(), repair=None, rests_on=()
    )


def proof_task(claim: Claim, seconds: float) -> Task:
    return Task(_prove, (claim,), seconds, PROOF_ENGINE)


def numeric_task(claim: Claim, options: Options, seconds: float) -> Task:
    return Task(_search, (claim, options), seconds, NUMERIC_ENGINE)


def check_certificate(statement: Statement, certificate: Any) -> Checked:
    """Have the kernel check a certificate in its stored form, which is the form replay will see."""
    from verify.audit.identities import DisagreementError, audit
    from verify.kernel.checker import check
    from verify.kernel.library import LIBRARY
    from verify.kernel.storage import proof_from_json
    from verify.prove.unused import unused_hypotheses

    proof = proof_from_json(certificate)
    theorem = check(statement, proof)
    try:
        expansions = audit(statement, proof)
    except DisagreementError as error:
        raise DisputedCertificateError(f"the cross-check failed: {error}") from error
    unused = unused_hypotheses(statement, proof)
    return Checked(
        certificate,
        theorem.vacuous,
        theorem.cited,
        tuple(
            LibraryFact(name, str(LIBRARY[name].statement), LIBRARY[name].source)
            for name in theorem.library
        ),
        tuple(place for place, part in enumerate(statement.hypotheses) if part in unused),
        expansions,
    )


def _prove(claim: Claim, deadline: float) -> Attempt:
    from verify.prove.search import search

    if claim.unknown is not None:
        from verify.run.constants import find_constant

        return find_constant(claim, claim.unknown, _prove, deadline)
    outcome = search(claim, deadline)
    attempt, diagnosis = _attempt(claim, outcome, deadline), outcome.diagnosis
    # An erratum is expected to be false, and so are its hints.
    if diagnosis and diagnosis.hints and claim.kind != "erratum":
        from verify.run.hints import with_false_hints

        diagnosis = with_false_hints(diagnosis, claim, deadline)
    return replace(attempt, diagnosis=diagnosis)


def _attempt(claim: Claim, outcome: "Outcome", deadline: float) -> Attempt:
    from verify.kernel.storage import proof_to_json
    from verify.prove.residual import residual

    if (proof := outcome.proof) is not None:
        try:
            checked = check_certificate(claim.statement, proof_to_json(proof))
            found = Potential.of(outcome.potential) if outcome.potential else None
            return Attempt(checked, potential=found)
        except DisputedCertificateError as error:
            return Attempt(error=f"The proof that was found is withheld, as {error}.")
        except InvalidCertificateError as error:
            return Attempt(warnings=(f"The kernel rejected the proof that was found: {error}",))
    if time.monotonic() >= deadline:
        return Attempt(timed_out=True)
    if outcome.stopped:
        return Attempt(warnings=(outcome.stopped,))
    left = residual(claim.statement)
    return Attempt(residual=None if left is None else Residual.of(left))


def _search(claim: Claim, options: Options, deadline: float) -> Findings:
    from verify.refute.search import search
    from verify.run.obligations import prove

    found = search(claim, replace(options, deadline=deadline), partial(prove, deadline=deadline))
    if not (options.repairs and found.violation):
        return found
    from verify.run.constants import with_repair

    return with_repair(claim, found, _prove, deadline)
