"""Placing a paper's claims in a graph of what cites, or repairs, what."""

from collections.abc import Iterable, Mapping, Sequence
from textwrap import wrap
from typing import NamedTuple, TypeAlias

from verify.report.papers import uses
from verify.report.wording import title
from verify.results import FALSIFIED, ChainResult, ClaimResult, Verdict

BOX_WIDTH, BOX_HEIGHT, LINE_HEIGHT = 196, 48, 14
_GAP, _GUTTER, _MARGIN = 64, 12, 8
_LETTERS, _LINES = 28, 3

# From, to, and whether it leads to a repair.
_Link: TypeAlias = tuple[str, str, bool]


class Box(NamedTuple):
    """A claim, or a whole chain with the verdict of its weakest link."""

    id: str
    title: str
    verdict: Verdict

    @property
    def lines(self) -> list[str]:
        return wrap(self.title, _LETTERS, max_lines=_LINES, placeholder="…")


class Place(NamedTuple):
    box: Box
    left: int
    top: int


class Arrow(NamedTuple):
    source: Box
    target: Box
    path: str
    is_repair: bool


class Graph(NamedTuple):
    places: list[Place]
    arrows: list[Arrow]
    width: int
    height: int


def boxes(results: Mapping[str, ClaimResult], chains: Iterable[ChainResult]) -> dict[str, Box]:
    """The box of each claim."""
    found = {id: Box(id, title(result), result.verdict) for id, result in results.items()}
    for chain in chains:
        if links := [results[id] for id in chain.links if id in results]:
            weakest = max(links, key=lambda c: (c.verdict in FALSIFIED, c.verdict != "proved"))
            box = Box(chain.id, title(chain), weakest.verdict)
            found |= {link.id: box for link in links}
    return found


def printed(claims: Sequence[ClaimResult], boxed: Mapping[str, Box]) -> Graph | None:
    """What the printed proofs cite."""
    return _graph([(id, claim.id, False) for claim in claims for id in claim.rests_on], boxed)


def checked(claims: Sequence[ClaimResult], boxed: Mapping[str, Box]) -> Graph | None:
    """What the proofs here use, and the repairs."""
    links = [(id, claim.id, False) for claim in claims for id in uses(claim)]
    return _graph(links + [(c.id, c.repair, True) for c in claims if c.repair], boxed)


def _graph(named: Iterable[_Link], boxed: Mapping[str, Box]) -> Graph | None:
    """Arrows run left to right. Claims with no arrow are left out; None if that is all of them."""
    boxes = {box.id: box for box in boxed.values()}
    ends = ((boxed[a].id, boxed[b].id, kind) for a, b, kind in named if a in boxed and b in boxed)
    links = [link for link in dict.fromkeys(ends) if link[0] != link[1]]
    if not links:
        return None
    sources: dict[str, list[str]] = {id: [] for link in links for id in link[:2]}
    for source, target, _ in links:
        sources[target].append(source)
    columns = _columns(sources)
    for id in sources:
        if not sources[id]:
            columns[id] = min(columns[target] for source, target, _ in links if source == id) - 1
    rows: dict[str, int] = {}
    taken: set[tuple[int, int]] = set()

    def place(id: str, least: int) -> None:
        """Each claim stands level with the first claim that it comes from, where there is room."""
        if id in rows:
            return
        rows[id] = least
        before = [source for source in sources[id] if source not in rows]
        for source in before:
            place(source, least)
        row = min((rows[source] for source in before), default=least)
        while (columns[id], row) in taken:
            row += 1
        rows[id] = row
        taken.add((columns[id], row))

    cited = {source for source, _, _ in links}
    cluster = _clusters([id for id in boxes if id in sources], [link[:2] for link in links])
    for id in sorted(cluster, key=lambda id: (cluster[id], id in cited)):
        place(id, max(rows.values(), default=-1) + 1)
    across, down = BOX_WIDTH + _GAP, BOX_HEIGHT + _GUTTER
    places = {
        id: Place(boxes[id], _MARGIN + columns[id] * across, _MARGIN + row * down)
        for id, row in rows.items()
    }
    return Graph(
        list(places.values()),
        [Arrow(boxes[a], boxes[b], _path(places[a], places[b]), kind) for a, b, kind in links],
        max(place.left for place in places.values()) + BOX_WIDTH + _MARGIN,
        max(place.top for place in places.values()) + BOX_HEIGHT + _MARGIN,
    )


def _columns(sources: Mapping[str, list[str]]) -> dict[str, int]:
    """The length of the longest path to each claim. An erratum may cite its own repair."""
    columns: dict[str, int] = {}

    def column(id: str) -> int:
        if id not in columns:
            columns[id] = -1
            columns[id] = 1 + max(map(column, sources[id]), default=-1)
        return columns[id]

    return {id: column(id) for id in sources}


def _clusters(ids: Sequence[str], links: Sequence[tuple[str, str]]) -> dict[str, int]:
    """The same number for claims that arrows connect, so that they can be drawn together."""
    cluster = {id: position for position, id in enumerate(ids)}
    for source, target in links:
        kept, merged = sorted((cluster[source], cluster[target]))
        cluster = {id: kept if number == merged else number for id, number in cluster.items()}
    return cluster


def _path(source: Place, target: Place) -> str:
    """An arrow that passes a column runs between two rows, so that it seems to touch no box."""
    start, end = source.left + BOX_WIDTH, target.left - 1
    rise, fall = source.top + BOX_HEIGHT // 2, target.top + BOX_HEIGHT // 2
    if 0 < end - start <= _GAP:
        return f"M{start},{rise} {_bend(start, rise, fall)}"
    lane = source.top + BOX_HEIGHT + _GUTTER // 2 if fall > rise else source.top - _GUTTER // 2
    last = end - _GAP + 1
    return f"M{start},{rise} {_bend(start, rise, lane)} H{last} {_bend(last, lane, fall)}"


def _bend(left: int, rise: int, fall: int) -> str:
    return f"C{left + 38},{rise} {left + 14},{fall} {left + _GAP - 7},{fall} h6"
