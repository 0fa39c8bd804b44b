"""What a reader needs beside a statement: its variables' ranges and its definitions' formulas."""

from collections.abc import Iterable, Iterator

from verify.language.definitions import next_term, recurrence_parts
from verify.language.node import Node, make, walk
from verify.language.typesetting.boxes import (
    Line,
    gap,
    joined,
    numeral,
    scripted,
    sign,
    symbol,
    words,
)
from verify.language.typesetting.layout import formula, relation

_DESCRIPTIONS = {
    "differentiable": " differentiable on ",
    "convex": " convex on ",
    "closed_convex": " closed and convex on ",
    "operator": " mapping into itself ",
    "sequence": " a sequence in ",
    "norm": " a norm on ",
}


def ranges(variables: Iterable[Node]) -> list[Line]:
    """One line for each group of variables that are declared alike."""
    groups: dict[tuple[str | None, tuple[Node, ...]], list[Line]] = {}
    for variable in variables:
        groups.setdefault((variable.domain, variable.args), []).append(formula(variable))
    return [joined(names) + _range(*declared) for declared, names in groups.items()]


def _range(domain: str | None, sizes: tuple[Node, ...]) -> Line:
    space = symbol("ℝ")
    if sizes:
        space = scripted(space, above=joined(map(formula, sizes), sign("×")))
    if domain in _DESCRIPTIONS:
        return words(_DESCRIPTIONS[domain]) + space
    if domain == "law":
        return words(" a distribution on ") + space
    if domain == "positive":
        return relation(">") + numeral("0")
    if domain in {"index", "dimension"}:
        least = numeral("0" if domain == "index" else "1")
        return relation("∈") + scripted(symbol("ℤ"), below=sign("≥") + least)
    return relation("∈") + (symbol("ℤ") if domain == "integer" else space)


def folded(*roots: Node) -> list[Node]:
    """The definitions that these trees show by name, each after those that it uses."""
    definitions = (n for n in walk(*roots) if n.op in {"named", "lambda", "recurrence"})
    return [node for node in definitions if node.data != ""]  # an integrand has no name


def defined_names(definition: Node) -> tuple[str, ...]:
    if definition.op == "recurrence":
        return tuple(state.name for state in definition.bound[1:])
    return (definition.name,)


def unfolded(definition: Node) -> Iterator[Line]:
    """A definition's equations."""
    if definition.op == "recurrence":
        yield from _recurrence(definition)
    else:
        head = definition(*definition.bound) if definition.op == "lambda" else definition
        yield formula(head) + relation("≔") + formula(definition.args[-1])


def _recurrence(system: Node) -> Iterator[Line]:
    index, _, starts, _ = recurrence_parts(system)
    for position, start in enumerate(starts):
        sequence = make("state", system, data=position)
        term, update = make("at", sequence, index + 1), next_term(sequence, index)
        if update.op == "inverse_gradient":
            term, update = make("grad", update.args[0], term), update.args[1]
        step = formula(make("eq", term, update))
        first = formula(make("at", sequence, 0))
        # A start named x_0 is already printed as the first term.
        opening = () if first == formula(start) else first + relation("=") + formula(start)
        yield opening + sign(",") + gap(1, may_break=True) + step if opening else step
