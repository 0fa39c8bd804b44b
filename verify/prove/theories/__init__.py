"""Searches that know one subject each. They add what it gives, and hand the branch back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from verify.kernel.certificate import Proof
from verify.prove.core.branch import Branch
from verify.prove.theories import (
    cases,
    chance,
    entropy,
    extrema,
    horizons,
    limits,
    matrices,
    runs,
    sets,
    sums,
)

if TYPE_CHECKING:
    from verify.prove.prover import Prover


class Theory(Protocol):
    def applies(self, branch: Branch) -> bool:
        """Whether the branch speaks of its subject. This is asked often, so it must be quick."""

    def refute(self, branch: Branch, prover: Prover) -> Proof | None:
        """Takes over the search. `prover` has the other theories, and the general methods."""


# The first that applies leads.
THEORIES: tuple[Theory, ...] = (
    chance,
    runs,
    limits,
    horizons,
    cases,
    extrema,
    entropy,
    matrices,
    sets,
    sums,
)
