"""Case splits: on disjunctions, on signs and on integers.

Each function changes the case into its last alternative, after refuting the others, and says
whether it found anything to split on.
"""

from math import floor

from verify.kernel.certificate import Resolve
from verify.kernel.logic import head
from verify.kernel.ratios import Ratio
from verify.language.analysis.signs import NONNEGATIVE, NONZERO, NOUGHT, POSITIVE
from verify.language.syntax.node import Node
from verify.language.syntax.shapes import is_integer
from verify.prove.scalar.case import Case, StuckError
from verify.prove.scalar.forms import complexity, factors_of, transcendentals
from verify.prove.scalar.samples import fraction_of

_MOST_INTEGER_SPLITS = 12


def split_disjunction(case: Case) -> bool:
    if not case.disjunctions:
        return False
    *others, fact = case.disjunctions
    case.disjunctions, context = tuple(others), case.branch.context
    if any(side in context.facts for side in head(fact).args) or _is_domain_condition(case, fact):
        return True
    proof = case.refute_alongside(case.branch.fork(head(fact).args[0]))
    case.include(case.read(case.apply(Resolve(fact, proof))))
    return True


def _is_domain_condition(case: Case, fact: Node) -> bool:
    """Whether its first alternative holds anyway, as that of a power's domain usually does."""
    first = head(head(fact).args[0])
    return first.op == "gt" and any(
        case.signs(c.form) <= c.signs for c in case.fork().read([first])
    )


def split_disequation(case: Case) -> bool:
    """`!=` is `<` or `>`."""
    target = case.target
    if target.signs != NONZERO:
        return False
    case.lemma(case.algebra.node(target.form) >= 0)
    case.target = case.derive_sign(target.form, POSITIVE)
    return True


def split_sign(case: Case, form: Ratio, strict: bool) -> None:
    """Assume the sign that the samples favour, so that the other side makes progress too."""
    signs, seen = case.signs(form), case.samples.seen(form)
    upward = -1 not in signs or (1 in signs and (1 in seen or -1 not in seen))
    one_sided = len(signs - NOUGHT) == 1
    never_zero = len(seen) == 1 and 0 not in seen and strict
    case.assume(form if upward else -form, POSITIVE if one_sided or never_zero else NONNEGATIVE)


def split_factor(case: Case) -> bool:
    """Decide the sign of the simplest factor of the target, so that it can be cancelled."""
    target = case.target
    factors = list(factors_of(target.form))
    if [power for _, power in factors] in ([], [1]):
        return False
    if len(factors) == 1 and (factors[0][1] % 2 or not target.is_inequality) and factors[0][1] > 0:
        root = factors[0][0] * Ratio.of(1 if target.form.factors()[0] > 0 else -1)
        case.target = case.derive_sign(root, target.signs)
        return True
    factor, power = min(factors, key=lambda pair: (pair[1] > 0, complexity(case.algebra, pair[0])))
    if power % 2 == 0 or not target.is_inequality:
        case.assume(factor, NONZERO)
    else:
        split_sign(case, factor, strict=not target.is_strict)
    return True


def split_domain(case: Case) -> bool:
    """A domain such as x(x - 1) >= 0 is in several pieces, and a derivative needs one at a time."""
    algebra = case.algebra
    for constraint in case.domain if transcendentals(algebra, case.target.form) else ():
        factors = [f for f, _ in factors_of(constraint.form) if len(case.signs(f)) > 1]
        if constraint.is_inequality and factors[1:]:
            split_sign(case, min(factors, key=lambda f: complexity(algebra, f)), strict=False)
            return True
    return False


def fractional_part(case: Case, models: list[int]) -> tuple[Node, int]:
    """An integer that is fractional at a model, and its floor. A true model ends the search."""
    columns = case.samples.columns
    whole = [name for name in columns if is_integer(name)]
    fractional = [
        [(n, columns[n][i]) for n in whole if not columns[n][i].is_integer()] for i in models
    ]
    if not all(fractional) or case.history.count("integer") >= _MOST_INTEGER_SPLITS:
        raise StuckError
    name, value = min((pairs[0] for pairs in fractional), key=lambda pair: abs(float(pair[1])))
    return name, floor(fraction_of(value))


def split_integer(case: Case, name: Node, below: int) -> None:
    case.history += ("integer",)
    case.assume(case.algebra.form(name - below), POSITIVE)
