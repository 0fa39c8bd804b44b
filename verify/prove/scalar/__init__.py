"""Proof search for inequalities between real numbers. Untrusted; docs/scalar.md has the methods."""

from flint import ctx

from verify.kernel.certificate import Proof
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.scalar.case import Case, StuckError, declared
from verify.prove.scalar.samples import PRECISION
from verify.prove.scalar.strategy import solve

__all__ = ["refute"]

_WORK = 5000


def refute(branch: Branch, budget: Budget) -> Proof | None:
    """Steps that close the branch by its scalar facts. The branch itself is left as it is."""

    def search(case: Case) -> Proof:
        others = case.read(fact for fact in branch.facts if fact not in branch.goal)
        goal = case.read(branch.goal)
        case.aim_at(others + goal if goal else others)
        case.domain = (*declared(case.unknowns, case), *case.domain)
        return case.finish()

    with ctx.workprec(PRECISION):
        try:
            return Case(branch.fork(), budget.share(_WORK), solve).attempt(search)
        except (StuckError, RecursionError):
            return None
