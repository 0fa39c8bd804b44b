"""Choosing points that are worth a trial.

A trial says little if it could not have failed, and nothing if its loops do not finish. Points of
neither kind are telling, and are preferred. When admissible or telling points are rare, new ones
are bred from the best so far, and those that look set to stop soonest are given more steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.examine import in_floats
from verify.refute.examine.decoys import Assessment
from verify.refute.examine.in_floats import Screened
from verify.refute.sample.cells import Cell
from verify.refute.sample.draws import draw, draw_freely
from verify.refute.sample.mutation import mutate

_LONG_SEARCH, _MOST_LONG, _MOST_PARENTS, _GENERATIONS = 500, 12, 12, 4
_RARE, _BATCH_EFFORT = 0.1, 200_000


class Candidates(NamedTuple):
    genes: Array
    seen: Screened
    # As `Assessment` gives them.
    reasons: Array
    # Columns in order of preference.
    telling: Array
    trivial: Array
    # Those that ran out of steps: the informative ones first, and then by when they may stop.
    waiting: Array
    # How many of the telling and the trivial ones float64 could judge.
    finished: int


class Steering:
    def __init__(self, generator: Generator, meter: Meter) -> None:
        self._generator, self._meter = generator, meter
        self.has_met_hypotheses = False
        self._parents: list[tuple[Cell, Array]] = []
        self._spread = 1.0

    def candidates(self, cell: Cell, wanted: int, patient: bool) -> Candidates:
        """With `patient`, too few that finish are made up by breeding and by longer searches."""
        count = max(
            min(max(wanted + wanted // 4, 48), _BATCH_EFFORT // max(cell.effort, 1)), wanted, 4
        )
        found = self.sort(cell, self._draw(cell, count))
        if not patient or found.finished >= wanted:
            return found
        for _ in range(_GENERATIONS):
            if len(waiting := found.waiting):
                self._keep(cell, found.genes[:, waiting[:1]])
                bred = self._bred(cell, found.genes[:, waiting[:4]].repeat(count // 4 + 1, axis=1))
                found = self.sort(cell, np.c_[found.genes[:, waiting[:4]], bred])
        return self._awaited(cell, found, wanted)

    def near(self, cell: Cell, parents: Array, wanted: int, more_steps: int) -> Candidates:
        """Points round these. Half are only scaled a little, and less whenever too few will do."""
        generator, count = self._generator, max(4 * wanted, 16)
        genes = parents[:, generator.integers(parents.shape[1], size=count)]
        spread = self._spread * 10 ** generator.uniform(-2, 0, count)
        genes = genes * np.exp(generator.normal(0, spread, genes.shape))
        genes[:, ::2] = self._bred(cell, genes[:, ::2])
        found = self._awaited(cell, self.sort(cell, genes, more_steps), wanted)
        self._spread /= 10 if 2 * len(found.telling) < wanted else 1
        return found

    def _awaited(self, cell: Cell, found: Candidates, wanted: int) -> Candidates:
        waiting = found.waiting[:_MOST_LONG]
        if min(len(found.telling), found.finished) >= wanted or not len(waiting):
            return found
        return self.sort(
            cell,
            found.genes[:, np.r_[found.telling, found.trivial[:wanted], waiting]],
            _LONG_SEARCH,
        )

    def sort(self, cell: Cell, genes: Array, more_steps: int = 0) -> Candidates:
        seen = in_floats.screen(cell, genes, self._meter, True, steps=cell.steps + more_steps)
        assessed = Assessment(cell.instance.goals, seen)
        trivial = assessed.trivial
        self.has_met_hypotheses |= bool(seen.admissible.any())
        usable = seen.admissible & ~seen.exhausted
        # What float64 cannot judge comes last, as it is the likeliest to stay undecided.
        lost = (seen.state & truth.UNDEFINED != 0) & cell.instance.has_loops
        if cell.instance.is_approximate:
            usable &= seen.is_steady
        order = np.argsort(
            (seen.borderline | lost) * 1e9 + seen.stop * bool(more_steps), kind="stable"
        )
        telling = order[(usable & ~trivial)[order]]
        others = order[(usable & trivial)[order]]
        best = telling if (~lost[telling]).any() else others
        best = best[~lost[best]]
        if len(best) and (more_steps or len(best) < _RARE * len(order)):
            self._keep(cell, genes[:, best[:1]])
        waiting = np.flatnonzero(seen.admissible & seen.exhausted)
        waiting = waiting[np.lexsort((seen.needed[waiting], trivial[waiting]))]
        finished = int(np.sum(usable & ~lost))
        return Candidates(genes, seen, assessed.reasons, telling, others, waiting, finished)

    def _keep(self, cell: Cell, genes: Array) -> None:
        self._parents = [*self._parents, (cell, genes)][-_MOST_PARENTS:]

    def _draw(self, cell: Cell, count: int) -> Array:
        generator = self._generator
        genes = draw(cell, count, generator, self._meter)
        genes = generator.permutation(genes, axis=1)
        if self._parents and cell.entries:
            for columns in np.array_split(np.arange(count // 2, count), 2):
                donor, given = self._parents[generator.integers(len(self._parents))]
                genes[:, columns] = self._bred(cell, cell.inherit(genes[:, columns], donor, given))
        return genes

    def _bred(self, cell: Cell, genes: Array) -> Array:
        fresh = draw_freely(cell, genes.shape[1], self._generator)
        with np.errstate(all="ignore"):
            for _ in range(2):
                genes = mutate(cell, genes, fresh, self._generator)
        return genes
