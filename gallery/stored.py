"""The gallery's stored results, and how they can fall out of step with its claims and its page."""

import lzma
from collections.abc import Iterator
from pathlib import Path

import msgspec

from gallery.table import with_tables
from verify.results import Run
from verify.results.files import to_json, write_atomically
from verify.run.catalogue import Catalogue

CLAIMS, STORED, PAGE = map(Path, ["gallery/pepit", "gallery/results.json.xz", "docs/gallery.md"])
_AS_STATED = ("statement", "kind", "title", "source", "note", "repair")


def read() -> Run:
    return msgspec.json.decode(lzma.decompress(STORED.read_bytes()), type=Run)


def write(run: Run) -> None:
    write_atomically(STORED, lzma.compress(to_json(run).encode(), preset=9))


def stated() -> Catalogue:
    catalogue = Catalogue()
    for path in sorted(CLAIMS.glob("*.py")):
        catalogue.load(path)
    return catalogue


def differences(run: Run, catalogue: Catalogue, page: str) -> Iterator[str]:
    for failure in catalogue.failures:
        yield f"{failure.file} fails to import: {failure.message}"
    records = {record.id: record for record in run.claims}
    for id in sorted(records.keys() - catalogue.entries.keys()):
        yield f"{id} is stored, but no longer stated."
    for id, entry in catalogue.entries.items():
        if entry.claim.hints or entry.claim.cites:
            yield f"{id} has a hint."
        if id not in records:
            yield f"{id} has no stored result."
            continue
        if not records[id].as_expected:
            yield f"{id} is stored as {records[id].verdict}, which is not as expected."
        for name in _AS_STATED:
            if to_json(getattr(entry.record, name)) != to_json(getattr(records[id], name)):
                yield f"The {name} of {id} differs from the stored one."
    left_out = ({(e.title, e.reason) for e in side.not_checked} for side in (run, catalogue))
    for title, _ in sorted(set.symmetric_difference(*left_out)):
        yield f"{title} is not left out for the stored reason."
    if with_tables(page, run) != page:
        yield f"The tables in {PAGE} differ from the stored results."
