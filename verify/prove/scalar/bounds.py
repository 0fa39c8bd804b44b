"""Bounds from the library for each transcendental atom, which then counts as a variable."""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import ceil, floor

from verify.kernel.certificate import Contradiction, Proof
from verify.kernel.library.fact import Stage
from verify.kernel.ratios import Ratio
from verify.language.operators.leaves import PI
from verify.prove.instances.triggers import Scene
from verify.prove.scalar.boxes import by_evaluation
from verify.prove.scalar.case import FAILURES, Case, StuckError
from verify.prove.scalar.forms import atoms_of, nested_atoms, transcendentals, unknowns_of
from verify.prove.scalar.positivity import by_products, by_squares
from verify.prove.scalar.samples import constant_value, fraction_of

_MOST_ATOMS = 6
_DENOMINATOR = 10**4


def by_library_bounds(case: Case, thorough: bool = True) -> Proof:
    """Add bounds in rounds, and after each look for a polynomial certificate."""
    forms = [constraint.form for constraint in case.constraints]
    if len(transcendentals(case.algebra, *forms)) > _MOST_ATOMS:
        raise StuckError
    linear = partial(by_products, most_columns=2500 if thorough else 400)
    semidefinite = partial(by_squares, least_work=0, most_work=150)
    scene = Scene(
        case.algebra,
        case.budget,
        dict.fromkeys(filter(unknowns_of, atoms_of(case.algebra, *forms))),
    )
    for stage in (Stage.ESTIMATE, Stage.COMPARISON):
        before = case.domain
        for citation in scene.informative(scene.citations(stage)):
            with suppress(*FAILURES):  # its hypotheses need not hold here
                case.domain += tuple(case.read(case.apply(citation)))
        _enclose_constants(case)
        methods = [linear, semidefinite] if thorough and stage is Stage.ESTIMATE else [linear]
        for method in methods if case.domain is not before else ():
            if proof := case.attempt(method, 0.5):
                return proof
    raise StuckError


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
