"""Forged proofs of false statements. Each must be rejected, and for the reason that it is wrong."""

from fractions import Fraction
from functools import reduce
from operator import add, mul

import pytest

from verify import *
from verify.kernel.certificate import *
from verify.kernel.checker import check
from verify.kernel.logic import head, instance, negate
from verify.kernel.rules import defined, infer
from verify.language.node import ONE, ZERO, number

m = dimensions("m")
x, y, z = reals("x y z")
t, k = index("t k")
u = vectors("u", m)
g = sequence("g")
A = operator("A")


def rejected(reason="has not been shown"):
    return pytest.raises(InvalidCertificateError, match=reason)


def evident(proposition):
    node = getattr(proposition, "node", proposition)
    return Have(node, (Contradiction(negate(node)),))


def refute(*steps, given=()):
    """Check a proof that satisfiable hypotheses, or none at all, contradict each other."""
    statement = claim(rational(0) == 1, given=given).statement
    return check(statement, (*map(Assume, statement.hypotheses), *steps))


def lemma(goal, given):
    """A statement that the kernel proves from what its hypothesis vouches for."""
    statement = claim(goal, given=given).statement
    assert not check(statement, (Assume(given.node), evident(goal))).vacuous
    return statement


def cite(statement, **values):
    return Cite(statement, tuple(values[variable.name] for variable in statement.variables))


def slope_of_power(exponent, point):
    return define("h", None, lambda a: abs(a) ** exponent).grad(point)


def test_rewriting_does_not_free_a_variable_that_is_bound_in_a_definition():
    fact = exists(x, define("h", None, lambda a: a + x)(0) > y)
    rewriting = Rewrite((y == x).node, fact.node)
    (moved,) = infer(rewriting).gives
    with rejected():
        witness = instance(moved, z.node)
        refute(rewriting, Obtain(moved, z.node), Contradiction(witness), given=[y == x, fact])


def test_an_operator_on_the_line_has_no_gradient():
    with pytest.raises(ShapeError, match="has no gradient"):
        harmless = A.grad(x) * 0 == 0
        statement = claim(harmless).statement
        check(statement, (evident(harmless),))
        citation = cite(statement, A=define("h", None, lambda a: abs(a)).node, x=ZERO)
        refute(citation, Contradiction(*defined(*infer(citation).gives)))


def test_a_definition_needs_an_argument_that_only_an_empty_sum_uses():
    lazy = define("h", None, lambda a: summation(k, 1, 0, a))
    citation = cite(lemma(x != 0, given=A(1 / x) == 0), A=lazy.node, x=ZERO)
    steps = []
    for need in infer(citation).needs:
        if need.op == "forall":
            denial = head(negate(need))
            bounds = instance(denial, t.node).args[0].args
            empty = Combine(tuple(Term(ONE, (bound,)) for bound in bounds))
            steps.append(Have(need, (Obtain(denial, t.node), empty)))
    with rejected():
        refute(*steps, citation, Contradiction((rational(0) != 0).node))


def test_a_citation_cannot_widen_the_chain_rule():
    # With a variable exponent the chain rule stops at 0, and with the number 2 it does not.
    statement = lemma(abs(x) != 0, given=slope_of_power(y, x) == 0)
    with rejected():
        refute(cite(statement, x=ZERO, y=number(2)), Contradiction((abs(rational(0)) != 0).node))


def test_rewriting_an_argument_cannot_narrow_the_chain_rule():
    at_zero = define("H", None, lambda exponent: slope_of_power(exponent, 0))
    fact, equation = at_zero(2) == 0, rational(2) == y
    with rejected():
        rewriting = Rewrite(equation.node, fact.node)
        absurd = (abs(rational(0)) != 0).node
        refute(evident(fact), rewriting, Contradiction(absurd), given=equation)


def test_an_infinite_stopping_time_does_not_slip_through_a_definition():
    never = first(t, x > t)
    wait = define("h", None, lambda a: first(k, k <= a) + 0)
    assert set(defined(never.node)) <= set(defined(wait(never).node))


def test_a_subdivision_learns_nothing_from_an_undefined_coordinate():
    fact, nowhere = (x >= 0).node, sqrt(-exp(x)).node
    plan = (Cut(nowhere, Fraction(0)), Exclude(fact), Exclude(fact))
    with rejected("not excluded"):
        refute(Subdivide((fact,), (x.node, nowhere), 64, plan), given=x >= 0)


def test_a_subdivision_does_not_expand_across_a_pole():
    fact = 1 / x > 10
    bounds = (x >= -1, x <= 3)
    facts = tuple(part.node for part in (*bounds, fact))
    with rejected("not excluded"):
        refute(Subdivide(facts, (x.node,), 64, (Exclude(fact.node, 3),)), given=[*bounds, fact])


def test_an_infinite_value_in_a_hypothesis_vouches_for_nothing():
    with rejected("in_domain"):
        refute(given=closed_convex("h")(x) >= 0)


@pytest.mark.parametrize("term", [sign(z), floor(z), rational(0) ** abs(z), 1 / z])
def test_a_first_time_needs_a_continuous_path(term):
    with rejected("continuous|has not been shown"):
        refute(FirstTime(z.node, term.node, number(-1), ONE))


def test_a_flow_is_not_differentiable_before_it_starts():
    f = function("f")
    path = gradient_flow(f, start=x)
    statement = claim(path(1) == path(1)).statement
    step = MeanValue(z.node, path(z).node, number(-1), ONE)
    with rejected():
        check(statement, (*map(Assume, statement.hypotheses), step))


def test_a_sum_is_not_unrolled_when_it_may_be_empty():
    goal = summation(k, 1, t, g[k]) == summation(k, 1, t - 1, g[k]) + g[t]
    with rejected():
        check(claim(goal).statement, (evident(goal),))


def test_a_sign_at_some_entry_is_not_a_sign_at_each():
    with rejected():
        refute(evident(u > 0), given=~(u <= 0))


def test_a_citation_resizes_bound_variables_with_their_dimension():
    bounded = claim(x >= 0, given=forall(u, -total(u**2) <= x)).statement
    (hypothesis,) = infer(cite(bounded, x=y.node, m=ONE)).needs
    assert hypothesis.bound[0].shape == (ONE,)


def repeated(step, start):
    return reduce(lambda term, _: step(term, term), range(60), start)


def test_a_short_certificate_cannot_ask_for_an_endless_division():
    weight = repeated(mul, positives("p")) / (positives("p") + 1)
    with rejected("degree above"):
        refute(Combine((Term(weight.node),)))


def test_a_shared_subterm_is_read_once():
    with rejected("do not contradict"):
        refute(Combine((Term((x ** repeated(add, t)).node),)))


@pytest.mark.parametrize("left", [t + 1, 2 * t])
def test_a_range_that_could_bind_either_side_is_refused(left):
    with pytest.raises(StatementError, match="Name it first"):
        forall(left <= k, left <= g[k])
    assert forall(1 / x <= k, x <= g[k]).node.bound == (k.node,)
