"""A statement: hypotheses and conclusions, for all values of their variables. Trusted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.language.errors import StatementError
from verify.language.node import Node
from verify.language.operators import Sort
from verify.language.shapes import describe
from verify.language.storage import TableReader, TableWriter

MAX_DEPTH = 200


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
            if part.sort is not Sort.TRUTH:
                raise StatementError(f"{describe(part)} is not a proposition, such as x <= y.")
        named: dict[str, Node] = {}
        for variable in self.variables:
            if named.setdefault(variable.name, variable) is not variable:
                raise StatementError(
                    f"two different variables are both named {variable.name}; rename one."
                )

    @cached_property
    def variables(self) -> tuple[Node, ...]:
        """The free variables. A dimension comes before the variables that it sizes."""
        parts = self.conclusions + self.hypotheses
        return tuple(dict.fromkeys(variable for part in parts for variable in part.free))

    def __str__(self) -> str:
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
