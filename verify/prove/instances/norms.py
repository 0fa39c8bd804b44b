"""Instances of the inequalities about norms, at the vectors that a branch measures."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from verify.kernel.certificate import Combine, Term
from verify.kernel.logic import gap, has_entries, is_comparison, negate
from verify.language.node import ONE, Node, inner, make
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms
from verify.prove.instances.general import cite_by_name

_MOST_NORMED = 6
_MATRIX_BOUNDS = {"operator_norm": "spectral_norm", "column_norms": "longest_column"}


def add_norm_facts(branch: Branch, terms: Terms, hinted: Sequence[Node]) -> None:
    """The triangle, Hölder and Cauchy–Schwarz inequalities, and bounds between norms."""
    normed = terms.normed()
    _add_definiteness(branch, list(normed))
    measured = [vector for norm, vectors in normed.items() if norm.op == "lp" for vector in vectors]
    for vector in terms.distinct(v for v in measured if measured.count(v) > 1):
        cite_by_name(branch, "norm_order", u=vector)
    if not any(_has_root(branch, fact) for fact in branch.facts if is_comparison(fact)):
        # Squared Euclidean lengths are left to the semidefinite search.
        normed = {norm: vectors for norm, vectors in normed.items() if norm.data != 2}
    for norm, vectors in normed.items():
        vectors = terms.distinct(vectors + [h for h in hinted if (h.shape,) == norm.inputs])
        _add_triangles(branch, norm, vectors[:_MOST_NORMED])
    _add_holder(branch, normed)
    for node in terms.all:
        if node.op == "inner" and node**2 in terms.all:
            cite_by_name(branch, "cauchy_schwarz", u=node.args[0], v=node.args[1])
        if node.op in _MATRIX_BOUNDS:
            (matrix,) = node.args
            images = [n.args[1] for n in terms.all if n.op == "matmul" and n.args[0] is matrix]
            for u in terms.distinct([*measured, *images, *hinted]):
                if u.shape == matrix.shape[1:]:
                    cite_by_name(branch, _MATRIX_BOUNDS[node.op], A=matrix, u=u)


def _add_definiteness(branch: Branch, norms: list[Node]) -> None:
    """Vectors that differ are a positive distance apart."""
    for fact in list(branch.context.facts):
        relation = fact if fact.op == "ne" else negate(fact)
        if relation.op == ("ne" if relation is fact else "eq") and all(
            len(side.shape) == 1 for side in relation.args
        ):
            (u, v), before = relation.args, set(branch.facts)
            cite_by_name(branch, "square_positive", u=u, v=v)
            for norm in norms:
                if norm.inputs == (v.shape,) and norm.data != 2:
                    cite_by_name(branch, "norm_positive", N=norm, u=u, v=v)
            branch.goal.update({new: None for new in branch.facts if new not in before})


def _add_holder(branch: Branch, normed: dict[Node, list[Node]]) -> None:
    """For two vectors measured in dual norms, if the facts speak of their inner product."""
    algebra = branch.algebra
    present = {a for f in branch.facts if is_comparison(f) for a in algebra.form(gap(f)[0]).atoms}
    measured = [(norm, vector) for norm, vectors in normed.items() for vector in vectors]
    for (norm, u), (other, v) in combinations(measured, 2):
        if u.shape != v.shape or present.isdisjoint(algebra.form(inner(u, v)).atoms):
            continue
        if algebra.canonical(make("dual", norm)(v)) is algebra.canonical(other(v)):
            cite_by_name(branch, "holder", N=norm, u=u, v=v)


def _add_triangles(branch: Branch, norm: Node, vectors: list[Node]) -> None:
    """Each pair's sum and difference, alone or with a third, wherever that gives a known length."""

    def size(vector: Node) -> Node:
        return branch.algebra.canonical(norm(vector))

    wanted = {size(vector) for vector in vectors}
    for u, v in [(a, signed) for a, b in combinations(vectors, 2) for signed in (b, -b)]:
        others = wanted - {size(u), size(v)}
        thirds = [w for x in vectors for w in (x, -x) if size(u + v + w) in others - {size(x)}]
        if size(u + v) in wanted or thirds:
            for left, right in [(u, v), *((u + v, w) for w in thirds)]:
                cite_by_name(branch, "triangle_inequality", N=norm, u=left, v=right)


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
