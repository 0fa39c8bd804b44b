"""A run's records as the report arranges them: by paper, then file, in the author's order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.language.node import Node
from verify.language.statement import Statement
from verify.language.typesetting.context import defined_names, folded
from verify.results import ChainResult, ClaimResult, Run, Unchecked


@dataclass(frozen=True)
class Entry:
    """One claim's card."""

    result: ClaimResult
    # The names that mean different things in different claims of its file.
    disputed: frozenset[str]

    @cached_property
    def statement(self) -> Statement:
        return self.result.stated()

    @property
    def definitions(self) -> list[Node]:
        """Those that cannot be listed once for the whole file."""
        return [d for d in _definitions(self.statement) if self.disputed & {*defined_names(d)}]


class Group(NamedTuple):
    """Cards that belong together: one claim, errata with their repair, or a chain's links."""

    entries: list[Entry]
    chain: ChainResult | None = None


class Part(NamedTuple):
    file: str
    description: str
    definitions: list[Node]
    groups: list[Group]


class Paper(NamedTuple):
    name: str
    parts: list[Part]
    not_checked: list[Unchecked]

    @property
    def claims(self) -> list[ClaimResult]:
        return [e.result for part in self.parts for group in part.groups for e in group.entries]


def papers(run: Run) -> Iterator[Paper]:
    descriptions = {file.file: file.description for file in run.files}
    chains = {chain.id: chain for chain in run.chains}
    names = [claim.paper for claim in run.claims] + [entry.paper for entry in run.not_checked]
    for name in dict.fromkeys(names):
        files: dict[str, list[ClaimResult]] = {}
        for claim in run.claims:
            if claim.paper == name:
                files.setdefault(claim.file, []).append(claim)
        parts = [_part(f, descriptions.get(f, ""), claims, chains) for f, claims in files.items()]
        yield Paper(name, parts, [entry for entry in run.not_checked if entry.paper == name])


def _definitions(statement: Statement) -> list[Node]:
    return folded(*statement.conclusions, *statement.hypotheses)


def _part(
    file: str, description: str, claims: Sequence[ClaimResult], chains: Mapping[str, ChainResult]
) -> Part:
    definitions = dict.fromkeys(d for claim in claims for d in _definitions(claim.stated()))
    meanings = Counter(name for definition in definitions for name in defined_names(definition))
    disputed = frozenset(name for name, count in meanings.items() if count > 1)
    groups: dict[str, Group] = {}
    for claim in claims:
        chain = chains.get(claim.chain or "")
        key = chain.id if chain else claim.repair or claim.id
        groups.setdefault(key, Group([], chain)).entries.append(Entry(claim, disputed))
    # Python needs a repair before its erratum; a reader needs it after.
    for group in groups.values():
        if not group.chain:
            group.entries.sort(key=lambda entry: entry.result.repair is None)
    shared = [d for d in definitions if disputed.isdisjoint(defined_names(d))]
    return Part(file, description, shared, list(groups.values()))
