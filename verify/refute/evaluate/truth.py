"""Propositions as sets of possibilities, with a margin. Trusted, apart from the margin.

A state is a sum of the bits TRUE, FALSE and UNDEFINED: one bit is a certain answer and several are
doubt. The margin is only carried along, for a search that asks for it: see approximate/margins.py.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from verify.enclosure.real import ABOVE, AT_ZERO, BELOW, NO_VALUE
from verify.language.analysis.signs import RELATION_SIGNS
from verify.refute.evaluate.arithmetic import Array

TRUE, FALSE, UNDEFINED = 1, 2, 4
UNKNOWN = TRUE | FALSE | UNDEFINED
_STATES = np.uint8(8)
NO_MARGIN = np.array([np.nan])


class Truth(NamedTuple):
    state: Array
    margin: Array

    def may_be(self, bits: int) -> Array:
        return self.state & bits != 0


@cache
def constant(state: int) -> Truth:
    margin = {TRUE: 1.0, FALSE: -1.0}.get(state, np.nan)
    return Truth(np.array([state], np.uint8), np.array([margin]))


def _table(rule: Callable[..., int], *sizes: int) -> Array:
    return np.fromfunction(np.vectorize(rule), sizes, dtype=int).astype(np.uint8)


def _relation_table(relation: str) -> Array:
    allowed = sum({-1: BELOW, 0: AT_ZERO, 1: ABOVE}[sign] for sign in RELATION_SIGNS[relation])
    others = BELOW + AT_ZERO + ABOVE - allowed
    outcomes = {allowed: TRUE, others: FALSE, NO_VALUE: UNDEFINED}
    return _table(lambda signs: sum(state for bits, state in outcomes.items() if signs & bits), 16)


def _both_evaluated(left: int, right: int) -> int:
    defined = left & ~UNDEFINED and right & ~UNDEFINED
    return (left & right & TRUE) | ((left | right) & (UNDEFINED | (FALSE if defined else 0)))


# From the possible signs of `left - right` to the relation's state.
RELATION_STATES = {relation: _relation_table(relation) for relation in RELATION_SIGNS}
_NEGATED = _table(lambda s: (s & UNDEFINED) | (s & TRUE) << 1 | (s & FALSE) >> 1, 8)
_IN_ORDER = _table(lambda left, right: left & ~TRUE | (right if left & TRUE else 0), 8, 8)
_EITHER = _NEGATED[_IN_ORDER[_NEGATED[:, None], _NEGATED]]
_ENTRIES = _table(_both_evaluated, 8, 8)


def _look_up(table: Array, row: Array, column: Array) -> Array:
    return table.take(row * _STATES + column)


def negation(truth: Truth) -> Truth:
    return Truth(_NEGATED.take(truth.state), -truth.margin)


def conjunction(left: Truth, right: Truth) -> Truth:
    """Read left to right: the right side need not be defined where the left is false."""
    return Truth(_look_up(_IN_ORDER, left.state, right.state), np.fmin(left.margin, right.margin))


def disjunction(left: Truth, right: Truth) -> Truth:
    return Truth(_look_up(_EITHER, left.state, right.state), np.fmax(left.margin, right.margin))


def at_every_entry(entries: Truth) -> Truth:
    """A relation between vectors or matrices, which one undefined entry makes undefined."""
    states = entries.state.reshape(-1, entries.state.shape[-1])
    while len(states) > 1:
        half = (len(states) + 1) // 2
        states = _look_up(_ENTRIES, states[:half], states[-half:])
    return Truth(states[0], np.fmin.reduce(entries.margin.reshape(-1, entries.margin.shape[-1])))


def choose(where: Array, chosen: Truth, otherwise: Truth) -> Truth:
    state = np.where(where, chosen.state, otherwise.state)
    return Truth(state, np.where(where, chosen.margin, otherwise.margin))
