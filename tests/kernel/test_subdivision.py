"""The subdivision rule accepts a full cover of excluded boxes, and nothing less."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx

from verify.enclosure.interval import Interval, of_rational
from verify.kernel.certificate import Assume, Cut, Exclude, InvalidCertificateError, Subdivide
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json, proof_to_json
from verify.kernel.subdivision import enclose, excludes
from verify.language.operators.leaves import FALSE, PI
from verify.language.statement import Statement
from verify.language.syntax.node import equal, make, number, variable

x, y = variable("x"), variable("y")
HALF = Fraction(1, 2)


def refutes(facts, plan, coordinates=(x,), precision=64, assumed=None):
    step = Subdivide(tuple(facts), coordinates, precision, tuple(plan))
    hypotheses = tuple(facts if assumed is None else assumed)
    proof = proof_from_json(proof_to_json((*map(Assume, hypotheses), step)))
    try:
        return check(Statement(hypotheses, (FALSE,)), proof).vacuous
    except InvalidCertificateError:
        return False


def test_a_plan_must_cover_its_box_exactly():
    fact = x * x - x + Fraction(3, 4) <= 0
    facts, leaf = [x >= 0, x <= 1, fact], Exclude(fact)
    assert refutes(facts, [Cut(x, HALF), leaf, Cut(x, Fraction(3, 4)), leaf, leaf])
    assert not refutes(facts, [Cut(x, HALF), leaf, Cut(x, Fraction(3, 4)), leaf])
    assert not refutes(facts, [Cut(x, HALF), leaf, Cut(x, Fraction(3, 4)), leaf, leaf, leaf])
    assert not refutes(facts, [leaf])
    assert not refutes(facts, [])


def test_only_facts_may_narrow_or_be_excluded():
    fact = make("exp", x) <= 2
    assert refutes([x >= 1, fact], [Exclude(fact)])
    assert not refutes([x >= 1, fact], [Exclude(fact)], assumed=[fact])
    assert not refutes([x >= 1], [Exclude(fact)])
    assert not refutes([x <= 1, fact], [Exclude(fact)])
    assert not refutes([make("ne", x, 1), fact], [Exclude(fact)])


def test_an_attained_bound_is_not_excluded():
    strict, weak = make("exp", x) < 1, make("exp", x) <= 1
    assert refutes([x >= 0, strict], [Exclude(strict)])
    assert not refutes([x >= 0, weak], [Exclude(weak)])


def test_cuts_stay_inside_their_box_and_name_a_coordinate():
    fact = x > 2
    assert refutes([x <= 1, fact], [Cut(x, HALF), Exclude(fact), Exclude(fact)])
    assert not refutes([x <= 1, fact], [Cut(x, Fraction(3, 2)), Exclude(fact), Exclude(fact)])
    assert not refutes([x <= 1, fact], [Cut(y, HALF), Exclude(fact), Exclude(fact)])
    assert not refutes([x <= 1, x > y + 2], [Exclude(x > y + 2)])


def test_a_closed_constant_needs_the_precision_that_it_states():
    fact = make("exp", PI * make("sqrt", 163)) >= 640320**3 + 744
    assert refutes([fact], [Exclude(fact)], (), 128)
    assert not refutes([fact], [Exclude(fact)], (), 64)
    assert not refutes([fact], [Exclude(fact)], (), 10**9)
    hidden_zero = make("sin", PI)
    for fact in (make("ne", hidden_zero, 0), equal(hidden_zero, 0)):
        assert not refutes([fact], [Exclude(fact)], (), 4096)
    fact = equal(hidden_zero, Fraction(1, 10**1000))
    assert refutes([fact], [Exclude(fact)], (), 4096)


def test_a_forged_plan_is_refused_before_it_is_replayed():
    fact = make("exp", x) < 0
    plan = [Cut(x, Fraction(0)), Exclude(fact)] * 200 + [Exclude(fact)]
    assert refutes([fact], plan)
    assert not refutes([fact], plan, precision=1 << 16)
    assert not refutes([fact], [Exclude(fact, 10**6)])


def test_taylor_forms_see_through_cancellation():
    fact = make("sin", x) - x + x**3 / 6 <= -Fraction(1, 1000)
    facts = [x >= -HALF / 2, x <= HALF / 2, fact]
    assert refutes(facts, [Exclude(fact, 5)])
    assert not refutes(facts, [Exclude(fact, 0)])


@pytest.mark.parametrize(
    "step", [make("sign", x), make("floor", x), abs(x) / x, make("atan", 1 / x), 0 * x + 1 / x]
)
@pytest.mark.parametrize("order", [1, 2, 9])
def test_taylor_forms_do_not_cross_a_jump(step, order):
    smooth = make("exp", x / 9) < 0
    assert refutes([x >= -1, x <= 3, smooth], [Exclude(smooth, order)])
    assert not refutes([x >= -1, x <= 3, step < 0], [Exclude(step < 0, order)])


@pytest.mark.slow
def test_no_form_excludes_a_value_that_is_taken():
    generator, excluded = random.Random(5), 0
    unary = ["exp", "log", "sqrt", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "asinh"]

    def term(depth):
        if depth == 0:
            return generator.choice([x, y, x, number(Fraction(generator.randint(-6, 9), 3))])
        if generator.random() < 0.4:
            return make(generator.choice([*unary, "abs", "neg", "asin"]), term(depth - 1))
        op = generator.choice(["add", "sub", "mul", "div", "pow", "min", "max"])
        return make(op, term(depth - 1), term(generator.randrange(depth)))

    with ctx.workprec(128):
        for _ in range(1500):
            body, box, point = term(3), {}, {}
            for name in (x, y):
                low, width = generator.randint(-8, 24) / 8, 2.0 ** -generator.randint(0, 6)
                box[name] = Interval(arb(low), arb(low + width))
                point[name] = of_rational(Fraction(low + width * generator.choice([0, 0.25, 1])))
            value = enclose(body, point)
            if value.is_bounded and value.high - value.low < 2**-80 and abs(value.low) < 2**20:
                near, order = Fraction(float(value.low)), generator.randint(1, 9)
                assert not excludes(box, body >= near - Fraction(1, 2**20), order), body
                assert not excludes(box, body <= near + Fraction(1, 2**20), order), body
                excluded += excludes(box, body >= near + 1, order)
    assert excluded > 300
