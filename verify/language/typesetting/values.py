"""A witness's stored values, typeset."""

import re
from collections.abc import Mapping
from decimal import Context
from typing import Any

from verify.language.errors import StatementError
from verify.language.syntax.storage import read_rational
from verify.language.typesetting import atoms
from verify.language.typesetting.boxes import Line, fenced, gap, joined, numeral, sign, width, words
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.setter import relation

_MOST_ENTRIES = 12
_WIDEST_UNEXPLAINED = 16
_DECIMAL = re.compile(r"(-?)([0-9]+\.?[0-9]*)(?:e([-+]?[0-9]+))?")


def assignment(name: str, stored: Any, labels: Labels, most: int | None = _MOST_ENTRIES) -> Line:
    between = sign(":") + gap(0.4) if isinstance(stored, Mapping) else relation("=")
    return atoms.name(labels.of_variable(name)) + between + value(stored, most)


def value(stored: Any, most: int | None = _MOST_ENTRIES) -> Line:
    """A list is cut short after `most` entries, unless that is None."""
    if isinstance(stored, Mapping):
        given = [
            words(key.replace("_", " ")) + relation("=") + value(item, most)
            for key, item in stored.items()
            if key != "family"
        ]
        family = words(str(stored.get("family", "")).replace("_", " "))
        return family + words(" with ") + joined(given) if given else family
    if isinstance(stored, list | tuple):
        entries = [value(item, most) for item in stored[:most]]
        if len(stored) > len(entries):
            entries.append(sign("…") + words(f" {len(stored):,} in all"))
        return fenced("(", joined(entries), ")")
    return _scalar(str(stored))


def _scalar(text: str) -> Line:
    try:
        exact = read_rational(text)
    except (StatementError, ValueError):
        return _decimal(text)
    line = atoms.rational(exact, flat=True)
    if width(line) <= _WIDEST_UNEXPLAINED:
        return line
    rounded = Context(prec=4).divide(exact.numerator, exact.denominator)
    return line + relation("≈") + _decimal(f"{rounded:g}")


def _decimal(text: str) -> Line:
    decimal = _DECIMAL.fullmatch(text)
    if not decimal:
        return words(text)
    size = numeral(decimal[2])
    if decimal[3]:
        size = atoms.times_power_of_ten(size, int(decimal[3]))
    return sign("−") * len(decimal[1]) + size
