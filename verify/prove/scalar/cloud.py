"""Many points of a case's domain in float64, for choosing among thousands of candidate bounds.

Symmetric inequalities are tight where variables are equal or very unequal, so most points lie near
such places. An equation is met by scaling the point along its ray.
"""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from verify.kernel.logic import gap
from verify.kernel.ratios import Ratio
from verify.kernel.subdivision import evaluate, program
from verify.language.analysis.signs import NOUGHT
from verify.language.syntax.node import Node
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import by_degree, summands, unknowns
from verify.prove.scalar.samples import Samples

Floats: TypeAlias = NDArray[np.float64]

# A relative error above this is no rounding.
NOISE = 1e-9
_DRAWS, _LEAST_KEPT, _BISECTIONS, _REFINEMENTS = 3000, 30, 58, 24
_MOST_CONFIRMED = 4
_SPREADS = (0.03, 0.3, 1.0, 3.0)
_RENAMED = {
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "neg": "negative",
    "pow": "power",
    "min": "minimum",
    "max": "maximum",
    "atan": "arctan",
    "asinh": "arcsinh",
}


def values_at(term: Node, columns: Mapping[Node, Floats]) -> Floats:
    def apply(op: str, *arguments: Floats) -> Floats:
        return np.asarray(np.pi if op == "pi" else getattr(np, _RENAMED.get(op, op))(*arguments))

    try:
        with np.errstate(all="ignore"):
            found = evaluate(term, columns, lambda value: np.array(float(value)), apply)
    except OverflowError:
        raise StuckError from None
    return np.broadcast_to(found, next(iter(columns.values())).shape)


def written(case: Case, constraint: Constraint) -> Node:
    """The constraint's form as its author wrote it, where that is known."""
    if constraint.fact is not None and case.is_plain(constraint):
        return gap(constraint.fact)[0]
    return case.algebra.node(constraint.form)


class SeemsFalseError(StuckError):
    """The target holds at a point of the cloud, and not by rounding."""


class Cloud:
    """The points come in order, from where the target is nearest to holding."""

    def __init__(self, case: Case) -> None:
        self.case, self.names = case, sorted(case.unknowns, key=str)
        if not self.names:
            raise StuckError
        with np.errstate(all="ignore"):
            self.points, self.margins = self._ranked(self._drawn())
        beyond = int((self.margins > NOISE).sum())
        for point in self.points.T[: min(beyond, _MOST_CONFIRMED)].tolist():
            balls = {name: [arb(value)] for name, value in zip(self.names, point, strict=True)}
            if Samples(case.algebra, balls, 1).models(case.target):
                raise SeemsFalseError
        self.points, self.margins = self.points[:, beyond:], self.margins[beyond:]
        if len(self.margins) < _LEAST_KEPT:
            raise StuckError

    def tightest(self) -> Floats:
        """The first point, moved to where the target is nearest to holding, to about six digits."""
        best, generator = self.points[:, :1], np.random.default_rng(0)
        for step in range(0 if self.margins[0] > -1e-13 else _REFINEMENTS):
            moves = generator.normal(size=(len(best), _DRAWS // 10)) * 0.5**step
            with np.errstate(all="ignore"):
                points = np.hstack([best, self._levelled(best + moves * (0.1 + abs(best)))])
                best = self._ranked(points, digits=15)[0][:, :1]
        return best[:, 0]

    def _ranked(self, points: Floats, digits: int = 12) -> tuple[Floats, Floats]:
        """Those in the domain, and their margins. Within the digits, the earlier comes first."""
        for constraint in self.case.domain:
            margins = self._margins(constraint, points)
            fits = abs(margins) < 1e-13 if constraint.signs == NOUGHT else margins > -1e-14
            points = points[:, fits | (-1 in constraint.signs)]
        margins = self._margins(self.case.target, points)
        order = np.argsort(-np.round(margins, digits), kind="stable")[: np.isfinite(margins).sum()]
        return points[:, order], margins[order]

    def of(self, term: Node | Ratio, points: Floats | None = None) -> Floats:
        node = self.case.algebra.node(term) if isinstance(term, Ratio) else term
        self.case.spend(len(program(node, tuple(self.names))) / 50)
        rows = self.points if points is None else points
        return values_at(node, dict(zip(self.names, rows, strict=True)))

    def sign(self, term: Node | Ratio) -> int:
        """1 or -1 if the term keeps to that side, and otherwise 0."""
        values = self.of(term)
        room = NOISE * np.median(abs(values))
        return int((values >= -room).all()) - int((values <= room).all())

    def _margins(self, constraint: Constraint, points: Floats) -> Floats:
        terms = [self.of(term, points) for term in summands(written(self.case, constraint))]
        return np.asarray(sum(terms) / (sum(map(abs, terms)) + 1e-300))

    def _drawn(self) -> Floats:
        case, generator, shape = self.case, np.random.default_rng(0), (len(self.names), _DRAWS)
        logs = generator.normal(size=shape) * generator.choice(_SPREADS, _DRAWS)
        some = np.arange(0, _DRAWS, 3)
        source, copy = generator.integers(len(self.names), size=(2, len(some)))
        logs[copy, some] = logs[source, some]
        logs += generator.normal(size=_DRAWS) * generator.choice(_SPREADS, _DRAWS)
        logs[:, 0] = 0
        points = np.exp(logs)
        for row, name in zip(points, self.names, strict=True):
            signs = sorted(case.signs(case.algebra.form(name)) - NOUGHT)
            row[1:] *= generator.choice(signs or [0], _DRAWS - 1)
        drawn = [list(map(float, case.samples.columns[name])) for name in self.names]
        return np.hstack([self._levelled(points), drawn])

    def _levelled(self, points: Floats) -> Floats:
        """Scaled onto the constraint that fixes the scale: if it is an inequality, half of them."""
        tying = (c for c in self.case.domain if unknowns(self.case.algebra, c.form)[1:])
        levels = [c for c in tying if len(by_degree(self.case.algebra, c.form)) > 1]
        if (level := max(levels, key=lambda c: c.signs == NOUGHT, default=None)) is not None:
            step = 1 if level.signs == NOUGHT else 2
            points[:, ::step] = self._scaled_onto(written(self.case, level), points[:, ::step])
        return points

    def _scaled_onto(self, term: Node, points: Floats) -> Floats:
        def is_above(logarithm: Floats) -> NDArray[np.bool_]:
            columns = zip(self.names, points * np.exp(logarithm), strict=True)
            return values_at(term, dict(columns)) > 0

        self.case.spend(5)
        size = points.shape[1]
        low, high = np.full(size, -16.0), np.full(size, 16.0)
        is_falling = is_above(low)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            is_early = is_above(middle) == is_falling
            low, high = np.where(is_early, middle, low), np.where(is_early, high, middle)
        return np.asarray(np.where(abs(low) < 15, points * np.exp(low), points))
