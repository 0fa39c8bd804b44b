"""Points as witnesses are written: exact rationals in strings, keyed by declared name. Trusted.

A variable that a hypothesis `b == formula` defines is left out when its value is irrational.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS
from verify.language.statement import Statement
from verify.language.syntax.node import Node, equal
from verify.language.syntax.record import Sort
from verify.language.syntax.storage import read_rational
from verify.language.user_family import UserFamily
from verify.refute.evaluate.arithmetic import Array
from verify.refute.families.tables import TABLES
from verify.refute.lower.instance import Instance, abstract_variables, family_names

# Longer numbers would slow a replay, and Python refuses more than 4300 digits by default.
_LONGEST_NUMBER, _MOST_BITS, _LARGEST_SIZE = 8000, 13_000, 100_000
_LEAST = {"index": 0, "dimension": 1}


class MalformedError(ValueError):
    """The data is not a point of this statement. The message names the cause."""


class Point(NamedTuple):
    """One point: arrays of fractions with a batch of one, and the sizes that shape them."""

    instance: Instance
    sizes: Mapping[Node, int]
    values: Mapping[Node, Array]

    @property
    def is_complete(self) -> bool:
        """Whether no value is left to be derived."""
        return len(self.values) + len(self.sizes) == len(self.instance.variables)

    def height(self) -> int:
        """Bits needed to write it down."""
        entries = (entry for value in self.values.values() for entry in value.flat)
        return sum(x.numerator.bit_length() + x.denominator.bit_length() for x in entries)


def is_writable(value: Fraction | None) -> bool:
    return (
        value is not None and max(abs(value.numerator), value.denominator).bit_length() < _MOST_BITS
    )


def definitions(instance: Instance) -> dict[Node, tuple[Node, Node]]:
    """For each real variable that a hypothesis equates with a formula: that check and formula."""
    found: dict[Node, tuple[Node, Node]] = {}
    for hypothesis in instance.hypotheses:
        sides = hypothesis.check.args if hypothesis.check.op == "eq" else ()
        for side, formula in zip(sides, sides[::-1], strict=True):
            defined = side.domain in {"real", "positive"} and side.shape == formula.shape
            if defined and side not in formula.free and side in instance.statement.variables:
                found.setdefault(side, (hypothesis.check, formula))
    return found


def narrowed(statement: Statement, formulas: Mapping[str, Node]) -> Statement:
    """With the hypotheses that the named variables equal these constants.

    It only gains hypotheses, so a point that breaks it breaks the statement.
    """
    named = {variable.name: variable for variable in statement.variables}
    for name, formula in formulas.items():
        if name not in named or formula.free or formula.shape or named[name].shape:
            raise MalformedError(f"{name} = {formula!s:.200} gives no number to a variable")
    equations = (equal(named[name], formula) for name, formula in formulas.items())
    return Statement((*equations, *statement.hypotheses), statement.conclusions)


def write(point: Point) -> Mapping[str, Any]:
    instance = point.instance
    values = {v: str(size) for v, size in point.sizes.items()}
    values |= {v: _strings(array[..., 0]) for v, array in point.values.items()}
    members = {}
    for abstract, parameters in instance.parameters.items():
        members[abstract] = {"family": instance.choice[abstract]}
        for name, parameter in parameters.declared.items():
            written = values.pop(parameter)
            if name not in parameters.optional or point.values[parameter].any():
                members[abstract][name] = written
    ordered = dict.fromkeys((*instance.statement.variables, *instance.variables))
    known = values | members
    return {variable.name: known[variable] for variable in ordered if variable in known}


def read(statement: Statement, witness: Any, users: Sequence[UserFamily] = ()) -> Point:
    if not isinstance(witness, Mapping):
        raise MalformedError("a witness maps the names of variables to their values")
    sequences = (v for v in statement.variables if v.domain == "sequence")
    formulas = [v for v in sequences if isinstance(witness.get(v.name), Mapping)]
    chosen = (*abstract_variables(statement), *formulas)
    choice = {v: _family_name(v, witness.get(v.name), users) for v in chosen}
    instance = Instance(statement, choice, users)
    stored = {v: witness[v.name] for v in instance.variables if v.name in witness}
    optional = set()
    for abstract, parameters in instance.parameters.items():
        given = witness[abstract.name]
        if unknown := [key for key in given if key != "family" and key not in parameters.declared]:
            raise MalformedError(f"the family {choice[abstract]} has no parameter {unknown[0]!r}")
        stored |= {v: given[name] for name, v in parameters.declared.items() if name in given}
        optional |= {parameters.declared[name] for name in parameters.optional}
    derived = definitions(instance)
    if missing := [v for v in instance.variables if v not in {*stored, *optional, *derived}]:
        raise MalformedError(f"it gives no value for {missing[0]}")
    sizes = {v: int(_entries(v, stored[v], ())) for v in instance.dimensions}
    if any(size > _LARGEST_SIZE for size in sizes.values()):
        raise MalformedError(f"a size above {_LARGEST_SIZE} is not supported")
    values = {}
    for variable in instance.variables:
        shape = tuple(sizes[size] if size in sizes else int(size.data) for size in variable.shape)
        if variable in stored and variable not in sizes:
            lengths = (None, *shape) if variable.sort is Sort.SEQUENCE else shape
            values[variable] = np.array(_entries(variable, stored[variable], lengths))[..., None]
        elif variable in optional:
            if any(length > _LARGEST_SIZE for length in shape):
                raise MalformedError(f"a size above {_LARGEST_SIZE} is not supported")
            values[variable] = np.full((*shape, 1), Fraction(0))
    return Point(instance, sizes, values)


def _strings(array: Array) -> Any:
    return [_strings(row) for row in array] if np.ndim(array) else str(np.asarray(array).item())


def _family_name(abstract: Node, stored: Any, users: Sequence[UserFamily]) -> str:
    names = [*family_names(abstract), *(f.name for f in users if f.stands_for is abstract)]
    names += TABLES.get(str(abstract.domain), ())
    name = stored.get("family") if isinstance(stored, Mapping) else None
    if name not in names:
        raise MalformedError(
            f'{abstract} needs {{"family": name}} with one of {", ".join(names)}, '
            f"not {name!r:.60}; "
            "a family of the author's own can be checked only by running the author's file"
        )
    return str(name)


def _entries(variable: Node, stored: Any, shape: tuple[int | None, ...]) -> Any:
    """Nested lists of fractions. A length of None is any length from 1."""
    if shape:
        if not isinstance(stored, list | tuple) or len(stored) != (shape[0] or len(stored) or 1):
            raise MalformedError(f"{variable} needs a list of {shape[0] or 'one or more'} entries")
        return [_entries(variable, entry, shape[1:]) for entry in stored]
    if isinstance(stored, str) and len(stored) > _LONGEST_NUMBER:
        raise MalformedError(f"{variable} has a number of over {_LONGEST_NUMBER} characters")
    try:
        value = read_rational(stored)
    except (StatementError, ValueError) as error:
        raise MalformedError(f"in {variable}, {error!s:.200}".rstrip(".")) from error
    whole = value.denominator == 1 and value >= _LEAST.get(str(variable.domain), value)
    if (variable.domain in INTEGER_DOMAINS and not whole) or (
        variable.domain == "positive" and value <= 0
    ):
        raise MalformedError(f"{variable} is declared {variable.domain}, and {value} is not")
    return value
