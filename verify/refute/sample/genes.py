"""Drawing genes, and changing them.

Sizes range over sixty decades but are mostly moderate. Zeros, ties, small integers and vectors that
are parallel or close to one another all come often, and so do the ends of bounds.
"""

import numpy as np
from numpy.random import Generator

from verify.language.node import ZERO, Node
from verify.language.operators import INTEGER_DOMAINS, Sort
from verify.refute.evaluate.arithmetic import Array
from verify.refute.sample.cells import Cell
from verify.refute.sample.plan import Step

# Each point takes one of these: how many decades its variables stray from 1, and how often a
# bounded variable sits at an end.
_DECADES = np.array([0.3, 0.3, 0.3, 1, 1, 2, 2, 6, 12, 30]) * np.log(10)
_TIGHTNESS = np.array([0.05, 0.3, 0.5, 0.9])
_LARGEST = 1e150
# How often `mutate` scales variables, scales entries, shifts, zeroes, flips, redraws and tilts.
_CHANGES = (0.3, 0.2, 0.28, 0.1, 0.04, 0.08, 0)
_STEPWISE_CHANGES = (0.3, 0.12, 0.15, 0.1, 0.03, 0.1, 0.2)


def draw(cell: Cell, count: int, generator: Generator) -> Array:
    genes = generator.standard_normal((cell.entries, count))
    spread = _DECADES[generator.integers(len(_DECADES), size=count)]
    tightness = _TIGHTNESS[generator.integers(len(_TIGHTNESS), size=count)]
    # The first points are made of small integers and halves.
    plain = count // 8
    earlier: dict[tuple[int, ...], list[Array]] = {}
    for step in cell.plan.steps:
        variable, own = step.variable, genes[cell.rows[step.variable]]
        bounded = bool(step.bounds) and not cell.literal
        if variable.domain in INTEGER_DOMAINS:
            own *= _integer_scale(cell, variable, spread, own, generator)
            continue
        own *= np.exp(spread * generator.uniform(-1, 1, count))
        own[:, :plain] = generator.integers(-4, 5, (len(own), plain)) / generator.integers(
            1, 3, plain
        )
        if len(own) > 1:
            _give_structure(own, cell.shapes[variable], variable.sort is Sort.SEQUENCE, generator)
        others = earlier.setdefault(cell.shapes[variable], [])
        if others:
            _relate(own, others[generator.integers(len(others))], generator)
        others.append(own)
        if bounded and not _only_positive(step):
            _favour_ends(own, step, tightness, generator)
        elif bounded:
            own[own == 0] = 1
        else:
            own[:, _some(count, 0.06, generator)] = 0
    return genes


def _some(count: int, share: float, generator: Generator) -> Array:
    return generator.integers(count, size=generator.binomial(count, share))


def _only_positive(step: Step) -> bool:
    return all(bound.value is ZERO and bound.strict for bound in step.bounds)


def _integer_scale(
    cell: Cell, variable: Node, spread: Array, own: Array, generator: Generator
) -> Array:
    if variable in cell.plan.counters:
        return (cell.horizon + 0.5) * generator.uniform(0, 1.1, len(spread)) / abs(own)
    return 2 * np.exp(spread * generator.uniform(0, 1, len(spread)))


def _give_structure(
    own: Array, shape: tuple[int, ...], ordered: bool, generator: Generator
) -> None:
    length, count = own.shape
    uneven, sparse, tied, signed = (_some(count, 0.12, generator) for _ in range(4))
    own[:, uneven] *= np.exp(generator.uniform(-8, 2, (length, len(uneven))))
    own[:, tied] = np.copysign(own[:1, tied], own[:, tied])
    own[:, signed] = abs(own[:, signed])
    kept = generator.random((length, len(sparse))) < generator.uniform(0, 1, len(sparse)) ** 2
    kept[generator.integers(length, size=len(sparse)), np.arange(len(sparse))] = True
    own[:, sparse] *= kept
    if ordered:
        # Constant, polynomial and geometric sequences, in one direction.
        chosen, terms = _some(count, 0.6, generator), own.reshape(shape[0], -1, count)
        time = np.maximum(np.arange(shape[0])[:, None] + generator.integers(2, size=len(chosen)), 1)
        exponent = generator.choice([0, -0.5, -1, 0.5, -0.25, -0.75, -2, 1], len(chosen))
        rate = np.where(
            generator.random(len(chosen)) < 0.25, generator.normal(0, 0.4, len(chosen)), 0
        )
        profile = time**exponent * np.exp(rate * time)
        terms[..., chosen] = terms[:1, :, chosen] * profile[:, None]


def _relate(own: Array, other: Array, generator: Generator) -> None:
    count = own.shape[1]
    equal, close = _some(count, 0.03, generator), _some(count, 0.08, generator)
    parallel = _some(count, 0.2, generator)
    factors = np.exp(generator.normal(0, 2, len(parallel)))
    own[:, parallel] = other[:, parallel] * factors * generator.choice([1, 1, -1], len(parallel))
    nearness = np.exp(generator.uniform(-12, 0, len(close)))
    own[:, close] = other[:, close] * (
        1 + nearness * generator.standard_normal((len(own), len(close)))
    )
    own[:, equal] = other[:, equal]


def _favour_ends(own: Array, step: Step, tightness: Array, generator: Generator) -> None:
    chance = generator.random(own.shape[1])
    at_end = chance < tightness
    if any(bound.value is ZERO and bound.direction > 0 for bound in step.bounds):
        # The end that a formula sets is the likelier one to matter.
        own[:] = np.where(chance < 0.8 * tightness, -1.0, own)
    own *= ~at_end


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
