"""Replacing a few numbers of a witness by the shortest at which it still fails."""

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from verify.refute.approximate import judging
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.lenient import Lenient
from verify.refute.certify.witness import Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import OutOfTimeError, OutOfWorkError
from verify.refute.examine import in_floats
from verify.refute.examine.in_floats import TOLERANCE
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.rationals import decade, simplest_near

# For each number, the position of a stand-in in its list.
Picks: TypeAlias = tuple[int, ...]

_CHOICES, _WORK_PER_CALL = 48, 800
_SMALL = [
    Fraction(text)
    for text in ("0", "1", "-1", "2", "1/2", "3", "4", "5", "1/4", "10", "1/10", "100", "1/100")
]


class _StillFailsError(Exception):
    pass


def failing_point(search: SearchState, cell: Cell, genes: Array) -> Point | None:
    """The point, if it seems to fail as the catch does. `SearchState.offer` has the last word."""
    undefined = search.catch is not None and search.catch.violation.outcome == "undefined"
    for arithmetic in (Exact(192), Lenient(768)):
        with arithmetic.active():
            scope = cell.scope(arithmetic, genes, search.meter, 4 * cell.steps)
            if (allowed := judging.admissibility(scope, cell.instance).state.item()) == truth.FALSE:
                return None
            state = judging.verdict(scope, cell.instance).state.item()
            if (allowed, state) == (truth.TRUE, truth.UNDEFINED if undefined else truth.FALSE):
                point = cell.point(scope)
                complete = search.catch is None or search.catch.point.is_complete
                return point if point and point.is_complete >= complete else None
            if state == truth.TRUE:
                return None
    return None


def shorten_rows(
    search: SearchState, cell: Cell, genes: Array, rows: list[int], work: float
) -> None:
    """`genes` are those of the catch, in a literal cell."""
    options = [_stand_ins(genes[row, 0]) for row in rows]
    forecast = _Forecast(search, cell, genes, rows, options)
    found: list[Point] = []

    def fails(picks: Picks) -> bool:
        search.meter.spend(_WORK_PER_CALL)
        if forecast.rules_out(picks):
            return False
        changed = genes.copy()
        changed[rows, 0] = [own[pick] for own, pick in zip(options, picks, strict=True)]
        candidate = failing_point(search, cell, changed)
        edited = changed != genes
        # A stand-in that lands outside its bounds is moved, and is then no longer simple.
        if candidate is None or (cell.genes_of(candidate) != changed)[edited].any():
            return False
        found.append(candidate)
        forecast.centre = picks
        return True

    with search.meter.allowance(work / 2):
        if not forecast.is_final():
            _minimise([len(own) for own in options], fails)
    if len(found) > 1:
        search.offer(found[-1], cell, work, replacing=True)


class _Forecast:
    """Rules out, in one float64 batch, the hopeless changes of one number from the `centre`."""

    def __init__(
        self,
        search: SearchState,
        cell: Cell,
        genes: Array,
        rows: list[int],
        options: list[list[Fraction]],
    ) -> None:
        self._meter, self._cell, self._rows = search.meter, cell, rows
        self._genes = Floats().array(genes)
        self._options = [Floats().array(np.array(own, object)) for own in options]
        self.centre = self._start = tuple(len(own) - 1 for own in options)
        self._hopeless: dict[Picks, bool] = {}
        # Float64 has a say only if it needs no draws, and sees the failure that is known.
        self._trusted = not cell.instance.chances

    def is_final(self) -> bool:
        """Whether no number can be shortened by itself."""
        return all(map(self.rules_out, self._neighbours()))

    def rules_out(self, picks: Picks) -> bool:
        near = sum(a != b for a, b in zip(picks, self.centre, strict=True)) == 1
        if self._trusted and near and picks not in self._hopeless:
            self._look([self._start, *self._neighbours()])
        return self._hopeless.get(picks, False)

    def _neighbours(self) -> list[Picks]:
        centre = self.centre
        return [
            (*centre[:place], pick, *centre[place + 1 :])
            for place, now in enumerate(centre)
            for pick in range(now)
        ]

    def _look(self, batch: list[Picks]) -> None:
        cell, count = self._cell, len(batch)
        genes = self._genes.repeat(count, axis=1)
        for row, own, picks in zip(self._rows, self._options, np.array(batch).T, strict=True):
            genes[row] = own[picks]
        seen = in_floats.screen(cell, genes, self._meter, careful=True)
        values = cell.values(seen.scope, 3 * count)[:, :count]
        moved = (~np.isclose(values, genes, rtol=1e-6, atol=0) & (genes != self._genes)).any(axis=0)
        holds = (seen.state == truth.TRUE) & (seen.margins - seen.noise > TOLERANCE).all(axis=0)
        self._trusted = bool(seen.admissible[0] and seen.worst[0] < -TOLERANCE)
        if self._trusted:
            hopeless = moved | holds | ~seen.admissible
            self._hopeless.update(zip(batch, hopeless.tolist(), strict=True))


