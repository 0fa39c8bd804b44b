"""The versions of the software that a verdict depends on."""

import hashlib
import platform
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

_DISTRIBUTIONS = ("lemma-verify", "sympy", "mpmath", "python-flint", "numpy", "hypothesis")
# These only propose or draw, but another version may find another certificate or witness.
_HELPERS = ("clarabel", "highspy", "scipy", "gmpy2", "jinja2")
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Installation:
    versions: Mapping[str, str]
    build: str

    @classmethod
    def here(cls) -> "Installation":
        return cls(versions(), build())


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in _DISTRIBUTIONS} | {"python": platform.python_version()}


@cache
def build() -> str:
    """A hash of our source and of the libraries' versions. Nothing is reused across builds."""
    digest = hashlib.sha256(repr((versions(), [*map(version, _HELPERS)])).encode())
    for path in sorted(_PACKAGE.rglob("*")):
        if path.suffix != ".pyc" and not path.name.startswith(".") and path.is_file():
            source = path.read_bytes()
            digest.update(f"{path.relative_to(_PACKAGE).as_posix()} {len(source)}\n".encode())
            digest.update(source)
    return digest.hexdigest()


def versions_among(used: Collection[tuple[str, str]]) -> dict[str, str]:
    """From the names and versions that workers gave. Where they differ, each is listed."""
    return {
        name: ", ".join(sorted({number for of, number in used if of == name})) or own
        for name, own in versions().items()
    }
