"""A lowered tree at one point, written out entry by entry in numbers and bound scalars. Trusted.

What is written has the value of the original wherever it is defined, and is defined only where
the original is. What has no rule here is refused.
"""

import math
from collections.abc import Iterable, Mapping
from functools import partial, reduce
from itertools import count

import numpy as np

from verify.enclosure import real
from verify.language.analysis.conditions import conditions
from verify.language.operators import ENTRYWISE, RELATIONS
from verify.language.operators.leaves import FALSE, ONE, TRUE, ZERO
from verify.language.operators.sequences import recurrence_parts
from verify.language.syntax.node import Node, make, number, variable, walk
from verify.language.syntax.record import Sort
from verify.refute.certify import entries
from verify.refute.certify.entries import UnwritableError
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.evaluate.ranges import has_endless_part, range_of, subscripts
from verify.refute.evaluate.scope import Scope
from verify.refute.lower.tidying import tidy

_MOST_CASES, _MOST_ENTRIES, _LONGEST_ROUND, _WORK_PER_ENTRY = 128, 64, 16, 40
_CERTAIN = {truth.TRUE: TRUE, truth.FALSE: FALSE}


class Writer:
    """Gives a node for a scalar or a proposition, and an array of them for anything larger."""

    def __init__(
        self,
        scope: Scope,
        formulas: Mapping[Node, Node],
        symbols: Mapping[Node, Array] | None = None,
        root: "Writer | None" = None,
    ) -> None:
        """`formulas` are for irrational variables, and `symbols` for those that have no value."""
        self._scope, self._formulas = scope, formulas
        self._symbols, self._root, self._serial = symbols or {}, root or self, count(1)
        self._done: dict[Node, Array] = {}

    def __call__(self, node: Node) -> Array:
        if node not in self._done:
            self._scope.setting.meter.spend(_WORK_PER_ENTRY * math.prod(self._scope.shape(node)))
            known = self._evaluated(node)
            self._done[node] = self._written(node) if known is None else known
        return self._done[node]

    def _is_closed(self, node: Node) -> bool:
        return self._symbols.keys().isdisjoint(node.free) and not has_endless_part(node)

    def _evaluated(self, node: Node) -> Array:
        if not self._is_closed(node):
            return None
        value = self._scope[node]
        return _CERTAIN.get(value.state.item()) if node.sort is Sort.TRUTH else _numbers(value)

    def _written(self, node: Node) -> Array:
        op, args = node.op, node.args
        if node in self._symbols:
            return self._symbols[node]
        if node in self._formulas:
            return self._root(self._formulas[node])
        if op in ENTRYWISE or op == "pi":
            return entries.each(op, *map(self, args)) if args else node
        if op in RELATIONS:
            return entries.relation(op, *map(self, args))
        if op in {"and", "or", "implies", "not"}:
            return entries.connected(op, self(args[0]), lambda: self(args[1]))
        if op in entries.RULES:
            return entries.RULES[op](*map(self, args))
        if op == "apply" and args[0].data == "inf":
            return entries.joined("max", entries.each("abs", self(args[1])))
        if op == "at":
            return self._term(*args)
        if op == "look_up":
            return self._anything(node)
        if op in {"sum", "product"}:
            return self._running(node)
        if op in {"forall", "exists"}:
            return self._quantified(node)
        if op == "property" and node.data == "converges" and args[0].op == "terms":
            return self._converges(args[0].args[0], args[0].args[1], args[1])
        raise UnwritableError(str(node))

    def _with_values(self, values: Mapping[Node, Array]) -> "Writer":
        symbols = {v: symbol for v, symbol in self._symbols.items() if v not in values}
        return Writer(self._scope.bind(values), self._formulas, symbols, self._root)

    def _at(self, index: Node, position: int) -> "Writer":
        return self._with_values({index: self._scope.arithmetic.constant(position)})

    def _with_symbols(self, symbols: Mapping[Node, Array]) -> "Writer":
        return Writer(self._scope, self._formulas, {**self._symbols, **symbols}, self._root)

    def _new(self, like: Node) -> Array:
        """Scalar variables for its entries. No two get one name, so none is ever captured."""
        shape = self._scope.shape(like)
        if like.sort is not Sort.VALUE or like.domain == "dimension":
            raise UnwritableError(str(like))
        letter = like.name[0] if like.name[0].isalpha() else "x"
        serials = (next(self._root._serial) for _ in _cases(like, math.prod(shape), _MOST_ENTRIES))
        names = [variable(f"{letter}_{serial}", str(like.domain)) for serial in serials]
        return np.array(names).reshape(shape)[()]

    def _anything(self, node: Node) -> Array:
        """For a value that no row of its table gives, free variables: they cover whatever it is."""
        moving = [v for v in node.free if v in self._symbols]
        is_defined = all(self(needed) is TRUE for needed, _ in conditions(node))
        if not is_defined or [v.domain for v in moving] not in ([], ["index"]):
            raise UnwritableError("a table away from its rows")
        step = self._symbols[moving[0]] if moving else ZERO
        names = self._new(variable("w", "real", *node.shape))
        return entrywise(lambda own: make("at", variable(own.name, "sequence"), step))(names)

    def _from(self, index: Node, start: int) -> tuple[Node, "Writer"]:
        """A new index, and a writer for which the old one is that far beyond the start."""
        further = self._new(index)
        return further, self._with_symbols({index: tidy(further + start)})

    def _settled(self, node: Node) -> int:
        """A position from which each given sequence of the node has reached its last term."""
        given = (v for v in node.free if v.sort is Sort.SEQUENCE and v not in self._symbols)
        return max((len(self._scope[v]) for v in given), default=0)

    def _beyond(self, node: Node) -> int:
        """A start for a tail, with room for a subscript such as t - 1."""
        return (settled := self._settled(node)) and settled + 2

    def _term(self, sequence: Node, index: Node) -> Array:
        place = self(index)
        if sequence.op == "variable":
            terms = self._scope[sequence]
            if place.op == "number" and place.data >= 0:
                return _numbers(terms[min(int(place.data), len(terms) - 1)])
            if _least(place) >= len(terms) - 1:
                return _numbers(terms[-1])
        if sequence.op != "state":
            raise UnwritableError(str(make("at", sequence, index)))
        cycle = self._cycle_of_run(sequence.args[0]) if self._is_closed(sequence) else None
        if cycle and len(cycle) == 1 and _least(place) >= cycle.start:
            return _numbers(self._scope[sequence.args[0]][cycle.start][sequence.data])
        states = self._run(sequence.args[0])[sequence.data]
        return entrywise(lambda state: make("at", state, place))(states)

    def _run(self, system: Node) -> list[Array]:
        """For each state of the recurrence, the sequences of its entries."""
        if system not in self._done:
            clock, states, starts, updates = recurrence_parts(system)
            symbols = {own: self._new(own) for own in (clock, *states)}
            inside = self._with_symbols(symbols)
            parts = [*symbols.values(), *map(self, starts), *map(inside, updates)]
            run, place = make("recurrence", *entries.flat(*parts)), count()
            named = entrywise(lambda _: make("state", run, data=next(place)))
            self._done[system] = [named(symbols[state]) for state in states]
        return self._done[system]  # type: ignore[no-any-return]

    def _running(self, node: Node) -> Array:
        index, body = node.args[0], node.args[3]
        low, high = map(self, node.args[1:3])
        op, empty = ("add", ZERO) if node.op == "sum" else ("mul", ONE)
        span, settled = range_of(index, TRUE, body), self._settled(body)
        if low.op == "number" and low.data >= 0 and (high.op == "number" or settled):
            # Beyond the cases that are listed, every term is the same.
            last = int(high.data if high.op == "number" else _least(high, -1))
            places = range(int(low.data), last + 1)
            terms = [self._at(index, places[k])(body) for k in _cases(node, len(places))]
            if high.op != "number":
                repeats = op == "add" and span.settles_after is not None and low.data <= last
                if not repeats or last < settled + (span.settles_after or 0) - 2:
                    raise UnwritableError(str(node))
                terms.append(entries.each("mul", tidy(high - last), terms[-1]))
            return reduce(
                partial(entries.each, op), terms, np.full(self._scope.shape(node), empty)[()]
            )
        own, inside = self._from(index, 0)
        return entrywise(lambda term: make(node.op, own, low, high, term))(inside(body))

    def _quantified(self, node: Node) -> Node:
        bound, guard, body = node.args
        join, within = (
            (entries.all_of, "implies") if node.op == "forall" else (entries.any_of, "and")
        )

        def bind(variables: Iterable[Node], inside: Writer) -> Node:
            allowed, result = inside(guard), inside(body)
            for own in variables:
                allowed, result = TRUE, make(node.op, own, allowed, result)
            return result  # type: ignore[no-any-return]

        if bound.domain != "index":
            own = self._new(bound)
            return bind(entries.flat(own)[::-1], self._with_symbols({bound: own}))
        listed, is_all = self._listed(node)
        parts = [self._at(bound, k)(make(within, guard, body)) for k in _cases(node, listed)]
        if not is_all:
            further, inside = self._from(bound, listed)
            parts.append(bind([further], inside))
        return join(parts)

    def _listed(self, node: Node) -> tuple[int, bool]:
        """How many values of a quantifier's index to list, and whether they settle it."""
        index, guard, body = node.args
        closing = range_of(index, guard, body).closing
        for position in range(_MOST_CASES) if closing else ():
            step = self._at(index, position)
            if any(step._evaluated(part) is FALSE for part in closing):
                return position + 1, True
        start = range_of(index, guard, TRUE).settles_after
        if start is not None and (cycle := self._cycle(index, body)):
            return max(cycle.start, start) + len(cycle), True
        return self._beyond(node), False

    def _converges(self, index: Node, value: Node, limit: Node) -> Node:
        """A periodic sequence tends to a limit only by staying there. Early terms do not matter."""
        if cycle := self._cycle(index, value):
            meets = (entries.relation("eq", self._at(index, k)(value), self(limit)) for k in cycle)
            return entries.all_of(meets)
        further, inside = self._from(index, self._beyond(value))
        pairs = zip(entries.flat(inside(value)), entries.flat(self(limit)), strict=True)
        return entries.all_of(
            make("property", make("terms", further, term), end, data="converges")
            if further in term.free
            else entries.relation("eq", term, end)
            for term, end in pairs
        )

    def _cycle(self, index: Node, body: Node) -> range | None:
        """Indices whose values of the body then repeat for ever, if that can be seen."""
        terms = subscripts(body, index)
        inner = {v for part in walk(body) for v in part.bound}
        if terms is None or not all(
            self._is_closed(s) and inner.isdisjoint(s.free) for s, _ in terms
        ):
            return None
        start, period = self._settled(body), 1
        for system in dict.fromkeys(s.args[0] for s, _ in terms if s.op == "state"):
            if (own := self._cycle_of_run(system)) is None:
                return None
            start, period = max(start, own.start), math.lcm(period, len(own))
        start += max((abs(offset) for _, offset in terms), default=0)
        return range(start, start + period)

    def _cycle_of_run(self, system: Node) -> range | None:
        """The states come round exactly, and each step of the round is the same at later times."""
        clock, states, _, updates = recurrence_parts(system)
        history, settled = self._scope[system], self._beyond(system)
        seen: dict[tuple[Node, ...], int] = {}
        for position in range(settled, settled + _LONGEST_ROUND):
            now = entries.flat(*map(_numbers, history[position]))
            if None in now:
                return None
            if cycle := range(seen.setdefault(now, position), position):
                break
        else:
            return None
        for position in cycle:
            step = self._with_values(dict(zip(states, history[position], strict=True)))
            _, later = step._from(clock, position)
            if entries.flat(*map(later, updates)) != entries.flat(
                *map(_numbers, history[position + 1])
            ):
                return None
        return cycle


def _cases(node: Node, wanted: int, most: int = _MOST_CASES) -> range:
    if wanted > most:
        raise UnwritableError(f"the {wanted} cases of {node}")
    return range(wanted)


def _numbers(value: Array) -> Array:
    """The entries of an exact value at the one point, or None unless all are rational."""
    fractions = entrywise(real.as_fraction)(value)[..., 0]
    return None if None in list(fractions.flat) else entrywise(number)(fractions)


def _least(place: Node, otherwise: float = -np.inf) -> float:
    """A number at or below a written subscript."""
    if place.op == "number" or place.domain == "index":
        return place.data if place.op == "number" else 0
    if place.op == "add" or (place.op == "sub" and place.args[1].op == "number"):
        left, right = map(_least, place.args)
        return max(left + right if place.op == "add" else left - right, otherwise)
    return otherwise
