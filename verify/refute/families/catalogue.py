"""The families that can stand for each kind of abstract variable. Trusted."""

from verify.language.node import ONE, ZERO, Node, make
from verify.refute.families.functions import CLOSED_CONVEX, CONVEX, DIFFERENTIABLE
from verify.refute.families.members import Family, Law
from verify.refute.families.norms import NORMS
from verify.refute.families.operators import OPERATORS

_NOUGHT = make("law", ONE, data="zero")


def law_of(law: Node) -> Law:
    """Each law of the language is sub-Gaussian with its own standard deviation."""
    scale = ZERO if law.data == "zero" else abs(law.args[0])
    return Law(law, scale / make("sqrt", 3) if law.data == "uniform" else scale)


def _scaled_law(name: str) -> Family:
    return lambda parameters: law_of(make("law", parameters.positive("scale"), data=name))


_LAWS: dict[str, Family] = {
    "zero": lambda _: law_of(_NOUGHT),
    **{name: _scaled_law(name) for name in ("rademacher", "gaussian", "uniform")},
    "constant": lambda parameters: Law(_NOUGHT, ZERO, parameters.real("value")),
}

# By the variable's domain.
FAMILIES: dict[str, dict[str, Family]] = {
    "differentiable": DIFFERENTIABLE,
    "convex": CONVEX,
    "closed_convex": CLOSED_CONVEX,
    "operator": OPERATORS,
    "norm": NORMS,
    "law": _LAWS,
}
