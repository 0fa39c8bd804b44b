"""The functions, operators and sets of a witness that pass through a table, in words and rows."""

from collections.abc import Iterator, Mapping
from decimal import Context
from typing import Any, NamedTuple

from verify.language.syntax.storage import read_rational

MOST_ROWS = 12
_MOST_ENTRIES, _DIGITS = 6, 5
_HEADINGS = {"points": "point", "gradients": "gradient", "images": "image", "values": "value"}
_CURVED = "with curvature from {least} to {greatest}"
_WHAT = {
    "smooth_table": f"a function {_CURVED}",
    "floored_table": f"a function {_CURVED} and a least value",
    "convex_table": "a convex function with kinks",
    "operator_table": "an operator with slopes from {least} to {greatest}",
    "polytope": "the convex hull",
}
_INTERPOLATED = (
    "The rows meet the interpolation inequalities of that class (Taylor, Hendrickx and Glineur, "
    "2017), so a smoothed envelope of their parabolas passes through them."
)
_WHY = {
    "smooth_table": _INTERPOLATED,
    "floored_table": _INTERPOLATED,
    "convex_table": "It is the greatest of the rows' tangents, each with curvature {least}.",
    "operator_table": "Each pair of rows has such a slope, so Kirszbraun's theorem extends it.",
    "polytope": "",
}


class Tabulated(NamedTuple):
    name: str
    stored: Mapping[str, Any]

    @property
    def summary(self) -> str:
        count, family = len(self.stored["points"]), self.stored["family"]
        link = "of" if family == "polytope" else "through"
        return f"{self._filled(_WHAT[family])} {link} {count} point{'s' * (count != 1)}"

    @property
    def reason(self) -> str:
        """Why there is such a thing on the whole space."""
        return self._filled(_WHY[self.stored["family"]])

    @property
    def headings(self) -> list[str]:
        return [heading for key, heading in _HEADINGS.items() if key in self.stored]

    @property
    def rows(self) -> list[list[str]]:
        """The first few, in decimals. One that is rounded ends in an ellipsis."""
        columns = [self.column(key)[:MOST_ROWS] for key in _HEADINGS if key in self.stored]
        return [list(map(_decimals, row)) for row in zip(*columns, strict=True)]

    @property
    def left_out(self) -> str:
        more = len(self.stored["points"]) - MOST_ROWS
        return f"{more} more row{'s' * (more > 1)} in the stored witness" if more > 0 else ""

    def column(self, key: str) -> list[Any]:
        """As in any given sequence, the last term repeats."""
        terms = self.stored[key]
        return [terms[min(row, len(terms) - 1)] for row in range(len(self.stored["points"]))]

    def _filled(self, words: str) -> str:
        return words.format(**{key: self.stored.get(key, 0) for key in ("least", "greatest")})


def tabulated(witness: Mapping[str, Any]) -> Iterator[Tabulated]:
    for name, stored in witness.items():
        if isinstance(stored, Mapping) and stored.get("family") in _WHAT and "points" in stored:
            yield Tabulated(name, stored)


def in_brief(witness: Mapping[str, Any]) -> dict[str, Any]:
    """With a few words for each table."""
    return {**witness, **{table.name: table.summary for table in tabulated(witness)}}


def _decimals(stored: Any) -> str:
    if isinstance(stored, list | tuple):
        shown = [*map(_decimals, stored[:_MOST_ENTRIES]), *["…"] * (len(stored) > _MOST_ENTRIES)]
        return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"
    exact = read_rational(stored)
    rounded = Context(prec=_DIGITS).divide(exact.numerator, exact.denominator)
    return f"{rounded:g}" + "…" * (rounded != exact)
