"""Small rationals and the statement's own constants, in every combination that there is room for.

Equality cases, poles and the edges of domains are mostly found here, already as small witnesses.
"""

import math
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.random import Generator

from verify.language.operators import INTEGER_DOMAINS
from verify.numeric.evaluation.arithmetic import Array
from verify.numeric.hunt import Hunt
from verify.numeric.sampling.cells import Cell

_MOST_CONSTANTS, _FIRST = 12, 5


@cache
def _by_height(whole: bool) -> tuple[Fraction, ...]:
    """0, 1, -1, 2, -2, 1/2, -1/2, 3, ..."""
    if whole:
        sizes = [Fraction(size) for size in range(1, 2048)]
    else:
        pairs = [(a, b) for a in range(1, 25) for b in range(1, 25) if math.gcd(a, b) == 1]
        sizes = [Fraction(*pair) for pair in sorted(pairs, key=lambda p: (max(p), p[1], p[0]))]
    return (Fraction(0), *(sign * size for size in sizes for sign in (1, -1)))


def simple_genes(cell: Cell, count: int, generator: Generator) -> Array:
    """Exact genes for a literal cell, the simplest points first."""
    numbers = [abs(node.data) for node in cell.instance.nodes if node.op == "number"]
    constants = [sign * x for x in numbers[:_MOST_CONSTANTS] for sign in (1, -1)]
    pools = {
        whole: np.array(
            list(
                dict.fromkeys(
                    [
                        *_by_height(whole)[:_FIRST],
                        *(c for c in constants if not whole or c.denominator == 1),
                        *_by_height(whole)[_FIRST:],
                    ]
                )
            ),
            object,
        )
        for whole in {variable.domain in INTEGER_DOMAINS for variable in cell.rows}
    }
    entries, width = cell.entries, max(map(len, pools.values()))
    side = min(int((count * 0.75) ** (1 / entries)), width)
    grid = (
        np.indices((side,) * entries).reshape(entries, -1)
        if side > 1
        else np.zeros((entries, 1), int)
    )
    diagonal = np.tile(np.arange(12), (entries, 1))
    rates = generator.choice([0.6, 0.35, 0.15], max(count - grid.shape[1], 0) * (entries > 1))
    scattered = generator.geometric(rates, (entries, len(rates))) - 1
    places = np.concatenate([grid, diagonal, scattered], axis=1)
    places = places[:, np.argsort(places.sum(axis=0) + places.max(axis=0), kind="stable")]
    genes = np.empty(places.shape, object)
    for variable, rows in cell.rows.items():
        pool = pools[variable.domain in INTEGER_DOMAINS]
        genes[rows] = pool[places[rows] % len(pool)]
    return genes


def try_simple_points(hunt: Hunt, cell: Cell, count: int) -> None:
    most = 2 if cell.instance.has_loops or cell.instance.choice else 24
    hunt.nominate(cell.as_literal, simple_genes(cell, count, hunt.generator(3)), most)
