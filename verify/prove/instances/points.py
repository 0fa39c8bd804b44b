"""Instances of a branch's own facts about all points."""

from collections.abc import Iterator, Sequence

from verify.kernel.certificate import Instantiate, InvalidCertificateError
from verify.kernel.logic import head, instance, universal
from verify.language.analysis.signs import POSITIVE, signs_of
from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_norm
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms
from verify.prove.instances.locality import Locality
from verify.prove.instances.triggers import MOST_INSTANCES


def subgradient_points(branch: Branch) -> Iterator[Node]:
    """Values that no fact mentions, though a subgradient is known there."""
    for fact in branch.context.facts:
        if fact.op == "property" and fact.data == "subgradient":
            yield fact.args[0](fact.args[1])


def gradient_steps(branch: Branch, terms: Terms) -> list[Node]:
    """x - ∇f(x)/L wherever a smooth function's gradient is mentioned: a classic point to try."""
    smooth = [f.args for f in branch.context.facts if f.op == "property" and f.data == "smooth"]
    return [
        node.args[1] - node / constant
        for function, constant, _ in smooth
        for node in terms.all
        if node.op == "grad" and node.args[0] is function and signs_of(constant) == POSITIVE
    ]


def add_point_instances(
    branch: Branch, budget: Budget, locality: Locality, hinted: Sequence[Node]
) -> None:
    """Instantiate each fact about all points at the points where its functions are evaluated."""
    terms = locality.terms
    for fact in list(branch.facts):
        if fact.op != "forall" or fact.args[0].domain in INTEGER_DOMAINS:
            continue
        functions = [n for n in walk(fact) if n.sort is Sort.FUNCTION and not is_norm(n)]
        points = terms.points(functions) or [n for n in terms.all if n.op in {"variable", "at"}]
        points = [p for p in terms.distinct([*points, *hinted]) if p.sort is Sort.VALUE]
        setting = (*functions, *locality.latest_point(functions, fact))
        pending: list[tuple[Node, tuple[Node, ...]]] = [(fact, ())]
        count = 0
        while pending and count < MOST_INSTANCES:
            general, used = pending.pop(0)
            branch.retire(general)
            for point in (p for p in points if p.shape == general.args[0].shape and p not in used):
                if not locality.admits((*setting, *used, point)):
                    continue
                if not budget.spend(0.1):
                    return
                count += 1
                result = instantiate(branch, general, point)
                if result is not None and result.op == "forall":
                    pending.append((result, (*used, point)))


def instantiate(
    branch: Branch, fact: Node, value: Node, settle: Refuter = no_search
) -> Node | None:
    """Add an instance, dropping its guard if that is evident, and return what it says."""
    try:
        if not branch.apply(Instantiate(fact, value), settle):
            return None
    except (InvalidCertificateError, StatementError):
        return None
    quantifier = universal(fact)
    result = head(instance(quantifier, value))
    if quantifier.args[1].op != "true" and branch.resolve(result, no_search):
        return head(result.args[1])
    return result
