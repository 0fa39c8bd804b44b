"""Polynomial inequalities on a polyhedron, by ordering the variables and substituting differences.

The case is shown to be an instance of a lemma about an orthant. A symmetric lemma assumes an
order of its variables, and is used once for each order that the unknowns can have.
"""

from itertools import islice, product

from verify.kernel.certificate import Have, Proof
from verify.prove.scalar.case import Case, Method
from verify.prove.scalar.orthant import symmetry
from verify.prove.scalar.orthant.cells import Cell, Condition, plan
from verify.prove.scalar.orthant.coordinates import on_an_orthant
from verify.prove.scalar.orthant.writing import lemma_of, written


def by_differences(case: Case) -> Proof:
    cell, values = on_an_orthant(case)
    group, variables = symmetry.symmetries(cell), cell.conditions[-1].polynomial.context().gens()
    order = (Condition(variables[j] - variables[i], False) for i, j in symmetry.assumable(group))
    cell = cell._replace(conditions=(*order, *cell.conditions))
    found, taken = plan(cell, case.spend), list(case.branch.context.variables)
    lemma = lemma_of(cell, taken)
    facts = dict(enumerate(lemma.facts[-len(cell.conditions) :]))
    # The plan was computed exactly, and expanding it is most of the kernel's work: no rehearsal.
    proof = (*lemma.opening(), *written(found, lemma.variables, facts, taken + lemma.variables))
    uses = symmetry.by_cases(values, group, lemma.at)
    return (*case.branch.steps, Have(lemma.proposition, proof), *uses)


def in_coordinates(case: Case, method: Method) -> Proof:
    """Prove the homogeneous lemma by another method, which gains from the smaller bases."""
    cell, values = on_an_orthant(case)
    # Signs that are not needed would only give the solver more ways to be nearly right.
    signed = not _holds_off_the_orthant(cell)
    cell = cell if signed else Cell(cell.conditions[-1:], frozenset())
    lemma = lemma_of(cell, case.branch.context.variables, signed)
    lemma.prove(case, method)
    return (*case.branch.steps, *lemma.at(values))


def _holds_off_the_orthant(cell: Cell) -> bool:
    target, strict = cell.conditions[-1]
    points = islice(product((1, -1, 2, -3, 0), repeat=target.context().nvars()), 625)
    return strict and all(target(*point) <= 0 for point in points)
