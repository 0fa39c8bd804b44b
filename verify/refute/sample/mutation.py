"""Changing genes at random, for descents and for breeding trials."""

import numpy as np
from numpy.random import Generator

from verify.language.syntax.record import Sort
from verify.refute.evaluate.arithmetic import Array
from verify.refute.sample.cells import Cell

_LARGEST = 1e150
# How often `mutate` scales variables, scales entries, shifts, zeroes, flips, redraws and tilts.
_CHANGES = (0.3, 0.2, 0.28, 0.1, 0.04, 0.08, 0)
_STEPWISE_CHANGES = (0.3, 0.12, 0.15, 0.1, 0.03, 0.1, 0.2)


def _times(cell: Cell) -> Array:
    """For each row, the index of its term in a sequence, and at least 1."""
    times = np.ones((cell.entries, 1))
    for variable, shape in cell.shapes.items():
        if variable.sort is Sort.SEQUENCE:
            cell.part(times, variable).T[:] = np.maximum(np.arange(shape[0]), 1)
    return times[:, 0]


def mutate(cell: Cell, genes: Array, fresh: Array, generator: Generator) -> Array:
    """Each column changed in one way, by an amount from tiny to huge. `fresh` has new draws."""
    entries, count = genes.shape
    owner = np.repeat(np.arange(len(cell.rows)), [r.stop - r.start for r in cell.rows.values()])
    chosen = generator.random((len(cell.rows), count)) < generator.choice(
        [0, 0.3, 1], count, p=[0.5, 0.3, 0.2]
    )
    chosen[generator.integers(len(cell.rows), size=count), np.arange(count)] = True
    whole = chosen[owner]
    some = whole & ((generator.random((entries, count)) < 0.4) | (generator.random(count) < 0.5))
    amount = np.exp(generator.uniform(-7, 1.5, count) * generator.choice([1, 0.4], count))
    starts = [rows.start for rows in cell.rows.values()]
    typical = np.maximum.reduceat(abs(genes), starts)[owner]
    typical = np.where(typical > 0, typical, 1)
    noise = amount * generator.standard_normal((entries, count))
    together = np.where(generator.random(count) < 0.3, noise[0], noise[starts][owner])
    changes = (
        np.where(whole, genes * np.exp(4 * together), genes),
        np.where(some, genes * np.exp(noise), genes),
        np.where(some, genes + typical * noise, genes),
        np.where(some, genes * 0, genes),
        np.where(some, -genes, genes),
        np.where(whole, fresh, genes),
        np.where(whole, genes * _times(cell)[:, None] ** (noise[0] / 2), genes),
    )
    kind = generator.choice(len(changes), count, p=_STEPWISE_CHANGES if cell.horizon else _CHANGES)
    return np.clip(np.choose(kind, changes), -_LARGEST, _LARGEST)
