"""Python names for an author's names, which may be any text."""

import builtins
import keyword
import unicodedata
from collections.abc import Hashable

from verify.report.script.helpers import HELPER_NAMES, MPMATH_NAMES

_SPELLED = {"'": "_prime", "′": "_prime", "*": "_star", "^": ""}


class Identifiers:
    """Gives each key an identifier of its own, as near as it can to the name wanted."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken = {*dir(builtins), *keyword.kwlist, *MPMATH_NAMES, *HELPER_NAMES}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._given

    def __call__(self, key: Hashable, wanted: str = "") -> str:
        if key not in self._given:
            wanted = unicodedata.normalize("NFKC", wanted or str(key))
            name = "".join(_SPELLED.get(c, c if f"_{c}".isidentifier() else "_") for c in wanted)
            name = name if name.isidentifier() and name[0] != "_" else f"v{name}"
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._given[key] = name
        return self._given[key]
