"""Counting work, so that a budget gives the same result on any machine. Trusted only to stop.

One unit is roughly a microsecond on a current processor.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

_BETWEEN_CLOCK_READINGS = 5_000


class OutOfWorkError(Exception):
    """The allowance for one piece of work is spent."""


class OutOfTimeError(Exception):
    """The deadline has passed."""


class Meter:
    def __init__(self, deadline: float | None = None) -> None:
        self.spent = 0.0
        self._deadline = math.inf if deadline is None else deadline
        self._limit = math.inf
        self._next_check = 0.0

    def spend(self, work: float) -> None:
        self.spent += work
        if self.spent > self._next_check:
            if self.spent > self._limit:
                raise OutOfWorkError
            if time.monotonic() > self._deadline:
                raise OutOfTimeError
            self._next_check = min(self._limit, self.spent + _BETWEEN_CLOCK_READINGS)

    def afford(self, work: float) -> None:
        """Refuse in advance a single step that would overrun the allowance."""
        if self.spent + work >= self._limit:
            raise OutOfWorkError

    @contextmanager
    def exemption(self) -> Iterator[None]:
        """Let the block finish, whatever allowance is in force round it."""
        outer, self._limit = self._limit, math.inf
        try:
            yield
        finally:
            self._limit, self._next_check = outer, 0.0

    @contextmanager
    def allowance(self, work: float) -> Iterator[None]:
        """Abandon the block once it has done this much work; the code after it runs either way."""
        outer = self._limit
        self._limit, self._next_check = min(outer, self.spent + work), 0.0
        try:
            yield
        except OutOfWorkError:
            if self.spent > outer:
                raise
        finally:
            self._limit, self._next_check = outer, 0.0
