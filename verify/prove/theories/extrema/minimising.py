"""Points that may solve a problem: by a theorem that one exists, or by a formula."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from verify.kernel.certificate import Attain, InvalidCertificateError
from verify.kernel.library.fact import Stage
from verify.kernel.logic import head
from verify.kernel.rules import infer
from verify.language.analysis.conditions import expand
from verify.language.analysis.convexity import is_extended
from verify.language.errors import StatementError
from verify.language.syntax.node import Node, inner, make, number, p_norm, walk, zero
from verify.prove.core.branch import Branch, Refuter
from verify.prove.instances.library import add_stage
from verify.prove.instances.points import known_members
from verify.prove.theories.common import aside, by_one_instance, cite_by_name, obtain
from verify.prove.theories.extrema.problem import Problem, linear_in

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_PLAIN_WORK, _LEMMA_WORK = 200, 1000
# A fork of the branch that knows of the point, and the point.
Solution = tuple[Branch, Node]


def solutions(branch: Branch, problem: Problem, prover: Prover) -> Iterator[Solution]:
    """Those with a formula first, since more can be proved of them."""
    yield from by_formula(branch, problem, prover)
    yield from by_existence(branch, problem, prover)


def by_existence(branch: Branch, problem: Problem, prover: Prover) -> Iterator[Solution]:
    if (region := problem.region) is None or problem.point.domain != "real":
        return
    shape = problem.point.shape
    argmin = make("argmin", problem.point, problem.guard, problem.value)
    for norm, centre, radius in _enclosures(branch, region):
        work, step = _knowing(branch, centre, prover), Attain(argmin, norm, centre, radius)
        with suppress(InvalidCertificateError):
            if work.apply(step, _plainly_first(branch, prover)):
                yield work, obtain(work, infer(step).gives[0])
                return
    smooth, rest = problem.parts
    for modulus, norm in _moduli(branch, problem):
        for inside in _feasible(branch, problem, region):
            work = _knowing(branch, inside, prover)
            values = {"f": smooth, "h": rest, "K": region, "y": inside, "μ": modulus, "N": norm}
            settle = _plainly_first(branch, prover)
            if gives := cite_by_name(
                work, "strongly_convex_has_a_minimiser", shape, settle, **values
            ):
                yield work, obtain(work, gives[0])
                return


def _plainly_first(branch: Branch, prover: Prover) -> Refuter:
    """The theories would describe each earlier minimiser that the problem mentions, all over."""
    plain = aside(branch, prover.using(()), _PLAIN_WORK, whole=False)
    whole = aside(branch, prover, _LEMMA_WORK)
    return lambda denied: by_one_instance(denied) or plain(denied) or whole(denied)


def _knowing(branch: Branch, point: Node, prover: Prover) -> Branch:
    """A fork with what defines the point, if that is a projection or a proximal point."""
    work = branch.fork()
    add_stage(work, Stage.MEANING, prover.budget, {point: None}, settle=prover.quickly)
    return work


def _enclosures(branch: Branch, region: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Balls that may hold the set, each as a norm, a centre and a radius."""
    shape = region.inputs[0]
    origin = zero(shape)
    if region.op in {"ball", "simplex", "box"}:
        yield p_norm(shape), origin, number(0)  # the rule knows that these are bounded
    for fact in branch.facts:
        bound = []
        while fact.op == "forall" and region in walk(fact):
            bound.append(fact.args[0])
            fact = head(fact.args[2])
        fact = head(fact.args[1]) if fact.op == "or" else fact
        if bound and fact.op in {"le", "lt"} and set(bound).isdisjoint(fact.args[1].free):
            length, radius = fact.args
            if length.op == "pow":
                length, radius = length.args[0], 1 + abs(radius)
            if length.op == "apply" and length.args[0].op in {"lp", "dual", "variable"}:
                with suppress(StatementError):
                    centre = make("project", region, origin) if bound[1:] else origin
                    yield make("ball", length.args[0], 0).args[0], centre, radius


