"""From scalar inequalities to sums over coordinates."""

from collections.abc import Sequence

from verify.kernel.certificate import Cite, Obtain, Proof
from verify.kernel.logic import gap, has_entries, head, is_comparison, negate
from verify.kernel.ratios import Ratio
from verify.language.errors import StatementError
from verify.language.operators import ENTRYWISE
from verify.language.statement import Statement
from verify.language.syntax.node import Node, make
from verify.language.syntax.substitution import substitute
from verify.prove.core.branch import Branch, Refuter
from verify.prove.instances.library import cite


def is_lifted(statement: Statement, values: Sequence[Node]) -> bool:
    """Whether a vector stands for one of the statement's scalar variables."""
    pairs = zip(statement.variables, values, strict=True)
    return any(len(value.shape) > len(variable.shape) for variable, value in pairs)


def cite_entrywise(
    branch: Branch, statement: Statement, values: Sequence[Node], settle: Refuter, close: Refuter
) -> None:
    """Cite a scalar statement at an arbitrary coordinate, which gives it for whole vectors."""
    try:
        chosen = dict(zip(statement.variables, values, strict=True))
        wanted = [substitute(conclusion, chosen) for conclusion in statement.conclusions]
    except StatementError:
        return

    def at_a_coordinate(denied: Branch) -> Proof | None:
        work = denied.fork()
        (somewhere,) = work.goal
        position = work.fresh(somewhere.args[0])
        work.apply(Obtain(somewhere, position))
        work.retire(somewhere)
        entries = tuple(make("entry", v, position) if v.shape else v for v in values)
        return work.then(close(work)) if cite(work, Cite(statement, entries), settle) else None

    for conclusion in wanted:
        if head(negate(conclusion)).op == "exists" and is_comparison(conclusion):
            branch.have(conclusion, at_a_coordinate, settle)


def prove_entrywise(branch: Branch, refute: Refuter) -> bool:
    """Deny a goal about sums for each coordinate, with what is not a sum shared out equally."""
    algebra = branch.algebra
    for fact in branch.goal:
        if fact.op not in {"lt", "le", "gt", "ge"} or has_entries(fact):
            continue
        form = algebra.form(gap(fact)[0])
        sums = {
            a: algebra.nodes[a] for a in form.atoms if algebra.nodes[a].op in {"total", "inner"}
        }
        shapes = {node.args[0].shape for node in sums.values()}
        if len(shapes) != 1 or not any(map(_is_entrywise, sums.values())):
            continue
        (shape,) = shapes
        shares = []
        for monomial, coefficient in form.numerator:
            term = Ratio.polynomial([(monomial, coefficient)])
            whole = next((sums[atom] for atom, _ in monomial if atom in sums), None)
            if whole is None:
                shares.append(term / algebra.form(shape[0]))
            else:
                entry = whole.args[0] if whole.op == "total" else whole.args[0] * whole.args[1]
                shares.append(term / algebra.form(whole) * algebra.form(entry))
        each = algebra.node(algebra.reduce(Ratio.sum(shares) * form.over_denominator()), shape)
        return branch.have(each <= 0 if fact.op in {"lt", "gt"} else each < 0, refute)
    return False


def _is_entrywise(atom: Node) -> bool:
    """Whether a sum is more than an inner product, which squares deal with better."""
    return atom.op == "total" or any(side.op in ENTRYWISE for side in atom.args)
