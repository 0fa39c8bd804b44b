"""How each operator is printed. Definitions stay folded; `context.py` lists their formulas."""

from functools import lru_cache

from verify.language.node import ONE, ZERO, Node, fresh, make, p_norm, variable
from verify.language.operators import ELEMENTARY, ENTRYWISE
from verify.language.typesetting import atoms
from verify.language.typesetting.boxes import (
    Line,
    bracketed,
    fenced,
    fraction,
    gap,
    integral_sign,
    is_tall,
    joined,
    large_operator,
    numeral,
    radical,
    scripted,
    sign,
    symbol,
    width,
    words,
)

# Shared subtrees can make the whole formula exponentially long.
_MOST_NODES = 1500
_WIDEST_EXPONENT = 10

LOOSEST, LOGIC, RELATION, SUM, NEGATION, LARGE, PRODUCT, FRACTION, POWER, ATOM = range(10)
_RELATIONS = {"lt": "<", "le": "≤", "gt": ">", "ge": "≥", "eq": "=", "ne": "≠"}
_FENCES = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
_FUNCTION_NAMES = {op: "arc" + op[1:] for op in ELEMENTARY if op[0] == "a" and op != "abs"}
_MINUS = sign("−")


def relation(text: str) -> Line:
    return sign(text, 0.28)


def operation(text: str) -> Line:
    return sign(text, 0.22)


@lru_cache(maxsize=1 << 11)
def formula(node: Node, level: int = LOOSEST) -> Line:
    """The node, in brackets if it binds more loosely than `level`."""
    return _Layout().within(node, level)


def continuation(link: Node) -> Line:
    """A relation without its left side, as a line of a derivation."""
    return relation(_RELATIONS[link.op]) + formula(link.args[1])


