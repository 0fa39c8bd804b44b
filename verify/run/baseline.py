"""The regression gate: a run against an earlier results.json, or the smaller baseline.json."""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verify.language.authoring.choices import unnumbered
from verify.refute.findings import Witness
from verify.results import FALSIFIED, FORMAT, Change, ClaimResult, Run
from verify.results.coverage import InPrint
from verify.results.files import InputError, read_record, to_json, write_record
from verify.results.records import Expectation
from verify.run.selection import Selection

# From weakest to strongest. Verdicts that are not listed are weaker than all of these.
_FOR_A_CLAIM = ("inconclusive", "tested", "conditional", "proved")
_FOR_AN_ERRATUM = ("undefined", "rejected", "refuted")


@dataclass(frozen=True)
class _Stored:
    claims: tuple[Expectation, ...]
    still_expected: tuple[Expectation, ...] = ()


def read_results(path: Path) -> Run:
    """A results.json. The baseline.json beside it is easy to name by mistake."""
    try:
        return read_record(path, Run)
    except InputError as error:
        if any(expected.fingerprint for expected in read_record(path, _Stored).claims):
            message = f"{path} is a baseline, which holds no certificates. Use results.json."
            raise InputError(message) from error
        raise


def holds_results(path: Path) -> bool:
    """Whether a baseline is a whole results file, whose certificates an update must keep."""
    return path.exists() and any(e.statement for e in read_record(path, _Stored).claims)


class Baseline:
    def __init__(self, expectations: Iterable[Expectation] = ()) -> None:
        self._expected = {expectation.id: expectation for expectation in expectations}

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        stored = read_record(path, _Stored)
        expectations = stored.claims + stored.still_expected
        for expected in expectations:
            if not expected.fingerprint and expected.statement is None:
                raise InputError(f"{path} is damaged: {expected.id} has no statement.")
        return cls(expectations)

    @property
    def ids(self) -> Collection[str]:
        return self._expected.keys()

    @property
    def witnesses(self) -> dict[str, Witness]:
        return {id: e.witness for id, e in self._expected.items() if e.witness is not None}

    def change(self, result: ClaimResult) -> Change | None:
        id, after = result.id, result.verdict
        if (expected := self._expected.get(id)) is None:
            return Change(id, "new", False, f"It is new, and {after}.", None, after)
        before = expected.verdict
        if restated := _how_restated(expected, result) or _how_reworded(expected, result):
            return Change(id, "restated", True, restated, before, after)
        moved = _how_moved(expected, result)
        if before == after or (moved and moved.regression):
            return moved
        if before in FALSIFIED and after not in FALSIFIED:
            message = f"It is no longer {before}, but {after}."
            return Change(id, "unrefuted", True, message, before, after)
        ladder = _FOR_AN_ERRATUM if result.kind == "erratum" else _FOR_A_CLAIM
        if after in ladder and (before not in ladder or ladder.index(after) > ladder.index(before)):
            message = f"Its verdict strengthened from {before} to {after}."
            return Change(id, "stronger", False, message, before, after)
        message = f"Its verdict weakened from {before} to {after}."
        return Change(id, "weaker", True, message, before, after)

    def vanished(self, selection: Selection, present: Collection[str]) -> list[Change]:
        """Claims that the selection would have found, and that are not among the ids `present`."""
        return [
            Change(id, "vanished", True, f"It has vanished; it was {e.verdict}.", e.verdict)
            for id, e in self._expected.items()
            if id not in present and selection.covers(id, e.file)
        ]

    def unmet(self, results: Iterable[ClaimResult]) -> tuple[Expectation, ...]:
        """What this baseline would stop expecting, to its loss, if `results` took its place."""
        met = {r.id for r in results if not ((change := self.change(r)) and change.regression)}
        return tuple(Expectation(**_small(e)) for id, e in self._expected.items() if id not in met)

    def write(self, path: Path, results: Iterable[ClaimResult], gone: Collection[str]) -> None:
        """Write this baseline with `results` in place of what it held, and without `gone`."""
        kept = {id: expected for id, expected in self._expected.items() if id not in gone}
        claims = kept | {result.id: result for result in results}
        write_record(
            path, {"format": FORMAT, "claims": [_small(claims[id]) for id in sorted(claims)]}
        )


def _fingerprint(claim: Expectation | ClaimResult) -> str:
    """Covers the definitions under a statement too, since the stored tree holds them."""
    if isinstance(claim, Expectation) and claim.fingerprint:
        return claim.fingerprint
    return _digest(claim.constant.question if claim.constant else claim.statement or {})


def _digest(statement: Mapping[str, Any]) -> str:
    parts = [statement.get(key) for key in ("hypotheses", "conclusions", "terms")]
    return hashlib.sha256(to_json(parts).encode()).hexdigest()


def _small(claim: Expectation | ClaimResult) -> dict[str, Any]:
    fields = {name: getattr(claim, name) for name in ("id", "verdict", "kind", "file", "text")}
    if claim.printed and claim.printed.wording:
        # With no place, which every edit above it would change.
        fields["printed"] = InPrint(key=claim.printed.key, wording=claim.printed.wording)
    if claim.constant:
        fields["constant"] = replace(claim.constant, question={}, violation=None)
    return fields | {"fingerprint": _fingerprint(claim), "witness": claim.witness}


def _how_restated(expected: Expectation, result: ClaimResult) -> str:
    if expected.kind != result.kind:
        return f"Its kind changed from {expected.kind} to {result.kind}."
    if len({one.constant and one.constant.name for one in (expected, result)}) > 1:
        return "Which of its variables is to be found has changed."
    if _fingerprint(expected) == _fingerprint(result):
        return ""
    # The first release did not number runs, so its fingerprints have no numbers either.
    if _fingerprint(expected) == _digest(unnumbered(result.stated()).to_json()):
        return ""
    if expected.text == result.text:
        return "A definition or a declaration under its statement changed."
    return f"Its statement changed from {expected.text} to {result.text}."


def _how_moved(expected: Expectation, result: ClaimResult) -> Change | None:
    """The value that was found for an unknown, against the one before."""
    old, new = expected.constant, result.constant
    if not (old and old.value and new and new.value) or old.value.text == new.value.text:
        return None
    is_worse = ((new.about or 0) > (old.about or 0)) == (new.best == "least")
    # A proof of a looser value is no loss where the tighter one was only tested.
    is_worse &= expected.verdict == "proved" or expected.verdict == result.verdict
    message = (
        f"The {new.best} {new.name} that is found went from {old.value.text} to {new.value.text}."
    )
    verdicts = expected.verdict, result.verdict
    return Change(result.id, "weaker" if is_worse else "stronger", is_worse, message, *verdicts)


def _how_reworded(expected: Expectation, result: ClaimResult) -> str:
    """A paper's prose holds hypotheses that the claim only retells."""
    before, now = expected.printed, result.printed
    if not (before and before.wording) or (now and now.wording == before.wording):
        return ""
    if now is None or now.key != before.key:
        return f"It is no longer tied to {before.key} in the paper."
    return f"The paper's wording of {now.key}, or of something that it refers to, has changed."
