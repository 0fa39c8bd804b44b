"""All that a statement means, as one line of plain text. Trusted.

    x[0] < x#2[0], given η <= 1, where positive η; x[0] := y; x[t + 1] := ...

Two statements with different meanings never have the same text. A free variable that is not
declared after `where` is a real number.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from verify.language.operators.chance import CHANCE, OUTCOME
from verify.language.syntax.node import Node
from verify.language.syntax.notation import ATOM, LOGIC, LOOSEST, RELATION, SUM, Writer, as_call
from verify.language.syntax.record import Sort
from verify.language.typesetting import phrases
from verify.language.typesetting.naming import Names, choice, equations, folded
from verify.language.typesetting.outcomes import UNNAMED, is_over_outcomes

# The constants and norms that are written as words, and names whose star would read as a product.
_MISLEADING = re.compile(r"e|pi|π|l[0-9]+|linf|norm|ones|zeros|minimises|.*[^^]\*")
_DECLARATIONS = {
    "real": "{names} in {space}",
    "differentiable": "differentiable {names} on {space}",
    "convex": "convex {names} on {space}",
    "closed_convex": "closed convex {names} on {space}",
    "norm": "norm {names} on {space}",
    "operator": "operator {names} on {space}",
    "sequence": "sequence {names} in {space}",
    "law": "distribution {names}",
    "set": "convex set {names} in {space}",
    "maximal_monotone": "maximal monotone {names} on {space}",
    "differentiable_sequence": "differentiable sequence {names} on {space}",
    "convex_sequence": "convex sequence {names} on {space}",
    "random": "random {names} in {space}",
    "random_sequence": "random sequence {names} in {space}",
    "random_indices": "random sequence {names} in {space}",
}
_MEANS = {"expectation": "𝔼[{}]", "probability": "ℙ({})", "variance": "Var({})"}


class FullText(Names):
    """Plain text in which each name has one meaning throughout the given trees."""

    def text(self, node: Node) -> str:
        return self._written(self.show(node))

    def definition(self, node: Node) -> str:
        return "; ".join(self._definitions([self.show(node)]))

    def statement(
        self, hypotheses: Sequence[Node], conclusions: Sequence[Node], means: Sequence[Node] = ()
    ) -> str:
        """`means` says that the means in it are finite, if it assumes so."""
        shown = [self.show(part) for part in (*conclusions, *hypotheses)]
        level = LOGIC + 1 if conclusions[1:] else LOOSEST
        claimed = " and ".join(self._written(part, level) for part in shown[: len(conclusions)])
        clauses = {
            "given": [self._written(part) for part in shown[len(conclusions) :]],
            "where": [*self._declared(), *self._definitions(shown)],
            "assuming": [
                part if isinstance(part, str) else self._written(part)
                for part in self.briefly(means, (*conclusions, *hypotheses))
            ],
        }
        endings = (f", {word} {'; '.join(items)}" for word, items in clauses.items() if items)
        return claimed + "".join(endings)

    def _written(self, shown: Node, level: int = LOOSEST) -> str:
        return written(shown, level)

    def _definitions(self, shown: Sequence[Node]) -> Iterator[str]:
        for definition in folded(*shown):
            for left, right in equations(definition):
                head = self._written(left)
                if definition.op == "lambda":
                    head = f"{definition.name}({', '.join(map(_parameter, definition.bound))})"
                yield f"{head} := {self._written(right)}"

    def _declared(self) -> Iterator[str]:
        return declarations(v for v in self._variables.values() if v.domain != "real" or v.shape)

    def _uses(self, node: Node) -> Iterable[str]:
        # Most operators are written as calls.
        return [*super()._uses(node), *([node.op] if node.args and node.op != "lambda" else [])]

    def _is_ordinary(self, name: str) -> bool:
        return super()._is_ordinary(name) and not _MISLEADING.fullmatch(name)


class StoredText(FullText):
    """With every call in the order of its tree. Replay compares this text, so it cannot change."""

    def _written(self, shown: Node, level: int = LOOSEST) -> str:
        return _FullWriter(math.inf)(shown, level=level)


def written(shown: Node, level: int = LOOSEST) -> str:
    """The text of a labelled tree."""
    return _AuthorsWriter(math.inf)(shown, level=level)


def declarations(variables: Iterable[Node]) -> Iterator[str]:
    """One phrase for each group of labelled variables that are declared alike."""
    groups: dict[tuple[str, tuple[Node, ...]], list[str]] = {}
    for variable in variables:
        groups.setdefault((str(variable.domain), variable.args), []).append(variable.name)
    for (domain, sizes), names in groups.items():
        size = " × ".join(map(written, sizes))
        line = "{0, 1, …}" if domain == "random_indices" else "ℝ"
        space = f"{line}^({size})" if sizes[1:] else f"{line}^{size}" if sizes else line
        phrase = _DECLARATIONS.get(domain, domain + " {names}")
        yield phrase.format(names=", ".join(names), space=space)


def _parameter(variable: Node) -> str:
    return next(declarations([variable])) if variable.shape else variable.name


class _FullWriter(Writer):
    def bound(self, variable: Node) -> str:
        return next(declarations([variable]))

    def text(self, node: Node) -> tuple[str, int]:
        args = node.args
        if node.op == "guarded" and args[1:]:
            verb = "are" if args[2:] else "is"
            return f"({self(args[0])} if {self(*args[1:])} {verb} defined)", ATOM
        if node.op == "grad":
            return f"{self(args[0])}.grad{choice(node)}({self(args[1])})", ATOM
        if (random := self._of_chance(node)) is not None:
            return random
        is_call = node.operator.notation.text is as_call or node.op in _MEANS
        if is_call and node.op != "recurrence":
            parts = [*map(self.bound, node.bound), *map(self, args[len(node.bound) :])]
            return f"{node.op}{choice(node)}({', '.join(parts)})", ATOM
        return super().text(node)

    def _of_chance(self, node: Node) -> tuple[str, int] | None:
        args = node.args
        match node.op:
            case "property" if node.data in phrases.PHRASED:
                return self._phrase(phrases.said(node)), LOOSEST
            case "surely":
                ending = self._phrase(phrases.almost_surely(node))
                return self(args[2], level=RELATION) + ending, LOOSEST
            case "random" if args[0] is UNNAMED:
                return self.text(args[2])
            case "random":
                law = f" ~ {self(args[1])}" if args[1].sort is Sort.LAW else ""
                name = self.bound(args[0]) if law else self(args[0])
                return f"{name}{law} ↦ {self(args[2])}", LOOSEST
            case "realised" if args[0].op == "random":
                measure = self._phrase(phrases.under(args[0].args[1]))
                owner = f"({self(args[0])}{measure})" if measure else self(args[0], level=ATOM)
                return f"{owner}({'·' if args[1] is OUTCOME else self(args[1])})", ATOM
            case "given_past":
                where = "" if args[1] is OUTCOME else f"({self(args[1])})"
                return f"ℱ[{self(args[0])}]{where}", ATOM
            case op if op in _MEANS and is_over_outcomes(node):
                own, source, body = args
                inside = self(body, level=LOOSEST if source is CHANCE else LOGIC)
                inside = inside if own is UNNAMED else f"{self(own)} ↦ {inside}"
                is_past = source.op == "given_past"
                measure = f" | {self(source)}" if is_past else self._phrase(phrases.under(source))
                return _MEANS[op].format(inside + measure), ATOM
        return None

    def _phrase(self, parts: phrases.Phrase) -> str:
        return "".join(p if isinstance(p, str) else self(p, level=SUM) for p in parts)


class _AuthorsWriter(_FullWriter):
    """Where a tree's arguments are not those that its author typed."""

    def text(self, node: Node) -> tuple[str, int]:
        if node.op == "prox":
            function, step, point = node.args
            return f"prox({self(function, point, step)})", ATOM
        if node.op in {"supremum", "infimum", "argmin"}:
            own, condition, value = node.args
            span = self.bound(own) + ("" if condition.op == "true" else f" with {self(condition)}")
            return f"{node.op}{choice(node)}({span}, {self(value)})", ATOM
        return super().text(node)
