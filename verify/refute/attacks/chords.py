"""Finding a rational witness near a failure that lies on a curved equation.

A line through one rational point of a quadric meets it again in another, so chords from a simple
solution towards the failure give rational points as near to it as we like.
"""

import numpy as np

from verify.enclosure import real
from verify.refute.approximate.floats import Floats
from verify.refute.approximate.judging import all_of
from verify.refute.attacks.simple_points import simple_genes
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.evaluate.exact import Exact
from verify.refute.examine.exactly import examine
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell
from verify.refute.sample.equations import Anchor
from verify.refute.sample.rationals import meant_by, to_digits

_SIMPLE_POINTS, _MOST_ANCHORS, _DIGITS, _WORK = 96, 3, (1, 2, 3, 4, 6, 9), 1e6


def rationalise_suspects(search: SearchState) -> None:
    with search.meter.allowance(_WORK):
        for cell, genes in sorted(search.suspects, key=lambda suspect: suspect[0].entries):
            if not search.settled and any(step.equation for step in cell.plan.steps):
                _follow_chords(search, cell, genes)


def _follow_chords(search: SearchState, cell: Cell, genes: Array) -> None:
    values = cell.float_values(Floats().array(genes), search.meter)
    targets = [
        [to_digits(meant_by(x), digits) for digits in _DIGITS] for x in values[:, 0].tolist()
    ]
    for anchor in _anchors(search, cell.as_literal):
        examine(
            search, cell.as_literal, np.array(targets, object), until_settled=True, anchor=anchor
        )


def _anchors(search: SearchState, cell: Cell) -> list[Anchor]:
    """Rational solutions of the equations, whether or not they meet the other hypotheses."""
    exact, genes = Exact(256), simple_genes(cell, _SIMPLE_POINTS, search.generator(7))
    with exact.active():
        scope = cell.scope(exact, genes, search.meter, cell.steps)
        solved = all_of(scope, [step.equation for step in cell.plan.steps if step.equation])
        values = entrywise(real.as_fraction)(cell.values(scope, genes.shape[1]))
    columns = dict.fromkeys(
        map(tuple, values.T[np.broadcast_to(solved.state == truth.TRUE, len(values.T))])
    )
    rational = [np.array(column, object)[:, None] for column in columns if None not in column]
    return [{v: cell.part(one, v) for v in cell.shapes} for one in rational[:_MOST_ANCHORS]]
