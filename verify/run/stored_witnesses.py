"""Certifying a stored witness again, and comparing that with what is shown of it. Trusted."""

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.certificate import InvalidCertificateError
from verify.language.errors import StatementError
from verify.language.statement import Statement
from verify.language.user_family import UserFamily
from verify.refute.findings import Certification, Violation

SHOWN_OF_A_VIOLATION = (
    "outcome",
    "witness",
    "conclusion",
    "part",
    "at",
    "left",
    "right",
    "gap",
    "trusted",
    "obligation",
    "closed_forms",
)


def differences(stored: object, derived: object, names: tuple[str, ...]) -> Iterator[str]:
    for name in names:
        said, true = getattr(stored, name), getattr(derived, name)
        if said != true:
            yield f"its {name} is stored as {said!r}, but the evidence gives {true!r}"


def certified(
    statement: Statement, stored: Violation, families: Sequence[UserFamily]
) -> Certification:
    """The obligation is built again from the witness, and the stored proof must be one of that."""
    from verify.refute.explain.certification import certify, certify_by_proof
    from verify.run.obligations import accept

    if stored.obligation is None:
        return certify(statement, stored.witness, families, stored.closed_forms)
    failing = stored.conclusion if stored.obligation.covers_conclusion else None
    check = partial(accept, certificate=stored.obligation.certificate)
    try:
        return certify_by_proof(statement, stored.witness, families, failing, check)
    except (InvalidCertificateError, StatementError) as error:
        reason = f"the kernel rejects the certificate of its obligation: {error}"
        return Certification("undecided", reason=reason)


def is_borne_out(
    stored: Violation | None, statement: Statement, families: Sequence[UserFamily]
) -> bool:
    """Whether it is certified just as it is shown, with nothing taken on an author's word."""
    shown = stored and certified(statement, stored, families).violation
    if shown is None or shown.trusted:
        return False
    return not any(differences(stored, shown, SHOWN_OF_A_VIOLATION))
