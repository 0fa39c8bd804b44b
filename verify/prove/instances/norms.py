"""Instances of the inequalities about norms, at the vectors that a branch measures."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from verify.kernel.certificate import Cite, Combine, Term
from verify.kernel.library.fact import Stage
from verify.kernel.logic import gap, has_entries, is_comparison, negate
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms
from verify.prove.instances.library import add_stage, cite

_MOST_NORMED = 6


def add_norm_facts(branch: Branch, budget: Budget, terms: Terms, hinted: Sequence[Node]) -> None:
    """The library's inequalities between vectors, and triangles among those that are measured."""
    normed, lengths = terms.normed(), terms.all
    if not any(_has_root(branch, fact) for fact in branch.facts if is_comparison(fact)):
        # Squared Euclidean lengths are left to the semidefinite search.
        normed = {norm: vectors for norm, vectors in normed.items() if norm.data != 2}
        lengths = {n: m for n, m in lengths.items() if n.op != "apply" or n.args[0].data != 2}
    add_stage(branch, Stage.INEQUALITY, budget, terms.all, hinted)
    before = set(branch.facts)
    add_stage(branch, Stage.DISTINCT, budget, lengths, hinted)
    branch.goal.update({new: None for new in branch.facts if new not in before})
    for norm, vectors in normed.items():
        vectors = terms.distinct(vectors + [h for h in hinted if (h.shape,) == norm.inputs])
        _add_triangles(branch, budget, norm, vectors[:_MOST_NORMED])
    add_stage(branch, Stage.LENGTH, budget, lengths, hinted)


def _add_triangles(branch: Branch, budget: Budget, norm: Node, vectors: list[Node]) -> None:
    """Each pair's sum and difference, alone or with a third, wherever that gives a known length."""

    def size(vector: Node) -> Node:
        return branch.algebra.canonical(norm(vector))

    wanted = {size(vector) for vector in vectors}
    for u, v in [(a, signed) for a, b in combinations(vectors, 2) for signed in (b, -b)]:
        if not budget.spend(len(vectors) / 5):
            return
        others = wanted - {size(u), size(v)}
        thirds = [w for x in vectors for w in (x, -x) if size(u + v + w) in others - {size(x)}]
        if size(u + v) in wanted or thirds:
            for left, right in [(u, v), *((u + v, w) for w in thirds)]:
                cite(branch, Cite("triangle_inequality", (*left.shape, norm, left, right)))


def square_lengths(branch: Branch) -> None:
    """From |u| <= c·|v| derive |u|² <= c²·|v|², which is linear in inner products."""
    for fact in list(branch.facts):
        if fact.op not in {"lt", "le", "gt", "ge"} or has_entries(fact):
            continue
        if not _has_root(branch, fact):
            continue
        squared = fact.with_args(side**2 for side in fact.args)
        smaller = fact.args[fact.op in {"gt", "ge"}]
        if _has_root(branch, squared) or not branch.context.is_evident(smaller >= 0):
            continue
        # b² - a² = (b - a)² + 2a(b - a).
        terms = Term(ONE, (negate(squared),)), Term(ONE, (fact, fact)), Term(2 * smaller, (fact,))
        if branch.have(squared, partial(Branch.close, step=Combine(terms))):
            if fact in branch.goal:
                branch.goal[squared] = None
            branch.retire(fact)


def _has_root(branch: Branch, relation: Node) -> bool:
    algebra = branch.algebra
    roots = (algebra.nodes[atom] for atom in algebra.form(gap(relation)[0]).atoms)
    return any(root.op == "sqrt" and any(v.shape or v.inputs for v in root.free) for root in roots)
