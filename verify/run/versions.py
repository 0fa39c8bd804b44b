"""The versions of the software that a verdict depends on."""

import platform
from functools import cache
from importlib.metadata import version

_DISTRIBUTIONS = ("lemma-verify", "sympy", "mpmath", "python-flint", "numpy", "hypothesis")


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _DISTRIBUTIONS} | {"python": platform.python_version()}
