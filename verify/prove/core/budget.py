"""Limits on proof search. Work is counted, so a search ends the same way on every machine."""

from __future__ import annotations

import time


class Budget:
    """Units of work, each about a millisecond, with a deadline as the backstop."""

    def __init__(self, work: float, deadline: float | None = None, parent: Budget | None = None):
        self.work, self.deadline, self._parent = work, deadline, parent

    def spend(self, work: float = 1) -> bool:
        """Charge for some work, and say whether it may go ahead."""
        allowed = not self.exhausted
        account: Budget | None = self
        while account is not None:
            account.work -= work
            account = account._parent
        return allowed

    @property
    def exhausted(self) -> bool:
        if self.work <= 0 or (self.deadline is not None and time.monotonic() > self.deadline):
            return True
        return self._parent is not None and self._parent.exhausted

    def share(self, work: float) -> Budget:
        """A smaller budget for one attempt; what it spends is charged here too."""
        return Budget(min(work, self.work), self.deadline, self)
