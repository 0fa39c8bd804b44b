"""Writes a lemma that a cell is empty, and a plan as the kernel's steps."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mpoly

from verify.kernel import certificate as steps
from verify.kernel.certificate import Proof, Step, Term
from verify.kernel.logic import negate
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, fold, fresh, make, number, variable
from verify.language.syntax.substitution import rewrite
from verify.prove.scalar.lemmas import Lemma
from verify.prove.scalar.orthant.cells import Cell, Condition, Fork, Leaf


def lemma_of(cell: Cell, taken: Iterable[Node], signed: bool = True) -> Lemma:
    """That the cell is empty. Its conditions are the last facts."""
    places = range(cell.conditions[-1].polynomial.context().nvars())
    names = [_named(place, place in cell.positive, taken) for place in places]
    signs = [name >= 0 for name in names if signed and name.domain == "real"]
    return Lemma(names, signs + [_stated(condition, names) for condition in cell.conditions])


def written(
    plan: Leaf | Fork, names: Sequence[Node], facts: Mapping[int, Node], taken: Sequence[Node]
) -> Proof:
    """Steps that close a branch with these facts, which are the cell's conditions by place."""
    if isinstance(plan, Leaf):
        fact = facts[plan.place]
        if not plan.squares:
            return (steps.Contradiction(fact),)
        squares = (Term(term_of(w, names), (), term_of(root, names)) for w, root in plan.squares)
        return (steps.Combine((Term(ONE, (fact,)), *squares)),)

    def side(rest: Leaf | Fork, place: int, floor: Node | None, strict: bool) -> Proof:
        """The variable becomes `floor` plus a new one. With no floor, it is 0."""
        old, new = names[place], _named(len(taken) - len(names), strict, taken)
        found: list[Step] = [] if floor is None else [steps.Let(new, old - floor)]
        equation = equal(old, ZERO if floor is None else floor + new)
        found.append(_evident(equation))
        if floor is not None and not strict:
            found.append(steps.Rewrite(equation, weak))
        renamed, moved = [new if name is old else name for name in names], {}
        for used in sorted(rest.used):
            found.append(steps.Rewrite(equation, facts[used]))
            moved[used] = rewrite(facts[used], *equation.args)
            # Multiplying out at once keeps the next substitution as cheap as this one.
            if isinstance(rest, Fork):
                moved[used] = _stated(rest.cell.conditions[used], renamed)
                found.append(_evident(moved[used]))
        return (*found, *written(rest, renamed, moved, [*taken, new]))

    x, y, slope = plan.cut
    floor = ZERO if y is None else _times(slope, names[y])
    weak = names[x] <= floor
    above = steps.Have(weak, side(plan.above, x, floor, True))
    if y is None:
        return (above, *side(plan.below, x, None, False))
    return (above, *side(plan.below, y, _times(1 / slope, names[x]), False))


def term_of(polynomial: fmpq_mpoly, names: Sequence[Node]) -> Node:
    parts: dict[bool, list[Node]] = {True: [], False: []}
    for powers, value in polynomial.terms():
        pairs = zip(names, map(int, powers), strict=True)
        factors = [name if power == 1 else name**power for name, power in pairs if power]
        parts[value > 0].append(_times(abs(value), fold("mul", factors, ONE)))
    plus, minus = fold("add", parts[True], ZERO), fold("add", parts[False], ZERO)
    return plus if not parts[False] else plus - minus if parts[True] else -minus


def _stated(condition: Condition, names: Sequence[Node]) -> Node:
    return make("gt" if condition.strict else "ge", term_of(condition.polynomial, names), ZERO)


def _times(value: fmpq, term: Node) -> Node:
    scale = number(Fraction(int(value.p), int(value.q)))
    return term if value == 1 else scale if term is ONE else scale * term


def _named(place: int, positive: bool, taken: Iterable[Node]) -> Node:
    return fresh(variable(f"u{place + 1}", "positive" if positive else "real"), taken)


def _evident(proposition: Node) -> Step:
    return steps.Have(proposition, (steps.Contradiction(negate(proposition)),))
