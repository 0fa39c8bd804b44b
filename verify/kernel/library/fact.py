"""The form of a library entry. Its statement is trusted; the kernel never reads its triggers."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from verify.language.statement import Statement
from verify.language.syntax.node import Node

Nodes: TypeAlias = Node | tuple[Node, ...]


class Stage(Enum):
    """When search looks for a fact's instances."""

    # In the vector search, patterns are matched against terms as they were written.
    MEANING = auto()  # first, and with a search for the hypotheses
    BOUND = auto()  # linear, so even the quick search for a guard has it
    INEQUALITY = auto()  # for the linear and semidefinite programmes
    LENGTH = auto()  # the same, but Euclidean norms count only if one is not squared
    DISTINCT = auto()  # the same, and a proof may start from it as from the goal
    ENTRY = auto()  # only if the goal is about one entry of a vector
    INTERPOLATION = auto()  # a function's first such fact takes the place of its hypotheses
    WEAKENING = auto()  # only once the first has failed
    # From here on they are matched against the atoms of normal forms.
    SUMMING = auto()  # in the vector search, once all other facts are in
    REWRITE = auto()  # an equation that removes the atom; its hypotheses are split into cases
    SPLIT = auto()  # the same, for a way to write the argument that a method proposes
    NAME = auto()  # all there is to know of the atom, which then becomes a variable
    ESTIMATE = auto()  # for the scalar programmes
    COMPARISON = auto()  # the same, once estimates have failed

    def on(
        self, *patterns: Nodes, at: Mapping[Node, Node] | None = None, near: Nodes = ()
    ) -> Trigger:
        return Trigger(self, tuple(map(_several, patterns)), at or {}, _several(near))


class Trigger(NamedTuple):
    stage: Stage
    # One of each must match: a term matches a term, a proposition a fact, and a variable a hint.
    patterns: tuple[tuple[Node, ...], ...]
    # Values for the variables that no pattern has.
    at: Mapping[Node, Node]
    # Terms that must each share an atom with the branch's facts, however those are written.
    near: tuple[Node, ...]


class Fact(NamedTuple):
    statement: Statement
    source: str
    triggers: tuple[Trigger, ...]


# For a step of one method, which computes the values and cites the fact by name.
STEP: list[Trigger] = []


def fact(*conclusions: Node, given: Nodes = (), source: str, use: Trigger | list[Trigger]) -> Fact:
    """Wherever `given` holds, the conclusions must be defined as well as true."""
    triggers = tuple(use) if isinstance(use, list) else (use,)
    return Fact(Statement(_several(given), conclusions), source, triggers)


def _several(nodes: Nodes) -> tuple[Node, ...]:
    return nodes if isinstance(nodes, tuple) else (nodes,)
