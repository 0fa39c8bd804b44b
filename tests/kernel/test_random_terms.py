"""What the records and the kernel say of terms agrees with exact evaluation by the numeric engine.

The terms are drawn from the records, so a new operator is tried here with no edit.
"""

import random
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

from verify import *
from verify.audit.expansion import Expansion, TooLargeError
from verify.enclosure.real import ABOVE, AT_ZERO, BELOW, NO_VALUE
from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.normal_form import Algebra
from verify.language.analysis.conditions import conditions, everywhere
from verify.language.analysis.continuity import continuous, is_continuous
from verify.language.analysis.gradient import gradient, of_first_argument
from verify.language.analysis.signs import same_sign, signs_of
from verify.language.errors import NotDifferentiableError
from verify.language.operators.outcomes import OF_OUTCOMES
from verify.language.syntax.node import make, p_norm
from verify.language.syntax.record import OPERATORS, Sort
from verify.language.syntax.substitution import substitute
from verify.refute.approximate.evaluator import new_scope
from verify.refute.evaluate import chance, truth
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.work import Meter
from verify.refute.lower.lowerer import Lowerer

m = dimensions("m")
x, y = reals("x y")
p, j, (t, k) = positives("p"), integers("j"), index("t k")
u, v = vectors("u v", m)
K, M = matrix("K M", m, m)

SIGN_BITS = {-1: BELOW, 0: AT_ZERO, 1: ABOVE}
# Few values, so that ties, zeros and the edges of domains are common.
VALUES = [Fraction(value) for value in ("0", "0", "1", "-1", "2", "-2", "1/2", "-1/3", "9/4")]
CONSTANTS = [rational(value.numerator, value.denominator) for value in VALUES]
DEFINITIONS = [
    define("q", m, lambda a: norm(K @ a - v) ** 2),
    define("entropy", m, lambda a: total(a * log(a))),
    define("hinge", m, lambda a: total(maximum(a - x, 0) ** 2)),
    define("length", m, lambda a: norm(a) + norm(a, 1) * x),
    define("powers", m, lambda a: norm(a, 3) ** 3 + summation(k, 1, t, a[0] ** k)),
]


NORMS = [p_norm((m.node,), order) for order in (*map(Fraction, [1, 2, 3]), "inf")]
LEAVES = {
    "scalar": [x, y, p, j, t, m, pi, x - y, x * y, rational(3, 2), *CONSTANTS],
    "vector": [u, v, u - v, u * v, ones(m), zeros(m), K[0]],
    "matrix": [K, M],
    "integer": [j, t, t + 1, rational(0), rational(2), rational(3)],
    "size": [m],
    "index": [k],
    "function": DEFINITIONS,
}
LEAVES = {kind: [leaf.node for leaf in leaves] for kind, leaves in LEAVES.items()} | {"norm": NORMS}
# The exact evaluator has no value for these at the points drawn here, or they take no value.
NOT_DRAWN = {"least_squares", "flow", "integral", "prox", "inverse_gradient", "at", "first"}
NOT_DRAWN |= {
    "preimage",
    "look_up",
    "stretch",
    "top_curvature",
    "probability",
    "expectation",
    "number",
    "variable",
    "named",
    "pi",
}
# They take a set, a proposition or a real variable to bind, and have tests of their own.
NOT_DRAWN |= {"project", "resolvent", "diameter", "where", "argmin", "supremum", "infimum"}
NOT_DRAWN |= {"hessian", "matrix_of", "variance", "realised"}
NOT_DRAWN |= OF_OUTCOMES
SHAPES = ["scalar", "vector", "matrix"]