class _Layout:
    def __init__(self) -> None:
        self.remaining = _MOST_NODES
        self.in_script = False

    def within(self, node: Node, level: int = LOOSEST) -> Line:
        self.remaining -= 1
        if self.remaining < 0:
            return sign("…")
        line, binding = self._arithmetic(node) or self._logic(node) or (self._atom(node), ATOM)
        return line if binding >= level else bracketed(line)

    def _script(self, node: Node, level: int = LOOSEST) -> Line:
        before, self.in_script = self.in_script, True
        line = self.within(node, level)
        self.in_script = before
        return line

    def _between(self, text: str) -> Line:
        return sign(text) if self.in_script else operation(text)

    def _arguments(self, *nodes: Node, fences: str = "()") -> Line:
        return fenced(fences[0], joined(map(self.within, nodes)), fences[1])

    def _arithmetic(self, node: Node) -> tuple[Line, int] | None:
        args = node.args
        match node.op:
            case "number":
                line = atoms.rational(node.data, flat=self.in_script)
                single = len(line) == 1 and line[0].mathml.startswith("<mn>")
                return line, NEGATION if node.data < 0 else ATOM if single else PRODUCT
            case "add" | "sub":
                between = self._between("+" if node.op == "add" else "−")
                level = SUM if node.op == "add" and not _starts_with_minus(args[1]) else LARGE
                return self.within(args[0], SUM) + between + self.within(args[1], level), SUM
            case "neg":
                return _MINUS + self.within(args[0], LARGE), NEGATION
            case "mul" | "matmul":
                return self._product(node)
            case "div" if self.in_script:
                return self.within(args[0], NEGATION) + sign("/") + self.within(args[1], POWER), SUM
            case "div":
                return fraction(self.within(args[0]), self.within(args[1])), FRACTION
            case "pow":
                return scripted(self.within(args[0], ATOM), above=self._script(args[1])), POWER
            case "sqrt":
                return radical(self.within(args[0])), POWER
            case "transpose":
                return scripted(self.within(args[0], ATOM), above=sign("⊤")), POWER
            case "exp" if args[0] is not ONE:
                exponent = self._script(args[0])
                if width(exponent) <= _WIDEST_EXPONENT and not is_tall(exponent):
                    return scripted(symbol("e"), above=exponent), POWER
            case "inner" if args[0] is args[1]:
                return scripted(self._arguments(args[0], fences="‖‖"), *[numeral("2")] * 2), POWER
            case "total":
                position = fresh(variable("i", "index"), node.free)
                summand = self.within(entry_of(args[0], position), LARGE)
                return large_operator("∑", self.within(position)) + summand, LARGE
            case "sum":
                start = self._script(args[0]) + sign("=") + self._script(args[1])
                limits = large_operator("∑", start, self._script(args[2]))
                return limits + self.within(args[3], LARGE), LARGE
            case "integral":
                time, body = args[0].args
                limits = scripted(integral_sign(), numeral("0"), self._script(args[1]))
                step = gap() + symbol("d", upright=True) + self.within(time)
                return limits + self.within(body, LARGE) + step, LARGE
            case "guarded":
                return self._arithmetic(args[0]) or (self._atom(args[0]), ATOM)
        return None

    def _product(self, node: Node) -> tuple[Line, int]:
        left, right = node.args
        negative = _starts_with_minus(left) and left.op not in {"add", "sub"}
        first = self.within(left, NEGATION if negative else PRODUCT)
        second = self.within(right, LARGE if _ends_open(right) else PRODUCT)
        if node.op == "mul" and left.shape and right.shape:
            between = self._between("⊙")
        elif second[0].mathml.startswith(("<mn>", "<mfrac", "<msup><mn>")):
            between = self._between("⋅")
        else:
            between = gap() if second[0].width > 1.5 or first[-1].width > 2.5 else gap(0.06)
        binding = NEGATION if negative else LARGE if _ends_open(right) else PRODUCT
        return first + between + second, binding

    def _logic(self, node: Node) -> tuple[Line, int] | None:
        args = node.args
        if node.op in _RELATIONS:
            between = relation(_RELATIONS[node.op])
            return self.within(args[0], SUM) + between + self.within(args[1], SUM), RELATION
        match node.op:
            case "and" | "or":
                parts = (self.within(a, LOGIC if a.op == node.op else RELATION) for a in args)
                return joined(parts, words(f" {node.op} ")), LOGIC
            case "implies":
                return joined((self.within(arg, LOGIC) for arg in args), relation("⟹")), LOOSEST
            case "not":
                return words("not ") + self.within(args[0], ATOM), RELATION
            case "forall" | "exists":
                opening = sign("∀" if node.op == "forall" else "∃") + gap()
                ending = sign(":") + gap(0.4, may_break=True)
                return opening + self._range(*args[:2]) + ending + self.within(args[2]), LOOSEST
            case "property":
                return self._property(node.data, args), RELATION
        return None

    def _range(self, bound: Node, condition: Node) -> Line:
        if condition.op in _RELATIONS and condition.args[0] is bound:
            return self.within(condition)
        if condition.op == "true":
            return self.within(bound)
        return self.within(bound) + words(" with ") + self.within(condition, LOGIC)

    def _property(self, name: str, args: tuple[Node, ...]) -> Line:
        subject = self.within(args[0])
        if name == "subgradient":
            slopes = sign("∂") + subject + self._arguments(args[1])
            return self.within(args[2]) + relation("∈") + slopes
        if name == "solvable":
            return (
                words("the flow of ")
                + subject
                + words(" from ")
                + self.within(args[1])
                + words(" exists")
            )
        if name == "in_domain":
            return self.within(args[1]) + relation("∈") + symbol("dom") + gap() + subject
        if len(args) == 1:
            return subject + words(" is a mirror map" if name == "mirror_map" else f" is {name}")
        if name == "monotone" and args[1].op == "number" and args[1].data == 0:
            return subject + words(" is monotone")
        adjective = {
            "strongly_convex": "strongly convex",
            "lipschitz": "Lipschitz",
            "monotone": "strongly monotone",
            "sub_gaussian": "sub-Gaussian",
        }.get(name, name)
        line = subject + words(" is ") + self.within(args[1], FRACTION) + words("-" + adjective)
        euclidean = len(args) < 3 or (args[2].op == "lp" and args[2].data == 2)
        return line if euclidean else line + words(" in ") + self._norm(args[2], sign("⋅"))

    def _norm(self, norm: Node, inside: Line) -> Line:
        if norm.op == "dual":
            return scripted(self._norm(norm.args[0], inside), below=sign("∗"))
        if norm.op == "variable":
            return scripted(fenced("‖", inside, "‖"), below=atoms.name(norm.name))
        if not norm.args:
            return fenced("|", inside, "|")
        order = sign("∞") if norm.data == "inf" else atoms.rational(norm.data, flat=True)
        return scripted(fenced("‖", inside, "‖"), below=order)

    def _atom(self, node: Node) -> Line:
        op, args = node.op, node.args
        match op:
            case "variable" | "named" | "lambda":
                return atoms.name(node.name)
            case "pi":
                return symbol("π")
            case "true" | "false":
                return words(op)
            case "exp" if args[0] is ONE:
                return symbol("e")
            case "abs" | "floor" | "ceil":
                return self._arguments(args[0], fences=_FENCES[op])
            case "min" | "max":
                return symbol(op) + self._arguments(*_flattened(node), fences="{}")
            case _ if op in ELEMENTARY:
                return symbol(_FUNCTION_NAMES.get(op, op)) + self._arguments(args[0])
            case "state":
                return atoms.name(args[0].args[1 + node.data].name)
            case "recurrence":
                return self._arguments(*node.bound[1:])
            case "at" | "entry":
                plain = op == "at" or args[0].op in {"variable", "named", "at"}
                owner = self.within(args[0]) if plain else self._arguments(args[0], fences="[]")
                return scripted(owner, below=self._script(args[1]))
            case "first":
                rule = self.within(args[0]) + relation(":") + self.within(args[1])
                return symbol("min") + fenced("{", rule, "}")
            case "probability" | "expectation":
                drawn = self._script(args[0]) + sign("∼") + self._script(args[1])
                letter = scripted(symbol("ℙ" if op == "probability" else "𝔼"), below=drawn)
                return letter + self._arguments(args[2], fences="[]")
            case "law":
                return self._law(node.data, args[0])
        return self._linear(node) or self._functional(node)

    def _law(self, name: str, scale: Node) -> Line:
        if name == "gaussian":
            return symbol("𝒩") + self._arguments(ZERO, scale**2)
        if name == "zero":
            return scripted(symbol("δ"), below=numeral("0"))
        fences = "[]" if name == "uniform" else "{}"
        return symbol("Unif") + self._arguments(-scale, scale, fences=fences)

    def _linear(self, node: Node) -> Line | None:
        args = node.args
        match node.op:
            case "fill" if args[0].op == "number" and args[0].data in {0, 1}:
                return symbol("𝟏" if args[0].data else "𝟎")
            case "fill":
                return bracketed(self.within(args[0], PRODUCT) + operation("⋅") + symbol("𝟏"))
            case "basis":
                return scripted(symbol("𝐞"), below=self._script(args[0]))
            case "inner":
                return self._arguments(*args, fences="⟨⟩")
            case "operator_norm":
                return scripted(self._arguments(args[0], fences="‖‖"), below=symbol("op"))
            case "least_squares":
                point = fresh(variable("w", "real", *node.shape), node.free)
                ball = self._script(p_norm(node.shape)(point) <= args[2])
                misfit = p_norm(args[1].shape)(args[0] @ point - args[1])
                return scripted(symbol("argmin"), below=ball) + gap() + self.within(misfit)
            case "column_norms":
                length, position = self._column_norm(args[0])
                return scripted(bracketed(length), below=position)
            case "apply" if args[0].data == "inf" and args[1].op == "column_norms":
                length, position = self._column_norm(args[1].args[0])
                return scripted(symbol("max"), below=position) + gap() + length
            case "lp" | "dual":
                return self._norm(node, sign("⋅"))
        return None

    def _column_norm(self, matrix: Node) -> tuple[Line, Line]:
        position = atoms.name(fresh(variable("j"), matrix.free).name)
        column = scripted(self.within(matrix, ATOM), sign("⋅") + position)
        return scripted(fenced("‖", column, "‖"), below=numeral("2")), position

    def _functional(self, node: Node) -> Line:
        function, *points = node.args
        if node.op == "apply" and (function.op in {"lp", "dual"} or function.domain == "norm"):
            return self._norm(function, self.within(points[0]))
        letter = self.within(function)
        match node.op:
            case "grad" if not node.shape and function.domain != "convex":
                letter = scripted(letter, above=sign("′"))
            case "grad":
                letter = sign("∂" if function.domain == "convex" else "∇") + letter
            case "bregman":
                letter = scripted(symbol("D"), below=letter)
            case "inverse_gradient":
                letter = scripted(bracketed(sign("∇") + letter), above=_MINUS + numeral("1"))
            case "flow":
                letter = scripted(symbol("flow"), letter, self._script(points.pop()))
            case "prox":
                step = points.pop(0)
                scale = () if step is ONE else self._script(step, PRODUCT)
                letter = scripted(symbol("prox"), below=scale + letter)
        return letter + self._arguments(*points)


def _starts_with_minus(node: Node) -> bool:
    while node.op in {"add", "sub", "mul", "matmul", "guarded"}:
        node = node.args[0]
    return node.op == "neg" or (node.op == "number" and node.data < 0)


def _ends_open(node: Node) -> bool:
    """Whether it is a sum sign, whose summand would swallow a following factor."""
    return node.op in {"sum", "total", "integral"}


def _flattened(node: Node) -> list[Node]:
    first, second = node.args
    return [*_flattened(first), second] if first.op == node.op else [first, second]


def entry_of(vector: Node, position: Node) -> Node:
    """One entry of a vector, with the subscript moved in as far as it goes."""
    if not vector.shape:
        return vector
    if vector.op in ENTRYWISE and vector.depth < 12:
        return vector.with_args(entry_of(arg, position) for arg in vector.args)
    return vector.args[0] if vector.op == "fill" else make("entry", vector, position)
