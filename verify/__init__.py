"""State a paper's claims once; have them proved, or refuted with a certified witness.

The names in `__all__` are the public interface, and `public.py` lists them. Every submodule is
private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verify.public import *  # noqa: F403
else:
    # Loaded on first use, so that the kernel and the certifier can be imported without them.
    def __getattr__(name: str) -> object:
        if not name.startswith("_") or name == "__all__":
            public = import_module("verify.public")
            if name == "__all__" or name in public.__all__:
                return getattr(public, name)
        raise AttributeError(f"module 'verify' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *import_module("verify.public").__all__]
