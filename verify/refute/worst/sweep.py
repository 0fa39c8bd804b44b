"""Choosing the constants, the horizons and the cycles at which a claim's programme is solved."""

import itertools
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from verify.enclosure import real
from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS
from verify.language.statement import Statement
from verify.language.syntax.node import walk
from verify.refute.evaluate.work import Meter
from verify.refute.families.tables import TABLES
from verify.refute.lower.instance import DOMAINS, Instance, abstract_variables
from verify.refute.worst.forms import UnsupportedError
from verify.refute.worst.frames import Cycle
from verify.refute.worst.programme import Programme, Worst
from verify.refute.worst.ratios import worst_ratio
from verify.refute.worst.reading import admitting, definitions, failures, is_constant
from verify.refute.worst.running import Constant
from verify.refute.worst.writing import family_of

Constants: TypeAlias = Mapping[Constant, Fraction]

SHORT, _LONG, _LONGEST_NAMED = (3, 4, 6, 9, 14, 20), (32, 56, 100), 128
_ROUND_A_CYCLE, _LONGEST_PERIOD, _PERIODS = (128, 1024), 8, 4
_WAYS_IN: list[tuple[int, Literal["exact", "attracting"]]] = [
    (0, "exact"),
    (8, "exact"),
    (4, "attracting"),
    (12, "attracting"),
]
_SIMPLE = [Fraction(text) for text in ["1", "1/10", "1/2", "2", "1/100", "10", "1/4", "100", "0"]]
_STRIDES = [Fraction(text) for text in ["4", "3/2", "9/8", "33/32", "129/128"]]
_MOST_TRIED, _STARTS, _MOST_MOVES, _MOST_CASES, _BITS, _GAP = 3000, 5, 60, 4, 256, 1e-2
_FAR, _HALVINGS = Fraction(4096), 42
_WORK_TO_CLIMB, _WORK_FOR_CYCLES, _ROUGH = 1.5e6, 3e6, 0.3


def tabulated(statement: Statement) -> Instance | None:
    """The statement with a table for each abstract variable, if each can have one."""
    abstract = abstract_variables(statement)
    plain = (v for v in statement.variables if v not in abstract)
    if not all(v.domain in DOMAINS and len(v.shape) < 2 for v in plain):
        return None
    if not abstract or not all(v.domain in TABLES and v.args for v in abstract):
        return None
    return Instance(statement, {variable: family_of(variable) for variable in abstract})


