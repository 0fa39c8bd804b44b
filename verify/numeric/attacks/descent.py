"""Descent on a margin, by an evolution strategy over genes.

Several chains run side by side in one batch. Each keeps its best child. Besides random changes it
tries to repeat its recent moves, and to get part of the way to a better but inadmissible child,
which is how it follows the edge of a hypothesis.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from verify.language.node import Node
from verify.numeric import screening
from verify.numeric.evaluation import truth
from verify.numeric.evaluation.arithmetic import Array
from verify.numeric.evaluation.ranges import conjuncts
from verify.numeric.evaluation.work import Meter
from verify.numeric.hunt import Hunt
from verify.numeric.sampling import genes as genetics
from verify.numeric.sampling.cells import Cell
from verify.numeric.screening import Screened

# From what was seen of a batch, and the margin that each point's chain follows: a cost.
Cost: TypeAlias = Callable[[Screened, Array], Array]

CHAINS, _CHILDREN, _REPEATS, _LOCAL = 6, 32, 2, 10
# Above the cost of any admissible point with a margin.
NO_MARGIN, _INADMISSIBLE = 1e4, 2e4
_FIRST_ROUNDS, _MEMORY = 4, 6


def targets_of(cell: Cell) -> list[Node]:
    """Each part of the goals has its own chains, since a tie in one would hide the others."""
    return [part for goal in cell.instance.goals for part in conjuncts(goal)] or list(
        cell.instance.goals
    )


class Descent:
    def __init__(
        self,
        cell: Cell,
        starts: Array,
        generator: Generator,
        meter: Meter,
        absolute: bool = False,
        cost: Cost = lambda _, margin: margin,
        targets: Sequence[Node] | None = None,
    ) -> None:
        self.cell, self._generator, self._meter = cell, generator, meter
        self._absolute, self._cost = absolute, cost
        self._targets = targets or targets_of(cell)
        self.genes = starts[:, np.arange(CHAINS) % starts.shape[1]]
        self.values = self._evaluate(self.genes, 1)[0]
        self._last, self._older, self._beyond = (self.genes.copy() for _ in range(3))
        self._fresh = genetics.draw(cell, CHAINS * _CHILDREN, generator)
        self._round = 0

    @property
    def best(self) -> Array:
        return self.genes[:, np.argsort(self.values, kind="stable")]

    def step(self) -> None:
        generator, chains = self._generator, np.arange(CHAINS)
        parents = self.genes.repeat(_CHILDREN, axis=1)
        self._fresh = np.roll(self._fresh, 1, axis=1)
        self._meter.spend(500 + parents.size * 0.1)
        with np.errstate(all="ignore"):
            children = genetics.mutate(self.cell, parents, self._fresh, generator)
            guided = children.reshape(-1, CHAINS, _CHILDREN)
            memories = ((self._last, -3), (self._older, -2), (self._beyond, 1))
            for place, (other, reach) in enumerate(memories):
                share = reach * generator.random((CHAINS, _REPEATS))
                moved = _towards(self.genes[..., None], other[..., None], share)
                guided[..., place * _REPEATS : (place + 1) * _REPEATS] = moved
            guided[..., -_LOCAL:] = self._nearby()
            children = guided.reshape(parents.shape)
        values, hopes = (x.reshape(CHAINS, _CHILDREN) for x in self._evaluate(children, _CHILDREN))
        best, tempting = values.argmin(axis=1), hopes.argmin(axis=1)
        blocked = hopes[chains, tempting] < np.minimum(values[chains, best], self.values)
        self._beyond[:, blocked] = guided[:, chains, tempting][:, blocked]
        better = values[chains, best] < self.values
        self._round += 1
        if self._round % _MEMORY == 0:
            self._older = self._last.copy()
        self._last[:, better] = self.genes[:, better]
        self.genes[:, better] = guided[:, chains, best][:, better]
        self.values = np.minimum(self.values, values[chains, best])

    def _nearby(self) -> Array:
        """Changes in every entry at once, of about the size that each chain last succeeded with."""
        size = np.maximum(abs(self.genes), abs(self._last))
        change = np.nan_to_num(abs(self.genes - self._last) / size).mean(axis=0)
        amount = np.clip(change, 1e-9, 0.5)[:, None] * np.exp(
            self._generator.normal(-0.3, 1, (CHAINS, _LOCAL))
        )
        noise = self._generator.standard_normal((*self.genes.shape, _LOCAL))
        return self.genes[..., None] * np.exp(amount * noise)

    def _evaluate(self, genes: Array, each: int) -> tuple[Array, Array]:
        """The cost of each point, and what it would be if the point were admissible."""
        seen = screening.screen(
            self.cell, genes, self._meter, True, self._targets, absolute=self._absolute
        )
        columns = np.arange(genes.shape[1])
        with np.errstate(all="ignore"):
            margin = (seen.margins + seen.noise)[columns // each % len(self._targets), columns]
            margin = np.arcsinh(margin) if self._absolute else margin
            margin = np.where(seen.state & truth.UNDEFINED, np.nan, margin)
            hope = np.nan_to_num(self._cost(seen, margin), nan=NO_MARGIN, posinf=NO_MARGIN)
        allowed = seen.admissible & ~seen.borderline
        return np.where(allowed, hope, _INADMISSIBLE - seen.feasibility), hope


def _towards(here: Array, there: Array, share: Array) -> Array:
    """Part of the way, or away for a negative share; by ratios where that is possible."""
    by_ratio = here * (there / here) ** share
    moved = np.where(here * there > 0, by_ratio, here + share * (there - here))
    return np.clip(np.where(here == there, here, moved), -1e150, 1e150)


def race(hunt: Hunt, descents: list[Descent], work: float, most_rounds: int) -> None:
    """Run the descents in turn, dropping the worse half whenever their rounds double."""
    running, rounds, done = descents, _FIRST_ROUNDS, 0
    stages = max(len(descents) - 1, 1).bit_length() + 1
    while running and done < most_rounds and work > 0:
        start = hunt.meter.spent
        for descent in running:
            limit = hunt.meter.spent + work / max(stages, 1) / len(running)
            for turn in range(rounds):
                descent.step()
                if descent.values.min() < 0 or (turn and hunt.meter.spent > limit):
                    break
            hunt.nominate(descent.cell, descent.genes[:, descent.values < 0])
            if hunt.settled:
                return
            # A violation that could not be certified is noise, and would trap its chain.
            descent.values[descent.values < 0] = NO_MARGIN
        running = sorted(running, key=lambda descent: descent.values.min())
        running = running[: max((len(running) + 1) // 2, 2)]
        work, stages = work - (hunt.meter.spent - start), stages - 1
        done, rounds = done + rounds, 2 * rounds
