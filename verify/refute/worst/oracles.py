"""The abstract functions, operators and sets of a claim: their classes, and what each was asked."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from verify.enclosure.real import Real
from verify.language.syntax.node import Node
from verify.refute.worst.forms import ONE, ZERO, Unknowns, UnsupportedError, Vector, added, identity

# A slope that the run picks, one that a hypothesis or a proximal step asserts, or any at all.
Kind = Literal["chosen", "asserted", "any"]
_KINDS = ("chosen", "asserted", "any")
# With no bound below, curvature may be this far below 0.
_STEEP, _MOST_ANCHORS = 100, 3


class Sample(NamedTuple):
    point: Vector
    # A gradient, an operator's image, or a set's outward normal.
    slope: Vector
    value: Vector
    kind: Kind
    # Whether a hypothesis names it, so that most other samples are compared with it.
    is_anchor: bool = False


@dataclass
class Oracle:
    variable: Node
    vectors: Unknowns
    values: Unknowns
    # Bounds on curvature, or on an operator's slopes.
    least: Real | None = None
    greatest: Real | None = None
    # A function's Lipschitz constant, or a set's diameter.
    reach: Real | None = None
    samples: list[Sample] = field(default_factory=list)
    # The value at a minimiser.
    floor: Vector | None = None
    # For each question that a cycle repeats: its latest sample, and the earlier points.
    _repeated: dict[object, tuple[Sample, list[Vector]]] = field(default_factory=dict)
    _asked: dict[object, Sample] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.variable.domain in {"convex", "closed_convex", "maximal_monotone"}:
            self.least = ZERO

    @property
    def is_set(self) -> bool:
        return self.variable.domain == "set"

    @property
    def is_function(self) -> bool:
        return self.variable.domain in {"differentiable", "convex", "closed_convex"}

    @property
    def has_kinks(self) -> bool:
        return self.variable.domain in {"convex", "closed_convex"} and self.greatest is None

    @property
    def is_convex(self) -> bool:
        return self.least is not None and bool(self.least >= 0)

    @property
    def needs_a_floor(self) -> bool:
        """Without convexity, a stationary point need not be a minimiser."""
        return self.floor is not None and not self.is_convex

    @property
    def unit(self) -> float:
        sizes = (self.greatest, self.reach, self.least)
        return next((abs(float(size)) for size in sizes if size is not None and float(size)), 1.0)

    @property
    def ends(self) -> tuple[float, float]:
        least = -_STEEP * self.unit if self.least is None else float(self.least)
        return least, math.inf if self.greatest is None else float(self.greatest)

    def limit(
        self, least: Real | None = None, greatest: Real | None = None, reach: Real | None = None
    ) -> None:
        if least is not None and (self.least is None or least > self.least):
            self.least = least
        if greatest is not None and (self.greatest is None or greatest < self.greatest):
            self.greatest = greatest
        if reach is not None and (self.reach is None or reach < self.reach):
            self.reach = reach

    def require_a_table(self) -> None:
        """No theorem extends a table to a Lipschitz function with a curvature other than 0."""
        least, greatest = self.ends
        if not self.is_set and (least >= greatest or (self.reach is not None and least != 0)):
            raise UnsupportedError(f"no table is known to extend to the class of {self.variable}")

    def ask(self, point: Vector, kind: Kind) -> Sample:
        point = self.vectors.reduced(point)
        key = identity(point), kind if self.has_kinks else ""
        if key not in self._asked or (kind == "asserted" and self.has_kinks):
            value = self.values.new(self.unit) if self.is_function else {}
            self._asked[key] = Sample(point, self.vectors.new(self.unit), value, kind)
            self.samples.append(self._asked[key])
        return self._asked[key]

    def lowest(self) -> Vector:
        """Its least value, which it is taken to attain."""
        if self.floor is None:
            self.minimised_at(self.vectors.new())
        return self.floor or {}

    def minimised_at(self, point: Vector) -> None:
        sample = self.ask(point, "asserted")
        self.vectors.equate(sample.slope, {})
        self.samples = [
            one._replace(is_anchor=True) if one is sample else one for one in self.samples
        ]
        self.floor = sample.value

    def ask_again(self, point: Vector, kind: Kind, question: object) -> Sample:
        """On the parabola of least curvature that answered this question before."""
        if not self.is_function or self.least is None:
            raise UnsupportedError(f"no cycle of {self.variable} is known to attract")
        if question not in self._repeated:
            self._repeated[question] = self.ask(point, kind), []
            return self._repeated[question][0]
        (old, earlier), point = self._repeated[question], self.vectors.reduced(point)
        slope = added(old.slope, added(point, old.point, -ONE), self.least)
        new = old._replace(point=point, slope=self.vectors.reduced(slope))
        self.samples = [new if sample is old else sample for sample in self.samples]
        self._asked = {key: sample for key, sample in self._asked.items() if sample is not old}
        self._asked[identity(point), kind if self.has_kinks else ""] = new
        self._repeated[question] = new, [*earlier, old.point]
        return new

    def strays(self) -> list[tuple[int, Vector]]:
        """Points that have no row of their own, each with the place of the row that answers."""
        places = {identity(sample.point): place for place, sample in enumerate(self.samples)}
        return [
            (places[identity(self.vectors.reduced(sample.point))], point)
            for sample, earlier in self._repeated.values()
            for point in earlier
        ]

    def contains(self, point: Vector, normal: Vector) -> None:
        self.samples.append(Sample(point, normal, {}, "asserted"))

    def anchor(self) -> None:
        """Mark the samples so far, unless they are a whole run's."""
        if len(self.samples) <= _MOST_ANCHORS:
            self.samples = [sample._replace(is_anchor=True) for sample in self.samples]

    def merge(self) -> bool:
        """Make the samples at one point agree. Whether that gave a new equation."""
        at: dict[object, list[Sample]] = {}
        for sample in self.samples:
            point, slope = map(self.vectors.reduced, sample[:2])
            reduced = sample._replace(point=point, slope=slope)
            at.setdefault(identity(point), []).append(reduced)
        self.samples, changed = [], False
        for group in at.values():
            first, *others = sorted(group, key=lambda sample: _KINDS.index(sample.kind))
            kept = {identity(first.slope): first}
            for other in others:
                changed |= self.values.equate(first.value, other.value)
                if other.kind == "chosen" or not (self.has_kinks or self.is_set):
                    changed |= self.vectors.equate(first.slope, other.slope)
                elif other.kind == "asserted":
                    kept.setdefault(identity(other.slope), other)
            is_anchor = any(sample.is_anchor for sample in group)
            self.samples += [sample._replace(is_anchor=is_anchor) for sample in kept.values()]
        return changed
