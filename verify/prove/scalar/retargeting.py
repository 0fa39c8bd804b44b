"""Choosing which constraint is the target, and in what form."""

from functools import partial

from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT
from verify.language.syntax.node import Node
from verify.prove.scalar.case import Case, Method, StuckError
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import as_linear, complexity, unknowns


def independent_parts(case: Case) -> list[Method] | None:
    """If the constraints fall into groups that share no unknown, a method for each group.

    Constant constraints come first, as they are quick to decide, and then the target's group.
    """
    groups: list[tuple[set[Node], list[Constraint]]] = []
    is_idle = case.algebra.signs(case.target.form) <= case.target.signs
    for constraint in case.domain if is_idle else case.constraints:
        names = set(unknowns(case.algebra, constraint.form))
        linked = [group for group in groups if group[0] & names]
        members = [*(member for _, others in linked for member in others), constraint]
        merged = names.union(*(own for own, _ in linked)), members
        groups = [merged, *(group for group in groups if not group[0] & names)]
    if len(groups) == 1 and not is_idle:
        return None
    groups.sort(key=lambda group: bool(group[0]))
    return [partial(_within, members) for _, members in groups]


def _within(group: list[Constraint], case: Case) -> Proof:
    if case.target not in group:
        group = sorted(group, key=lambda c: (c.is_inequality, complexity(case.algebra, c.form)))
    case.keep(group)
    case.aim_at(group)
    return case.finish()


def by_empty_domain(case: Case) -> Proof:
    """With no sample left, the constraint that rejected the last one may contradict the others."""
    samples = case.samples
    if samples.size or not samples.binding or samples.binding[-1].signs == NOUGHT:
        raise StuckError
    case.aim_at(samples.binding[-1:])
    return case.finish()


def by_contraposition(case: Case) -> Proof:
    """A hypothesis that is harder than the target changes places with it."""
    hardest = max(reversed(case.constraints), key=lambda c: complexity(case.algebra, c.form)[:2])
    if hardest not in case.samples.binding or "contraposition" in case.history:
        raise StuckError
    case.history += ("contraposition",)
    case.aim_at([case.target, hardest])
    return case.finish()


def by_one_side(case: Case) -> Proof:
    """An equation cannot hold if its form keeps one strict sign."""
    if case.target.signs != NOUGHT or len(seen := case.samples.seen(case.target.form) - {0}) != 1:
        raise StuckError
    case.history += ("one side",)
    case.target = case.derive_sign(case.target.form * Ratio.of(-min(seen)), NONNEGATIVE)
    return case.finish()


def by_solving(case: Case) -> Proof:
    """An equation that is linear in an unknown can be solved once its coefficient is not zero."""
    equations = [c.form for c in case.constraints if c.signs == NOUGHT]
    lines = (as_linear(case.algebra, form, name) for form in equations for name in case.unknowns)
    slopes = [slope for slope, _ in filter(None, lines) if 0 in case.signs(slope)]
    if not slopes:
        raise StuckError
    case.assume(min(slopes, key=lambda slope: complexity(case.algebra, slope)), NONZERO)
    return case.finish()