@cache
def uses(op):
    """The kinds of arguments for which the operator gives a value, each with the value's kind."""
    found = []
    tries = [kinds for count in (1, 2, 3) for kinds in product(LEAVES, repeat=count)]
    tries += [("index", "integer", "integer", kind) for kind in SHAPES]
    for kinds in tries:
        with suppress(ShapeError):
            node = make(op, *(LEAVES[kind][0] for kind in kinds))
            # An index, a size or an integer is tried only where a real number will not do.
            wider = tuple(
                "scalar" if kind in {"size", "index", "integer"} else kind for kind in kinds
            )
            is_new = wider == kinds or all(wider != other for other, _ in found)
            if node.sort is Sort.VALUE and is_new and bool(node.bound) == ("index" in kinds):
                found.append((kinds, SHAPES[len(node.shape)]))
    return found if op != "guarded" else [use for use in found if len(use[0]) == 2]


DRAWN = [op for op in OPERATORS if op not in NOT_DRAWN and uses(op)]
# Arithmetic is drawn more often, since most identities are about it.
WEIGHTED = DRAWN + ["add", "sub", "mul", "div", "pow", "matmul"] * 2


OF_MATRICES = ["add", "sub", "mul", "matmul", "matmul", "transpose", "inverse", "inverse", "outer"]
OF_MATRICES += ["diagonal", "identity", "trace", "det", "inner", "entry", "basis", "frobenius_norm"]


def random_term(kind, depth, generator, operators=WEIGHTED):
    fitting = [op for op in operators if any(gives == kind for _, gives in uses(op))]
    if not depth or not fitting or generator.random() < 0.1:
        return generator.choice(LEAVES[kind])
    op = generator.choice(fitting)
    kinds = generator.choice([kinds for kinds, gives in uses(op) if gives == kind])
    args = [random_term(kind, depth - 1, generator, operators) for kind in kinds]
    if op == "pow" and kinds[1] == "scalar":
        args[1] = generator.choice([args[1], *LEAVES["integer"], *LEAVES["scalar"]])
    if "index" in kinds and generator.random() < 0.5:
        args[-1] /= k.node
    return make(op, *args)


def test_every_operator_that_gives_a_value_is_drawn():
    propositions = {"lt", "le", "gt", "ge", "eq", "ne", "not", "and", "or", "implies", "true"}
    propositions |= {"false", "forall", "exists", "property", "surely"}
    others = {"lambda", "lp", "dual", "law", "recurrence", "state", "terms"}
    others |= {"space", "simplex", "ball", "box"}
    others |= {"choice", "chance", "given_past", "random", "joint", "declared", "listed"}
    assert set(OPERATORS) - NOT_DRAWN - propositions - others == set(DRAWN)


def random_point(generator):
    size = generator.randint(1, 3)

    def row():
        return generator.choices(VALUES, k=size)

    values = {x: generator.choice(VALUES), y: generator.choice(VALUES), u: row(), v: row()}
    values |= {p: generator.choice([value for value in VALUES if value > 0])}
    values |= {j: generator.randint(-1, 3), t: generator.randint(0, 2)}
    values |= {K: [row() for _ in range(size)], M: [row() for _ in range(size)]}
    return size, {variable.node: value for variable, value in values.items()}


def evaluated(node, point):
    """The state of a proposition, or for each entry of a value the signs that it may have."""
    (size, values), exact = point, Exact(256)
    with exact.active():
        scope = new_scope(exact, {m.node: size}, Meter(), 100)
        scope.update({n: exact.array(np.array(a, object)[..., None]) for n, a in values.items()})
        result = scope[Lowerer({}).lower(node)]
        return result.state.item() if isinstance(result, truth.Truth) else exact.signs(result)


def is_defined(signs):
    return not (signs & NO_VALUE).any()


def is_undefined(signs):
    return (signs == NO_VALUE).any()


def holds_where_defined(proposition, point):
    return evaluated(proposition, point) != truth.FALSE


def has_equal_normal_form(term, point):
    """The form is defined wherever the term is."""
    try:
        form = Algebra().canonical(term)
    except InvalidCertificateError:
        return True
    return not is_defined(evaluated(term, point)) or (evaluated(term - form, point) & AT_ZERO).all()


