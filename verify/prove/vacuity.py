"""Spares most claims the search for a contradiction among their hypotheses."""

from fractions import Fraction
from itertools import islice, product
from math import prod

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.logic import gap, is_comparison
from verify.kernel.ratios import Polynomial, Ratio
from verify.language.analysis.signs import Signs, sign_of_number
from verify.prove.core.branch import Branch
from verify.prove.core.budget import charge
from verify.prove.prover import is_scalar_problem

# Each lies in the domain of every kind of variable.
_VALUES = (1, 2)
_MOST_POINTS = 32


def has_plain_point(branch: Branch) -> bool:
    """Whether ones and twos meet all the facts that `Prover.contradict` would search with."""
    facts = [fact for fact in branch.facts if is_comparison(fact) or is_scalar_problem([fact])]
    if not all(map(is_comparison, facts)):
        return False
    algebra = branch.algebra
    try:
        known = [(algebra.form(difference), signs) for difference, signs in map(gap, facts)]
    except InvalidCertificateError:
        return False  # the proof may not need that fact
    atoms = sorted({atom for form, _ in known for atom in form.atoms})
    if any(algebra.nodes[atom].op != "variable" for atom in atoms):
        return False
    points = (
        dict(zip(atoms, values, strict=True)) for values in product(_VALUES, repeat=len(atoms))
    )
    return any(
        all(_holds(*each, point) for each in known) for point in islice(points, _MOST_POINTS)
    )


def _holds(form: Ratio, signs: Signs, point: dict[int, int]) -> bool:
    below = prod(
        _value(factor, point) ** (2 - power % 2) for factor, power in form.denominator.items()
    )
    return bool(below) and sign_of_number(_value(form.numerator, point) * below) <= signs


def _value(polynomial: Polynomial, point: dict[int, int]) -> Fraction:
    charge(sum(5 + sum(power for _, power in monomial) / 10 for monomial, _ in polynomial))
    terms = (
        c * prod(point[atom] ** power for atom, power in monomial) for monomial, c in polynomial
    )
    return sum(terms, Fraction(0))
