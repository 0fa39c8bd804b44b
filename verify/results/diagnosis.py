"""How far proof search got with each hint and conclusion. It decides no verdict."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from verify.language.operators.chance import finiteness
from verify.language.operators.leaves import FALSE
from verify.language.statement import Statement
from verify.language.syntax.node import make
from verify.refute.findings import Formula, Violation

# The parts of a proof by induction, in the order in which they are needed.
Part: TypeAlias = Literal["base", "step", "implication"]
PARTS: tuple[Part, ...] = get_args(Part)


@dataclass(frozen=True)
class Goal:
    """A proposition that search set out to prove."""

    status: Literal["proved", "false", "open", "untried"] = "untried"
    # A hint itself. A conclusion is in the statement.
    hint: Formula | None = None
    # If it is open: a condition for it to be defined that was not shown, the part of an induction
    # that failed, and whether its share of the budget ran out.
    undefined_unless: Formula | None = None
    failed_part: Part | None = None
    out_of_budget: bool = False
    # For a false hint, a certified point that meets the claim's hypotheses and breaks the hint.
    violation: Violation | None = None

    def as_claim(self, statement: Statement) -> Statement:
        """That the hint follows from all that this statement assumes."""
        # Behind `false`, a conclusion is never evaluated, and its means are still taken as finite.
        idle = [make("not", make("and", FALSE, c)) for c in statement.conclusions if finiteness(c)]
        return Statement(statement.hypotheses, (self.hint.tree(), *idle) if self.hint else ())


@dataclass(frozen=True)
class Diagnosis:
    # The hints that are propositions, and the conclusions, each in their author's order.
    hints: tuple[Goal, ...] = ()
    conclusions: tuple[Goal, ...] = ()
    # The percentage of the claim's budget that was spent, up to 100.
    budget_spent: int = 0

    @property
    def goals(self) -> tuple[Goal, ...]:
        return self.hints + self.conclusions
