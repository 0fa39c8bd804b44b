"""Kept only until tests/refute/test_families.py imports from `refute.examine`."""

from verify.refute.examine.in_floats import screen
from verify.refute.sample.draws import draw

__all__ = ["draw", "screen"]
