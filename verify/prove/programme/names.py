"""Variables that stand for irrational numbers, so that normal forms do not multiply those out.

The equation that defines a name is a fact of the kernel's, but is not among the working facts.
"""

from collections.abc import Iterable, Mapping, Sequence

from verify.kernel.certificate import Contradiction, Exclude, Have, Let, Rewrite, Step, Subdivide
from verify.kernel.logic import negate
from verify.kernel.rules import defined
from verify.language.syntax.node import Node, equal, variable
from verify.language.syntax.substitution import rewrite
from verify.prove.core.branch import Branch, Refuter
from verify.prove.core.rehearsal import closes

_LABEL, _PRECISION = "κ_", 256


def new_name(branch: Branch, value: Node, settle: Refuter) -> Node | None:
    """For a term with no variables. It is declared positive if it is."""
    if not branch.require(defined(value), settle):
        return None
    domain = "positive" if have_by_digits(branch, value > 0, {}) else "real"
    name = branch.fresh(variable(f"{_LABEL}{len(branch.context.variables)}", domain))
    if not branch.apply(Let(name, value)):
        return None
    branch.retire(equal(name, value))
    branch.retire(value > 0)
    return name


def named_numbers(branch: Branch, atoms: Iterable[int]) -> dict[Node, Node]:
    """Those of the atoms that are names, with what they stand for."""
    nodes = (branch.algebra.nodes[atom] for atom in atoms)
    wanted = {node for node in nodes if node.op == "variable" and node.name.startswith(_LABEL)}
    hidden = (f for f in branch.context.facts if f.op == "eq" and f not in branch.facts)
    pairs = (fact.args for fact in hidden) if wanted else ()
    return {name: value for name, value in pairs if name in wanted and not value.free}


def have_by_digits(branch: Branch, comparison: Node, names: Mapping[Node, Node]) -> bool:
    """Make a comparison between names a fact, by enclosing each of them."""
    denial, used = negate(comparison), comparison.free
    facts = (*(equal(name, names[name]) for name in used), denial)
    return _have(branch, comparison, [Subdivide(facts, used, _PRECISION, (Exclude(denial),))])


def have_by_rewriting(branch: Branch, proposition: Node, equations: Iterable[Node]) -> bool:
    """Make a proposition a fact, if it is evident after rewriting by each equation in turn.

    Unlike `Branch.have`, this takes no normal form of the proposition as it stands.
    """
    denial, steps = negate(proposition), list[Step]()
    for equation in equations:
        if (changed := rewrite(denial, *equation.args)) is not denial:
            steps.append(Rewrite(equation, denial))
            denial = changed
    return _have(branch, proposition, [*steps, Contradiction(denial)])


def _have(branch: Branch, proposition: Node, steps: Sequence[Step]) -> bool:
    if proposition in branch.context.facts:
        return True
    denied = branch.context.branch()
    denied.add(negate(proposition))
    return closes(denied, tuple(steps)) and branch.apply(Have(proposition, tuple(steps)))
