"""The tasks of one claim: which are needed, which were answered before, and what has come back."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from verify.refute.findings import Findings, Witness
from verify.results import Settings
from verify.run.catalogue import Entry
from verify.run.engines import Attempt, numeric_task, proof_task, to_attack, to_prove
from verify.run.memory import Answer, Memory
from verify.run.shards import Layout
from verify.run.verdicts import Evidence
from verify.run.versions import versions
from verify.run.workers import Outcome, Task

# With no --timeout, this stops a single task that is stuck. A long campaign has many tasks.
BACKSTOP_SECONDS = 300.0


class Ticket(NamedTuple):
    search: "ProofSearch | NumericSearch"
    shard: int = 0
    # The claim's numeric clock when the task was handed out.
    started: float = 0.0


class ProofSearch:
    def __init__(self, entry: Entry, settings: Settings, memory: Memory) -> None:
        self.id, self._claim = entry.record.id, to_prove(entry.claim)
        self._seconds = settings.timeout or BACKSTOP_SECONDS
        self._journal = memory.journal(self.id, "proof", self._claim, Answer[Attempt])
        self.error, self.longest = "", 0.0
        # An axiom is taken on its author's word, so only its trials are run.
        is_axiom = entry.claim.kind == "axiom"
        self.answer = next(iter([] if is_axiom else memory.answers(self._journal)), None)
        self.reused = self.answer is not None
        self.attempt = self.answer.value if self.answer else Attempt()
        self.is_done = is_axiom or self.reused

    def task(self) -> tuple[Ticket, Task]:
        return Ticket(self), proof_task(self._claim, self._seconds)

    def receive(self, ticket: Ticket, outcome: Outcome) -> None:
        self.is_done, self.longest = True, outcome.seconds
        if outcome.error:
            self.error = f"The proof search crashed: {outcome.error}"
            return
        self.attempt = Attempt(timed_out=True) if outcome.killed else outcome.value
        self.answer = Answer(self.attempt, outcome.elsewhere)
        self.error = self.attempt.error
        if not (self.attempt.timed_out or self.error):
            self._journal.write([self.answer])


class NumericSearch:
    """Its clock starts with its first task, so a slow proof search takes nothing from it."""

    def __init__(
        self,
        entry: Entry,
        settings: Settings,
        memory: Memory,
        stored: Sequence[Witness],
        proved: bool,
    ) -> None:
        self.id, self._claim = entry.record.id, to_attack(entry.claim, settings.cold)
        self._layout, self._timeout = Layout(entry, settings, stored, proved), settings.timeout
        # Work that finished is the same under any timeout, and `cold` only withholds witnesses.
        repairs = self._layout.options(0).repairs
        question = (self._claim, replace(settings, timeout=None, cold=False), proved, repairs)
        self._journal = memory.journal(self.id, "numeric", question, Answer[Findings])
        self.answers = {answer.shard: answer for answer in memory.answers(self._journal)}
        if not self._has_seen(stored):
            self.answers.pop(0, None)
        self.reused = bool(self.answers)
        self.remaining = self._layout.count - len(self.answers)
        self.error, self.longest, self.seconds = "", 0.0, 0.0
        self._out_of_time = self._has_written = False
        # Seconds of search, with shards that ran side by side counted once.
        self._clock = 0.0

    def _has_seen(self, stored: Sequence[Witness]) -> bool:
        """Whether the earlier search tried or found each. The first shard is to try any other."""
        seen = [witness for answer in self.answers.values() for witness in answer.tried]
        seen += [v.witness for answer in self.answers.values() if (v := answer.value.violation)]
        return all(witness in seen for witness in stored)

    @property
    def progress(self) -> float:
        return 1 - self.remaining / self._layout.count

    def tasks(self) -> Iterator[tuple[Ticket, Task]]:
        """Each is made only when a worker is free for it, so it gets the time that is left."""
        unstarted = self.remaining
        for shard in (shard for shard in range(self._layout.count) if shard not in self.answers):
            seconds = self._timeout - self._clock if self._timeout else BACKSTOP_SECONDS
            self._out_of_time |= seconds <= 0
            if self._out_of_time or self.error:
                self.remaining -= unstarted
                return
            unstarted -= 1
            task = numeric_task(self._claim, self._layout.options(shard), seconds)
            yield Ticket(self, shard, self._clock), task

    def receive(self, ticket: Ticket, outcome: Outcome) -> None:
        self.remaining -= 1
        self.longest = max(self.longest, outcome.seconds)
        self.seconds += outcome.seconds
        if outcome.error:
            self.error = self.error or f"The numeric search crashed: {outcome.error}"
        elif outcome.killed:
            self._out_of_time = True
        else:
            self._clock = max(self._clock, ticket.started + outcome.seconds)
            tried = () if ticket.shard else self._layout.options(0).remembered
            answer = Answer(outcome.value, outcome.elsewhere, ticket.shard, tried)
            self.answers[ticket.shard] = answer
            if not answer.value.timed_out:
                self._remember(answer)

    def _remember(self, answer: Answer[Findings]) -> None:
        if self._has_written:
            self._journal.append(answer)
        else:
            # This drops the lines that were damaged or out of date, so the file cannot grow.
            self._journal.write(a for a in self.answers.values() if not a.value.timed_out)
            self._has_written = True

    def findings(self) -> Findings:
        shards = [self.answers[shard].value for shard in sorted(self.answers)]
        return self._layout.combine(shards, self._out_of_time)


def evidence(proof: ProofSearch, numeric: NumericSearch) -> Evidence:
    errors = tuple(filter(None, [numeric.error, proof.error]))
    reused = {"proof": proof.reused, "numeric": numeric.reused}
    return Evidence(proof.attempt, numeric.findings(), errors, tuple(filter(reused.get, reused)))


def without_value(proof: ProofSearch) -> Evidence:
    """For a claim whose unknown got none."""
    constant = proof.attempt.constant
    cause = constant.cause if constant else "time ran out before its unknown had a value"
    errors, reused = tuple(filter(None, [proof.error])), ("proof",) * proof.reused
    return Evidence(proof.attempt, Findings(cause=cause), errors, reused)


def software(proof: ProofSearch, numeric: NumericSearch) -> set[tuple[str, str]]:
    """The name and version of each piece of software that answered."""
    answers = [proof.answer, *numeric.answers.values()]
    used = (a.elsewhere.versions if a.elsewhere else versions() for a in answers if a)
    return {pair for installed in used for pair in installed.items()}