def _stand_ins(value: Fraction) -> list[Fraction]:
    """Numbers to try in its place, the simplest first and itself last."""
    if not value:
        return [value]
    sign, exponent = (1 if value > 0 else -1), decade(value)
    small = [*_SMALL[:3], *(sign * x for x in _SMALL[3:])]
    powers = [sign * Fraction(10) ** round(exponent * share) for share in (0.3, 0.6, 0.8, 0.9)]
    near = [simplest_near(value, abs(value) / closeness) for closeness in (10, 100, 10**4)]
    units = [Fraction(10) ** (exponent - digits) for digits in (-1, 0, 1, 2, 4, 7, 11, 19, 34, 69)]
    rounded = [way(value / unit) * unit for unit in units for way in (math.floor, math.ceil)]
    others = sorted(dict.fromkeys(rounded + powers + near), key=_length)
    shorter = [x for x in dict.fromkeys(small + others) if _length(x) < _length(value)]
    return [*shorter[: _CHOICES - 1], value]


def _length(value: Fraction) -> float:
    """Roughly the effort of reading it, in which trailing zeros count for little."""
    parts = [str(abs(value.numerator)), str(value.denominator)]
    heads = [part.rstrip("0") or "0" for part in parts]
    zeros = sum(map(len, parts)) - sum(map(len, heads))
    return (
        sum(math.log2(int(head) + 1) for head in heads)
        + 1.5 * math.pow(zeros, 0.7)
        + (value < 0) / 2
    )


def _minimise(counts: list[int], fails: Callable[[Picks], bool]) -> None:
    """Have Hypothesis shrink the last pick of each list towards the first, while it still fails.

    It shrinks only examples that it has met itself, so the start is handed over as fuzzer input.
    """
    from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, strategies
    from hypothesis.database import InMemoryExampleDatabase

    known: dict[Picks, bool] = {}
    interruptions: list[Exception] = []

    @settings(
        database=InMemoryExampleDatabase(),
        phases=[Phase.reuse, Phase.shrink],
        derandomize=False,
        deadline=None,
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @seed(0)
    @given(
        strategies.tuples(*(strategies.integers(0, 2 ** (n - 1).bit_length() - 1) for n in counts))
    )
    def attempt(choices: Picks) -> None:
        picks = tuple(min(choice, count - 1) for choice, count in zip(choices, counts, strict=True))
        if picks not in known and not interruptions:
            try:
                known[picks] = fails(picks)
            except (OutOfTimeError, OutOfWorkError) as error:
                interruptions.append(error)
        if known.get(picks):
            raise _StillFailsError

    with suppress(_StillFailsError):
        attempt.hypothesis.fuzz_one_input(b"\xff" * 8 * len(counts))  # type: ignore[attr-defined]
    if any(known.values()):
        with suppress(_StillFailsError):
            attempt()
    if interruptions:
        raise interruptions[0]
