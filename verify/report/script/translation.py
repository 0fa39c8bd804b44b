"""Trees as Python expressions over mpmath. Each definition of the author's stays a function.

Integers are Python's, and every other number is an mpf, so that no division gives a float.
"""

import ast
from collections.abc import Hashable, Sequence
from fractions import Fraction

from verify.language.analysis.definitions import unfold
from verify.language.operators.leaves import ZERO
from verify.language.operators.sequences import recurrence_parts
from verify.language.syntax.node import Node, conjuncts, fresh, make, variable
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_integer
from verify.language.typesetting.rules.linear import entry_of
from verify.refute.families.members import Law
from verify.refute.lower.instance import Instance
from verify.report.script.helpers import MPMATH_FUNCTIONS
from verify.report.script.identifiers import Identifiers

_MOST_NODES = 20_000
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "matmul": "*", "div": "/", "pow": "**"}
_ENTRYWISE = {*MPMATH_FUNCTIONS, "abs", "neg", "min", "max", *_OPERATORS} - {"matmul"}
_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


class UntranslatableError(Exception):
    """No finite computation gives this tree's value."""


def literal(value: Fraction) -> str:
    return f"mpf({value.numerator})" + (f"/{value.denominator}" if value.denominator > 1 else "")


class Translator:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self.name = Identifiers()
        self._bound: tuple[Node, ...] = ()
        self._remaining = _MOST_NODES
        self.definitions: list[str] = []

    def expression(self, node: Node) -> str:
        return _tidy(self._code(node))

    def lowered(self, node: Node) -> str:
        return _tidy(self._real(node))

    def goal(self, node: Node, near_zero: bool) -> str:
        """A conclusion whose comparisons leave their sides to be printed."""
        return _tidy(self._truth(node, ", 1" if near_zero else ""))

    def _under(self, bound: Sequence[Node], node: Node, showing: str | None = None) -> str:
        before, self._bound = self._bound, (*self._bound, *bound)
        try:
            return self._code(node) if showing is None else self._truth(node, showing)
        finally:
            self._bound = before

    def _real(self, node: Node, bound: Sequence[Node] = ()) -> str:
        code = self._under(bound, node)
        return f"mpf({code})" if is_integer(node) else code

    def _code(self, node: Node) -> str:
        self._remaining -= 1
        if self._remaining < 0:
            raise UntranslatableError
        op, args = node.op, node.args
        if op in _ENTRYWISE:
            return self._entrywise(node)
        match op:
            case "number":
                return f"({node.data if is_integer(node) else literal(node.data)})"
            case "pi":
                return "(+pi)"
            case "variable":
                return self.name(node)
            case "guarded":
                return self._real(args[0])
            case "preimage":
                parameter, body = args[0].args
                linear_map = f"lambda {self.name(parameter)}: {self._under([parameter], body)}"
                return f"preimage({linear_map}, {self._code(args[1])})"
            case "named":
                return self._call(node, node.name, (), args[0], ())
            case "apply" | "grad" | "inverse_gradient" | "prox":
                return self._application(node)
            case "at" if args[0].op == "variable":
                terms = self.name(args[0])
                return f"{terms}[min(int({self._code(args[1])}), len({terms}) - 1)]"
            case "at":
                return self._term(*args)
            case "sum":
                start = f"zeros({self._code(node.shape[0])}, 1)" if node.shape else "mpf(0)"
                span = f"range(int({self._code(args[1])}), int({self._code(args[2])}) + 1)"
                each = f"{self._under(args[:1], args[3])} for {self.name(args[0])} in {span}"
                return f"sum(({each}), {start})"
            case "first":
                index, met = self.name(args[0]), self._under(args[:1], args[1])
                return f"next(({index} for {index} in steps(0, inf) if {met}), inf)"
            case "probability" | "expectation":
                return self._mean(*args)
        if node.sort is Sort.TRUTH:
            return self._truth(node, None)
        return self._linear(node) if (meaning := unfold(node)) is None else self._real(meaning)

    def _entrywise(self, node: Node) -> str:
        op, args = node.op, node.args
        whole = {
            "neg": True,
            "add": args[0].shape == args[-1].shape,
            "sub": args[0].shape == args[-1].shape,
            "mul": not (args[0].shape and args[-1].shape),
            "div": not args[-1].shape,
        }
        if node.shape and not whole.get(op):
            return f"matrix([{self._entries(node)}])"
        if op == "neg":
            return f"(-{self._code(args[0])})"
        if op not in _OPERATORS:
            return f"{op}({', '.join(map(self._real if args[1:] else self._code, args))})"
        left = self._real(args[0]) if op in {"div", "pow"} else self._code(args[0])
        # Python's parser allows only so many open brackets, which a long sum would exceed.
        left = left[1:-1] if {op, args[0].op} <= {"add", "sub"} and not node.shape else left
        return f"({left} {_OPERATORS[op]} {self._code(args[1])})"

    def _position(self, node: Node) -> tuple[Node, str]:
        position = fresh(variable("i", "index"), (*node.free, *self._bound))
        length = max((part.shape for part in (node, *node.args)), key=len)[0]
        return position, f"for {self.name(position)} in range({self._code(length)})"

    def _entries(self, vector: Node) -> str:
        position, loop = self._position(vector)
        parts = (entry_of(arg, position) for arg in vector.args)
        return f"{self._under([position], vector.with_args(parts))} {loop}"

    def _linear(self, node: Node) -> str:
        if node.op == "total" and node.args[0].op in _ENTRYWISE:
            return f"fsum({self._entries(node.args[0])})"
        forms = {
            "fill": "(ones({1}, 1) * {0})",
            "basis": "eye({1})[:, int({0})]",
            "matmul": "({0} * {1})",
            "transpose": "{0}.T",
            "inner": "fdot({0}, {1})",
            "total": "fsum({0})",
            "largest": "max({0})",
            "entry": "{0}[int({1})]",
            "column_norms": "matrix([norm({0}[:, column]) for column in range({0}.cols)])",
            "operator_norm": "max(svd_r({0}, compute_uv=False))",
        }
        if node.op == "entry" and node.args[1].op == "variable":
            return "{}[{}]".format(*map(self._code, node.args))
        if node.op not in forms:
            raise UntranslatableError
        return forms[node.op].format(*map(self._code, node.args))

    def _application(self, node: Node) -> str:
        function, *arguments = node.args
        if function.op == "lp" and function.args and function.data in {1, 2, "inf"}:
            return f"norm({self._code(arguments[0])}, {function.data})"
        if function.op in {"lp", "dual"} and (meaning := unfold(node)):
            return self._real(meaning)
        if node.op == "apply" and function.op == "lambda":
            return self._call(function, function.name, function.bound, function.args[-1], arguments)
        parameters: list[Node] = []
        for letter, argument in zip("sx"[-len(arguments) :], arguments, strict=True):
            like = variable(letter, "real", *argument.shape)
            parameters.append(fresh(like, (*function.free, *self._instance.variables)))
        lowerer = self._instance.lowerer
        known = len(lowerer.unsupported)
        body = lowerer.lower(make(node.op, function, *parameters))
        if lowerer.unsupported[known:]:
            raise UntranslatableError
        owner = "dual_norm" if function.op == "dual" else function.name
        wanted = owner if node.op == "apply" else f"{node.op}_{owner}"
        name, captured = self._define((node.op, function), wanted, parameters, body)
        return self._called(name, arguments, captured)

    def _captured(self, body: Node, parameters: Sequence[Node]) -> list[Node]:
        """The variables of enclosing loops that a definition uses, and so must be passed."""
        return [v for v in body.free if v in self._bound and v not in parameters]

    def _define(
        self, owner: Hashable, wanted: str, parameters: Sequence[Node], body: Node
    ) -> tuple[str, list[Node]]:
        captured = self._captured(body, parameters)
        key = (owner, *captured)
        if key not in self.name:
            self._add(key, wanted, [*parameters, *captured], self._real(body, parameters))
        return self.name(key), captured

    def _add(self, key: Hashable, wanted: str, parameters: Sequence[Node], code: str) -> None:
        heading = f"def {self.name(key, wanted)}({', '.join(map(self.name, parameters))}):"
        self.definitions.append(f"{heading}\n    return {_tidy(code)}")

    def _call(
        self,
        owner: Node,
        wanted: str,
        parameters: Sequence[Node],
        body: Node,
        arguments: Sequence[Node],
    ) -> str:
        name, captured = self._define(owner, wanted, parameters, body)
        return self._called(name, arguments, captured)

    def _called(self, name: str, arguments: Sequence[Node], captured: Sequence[Node]) -> str:
        return f"{name}({', '.join([*map(self._real, arguments), *map(self.name, captured)])})"

    def _term(self, sequence: Node, index: Node) -> str:
        (system,) = sequence.args
        clock, states, starts, updates = recurrence_parts(system)
        captured = self._captured(system, ())
        key, passed = (sequence, *captured), "".join(f", {self.name(v)}" for v in captured)
        if key not in self.name:
            first = ", ".join(map(self._real, starts))
            following = ", ".join(self._real(update, system.bound) for update in updates)
            self.name(key, states[sequence.data].name)
            step = f"lambda {', '.join(map(self.name, system.bound))}: [{following}]"
            time = fresh(clock, system.free)
            history = f"[{self.name(key)!r}{passed}], {self.name(time)}, [{first}], {step}"
            self._add(key, "", [time, *captured], f"term({history})[{sequence.data}]")
        return f"{self.name(key)}({self._code(index)}{passed})"

    def _mean(self, noise: Node, law: Node, body: Node) -> str:
        if len(noise.shape) > 1:
            raise UntranslatableError
        member, shift = self._instance.members.get(law), ZERO
        if isinstance(member, Law):
            law, shift = member.law, member.shift or ZERO
        name = self.name(noise)
        outcome = (name if noise.shape else f"{name}[0]") + f" + {self._code(shift)}"
        value = f"lambda {name}: (lambda {name}: {self._under([noise], body)} + 0)({outcome})"
        entries = self._code(noise.shape[0]) if noise.shape else "1"
        return f"mean({value}, {law.data!r}, {self._code(law.args[0])}, {entries})"

    def _truth(self, node: Node, showing: str | None) -> str:
        """`showing` is None, or else what follows the sides in each comparison that is shown."""
        op, args = node.op, node.args
        if op in _RELATIONS:
            return self._comparison(node, showing)
        match op:
            case "true" | "false":
                return op.capitalize()
            case "named":
                return self._truth(args[0], showing)
            case "not":
                return f"(not {self._truth(args[0], showing)})"
            case "and" | "or":
                return f"({self._truth(args[0], showing)} {op} {self._truth(args[1], showing)})"
            case "implies":
                return f"(not {self._code(args[0])} or {self._truth(args[1], showing)})"
            case "forall" | "exists" if is_integer(args[0]):
                body, guard = (
                    self._under(args[:1], args[2], showing),
                    self._under(args[:1], args[1]),
                )
                loop = f"for {self.name(args[0])} in {self._span(*args[:2])} if {guard}"
                return f"{'all' if op == 'forall' else 'any'}({body} {loop})"
        raise UntranslatableError

    def _comparison(self, node: Node, showing: str | None) -> str:
        if any(len(side.shape) == 2 for side in node.args):
            sides = f"norm({self._code(node.args[0] - node.args[1])}, inf), 0"
        elif any(side.shape for side in node.args):
            position, loop = self._position(node)
            entry = node.with_args(entry_of(side, position) for side in node.args)
            every = "any" if node.op == "ne" else "all"
            return f"{every}({self._under([position], entry, showing)} {loop})"
        else:
            sides = ", ".join(map(self._code, node.args))
        sides = sides if showing is None else f"*shown({sides}){showing}"
        return f"(gap({sides}) {_RELATIONS[node.op]} 0)"

    def _span(self, index: Node, guard: Node) -> str:
        low, high = "0" if index.domain == "index" else "", "inf"
        for part in conjuncts(guard):
            if part.op in {"lt", "le", "gt", "ge"}:
                less, more = part.args[:: 1 if part.op in {"lt", "le"} else -1]
                high = self._code(more) if less is index and index not in more.free else high
                low = low or (self._code(less) if more is index and index not in less.free else "")
        if not low:
            raise UntranslatableError
        return f"steps({low}, {high})"


def _tidy(code: str) -> str:
    """Without the brackets that it does not need."""
    try:
        return ast.unparse(ast.parse(code))
    except SyntaxError as error:
        raise UntranslatableError from error
