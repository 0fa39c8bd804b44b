"""From the phrase of a number-valued expression to its tree."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import mul

from verify.language.operators.leaves import ZERO
from verify.language.reading import ambiguities, functions
from verify.language.reading.ambiguities import base_of, check_partners, function_name, is_function
from verify.language.reading.limits import TOO_MANY_OPERATIONS, Sizes, read_numeral
from verify.language.reading.names import identity
from verify.language.reading.source import Phrase
from verify.language.statement import MAX_DEPTH
from verify.language.syntax.node import Node, fold, make, number

# A longer sum is added up in blocks, so that its tree stays shallow.
_BLOCK = 100
UNCLEAR_DENOMINATOR = "It is not clear where the denominator ends."


def listed(group: Phrase) -> Sequence[Phrase]:
    """The items between the commas of a bracket."""
    conditions = group.parts[1]
    ambiguities.check_decimal_commas(conditions, is_list=True)
    for separator in conditions.parts[1::2]:
        if separator.text not in {",", ";"}:
            raise separator.error("This joins relations, not numbers. Write min(...) or max(...).")
    return conditions.parts[::2]


class TermReader:
    """Reads scalars. typed/ extends it, and gives its arithmetic to vectors and matrices."""

    def __init__(self, names: Mapping[str, Node], has_euler: bool) -> None:
        self._names, self._has_euler = names, has_euler
        self._sizes = Sizes()

    def read(self, phrase: Phrase) -> Node:
        if phrase.kind == "group":
            self._check_bracket(phrase)
        return self.operand(phrase)

    def relate(self, left: Phrase, relation: str, right: Phrase) -> Node:
        return make(relation, self.read(left), self.read(right))

    def membership(self, member: Phrase, region: Phrase) -> list[Node] | None:
        """What it says, if the set is not one of numbers."""
        return None

    def _check_bracket(self, group: Phrase) -> None:
        ambiguities.check_lone_bracket(group)

    def _check_neighbours(self, left: Phrase, right: Phrase) -> None:
        ambiguities.check_neighbours(left, right)

    def _add(self, op: str, left: Node, right: Node) -> Node:
        return make(op, left, right)

    def _negate(self, value: Node) -> Node:
        return functions.negative(value)

    def _multiply(self, factors: Sequence[Node]) -> Node:
        return reduce(mul, factors)

    def _times(self, left: Node, sign: Phrase, factors: Sequence[Node]) -> Node:
        return self._multiply([left, *factors])

    def _divide(self, top: Node, bottom: Node) -> Node:
        return functions.quotient(top, bottom)

    def operand(self, phrase: Phrase) -> Node:
        """A part that any bracket may enclose, such as an exponent or a numerator."""
        return self._checked(self._build(phrase), phrase)

    def _checked(self, node: Node, phrase: Phrase) -> Node:
        self._sizes.check(node, phrase)
        return node

    def _build(self, phrase: Phrase) -> Node:
        parts = phrase.parts
        match phrase.kind:
            case "NUMBER":
                ambiguities.check_numeral(phrase, self._has_euler)
                return number(read_numeral(phrase))
            case "NAME":
                return self._names[identity(phrase.text)]
            case "sum":
                return self._sum(parts)
            case "product":
                return self._product(parts)
            case "signed" | "row":
                return self._multiply(self._factors(phrase))
            case "power":
                ambiguities.check_power(phrase)
                ambiguities.check_factor(parts[0])
                return functions.power(self.operand(parts[0]), self.operand(parts[2]))
            case "group":
                check_partners(phrase)
                ambiguities.check_decimal_commas(parts[1], is_list=False)
                if len(listed(phrase)) > 1:
                    raise phrase.error("A list is not a number. Did you mean max(...) or min(...)?")
                return self.read(parts[1].parts[0])
            case "fence":
                check_partners(phrase)
                return make(parts[0].text, self.read(parts[1]))
            case "positive_part":
                return make("max", self.operand(parts[0]), 0)
            case "fraction":
                return self._divide(self.operand(parts[1]), self.operand(parts[2]))
            case "root":
                index = self.operand(parts[1]) if len(parts) == 3 else number(2)
                return functions.root(self.operand(parts[-1]), index)
            case "call":
                return self._call(*parts)
            case "function":
                raise phrase.error(f"Give it its argument in brackets, as in {phrase.typed}(x).")
            case "SET" | "union":
                raise phrase.error("A set is not a number. Put a comma after it.")
            case "INFINITY":
                raise phrase.error("Infinity can only end a range, as in x in [0, inf).")
        raise phrase.error("A relation is not a number. Join relations with a comma or `and`.")

    def _sum(self, parts: Sequence[Phrase]) -> Node:
        blocks: list[Node] = []
        for position in range(0, len(parts), 2):
            term = self.read(parts[position])
            is_taken = position > 0 and parts[position - 1].text == "-"
            if is_taken:
                ambiguities.check_braces(parts[position], "sum")
            if position % (2 * _BLOCK) == 0:
                blocks.append(self._negate(term) if is_taken else term)
            else:
                blocks[-1] = self._add("sub" if is_taken else "add", blocks[-1], term)
        return fold("add", blocks, ZERO)

    def _product(self, parts: Sequence[Phrase]) -> Node:
        ambiguities.check_braces(parts[0], "sum")
        value = self.read(parts[0])
        for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            ambiguities.check_operation(left, sign, right)
            factors = self._factors(right)
            if sign.text != "/":
                value = self._times(value, sign, factors)
            elif len(factors) == 1:
                value = self._divide(value, factors[0])
            else:
                raise left.through(right).error(self._denominators(value, factors, right))
            self._checked(value, parts[0].through(right))
        return value

    def _denominators(self, top: Node, factors: Sequence[Node], right: Phrase) -> str:
        whole = self._checked(reduce(mul, factors), right)
        first = reduce(mul, factors[1:], top / factors[0])
        return f"{UNCLEAR_DENOMINATOR} Write {top / whole} or {first}."

    def _factors(self, phrase: Phrase) -> list[Node]:
        ambiguities.check_braces(phrase, "sum")
        if phrase.kind == "signed":
            first, *rest = self._factors(phrase.parts[1])
            return [self._negate(first) if phrase.parts[0].text == "-" else first, *rest]
        return self._row(phrase.parts) if phrase.kind == "row" else [self.read(phrase)]

    def _row(self, row: Sequence[Phrase]) -> list[Node]:
        factors: list[Node] = []
        position = 0
        while position < len(row):
            if position:
                self._check_neighbours(row[position - 1], row[position])
            factor, used = self._next_factor(row[position:])
            factors.append(self._checked(factor, row[position].through(row[position + used - 1])))
            position += used
            if len(factors) >= MAX_DEPTH:
                raise row[0].through(row[-1]).error(TOO_MANY_OPERATIONS)
        return factors

    def _next_factor(self, row: Sequence[Phrase]) -> tuple[Node, int]:
        """The first factor, and how many phrases it takes: three for `log log x`."""
        count = next((k for k, item in enumerate(row) if not is_function(item)), 0)
        if not count:
            ambiguities.check_factor(row[0])
            is_sum = ambiguities.inside(row[0]).kind == "sum"
            return self.operand(row[0]) if is_sum else self.read(row[0]), 1
        innermost, following = row[count - 1], row[count]
        if following.kind == "group":
            value, used = self._call(innermost, following), 1
        else:
            argument = ambiguities.bare_argument(innermost, row[count:])
            value, used = (
                self._apply(innermost, [self._multiply(self._row(argument))]),
                len(argument),
            )
        for function in reversed(row[: count - 1]):
            value = self._apply(function, [value])
        return value, count + used

    def _call(self, function: Phrase, group: Phrase) -> Node:
        check_partners(group)
        several = not functions.takes(function_name(function), 1)
        ambiguities.check_decimal_commas(group.parts[1], is_list=several)
        return self._apply(function, [self.read(item) for item in listed(group)])

    def _apply(self, function: Phrase, arguments: Sequence[Node]) -> Node:
        name, subscript = function_name(function), base_of(function).parts[2:]
        if subscript and name != "log":
            raise function.error("Only log takes a subscript. List the arguments in brackets.")
        if not functions.takes(name, len(arguments)):
            example = f"{name}(x)" if functions.takes(name, 1) else f"{name}(x, y)"
            base = ", or log_2(x) for another base" if name == "log" else ""
            raise function.error(f"It has {len(arguments)} argument(s). Write {example}{base}.")
        if subscript:
            value = functions.logarithm(arguments[0], self.operand(subscript[0]))
        else:
            value = functions.apply(name, arguments)
        if function.kind != "power":
            return value
        exponent = self.operand(function.parts[2])
        if exponent is number(-1):
            raise function.error(
                f"This may be an inverse or a reciprocal. Name the inverse, or write 1/{name}(x)."
            )
        return functions.power(value, exponent)
