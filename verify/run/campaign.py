"""Running both engines on many claims: the order, the clocks, and what survives a failure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from verify.refute.findings import Findings, Witness
from verify.results import ClaimResult, Settings
from verify.run.catalogue import Entry
from verify.run.engines import Attempt, numeric_task, proof_task
from verify.run.memory import Memory, Shard
from verify.run.shards import Layout
from verify.run.verdicts import Evidence, cited_first, reconcile
from verify.run.versions import versions
from verify.run.workers import Outcome, Pool, Task, completed

# With no --timeout, this stops a single task that is stuck. A long campaign has many tasks.
BACKSTOP_SECONDS = 300.0


class _Ticket(NamedTuple):
    work: "_Work"
    # None for the proof search.
    shard: int | None
    # The claim's numeric clock when the task was handed out.
    started: float = 0.0


class _Work:
    """The tasks of one claim, and what has come back from them."""

    def __init__(self, entry: Entry, layout: Layout, timeout: float | None, memory: Memory) -> None:
        self.entry, self.layout, self._timeout, self._memory = entry, layout, timeout, memory
        self._attempt = Attempt()
        resumed = memory.finished_shards(entry)
        self._shards = {shard.number: shard.findings for shard in resumed}
        self.versions = {pair for s in resumed for pair in (s.versions or versions()).items()}
        self._errors: dict[str, str] = {}
        self._out_of_time = False
        # Seconds of numeric search, with shards that ran side by side counted once.
        self._clock = 0.0
        self.longest = 0.0
        # An axiom is taken on its author's word, so only its trials are run.
        self._wants_proof = entry.claim.kind != "axiom"
        self.total = self._wants_proof + layout.count
        self.remaining = self.total - len(self._shards)

    def tasks(self) -> Iterator[tuple[_Ticket, Task]]:
        """Each is made only when a worker is free for it, so it gets the time that is left."""
        claim = self.entry.claim
        if self._wants_proof:
            yield _Ticket(self, None), proof_task(claim, self._timeout or BACKSTOP_SECONDS)
        unstarted = self.layout.count - len(self._shards)
        for shard in (shard for shard in range(self.layout.count) if shard not in self._shards):
            seconds = self._timeout - self._clock if self._timeout else BACKSTOP_SECONDS
            self._out_of_time |= seconds <= 0
            if self._out_of_time or "numeric" in self._errors:
                self.remaining -= unstarted
                return
            unstarted -= 1
            task = numeric_task(claim, self.layout.options(shard), seconds)
            yield _Ticket(self, shard, self._clock), task

    def receive(self, ticket: _Ticket, outcome: Outcome) -> None:
        self.remaining -= 1
        self.versions.update((outcome.versions or versions()).items())
        self.longest = max(self.longest, outcome.seconds)
        engine = "proof" if ticket.shard is None else "numeric"
        if outcome.error:
            self._errors.setdefault(engine, f"The {engine} search crashed: {outcome.error}")
        elif ticket.shard is None:
            self._attempt = Attempt(timed_out=True) if outcome.killed else outcome.value
        elif outcome.killed:
            self._out_of_time = True
        else:
            findings: Findings = outcome.value
            self._clock = max(self._clock, ticket.started + outcome.seconds)
            self._shards[ticket.shard] = findings
            if not findings.timed_out:
                self._memory.add_shard(self.entry, Shard(ticket.shard, findings, outcome.versions))

    def evidence(self) -> Evidence:
        shards = [self._shards[shard] for shard in sorted(self._shards)]
        errors = tuple(self._errors[engine] for engine in sorted(self._errors))
        return Evidence(self._attempt, self.layout.combine(shards, self._out_of_time), errors)


class Campaign:
    """Checks claims on a pool. `results` keeps those that finished, whatever stops the rest."""

    def __init__(
        self, pool: Pool, settings: Settings, memory: Memory, known: Mapping[str, Witness]
    ) -> None:
        self.results: dict[str, ClaimResult] = {}
        # The name and version of each piece of software behind the results.
        self.versions: set[tuple[str, str]] = set()
        self._pool, self._settings, self._memory, self._known = pool, settings, memory, known

    def complete(self, entries: Sequence[Entry]) -> None:
        for _ in self.run(entries):
            pass

    def run(self, entries: Sequence[Entry]) -> Iterator[float]:
        """As each task ends, yields how many claims are done, with fractions for those under way.

        `entries` includes every claim that one of them cites.
        """
        fresh = {e.record.id: self._work(e) for e in entries if e.record.id not in self.results}
        # A claim waits here, with its evidence, for the claims that it cites.
        finished: dict[str, Evidence] = {}
        order = {id: place for place, id in enumerate(cited_first(e.record for e in entries))}
        started: list[_Work] = []

        def tasks() -> Iterator[tuple[_Ticket, Task]]:
            for work in sorted(fresh.values(), key=self._expected_cost, reverse=True):
                started.append(work)
                yield from work.tasks()

        def settle() -> None:
            for work in [work for work in started if not work.remaining]:
                started.remove(work)
                self.versions |= work.versions
                finished[work.entry.record.id] = work.evidence()
                self._memory.seconds[work.entry.record.id] = round(work.longest, 2)
            for id in sorted(finished, key=order.__getitem__):
                record = fresh[id].entry.record
                if all(cited in self.results for cited in record.cites):
                    self.results[id] = reconcile(record, finished.pop(id), self.results)

        for ticket, outcome in completed(self._pool, tasks()):
            ticket.work.receive(ticket, outcome)
            settle()
            under_way = sum(1 - work.remaining / work.total for work in started)
            yield len(self.results) + len(finished) + under_way
        settle()

    def _work(self, entry: Entry) -> _Work:
        id = entry.record.id
        stored = _distinct(
            source[id] for source in (self._known, self._memory.witnesses) if id in source
        )
        layout = Layout(entry, self._settings, stored)
        return _Work(entry, layout, self._settings.timeout, self._memory)

    def _expected_cost(self, work: _Work) -> tuple[float, bool, int]:
        """Slow claims go first, so that no worker is left with one at the end."""
        entry = work.entry
        last_time = self._memory.seconds.get(entry.record.id, float("inf"))
        return last_time, entry.claim.trials is not None, len(entry.record.statement["terms"])


def _distinct(witnesses: Iterable[Witness]) -> list[Witness]:
    listed = list(witnesses)
    return [witness for place, witness in enumerate(listed) if witness not in listed[:place]]
