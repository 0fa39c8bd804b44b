"""Choosing points that are worth a trial.

A trial of an iterative claim says little if its search stops at once, and nothing if it does not
stop at all. Points of neither kind are preferred. When admissible or telling points are rare, new
ones are bred from the best so far, and those that look set to stop soonest are given more steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from verify.numeric import judging, screening
from verify.numeric.evaluation import truth
from verify.numeric.evaluation.arithmetic import Array, Floats
from verify.numeric.evaluation.scope import Scope
from verify.numeric.evaluation.work import Meter
from verify.numeric.sampling import genes as genetics
from verify.numeric.sampling.cells import Cell
from verify.numeric.screening import Screened

_LONG_SEARCH, _MOST_LONG, _MOST_PARENTS, _GENERATIONS = 500, 12, 12, 4
_RARE, _BATCH_EFFORT = 0.1, 200_000
# A part that is only approximated errs far more than rounding does, and nothing can recheck it.
_NOISE = 1e-12


class Candidates(NamedTuple):
    genes: Array
    seen: Screened
    # Columns in order of preference.
    telling: Array
    trivial: Array


class Steering:
    def __init__(self, generator: Generator, meter: Meter) -> None:
        self._generator, self._meter = generator, meter
        self.has_met_hypotheses = False
        self._parents: list[tuple[Cell, Array]] = []

    def candidates(self, cell: Cell, wanted: int, patient: bool) -> Candidates:
        """With `patient`, a shortage is met by breeding and by longer searches."""
        count = max(
            min(max(wanted + wanted // 4, 48), _BATCH_EFFORT // max(cell.effort, 1)), wanted, 4
        )
        found = self.sort(cell, self._draw(cell, count))
        if not patient or len(found.telling) >= wanted:
            return found
        for _ in range(_GENERATIONS):
            if len(waiting := _waiting(cell, found.seen)):
                self._keep(cell, found.genes[:, waiting[:1]])
                bred = self._bred(cell, found.genes[:, waiting[:4]].repeat(count // 4 + 1, axis=1))
                found = self.sort(cell, np.c_[found.genes[:, waiting[:4]], bred])
        waiting = _waiting(cell, found.seen)[:_MOST_LONG]
        if len(found.telling) >= wanted or not len(waiting):
            return found
        return self.sort(cell, found.genes[:, np.r_[found.telling, waiting]], _LONG_SEARCH)

    def sort(self, cell: Cell, genes: Array, more_steps: int = 0) -> Candidates:
        seen = screening.screen(cell, genes, self._meter, True, steps=cell.steps + more_steps)
        trivial = (seen.stop == 0) & (seen.state != truth.FALSE) | _free_pass(cell, seen)
        self.has_met_hypotheses |= bool(seen.admissible.any())
        usable = seen.admissible & ~seen.exhausted
        # What float64 cannot judge comes last, as it is the likeliest to stay undecided.
        lost = (seen.state & truth.UNDEFINED != 0) & cell.instance.has_loops
        if cell.instance.is_approximate:
            usable &= (seen.state & truth.UNDEFINED == 0) & (seen.noise < _NOISE).all(axis=0)
        order = np.argsort(
            (seen.borderline | lost) * 1e9 + seen.stop * bool(more_steps), kind="stable"
        )
        telling = order[(usable & ~trivial)[order]]
        if len(telling) and (more_steps or len(telling) < _RARE * len(order)):
            self._keep(cell, genes[:, telling[:1]])
        return Candidates(genes, seen, telling, order[(usable & trivial)[order]])

    def _keep(self, cell: Cell, genes: Array) -> None:
        self._parents = [*self._parents, (cell, genes)][-_MOST_PARENTS:]

    def _draw(self, cell: Cell, count: int) -> Array:
        generator = self._generator
        genes = screening.draw(cell, count, generator, self._meter)
        genes = generator.permutation(genes, axis=1)
        if self._parents and cell.entries:
            for columns in np.array_split(np.arange(count // 2, count), 2):
                donor, given = self._parents[generator.integers(len(self._parents))]
                genes[:, columns] = self._bred(cell, cell.inherit(genes[:, columns], donor, given))
        return genes

    def _bred(self, cell: Cell, genes: Array) -> Array:
        fresh = genetics.draw(cell, genes.shape[1], self._generator)
        with np.errstate(all="ignore"):
            for _ in range(2):
                genes = genetics.mutate(cell, genes, fresh, self._generator)
        return genes


def _waiting(cell: Cell, seen: Screened) -> Array:
    """Admissible columns that ran out of steps, those that look set to stop soonest first."""
    columns = np.flatnonzero(seen.admissible & seen.exhausted & ~_free_pass(cell, seen))
    return columns[np.argsort(seen.outlook[columns], kind="stable")]


def _free_pass(cell: Cell, seen: Screened) -> Array:
    """Where the goals hold whatever their probabilities are."""
    events = [node for node in cell.instance.chances if node.op == "probability"]
    count, holds = len(seen.state), np.array([bool(events)])
    for value in (0.0, 1.0) if events else ():
        given = {node: x for node, x in seen.scope.items() if node.op == "variable"}
        scope = Scope(seen.scope.setting, given | dict.fromkeys(events, np.array([value])))
        with Floats().active():
            holds = holds & (judging.verdict(scope, cell.instance).state[:count] == truth.TRUE)
    return np.broadcast_to(holds, count)
