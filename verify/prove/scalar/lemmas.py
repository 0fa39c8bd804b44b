"""A lemma in variables of its own, which is proved once and used at several values."""

from collections.abc import Sequence
from typing import NamedTuple

from verify.kernel import certificate as steps
from verify.kernel.certificate import Proof
from verify.kernel.logic import negate
from verify.kernel.rules import infer
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, fold, make
from verify.prove.core.branch import Branch
from verify.prove.scalar.case import Case, Method, StuckError, declared


class Lemma(NamedTuple):
    """No values of the variables meet all the facts. The last fact is the target."""

    variables: list[Node]
    facts: list[Node]

    @property
    def proposition(self) -> Node:
        whole = negate(fold("and", self.facts, TRUE))
        for name in reversed(self.variables):
            whole = make("forall", name, TRUE, whole)
        return whole

    def opening(self) -> Proof:
        """From its denial, steps that give the facts."""
        found, fact = [], negate(self.proposition)
        for name in self.variables:
            found.append(steps.Obtain(fact, name))
            (fact,) = infer(found[-1]).gives
        return tuple(found)

    def prove(self, case: Case, method: Method) -> None:
        """Add it to the case's branch, unless it is there already."""

        def refute(branch: Branch) -> Proof:
            inner = case.fork(branch)
            for step in self.opening():
                inner.apply(step)
            inner.domain, inner.background = declared(self.variables, inner), ()
            inner.aim_at(inner.read(self.facts))
            return method(inner)

        if not case.branch.have(self.proposition, refute, case.refute_in_domain):
            raise StuckError

    def at(self, values: Sequence[Node]) -> Proof:
        """Steps that close a branch on which the facts are evident of these values."""
        found, fact = [], self.proposition
        for value in values:
            found.append(steps.Instantiate(fact, value))
            (fact,) = infer(found[-1]).gives
        return (*found, steps.Contradiction(fact))
