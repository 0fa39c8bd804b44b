"""Forged proofs of false statements. Each must be rejected, and for the reason that it is wrong.

Beside each forgery, the same steps are accepted where they are sound.
"""

from fractions import Fraction
from functools import reduce
from operator import add, mul

import pytest

from verify import *
from verify.kernel.certificate import *
from verify.kernel.checker import check
from verify.kernel.logic import head, instance, negate
from verify.kernel.rules import defined, infer
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import number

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


def take(*steps, given=()):
    """Check steps that close nothing, on the way to a trivial conclusion."""
    trivial = rational(1) > 0
    statement = claim(trivial, given=given).statement
    proof = (*map(Assume, statement.hypotheses), *steps, evident(trivial))
    assert not check(statement, proof).vacuous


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
    witness = instance(moved, z.node)
    take(rewriting, Obtain(moved, z.node), given=[y == x, fact])
    with rejected():
        refute(rewriting, Obtain(moved, z.node), Contradiction(witness), given=[y == x, fact])


def test_an_operator_on_the_line_has_no_gradient():
    take(evident(function("f").grad(x) * 0 == 0))
    with pytest.raises(ShapeError, match="has no gradient"):
        harmless = A.grad(x) * 0 == 0
        statement = claim(harmless).statement
        check(statement, (evident(harmless),))
        citation = cite(statement, A=define("h", None, lambda a: abs(a)).node, x=ZERO)
        refute(citation, Contradiction(*defined(*infer(citation).gives)))


def test_a_definition_needs_an_argument_that_only_an_empty_sum_uses():
    lazy = define("h", None, lambda a: summation(k, 1, 0, a))

    def citing_at(point):
        citation = cite(lemma(x != 0, given=A(1 / x) == 0), A=lazy.node, x=point)
        for need in infer(citation).needs:
            if need.op == "forall":
                denial = head(negate(need))
                bounds = instance(denial, t.node).args[0].args
                empty = Combine(tuple(Term(ONE, (bound,)) for bound in bounds))
                yield Have(need, (Obtain(denial, t.node), empty))
        yield citation

    take(*citing_at(ONE))
    with rejected():
        refute(*citing_at(ZERO), Contradiction((rational(0) != 0).node))


def test_a_citation_cannot_widen_the_chain_rule():
    # With a variable exponent the chain rule stops at 0, and with the number 2 it does not.
    statement = lemma(abs(x) != 0, given=slope_of_power(y, x) >= 0)
    take(cite(statement, x=ONE, y=number(2)))
    with rejected():
        refute(cite(statement, x=ZERO, y=number(2)), Contradiction((abs(rational(0)) != 0).node))


def test_rewriting_an_argument_cannot_narrow_the_chain_rule():
    at_zero = define("H", None, lambda exponent: slope_of_power(exponent, 0))
    fact, equation = at_zero(2) == 0, rational(2) == y
    elsewhere = define("H", None, lambda exponent: slope_of_power(exponent, 1))(2) == 2
    take(evident(elsewhere), Rewrite(equation.node, elsewhere.node), given=equation)
    with rejected():
        rewriting = Rewrite(equation.node, fact.node)
        absurd = (abs(rational(0)) != 0).node
        refute(evident(fact), rewriting, Contradiction(absurd), given=equation)


def test_an_infinite_stopping_time_does_not_slip_through_a_definition():
    never = first(t, x > t)
    wait = define("h", None, lambda a: first(k, k <= a) + 0)
    assert set() < set(defined(never.node)) <= set(defined(wait(never).node))


def test_a_subdivision_learns_nothing_from_an_undefined_coordinate():
    def exclude(fact):
        nowhere = sqrt(-exp(x)).node
        plan = (Cut(nowhere, Fraction(0)), Exclude(fact.node), Exclude(fact.node))
        return refute(Subdivide((fact.node,), (x.node, nowhere), 64, plan), given=fact)

    assert exclude(exp(x) < 0).vacuous
    with rejected("not excluded"):
        exclude(x >= 0)


def test_a_subdivision_does_not_expand_across_a_pole():
    def exclude_from(low):
        given = [x >= low, x <= 3, 1 / x > 10]
        facts = tuple(part.node for part in given)
        return refute(Subdivide(facts, (x.node,), 64, (Exclude(facts[-1], 3),)), given=given)

    assert exclude_from(1).vacuous
    with rejected("not excluded"):
        exclude_from(-1)


def test_an_infinite_value_in_a_hypothesis_vouches_for_nothing():
    take(given=closed_convex("h", finite=True)(x) >= 0)
    with rejected("in_domain"):
        take(given=closed_convex("h")(x) >= 0)


@pytest.mark.parametrize("term", [sign(z), floor(z), rational(0) ** abs(z), 1 / z])
def test_a_first_time_needs_a_continuous_path(term):
    take(FirstTime(z.node, abs(z).node, number(-1), ONE))
    with rejected("continuous|has not been shown"):
        refute(FirstTime(z.node, term.node, number(-1), ONE))


def test_a_flow_is_not_differentiable_before_it_starts():
    f = function("f")
    path = gradient_flow(f, start=x)

    def mean_value_from(low):
        step = MeanValue(z.node, path(z).node, low, ONE)
        for need in infer(step).needs:
            denial = head(negate(need))
            failing = instance(denial, y.node).args[1]
            yield Have(need, (Obtain(denial, y.node), Contradiction(failing)))
        yield step

    take(*mean_value_from(ZERO), given=path(1) == path(1))
    with rejected(">= 0"):
        take(*mean_value_from(number(-1)), given=path(1) == path(1))


def test_a_sum_is_not_unrolled_when_it_may_be_empty():
    def unroll(last):
        take(evident(summation(k, 1, last, g[k]) == summation(k, 1, last - 1, g[k]) + g[last]))

    unroll(t + 1)
    with rejected():
        unroll(t)


def test_a_sign_at_some_entry_is_not_a_sign_at_each():
    take(evident(u > 0), given=2 * u > 0)
    with rejected():
        take(evident(u > 0), given=~(u <= 0))


def test_a_citation_resizes_bound_variables_with_their_dimension():
    bounded = claim(x >= 0, given=forall(u, -total(u**2) <= x)).statement
    (hypothesis,) = infer(cite(bounded, x=y.node, m=ONE)).needs
    assert hypothesis.bound[0].shape == (ONE,)


def repeated(step, start, times=60):
    return reduce(lambda term, _: step(term, term), range(times), start)


def test_a_short_certificate_cannot_ask_for_an_endless_division():
    def divide(squarings):
        p = positives("p")
        weight, absurd = repeated(mul, p, squarings) / (p + 1), x < x
        return refute(Combine((Term(weight.node, (absurd.node,)),)), given=absurd)

    assert divide(3).vacuous
    with rejected("degree above"):
        divide(60)


def test_a_shared_subterm_is_read_once():
    weight, absurd = (x ** repeated(add, t)).node, x < x
    assert refute(Combine((Term(weight - weight), Term(ONE, (absurd.node,)))), given=absurd).vacuous
    with rejected("do not contradict"):
        refute(Combine((Term(weight),)))


@pytest.mark.parametrize("left", [t + 1, 2 * t])
def test_a_range_that_could_bind_either_side_is_refused(left):
    with pytest.raises(StatementError, match="Name it first"):
        forall(left <= k, left <= g[k])
    assert forall([k, left <= k], left <= g[k]).node.bound == (k.node,)
    assert forall(1 / x <= k, x <= g[k]).node.bound == (k.node,)
