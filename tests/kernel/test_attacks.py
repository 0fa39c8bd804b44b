"""Forged proofs of false statements. Each must be rejected, and for the reason that it is wrong."""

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
