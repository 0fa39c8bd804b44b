"""Running a claim's method on unknown vectors, with numbers for its constants."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import count, repeat
from typing import Any, TypeAlias

from verify.enclosure import real
from verify.enclosure.real import Real
from verify.language.analysis.conditions import expand
from verify.language.analysis.definitions import unfold
from verify.language.analysis.gradient import gradient
from verify.language.operators.leaves import TRUE
from verify.language.operators.leaves import ZERO as ZERO_NODE
from verify.language.operators.sequences import recurrence_parts
from verify.language.syntax.node import Node, conjuncts, fresh, variable
from verify.refute.evaluate.elementary import FUNCTIONS
from verify.refute.evaluate.work import Meter
from verify.refute.worst.forms import (
    ONE,
    Form,
    Unknowns,
    UnsupportedError,
    Vector,
    added,
    product,
    scaled,
)
from verify.refute.worst.frames import Cycle, Frame, is_true, whole
from verify.refute.worst.oracles import Kind, Oracle, Sample
from verify.refute.worst.quantities import Number, Numbers, checked, extreme

# A scalar variable, a term of a scalar sequence, a set's diameter, or the level of a pin.
Constant: TypeAlias = Node | tuple[Node, int] | int
_MOST_VECTORS, _WORK_PER_NODE, _SETTLING = 420, 12, 80
_ARITHMETIC = {"add", "sub", "neg", "mul", "div", "pow", "min", "max"}


class Run:
    """A scalar's value is a `Number`, and a vector's a `Vector`."""

    def __init__(
        self, constants: Mapping[Constant, Fraction], meter: Meter, cycle: Cycle | None = None
    ) -> None:
        self._given, self.meter, self.cycle = constants, meter, cycle
        # The constants that were read. One that is not given is 1.
        self.constants: dict[Constant, Fraction] = {}
        self.vectors, self.values, self.numbers = Unknowns(), Unknowns(), Numbers(self.constant)
        self.oracles: dict[Node, Oracle] = {}
        self.terms: dict[tuple[Node, int], Vector] = {}
        # The latest step that has been read, and the one from which given sequences stay put.
        self.latest, self.tail = 0, math.inf
        # In a step of an attracting cycle, what names each question that the step asks.
        self.questions: Iterator[object] | None = None
        self.frame = Frame(self.value, self.numbers, cycle)

    def constant(self, key: Constant) -> Real:
        return real.rational(self.constants.setdefault(key, self._given.get(key, Fraction(1))))

    def oracle(self, owner: Node) -> Oracle:
        if owner.op != "variable" or owner.domain == "norm" or len(owner.inputs[0]) != 1:
            raise UnsupportedError(f"{owner} has no table")
        if owner not in self.oracles:
            self.oracles[owner] = Oracle(owner, self.vectors, self.values)
        return self.oracles[owner]

    def _ask(self, owner: Node, point: Vector, kind: Kind) -> Sample:
        if self.questions is None:
            return self.oracle(owner).ask(point, kind)
        return self.oracle(owner).ask_again(point, kind, next(self.questions))

    def value(self, node: Node, frame: Frame) -> Any:
        self.meter.spend(_WORK_PER_NODE)
        if len(node.shape) > 1 or len(self.vectors.units) > _MOST_VECTORS:
            raise UnsupportedError("it has a matrix, or too many vectors")
        op, args = node.op, node.args
        if op == "diameter":
            self.oracle(args[0]).limit(reach=(width := self.constant((args[0], 0))))
            return Form(width)
        if (meaning := unfold(node)) is not None:
            return frame[meaning]
        match op:
            case "number":
                return Form(real.rational(node.data))
            case "pi":
                return Form(real.ball(real.pi()))
            case "variable" if node.domain != "dimension":
                return self.vectors.new() if node.shape else Form(self.constant(node))
            case "guarded":
                value, *_ = (frame[arg] for arg in args)
                return value
            case "fill" if args[0] is ZERO_NODE:
                return {}
            case "recurrence":
                return _History(self, node, frame)
            case "at":
                return self._term(args[0], whole(frame[args[1]]), frame)
            case "sum" | "product":
                return self._running(node, frame)
            case "where":
                return frame[args[1] if is_true(args[0], frame) else args[2]]
            case "inner":
                return product(frame[args[0]], frame[args[1]])
            case "apply" | "grad":
                sample = self._ask(args[0], frame[args[1]], "chosen" if node.shape else "any")
                return sample.slope if node.shape else Form(values=sample.value)
            case "prox" | "resolvent" | "project":
                return self._backward(node, frame)
            case "infimum" if args[1] is TRUE and args[2].op == "apply" and args[0] in args[2].args:
                return Form(values=self.oracle(args[2].args[0]).lowest())
            case "argmin":
                return self._least(node, frame)
        values = [frame[arg] for arg in args if op in _ARITHMETIC or op in FUNCTIONS]
        return self.of_vectors(op, *values) if node.shape else self._of_numbers(op, *values)

    def of_vectors(self, op: str, *values: Any) -> Vector:
        constant = self.numbers.constant
        match op, [isinstance(value, dict) for value in values]:
            case "add" | "sub", [True, True]:
                self.meter.spend(len(values[0]) + len(values[1]))
                return added(values[0], values[1], ONE if op == "add" else -ONE)
            case "neg", _:
                return scaled(values[0], -ONE)
            case "mul", [True, False]:
                return scaled(values[0], constant(values[1]))
            case "mul", [False, True]:
                return scaled(values[1], constant(values[0]))
            case "div", [True, False]:
                return scaled(values[0], checked(real.divide(ONE, constant(values[1]))).constant)
        raise UnsupportedError(f"{op} is not linear in vectors")

    def _of_numbers(self, op: str, *values: Number) -> Number:
        numbers = self.numbers
        match op:
            case "add":
                return numbers.add(*values)
            case "sub":
                return numbers.add(values[0], numbers.times(values[1], -ONE))
            case "neg":
                return numbers.times(values[0], -ONE)
            case "mul":
                return numbers.multiply(*values)
            case "div":
                return numbers.divide(*values)
            case "pow":
                return numbers.power(values[0], numbers.constant(values[1]))
            case "sqrt":
                return numbers.root(*values)
            case "min" | "max":
                return extreme(op == "max", list(values))
            case "abs":
                return extreme(True, [values[0], numbers.times(values[0], -ONE)])
        if op not in FUNCTIONS:
            raise UnsupportedError(f"{op} is not linear in inner products")
        return checked(FUNCTIONS[op].exact(numbers.constant(values[0]), False))

    def _term(self, sequence: Node, position: int, frame: Frame) -> Any:
        if position < 0 or sequence.op not in {"state", "variable"}:
            raise UnsupportedError(f"{sequence} has no term {position}")
        self.latest = max(self.latest, position)
        if sequence.op == "state":
            return frame[sequence.args[0]].terms(position)[sequence.data]
        position = int(min(position, self.tail))
        if not sequence.shape:
            return Form(self.constant((sequence, position)))
        if (sequence, position) not in self.terms:
            self.terms[sequence, position] = self.vectors.new()
        return self.terms[sequence, position]

    def _running(self, node: Node, frame: Frame) -> Any:
        index, low, high, body = node.args
        places = range(whole(frame[low]), whole(frame[high]) + 1)
        terms = (frame.at(index, place)[body] for place in places)
        join: Any = added if node.shape else self.numbers.add
        empty: Any = {} if node.shape else Form()
        if node.op == "product":
            join, empty = self.numbers.multiply, Form(ONE)
        return reduce(join, terms, empty)

    def _backward(self, node: Node, frame: Frame) -> Vector:
        owner, start, point = node.args[0], frame[node.args[-1]], self.vectors.new()
        move = added(start, point, -ONE)
        if node.op == "project":
            self.oracle(owner).contains(point, move)
            return point
        step = self.numbers.constant(frame[node.args[1]])
        if not step > 0:
            raise UnsupportedError("a step is not positive")
        self.vectors.equate(move, scaled(self.slope(owner, point, frame), step))
        return point

    def _least(self, node: Node, frame: Frame) -> Vector:
        own, guard, body = node.args
        limits = [part for part in conjuncts(guard) if part.data != "in_domain"]
        is_set = all(part.data == "member" and part.args[1] is own for part in limits)
        if not (own.shape and is_set):
            raise UnsupportedError(f"the range of {node} is no set")
        point = self.vectors.new()
        slope = _Slope(self, own, frame.bind({own: point}), not limits).of(expand(body))
        for limit in limits:
            self.oracle(limit.args[0]).contains(point, scaled(slope, -ONE))
        if not limits:
            self.vectors.equate(slope, {})
        return point

    def slope(self, owner: Node, point: Vector, frame: Frame, asserts: bool = True) -> Vector:
        """A subgradient or an image. If it `asserts`, it need not be the one that a run picks."""
        if owner.op != "lambda":
            return self._ask(owner, point, "asserted" if asserts else "chosen").slope
        own = fresh(variable("z", "real", *owner.inputs[0]), owner.free)
        return _Slope(self, own, frame.bind({own: point}), asserts).of(expand(owner(own)))


class _History:
    def __init__(self, run: Run, system: Node, frame: Frame) -> None:
        self._clock, self._states, starts, self._updates = recurrence_parts(system)
        self._frame, self._cycle = frame, run.cycle
        self._terms = [[frame[start] for start in starts]]
        if (cycle := run.cycle) is None:
            return
        if any(self._clock in update.free or not update.shape for update in self._updates):
            raise UnsupportedError("a step depends on the time, so no run repeats")
        if cycle.kind == "free":
            self._terms = [[run.vectors.new() for _ in starts]]
        if cycle.kind == "attracting":
            self._extend(cycle.start)
            for position in range(_SETTLING):
                run.questions = zip(repeat((self, position % cycle.period)), count())
                self._extend(cycle.start + position + 1)
            run.questions = None
            self._cycle = Cycle(cycle.start + _SETTLING - cycle.period, cycle.period)
            return
        self._extend(cycle.start + cycle.period)
        for again, before in zip(self._terms[-1], self._terms[cycle.start], strict=True):
            run.vectors.equate(again, before)

    def _extend(self, position: int) -> None:
        while len(self._terms) <= position:
            step = self._frame.at(self._clock, len(self._terms) - 1)
            step = step.bind(dict(zip(self._states, self._terms[-1], strict=True)))
            self._terms.append([step[update] for update in self._updates])

    def terms(self, position: int) -> list[Any]:
        if self._cycle is not None and position > self._cycle.start:
            position = self._cycle.start + (position - self._cycle.start) % self._cycle.period
        self._extend(position)
        return self._terms[position]


class _Slope:
    """A subgradient of a weighted sum of abstract functions and of differentiable formulas."""

    def __init__(self, run: Run, own: Node, frame: Frame, asserts: bool) -> None:
        self._run, self._own, self._frame = run, own, frame
        self._asserts = asserts

    def of(self, node: Node) -> Vector:
        op, args, run, frame = node.op, node.args, self._run, self._frame
        moving = [arg for arg in args if self._own in arg.free]
        if not moving:
            return {}
        if op in {"add", "sub"}:
            return added(self.of(args[0]), self.of(args[1]), ONE if op == "add" else -ONE)
        if op == "guarded":
            return self.of(args[0])
        if op in {"mul", "div"} and len(moving) == 1 and (op == "mul" or moving[0] is args[0]):
            weight = frame[args[args[0] is moving[0]]]
            return run.of_vectors(op, self.of(moving[0]), weight)
        if op == "apply" and args[1] is self._own:
            # The certifier gives what is left of the slope to the first function with kinks.
            slope = run.slope(args[0], frame[self._own], frame, self._asserts)
            self._asserts &= not run.oracle(args[0]).has_kinks
            return slope
        return frame[gradient(node, self._own)]  # type: ignore[no-any-return]
