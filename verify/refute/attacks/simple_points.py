"""Small rationals and the statement's own constants, in every combination that there is room for.

Equality cases, poles and the edges of domains are mostly found here, already as small witnesses.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

import numpy as np
from numpy.random import Generator

from verify.language.operators import INTEGER_DOMAINS
from verify.refute.certify.witness import Point
from verify.refute.evaluate.arithmetic import Array
from verify.refute.examine.exactly import nominate
from verify.refute.examine.state import SearchState
from verify.refute.sample.cells import Cell

_POINTS, _MOST_ENTRIES, _MOST_CONSTANTS, _FIRST = 2048, 40, 12, 5
_WORK_ON_CONSTANTS = 4e6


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


def try_simple_points(search: SearchState, cells: Sequence[Cell]) -> None:
    """Try them in the first cell of each plan, which is its smallest."""
    generator = search.generator(3)
    firsts = {cell.plan: cell for cell in reversed(cells)}
    for cell in (cell for cell in cells if firsts[cell.plan] is cell and not search.settled):
        instance = cell.instance
        cheap = not (instance.has_loops or instance.choice or instance.chances)
        if not instance.variables:
            search.offer(Point(instance, {}, {}), cell, _WORK_ON_CONSTANTS, statistical=True)
        elif 0 < cell.entries <= _MOST_ENTRIES:
            genes = simple_genes(cell, _POINTS if cheap else _POINTS // 16, generator)
            search.meter.spend(genes.size)
            nominate(search, cell.as_literal, genes, 24 if cheap else 2)
