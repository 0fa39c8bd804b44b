"""A witness as a short script that needs only mpmath.

The script lets a reader see the failure without this package. It rounds, so it certifies nothing.
"""

import ast
import math
import re
from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import Any

from verify.language.analysis.conditions import conditions
from verify.language.operators import RELATIONS
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, fold, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_integer
from verify.refute.certify import witness as witnesses
from verify.refute.certify.witness import MalformedError, Point
from verify.refute.evaluate import chance, laws
from verify.refute.findings import Violation
from verify.refute.lower.instance import Instance
from verify.report.script.helpers import HELPERS, MPMATH_NAMES
from verify.report.script.translation import Translator, UntranslatableError, literal
from verify.report.wording import failing_text
from verify.results import ClaimResult

_LEAST_DIGITS = 60
_ENDING = """\
try:
    holds = {goal}
except (ZeroDivisionError, ValueError) as error:
    print("undefined:", repr(error))
else:
{report}"""
_SIDES = """\
    print("left: ", nstr(mpf(sides[0]), {digits}))
    print("right:", nstr(mpf(sides[1]), {digits}))
    print("left - right:", nstr(mpf(sides[0] - sides[1]), 10))
"""
_OUTCOME = '    print("holds" if holds else "fails")'
_OUTSIDE_DOMAIN = '    print("holds" if holds else "undefined: this point is outside its domain")'


def witness_script(result: ClaimResult, violation: Violation) -> str | None:
    """None if some part of the statement has no formula here, as with a flow."""
    try:
        body = _body(result, violation)
    except (UntranslatableError, MalformedError):
        return None
    used, helpers = _names_in(body), []
    for name, source in HELPERS.items():
        if name in used:
            helpers.append(source)
            used |= _names_in(source)
    imported = sorted(MPMATH_NAMES & _names_in("\n".join([*helpers, body])) | {"mp"})
    heading = [f"{result.id} is {result.verdict}:", failing_text(result.stated(), violation)]
    opening = [
        *(f"# {''.join(c if c.isprintable() else ' ' for c in line)}" for line in heading),
        f"from mpmath import {', '.join(imported)}",
        f"\nmp.dps = {_digits(body, violation)}",
        "mp.trap_complex = True",
    ]
    return "\n\n\n".join(["\n".join(opening), *helpers, body]) + "\n"


def _names_in(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def _digits(body: str, violation: Violation) -> int:
    """Enough for the precision that certified it, its longest number, and its gap."""
    longest = max(map(len, re.findall("[0-9]+", body)))
    exponents = re.findall(r"e([-+]?[0-9]{1,4})\b", f"{violation.left} {violation.gap}")
    return _LEAST_DIGITS + violation.bits // 3 + 4 * longest + sum(abs(int(e)) for e in exponents)


def _body(result: ClaimResult, violation: Violation) -> str:
    statement = result.stated()
    if any(node.sort is Sort.MEASURE for node in walk(*statement.parts)):
        raise UntranslatableError
    forms = {name: form.tree() for name, form in violation.closed_forms.items()}
    statement = witnesses.narrowed(statement, forms)
    point = witnesses.read(statement, violation.witness, [f.family() for f in result.families])
    if any(_would_be_estimated(mean, point) for mean in point.instance.chances):
        raise UntranslatableError
    instance, translator = point.instance, Translator(point.instance)
    inputs = [f"{translator.name(size)} = {value}" for size, value in point.sizes.items()]
    for variable, batch in point.values.items():
        inputs.append(f"{translator.name(variable)} = {_value(variable, batch[..., 0].tolist())}")
    inputs += _derived(point, translator)
    goal = instance.conclusions[violation.conclusion]
    undefined = violation.outcome == "undefined"
    if undefined:
        needed = [c for c, necessary in conditions(goal) if necessary and _is_plain(c)]
        goal = fold("and", [*needed, goal], TRUE)
    # The certified sides have enough digits to show that they differ.
    sides = _SIDES.format(digits=max(20, len(violation.left), len(violation.right)))
    code = translator.goal(goal, near_zero=undefined)
    compares = "shown" in _names_in("\n".join([*translator.definitions, code]))
    report = _OUTSIDE_DOMAIN if undefined else sides * compares + _OUTCOME
    ending = _ENDING.format(goal=code, report=report)
    checks = list(_checks(instance, translator))
    parts = ["\n".join(inputs), *translator.definitions, "\n".join([*checks, ending])]
    return "\n\n\n".join(filter(None, parts))


def _would_be_estimated(mean: Node, point: Point) -> bool:
    """Whether the witness may rest on an exact value, which the script's few draws could belie."""
    noise, law, _ = mean.args
    entries = math.prod(point.sizes.get(size) or int(size.data) for size in noise.shape)
    values = laws.count_of_values(law)
    if values and entries * math.log2(values) <= math.log2(chance.MOST_OUTCOMES):
        return False
    is_exact = chance.design_of(mean, entries, None, chance.MOST_OUTCOMES) is not None
    return is_exact or mean.op == "expectation" or law.op == "listed"


def _is_plain(condition: Node) -> bool:
    if condition.op in {"and", "or", "implies", "not"}:
        return all(map(_is_plain, condition.args))
    return condition.op in RELATIONS and not any(part.op == "first" for part in walk(condition))


def _checks(instance: Instance, translator: Translator) -> Iterator[str]:
    skipped = []
    formulas = {v for v in instance.choice if v.sort is Sort.SEQUENCE}
    for number, hypothesis in enumerate(instance.statement.hypotheses, start=1):
        if not formulas.isdisjoint(hypothesis.free):
            skipped.append(f"H{number}")
            continue
        try:
            yield f'print("hypothesis H{number}:", {translator.expression(hypothesis)})'
        except UntranslatableError:
            skipped.append(f"H{number}")
    if skipped:
        yield f"# Hypotheses about infinitely many points are not tried here: {', '.join(skipped)}."


def _derived(point: Point, translator: Translator) -> Iterator[str]:
    """A witness leaves out an irrational value that a hypothesis defines."""
    formulas = {v: way[1] for v, way in witnesses.definitions(point.instance).items()}
    needs = {v: formula.free for v, formula in formulas.items() if v not in point.values}
    for variable in TopologicalSorter(needs).static_order():
        if variable in needs:
            yield f"{translator.name(variable)} = {translator.lowered(formulas[variable])}"


def _value(variable: Node, value: Any) -> str:
    if is_integer(variable):
        return str(value)
    if variable.sort is Sort.SEQUENCE and variable.shape:
        return f"[{', '.join(f'matrix({_entries(term)})' for term in value)}]"
    return f"matrix({_entries(value)})" if variable.shape else _entries(value)


def _entries(value: Any) -> str:
    return f"[{', '.join(map(_entries, value))}]" if isinstance(value, list) else literal(value)
