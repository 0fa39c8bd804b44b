"""Instances of a branch's own facts about all points."""

from collections.abc import Iterator, Sequence

from verify.kernel.certificate import Instantiate, InvalidCertificateError
from verify.kernel.logic import gap, head, instance, universal
from verify.kernel.ratios import Ratio, multiply
from verify.language.analysis.signs import POSITIVE, signs_of
from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS
from verify.language.operators.leaves import ZERO
from verify.language.operators.properties import has_property
from verify.language.syntax.node import Node, conjuncts, inner, make, number, variable, walk, zero
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import class_of, is_norm
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter, no_search
from verify.prove.core.budget import Budget
from verify.prove.core.terms import Terms, outside_runs
from verify.prove.instances.locality import Locality
from verify.prove.instances.triggers import MOST_INSTANCES

_NAMED_POINTS = {"variable", "at", "argmin", "project", "resolvent"}


def subgradient_points(branch: Branch) -> Iterator[Node]:
    """Values and slopes that no comparison mentions, though a subgradient is known there."""
    for fact in branch.context.facts:
        if fact.op == "property" and fact.data in {"subgradient", "minimiser"}:
            yield fact.args[0](fact.args[1])
            yield from (n for n in outside_runs(fact.args[2]) if _is_a_slope(n, branch))


def _is_a_slope(node: Node, branch: Branch) -> bool:
    return node.op == "grad" and branch.context.variables.keys() >= set(node.free)


def add_subgradients(branch: Branch, terms: Terms) -> None:
    """A finite convex function has one wherever it is evaluated."""
    for function in (f for f in terms.functions() if class_of(f) == "convex"):
        for point in terms.points([function]):
            slope = make("grad", function, point)
            branch.have(has_property("subgradient", function, point, slope), no_search)


def gradient_steps(branch: Branch, terms: Terms) -> list[Node]:
    """x - ∇f(x)/L wherever a smooth function's gradient is mentioned: a classic point to try."""
    smooth = [f.args for f in branch.context.facts if f.op == "property" and f.data == "smooth"]
    return [
        node.args[1] - node / constant
        for function, constant, _ in smooth
        for node in terms.all
        if node.op == "grad" and node.args[0] is function and signs_of(constant) == POSITIVE
    ]


def add_descents(branch: Branch, terms: Terms) -> list[Node]:
    """Bound each smooth function at its gradient steps, which are returned."""
    found = []
    for function, curvature, classes in _descending(branch, terms):
        for point in terms.points([function]):
            step = point - make("grad", function, point) / curvature
            for known in classes:
                if (general := instantiate(branch, head(known), step)) is not None:
                    instantiate(branch, general, point)
                    branch.retire(general)
            found.append(step)
    return found


def _descending(branch: Branch, terms: Terms) -> Iterator[tuple[Node, Node, list[Node]]]:
    """Functions with a bound at every point, each with its curvature and the classes that give it.

    Interpolation of a convex function already compares each gradient step with a minimiser.
    """
    stated = [fact for fact in branch.context.facts if fact.op == "property"]
    bounds = [f for f in branch.facts if f.op == "forall" and f.args[2].op != "forall"]
    for function in terms.functions():
        names = {fact.data for fact in stated if fact.args[0] is function}
        is_covered = names & {"convex", "strongly_convex"} and names & {"subgradient", "minimiser"}
        if is_covered or not any(function in walk(bound) for bound in bounds):
            continue
        curvature, classes = _curvature(branch, function, stated)
        if classes and signs_of(curvature) == POSITIVE:
            yield function, curvature, classes


def _curvature(branch: Branch, function: Node, stated: list[Node]) -> tuple[Node, list[Node]]:
    """From above, of a function or of a combination of functions with numbers for weights."""
    algebra, total, classes = branch.algebra, ZERO, []
    if len(function.inputs) != 1 or function.shape:
        return ZERO, []
    point = branch.fresh(variable("v", "real", *function.inputs[0]))
    form = algebra.form(function(point))
    for atom in form.atoms:
        value, weight = algebra.nodes[atom], _coefficient(form, atom).constant
        if value.op != "apply" or value.args[1] is not point or not weight:
            return ZERO, []
        wanted = ("smooth",) if weight > 0 else ("strongly_convex", "convex")
        own = (f for name in wanted for f in stated if (f.data, f.args[0]) == (name, value.args[0]))
        if (known := next(own, None)) is None:
            return ZERO, []
        total += 0 if known.data == "convex" else number(weight) * known.args[1]
        classes.append(known)
    return algebra.canonical(total), classes


def may_add_points(branch: Branch, terms: Terms) -> bool:
    """Whether `add_subgradients`, `add_descents` or `touching_points` has anything to give."""
    has_slopes = any(class_of(function) == "convex" for function in terms.functions())
    return has_slopes or any(_descending(branch, terms)) or bool(touching_points(branch))


