"""Adds to a branch the instances of its general facts, and of the library's, that may help."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations

from verify.kernel.certificate import Cite, Instantiate, InvalidCertificateError
from verify.kernel.library import LIBRARY
from verify.kernel.logic import gap, has_entries, head, instance, is_comparison, universal
from verify.language.definitions import has_property
from verify.language.errors import StatementError
from verify.language.node import Node, make, walk
from verify.language.operators import INTEGER_DOMAINS, Sort
from verify.language.shapes import is_integer, is_norm
from verify.language.signs import POSITIVE, signs_of
from verify.language.statement import Statement
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.core.terms import Terms
from verify.prove.instances.matching import Binding, extend, triggers

# Strongest first: each makes the later ones, and the definitions it rests on, redundant.
_INTERPOLATIONS = (
    "smooth_strongly_convex_interpolation",
    "smooth_convex_interpolation",
    "smooth_interpolation",
)
_SUBGRADIENTS = (
    "prox_of_differentiable",
    "prox_of_convex",
    "prox_of_closed_convex",
    "chosen_subgradient",
    "tangent_is_only_subgradient",
)
_BOUNDS = ("floor_bounds", "ceil_bounds", "abs_bounds", "min_bounds", "max_bounds")
_MOST_INSTANCES = 700


def cite(
    branch: Branch, source: str | Statement, values: Iterable[Node], settle: Refuter = no_search
) -> bool:
    """Cite a fact at these values, if they fit its variables and meet its hypotheses."""
    try:
        return branch.apply(Cite(source, tuple(values)), settle)
    except (InvalidCertificateError, StatementError):
        return False


def cite_by_name(branch: Branch, name: str, settle: Refuter = no_search, **values: Node) -> bool:
    """Cite a library fact, with its dimensions read from the values' shapes."""
    variables = LIBRARY[name].statement.variables
    chosen = {variable: values[variable.name] for variable in variables if variable.name in values}
    for variable, value in list(chosen.items()):
        chosen.update(
            zip(variable.args, value.inputs[0] if value.inputs else value.shape, strict=True)
        )
    return cite(branch, name, (chosen[variable] for variable in variables), settle)


def _on_any_space(names: Iterable[str]) -> list[str]:
    return [name + ending for name in names for ending in ("", "_on_the_line")]


def _property_bindings(branch: Branch, statement: Statement) -> list[Binding]:
    bindings: list[Binding] = [{}]
    for hypothesis in statement.hypotheses:
        if hypothesis.op == "property":
            bindings = list(extend(bindings, hypothesis, branch.context.facts))
    return bindings


def _cite_where_mentioned(
    branch: Branch, names: Iterable[str], terms: Terms, settle: Refuter
) -> None:
    for name in names:
        statement = LIBRARY[name].statement
        for binding in _property_bindings(branch, statement):
            complete = len(binding) == len(statement.variables)
            for full in (
                [binding] if complete else extend([binding], triggers(statement)[0], terms.all)
            ):
                cite(branch, name, (full[variable] for variable in statement.variables), settle)


def add_subgradients(branch: Branch, terms: Terms, settle: Refuter) -> None:
    _cite_where_mentioned(branch, _on_any_space(_SUBGRADIENTS), terms, settle)
    for node in terms.all:
        if node.op == "grad" and node.data is not None:
            # The library speaks only of the first choice.
            branch.have(has_property("subgradient", *node.args, node), no_search)
        elif node.op == "least_squares":
            cite_by_name(branch, node.op, settle, **dict(zip("Abr", node.args, strict=True)))


def subgradient_points(branch: Branch) -> Iterator[Node]:
    """Values that no fact mentions, though a subgradient is known there."""
    for fact in branch.context.facts:
        if fact.op == "property" and fact.data == "subgradient":
            yield fact.args[0](fact.args[1])


def add_bounds(branch: Branch, terms: Terms) -> None:
    """What floor, ceil, abs, min and max are bounded by, and that integers leave gaps."""
    _cite_where_mentioned(branch, _BOUNDS, terms, no_search)
    for fact in list(branch.facts):
        if fact.op in {"lt", "gt"} and all(map(is_integer, fact.args)):
            cite(branch, "integer_gap", fact.args if fact.op == "lt" else fact.args[::-1])


