"""Running trials: chosen points are evaluated with mpmath, and every close call goes on to Arb."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from verify.refute.approximate import judging
from verify.refute.approximate.trial_arithmetic import trial_arithmetic
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.ranges import ordered
from verify.refute.examine import decoys, in_floats, monte_carlo
from verify.refute.examine.exactly import Status, examine
from verify.refute.examine.in_floats import Screened
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.plan import Plan
from verify.refute.trials.candidates import Candidates
from verify.refute.trials.tally import Tally

_BATCH_EFFORT, _DRAWS_OF_A_MEAN, _WORK_PER_BATCH = 120_000, 64, 4e6
# Digits that a trial may lose before its result counts as a close call.
_GUARD_DIGITS = 15
# With this much noise float64 has lost every digit, and mpmath may have too.
_ALL_NOISE = 1e-3


class Runner:
    def __init__(self, search: SearchState, generator: Generator, tally: Tally) -> None:
        self._search, self._generator, self._tally = search, generator, tally
        self._arithmetic = trial_arithmetic(search.options.digits)
        self._tolerance = 10.0 ** -min(max(search.options.digits - _GUARD_DIGITS, 9), 300)
        # The plans whose hypotheses exact arithmetic has seen met.
        self._met: set[Plan] = set()

    def run(self, cell: Cell, found: Candidates, chosen: Array) -> None:
        seen, tally = found.seen, self._tally
        for columns in _batches(cell, seen, chosen):
            unsure = seen.borderline[columns] | (seen.noise[:, columns] > _ALL_NOISE).any(axis=0)
            status, margins = np.full(len(columns), Status.UNDECIDED), np.full(len(columns), np.nan)
            steps = max(cell.steps + 3 * int(seen.stop[columns].max()), seen.scope.setting.steps)
            with self._search.meter.allowance(_WORK_PER_BATCH):
                status, margins = self._judge(cell, found.genes[:, columns], unsure, steps)
            done = status >= Status.PASSED
            tally.undecided += int(np.sum(status == Status.UNDECIDED))
            reasons = self._why_trivial(cell, found, columns[done], steps)
            tally.add(cell, seen, columns[done], margins[done], reasons)

    def _why_trivial(self, cell: Cell, found: Candidates, columns: Array, steps: int) -> list[str]:
        """The screen's estimate of a mean is so rough that a decoy may fail by chance."""
        means = any(node.op == "expectation" for node in cell.instance.chances)
        sampled = means and cell.outcomes > in_floats.draws_of(cell)
        reasons, meter = found.reasons[columns].astype(object), self._search.meter
        if sampled and decoys.groups_of(cell.instance.goals):
            doubtful = np.flatnonzero(reasons == "")
            size = max(1, _BATCH_EFFORT // (cell.effort * _DRAWS_OF_A_MEAN))
            for start in range(0, len(doubtful), size):
                genes = found.genes[:, columns[some := doubtful[start : start + size]]]
                seen = in_floats.screen(cell, genes, meter, steps=steps, draws=_DRAWS_OF_A_MEAN)
                reasons[some] = decoys.Assessment(cell.instance.goals, seen).reasons
        return list(map(str, reasons))

    def _judge(self, cell: Cell, genes: Array, unsure: Array, steps: int) -> tuple[Array, Array]:
        search, instance, count = self._search, cell.instance, genes.shape[1]
        tally = self._tally
        draws, seed = 1 if instance.has_loops else 8, int(self._generator.integers(2**32))
        with self._arithmetic.active():
            scope = cell.scope(self._arithmetic, genes, search.meter, steps, draws=draws, seed=seed)
            clear = judging.leeway(scope, cell.plan.fallible, self._tolerance) >= 0
            clear = clear & (judging.leeway(scope, cell.plan.strict, -self._tolerance) > 0)
            state, margin = (np.broadcast_to(x, count) for x in judging.verdict(scope, instance))
        clear, margin = clear & ~unsure, margin.copy()
        status = np.full(count, Status.UNDECIDED)
        status[clear & (state == truth.TRUE) & (margin > self._tolerance)] = Status.PASSED
        failing = clear & (state == truth.FALSE) & (margin < -_ALL_NOISE) & (not instance.chances)
        if search.settled:
            status[failing] = Status.FAILED
        close = status == Status.UNDECIDED
        # Rounding alone can seem to meet hypotheses that nothing meets.
        if cell.plan not in self._met and not self._is_confirmed(cell, genes[:, ~close], steps):
            close[:] = True
        if close.any():
            decided, exact = examine(search, cell, genes[:, close], steps)
            if instance.is_approximate:
                # Arb can speak only for the hypotheses, and a tie is as much as float64 can show.
                met = (
                    clear & (state & truth.UNDEFINED == 0) & (margin > -in_floats.APPROXIMATE_TIE)
                )[close]
                decided = np.where(met & (decided == Status.UNDECIDED), Status.PASSED, decided)
            status[close] = decided
            # A few draws may have failed where the mean holds, and their margin is then no guide.
            own = np.where(margin > -in_floats.APPROXIMATE_TIE, np.fmax(margin, 0), np.nan)
            margin[close] = np.where(np.isnan(exact), own[close], exact)
        if (status >= Status.PASSED).any():
            self._met.add(cell.plan)
        if (doubted := failing & (status == Status.UNDECIDED)).any():
            search.doubt(cell, genes[:, doubted])
        for column in np.flatnonzero(status >= Status.PASSED) if instance.chances else ():
            self._count_events(cell, genes[:, [column]], steps)
        if tally.gauge and search.catch is None:
            tally.gauge.measure(cell, scope, genes, status == Status.PASSED)
        return status, margin

    def _is_confirmed(self, cell: Cell, genes: Array, steps: int) -> bool:
        examined = (examine(self._search, cell, one[:, None], steps) for one in genes.T[:2])
        return any(status.item() >= Status.PASSED for status, _ in examined)

    def _count_events(self, cell: Cell, genes: Array, steps: int) -> None:
        exact, search, tally = Exact(128), self._search, self._tally
        with exact.active():
            scope = cell.scope(exact, genes, search.meter, steps)
            point = cell.point(scope)
            promises = [
                exact.floats(scope[pair[0]]).item()
                for pair in map(ordered, cell.instance.goals)
                if pair and pair[1].op == "probability"
            ]
        if point is not None:
            weighed = monte_carlo.weigh(point, search.meter, steps)
            tally.successes += weighed.successes
            tally.draws += weighed.draws
            tally.promised += weighed.draws * min(max([0.0, *promises]), 1)
            if weighed.state == truth.FALSE:
                examine(search, cell, genes, steps)


def _batches(cell: Cell, seen: Screened, columns: Array) -> Iterator[Array]:
    """Points go together only if their loops are of a like length, since all take the longest."""
    lengths = np.maximum(seen.stop[columns], 0)
    for counter in cell.plan.counters:
        lengths = lengths + np.nan_to_num(
            abs(seen.scope[counter][columns % len(seen.scope[counter])])
        )
    classes = (np.frexp(lengths + 1.0)[1] + 1) // 2
    for kind in np.unique(classes):
        alike = columns[classes == kind]
        size = max(1, _BATCH_EFFORT // (max(cell.effort, 1) * 4 ** int(kind)))
        yield from np.split(alike, range(size, len(alike), size))
