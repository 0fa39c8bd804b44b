"""Certificates as JSON: `{"terms": table, "steps": [{"rule": name, field: value, ...}]}`.

A term is its row in the table. Reading follows the declared type of each field, so a damaged
certificate gives an error and never a malformed step.
"""

from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from verify.kernel.certificate import InvalidCertificateError, Proof
from verify.language.syntax.node import Node
from verify.language.syntax.storage import TableReader, TableWriter, read_rational


def proof_to_json(proof: Proof) -> dict[str, Any]:
    table = TableWriter()
    return {"steps": _write(proof, table), "terms": table.rows}


def proof_from_json(stored: Any) -> Proof:
    try:
        proof: Proof = _read(stored["steps"], Proof, TableReader(stored["terms"]))
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InvalidCertificateError(f"the stored certificate is damaged: {error}") from error
    return proof


def _write(value: Any, table: TableWriter) -> Any:
    if isinstance(value, Node):
        return table.add(value)
    if isinstance(value, tuple):
        return [_write(item, table) for item in value]
    if is_dataclass(value):
        parts = {field.name: _write(getattr(value, field.name), table) for field in fields(value)}
        return {"rule": type(value).__name__, **parts}
    return str(value) if isinstance(value, Fraction) else value


_field_types = cache(get_type_hints)


def _read(value: Any, kind: Any, table: TableReader) -> Any:
    if kind is Node:
        return table.node(value)
    if kind is Fraction:
        return read_rational(value)
    if get_origin(kind) is tuple and isinstance(value, list):
        items = get_args(kind)
        kinds = [items[0]] * len(value) if items[-1] is ... else items
        return tuple(_read(item, k, table) for item, k in zip(value, kinds, strict=True))
    for option in get_args(kind) if isinstance(kind, UnionType) else [kind]:
        if type(value) is option:
            return value
        if (
            isinstance(value, dict)
            and isinstance(option, type)
            and value["rule"] == option.__name__
        ):
            types = _field_types(option).items()
            return option(**{name: _read(value[name], k, table) for name, k in types})
    raise TypeError(f"{value!r:.60} is not what this field holds")
