"""Placing a paper's claims in a graph of what cites, or repairs, what."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verify.results import ClaimResult

BOX_WIDTH, BOX_HEIGHT = 270, 26
_COLUMN, _ROW, _MARGIN = BOX_WIDTH + 56, BOX_HEIGHT + 7, 4


class Place(NamedTuple):
    result: ClaimResult
    left: int
    top: int


class Arrow(NamedTuple):
    path: str
    is_repair: bool


class Graph(NamedTuple):
    places: list[Place]
    arrows: list[Arrow]
    width: int
    height: int


def graph(claims: Sequence[ClaimResult], results: Mapping[str, ClaimResult]) -> Graph | None:
    """Arrows run left to right. Claims with no arrow are left out; None if that is all of them."""
    links = [(id, c.id, False) for c in claims for id in (c.uses if c.certificate else c.cites)]
    links += [(claim.id, claim.repair, True) for claim in claims if claim.repair]
    links = [link for link in links if link[0] in results and link[1] in results]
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
    cluster = _clusters([id for id in results if id in sources], [link[:2] for link in links])
    for id in sorted(cluster, key=lambda id: (cluster[id], id in cited)):
        place(id, max(rows.values(), default=-1) + 1)
    places = {
        id: Place(results[id], _MARGIN + columns[id] * _COLUMN, _MARGIN + row * _ROW)
        for id, row in rows.items()
    }
    return Graph(
        list(places.values()),
        [Arrow(_path(places[source], places[target]), kind) for source, target, kind in links],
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
    start, end = source.left + BOX_WIDTH, target.left - 2
    rise, fall = source.top + BOX_HEIGHT // 2, target.top + BOX_HEIGHT // 2
    return f"M{start},{rise} C{start + 36},{rise} {end - 36},{fall} {end},{fall}"
