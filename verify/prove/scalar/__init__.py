"""Proof search for inequalities between real numbers. Untrusted; docs/scalar.md has the methods."""

from contextlib import suppress

from flint import ctx

from verify.kernel.certificate import Proof
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget, at_most
from verify.prove.scalar import reshaping
from verify.prove.scalar.case import Case, Method, StuckError, declared
from verify.prove.scalar.samples import PRECISION
from verify.prove.scalar.strategy import solve

__all__ = ["refute", "refute_claim"]

_WORK = 5000
_FIRST_LOOK_WORK = 500


def refute(branch: Branch, budget: Budget, method: Method = Case.finish) -> Proof | None:
    """Steps that close the branch by its scalar facts. The branch itself is left as it is."""

    def search(case: Case) -> Proof:
        others = case.read(fact for fact in branch.facts if fact not in branch.goal)
        goal = case.read(branch.goal)
        case.aim_at(others + goal if goal else others)
        case.domain = (*declared(case.unknowns, case), *case.domain)
        return method(case)

    with ctx.workprec(PRECISION):
        try:
            return Case(branch.fork(), budget.share(_WORK), solve).attempt(search)
        except (StuckError, RecursionError):
            return None


def refute_claim(branch: Branch, budget: Budget) -> Proof | None:
    """As `refute`, for all of a claim. One that is not easy is also tried in other shapes."""
    return refute(branch, budget, _with_reshaping)


class _ReshapedError(Exception):
    """Ends the first strategy, wherever it is, as the second has a proof."""


def _with_reshaping(case: Case) -> Proof:
    """The second strategy runs in a pause of the first, which loses no work and no budget to it."""
    if not reshaping.applies(case):
        return case.finish()
    whole, other, found = case.budget, case.fork(), list[Proof | None]()
    other.budget = Budget(work := whole.work, whole.deadline)

    def pause(is_over: bool = False) -> None:
        if not found and (is_over or whole.work < work - _FIRST_LOOK_WORK):
            found.append(None)
            with at_most(work, whole.deadline, extra=True), ctx.workprec(PRECISION):
                found[0] = case.branch.then(other.attempt(reshaping.reshape))
            if found[0] is not None:
                raise _ReshapedError

    case.pause = pause
    with suppress(_ReshapedError):
        if proof := case.attempt(Case.finish):
            return proof
        pause(is_over=True)
    if found[0] is None:
        raise StuckError
    return found[0]
