"""Making a witness small: fewer entries, moderate sizes, and then short rationals.

Every candidate is built by the plan, so its hypotheses survive, and is decided exactly.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

import numpy as np

from verify.language.operators import Sort
from verify.refute.approximate import judging
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.lenient import Lenient
from verify.refute.attacks.descent import NO_MARGIN, Descent
from verify.refute.certify.witness import Point
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import OutOfTimeError, OutOfWorkError
from verify.refute.examine.in_floats import Screened
from verify.refute.examine.state import Catch, SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.draws import draw
from verify.refute.sample.rationals import decade, simplest_near, to_digits

_WORK, _WORK_PER_CALL = 6e5, 800
_CHOICES, _ENTRIES_AT_ONCE, _PASSES = 48, 8, 4
_SMALL_ENOUGH, _MOST_CELLS, _ROUNDS = 4, 4, 16
_SMALL = [
    Fraction(text)
    for text in ("0", "1", "-1", "2", "1/2", "3", "4", "5", "1/4", "10", "1/10", "100", "1/100")
]


class _StillFailsError(Exception):
    pass


def shrink(search: SearchState, cells: Sequence[Cell]) -> None:
    catch = search.catch
    if catch is None or catch.cell is None or catch.violation.outcome == "rejected":
        return
    if catch.violation.outcome == "refuted" and not (
        _is_small(catch.point) and _size(catch.cell) <= min(map(_size, cells))
    ):
        with search.meter.allowance(_WORK):
            _moderate(search, cells, catch.cell, catch.point)
    with search.meter.allowance(_WORK):
        _round_all(search)
        for _ in range(_PASSES):
            before = search.catch
            _shorten(search)
            if search.catch is before:
                break
    _drop_unused_terms(search, search.catch or catch)


def _is_small(point: Point) -> bool:
    entries = [entry for value in point.values.values() for entry in value.flat]
    return all(max(abs(x.numerator), x.denominator) <= _SMALL_ENOUGH for x in entries)


def _size(cell: Cell) -> int:
    return cell.entries + sum(cell.sizes.values())


def _moderate(search: SearchState, cells: Sequence[Cell], found: Cell, point: Point) -> None:
    """Look again in smaller cells, and in the same one, for a clear failure at moderate values."""
    generator = search.generator(4)
    smaller = sorted((cell for cell in cells if _size(cell) < _size(found)), key=_size)
    given = Floats().array(found.genes_of(point))
    own = [cell for cell in smaller if cell.plan is found.plan]
    for cell in dict.fromkeys([*smaller[:1], *own[:2], found][-_MOST_CELLS:]):
        literal = cell.as_literal
        starts = literal.inherit(draw(literal, 8, generator, search.meter), found, given)

        starts[:, 1::2] *= -1

        def cost(seen: Screened, margin: Array, cell: Cell = literal) -> Array:
            values = cell.values(seen.scope, 3 * len(margin))[:, : len(margin)]
            untidy = np.where(values != 0, 1 + (values < 0) + abs(np.log(abs(values))), 0).sum(
                axis=0
            ) - np.log(-margin)
            return np.where(margin < 0, np.minimum(untidy - NO_MARGIN, -1), margin)

        descent = Descent(literal, starts, generator, search.meter, cost=cost)
        for _ in range(_ROUNDS):
            descent.step()
        if descent.values.min() < 0 and _accept(search, literal, descent.best[:, :1]):
            return


def _failing_point(search: SearchState, cell: Cell, genes: Array) -> Point | None:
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


def _accept(search: SearchState, cell: Cell, genes: Array) -> bool:
    point = _failing_point(search, cell, genes)
    return bool(point and search.offer(point, cell, _WORK, replacing=True).violation)


def _round_all(search: SearchState) -> None:
    """One step for all entries, as a long sequence would use up the budget entry by entry."""
    catch = search.catch
    if catch and catch.cell and catch.cell.entries > _ENTRIES_AT_ONCE:
        genes = catch.cell.genes_of(catch.point)
        for digits in (1, 2, 3, 5):
            rounded = entrywise(to_digits, 2)(genes, digits)
            if _accept(search, catch.cell.as_literal, rounded):
                return


def _shorten(search: SearchState) -> None:
    start = 0
    while (catch := search.catch) and catch.cell and not _is_small(catch.point):
        cell = catch.cell.as_literal
        genes = cell.genes_of(catch.point)
        drawn = [cell.rows[step.variable] for step in cell.plan.steps if step.value is None]
        rows = [row for span in drawn for row in range(span.start, span.stop)]
        block = rows[start : start + _ENTRIES_AT_ONCE]
        if not block:
            return
        _shorten_rows(search, cell, genes, block)
        start += _ENTRIES_AT_ONCE


def _shorten_rows(search: SearchState, cell: Cell, genes: Array, rows: list[int]) -> None:
    options = [_stand_ins(genes[row, 0]) for row in rows]
    found: list[Point] = []

    def fails(picks: tuple[int, ...]) -> bool:
        search.meter.spend(_WORK_PER_CALL)
        changed = genes.copy()
        changed[rows, 0] = [
            own[min(pick, len(own) - 1)] for own, pick in zip(options, picks, strict=True)
        ]
        candidate = _failing_point(search, cell, changed)
        edited = changed != genes
        # A stand-in that lands outside its bounds is moved, and is then no longer simple.
        if candidate is None or (cell.genes_of(candidate) != changed)[edited].any():
            return False
        found.append(candidate)
        return True

    with search.meter.allowance(_WORK / 2):
        _minimise([len(own) for own in options], fails)
    if len(found) > 1:
        search.offer(found[-1], cell, _WORK, replacing=True)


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


def _minimise(counts: list[int], fails: Callable[[tuple[int, ...]], bool]) -> None:
    """Have Hypothesis shrink the last pick of each list towards the first, while it still fails.

    It shrinks only examples that it has met itself, so the start is handed over as fuzzer input.
    """
    from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings, strategies
    from hypothesis.database import InMemoryExampleDatabase

    known: dict[tuple[int, ...], bool] = {}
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
    def attempt(choices: tuple[int, ...]) -> None:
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


def _drop_unused_terms(search: SearchState, catch: Catch) -> None:
    """Cut each given sequence to the shortest length found by bisection that still fails."""
    point = catch.point
    for variable, terms in catch.point.values.items():
        low, high = 0, len(terms) if variable.sort is Sort.SEQUENCE else 0
        while high - low > 1:
            middle = (low + high) // 2
            shorter = point._replace(values={**point.values, variable: terms[:middle]})
            if not search.offer(shorter, catch.cell, _WORK, replacing=True).violation:
                low = middle
            else:
                point, high = shorter, middle
