"""What a worker does with one link: prove it, or find the one change that would make it true.

Floats only propose. `proved` has a certificate that the kernel accepted, and `suspect` has both a
certified counterexample and a certificate for the changed link.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import product

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.storage import proof_to_json
from verify.language.claims import Claim
from verify.language.errors import StatementError
from verify.language.inference import Written, customs, numbers_in, relation_of, statement_of
from verify.language.inference.guess import Guess
from verify.language.syntax.node import Node
from verify.prove.search import search as search_proof
from verify.refute.findings import Options
from verify.refute.search import search as search_witness
from verify.results.proofreading import Finding
from verify.run.engines import check_certificate
from verify.run.proofreading import plainness
from verify.run.proofreading.edits import KINDS, Edit, edits
from verify.run.proofreading.specimens import Margins, margins

# The share of a claim's budget for a link that floats cannot try.
_BLIND_EFFORT = 0.08
_MOST_PROOFS = 3
# As exponents of ten.
_SMALL, _USUAL, _LARGE = (-3.0, -1.5), (-1.0, 1.0), (1.5, 3.0)
_MOST_PARAMETERS, _SCREEN = 4, 64
# Each change is read anew, so a long link gets fewer.
_MOST_CHARACTERS_READ = 300_000


class _Reading:
    """A generous one has positive numbers, and takes what stands outside a mean as known."""

    def __init__(
        self,
        written: Written,
        guess: Guess,
        *,
        is_generous: bool,
        sides: Mapping[str, Node] | None = None,
    ) -> None:
        self.guess, self.sides = guess.fork(), dict(sides or {})
        self.link = relation_of(written, self.guess, self.sides, is_generous=is_generous)
        self.positive = numbers_in(self.link, self.guess) if is_generous else []

    @cached_property
    def margins(self) -> Margins:
        return self.margins_within({})

    def margins_within(self, ranges: Mapping[str, tuple[float, float]]) -> Margins:
        sequences = {own.name: _USUAL for own in self.positive if own.domain == "sequence"}
        with suppress(StatementError):
            return margins(self.link, {**sequences, **ranges})
        return Margins.unknown()

    def is_proved(self, deadline: float) -> bool:
        with suppress(StatementError, InvalidCertificateError):
            statement = statement_of(self.link, self.positive)
            effort = 1 if self.margins.holds else _BLIND_EFFORT
            proof = search_proof(Claim(statement, effort=effort), deadline).proof
            return (
                proof is not None and not check_certificate(statement, proof_to_json(proof)).vacuous
            )
        return False

    def is_false(self, deadline: float) -> bool:
        options = Options(trials=0, screen=_SCREEN, cold=True, deadline=deadline)
        violation = search_witness(Claim(statement_of(self.link, self.positive)), options).violation
        return violation is not None and violation.outcome == "refuted"

    def holds_in_a_regime(self) -> bool:
        """Whether a hypothesis such as η ≤ 1/L could be all that an inequality lacks."""
        numbers = (own for own in self.positive if not own.whole)
        names = [own.name for own in numbers if self.guess.letter(own) in customs.PARAMETERS]
        if self.link.op == "eq" or not (names := names[:_MOST_PARAMETERS]):
            return False
        regimes = product((_SMALL, _LARGE), repeat=len(names))
        found = (self.margins_within(dict(zip(names, sizes, strict=True))) for sizes in regimes)
        return any(seen.holds and not seen.is_identity for seen in found)

    def beyond(self, strict: "_Reading") -> str:
        """What it assumes and the strict reading does not."""
        random = {own.name for own in strict.link.free if str(own.domain).startswith("random")}
        known = [
            own for own in self.link.free if own.name in random and own not in strict.link.free
        ]
        said = (
            f"{', '.join(own.name for own in group)} {'are' if group[1:] else 'is'} {what}"
            for group, what in ((self.positive, "positive"), (known, "not random"))
            if group
        )
        return ", and ".join(said)


def judge(written: Written, guess: Guess, deadline: float) -> Finding:
    strict = _Reading(written, guess, is_generous=False)
    if not strict.margins.fails and strict.is_proved(deadline):
        return Finding("proved")
    try:
        generous = _Reading(written, guess, is_generous=True)
    except StatementError:
        return Finding("needs_context")
    if not generous.margins.fails:
        assumed = generous.beyond(strict)
        holds = assumed and generous.is_proved(deadline)
        return Finding("needs_context", note=f"It holds if {assumed}." if holds else "")
    if not plainness.could_be_a_slip(generous.link):
        return Finding("needs_context")
    for edit, mended in sorted(_candidates(written, generous), key=_preference)[:_MOST_PROOFS]:
        # η² ≤ η is a hypothesis at work, even where one exponent would make it an identity.
        is_evident = mended.margins.is_identity and edit.kind != "exponent"
        if not is_evident and generous.holds_in_a_regime():
            break
        exact = _Reading(edit.result, guess, is_generous=False)
        is_exact = not exact.margins.fails and exact.is_proved(deadline)
        if is_exact or mended.is_proved(deadline):
            if not generous.is_false(deadline):
                break
            note = "" if is_exact else f"It then holds if {mended.beyond(exact)}."
            return Finding("suspect", edit.said, str(edit.result), note)
    return Finding("needs_context")


def _candidates(written: Written, link: _Reading) -> Iterator[tuple[Edit, _Reading]]:
    """The changes that floats cannot fault. None is likelier than one that gives an identity."""
    ordered = sorted(edits(written, link.guess), key=lambda edit: KINDS.index(edit.kind))
    for edit in ordered[: _MOST_CHARACTERS_READ // len(str(written))]:
        try:
            mended = _Reading(edit.result, link.guess, is_generous=True, sides=link.sides)
        except StatementError:
            continue
        before, after = link.margins, mended.margins
        if after.holds and plainness.is_telling(edit.kind, link.link, mended.link, before, after):
            yield edit, mended
            if after.is_identity:
                return


def _preference(candidate: tuple[Edit, _Reading]) -> tuple[bool, float]:
    seen = candidate[1].margins
    return not seen.is_identity, float(seen.values.mean())