def touching_points(branch: Branch) -> list[Node]:
    """Where a quadratic that a hypothesis puts above a function comes nearest to each tangent."""
    algebra, found = branch.algebra, []
    stated = [
        f.args for f in branch.context.facts if f.op == "property" and f.data == "subgradient"
    ]
    stated_for_all = (f for f in branch.context.facts if f.op == "forall" and f in branch.facts)
    for point, guard, body in (fact.args for fact in stated_for_all):
        if guard.op != "true" or len(point.shape) != 1 or body.op not in {"le", "ge"}:
            continue
        form = algebra.form(gap(body)[0])
        # The form is height × h(v) + curve × |v|² + <slope, v> + terms without v.
        own = {a: _coefficient(form, a) for a in form.atoms if point in algebra.nodes[a].free}
        parts = {algebra.nodes[atom]: algebra.node(value) for atom, value in own.items()}
        curve = parts.pop(inner(point, point), None)
        values = [node for node in parts if node.op == "apply" and node.args[1] is point]
        products = [node for node in parts if node.op == "inner" and point in node.args]
        if curve is None or len(values) != 1 or len(parts) != 1 + len(products):
            continue
        slope = sum((parts[n] * n.args[n.args[0] is point] for n in products), zero(point.shape))
        tangents = (known for function, _, known in stated if function is values[0].args[0])
        nearest = (-(parts[values[0]] * tangent + slope) / (2 * curve) for tangent in tangents)
        # With a root in a denominator, an atom's own tree may have another form.
        found += [
            v if algebra.powers else algebra.canonical(v) for v in nearest if point not in v.free
        ]
    return found


def add_point_instances(
    branch: Branch, budget: Budget, locality: Locality, hinted: Sequence[Node]
) -> None:
    """Instantiate each fact about all points at the points where its functions are evaluated."""
    terms = locality.terms
    for fact in list(branch.facts):
        if fact.op != "forall" or fact.args[0].domain in INTEGER_DOMAINS:
            continue
        functions = [n for n in walk(fact) if n.sort is Sort.FUNCTION and not is_norm(n)]
        points = terms.points(functions)
        if not points or not _is_evaluated_at(fact):
            points = [*(n for n in terms.all if n.op in _NAMED_POINTS), *points]
        points = [p for p in terms.distinct([*points, *hinted]) if p.sort is Sort.VALUE]
        setting = (*functions, *locality.latest_point(functions, fact))
        pending: list[tuple[Node, tuple[Node, ...]]] = [(fact, ())]
        count = 0
        while pending and count < MOST_INSTANCES:
            general, used = pending.pop(0)
            branch.retire(general)
            for point in _fitting(branch, terms, general, points, used):
                if not locality.admits((*setting, *used, point)):
                    continue
                if not budget.spend(0.1):
                    return
                count += 1
                result = instantiate(branch, general, point)
                if result is not None and result.op == "or" and _premise(general) is not None:
                    result = head(result.args[1]) if branch.resolve(result, no_search) else None
                if result is not None and result.op == "forall":
                    pending.append((result, (*used, point)))


def _coefficient(form: Ratio, atom: int) -> Ratio:
    """Of the atom's first power."""
    alone = ((atom, 1),)
    terms = {multiply(m, alone, -1): value for m, value in form.terms.items() if alone[0] in m}
    return Ratio(terms, form.denominator).cancelled()


def _is_evaluated_at(fact: Node) -> bool:
    """Whether some function is applied at a term in the fact's variable."""
    applied = (
        n for n in walk(fact) if n.op in {"apply", "grad", "bregman"} and not is_norm(n.args[0])
    )
    bound = {node.args[0] for node in walk(fact) if node.op == "forall"}
    return any(not bound.isdisjoint(node.free) for node in applied)


def _premise(general: Node) -> Node | None:
    """The membership that a fact about all points asks of its point, if it asks for one."""
    point, guard, body = general.args
    premises = conjuncts(guard) + (conjuncts(body.args[0]) if body.op == "implies" else ())
    asked = (p for p in premises if p.data in {"member", "in_image"} and p.args[-1] is point)
    return next((p for p in asked if p.args[0].op != "space"), None)


def known_members(branch: Branch, owner: Node) -> list[Node]:
    """The points that are stated to be in a set, or in the domain of a function."""
    stated = (f for f in branch.context.facts if f.op == "property" and f.args[0] is owner)
    points = (fact.args[1] for fact in stated if fact.data in {"member", "in_domain"})
    return Terms(branch.algebra, ()).distinct(points)


def _fitting(
    branch: Branch, terms: Terms, general: Node, points: Sequence[Node], used: Sequence[Node]
) -> list[Node]:
    bound, premise = general.args[0], _premise(general)
    if premise is None:
        inside = head(general.args[2])
        if inside.op == "forall" and (image := _premise(inside)) and image.data == "in_image":
            points = _images(branch, image.args[0], 1)
        return [p for p in points if p.shape == bound.shape and p not in used]
    if premise.data == "in_image":
        known = _images(branch, premise.args[0], 2)
    else:
        known = [*known_members(branch, premise.args[0]), *points, zero(bound.shape)]
    spent = set(map(terms.canonical, used))
    fitting = (p for p in terms.distinct(known) if p.shape == bound.shape)
    return [
        point
        for point in fitting
        if (premise.data == "in_image" or terms.canonical(point) not in spent)
        and branch.context.is_evident(substitute(premise, {bound: point}))
    ]


def _images(branch: Branch, relation: Node, place: int) -> list[Node]:
    stated = (f for f in branch.context.facts if f.data == "in_image" and f.args[0] is relation)
    return Terms(branch.algebra, ()).distinct(fact.args[place] for fact in stated)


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
