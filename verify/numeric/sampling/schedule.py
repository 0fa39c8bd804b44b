"""Which families, sizes and horizons are tried, and in what order: the simplest first."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from verify.language.claims import UserFamily
from verify.language.node import Node, walk
from verify.language.operators import Sort
from verify.language.statement import Statement
from verify.numeric.evaluation import truth
from verify.numeric.evaluation.arithmetic import Floats
from verify.numeric.evaluation.evaluator import new_scope
from verify.numeric.evaluation.work import Meter
from verify.numeric.families.catalogue import FAMILIES
from verify.numeric.judging import all_of
from verify.numeric.lowering.instance import Instance, abstract_variables
from verify.numeric.sampling.cells import Cell
from verify.numeric.sampling.plan import Plan

_MOST_INSTANCES, _MOST_TRIED = 12, 48
# Ranges of sizes, and how often each is drawn.
_SIZES, _SIZE_SHARES = ((1, 1), (2, 2), (3, 3), (4, 8), (9, 30), (31, 400)), (12, 22, 22, 24, 12, 8)
_HORIZONS = (4, 12, 64, 24, 2, 64)
# The most operations at one point, unless the hypotheses leave no smaller size.
_EFFORT, _EFFORT_IN_LOOPS = 20_000, 1_200


class Schedule:
    def __init__(self, statement: Statement, users: Sequence[UserFamily], meter: Meter) -> None:
        self._meter = meter
        # Parts of the statement that ruled out a choice of families.
        self.obstacles: list[Node] = []
        instances = list(itertools.islice(self._instances(statement, users), _MOST_INSTANCES))
        self.plans = [Plan(instance) for instance in instances]
        stated = any(hypothesis.source.op == "eq" for i in instances for hypothesis in i.hypotheses)
        if len(instances) == 1 and stated:
            self.plans.append(Plan(instances[0], variant=1))

    def cells(self, generator: np.random.Generator) -> Iterator[Cell]:
        """An endless stream, unless no sizes meet the hypotheses."""
        for turn in itertools.count():
            found = False
            for place, plan in enumerate(self.plans):
                stepwise = plan.counters or any(
                    v.sort is Sort.SEQUENCE for v in plan.instance.variables
                )
                horizon = _HORIZONS[turn and (turn + place) % len(_HORIZONS)] if stepwise else 0
                if (cell := self._sized(plan, turn, horizon, generator)) is not None:
                    found = True
                    yield cell
            if not found:
                return

    def _instances(self, statement: Statement, users: Sequence[UserFamily]) -> Iterator[Instance]:
        abstract = abstract_variables(statement)
        names = [
            [*(f.name for f in users if f.stands_for is v), *FAMILIES[str(v.domain)]]
            for v in abstract
        ]
        for picks in itertools.islice(_spread(list(map(len, names))), _MOST_TRIED):
            self._meter.spend(10_000)
            choice = {v: own[pick] for v, own, pick in zip(abstract, names, picks, strict=True)}
            instance = Instance(statement, choice, users)
            self.obstacles += instance.uncertified
            if not instance.uncertified:
                yield instance

    def _sized(
        self, plan: Plan, turn: int, horizon: int, generator: np.random.Generator
    ) -> Cell | None:
        dimensions, count = plan.instance.dimensions, 512
        mentioned = [n.data for n in walk(*plan.on_sizes) if n.op == "number" and n.data < 1e5]
        special = [max(int(value) + step, 1) for value in mentioned for step in (0, 1, 2, -1)]
        spans = np.array(_SIZES)[
            generator.choice(len(_SIZES), (len(dimensions), count), p=np.divide(_SIZE_SHARES, 100))
        ]
        sizes = generator.integers(spans[..., 0], spans[..., 1] + 1)
        if special:
            constrained = np.array([any(v in p.free for p in plan.on_sizes) for v in dimensions])
            forced = constrained[:, None] & (generator.random(sizes.shape) < 0.3)
            sizes = np.where(forced, generator.choice(special, sizes.shape), sizes)
        if turn < 2:
            sizes[:, 0] = turn + 1
        floats = Floats()
        with floats.active():
            scope = new_scope(floats, {}, self._meter, 0)
            scope.update(zip(dimensions, sizes.astype(float), strict=True))
            allowed = sizes[
                :, np.broadcast_to(all_of(scope, plan.on_sizes).may_be(truth.TRUE), count)
            ]
        if not allowed.shape[1]:
            return None
        smallest = allowed[:, np.argmin(allowed.sum(axis=0))]
        limit = _EFFORT_IN_LOOPS if plan.instance.has_loops else _EFFORT
        for column in (*allowed.T[: 8 * bool(turn)], smallest):
            cell = Cell(
                plan,
                dict(zip(dimensions, column.tolist(), strict=True)),
                horizon,
                not dimensions and turn % 4 == 3,
            )
            if cell.effort <= limit:
                break
        return cell


def _spread(counts: list[int]) -> Iterator[tuple[int, ...]]:
    """Combinations that meet every option of each kind early, and repeat none."""
    seen: dict[tuple[int, ...], None] = {}
    longest = max(counts, default=1)
    for turn in range(min(math.prod(counts), _MOST_TRIED) * 2):
        picks = tuple(
            (turn + place * (turn // longest)) % count for place, count in enumerate(counts)
        )
        if picks not in seen:
            seen[picks] = None
            yield picks
