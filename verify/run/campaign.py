"""Running both engines on many claims: what waits for what, and what goes first.

A claim's numeric search waits to learn whether the claim is proved outright, since it is then only
a check on the kernel. That depends on the certificates alone, never on which task ended first.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence

from verify.refute.findings import Witness
from verify.results import ClaimResult, Settings
from verify.run.catalogue import Entry
from verify.run.memory import Memory
from verify.run.verdicts import Evidence, cited_first, reconcile
from verify.run.work import NumericSearch, ProofSearch, Ticket, evidence, software, without_value
from verify.run.workers import Pool, Task, completed


class Campaign:
    """Checks claims on a pool. `results` keeps those that finished, whatever stops the rest.

    With `side_by_side`, the numeric search waits for no proof, and is always the full one.
    """

    def __init__(
        self,
        pool: Pool,
        settings: Settings,
        memory: Memory,
        known: Mapping[str, Witness],
        *,
        side_by_side: bool = False,
    ) -> None:
        self.results: dict[str, ClaimResult] = {}
        # The name and version of each piece of software behind the results.
        self.versions: set[tuple[str, str]] = set()
        # For each claim that an engine worked on: the seconds of its proof and numeric searches.
        self.seconds: dict[str, tuple[float, float]] = {}
        self._running: list[Ticket] = []
        self._pool, self._settings, self._memory, self._known = pool, settings, memory, known
        self._side_by_side = side_by_side
        self._entries: dict[str, Entry] = {}
        # Each claim's place in an order that has it after those that it cites.
        self._order: dict[str, int] = {}
        self._proofs: dict[str, ProofSearch] = {}
        # Whether a claim has a certificate, as have all that it assumes. Absent until known.
        self._outright: dict[str, bool] = {}
        # Claims whose proof search has ended, and that wait for those of the claims it assumes.
        self._undecided: list[str] = []
        self._attacks: dict[str, NumericSearch] = {}
        self._shards: deque[Iterator[tuple[Ticket, Task]]] = deque()
        # A claim waits here, with its evidence, for the verdicts of the claims that it cites.
        self._finished: dict[str, Evidence] = {}

    def complete(self, entries: Sequence[Entry]) -> None:
        for _ in self.run(entries):
            pass

    def run(self, entries: Sequence[Entry]) -> Iterator[float]:
        """As each task ends, yields how many claims are done, with fractions for those under way.

        `entries` includes every claim that one of them cites.
        """
        self._entries |= {entry.record.id: entry for entry in entries}
        self._order = {id: at for at, id in enumerate(cited_first(e.record for e in entries))}
        unanswered: deque[str] = deque()
        for entry in sorted(entries, key=self._expected_cost, reverse=True):
            if (id := entry.record.id) not in self.results:
                self._proofs[id] = ProofSearch(entry, self._settings, self._memory)
                (self._undecided if self._proofs[id].is_done else unanswered).append(id)
        self._advance()
        for ticket, outcome in completed(self._pool, map(self._started, self._tasks(unanswered))):
            self._running.remove(ticket)
            ticket.search.receive(ticket, outcome)
            if isinstance(ticket.search, ProofSearch):
                self._undecided.append(ticket.search.id)
            self._advance()
            under_way = sum(attack.progress for attack in self._attacks.values())
            yield len(self.results) + len(self._finished) + under_way
        self._advance()

    def running(self) -> list[str]:
        """The ids of the claims that workers are busy with. Another thread may ask."""
        return list(dict.fromkeys(ticket.search.id for ticket in self._running.copy()))

    def _started(self, item: tuple[Ticket, Task] | None) -> tuple[Ticket, Task] | None:
        self._running += [item[0]] if item else []
        return item

    def _tasks(self, unanswered: deque[str]) -> Iterator[tuple[Ticket, Task] | None]:
        """Claims that are under way go before new ones. None when all wait for a running task."""
        while True:
            if self._shards:
                yield from self._shards.popleft()
            elif unanswered:
                id = unanswered.popleft()
                if not self._waits_for_proof(id):
                    self._attack(id, proved=False)
                yield self._proofs[id].task()
            else:
                yield None

    def _waits_for_proof(self, id: str) -> bool:
        """An erratum is said to be false, so it gets the full search whatever the kernel says.

        A claim with an unknown has nothing to attack until that has a value.
        """
        entry = self._entries[id]
        is_asked = entry.record.constant is not None
        return is_asked or (not self._side_by_side and entry.claim.kind == "claim")

    def _advance(self) -> None:
        """Take each claim as far as it can go without a worker."""
        for id in sorted(self._undecided, key=self._order.__getitem__):
            if (outright := self._is_outright(id)) is not None:
                self._undecided.remove(id)
                self._outright[id] = outright
                if constant := self._proofs[id].attempt.constant:
                    self._entries[id] = self._entries[id].answered(constant)
                if self._entries[id].claim.unknown is not None:
                    self._finished[id] = without_value(self._proofs.pop(id))
                elif id not in self._attacks:
                    checked = self._proofs[id].attempt.checked
                    # Against a vacuous proof, only the full search for a point is any check.
                    proved = outright and not (checked and checked.vacuous)
                    self._attack(id, proved and self._waits_for_proof(id))
        for id, attack in list(self._attacks.items()):
            if not attack.remaining and id in self._outright:
                self._finish(self._proofs.pop(id), self._attacks.pop(id))
        for id in sorted(self._finished, key=self._order.__getitem__):
            record = self._entries[id].record
            if all(cited in self.results for cited in record.needs):
                self.results[id] = reconcile(record, self._finished.pop(id), self.results)

    def _is_outright(self, id: str) -> bool | None:
        if (checked := self._proofs[id].attempt.checked) is None:
            return False
        cites = self._entries[id].record.cites
        ids = {self._entries[cited].claim.statement: cited for cited in cites}
        assumed = [self._outright.get(ids[s]) if s in ids else False for s in checked.cited]
        return False if False in assumed else None if None in assumed else True

    def _attack(self, id: str, proved: bool) -> None:
        stored: list[Witness] = []
        for source in (self._known, self._memory.witnesses):
            if id in source and source[id] not in stored:
                stored.append(source[id])
        attack = NumericSearch(self._entries[id], self._settings, self._memory, stored, proved)
        self._attacks[id] = attack
        if attack.remaining:
            self._shards.append(attack.tasks())

    def _finish(self, proof: ProofSearch, attack: NumericSearch) -> None:
        self._finished[proof.id] = evidence(proof, attack)
        self.versions |= software(proof, attack)
        if proof.longest or attack.seconds:
            self.seconds[proof.id] = proof.longest, attack.seconds
        if not (proof.reused and attack.reused):
            self._memory.seconds[proof.id] = round(proof.longest + attack.longest, 2)

    def _expected_cost(self, entry: Entry) -> tuple[float, bool, int]:
        """Slow claims go first, so that no worker is left with one at the end."""
        last_time = self._memory.seconds.get(entry.record.id, float("inf"))
        return last_time, entry.claim.trials is not None, len(entry.record.statement["terms"])
