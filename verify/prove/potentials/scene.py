"""What the hypotheses and the library say about a few points of a run, as comparisons."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.library.fact import Stage
from verify.kernel.logic import gap, has_entries, is_comparison
from verify.kernel.rules import defined
from verify.language.syntax.node import Node, equal, make, zero
from verify.language.syntax.shapes import class_of
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms, outside_runs
from verify.prove.instances import library, norms, points
from verify.prove.instances.indices import instantiate_past_guards
from verify.prove.instances.locality import Locality, Reach
from verify.prove.theories.common import aside
from verify.prove.theories.extrema import describing
from verify.prove.theories.sets import membership

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_SIDE_WORK = 150


class Scene(NamedTuple):
    """The steps of `branch` derive the facts, and are taken again in the proof that uses them."""

    branch: Branch
    terms: Terms
    comparisons: list[Node]
    zeros: list[Node]  # vectors that are 0


def add_stationarity(branch: Branch, prover: Prover) -> None:
    """What holds at a minimiser, once for all scenes."""
    for fact in list(branch.context.facts):
        if fact.op == "property" and fact.data == "minimiser" and fact.args[2].op == "space":
            function, point, _ = fact.args
            if all(class_of(free) == "differentiable" for free in function.free if free.inputs):
                level = equal(make("grad", function, point), zero(point.shape))
                branch.have(level, prover.limited(4 * _SIDE_WORK).refute)


def gather(
    branch: Branch,
    known: Sequence[Node],
    roots: Sequence[Node],
    unwanted: Sequence[Node],
    prover: Prover,
) -> Scene:
    """At the points of these terms, and of the hypotheses that do not speak of `unwanted`."""
    work, algebra = branch.fork(), branch.algebra
    work.goal = {}
    for fact in list(work.facts):
        if is_comparison(fact) and not set(unwanted).isdisjoint(outside_runs(fact)):
            work.retire(fact)
    for fact in known:
        work.learn(fact)
    _add_steps(work, Terms(algebra, roots), prover)
    for term in Terms(algebra, ()).distinct(
        filter(describing.is_described, Terms(algebra, roots).all)
    ):
        working = dict(work.facts)
        work.require(defined(term), prover.limited(4 * _SIDE_WORK).settle)
        work.facts = working | {equal(term, term): None}  # a theory reads its terms from facts
    describing.describe(work, prover.limited(10 * _SIDE_WORK))
    work.facts = {fact: None for fact in work.facts if fact in work.context.facts}
    plain = [fact for fact in work.facts if is_comparison(fact)]
    terms = Terms(algebra, [*roots, *plain, *_anchors(work)])
    settle = aside(work, prover.using(()), _SIDE_WORK, whole=False)
    library.add_meanings(work, prover.budget, terms, settle)
    terms = Terms(algebra, [*terms.all, *points.subgradient_points(work)])
    membership.add_members(work, terms, prover)
    locality = Locality(terms, (), Reach.ALL)
    touching = points.touching_points(work)
    library.add_interpolation(
        work, prover.budget, locality, (), prover.quickly, strongest=not _may_coincide(work)
    )
    points.add_point_instances(work, prover.budget, locality, touching)
    library.add_stage(work, Stage.INEQUALITY, prover.budget, terms.all)
    norms.square_lengths(work)
    found = [fact for fact in work.facts if is_comparison(fact) and fact.op != "ne"]
    found = [f for f in found if f in known or set(unwanted).isdisjoint(outside_runs(f))]
    terms = Terms(algebra, [*terms.all, *found])  # with the gradients that only the facts mention
    zeros = [gap(fact)[0] for fact in found if fact.op == "eq" and has_entries(fact)]
    return Scene(work, terms, [fact for fact in found if not has_entries(fact)], zeros)


def _may_coincide(branch: Branch) -> bool:
    """Whether some μ may be L. The strongest inequality then says nothing of the values."""
    stated = [fact for fact in branch.context.facts if fact.op == "property"]
    return any(
        not branch.context.is_evident(lower.args[1] < upper.args[1])
        for lower in stated
        for upper in stated
        if (lower.data, upper.data) == ("strongly_convex", "smooth")
        and lower.args[0] is upper.args[0]
    )


def _anchors(branch: Branch) -> list[Node]:
    """The values and slopes that facts about all points compare with."""
    general = (node for fact in branch.facts if fact.op == "forall" for node in outside_runs(fact))
    known = branch.context.variables.keys()
    return [n for n in general if n.op in {"apply", "grad"} and known >= set(n.free)]


def _add_steps(branch: Branch, terms: Terms, prover: Prover) -> None:
    """Facts about every step, at each index where all the terms they speak of are in the scene."""
    spoken = {terms.canonical(node) for node in terms.all if node.op == "at"}
    for fact in [f for f in branch.facts if f.op == "forall" and f.args[0].domain == "index"]:
        branch.retire(fact)
        for index in terms.subscripts():
            said = substitute(fact.args[2], {fact.args[0]: index})
            own = (n for n in outside_runs(said) if n.op == "at" and set(n.free) <= set(said.free))
            if spoken.issuperset(map(terms.canonical, own)):
                instantiate_past_guards(branch, fact, index, prover.settle, prover.quickly)
