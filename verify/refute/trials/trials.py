"""The trials: admissible points evaluated with mpmath, and every close call passed on to Arb."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from verify.refute.attacks import estimates
from verify.refute.attacks.hunt import Hunt, Status
from verify.refute.attacks.regime import DEEP_STEPS
from verify.refute.certify import judging
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.multiprecision import multiprecision
from verify.refute.evaluate.ranges import ordered
from verify.refute.sample import screening
from verify.refute.sample.cells import Cell, share_out
from verify.refute.sample.plan import Plan
from verify.refute.sample.screening import Screened
from verify.refute.trials import decoys
from verify.refute.trials.steering import Candidates, Steering
from verify.refute.trials.tally import Tally

_MOST_AT_ONCE, _BATCH_EFFORT, _DRAWS_OF_A_MEAN = 256, 30_000, 64
# Telling points are sought quickly, then patiently; after that any admissible point will do.
_QUICK_ROUNDS, _STEERED_ROUNDS, _ROUNDS = 2, 5, 14
# The most trivial trials while others are easily found, and the least informative ones otherwise.
_TRIVIAL_SHARE, _INFORMATIVE_SHARE = 0.25, 0.125
_WORK_TO_STEER, _WORK_PER_BATCH, _WORK_PER_RARE_TRIAL = 2e6, 4e6, 1e6
# Digits that a trial may lose before its result counts as a close call.
_GUARD_DIGITS = 15
# With this much noise float64 has lost every digit, and mpmath may have too.
_ALL_NOISE = 1e-3


class Trials:
    def __init__(self, hunt: Hunt, wanted: int, tally: Tally) -> None:
        self._hunt, self._wanted, self._tally = hunt, wanted, tally
        self._generator = hunt.generator(2)
        self._steering = Steering(self._generator, hunt.meter)
        self._arithmetic = multiprecision(hunt.options.digits)
        self._tolerance = 10.0 ** -min(max(hunt.options.digits - _GUARD_DIGITS, 9), 300)
        self._patience, self._choosy_rounds = _WORK_TO_STEER, _STEERED_ROUNDS
        # The plans whose hypotheses exact arithmetic has seen met.
        self._met: set[Plan] = set()

    def run(
        self,
        cells: Sequence[Cell],
        spare: Iterator[Cell],
        closest: Sequence[tuple[Cell, Array]],
        regime: Sequence[tuple[Cell, Array]] | None,
    ) -> None:
        """The descent's best points go first. A cell that gives nothing yields to a `spare` one.

        `regime` is as `seek_regime` gives it.
        """
        tally = self._tally
        for cell, genes in closest[: min(self._wanted // 16, 4)]:
            self._try(cell, self._steering.sort(cell, genes), 1, 1)
        with self._hunt.meter.allowance(_WORK_PER_RARE_TRIAL * self._wanted * _INFORMATIVE_SHARE):
            self._breed_from(regime or ())
        # Where even a descent found no informative point, more draws would not.
        self._choosy_rounds = _STEERED_ROUNDS if regime is None or regime else 0
        for turn in range(_ROUNDS):
            hopeless = tally.undecided > max(self._wanted + tally.counted, 20)
            hopeless |= turn > _QUICK_ROUNDS and not self._steering.has_met_hypotheses
            if tally.counted >= self._wanted or hopeless:
                break
            sizes = share_out(self._wanted - tally.counted, [cell.slow_effort for cell in cells])
            shares = dict(zip(cells, sizes, strict=True))
            idle = [cell for cell in cells if not shares[cell]]
            fruitful = [
                cell for cell in cells if shares[cell] and self._fill(cell, shares[cell], turn)
            ]
            barren = len(cells) - len(idle) - len(fruitful)
            renewed = barren if turn < _STEERED_ROUNDS or not fruitful else 0
            cells = [*idle, *fruitful, *itertools.islice(spare, renewed)]

    def _breed_from(self, regime: Sequence[tuple[Cell, Array]]) -> None:
        """Informative points are rare, so their share comes first, from the few that are known."""
        tally, least = self._tally, math.ceil(self._wanted * _INFORMATIVE_SHARE)
        for cell, genes in [*regime] * _ROUNDS:
            lacking = min(least - tally.informative, self._wanted - tally.counted)
            if lacking <= 0 or self._hunt.settled:
                return
            quota = min(lacking, math.ceil(least / len(regime)), _MOST_AT_ONCE)
            self._try(cell, self._steering.near(cell, genes, quota, DEEP_STEPS), quota, 0)

    def _fill(self, cell: Cell, share: int, turn: int) -> bool:
        """Run up to `share` trials in the cell; false if none came of it."""
        tally, meter = self._tally, self._hunt.meter
        before, steered = tally.counted, turn < self._choosy_rounds
        while (quota := min(before + share - tally.counted, _MOST_AT_ONCE)) > 0:
            start, counted = meter.spent, tally.counted
            patient = turn >= _QUICK_ROUNDS and self._patience > 0
            found = self._steering.candidates(cell, quota, patient)
            self._patience -= (meter.spent - start) * patient
            spare = int(self._wanted * _TRIVIAL_SHARE) - tally.trivial
            self._try(cell, found, quota, min(spare, (quota + 2) // 4) if steered else quota)
            if tally.counted - counted <= quota // 2:
                break
        return tally.counted > before

    def _try(self, cell: Cell, found: Candidates, quota: int, most_trivial: int) -> None:
        """Trivial points get a quarter of the quota, and whatever the others leave of it."""
        trivial, before = found.trivial[: max(most_trivial, 0)], self._tally.counted
        self._run(cell, found, found.telling[: quota - min(len(trivial), quota // 4)])
        self._run(cell, found, trivial[: quota - (self._tally.counted - before)])

    def _run(self, cell: Cell, found: Candidates, chosen: Array) -> None:
        seen, tally = found.seen, self._tally
        for columns in _batches(cell, seen, chosen):
            unsure = seen.borderline[columns] | (seen.noise[:, columns] > _ALL_NOISE).any(axis=0)
            status, margins = np.full(len(columns), Status.UNDECIDED), np.full(len(columns), np.nan)
            steps = max(cell.steps + 3 * int(seen.stop[columns].max()), seen.scope.setting.steps)
            with self._hunt.meter.allowance(_WORK_PER_BATCH):
                status, margins = self._judge(cell, found.genes[:, columns], unsure, steps)
            done = status >= Status.PASSED
            tally.undecided += int(np.sum(status == Status.UNDECIDED))
            reasons = [self._why_trivial(cell, found, column, steps) for column in columns[done]]
            tally.add(cell, seen, columns[done], margins[done], reasons)

    def _why_trivial(self, cell: Cell, found: Candidates, column: int, steps: int) -> str:
        """The screen's estimate of a mean is so rough that a decoy may fail by chance."""
        means = any(node.op == "expectation" for node in cell.instance.chances)
        sampled = means and cell.outcomes > screening.draws_of(cell)
        if found.reasons[column] or not (sampled and decoys.groups_of(cell.instance.goals)):
            return str(found.reasons[column])
        genes, meter = found.genes[:, [column]], self._hunt.meter
        seen = screening.screen(cell, genes, meter, True, steps=steps, draws=_DRAWS_OF_A_MEAN)
        return str(decoys.Assessment(cell.instance.goals, seen).reasons.item())

    def _judge(self, cell: Cell, genes: Array, unsure: Array, steps: int) -> tuple[Array, Array]:
        hunt, instance, count = self._hunt, cell.instance, genes.shape[1]
        draws, seed = 1 if instance.has_loops else 8, int(self._generator.integers(2**32))
        with self._arithmetic.active():
            scope = cell.scope(self._arithmetic, genes, hunt.meter, steps, draws=draws, seed=seed)
            clear = judging.leeway(scope, cell.plan.fallible, self._tolerance) >= 0
            clear = clear & (judging.leeway(scope, cell.plan.strict, -self._tolerance) > 0)
            state, margin = (np.broadcast_to(x, count) for x in judging.verdict(scope, instance))
        clear, margin = clear & ~unsure, margin.copy()
        status = np.full(count, Status.UNDECIDED)
        status[clear & (state == truth.TRUE) & (margin > self._tolerance)] = Status.PASSED
        failing = clear & (state == truth.FALSE) & (margin < -_ALL_NOISE) & (not instance.chances)
        if hunt.settled:
            status[failing] = Status.FAILED
        close = status == Status.UNDECIDED
        # Rounding alone can seem to meet hypotheses that nothing meets.
        if cell.plan not in self._met and not self._is_confirmed(cell, genes[:, ~close], steps):
            close[:] = True
        if close.any():
            decided, exact = hunt.examine(cell, genes[:, close], steps)
            if instance.is_approximate:
                # Arb can speak only for the hypotheses, and a tie is as much as float64 can show.
                met = (
                    clear & (state & truth.UNDEFINED == 0) & (margin > -screening.APPROXIMATE_TIE)
                )[close]
                decided = np.where(met & (decided == Status.UNDECIDED), Status.PASSED, decided)
            status[close] = decided
            # A few draws may have failed where the mean holds, and their margin is then no guide.
            own = np.where(margin > -screening.APPROXIMATE_TIE, np.fmax(margin, 0), np.nan)
            margin[close] = np.where(np.isnan(exact), own[close], exact)
        if (status >= Status.PASSED).any():
            self._met.add(cell.plan)
        if (doubted := failing & (status == Status.UNDECIDED)).any():
            hunt.doubt(cell, genes[:, doubted])
        for column in np.flatnonzero(status >= Status.PASSED) if instance.chances else ():
            self._count_events(cell, genes[:, [column]], steps)
        return status, margin

    def _is_confirmed(self, cell: Cell, genes: Array, steps: int) -> bool:
        return bool((self._hunt.examine(cell, genes[:, :2], steps)[0] >= Status.PASSED).any())

    def _count_events(self, cell: Cell, genes: Array, steps: int) -> None:
        exact, hunt, tally = Exact(128), self._hunt, self._tally
        with exact.active():
            scope = cell.scope(exact, genes, hunt.meter, steps)
            point = cell.point(scope)
            promises = [
                exact.floats(scope[pair[0]]).item()
                for pair in map(ordered, cell.instance.goals)
                if pair and pair[1].op == "probability"
            ]
        if point is not None:
            weighed = estimates.weigh(point, hunt.meter, steps)
            tally.successes += weighed.successes
            tally.draws += weighed.draws
            tally.promised += weighed.draws * min(max([0.0, *promises]), 1)
            if weighed.state == truth.FALSE:
                hunt.examine(cell, genes, steps)


def _batches(cell: Cell, seen: Screened, columns: Array) -> Iterator[Array]:
    """Points go together only if their loops are of a like length, since all take the longest."""
    lengths = np.maximum(seen.stop[columns], 0)
    for counter in cell.plan.counters:
        lengths = lengths + np.nan_to_num(
            abs(seen.scope[counter][columns % len(seen.scope[counter])])
        )
    classes = np.frexp(lengths + 1.0)[1]
    for kind in np.unique(classes):
        alike = columns[classes == kind]
        size = max(1, _BATCH_EFFORT // (max(cell.effort, 1) * 2 ** int(kind)))
        yield from np.split(alike, range(size, len(alike), size))
