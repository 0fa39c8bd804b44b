"""Integer counterexamples that are large and isolated, which draws and descents step over.

Consecutive integers are run through, and equations are solved for one integer at each of them.
Further out, an integer can only come close to a line or to a period at the convergents of a
continued fraction, so those are tried.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from verify.language.operators import INTEGER_DOMAINS
from verify.language.operators.leaves import PI
from verify.language.syntax.node import Node
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.multiprecision import multiprecision
from verify.refute.attacks.descent import Lead
from verify.refute.attacks.landmarks import landmarks_of
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.scope import Scope
from verify.refute.examine import in_floats
from verify.refute.examine.exactly import examine
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell, exact_genes
from verify.refute.sample.rationals import convergents

_COUNTED, _SOLVED, _BATCH, _NOMINEES = 1 << 20, 1 << 16, 1 << 14, 4
# A slope is measured at 2 ** _FAR_BITS, which is right to about as many bits, and so gives
# convergents of half that length.
_FAR_BITS, _SPARE_BITS, _FLOAT_BITS, _DIGITS, _EXACT_BITS = 256, 64, 48, 250, 640
_MULTIPLES, _MOST_CONSTANTS = (1, 2, 3, 4), 4
_WORK_TO_COUNT, _WORK_TO_SOLVE, _WORK_FAR_OUT = 1.5e5, 1e5, 3e5


def search_integers(search: SearchState, leads: Sequence[Lead]) -> None:
    """`leads` are as for `pinpoint`. Real variables keep the values of the best one."""
    usable = [lead for lead in leads if lead.cell.is_small and _integers(lead.cell)]
    usable = [lead for lead in usable if not lead.cell.literal]
    if not usable:
        return
    cell, genes = max(usable, key=lambda lead: len(_integers(lead.cell)))
    integers, base = _integers(cell), genes[:, :1]
    gaps = [landmark.expression for landmark in landmarks_of(cell.instance) if not landmark.signed]
    # An equation needs one integer to solve for, and another to run through.
    equations = [
        (gap, unknown)
        for gap in gaps
        if len(own := [v for v in integers if v in gap.free]) > 1
        for unknown in own[::-1]
    ]
    with search.meter.allowance(_WORK_TO_COUNT * search.scale):
        for batch in _consecutive(cell, base, integers, _COUNTED):
            if not search.settled:
                _examine_failures(search, cell, batch)
    with search.meter.allowance(_WORK_TO_SOLVE * search.scale):
        for gap, unknown in equations:
            if not search.settled:
                _solve_along(search, cell, base, gap, unknown)
    with search.meter.allowance(_WORK_FAR_OUT * search.scale):
        for batch in _at_convergents(search, cell, base, equations):
            examine(search, cell.as_literal, batch, until_settled=True, bits=_EXACT_BITS)
            if search.settled:
                return


def _integers(cell: Cell) -> list[Node]:
    """The integer variables that no equation has fixed."""
    free = (step.variable for step in cell.plan.steps if step.value is None)
    return [v for v in free if v.domain in INTEGER_DOMAINS and not cell.shapes[v]]


def _consecutive(cell: Cell, base: Array, integers: Sequence[Node], count: int) -> Iterator[Array]:
    """Batches of genes that fill a cube of about `count` points, starting at the bounds."""
    sides = (round(count ** (1 / len(integers))),) * len(integers)
    one_sided = {step.variable for step in cell.plan.steps if len(step.bounds) == 1}
    for start in range(0, total := math.prod(sides), _BATCH):
        places = np.unravel_index(np.arange(start, min(start + _BATCH, total)), sides)
        genes = base.repeat(len(places[0]), axis=1)
        for variable, place in zip(integers, places, strict=True):
            both_ways = (place + 1) // 2 * (2 * (place % 2) - 1)
            genes[cell.rows[variable]] = place if variable in one_sided else both_ways
        yield genes


def _examine_failures(search: SearchState, cell: Cell, genes: Array) -> None:
    seen = in_floats.screen(cell, genes, search.meter)
    failing = np.flatnonzero(seen.admissible & (seen.state != truth.TRUE))
    # The first are the least likely to be rounding errors, and so are the worst.
    worst = failing[np.argsort(seen.worst[failing], kind="stable")]
    chosen = np.unique(np.r_[failing[:_NOMINEES], worst[:_NOMINEES]])
    examine(search, cell, genes[:, chosen], until_settled=True)


def _solve_along(search: SearchState, cell: Cell, base: Array, gap: Node, unknown: Node) -> None:
    floats, others = Floats(), [v for v in _integers(cell) if v is not unknown]
    for genes in _consecutive(cell, base, others, _SOLVED):
        with floats.active():
            scope = cell.scope(floats, genes, search.meter, cell.steps)
            values = cell.values(scope, genes.shape[1])
            values[cell.rows[unknown]] = roots = _last_root(scope, gap, unknown, _FLOAT_BITS)
            solutions = values[:, scope.bind({unknown: roots})[gap] == 0]
        if solutions.size:
            _examine_failures(search, cell.as_literal, solutions)


def _last_root(scope: Scope, gap: Node, unknown: Node, bits: int) -> Array:
    """At each point, an integer below 2 ** bits at or just above the last change of sign."""
    arithmetic = scope.arithmetic

    def sign(value: Array) -> Array:
        return arithmetic.signs(scope.bind({unknown: value})[gap])

    high = arithmetic.constant(2**bits)
    beyond, low, searching = sign(high), -high, np.array([True])
    for rung in [*(2**power for power in range(bits - 4, -1, -4)), 0]:
        here = arithmetic.constant(rung)
        crossed = searching & (sign(here) != beyond)
        searching = searching & ~crossed
        low, high = np.where(crossed, here, low), np.where(searching, here, high)
    while (arithmetic.floats(high - low) > 1).any():
        middle = arithmetic.function("floor", (low + high) * arithmetic.constant(Fraction(1, 2)))
        above = sign(middle) == beyond
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return np.where(arithmetic.is_zero(scope.bind({unknown: low})[gap]), low, high)


def _at_convergents(
    search: SearchState, cell: Cell, base: Array, equations: Sequence[tuple[Node, Node]]
) -> Iterator[Array]:
    """Exact genes of the literal cell, a batch for each slope and multiple."""
    numbers = [abs(node.data) for node in cell.instance.nodes if node.op == "number"]
    constants = [int(number) for number in numbers if number.denominator == 1 and number]
    multiples = dict.fromkeys([*_MULTIPLES, *constants[:_MOST_CONSTANTS]])
    start = exact_genes(cell.float_values(base, search.meter))
    slopes = list(_slopes(search, cell.as_literal, start, equations))
    for multiple, (slope, driver, follower) in itertools.product(multiples, slopes):
        pairs = _best_approximations(slope)
        genes = start.repeat(2 * len(pairs), axis=1)
        for variable, part in ((follower, 0), (driver, 1)):
            if variable is not None:
                sizes = [Fraction(multiple * pair[part]) for pair in pairs]
                genes[cell.rows[variable]] = [side * size for size in sizes for side in (1, -1)]
        yield genes


def _slopes(
    search: SearchState, cell: Cell, start: Array, equations: Sequence[tuple[Node, Node]]
) -> Iterator[tuple[Fraction, Node, Node | None]]:
    """How fast something that matters when it is whole grows with an integer, far out.

    That is another integer, which follows an equation, or a count of periods.
    """
    arithmetic, far = multiprecision(_DIGITS), Fraction(2**_FAR_BITS)
    counts = [count for node in cell.instance.nodes for count in _periods(node)]
    for driver in _integers(cell):
        genes = start.copy()
        genes[cell.rows[driver]] = far
        with arithmetic.active():
            scope = cell.scope(arithmetic, genes, search.meter, cell.steps)
            reached: list[tuple[Array, Node | None]] = [
                (scope[count], None)
                for count in dict.fromkeys(counts)
                if driver in count.free and set(count.free) <= set(cell.rows) and not count.shape
            ]
            reached += [
                (_last_root(scope, gap, unknown, _FAR_BITS + _SPARE_BITS), unknown)
                for gap, unknown in equations
                if driver in gap.free and driver is not unknown
            ]
        for value, follower in reached:
            slope = (arithmetic.fractions(value).item() or 0) / far
            if 2**-_SPARE_BITS < abs(slope) < 2 ** (_SPARE_BITS - 1):
                yield slope, driver, follower


def _periods(node: Node) -> Iterator[Node]:
    """What is a whole number where the node jumps, vanishes or peaks."""
    if node.op in {"floor", "ceil"}:
        yield node.args[0]
    elif node.op in {"sin", "cos", "tan"}:
        yield 2 * node.args[0] / PI


def _best_approximations(slope: Fraction) -> list[tuple[int, int]]:
    """Numerators and denominators of the convergents, and of the last one's other neighbour.

    A rational slope ends the list, and its two neighbours miss the line by one on either side.
    """
    short = itertools.takewhile(
        lambda x: x.denominator < 2 ** (_FAR_BITS // 2), convergents(abs(slope))
    )
    pairs = [(0, 1), *((x.numerator, x.denominator) for x in short)]
    pairs.append((pairs[-1][0] - pairs[-2][0], pairs[-1][1] - pairs[-2][1]))
    return [(top if slope > 0 else -top, bottom) for top, bottom in pairs]
