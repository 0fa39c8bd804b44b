"""The textbook facts that a proof may cite. Trusted; the tests try each one numerically."""

from verify.kernel.library import elementary, functions, vectors
from verify.kernel.library.fact import Fact

LIBRARY: dict[str, Fact] = elementary.FACTS | vectors.FACTS | functions.FACTS
