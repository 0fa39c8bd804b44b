"""Kept only until tests/refute/test_families.py imports from `refute.examine`."""

from verify.refute.examine.exactly import Status, examine
from verify.refute.examine.state import SearchState

__all__ = ["Hunt", "Status"]


class Hunt(SearchState):
    examine = examine
