"""Which points of a long run may meet in one instance.

A run of N steps has N² pairs of points, yet most proofs compare each iterate only with its
neighbours and with a minimiser. Steps are read from normal forms, so a run may be a recurrence or
a Python loop.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import cache

from verify.language.operators import ENTRYWISE
from verify.language.syntax.node import Node, walk
from verify.prove.core.terms import Terms
from verify.prove.instances.triggers import MOST_INSTANCES

# A run with no more steps than this goes straight to all pairs.
_LONG = 5


class Reach(IntEnum):
    NEIGHBOURS = 0  # and points off the run that the goal mentions, such as a minimiser
    ENDS = 1  # also the first and last points, and all that are off the run
    ALL = 2


class Locality:
    def __init__(self, terms: Terms, goal: Iterable[Node], reach: Reach) -> None:
        self.terms, self.reach = terms, reach
        self._in_goal = {variable for fact in goal for variable in fact.free}
        self.steps = cache(self._steps)

    def admits(self, values: Collection[Node]) -> bool:
        """Whether these values, among them the functions, hold no two points that are far apart."""
        if self.reach is Reach.ALL:
            return True
        steps = self.steps(tuple(value for value in values if value.inputs))
        own = [steps[point] for point in map(self.terms.canonical, values) if point in steps]
        return not own or max(own) - min(own) <= 1

    def has_hub(self) -> bool:
        """Whether some point of a long run meets all the others."""
        runs = ((self.steps((f,)), self.terms.points([f])) for f in self.terms.functions())
        return any(0 < len(steps) < len(points) for steps, points in runs)

    def latest_point(self, functions: Collection[Node], fact: Node) -> list[Node]:
        """Where along the run a fact about all points is itself set, if anywhere."""
        steps = {} if self.reach is Reach.ALL else self.steps(tuple(functions))
        nodes = (n for n in walk(fact) if set(n.free) <= set(fact.free)) if steps else ()
        own = (self.terms.canonical(node) for node in nodes if node in self.terms.all)
        return sorted((point for point in own if point in steps), key=steps.__getitem__)[-1:]

    def _steps(self, functions: tuple[Node, ...]) -> dict[Node, int]:
        """The step of each point at which these are evaluated. Those left out meet every point."""
        points = list(map(self.terms.canonical, self.terms.points(functions)))
        depths = self._depths(points)
        steps = {depth: step for step, depth in enumerate(sorted({depths[p] for p in points}))}
        if len(steps) <= _LONG:
            return {}
        # The points from which a later one is computed.
        on_the_run = set(walk(*(part for point in points for part in point.args)))

        def meets_all(point: Node) -> bool:
            is_early = steps[depths[point]] == 0
            if self.reach is Reach.ENDS:
                return is_early or point not in on_the_run
            return is_early and point not in on_the_run and self._in_goal.issuperset(point.free)

        return {point: steps[depths[point]] for point in points if not meets_all(point)}

    def _depths(self, points: list[Node]) -> dict[Node, int]:
        """How many evaluations are nested in each subterm. The term g[k] counts as k + 1."""
        depths: dict[Node, int] = {}
        for node in walk(*points):
            is_step = bool(node.shape) and node.op not in {*ENTRYWISE, "variable", "fill"}
            depths[node] = max(map(depths.__getitem__, node.args), default=0)
            if node.op == "at":
                depths[node] = 1 + int(self.terms.algebra.form(node.args[1]).constant_term)
            elif is_step or node.op in {"apply", "grad", "prox"}:
                depths[node] += 1
        return depths

    def pairs(self, function: Node) -> int:
        """How many ordered pairs of the function's points it admits."""
        count = len(self.terms.points([function]))
        sizes = Counter(() if self.reach is Reach.ALL else self.steps((function,)).values())
        near = sum(size * (sizes[at - 1] + size + sizes[at + 1]) for at, size in sizes.items())
        return count * (count - 1) - (sizes.total() ** 2 - near)


def localities(terms: Terms, goal: Collection[Node]) -> list[Locality]:
    """Ever wider ones, while they stay within `MOST_INSTANCES`. There is always one."""
    functions = [f for f in terms.functions() if len(terms.points([f])) > _LONG]
    by_size: dict[int, Locality] = {}
    for reach in Reach if functions else [Reach.ALL]:
        locality = Locality(terms, goal, reach)
        size = max(map(locality.pairs, functions), default=0)
        if size <= MOST_INSTANCES or not by_size:
            by_size[size] = locality
    return list(by_size.values())
