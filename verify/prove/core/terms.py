"""The terms that a branch speaks of: where instances of its general facts are worth taking."""

from collections.abc import Iterable
from functools import cache

from verify.kernel.normal_form import Algebra
from verify.language.analysis.definitions import unfold
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_norm

_EVALUATIONS = {"apply", "grad", "prox"}
_SPELLED = {"at", "named", "argmin", *_EVALUATIONS}
# A function that these evaluate at a fixed point counts as evaluated there.
_OVER_POINTS = {"argmin", "supremum", "infimum"}


def outside_runs(*roots: Node) -> list[Node]:
    """The subterms, but not those of the definitions of recurrences."""
    found, pending = dict[Node, None](), list(reversed(roots))
    while pending:
        if (node := pending.pop()) not in found:
            found[node] = None
            pending += () if node.op == "state" else reversed(node.args)
    return list(found)


class Terms:
    """Every subterm outside binders, through definitions and the steps of recurrences."""

    def __init__(self, algebra: Algebra, roots: Iterable[Node]) -> None:
        self.algebra, self.canonical = algebra, cache(algebra.canonical)
        # Each term, with what it unfolds or unrolls to.
        self.all: dict[Node, Node | None] = {}
        for root in roots:
            self._visit(root)

    def _visit(self, node: Node) -> None:
        if node in self.all:
            return
        meaning = unfold(node) or self.algebra.unrolled(node) if node.sort is Sort.VALUE else None
        if node.op in _EVALUATIONS and (plain := self.canonical(node.args[0])) is not node.args[0]:
            # Facts about f[t] are to meet f[t + 1 - 1].
            meaning = node.with_args([plain, *node.args[1:]])
        self.all[node] = meaning
        parts = () if node.bound or node.op in {"variable", "state"} else node.args
        if node.op in _OVER_POINTS:
            fixed = (part for part in walk(node.args[2]) if set(part.free) <= set(node.free))
            parts = tuple(part for part in fixed if part.op in _EVALUATIONS)
        for part in parts if meaning is None else (*parts, meaning):
            self._visit(part)

    def distinct(self, nodes: Iterable[Node]) -> list[Node]:
        """The first of each group of terms with one normal form."""
        found: dict[Node, Node] = {}
        for node in nodes:
            found.setdefault(self.canonical(node), node)
        return list(found.values())

    def spellings(self) -> dict[Node, Node]:
        """For atoms of the normal form, how the author wrote them: x[t + 1], not its formula."""
        found: dict[Node, Node] = {}
        for node, meaning in self.all.items():
            if meaning is not None and meaning.op == "sqrt" and not self.algebra.powers:
                continue  # with no root among the atoms, there is no call to factor a length
            if node.op in _SPELLED and node.sort is Sort.VALUE:
                atom = len(node.shape) < 2 and self.algebra.only_atom(self.algebra.form(node))
                # A start keeps its name, which its own recurrence mentions.
                if atom and atom.shape == node.shape and atom.op != "variable":
                    found.setdefault(atom, node)
        return found

    def functions(self) -> list[Node]:
        """Those that are evaluated somewhere, apart from norms."""
        called = (self.canonical(node.args[0]) for node in self.all if node.op in _EVALUATIONS)
        return [function for function in dict.fromkeys(called) if not is_norm(function)]

    def points(self, functions: Iterable[Node]) -> list[Node]:
        """Where any of these functions is evaluated."""
        wanted = set(map(self.canonical, functions))
        return self.distinct(
            node if node.op == "prox" else node.args[1]
            for node in self.all
            if node.op in _EVALUATIONS and node.args[0] in wanted
        )

    def subscripts(self) -> list[Node]:
        """Those of functions come first, in the spelling that their terms are given."""
        picked = [f for f in self.functions() if f.op == "at"]
        picked += [node for node in self.all if node.op in {"at", "entry"}]
        return self.distinct(node.args[1] for node in picked)

    def normed(self) -> dict[Node, list[Node]]:
        """For each norm, the vectors that it measures."""
        found: dict[Node, list[Node]] = {}
        for node in self.all:
            if node.op == "apply" and is_norm(node.args[0]) and node.args[1].shape:
                found.setdefault(node.args[0], []).append(node.args[1])
        return {norm: self.distinct(vectors) for norm, vectors in found.items()}
