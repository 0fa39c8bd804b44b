"""Laying a run over the results that were stored before it, so that a selection loses nothing."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from verify.language.statement import Statement
from verify.results import ChainResult, ClaimResult, Run, SourceFile, Unchecked
from verify.results.coverage import Coverage
from verify.results.records import Expectation, Kept
from verify.run.catalogue import Catalogue, Entry
from verify.run.engines import Attempt, check_certificate
from verify.run.selection import Selection, located
from verify.run.verdicts import Evidence, cited_first, reconcile, with_first_broken

_Named = TypeVar("_Named", ClaimResult, ChainResult, Unchecked)

RESTATED = (
    "Its file has changed it since it was checked. This verdict is about the statement shown here."
)
_PROOF_WITHDRAWN = "Its proof assumed a claim that has since changed or gone. Check it again."
_DESCRIPTIVE = ("title", "note", "source", "file", "line", "chain")


class Sources:
    """What a run has seen of the files of claims. `tried` are those that it set out to import."""

    def __init__(self, catalogue: Catalogue, selection: Selection, tried: Iterable[Path]) -> None:
        self.catalogue, self.selection = catalogue, selection
        self._failed = {Path(failure.file).resolve() for failure in catalogue.failures}
        self._tried = {*tried, *(Path(source.file).resolve() for source in catalogue.files)}
        self._ids = {*catalogue.entries, *(chain.id for chain in catalogue.chains)}
        self._ids |= {entry.id for entry in catalogue.not_checked}

    def beyond_view(self, stored: Iterable[_Named]) -> list[_Named]:
        """Those that this run has neither met nor any reason to think deleted."""
        # By name, as a stored path may start from another folder.
        broken = {(path.parent.name, path.name) for path in self._failed}
        return [
            old
            for old in stored
            if old.id not in self._ids
            and ((old.paper, Path(old.file).name) in broken or self.is_unseen(old.file, old.id))
        ]

    def keeps(self, source: SourceFile) -> bool:
        """Whether this run has no newer word on a file, and no reason to think it deleted."""
        is_broken = located(source.file) in self._failed
        return is_broken or self.is_unseen(source.file, f"{source.paper}.")

    def unsettled(self, expected: Iterable[Expectation], run: Run) -> tuple[Expectation, ...]:
        """Those of which the run says nothing: it neither checked the claim nor found it gone."""
        checked = {claim.id for claim in run.claims}
        return tuple(
            e
            for e in expected
            if e.id not in checked
            and (e.id in self._ids or self._failed or not self.selection.covers(e.id, e.file))
        )

    def is_unseen(self, file: str, id: str = "") -> bool:
        """Whether this run neither tried the file nor missed it where it looked."""
        path = located(file)
        # A bare `claims.py` that was stored from inside another paper's folder is not ours.
        if id and not id.startswith(f"{path.parent.name}."):
            return True
        return path not in self._tried and (
            os.path.exists(path) or not self.selection.covers(id, file)
        )


def merge(earlier: Run, run: Run, sources: Sources) -> Run:
    """`run`, with all that `earlier` holds and that it neither replaces nor shows to be deleted."""
    catalogue, stated = sources.catalogue, sources.catalogue.entries
    claims = {claim.id: claim for claim in run.claims}
    kept = {old.id: old for old in sources.beyond_view(earlier.claims)} | {
        old.id: _described_anew(old, stated[old.id])
        for old in earlier.claims
        if old.id in stated and old.id not in claims
    }
    before = {record.id: record for record in earlier.claims}
    for id in cited_first(kept.values()):
        if id in kept:
            claims[id] = _resettled(kept[id], before, claims)

    # An unfinished id has no file to tell by, so it goes once a run has seen every kept claim.
    saw_all = kept.keys() <= stated.keys()
    waiting = (id for id in earlier.unfinished if id in stated or not saw_all)
    unfinished = tuple(dict.fromkeys([*run.unfinished, *(i for i in waiting if i not in claims)]))
    chains = [*catalogue.chains, *sources.beyond_view(earlier.chains)]
    links = {(chain.id, link) for chain in chains for link in chain.links}
    for id, record in kept.items():
        if record.repair not in claims and record.repair not in unfinished:
            claims[id] = replace(claims[id], repair=None)
        if (record.chain, id) not in links:
            claims[id] = replace(claims[id], chain=None)

    listed = before.keys() | {entry.id for entry in (*earlier.not_checked, *run.not_checked)}
    not_checked = [entry for entry in catalogue.not_checked if entry.id in listed]
    not_checked += sources.beyond_view(earlier.not_checked)
    files = {source.file: source for source in (*earlier.files, *catalogue.files)}
    used = {claim.file for claim in claims.values()} | {entry.file for entry in not_checked}
    # A file that describes its paper may hold no claim.
    used |= {source.file for source in catalogue.files if source.about}
    used |= {old.file for old in earlier.files if old.about and sources.keeps(old)}
    # Reproducing a regression must not accept it.
    expected = earlier.still_expected
    is_narrowed = kept or sources.selection.keyword
    return replace(
        run,
        partial=bool(unfinished),
        unfinished=unfinished,
        kept=tuple(_origins(earlier, kept)),
        still_expected=expected if is_narrowed else sources.unsettled(expected, run),
        import_failures=(
            *(failure for failure in earlier.import_failures if sources.is_unseen(failure.file)),
            *run.import_failures,
        ),
        warnings=tuple(
            dict.fromkeys(
                [*(w for w in earlier.warnings if sources.is_unseen(w.file)), *run.warnings]
            )
        ),
        files=tuple(files[file] for file in sorted(used) if file in files),
        claims=_in_order(claims.values()),
        chains=_in_order(with_first_broken(c, claims) for c in chains if claims.keys() & c.links),
        not_checked=_in_order(not_checked),
        manuscripts=_manuscripts(earlier, claims.values(), not_checked, sources),
    )


def _manuscripts(
    earlier: Run, claims: Iterable[ClaimResult], not_checked: Iterable[Unchecked], sources: Sources
) -> tuple[Coverage, ...]:
    """A statement has its claim even where a selection has left that unchecked."""
    catalogue = sources.catalogue
    stated = {one.id: one for one in (*claims, *(e.record for e in catalogue.entries.values()))}
    left = {one.id: one for one in (*not_checked, *catalogue.not_checked)}
    records: list[ClaimResult | Unchecked] = [
        *_in_order(stated.values()),
        *_in_order(left.values()),
    ]
    named = {record.printed.manuscript for record in records if record.printed}
    found = {
        old.file: old
        for old in earlier.manuscripts
        if old.file in named
        or sources.keeps(SourceFile(old.read_in, located(old.read_in).parent.name))
    }
    found |= {source.file: source for source in catalogue.manuscripts.coverage(records)}
    return tuple(found[file] for file in sorted(found))


def _in_order(entries: Iterable[_Named]) -> tuple[_Named, ...]:
    return tuple(sorted(entries, key=lambda e: (e.file, e.line, len(e.id), e.id)))


def _origins(earlier: Run, kept: Collection[str]) -> Iterator[Kept]:
    older = {id for origin in earlier.kept for id in origin.claims}
    own = tuple(claim.id for claim in earlier.claims if claim.id not in older)
    for origin in (*earlier.kept, Kept(own, earlier.settings, earlier.versions)):
        if ids := tuple(id for id in origin.claims if id in kept):
            yield replace(origin, claims=ids)


def _described_anew(record: ClaimResult, entry: Entry) -> ClaimResult:
    """A kept record where its file now has it, or marked as outdated."""
    stated = entry.record
    warnings = tuple(warning for warning in record.warnings if warning != RESTATED)
    asked = Statement.from_json(record.constant.question) if record.constant else record.stated()
    unknowns = {one.constant and one.constant.name for one in (record, stated)}
    if (record.kind, asked) != (stated.kind, entry.claim.statement) or len(unknowns) > 1:
        return replace(record, warnings=(*warnings, RESTATED))
    # Its verdict stays tied to the wording that was printed when it was checked.
    printed = stated.printed
    if printed and record.printed and record.printed.key == printed.key:
        printed = replace(printed, wording=record.printed.wording)
    record = replace(record, printed=printed)
    return replace(record, warnings=warnings, **{n: getattr(stated, n) for n in _DESCRIPTIVE})


def _resettled(
    record: ClaimResult, before: Mapping[str, ClaimResult], now: Mapping[str, ClaimResult]
) -> ClaimResult:
    """The verdict that a kept record's evidence gives, with the claims it cites as they now are."""
    if all(id in now and _standing(now[id]) == _standing(before.get(id)) for id in record.needs):
        return record
    stored = record.certificate
    checked = None if stored is None else check_certificate(record.stated(), stored)
    attempt = Attempt(
        checked,
        record.residual,
        timed_out="proof" in record.timed_out,
        potential=record.potential,
        diagnosis=record.diagnosis,
    )
    reused = tuple(engine for engine in record.reused if engine != "cited")
    evidence = Evidence(attempt, record.findings, record.errors, reused)
    # Warnings that followed from the cited claims as they were must go with them.
    derived = reconcile(replace(record, warnings=()), evidence, before).warnings
    own = tuple(warning for warning in record.warnings if warning not in derived)
    cites = tuple(id for id in record.cites if id in now)
    if checked and not set(checked.cited) <= {now[id].stated() for id in cites}:
        withdrawn = replace(attempt, checked=None, warnings=(_PROOF_WITHDRAWN,))
        evidence = replace(evidence, attempt=withdrawn)
    rests_on = tuple(id for id in record.rests_on if id in now)
    return reconcile(replace(record, cites=cites, rests_on=rests_on, warnings=own), evidence, now)


def _standing(cited: ClaimResult | None) -> object:
    """All of a claim that bears on one that cites it."""
    return cited and (
        cited.stated(),
        cited.kind,
        cited.verdict,
        cited.unproved,
        cited.axioms,
        cited.depends_on_refuted,
    )
