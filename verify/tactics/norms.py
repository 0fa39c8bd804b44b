"""Instances of the inequalities about norms, at the vectors that a branch measures."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

from verify.kernel.certificate import Combine, Term
from verify.kernel.logic import gap, has_entries, is_comparison, negate
from verify.language.node import ONE, Node, make
from verify.tactics.branch import Branch
from verify.tactics.instances import cite_by_name
from verify.tactics.terms import Terms

_MOST_NORMED = 6
_MATRIX_BOUNDS = {"operator_norm": "spectral_norm", "column_norms": "longest_column"}


def add_norm_facts(branch: Branch, terms: Terms, hinted: Sequence[Node]) -> None:
    """The triangle, Hölder and Cauchy–Schwarz inequalities, and bounds between norms."""
    normed = terms.normed()
    measured = [vector for norm, vectors in normed.items() if norm.op == "lp" for vector in vectors]
    for vector in terms.distinct(v for v in measured if measured.count(v) > 1):
        cite_by_name(branch, "norm_order", u=vector)
    if not any(_has_root(branch, fact) for fact in branch.facts if is_comparison(fact)):
        # Squared Euclidean lengths are left to the semidefinite search.
        normed = {norm: vectors for norm, vectors in normed.items() if norm.data != 2}
    for norm, vectors in normed.items():
        vectors = terms.distinct(vectors + [h for h in hinted if (h.shape,) == norm.inputs])
        _add_triangles(branch, norm, vectors[:_MOST_NORMED])
    for node in terms.all:
        if node.op == "inner" and node.args[0] is not node.args[1]:
            if node**2 in terms.all:
                cite_by_name(branch, "cauchy_schwarz", u=node.args[0], v=node.args[1])
            for norm in normed:
                for u, v in (node.args, node.args[::-1]):
                    if norm.inputs == (u.shape,):
                        _add_holder(branch, terms, norm, u, v)
        if node.op == "matmul" and len(node.shape) == 1:
            matrix, vector = node.args
            for op, name in _MATRIX_BOUNDS.items():
                for u in [vector, *(hint for hint in hinted if hint.shape == vector.shape)]:
                    if make(op, matrix) in terms.all:
                        cite_by_name(branch, name, A=matrix, u=u)


def _add_holder(branch: Branch, terms: Terms, norm: Node, left: Node, right: Node) -> None:
    """Only where the dual norm is in play too, since otherwise nothing could bound it."""
    size = branch.algebra.canonical(make("dual", norm)(right))
    if any(
        branch.algebra.canonical(other(right)) is size
        for other in terms.normed()
        if other.inputs == norm.inputs
    ):
        cite_by_name(branch, "holder", N=norm, u=left, v=right)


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
