"""Running totals of the trials, in constant memory."""

import math
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from verify.refute.evaluate.arithmetic import Array
from verify.refute.examine.in_floats import Screened
from verify.refute.examine.obligations import needs_proof
from verify.refute.findings import MARGIN_EDGES, Findings, frequency
from verify.refute.sample.cells import Cell
from verify.refute.trials.headroom import Gauge

_APPROXIMATE = "Its trials rest on float64 values, so they would miss a narrow violation."


class Tally:
    def __init__(self, gauge: Gauge | None = None) -> None:
        self.gauge = gauge
        self.counted = self.undecided = self.trivial = 0
        # Of a probability claim: how often its event occurred, and how often it was promised to.
        self.successes, self.draws, self.promised = 0, 0, 0.0
        self._histogram = np.zeros(len(MARGIN_EDGES) + 1, int)
        self._closest = math.inf
        self._approximate = self._probed = False
        self._reasons: set[str] = set()
        self._stops: tuple[int, ...] = ()
        self._ranges: dict[str, tuple[float, float]] = {}
        self._families: dict[str, Counter[str]] = {}

    @property
    def informative(self) -> int:
        return self.counted - self.trivial

    def add(
        self, cell: Cell, seen: Screened, columns: Array, margins: Array, reasons: Sequence[str]
    ) -> None:
        """Count these columns as trials, with these margins and reasons to be trivial."""
        if not len(columns):
            return
        self.counted += len(columns)
        self.trivial += sum(map(bool, reasons))
        self._reasons.update(filter(None, reasons))
        self._approximate |= cell.instance.is_approximate
        self._probed |= needs_proof(cell.instance)
        margins = np.clip(margins[~np.isnan(margins)], -1, 1)
        np.add.at(self._histogram, np.searchsorted(MARGIN_EDGES, margins, side="right"), 1)
        self._closest = min(self._closest, float(margins.min(initial=np.inf)) + 0.0)
        if stops := [*self._stops, *(stop for stop in seen.stop[columns].tolist() if stop >= 0)]:
            self._stops = min(stops), max(stops)
        for abstract, name in cell.instance.choice.items():
            self._families.setdefault(abstract.name, Counter())[name] += len(columns)
        for variable in cell.instance.statement.variables:
            if variable in cell.sizes or variable in cell.shapes:
                values = seen.scope[variable]
                values = values[..., columns % values.shape[-1]]
                values = np.append(values[np.isfinite(values)], self._ranges.get(variable.name, ()))
                if len(values):
                    self._ranges[variable.name] = (float(values.min()), float(values.max()))

    def report(self, findings: Findings) -> Findings:
        seen = None
        if self.draws:
            seen = frequency(self.successes, self.draws, self.promised / self.draws)
        return replace(
            findings,
            trials=self.counted,
            digits=sys.float_info.dig if self._approximate else findings.digits,
            warnings=(_APPROXIMATE,) * self._approximate,
            probed=self._probed,
            undecided=self.undecided,
            closest_margin=self._closest if math.isfinite(self._closest) else None,
            margins=tuple(self._histogram.tolist()),
            ranges=self._ranges,
            families={name: dict(counts) for name, counts in self._families.items()},
            stopping_times=(self._stops[0], self._stops[1]) if self._stops else None,
            trivial=self.trivial,
            why_trivial=tuple(sorted(self._reasons)),
            frequency=seen,
            headroom=self.gauge.report() if self.gauge else (),
        )
