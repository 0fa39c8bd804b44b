"""A batch of points in float64. Nothing here decides anything: it says where to look."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from verify.language.syntax.node import Node
from verify.refute.approximate import judging
from verify.refute.approximate.floats import Floats
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Scope
from verify.refute.evaluate.work import Meter
from verify.refute.sample.cells import Cell

# What rounding may do to a margin: where a bound was constructed, and at the very least.
TOLERANCE, _LEAST_NOISE = 1e-9, 4e-16
# Where a part is only approximated: the most noise that is borne, and the margin of a tie.
_STEADY, APPROXIMATE_TIE = 1e-12, 1e-4
_COPIES = 3
# A descent would exploit the error of two draws, so a few outcomes are listed in full.
_DRAWS, _DRAWS_IN_LOOPS, _LISTED_IN_LOOPS = 32, 2, 8


class Screened(NamedTuple):
    """For each point of a batch. Only a careful look measures noise."""

    # The margin by which the hypotheses hold, negative where they do not; nan counts as -1.
    feasibility: Array
    # Whether a hypothesis that construction does not ensure is too close to call.
    borderline: Array
    state: Array
    # One row for each target, and how much of that may be rounding error.
    margins: Array
    noise: Array
    # The latest index at which a search stopped, or -1.
    stop: Array
    # `Setting.exhausted` at its most, and `Setting.room` at its least.
    outlook: Array
    room: Array
    scope: Scope

    @property
    def exhausted(self) -> Array:
        return self.outlook != 0

    @property
    def unfinished(self) -> Array:
        """Out of steps, with no other conclusion that clearly fails whatever more steps show."""
        return self.exhausted & ~((self.state == truth.FALSE) & (self.worst < -APPROXIMATE_TIE))

    @property
    def needed(self) -> Array:
        """A guess at the steps that an exhausted point needs to be decided."""
        return np.minimum(self.outlook, self.room)

    @property
    def admissible(self) -> Array:
        return self.feasibility >= 0

    @property
    def is_steady(self) -> Array:
        """Whether the margins are sound though a part of them errs far more than rounding does."""
        return (self.state & truth.UNDEFINED == 0) & (self.noise < _STEADY).all(axis=0)

    @property
    def worst(self) -> Array:
        """The least margin that rounding cannot explain; nan where there is none."""
        return np.fmin.reduce(self.margins + self.noise)


def screen(
    cell: Cell,
    genes: Array,
    meter: Meter,
    careful: bool = False,
    targets: Sequence[Node] | None = None,
    steps: int | None = None,
    absolute: bool = False,
    draws: int | None = None,
) -> Screened:
    """Margins are those of the `targets`, which are the goals unless given."""
    instance, count = cell.instance, genes.shape[1]
    copies = _COPIES if careful else 1
    floats = Floats(count, copies * count) if careful else Floats()

    def rows(array: Array) -> Array:
        return np.broadcast_to(array, copies * count).reshape(copies, count)

    with floats.active():
        steps, draws = steps or cell.steps, draws or draws_of(cell)
        scope = cell.scope(floats, np.tile(genes, copies), meter, steps, draws=draws)
        feasibility = rows(judging.leeway(scope, cell.plan.fallible, TOLERANCE))[0]
        unsolved, doubt = measured(
            judging.all_of(scope, cell.plan.unsolved).margin, count, absolute
        )
        borderline = (feasibility >= 0) & (abs(unsolved) <= doubt + (not careful) * TOLERANCE)
        scope.setting.absolute = absolute
        scope.setting.stops.clear()
        state = rows(judging.verdict(scope, instance).state)[0]
        pairs = [
            measured(scope[part].margin, count, absolute) for part in targets or instance.goals
        ]
    stop, outlook, room = (
        reduce(extreme, (rows(noted)[0] for noted in notes), np.full(count, none))
        for extreme, notes, none in (
            (np.maximum, scope.setting.stops, -1),
            (np.maximum, scope.setting.exhausted, 0.0),
            (np.minimum, scope.setting.room, np.inf),
        )
    )
    meter.spend(150)
    margins, noise = (np.array(column) for column in zip(*pairs, strict=True))
    return Screened(feasibility, borderline, state, margins, noise, stop, outlook, room, scope)


def measured(margin: Array, count: int, absolute: bool = False) -> tuple[Array, Array]:
    """The margins of so many points, and their noise as any disturbed copies of them show it."""
    each = np.broadcast_to(margin, max(margin.size, count)).reshape(-1, count)
    noise = abs(each[1:] - each[0]).max(axis=0, initial=0) + _LEAST_NOISE * (not absolute)
    return each[0], np.where(np.isnan(noise), np.inf, noise)


def draws_of(cell: Cell) -> int:
    """How many outcomes of a probability or a mean a screen looks at."""
    if not cell.instance.has_loops:
        return _DRAWS
    return cell.outcomes if 1 < cell.outcomes <= _LISTED_IN_LOOPS else _DRAWS_IN_LOOPS
