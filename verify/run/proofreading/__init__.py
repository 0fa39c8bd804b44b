"""`verify read`: every link of a paper's displays, checked with no declarations."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from verify.language.errors import StatementError
from verify.language.inference import Written, statement_of, with_short_names
from verify.language.inference.guess import Guess
from verify.language.manuscript import Manuscript
from verify.language.statement import Statement
from verify.results.proofreading import Finding, Listed, Proofreading, ReadLink
from verify.run.proofreading.links import PaperLink
from verify.run.workers import LocalPool, Outcome, Task, completed

ENGINE = "verify.run.proofreading.judging"


def proofread(
    manuscript: Manuscript,
    links: Sequence[PaperLink],
    pool: LocalPool,
    seconds: float,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Proofreading:
    """`seconds` is for each link."""
    findings = {
        k: Finding("unread", note=link.reading)
        for k, link in enumerate(links)
        if isinstance(link.reading, str)
    }
    tasks = (
        (k, Task(_judge, (link.written, link.reading[1]), seconds, ENGINE))
        for k, link in enumerate(links)
        if not isinstance(link.reading, str)
    )
    for position, outcome in completed(pool, tasks):
        findings[position] = _finding(outcome)
        on_progress(len(findings))
    return Proofreading(
        manuscript.title,
        manuscript.authors,
        tuple(Listed(s.kind, s.label, *s.place, s.number, s.title) for s in manuscript.statements),
        tuple(_record(link, findings[k]) for k, link in enumerate(links)),
        tuple(f"{place}: {problem}" for place, problem in manuscript.problems),
    )


def _judge(written: Written, guess: Guess, deadline: float) -> Finding:
    from verify.run.proofreading.judging import judge

    return judge(written, guess, deadline)


def _finding(outcome: Outcome) -> Finding:
    if isinstance(outcome.value, Finding):
        return outcome.value
    cause = (
        "its time ran out"
        if outcome.killed
        else f"of an internal error: {outcome.error.splitlines()[0]}"
    )
    return Finding("needs_context", note=f"It was not checked, because {cause}.")


def _record(link: PaperLink, finding: Finding) -> ReadLink:
    reading: Statement | None = None
    if not isinstance(link.reading, str):
        try:
            reading = statement_of(with_short_names(link.reading[0]))
        except StatementError as error:
            finding = Finding("unread", note=str(error))
        if kind := link.reading[1].mean:
            said = f"{finding.note} In the reading, 𝔼 is the mean that is marked {kind}."
            finding = replace(finding, note=said.strip())
    label, number = (link.label.name, link.label.number) if link.label else (None, "")
    return ReadLink(
        label, *link.place, str(link.written), finding, reading, number, link.formula.statement
    )
