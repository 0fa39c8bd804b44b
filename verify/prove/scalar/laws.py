"""Removes an atom from a case, by whichever facts of the library its pattern triggers."""

from verify.kernel.certificate import Cite
from verify.kernel.library.fact import Stage
from verify.kernel.ratios import Ratio
from verify.kernel.rules import cited_statement
from verify.language.analysis.signs import NONNEGATIVE
from verify.language.syntax.node import Node, equal
from verify.language.syntax.shapes import is_integer
from verify.language.syntax.substitution import substitute
from verify.prove.instances.triggers import Scene
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.constraint import Constraint
from verify.prove.scalar.forms import UNIT, atoms_of, is_root
from verify.prove.scalar.splitting import split_sign


def remove_atom(case: Case) -> bool:
    """Replace the innermost atom that the library can define, such as abs, floor or a power."""
    for atom in atoms_of(case.algebra, *(constraint.form for constraint in case.constraints)):
        # The normal form knows all about a root, and would lose that in exp(log(x)/3).
        if is_root(atom):
            continue
        scene = Scene(case.algebra, case.budget, {atom: None})
        if equations := list(scene.citations(Stage.REWRITE)):
            _by_cases(case, atom, equations)
        elif descriptions := list(scene.citations(Stage.NAME)):
            for citation in descriptions:
                case.domain += tuple(case.read(case.apply(citation)))
            case.name(atom, *(("k", "integer") if is_integer(atom) else ("s", "real")))
        else:
            continue
        return True
    return False


def _by_cases(case: Case, atom: Node, equations: list[Cite]) -> None:
    """Use the simplest equation that evidently applies. With none, split towards one that may."""
    open_ones = {
        citation: [c for c in _hypotheses(case, citation) if not case.signs(c.form) <= c.signs]
        for citation in equations
    }
    if ready := [citation for citation, unsettled in open_ones.items() if not unsettled]:
        simplest = min(ready, key=lambda citation: _law(citation).args[1].depth)
        solve_for(case, atom, case.apply(simplest))
        return
    for unsettled in open_ones.values():
        if all(case.signs(c.form) & c.signs for c in unsettled):
            split_sign(case, unsettled[0].form, strict=unsettled[0].signs != NONNEGATIVE)
            return
    raise StuckError


def _law(citation: Cite) -> Node:
    return cited_statement(citation.source).conclusions[0]


def _hypotheses(case: Case, citation: Cite) -> list[Constraint]:
    statement = cited_statement(citation.source)
    values = dict(zip(statement.variables, citation.values, strict=True))
    return [Constraint.of(case.algebra, substitute(h, values)) for h in statement.hypotheses]


def split_argument(case: Case, atom: Node, parts: Node) -> None:
    """Rewrite an atom by the law for a first argument that is written as this sum or product."""
    scene = Scene(case.algebra, case.budget, {atom: None}, lambda: [equal(atom.args[0], parts)])
    if (citation := next(scene.citations(Stage.SPLIT), None)) is None:
        raise StuckError
    solve_for(case, atom, case.apply(citation))


def solve_for(case: Case, atom: Node, equations: tuple[Node, ...]) -> None:
    """Rewrite with the first equation that is linear in the atom, with a constant coefficient."""
    form, (left, right) = case.algebra.form(atom), equations[0].args
    # The law of the reciprocal has atan(1) on both sides.
    if left is atom and set(form.atoms).isdisjoint(case.algebra.form(right).atoms):
        case.rewrite(equations[0])
        return
    for law in case.read(equations):
        if slope := dict(law.form.numerator).get(form.numerator[0][0]):
            equation = equal(atom, case.algebra.node(form - law.form / Ratio.of(slope)))
            case.derive(equation, [(UNIT, law)], Ratio.of(slope))
            case.rewrite(equation)
            return
    raise StuckError