def add_interpolation(
    branch: Branch, terms: Terms, hinted: Sequence[Node], settle: Refuter, *, strongest: bool
) -> list[Node]:
    """Add interpolation inequalities, and return the functions that got some.

    The strongest for a function implies the others and its definitions, which then only slow the
    search down. Yet a proof from it may have to divide by L - μ, which can be 0.
    """
    covered: list[Node] = []
    if not strongest:
        _cite_where_mentioned(branch, _on_any_space(["strongly_convex_is_convex"]), terms, settle)
    for name in _on_any_space(_INTERPOLATIONS):
        for binding in _property_bindings(branch, LIBRARY[name].statement):
            function = next(value for value in binding.values() if value.inputs)
            if function.op != "variable" or (strongest and function in covered):
                continue
            extra = [hint for hint in hinted if (hint.shape,) == function.inputs]
            pairs = list(permutations(terms.distinct(terms.points([function]) + extra), 2))
            values = {variable.name: value for variable, value in binding.items()}
            if len(pairs) <= _MOST_INSTANCES and all(
                cite_by_name(branch, name, settle, **values, x=x, y=y) for x, y in pairs
            ):
                covered.append(function)
    for fact in branch.context.facts if strongest else ():
        implied = fact.op == "property" and fact.data in {"smooth", "convex", "strongly_convex"}
        if implied and fact.args[0] in covered and (len(fact.args) < 3 or fact.args[2].data == 2):
            branch.retire(head(fact))
    return covered


def gradient_steps(branch: Branch, terms: Terms) -> list[Node]:
    """x - ∇f(x)/L wherever a smooth function's gradient is mentioned: a classic point to try."""
    smooth = [f.args for f in branch.context.facts if f.op == "property" and f.data == "smooth"]
    return [
        node.args[1] - node / constant
        for function, constant, _ in smooth
        for node in terms.all
        if node.op == "grad" and node.args[0] is function and signs_of(constant) == POSITIVE
    ]


def add_point_instances(branch: Branch, terms: Terms, hinted: Sequence[Node]) -> None:
    """Instantiate each fact about all points at the points where its functions are evaluated."""
    for fact in list(branch.facts):
        if fact.op != "forall" or fact.args[0].domain in INTEGER_DOMAINS:
            continue
        functions = [n for n in walk(fact) if n.sort is Sort.FUNCTION and not is_norm(n)]
        points = terms.points(functions) or [n for n in terms.all if n.op in {"variable", "at"}]
        points = [p for p in terms.distinct([*points, *hinted]) if p.sort is Sort.VALUE]
        pending: list[tuple[Node, tuple[Node, ...]]] = [(fact, ())]
        count = 0
        while pending and count < _MOST_INSTANCES:
            general, used = pending.pop(0)
            branch.retire(general)
            for point in points:
                if point.shape == general.args[0].shape and point not in used:
                    count += 1
                    if (result := instantiate(branch, general, point)) and result.op == "forall":
                        pending.append((result, (*used, point)))


def instantiate(
    branch: Branch, fact: Node, value: Node, settle: Refuter = no_search
) -> Node | None:
    """Add an instance, dropping its guard if that is evident, and return what it says."""
    try:
        if not branch.apply(Instantiate(fact, value), settle):
            return None
    except (InvalidCertificateError, StatementError):
        return None
    quantifier = universal(fact)
    result = head(instance(quantifier, value))
    if quantifier.args[1].op != "true" and branch.resolve(result, no_search):
        return head(result.args[1])
    return result


def add_vector_facts(branch: Branch, terms: Terms, hinted: Sequence[Node]) -> None:
    """Sums of entrywise relations, squared lengths, and vector equations as inner products."""
    squared = [n.args[0] for n in terms.all if n.op == "inner" and n.args[0] is n.args[1]]
    for vector in terms.distinct([*squared, *(hint for hint in hinted if len(hint.shape) == 1)]):
        if len(branch.algebra.form(vector).numerator) > 1:
            cite_by_name(branch, "square_nonnegative", u=vector)
    relations = [fact for fact in branch.facts if is_comparison(fact) and has_entries(fact)]
    if not relations:
        return
    scalars = (f for f in branch.facts if is_comparison(f) and not has_entries(f))
    atoms = {a for fact in scalars for a in branch.algebra.form(gap(fact)[0]).atoms}
    products = (branch.algebra.nodes[atom] for atom in sorted(atoms))
    sides = dict.fromkeys(side for n in products if n.op == "inner" for side in n.args)
    for fact in relations:
        difference = gap(fact)[0]
        if fact.op != "eq":
            strict = "strict_" if fact.op in {"lt", "gt"} else ""
            cite_by_name(branch, strict + "sum_over_coordinates", u=difference)
            continue
        one = make("fill", 1, *difference.shape)
        left, right = (side if side.shape else side * one for side in fact.args)
        for other in [one, *(side for side in sides if side.shape == difference.shape)]:
            cite_by_name(branch, "equal_inner_products", u=left, v=right, w=other)
