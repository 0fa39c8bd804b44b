"""`verify read`: a paper's LaTeX source, with no claim file."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from importlib import import_module
from pathlib import Path

from verify.cli.progress import progress
from verify.language.manuscript import Manuscript, open_manuscript
from verify.report.proofreading import page
from verify.results.files import InputError, require_writable, to_json, write_atomically
from verify.results.proofreading import STATUSES, Proofreading
from verify.run.catalogue import shown_path
from verify.run.proofreading import ENGINE, proofread
from verify.run.proofreading.claim_file import claim_file
from verify.run.proofreading.links import links_of
from verify.run.summary import printable
from verify.run.workers import LocalPool, warm_up


def main(options: Namespace) -> int:
    manuscript = open_manuscript(options.source)
    report, claims = options.out / "index.html", options.out / "claims.py"
    if (options.out / "results.json").exists():
        raise InputError(
            f"{options.out} holds the report of a run. Choose another folder with --out."
        )
    for target in (report, claims):
        require_writable(target)
    with closing(LocalPool(options.jobs)) as pool:
        warm_up(pool, [ENGINE])
        links = list(links_of(manuscript))
        with progress("links", len(links)) as update:
            found = proofread(manuscript, links, pool, options.timeout, update)
    write_atomically(report, page(found))
    path = Path(os.path.relpath(options.source.resolve(), options.out.resolve())).as_posix()
    exported = import_module("verify").__all__
    written = _keeping_edits(claims, claim_file(manuscript, links, found, path, exported))
    if options.json:
        print(to_json(_as_data(found)))
    lines = [*_messages(manuscript, found), _tally(found), f"Wrote {report} and {written}."]
    print(printable("\n".join(lines)), file=sys.stderr if options.json else sys.stdout)
    return 0


def _keeping_edits(target: Path, text: str) -> Path:
    """An existing claim file is its author's."""
    is_other = target.exists() and target.read_bytes() != text.encode()
    written = target.with_suffix(".py.new") if is_other else target
    write_atomically(written, text)
    return written


def _messages(manuscript: Manuscript, found: Proofreading) -> Iterator[str]:
    def at(file: str, line: int) -> str:
        return f"{shown_path(manuscript.folder / file)}:{line}"

    for place, problem in manuscript.problems:
        yield f"{at(*place)}: warning: {problem}"
    for link in found.links:
        if link.finding.status == "suspect":
            advice = f"{link.finding.suggestion}. {link.finding.note}".strip()
            yield f"{at(link.file, link.line)}: warning: suspect: {advice}"
        elif link.finding.status == "unread":
            yield f"{at(link.file, link.line)}: note: unread: {link.finding.note}"


def _tally(found: Proofreading) -> str:
    counts = ", ".join(f"{found.count(status)} {status}" for status in STATUSES)
    return f"Statements: {len(found.statements)}. Links: {counts}."


def _as_data(found: Proofreading) -> dict[str, object]:
    links = [
        {"label": link.label, "file": link.file, "line": link.line, "text": link.text}
        | {"reading": link.reading and link.reading.claimed_text}
        | vars(link.finding)
        for link in found.links
    ]
    return {"statements": found.statements, "links": links, "problems": found.problems}