class Sweep:
    def __init__(self, instance: Instance, meter: Meter, fixed: Constants | None = None) -> None:
        self._instance, self._meter, self._fixed = instance, meter, dict(fixed or {})
        self._defined = definitions(instance)
        own = [*instance.statement.variables, *instance.drawn]
        own = [v for v in own if is_constant(v) and v not in {*self._defined, *self._fixed}]
        self._counters = [v for v in own if v.domain in INTEGER_DOMAINS - {"dimension"}]
        self._reals = [v for v in own if v.domain not in INTEGER_DOMAINS]
        self._nodes = list(walk(*instance.conclusions, *instance.stated))

    def horizon_of(self, constants: Constants) -> Fraction:
        return max((constants.get(own, Fraction(1)) for own in self._counters), default=Fraction(0))

    def failures(self, only_short: bool = False) -> Iterator[Worst]:
        """The smallest first."""
        leader, ratios = None, None
        for horizon in self._horizons():
            if leader is not None and horizon > SHORT[-1] and horizon not in self._named:
                if only_short:
                    continue
                ratios = ratios or [self._ratios(leader.constants, n) for n in SHORT[-2:]]
                reached = self.horizon_of(leader.constants)
                if not _may_fail(ratios, horizon, len(leader.solution.gram) > 1.5 * reached):
                    continue
            if leader is None or horizon == 2:
                leader = self.best_at(horizon) or leader
            else:
                counted = self._counted(leader.constants, horizon)
                leader = self.at(counted, gap=_ROUGH) or self.best_at(horizon, starts=1) or leader
            if leader is not None and leader.fails:
                yield leader
            if horizon == SHORT[-1] and leader is not None and not only_short:
                yield from self._within(_WORK_FOR_CYCLES, self._cycles())
        if not (self._counters or only_short):
            yield from self._within(_WORK_FOR_CYCLES, self._cycles())

    def _within(self, work: float, found: Iterator[Worst]) -> Iterator[Worst]:
        """What the caller spends between the items does not count."""
        while work > 0:
            worst, before = None, self._meter.spent
            with self._meter.allowance(work):
                worst = next(found, None)
            if worst is None:
                return
            work -= self._meter.spent - before
            yield worst

    def _ratios(self, constants: Constants, horizon: int) -> list[float]:
        found = self.programmes(self._counted(constants, horizon))
        return [worst_ratio(programme.failure, self._meter) for programme in found]

    def _counted(self, constants: Constants, horizon: int) -> Constants:
        return {k: Fraction(horizon) if k in self._counters else v for k, v in constants.items()}

    @cached_property
    def _named(self) -> set[int]:
        """The horizons that a condition on the counters names, such as n >= 20."""
        about = (n for n in self._nodes if n.op in {"lt", "le", "gt", "ge", "eq"})
        limits = (n for n in about if n.free and set(n.free) <= set(self._counters))
        named = (s.data + k for n in limits for s in n.args if s.op == "number" for k in (0, 1))
        return {int(number) for number in named if 2 < number <= _LONGEST_NAMED}

    def _horizons(self) -> list[int]:
        return [1, 2, 0, *sorted({*SHORT, *_LONG, *self._named})] if self._counters else [0]

    def _cycles(self) -> Iterator[Worst]:
        has_limit = any(node.data == "converges" for node in self._nodes)
        if not (self._counters or has_limit) or all(n.op != "recurrence" for n in self._nodes):
            return
        # A limit is denied only of a run that repeats exactly.
        ways = [way for way in _WAYS_IN if way[1] == "exact" or not has_limit]
        for start in itertools.islice(self._starts(_ROUND_A_CYCLE[0]), _STARTS):
            cycles = (Cycle(0, period, "free") for period in range(1, _LONGEST_PERIOD + 1))
            found = itertools.takewhile(bool, (self.at(start, one, _ROUGH) for one in cycles))
            periods = [k for k, one in enumerate(found, start=1) if one and one.fails][:_PERIODS]
            for (lead, kind), period in itertools.product(ways, periods):
                for horizon in _ROUND_A_CYCLE[: 1 if has_limit else None]:
                    worst = self.at(self._counted(start, horizon), Cycle(lead, period, kind))
                    if worst is not None and worst.fails:
                        yield worst

    def programmes(self, constants: Constants, cycle: Cycle | None = None) -> Iterator[Programme]:
        try:
            with real.precision(_BITS):
                run = admitting(self._instance, {**constants, **self._fixed}, self._meter, cycle)
                found = failures(self._instance, run) if run else []
                pairs = sum(len(o.samples) ** 2 for o in run.oracles.values()) if run else 0
            for failure in found[: _MOST_CASES if pairs > 50 else None]:
                self._meter.spend(2000 + pairs * len(failure.run.vectors.units) / 15)
                with real.precision(_BITS):
                    programme = Programme(failure)
                yield programme
        except (UnsupportedError, StatementError, OverflowError):
            return

    def at(
        self, constants: Constants, cycle: Cycle | None = None, gap: float = _GAP
    ) -> Worst | None:
        """The worst of the ways to fail, or the first that does. A fine gap makes it sharp."""
        best = None
        for programme in self.programmes(constants, cycle):
            found = Worst(programme, programme.solve(self._meter, gap, sharp=gap < _GAP))
            best = found if best is None or found.solution.level > best.solution.level else best
            if best.fails:
                break
        return best

    def _admits(self, constants: Constants) -> bool:
        try:
            with real.precision(_BITS):
                given = {**constants, **self._fixed}
                return admitting(self._instance, given, self._meter, None) is not None
        except (UnsupportedError, StatementError, OverflowError):
            return False

    def _starts(self, horizon: int) -> Iterator[Constants]:
        """Simple constants that meet their hypotheses, the simplest first."""
        counts = sorted({horizon, max(horizon - 1, 0), 0}, reverse=True)
        options = [_SIMPLE[: -1 if v.domain == "positive" else None] for v in self._reals]
        options += [
            [Fraction(n) for n in counts[: 3 if k else 1]] for k in range(len(self._counters))
        ]
        ranks = (r for total in range(24) for r in _ranks(total, list(map(len, options))))
        for rank in itertools.islice(ranks, _MOST_TRIED):
            values = (own[place] for own, place in zip(options, rank, strict=True))
            constants: Constants = dict(zip([*self._reals, *self._counters], values, strict=True))
            if self._admits(constants):
                yield constants

    def best_at(self, horizon: int, starts: int = _STARTS) -> Worst | None:
        """Try simple constants, and then move them one at a time while the claim gets worse."""
        best = first = None
        for start in itertools.islice(self._starts(horizon), starts):
            found = self.at(start)
            first = first or found
            best = found if _is_worse(found, best) else best
            if best is not None and best.fails:
                return best
        if best is None or first is None or starts == 1:
            return best
        for end in self._ends(first):
            found = self.at(end)
            best = found if found is not None and _is_worse(found, best) else best
            if best.fails:
                return best
        budget, moves = self._meter.spent + _WORK_TO_CLIMB, _MOST_MOVES
        for stride in _STRIDES:
            improved = True
            while improved:
                improved = False
                for key, factor in itertools.product(self._movable(best), (stride, 1 / stride)):
                    if best.fails or not moves or self._meter.spent > budget:
                        return best
                    if (moved := self._towards(best.constants, key, factor)) is not None:
                        found, moves = self.at(moved), moves - 1
                        if found is not None and _is_worse(found, best):
                            best, improved = found, True
        return best

    def _movable(self, worst: Worst) -> list[Constant]:
        return [k for k in worst.constants if k not in self._counters and k not in self._fixed]

    def _ends(self, worst: Worst) -> Iterator[Constants]:
        """With one constant at an end of its range, where a bound is often tight."""
        for key, factor in itertools.product(self._movable(worst), (_FAR, 1 / _FAR)):
            far = {**worst.constants, key: worst.constants[key] * factor}
            if not self._admits(far) and (end := self._towards(worst.constants, key, factor)):
                yield end

    def _towards(self, constants: Constants, key: Constant, factor: Fraction) -> Constants | None:
        """With one constant scaled, or taken to the end of its range if that comes first."""
        inside, outside = constants[key], _simplest(constants[key] * factor, Fraction(1, 500))
        if self._admits({**constants, key: outside}):
            return None if inside == outside else {**constants, key: outside}
        for _ in range(_HALVINGS):
            middle = (inside + outside) / 2
            is_inside = self._admits({**constants, key: middle})
            inside, outside = (middle, outside) if is_inside else (inside, middle)
        # Short of an end that is left out, as in μ < L, the programme is still well posed.
        simple = _simplest(inside, Fraction(1, 10**8))
        back = Fraction(1, 32 if simple.denominator < 10**3 else 10**7)
        ends = simple, _simplest(inside + (constants[key] - inside) * back, back / 100)
        end = next((x for x in ends if self._admits({**constants, key: x})), constants[key])
        return {**constants, key: end} if abs(end - constants[key]) > abs(end) / 10**8 else None


