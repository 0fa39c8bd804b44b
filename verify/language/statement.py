"""A statement: hypotheses and conclusions, for all values of their variables. Trusted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.language.errors import StatementError
from verify.language.operators.chance import CHANCE, finiteness, surely
from verify.language.operators.internal import INTERNAL
from verify.language.operators.properties import has_property
from verify.language.syntax.node import Node, fresh, make, variable, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import describe
from verify.language.syntax.storage import TableReader, TableWriter

MAX_DEPTH = 200


def require_proposition(node: Node) -> None:
    if node.sort is not Sort.TRUTH:
        raise StatementError(f"{describe(node)} is not a proposition, such as x <= y.")


def implicit_hypotheses(*parts: Node) -> list[Node]:
    """What a claim assumes by speaking of a mirror step, a flow or a Hessian: that it exists."""
    nodes = list(walk(*parts))
    maps = [has_property("mirror_map", n.args[0]) for n in nodes if n.op == "inverse_gradient"]
    flows = [has_property("solvable", *n.args[:2]) for n in nodes if n.op == "flow"]
    curved = (n.args[0] for n in nodes if n.op == "hessian" and n.args[0].op != "lambda")
    return list(map(_almost_surely, (*maps, *flows, *map(_twice_differentiable, curved))))


def _almost_surely(proposition: Node) -> Node:
    for own in proposition.free:
        proposition = surely(own, CHANCE, proposition) if own.domain == "outcome" else proposition
    return proposition


def _twice_differentiable(function: Node) -> Node:
    if function.op != "at":
        return has_property("twice_differentiable", function)
    step = fresh(variable("t", "index"), function.args[0].free)
    each = has_property("twice_differentiable", make("at", function.args[0], step))
    return make("forall", step, make("true"), each)


@dataclass(frozen=True)
class Statement:
    """Wherever every hypothesis is defined and true, every conclusion is defined and true."""

    hypotheses: tuple[Node, ...]
    conclusions: tuple[Node, ...]

    def __post_init__(self) -> None:
        if not self.conclusions:
            raise StatementError("a claim needs a conclusion, such as x**2 >= 0.")
        for part in self.hypotheses + self.conclusions:
            if part.depth > MAX_DEPTH:
                raise StatementError(f"an expression is nested more than {MAX_DEPTH} deep.")
            require_proposition(part)
        for node in walk(*self.parts):
            if node.op in INTERNAL:
                raise StatementError(f"{node.op} belongs to the numeric engine, not to a claim.")
            if node.op == "declared" or (node.domain == "outcome" and node in self.variables):
                raise StatementError(f"{node} is random, and this statement does not say how.")
        named: dict[str, Node] = {}
        for own in self.variables:
            if named.setdefault(own.name, own) is not own:
                raise StatementError(
                    f"two different variables are both named {own.name}; rename one."
                )

    @property
    def parts(self) -> tuple[Node, ...]:
        return self.conclusions + self.hypotheses

    @cached_property
    def finite_means(self) -> tuple[Node, ...]:
        """That each expectation it mentions is finite, which it assumes beside its hypotheses."""
        mentioned = (finiteness(part) for part in (*self.hypotheses, *self.conclusions))
        return tuple(dict.fromkeys(assumed for each in mentioned for assumed in each))

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        """The free variables. A dimension comes before the variables that it sizes."""
        return tuple(dict.fromkeys(variable for part in self.parts for variable in part.free))

    def __str__(self) -> str:
        """All that it means, as one line."""
        return self.stored_text(())

    def stored_text(self, means: tuple[Node, ...]) -> str:
        """In the wording that results hold of library facts and obligations, and may of claims."""
        # Only printing needs it, and what checks a statement never prints one.
        from verify.language.typesetting.full_text import StoredText

        return StoredText(*self.parts).statement(self.hypotheses, self.conclusions, means)

    @property
    def claimed_text(self) -> str:
        """The same for a claim, which unlike a library fact assumes its `finite_means`."""
        from verify.language.typesetting.full_text import FullText

        return FullText(*self.parts).statement(self.hypotheses, self.conclusions, self.finite_means)

    @property
    def short_text(self) -> str:
        """Without guards, declarations and definitions. Stored results may have this as `text`."""
        given = f", given {'; '.join(map(str, self.hypotheses))}" if self.hypotheses else ""
        return " and ".join(map(str, self.conclusions)) + given

    def to_json(self) -> dict[str, Any]:
        table = TableWriter()
        return {
            "hypotheses": [table.add(part) for part in self.hypotheses],
            "conclusions": [table.add(part) for part in self.conclusions],
            "terms": table.rows,
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Statement":
        try:
            table = TableReader(stored["terms"])
            hypotheses, conclusions = stored["hypotheses"], stored["conclusions"]
            return cls(tuple(map(table.node, hypotheses)), tuple(map(table.node, conclusions)))
        except (KeyError, TypeError) as error:
            raise StatementError(f"the stored statement is damaged: {error!r}") from error
