"""A run's records as the report arranges them: by paper, then file, in the author's order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from verify.report.sheets import Drawings
from verify.results import FALSIFIED, ChainResult, ClaimResult, Run, Unchecked
from verify.results.records import About

Headline: TypeAlias = ClaimResult | ChainResult | Unchecked

_MOST_UNMARKED_HEADLINES = 5


class Setting(NamedTuple):
    definitions: list[str]
    hypotheses: list[str]


class Group(NamedTuple):
    """Cards that belong together: one claim, errata with their repair, or a chain's links."""

    claims: list[ClaimResult]
    chain: ChainResult | None = None

    def shared(self, drawings: Drawings) -> Setting:
        """What any of the claims defines or assumes."""
        drawn = [drawings[claim.id] for claim in self.claims]
        means = dict.fromkeys(line for one in drawn for line in one.finite_means)
        return Setting(
            list(dict.fromkeys(line for one in drawn for line in one.definitions)),
            [*dict(h for one in drawn for h in one.hypotheses).values(), *means],
        )


class Part(NamedTuple):
    file: str
    description: str
    groups: list[Group]


class Paper(NamedTuple):
    # That of its folder.
    name: str
    about: About
    headlines: list[Headline]
    parts: list[Part]
    not_checked: list[Unchecked]

    @property
    def claims(self) -> list[ClaimResult]:
        return [claim for part in self.parts for group in part.groups for claim in group.claims]

    @property
    def title(self) -> str:
        return self.about.title or self.name or "Claims"


class Citations:
    """Who names whom, read backwards."""

    def __init__(self, claims: Iterable[ClaimResult]) -> None:
        self.used_by: dict[str, list[str]] = defaultdict(list)
        self.cited_in_print_by: dict[str, list[str]] = defaultdict(list)
        self.repairs: dict[str, list[str]] = defaultdict(list)
        for claim in claims:
            for id in uses(claim):
                self.used_by[id].append(claim.id)
            for id in claim.rests_on:
                self.cited_in_print_by[id].append(claim.id)
            if claim.repair:
                self.repairs[claim.repair].append(claim.id)


def uses(claim: ClaimResult) -> tuple[str, ...]:
    """What its proof assumes or, with no proof, what its author offered for one."""
    return claim.uses if claim.certificate else claim.cites


def papers(run: Run) -> list[Paper]:
    """Those whose authors marked headline results come first."""
    names = [claim.paper for claim in run.claims] + [entry.paper for entry in run.not_checked]
    found = [_paper(name, run) for name in dict.fromkeys(names)]
    return sorted(found, key=lambda paper: not paper.about.headlines)


def _paper(name: str, run: Run) -> Paper:
    about = next((f.about for f in run.files if f.paper == name and f.about), About(""))
    claims = [claim for claim in run.claims if claim.paper == name]
    not_checked = [entry for entry in run.not_checked if entry.paper == name]
    chains = {chain.id: chain for chain in run.chains}
    stated: list[Headline] = [*run.claims, *run.chains, *run.not_checked]
    known = {one.id: one for one in stated}
    marked = [known[id] for id in about.headlines if id in known]
    # A file stands where the paper has its first headline result.
    files: dict[str, list[ClaimResult]] = {h.file: [] for h in marked}
    for claim in claims:
        files.setdefault(claim.file, []).append(claim)
    descriptions = {source.file: source.description for source in run.files}
    parts = [
        Part(file, descriptions.get(file, ""), _groups(own, chains))
        for file, own in files.items()
        if own
    ]
    return Paper(name, about, marked or _unmarked(claims), parts, not_checked)


def _unmarked(claims: Sequence[ClaimResult]) -> list[Headline]:
    """With no word from the author: what is false, and then what is stated for its own sake."""
    serving = {id for claim in claims for id in (*claim.cites, claim.repair)}
    false = [claim for claim in claims if claim.verdict in FALSIFIED]
    rest = [c for c in claims if c.verdict not in FALSIFIED and c.id not in serving and not c.chain]
    return [*(false + rest)[:_MOST_UNMARKED_HEADLINES]]


def _groups(claims: Sequence[ClaimResult], chains: Mapping[str, ChainResult]) -> list[Group]:
    groups: dict[str, Group] = {}
    for claim in claims:
        chain = chains.get(claim.chain or "")
        key = chain.id if chain else claim.repair or claim.id
        groups.setdefault(key, Group([], chain)).claims.append(claim)
    # Python needs a repair before its erratum; a reader needs it after.
    for group in groups.values():
        if not group.chain:
            group.claims.sort(key=lambda claim: claim.repair is None)
    return list(groups.values())
