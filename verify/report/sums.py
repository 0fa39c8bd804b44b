"""A `Combine` step as a reader would write it: the goal as a weighted sum of named facts."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from verify.kernel.certificate import Term
from verify.kernel.context import Context
from verify.kernel.logic import gap, head, negate
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Ratio
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, inner, number
from verify.language.typesetting.boxes import Line, fenced, joined, words
from verify.language.typesetting.setter import PRODUCT, operation
from verify.report.origins import Origins
from verify.report.tidying import TidyFormulas, tidy


class Summand(NamedTuple):
    product: Line
    # For each fact, whichever the product does not show: its name, or the fact itself.
    reasons: tuple[Line, ...]


class WeightedSum(NamedTuple):
    """The summands add up to `total`. Unless `direct`, their signs make that impossible."""

    total: Line
    summands: tuple[Summand, ...]
    direct: bool
    # The equations between matrices, such as a symmetry, by which terms of an indirect sum cancel.
    cancelling: Line = ()


def weighted_sum(
    terms: Sequence[Term], origins: Origins, algebra: Algebra, formula: TidyFormulas
) -> WeightedSum:
    terms = [term for term in terms if _form(term, algebra)]
    total = algebra.reduce(Ratio.sum([_form(term, algebra) for term in terms]))
    goals = [term for term in terms if any(origins[fact].is_goal for fact in term.facts)]
    if len({term.facts for term in goals}) != 1 or not _is_plain_goal(goals[0], origins):
        summands = tuple(_summand(term, origins, formula) for term in terms)
        left, why = reduced(algebra.node(total), origins, algebra, formula)
        return WeightedSum(formula(left), summands, False, why)
    goal, others = goals[0], [term for term in terms if term not in goals]
    if goals[1:]:
        multiples = (_form(Term(term.weight, (), term.square), algebra) for term in goals)
        goal = Term(algebra.node(Ratio.sum(multiples)), goal.facts)
    weight = goal.weight
    if weight.op == "number" and weight.data > 0:
        others = [_scaled(term, weight, algebra) for term in others]
        total, weight = total * algebra.form(1 / weight), ONE
    facts = (head(negate(f)) if origins[f].is_goal else f for f in goal.facts)
    factors = [weight, *map(_slack, facts), _squared(goal.square)]
    summands = tuple(_summand(term, origins, formula) for term in others)
    whole = algebra.node(algebra.form(ZERO) - total)
    rest, why = reduced(whole, origins, algebra, formula)
    if rest is not ZERO:
        summands += (Summand(formula(rest, PRODUCT), (_plain_sign(rest, ONE),)),)
    if why:
        vanishing = formula(algebra.node(algebra.form(whole - rest)), PRODUCT)
        summands += (Summand(vanishing, (words("it is 0, as ") + why,)),)
    return WeightedSum(_product(factors, formula, alone=True), summands, direct=True)


def reduced(
    term: Node, origins: Origins, algebra: Algebra, formula: TidyFormulas
) -> tuple[Node, Line]:
    """What the branch's equations between matrices leave of a term, and those that changed it."""
    context, used = Context((), algebra), []
    for equation in origins.matrix_equations():
        before = context.algebra
        context.add(equation)
        if context.algebra is not before:
            after = context.algebra.node(context.algebra.form(term))
            if algebra.form(after - term):
                term = after
                used.append(formula(equation))
    return term, joined(used, words(" and "))


def _plain_sign(weight: Node, square: Node) -> Line:
    """Why a term that holds no fact is not negative."""
    if square is not ONE:
        return words("a square")
    return words("a positive number" if weight.op == "number" else "by the signs of its factors")


def _is_plain_goal(term: Term, origins: Origins) -> bool:
    goals = [head(fact) for fact in term.facts if origins[fact].is_goal]
    return len(goals) == 1 and goals[0].op not in {"eq", "ne"}


def _form(term: Term, algebra: Algebra) -> Ratio:
    factors = [inner(term.square, term.square), *(gap(head(fact))[0] for fact in term.facts)]
    return prod(map(algebra.form, factors), start=algebra.form(term.weight))


def _scaled(term: Term, divisor: Node, algebra: Algebra) -> Term:
    if divisor is ONE:
        return term
    if term.weight.op == "number":
        return Term(number(term.weight.data / divisor.data), term.facts, term.square)
    return Term(algebra.node(algebra.form(term.weight / divisor)), term.facts, term.square)


def _slack(fact: Node) -> Node:
    """The larger side minus the smaller."""
    larger, smaller = gap(head(fact))[0].args
    if smaller.op == "number" and smaller.data <= 0:
        return larger + number(-smaller.data) if smaller.data else larger
    return -smaller if larger is ZERO else larger - smaller


def _squared(base: Node) -> Node:
    return inner(base, base) if base.shape else base if base is ONE else base**2


def _product(factors: Sequence[Node | Line], formula: TidyFormulas, *, alone: bool = False) -> Line:
    kept = [f for f in factors if not isinstance(f, Node) or tidy(f) is not ONE] or [ONE]
    if alone and len(kept) == 1 and isinstance(kept[0], Node):
        return formula(kept[0])
    lines = (formula(f, PRODUCT) if isinstance(f, Node) else f for f in kept)
    return joined(lines, operation("⋅"))


def _summand(term: Term, origins: Origins, formula: TidyFormulas) -> Summand:
    factors: list[Node | Line] = [term.weight]
    reasons: list[Line] = []
    for fact in term.facts:
        origin = origins[fact]
        factors.append(fenced("[", origin.name, "]") if origin.stands_for_fact else _slack(fact))
        reasons.append(
            formula(head(fact)) if origin.stands_for_fact else words("by ") + origin.name
        )
    product = _product([*factors, _squared(term.square)], formula)
    return Summand(
        product, tuple(dict.fromkeys(reasons or [_plain_sign(term.weight, term.square)]))
    )
