"""Changes of variable: to use a symmetry, to bring infinity near, or to make a root rational."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from flint import arb

from verify.kernel.certificate import Proof
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import POSITIVE
from verify.language.syntax.node import Node, equal, make
from verify.prove.scalar.anchors import ends
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.forms import (
    as_polynomial,
    atoms_of,
    transcendentals,
    unknowns,
    unknowns_of,
)
from verify.prove.scalar.samples import sign_of

_MOST_SCALED = 4


def change(
    case: Case, old: Node, domain: str, value: Node, inverse: Callable[[Node], Node]
) -> Node:
    """Name `value`, and write the unknown `old` as `inverse` of that name."""
    new = case.let("u", domain, value)
    equation = equal(old, inverse(new))

    def by_definition(child: Case) -> Proof:
        child.rewrite(equal(new, value))
        return child.finish()

    case.lemma(equation, by_definition)
    case.rewrite(equation)
    return new


def by_scaling(case: Case) -> Proof:
    """If scaling some unknowns up and others down only scales the target, one of them can go."""
    names = unknowns(case.algebra, case.target.form)
    if (
        not 2 <= len(names) <= _MOST_SCALED
        or case.samples.size < 4
        or case.history.count("scaling") > 1
    ):
        raise StuckError
    for weights in _symmetries(case, names):
        moving = [(name, weight) for name, weight in zip(names, weights, strict=True) if weight]
        pivots = [pair for pair in moving if -1 not in case.signs(case.algebra.form(pair[0]))]
        if not pivots:
            continue
        pivot, own = max(
            reversed(pivots), key=lambda pair: case.signs(case.algebra.form(pair[0])) == POSITIVE
        )
        case.history += ("scaling",)
        if case.signs(case.algebra.form(pivot)) != POSITIVE:
            case.assume(case.algebra.form(pivot), POSITIVE)
        for name, weight in moving:
            if name is not pivot:
                unit = pivot if weight == own else 1 / pivot
                change(case, name, "real", name / unit, unit.__mul__)
        return case.finish()
    raise StuckError


def _symmetries(case: Case, names: tuple[Node, ...]) -> Iterator[tuple[int, ...]]:
    form = case.target.form
    generic = [i for i, sign in enumerate(case.samples.signs(form)) if sign][:4]
    drawn = case.samples.subset(generic)
    for weights in product((1, 0, -1), repeat=len(names)):
        moving = [weight for weight in weights if weight]
        if len(moving) < 2 or moving[0] < 0 or len(generic) < 4:
            continue
        case.spend(0.2)
        points = scaled = drawn
        for name, weight in zip(names, weights, strict=True):
            # The factor may depend on the unknowns that stay, so they get one value.
            column = drawn.columns[name] if weight else drawn.columns[name][:1] * drawn.size
            points = points.moved(name, column)
            scaled = scaled.moved(name, [x * 2.0**weight for x in column])
        first, *ratios = (a / b for a, b in zip(scaled.of(form), points.of(form), strict=True))
        if all(sign_of(ratio - first) == 0 for ratio in ratios):
            yield weights


def by_inversion(case: Case, tight_only: bool = True) -> Proof:
    """An unknown x that runs to infinity becomes u = 1/|x| or u = exp(-|x|), which runs to 0.

    That gives a tight target an anchor, and intervals a bounded range.
    """
    algebra, names = case.algebra, unknowns(case.algebra, case.target.form)
    open_ends = (
        (name, side)
        for name in (names if case.history.count("inversion") < (1 if tight_only else 2) else ())
        for side, bounds in zip((-1, 1), ends(case, name), strict=True)
        if not bounds and (not tight_only or _vanishes_far_out(case, name, side))
    )
    if (found := next(open_ends, None)) is None:
        raise StuckError
    name, side = found
    case.history += ("inversion",)
    if make("exp", name) in transcendentals(algebra, case.target.form):
        change(case, name, "positive", make("exp", -side * name), lambda u: -side * make("log", u))
    else:
        case.assume(algebra.form(side * name), POSITIVE)
        change(case, name, "positive", side / name, lambda u: side / u)
    return case.finish()


def _vanishes_far_out(case: Case, name: Node, side: int) -> bool:
    """Whether the target's terms nearly cancel there, so that it is tight at infinity."""
    form, points = case.target.form, case.samples.subset(range(min(4, case.samples.size)))
    far = points.moved(name, [arb(side * 2**24)] * points.size)
    terms = [far.of(Ratio.polynomial([term])) for term in form.numerator]
    sizes = [sum(map(abs, row)) for row in zip(*terms, strict=True)]
    return all(abs(value) < size / 2**16 for value, size in zip(far.of(form), sizes, strict=True))


def by_euler_substitution(case: Case) -> Proof:
    """With √((x + b)² + c) in the target, u = x + b + √… makes both x and the root rational."""
    found = dict(_quadratic_roots(case))
    if not found:
        raise StuckError
    for name, (root, shift, rest) in found.items():
        change(case, name, "positive", name + shift + root, partial(_from_euler, shift, rest))
    return case.finish()


def _from_euler(shift: Node, rest: Node, new: Node) -> Node:
    return (new - rest / new) / 2 - shift


def _quadratic_roots(case: Case) -> Iterator[tuple[Node, tuple[Node, Node, Node]]]:
    """Each unknown that is alone under such a root, with the root, b and c. As c > 0, so is u."""
    algebra = case.algebra
    for root in atoms_of(algebra, case.target.form):
        if root.op == "sqrt" and len(names := unknowns_of(root)) == 1:
            parts = as_polynomial(algebra, algebra.form(root.args[0]), *names) or []
            if len(parts) == 3 and parts[2].constant == 1:
                shift = parts[1] / Ratio.of(2)
                if case.signs(rest := algebra.reduce(parts[0] - shift**2)) == POSITIVE:
                    yield names[0], (root, algebra.node(shift), algebra.node(rest))
