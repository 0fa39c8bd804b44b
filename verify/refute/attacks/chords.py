"""Finding a rational witness near a failure that lies on a curved equation.

A line through one rational point of a quadric meets it again in another, so chords from a simple
solution towards the failure give rational points as near to it as we like.
"""

import numpy as np

from verify.enclosure import real
from verify.refute.attacks.hunt import Hunt
from verify.refute.attacks.simple_points import simple_genes
from verify.refute.certify.judging import all_of
from verify.refute.evaluate import truth
from verify.refute.evaluate.arithmetic import Array, Floats, entrywise
from verify.refute.evaluate.exact import Exact
from verify.refute.sample.cells import Cell
from verify.refute.sample.rationals import meant_by, to_digits
from verify.refute.sample.roots import Anchor

_SIMPLE_POINTS, _MOST_ANCHORS, _DIGITS, _WORK = 96, 3, (1, 2, 3, 4, 6, 9), 1e6


def rationalise_suspects(hunt: Hunt) -> None:
    with hunt.meter.allowance(_WORK):
        for cell, genes in sorted(hunt.suspects, key=lambda suspect: suspect[0].entries):
            if not hunt.settled and any(step.equation for step in cell.plan.steps):
                _follow_chords(hunt, cell, genes)


def _follow_chords(hunt: Hunt, cell: Cell, genes: Array) -> None:
    values = cell.float_values(Floats().array(genes), hunt.meter)
    targets = [
        [to_digits(meant_by(x), digits) for digits in _DIGITS] for x in values[:, 0].tolist()
    ]
    for anchor in _anchors(hunt, cell.as_literal):
        hunt.examine(cell.as_literal, np.array(targets, object), until_settled=True, anchor=anchor)


def _anchors(hunt: Hunt, cell: Cell) -> list[Anchor]:
    """Rational solutions of the equations, whether or not they meet the other hypotheses."""
    exact, genes = Exact(256), simple_genes(cell, _SIMPLE_POINTS, hunt.generator(7))
    with exact.active():
        scope = cell.scope(exact, genes, hunt.meter, cell.steps)
        solved = all_of(scope, [step.equation for step in cell.plan.steps if step.equation])
        values = entrywise(real.as_fraction)(cell.values(scope, genes.shape[1]))
    columns = dict.fromkeys(
        map(tuple, values.T[np.broadcast_to(solved.state == truth.TRUE, len(values.T))])
    )
    rational = [np.array(column, object)[:, None] for column in columns if None not in column]
    return [{v: cell.part(one, v) for v in cell.shapes} for one in rational[:_MOST_ANCHORS]]
