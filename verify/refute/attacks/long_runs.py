"""Following a few points for thousands of steps, to the end of their range."""

from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context

import numpy as np

from verify.language.syntax.node import walk
from verify.refute.approximate import judging
from verify.refute.approximate.multiprecision import multiprecision
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.examine import in_floats
from verify.refute.examine.exactly import press
from verify.refute.examine.in_floats import Screened
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.limits import MOST_STEPS

_WORK = 1.5e7
# A value that is missing within so few steps has more likely met a pole than grown too large.
_SOUND_STEPS = 2
_DIVERGES = "the conclusion seems to fail where the iterates blow up too fast to be certified"


def searches(cell: Cell) -> bool:
    """Whether a goal says that some iterate will do."""
    found = (node for node in walk(*cell.instance.goals) if node.op == "exists")
    return any(part.op == "recurrence" for part in walk(*found))


def is_lost(cell: Cell, seen: Screened) -> Array:
    """Where such a search had no value in float64 before it had found one."""
    searching = searches(cell) and not cell.instance.is_approximate
    return (seen.state == truth.UNKNOWN) & ~seen.exhausted & searching


def follow(search: SearchState, cell: Cell, genes: Array, first_steps: int) -> None:
    """Finish the shortest of the runs that outlast `first_steps`, and certify one that fails."""
    seen = in_floats.screen(cell, genes, search.meter, steps=first_steps)
    room = np.where(is_lost(cell, seen), first_steps, seen.room)
    room = np.where(seen.admissible, room, np.inf)
    if room.min() > MOST_STEPS:
        return
    chosen = room <= min(1.5 * room.min(), MOST_STEPS)
    genes, steps = genes[:, chosen], int(1.1 * room[chosen].max()) + first_steps
    failing = lost = genes[:, :0]
    with search.meter.allowance(_WORK):
        seen = in_floats.screen(cell, genes, search.meter, careful=True, steps=steps)
        failing = genes[:, (seen.state == truth.FALSE) & (seen.worst < 0) & ~seen.borderline]
        began = in_floats.screen(cell, genes, search.meter, steps=_SOUND_STEPS).exhausted
        lost = genes[:, is_lost(cell, seen) & began]
    if failing.size:
        press(search, cell, failing[:, :1], steps)
    elif lost.size:
        _follow_overflow(search, cell, lost[:, :1], steps)


def _follow_overflow(search: SearchState, cell: Cell, genes: Array, steps: int) -> None:
    """mpmath goes far beyond float64, and only a tower of exponentials outgrows it."""
    arithmetic, state = multiprecision(search.options.digits), None
    with search.meter.allowance(_WORK), arithmetic.active():
        scope = cell.scope(arithmetic, genes, search.meter, steps, draws=1)
        state = judging.verdict(scope, cell.instance).state.item()
    if state == truth.FALSE:
        press(search, cell, genes, steps)
    elif state == truth.UNKNOWN and not np.any(scope.setting.exhausted):
        search.doubt(cell, genes, _DIVERGES)


def shortened(search: SearchState, cell: Cell, values: Array) -> Array:
    """A literal cell's genes to two digits, rounded inwards where a bound would move them."""
    short = _rounded(values, np.zeros(values.shape))
    for _ in cell.plan.steps:
        moved = cell.float_values(short, search.meter)
        short = _rounded(moved, np.sign(moved - short))
    return short


@np.vectorize
def _rounded(value: float, direction: float) -> float:
    way = ROUND_CEILING if direction > 0 else ROUND_FLOOR if direction < 0 else ROUND_HALF_EVEN
    return float(Context(prec=2, rounding=way).create_decimal(value))