def _may_fail(ratios: list[list[float]], horizon: int, is_costly: bool) -> bool:
    """Whether twice the trend of the last short horizons reaches a failure by this one.

    At the longest it need only come near, unless the run asks several questions at each step.
    """
    if not ratios[0] or len(ratios[0]) != len(ratios[1]):
        return True
    steps = 2 * math.log(horizon / SHORT[-1]) / math.log(SHORT[-1] / SHORT[-2])
    level = 0.9 if horizon == _LONG[-1] and not is_costly else 1.001
    return not all(
        after > 0 < before
        and math.log(after) + steps * max(math.log(after / before), 0) < math.log(level)
        for before, after in zip(*ratios, strict=True)
    )


def _is_worse(found: Worst | None, best: Worst | None) -> bool:
    if found is None or best is None:
        return found is not None
    level = best.solution.level
    return found.solution.level > (
        level + 3 * _GAP * abs(level) + 1e-9 if level > -math.inf else level
    )


def _simplest(value: Fraction, tolerance: Fraction) -> Fraction:
    near = (value.limit_denominator(2**bits) for bits in itertools.count())
    return next(one for one in near if abs(one - value) <= tolerance * abs(value))


def _ranks(total: int, lengths: list[int]) -> Iterator[tuple[int, ...]]:
    """Places in lists of these lengths that add up to the total."""
    if not lengths:
        yield from [()] * (total == 0)
        return
    for first in range(min(total + 1, lengths[0])):
        yield from ((first, *rest) for rest in _ranks(total - first, lengths[1:]))