def has_evident_sign(term, point):
    actual, algebra, evident = evaluated(term, point), Algebra(), signs_of(term)
    with suppress(InvalidCertificateError):
        evident &= algebra.signs(algebra.form(term))
    return not is_defined(actual) or (actual & sum(SIGN_BITS[sign] for sign in evident)).all()


def has_fitting_conditions(term, point):
    """They suffice, and the necessary ones are so."""
    signs = evaluated(term, point)
    states = [(evaluated(part, point), necessary) for part, necessary in conditions(term)]
    if is_undefined(signs):
        return not all(state == truth.TRUE for state, _ in states)
    return not is_defined(signs) or all(state & truth.TRUE for state, needed in states if needed)


def is_whole_if_typed_so(term, point):
    return not term.whole or holds_where_defined(make("eq", make("floor", term), term), point)


def changes(term):
    """A scalar's changes over tiny steps of x to either side, each with its step."""
    steps = [Fraction(side, 10**40) for side in (-1, 1)]
    return [(substitute(term, {x.node: x.node + step}) - term, step) for step in steps]


def as_scalar(term):
    if len(term.shape) == 2:
        term = term @ u.node
    return make("inner", term, v.node) if term.shape else term


def has_its_derivative(term, point):
    try:
        slope = gradient(as_scalar(term), x.node)
        errors = [abs(change / step - slope) for change, step in changes(as_scalar(term))]
        return all(holds_where_defined(error <= Fraction(1, 1000), point) for error in errors)
    except (NotDifferentiableError, ShapeError):
        return True


def is_continuous_if_said_so(term, point):
    small = (abs(change) <= Fraction(1, 100) for change, _ in changes(as_scalar(term)))
    return not is_continuous(term, x.node) or all(holds_where_defined(s, point) for s in small)


def expands_as_its_normal_form(term, _):
    """Otherwise the audit would withhold a true proof."""
    with suppress(InvalidCertificateError, TooLargeError):
        difference = as_scalar(term) - Algebra().canonical(as_scalar(term))
        expansion = Expansion(difference)
        return expansion.vanishes(difference) or not expansion.symbols_are_free
    return True


OF_ANY_TERM = [has_equal_normal_form, has_evident_sign, has_fitting_conditions]
OF_ANY_TERM += [is_whole_if_typed_so, expands_as_its_normal_form]


@pytest.mark.slow
@pytest.mark.parametrize("holds", OF_ANY_TERM)
def test_random_terms(holds):
    generator = random.Random(holds.__name__)
    for _ in range(400):
        term = random_term(generator.choice(SHAPES[:2]), generator.randint(2, 3), generator)
        point = random_point(generator)
        assert holds(term, point), (term, point)


@pytest.mark.slow
@pytest.mark.parametrize("holds", [has_equal_normal_form, expands_as_its_normal_form])
def test_random_matrix_terms(holds):
    generator = random.Random(holds.__name__)
    for _ in range(300):
        term = random_term(
            generator.choice(SHAPES), generator.randint(3, 4), generator, OF_MATRICES
        )
        point = random_point(generator)
        assert holds(term, point), (term, point)


SQUARE = [K, M, K.T, M.T, K + M, K.T @ K + p * identity(m), K - outer(u, v), diagonal(u) + M]
SQUARE = [*SQUARE, *map(inverse, SQUARE)]


