"""Without loss of generality: the orders that a symmetric problem may assume of its variables."""

from collections.abc import Callable, Mapping, Sequence
from itertools import permutations
from typing import TypeAlias

from verify.kernel.certificate import Combine, Have, Proof, Step, Term
from verify.kernel.logic import negate
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node
from verify.prove.core.budget import charge
from verify.prove.scalar.orthant.cells import Cell

Permutation: TypeAlias = tuple[int, ...]
# The places of a smaller variable and of a larger one.
Pair: TypeAlias = tuple[int, int]

_MOST_PERMUTED = 5


def symmetries(cell: Cell) -> list[Permutation]:
    """The permutations of the variables that only permute the conditions."""
    variables = cell.conditions[-1].polynomial.context().gens()
    places = range(len(variables))

    def keeps(order: Permutation) -> bool:
        charge(50 + len(cell.conditions[-1].polynomial) / 5)
        values = [variables[place] for place in order]
        return {order[place] for place in cell.positive} == cell.positive and all(
            (p.compose(*values), strict) in cell.conditions for p, strict in cell.conditions[::-1]
        )

    if len(places) > _MOST_PERMUTED:
        return [tuple(places)]
    return list(filter(keeps, permutations(places)))


def assumable(group: Sequence[Permutation]) -> list[Pair]:
    """Each variable is the least of those that can take its place while the earlier ones stay."""
    least: dict[int, int] = {}
    for place in range(len(group[0])):
        least |= {order[place]: place for order in group if order[place] != place}
        group = [order for order in group if order[place] == place]
    return [(smaller, larger) for larger, smaller in sorted(least.items(), reverse=True)]


def by_cases(
    values: Sequence[Node],
    group: Sequence[Permutation],
    close: Callable[[list[Node]], Proof],
) -> Proof:
    """Compare the values until a permutation puts them in the assumed order, and `close` there."""
    pairs = assumable(group)

    def split(known: Mapping[Pair, Node]) -> Proof:
        def missing(order: Permutation) -> list[Pair]:
            return [(order[i], order[j]) for i, j in pairs if (order[i], order[j]) not in known]

        possible = (o for o in group if not any(pair[::-1] in known for pair in missing(o)))
        order = min(possible, key=lambda order: len(missing(order)))
        if not missing(order):
            return close([values[place] for place in order])
        i, j = missing(order)[0]
        fact = values[i] <= values[j]
        return (Have(fact, given((j, i), negate(fact), known)), *given((i, j), fact, known))

    def given(pair: Pair, fact: Node, before: Mapping[Pair, Node]) -> Proof:
        """Adds what follows by transitivity, so that no later comparison closes a circle."""
        known, steps = {**before, pair: fact}, list[Step]()
        lower = {pair[0]: (), **{i: (f,) for (i, j), f in before.items() if j == pair[0]}}
        upper = {pair[1]: (), **{j: (f,) for (i, j), f in before.items() if i == pair[1]}}
        for i, j in ((i, j) for i in lower for j in upper if (i, j) not in known):
            known[i, j] = values[i] <= values[j]
            chain = (*lower[i], fact, *upper[j], negate(known[i, j]))
            steps.append(Have(known[i, j], (Combine(tuple(Term(ONE, (f,)) for f in chain)),)))
        return (*steps, *split(known))

    return split({})
