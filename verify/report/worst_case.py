"""The geometry of a picture of a table's function, operator or set. Floats only draw it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from verify.language.syntax.storage import read_rational
from verify.report.pictures import LEFT, RIGHT, TOP, Tick, label, round_values, scale
from verify.report.tables import Tabulated

HEIGHT, BOTTOM = 260, 236
_SAMPLES, _GRID, _LEVELS, _STEPS, _MARGIN, _LARGEST = 240, 36, 12, 80, 0.15, 1e60

Array = Any


class Picture(NamedTuple):
    caption: str
    # Paths: the graph or outline, and the fainter level lines or arrows.
    line: str
    faint: str
    dots: list[tuple[float, float]]
    across: list[Tick]
    up: list[Tick]


def picture(table: Tabulated) -> Picture | None:
    """None if floats cannot hold the table."""
    keys = [key for key in ("points", "gradients", "images", "values") if key in table.stored]
    exact = {key: np.vectorize(read_rational, [object])(table.column(key)) for key in keys}
    ends = [read_rational(table.stored.get(key, "0")) for key in ("least", "greatest")]
    if max(*(abs(column).max() for column in exact.values()), *map(abs, ends)) > _LARGEST:
        return None
    columns = {key: column.astype(float).reshape(len(column), -1) for key, column in exact.items()}
    with np.errstate(all="ignore"):
        if columns["points"].shape[1] == 1 and "points" in keys[:-1]:
            return _graph(table, columns)
        return _plane(table, columns)


def heights(table: Tabulated, columns: dict[str, Array], at: Array) -> Array:
    """The function of verify/refute/families/tables.py, by pairwise steps on the rows' weights."""
    least, greatest = (
        float(read_rational(table.stored.get(k, "0"))) for k in ("least", "greatest")
    )
    bend, side = (greatest, -1) if table.stored["family"] == "floored_table" else (least, 1)
    points, values = columns["points"], columns["values"][:, 0]
    slopes = columns["gradients"] - bend * points
    offsets = values - np.sum((slopes + bend / 2 * points) * points, axis=1)
    softness = 1 / (greatest - least) if greatest > least and "greatest" in table.stored else 0
    pieces = side * (at @ slopes.T + offsets) + softness / 2 * np.sum(slopes**2, axis=1)
    weights, each = np.eye(len(points))[pieces.argmax(axis=1)], np.arange(len(at))
    for _ in range(_STEPS if softness else 0):
        gains = pieces - softness * (weights @ slopes) @ slopes.T
        best, worst = gains.argmax(axis=1), np.where(weights > 0, gains, np.inf).argmin(axis=1)
        curve = softness * np.sum((slopes[best] - slopes[worst]) ** 2, axis=1) + 1e-300
        moved = np.minimum((gains[each, best] - gains[each, worst]) / curve, weights[each, worst])
        weights[each, worst] -= moved
        weights[each, best] += moved
    envelope = np.sum(weights * pieces, axis=1) - softness / 2 * np.sum((weights @ slopes) ** 2, 1)
    return bend / 2 * np.sum(at**2, axis=1) + side * envelope


def _span(values: Array, least: float = 0) -> tuple[float, float]:
    middle, half = (values.max() + values.min()) / 2, max(np.ptp(values) / 2, least) or 1
    return float(middle - (1 + _MARGIN) * half), float(middle + (1 + _MARGIN) * half)


class _Canvas:
    def __init__(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        self._spans = across, up
        self._x, self._y = scale(*across, LEFT, RIGHT), scale(*up, BOTTOM, TOP)

    def placed(self, points: Array) -> list[tuple[float, float]]:
        return [(self._x(x), self._y(y)) for x, y in np.asarray(points).tolist()]

    def path(self, points: Array) -> str:
        return "M" + " ".join(f"{x},{y}" for x, y in self.placed(points))

    def picture(self, caption: str, line: str, faint: str, dots: Array) -> Picture:
        ticks = (
            [Tick(place(tick), label(tick)) for tick in round_values(*span)]
            for place, span in zip((self._x, self._y), self._spans, strict=True)
        )
        return Picture(caption, line, faint, self.placed(dots), *ticks)


def _graph(table: Tabulated, columns: dict[str, Array]) -> Picture:
    """On a line, straight segments keep an operator's slopes within their bounds."""
    dots = np.hstack([columns["points"], columns["values" if "values" in columns else "images"]])
    across, line = _span(dots[:, 0]), dots[dots[:, 0].argsort()]
    if "values" in columns:
        at = np.union1d(np.linspace(*across, _SAMPLES), dots[:, 0])[:, None]
        line = np.column_stack([at, heights(table, columns, at)])
    canvas = _Canvas(across, _span(line[:, 1]))
    return canvas.picture("Its graph, with the table's points.", canvas.path(line), "", dots)


def _plane(table: Tabulated, columns: dict[str, Array]) -> Picture:
    points, size = columns["points"], columns["points"].shape[1]
    origin, axes = np.zeros(size), np.eye(2, size)
    where = ""
    if size > 2:
        origin = points.mean(axis=0)
        axes = np.linalg.svd(points - origin)[2][:2]
        where = f" This is the plane nearest to the points, which lie in {size} dimensions."
    dots = (points - origin) @ axes.T
    tips = (columns["images"] - origin) @ axes.T if "images" in columns else dots
    # Both axes have one scale, so angles are true.
    shown, aspect = np.vstack([dots, tips]), (RIGHT - LEFT) / (BOTTOM - TOP)
    half = max(np.ptp(shown[:, 0]) / aspect, np.ptp(shown[:, 1])) / 2 or 1
    across, up = _span(shown[:, 0], half * aspect), _span(shown[:, 1], half)
    canvas = _Canvas(across, up)
    if "values" in columns:
        grid = np.stack(np.meshgrid(*(np.linspace(*span, _GRID) for span in (across, up))), axis=-1)
        levels = heights(table, columns, origin + grid.reshape(-1, 2) @ axes).reshape(_GRID, _GRID)
        faint = "".join(map(canvas.path, _contours(grid, levels)))
        return canvas.picture(f"Its level lines, with the table's points.{where}", "", faint, dots)
    if "images" in columns:
        faint = "".join(map(canvas.path, zip(dots, tips, strict=True)))
        return canvas.picture(f"A line joins each point to its image.{where}", "", faint, dots)
    return canvas.picture(f"Its outline.{where}", canvas.path(_outline(dots)) + "Z", "", dots)


def _contours(grid: Array, levels: Array) -> Iterator[Array]:
    """A segment for each square of the grid that a level crosses."""
    corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
    at, own = (
        np.stack([whole[i : _GRID - 1 + i, j : _GRID - 1 + j] for i, j in corners], axis=2)
        for whole in (grid, levels)
    )
    at, own = at.reshape(-1, 4, 2), own.reshape(-1, 4)
    after, onwards = np.roll(own, -1, axis=1), np.roll(at, -1, axis=1) - at
    for level in np.quantile(levels, np.linspace(0.02, 0.98, _LEVELS)):
        crossings = at + ((level - own) / (after - own))[..., None] * onwards
        yield from crossings[(own < level) != (after < level)].reshape(-1, 2, 2)


def _outline(dots: Array) -> Array:
    """The points that are furthest in some direction, in turn."""
    angles = np.linspace(0, 2 * np.pi, 720)
    furthest = (dots @ [np.cos(angles), np.sin(angles)]).argmax(axis=0)
    return dots[list(dict.fromkeys(furthest.tolist()))]