@pytest.mark.slow
def test_products_that_cancel():
    """Random terms seldom put a matrix beside its own inverse."""
    generator = random.Random(0)
    for _ in range(200):
        place = generator.randrange(len(SQUARE))
        factors = [SQUARE[place], SQUARE[place - len(SQUARE) // 2], generator.choice(SQUARE)]
        a, b, c = (generator.choice([f, f, f.T]) for f in generator.sample(factors, 3))
        term = generator.choice(
            [a @ b @ c, inner(a @ u, b @ (c @ u)), trace(a @ b @ c), det(a @ b)]
        )
        point = random_point(generator)
        assert has_equal_normal_form(term.node, point), (term, point)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["q", "entropy"])
def test_the_hessian_of_a_definition(name):
    """The others have kinks, where the chain rule gives no second derivative."""
    generator = random.Random(name)
    definition = next(own for own in DEFINITIONS if own.node.name == name)
    point = exp(u) if name == "entropy" else u
    term = inner(v, (K @ definition.hessian(point)) @ u).node
    for _ in range(10):
        assert has_equal_normal_form(term, random_point(generator))


def faults(op):
    """Random terms seldom have a sign that says anything or sit on a kink, so these are chosen."""
    generator = random.Random(op)
    chosen = {"scalar": [x, x, p, -p, t, -t, j], "vector": [x * u, u + x, abs(u), -abs(u), -exp(u)]}
    chosen["matrix"] = [K, x * K, K - M]
    leaves = LEAVES | {kind: [leaf.node for leaf in some] for kind, some in chosen.items()}
    terms = [make(op, *args) for kinds, _ in uses(op) for args in product(*map(leaves.get, kinds))]
    unary = [make(op, x.node)] if (("scalar",), "scalar") in uses(op) else []
    cases = [(term, {}) for term in generator.sample(terms * 2, min(60, 2 * len(terms)))]
    cases += [(term, {x.node: value}) for term in unary for value in VALUES[1:]]
    for term, pinned in cases:
        size, values = random_point(generator)
        for holds in [*OF_ANY_TERM[:4], has_its_derivative, is_continuous_if_said_so]:
            if not holds(term, (size, values | pinned)):
                yield holds, term, values | pinned


@pytest.mark.slow
@pytest.mark.parametrize("op", DRAWN)
def test_each_record_is_true(op):
    assert next(faults(op), None) is None


PLANTED = {
    "domain": (everywhere, has_fitting_conditions),
    "signs": (same_sign, has_evident_sign),
    "derivative": (of_first_argument, has_its_derivative),
    "signature": (OPERATORS["floor"].signature, is_whole_if_typed_so),
    "continuity": (continuous, is_continuous_if_said_so),
}


@pytest.mark.parametrize("field", PLANTED)
def test_a_false_record_is_noticed(monkeypatch, field):
    """The copy is evaluated as the original, which it unfolds to only inside the evaluator."""
    original, (wrong, check) = "floor" if field == "continuity" else "log", PLANTED[field]
    copy = f"{original} with wrong {field}"
    monkeypatch.setitem(OPERATORS, copy, OPERATORS[original]._replace(**{field: wrong}))
    honest = evaluated

    def restored(node):
        args = map(restored, node.args)
        return make(original, *args) if node.op == copy else node.with_args(args)

    monkeypatch.setitem(globals(), "evaluated", lambda node, point: honest(restored(node), point))
    assert check in (failed for failed, _, _ in faults(copy))


@pytest.mark.slow
def test_a_shorter_list_of_outcomes_gives_the_same_mean():
    """The degree and the symmetry of a term are read from its form, so every operator is tried."""
    generator, shortened = random.Random("means"), 0
    law = make("listed", -1, Fraction(1, 2), 0, Fraction(1, 3), 4, Fraction(1, 6))
    # It is 0, but neither a polynomial nor symmetric by its form.
    nought = (abs(u[0]) - abs(u[0])).node
    for _ in range(800):
        term, point = random_term("scalar", 3, generator), random_point(generator)
        body = Lowerer({}).lower(term)
        mean = make("expectation", u.node, law, body)
        design = chance.design_of(mean, point[0], chance.written_degree(mean), 99)
        if u.node in body.free and design.size < 3 ** point[0]:
            shortened += 1
            full = make("expectation", u.node, law, make("max", body + nought, body))
            signs = evaluated(full, point)
            assert not (is_undefined(signs) and is_defined(evaluated(mean, point))), (term, point)
            assert not is_defined(signs) or evaluated(mean - full, point) & AT_ZERO, (term, point)
    assert shortened > 20
