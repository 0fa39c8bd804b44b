"""What the classes of a function say of their own constants."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.kernel.certificate import Cite, Combine, Proof, Term
from verify.kernel.library import LIBRARY
from verify.kernel.rules import infer
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, make, walk
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.terms import Terms
from verify.prove.instances.library import cite

if TYPE_CHECKING:
    from verify.prove.prover import Prover

ORDER_WORK = 200


def pairs(branch: Branch) -> Iterator[tuple[Node, Node, Node, Node]]:
    """Each function that has a μ and an L, with those and their norm."""
    stated = [fact for fact in branch.context.facts if fact.op == "property"]
    for lower in (fact for fact in stated if fact.data == "strongly_convex"):
        function, modulus, norm = lower.args
        for upper in (f for f in stated if f.data == "smooth" and f.args[::2] == (function, norm)):
            yield function, modulus, upper.args[1], norm


def coincide(branch: Branch) -> bool:
    return any(branch.context.is_evident(low >= high) for _, low, high, _ in pairs(branch))


def add_affine_gradients(branch: Branch, terms: Terms, settle: Refuter) -> None:
    """Where μ = L, a gradient changes by exactly μ times the move.

    Interpolation only says that the error's square is at most 0, and no finite weight on that
    outweighs a term that is linear in the error.
    """
    for function, low, high, norm in list(pairs(branch)):
        is_thin = norm.data == 2 and norm.args and branch.context.is_evident(low >= high)
        if is_thin and branch.have(equal(high, low), settle):
            for x, y in pairwise(terms.points([function])):
                change = make("grad", function, x) - make("grad", function, y)
                values = {"m": norm.args[0], "f": function, "μ": low, "L": high, "x": x, "y": y}
                values |= {"u": change, "v": low * (x - y)}
                branch.have(equal(change, values["v"]), partial(_by_interpolation, values=values))


def _by_interpolation(denied: Branch, values: dict[str, Node]) -> Proof | None:
    work, low, high, found = denied.fork(), values["μ"], values["L"], list[Node]()
    for law in ("smooth_strongly_convex_interpolation", "square_positive"):
        citation = Cite(law, tuple(values[v.name] for v in LIBRARY[law].statement.variables))
        if not cite(work, citation):
            return None
        found += infer(citation).gives
    terms = [Term(ONE, (fact,)) for fact in found]
    if width := work.algebra.form(high - low):
        weight = (work.algebra.form(-found[0].args[0]) / width).cancelled()
        terms.append(Term(work.algebra.node(weight), (equal(high, low),)))
    return work.close(Combine(tuple(terms)))


def open_orders(branch: Branch) -> Iterator[tuple[Node, list[Node]]]:
    """Each μ ≤ L that is not evident, with two points at which the classes imply it."""
    for _, low, high, norm in pairs(branch):
        if not branch.context.is_evident(low <= high):
            yield (
                low <= high,
                [make("fill", x, *norm.args) if norm.args else x for x in (ZERO, ONE)],
            )


def add_order_of_constants(branch: Branch, goals: Sequence[Node], prover: Prover) -> None:
    """That μ ≤ L, which makes a rate (1 - μ/L)ᵗ a power of something that is not negative."""
    if any(n.op == "pow" and n.args[1].free for n in walk(*goals)):
        for order, points in open_orders(branch):
            search = prover.using(()).limited(ORDER_WORK)
            search.cites, search.hinted = (), points
            branch.have(order, search.refute)