def _moduli(branch: Branch, problem: Problem) -> Iterator[tuple[Node, Node]]:
    """From the coefficient of a squared length, or of a function that is strongly convex."""
    algebra, point = branch.algebra, problem.point
    form = algebra.form(problem.parts[0](point))
    if point.shape and (parts := linear_in(algebra, form, inner(point, point))):
        yield 2 * parts[0], p_norm(point.shape)
    elif not point.shape:
        curvature = algebra.canonical(
            problem.at(point + 1) + problem.at(point - 1) - 2 * problem.value
        )
        yield from [(curvature, p_norm(()))] if point not in curvature.free else ()
    for fact in list(branch.context.facts):
        if fact.op == "property" and fact.data == "strongly_convex":
            function, modulus, norm = fact.args
            fits = function.inputs == (point.shape,) and function.op != "lambda"
            if fits and (parts := linear_in(algebra, form, function(point))):
                # Roots in the other terms' denominators can disguise the weight 1.
                yield parts[0] * modulus if algebra.form(parts[0] - 1) else modulus, norm


def _feasible(branch: Branch, problem: Problem, region: Node) -> list[Node]:
    origin, rest = zero(problem.point.shape), problem.parts[1]
    if not is_extended(rest):
        return [origin if region.op == "space" else make("project", region, origin)]
    extended = [v for v in rest.free if v.domain == "closed_convex"]
    if region.op == "space" and extended[0].inputs == region.inputs:
        return [make("prox", extended[0], 1, origin)]
    return known_members(branch, region)[:3]


def by_formula(branch: Branch, problem: Problem, prover: Prover) -> Iterator[Solution]:
    """None of them is known to be best. That is for the caller to prove."""
    point, region = problem.point, problem.region
    stated = (f for f in branch.context.facts if f.op == "property" and f.data in _LEAST)
    for fact in dict.fromkeys(stated):
        if fact.args[1].shape == point.shape and fact.args[0] in walk(problem.value):
            yield branch.fork(), fact.args[1]
    if region is None or point.domain not in {"real", "positive"}:
        return
    with suppress(StatementError, InvalidCertificateError):
        for candidate in _stationary(branch, problem, region):
            yield _knowing(branch, candidate, prover), candidate
        slope = branch.algebra.canonical(make("grad", problem.parts[0], point))
        if problem.is_smooth and point not in slope.free:
            yield from _extreme_points(branch, region, slope)


_LEAST = {"minimiser", "subgradient"}


def _stationary(branch: Branch, problem: Problem, region: Node) -> Iterator[Node]:
    """Where the slope is 0, if that is linear in the point, its exponential or its logarithm."""
    algebra, point, (smooth, rest) = branch.algebra, problem.point, problem.parts
    whole = make("lambda", point, problem.value, data="")
    is_formula = not any(v.inputs for v in rest.free if v.domain != "set")
    for function in [smooth, whole] if is_formula and not problem.is_smooth else [smooth]:
        slope = algebra.form(expand(make("grad", function, point)))
        for op, inverse in ((None, None), ("exp", "log"), ("log", "exp")):
            parts = linear_in(algebra, slope, make(op, point) if op else point)
            if parts is None or point in parts[0].free + parts[1].free:
                continue
            root = algebra.canonical(zero(point.shape) - parts[1] / parts[0])
            root = make(inverse, root) if inverse else root
            if function is smooth and not problem.is_smooth:
                if not op and not parts[0].shape and region.op == "space":
                    yield make("prox", rest, 1 / parts[0], root)
            else:
                yield from [root] if region.op != "variable" else ()
                yield from (
                    [make("project", region, root)] if region.op != "space" and not op else ()
                )


def _extreme_points(branch: Branch, region: Node, slope: Node) -> Iterator[Solution]:
    """Where a linear function is least."""
    work = branch.fork()
    if region.op == "box":
        low, high = region.args
        yield work, (low + high) / 2 - make("sign", slope) * (high - low) / 2
    elif region.op == "ball":
        gives = cite_by_name(work, "dual_norm_is_attained", slope.shape, N=region.args[0], v=-slope)
        yield from [(work, region.args[1] * obtain(work, fact)) for fact in gives]
    elif region.op == "simplex":
        gives = cite_by_name(work, "greatest_entry", slope.shape, v=-slope)
        yield from [(work, make("basis", obtain(work, fact), *slope.shape)) for fact in gives]
