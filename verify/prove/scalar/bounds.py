"""Bounds from the library for each transcendental atom, which then counts as a variable."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, permutations
from math import ceil, floor

from verify.kernel.certificate import Contradiction, Proof
from verify.kernel.ratios import Ratio
from verify.language.node import ONE, PI, ZERO, Node
from verify.prove.scalar.boxes import by_evaluation
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.forms import nested_atoms, transcendentals, unknowns_of
from verify.prove.scalar.positivity import by_products, by_squares
from verify.prove.scalar.samples import constant_value, fraction_of

_MOST_ATOMS = 6
_DENOMINATOR = 10**4


def by_library_bounds(case: Case, thorough: bool = True) -> Proof:
    """Add bounds in rounds, and after each look for a polynomial certificate."""
    atoms = transcendentals(case.algebra, *(constraint.form for constraint in case.constraints))
    if len(atoms) > _MOST_ATOMS:
        raise StuckError
    linear = partial(by_products, most_columns=2500 if thorough else 400)
    semidefinite = partial(by_squares, least_work=0, most_work=150)
    for instances in (_single, _pairs, _doubles):
        before = case.domain
        for name, values in instances(atoms):
            case.domain += tuple(case.read(case.cite(name, **values)))
        _enclose_constants(case)
        methods = [linear, semidefinite] if thorough and instances is _single else [linear]
        for method in methods if case.domain is not before else ():
            if proof := case.attempt(method, 0.5):
                return proof
    raise StuckError


_Instances = Iterator[tuple[str, dict[str, Node]]]


def _single(atoms: list[Node]) -> _Instances:
    for atom in atoms:
        x = atom.args[0]
        if atom.op in {"exp", "log"}:
            base = ZERO if atom.op == "exp" else ONE
            yield f"{atom.op}_tangent", {"x": x, "y": base}
            yield f"{atom.op}_tangent", {"x": base, "y": x}
        if atom.op in {"sin", "cos", "atan"}:
            yield f"{atom.op}_range", {"x": x}
        if atom.op in {"exp", "sin", "cos", "atan"}:
            yield f"{atom.op}_taylor", {"x": x}


def _pairs(atoms: list[Node]) -> _Instances:
    for first, second in permutations(atoms, 2):
        if first.op == second.op and first.op in {"exp", "log"}:
            yield f"{first.op}_tangent", {"x": first.args[0], "y": second.args[0]}
    for first, second in combinations(atoms, 2):
        if first.op == second.op == "atan":
            yield "atan_increasing", {"x": first.args[0], "y": second.args[0]}


def _doubles(atoms: list[Node]) -> _Instances:
    """The tangent with half the slope, which is how x >= a log x is usually inverted."""
    for first, second in permutations(atoms, 2):
        if first.op == second.op == "log":
            yield "log_tangent", {"x": first.args[0], "y": 2 * second.args[0]}


def _enclose_constants(case: Case) -> None:
    """Put each constant atom that has no bounds yet between two decimals."""
    algebra, bounded = case.algebra, {c.form.atoms for c in case.domain}
    for atom in nested_atoms(algebra, *(constraint.form for constraint in case.constraints)):
        node = algebra.nodes[atom]
        if unknowns_of(node) or (atom,) in bounded:
            continue
        if abs(value := constant_value(algebra, node)) < 2**64:
            middle = fraction_of(value) * _DENOMINATOR
            low, high = (Fraction(k, _DENOMINATOR) for k in (ceil(middle) - 1, floor(middle) + 1))
            case.domain += tuple(case.lemma(b, by_evaluation) for b in (node > low, node < high))


def by_half_period(case: Case) -> Proof:
    """A target that is a sine or a cosine alone has the opposite sign throughout a half period."""
    algebra, form = case.algebra, case.target.form
    atom = algebra.only_atom(form * Ratio.of(1 / form.numerator[0][1])) if form else None
    if atom is None or atom.op not in {"sin", "cos"} or not case.samples.size:
        raise StuckError
    angle = atom.args[0] + PI / 2 if atom.op == "cos" else atom.args[0]
    turns = case.samples.of_node(angle / PI)[case.samples.size // 2]
    if not turns.is_finite():
        raise StuckError
    name = "sin_nonnegative" if case.target.is_strict else "sin_positive"
    case.cite(name, x=angle - floor(fraction_of(turns)) * PI)
    return case.close(Contradiction(case.stated(case.target)))
