"""Each rule accepts a sound use and rejects its near miss."""

import pytest

from verify import *
from verify.kernel.certificate import *
from verify.kernel.checker import check
from verify.kernel.logic import head, instance, negate, universal
from verify.kernel.normal_form import Algebra
from verify.kernel.rules import induction_cases, infer
from verify.language.authoring.expressions import Expression
from verify.language.operators.leaves import ONE, ZERO
from verify.language.operators.properties import has_property
from verify.language.syntax.node import number
from verify.prove.unused import unused_hypotheses

n, m = dimensions("n m")
x, y, z = reals("x y z")
p = positives("p")
j = integers("j")
t, s = index("t s")
u, v = vectors("u v", m)
g = sequence("g")
f = function("f", m)


def attempt(goal, steps, given=(), before=()):
    """Check a proof that assumes `given`, takes `before`, and refutes the denial by `steps`."""
    statement = claim(goal, given=given).statement
    assumed = [Assume(hypothesis) for hypothesis in statement.hypotheses]
    return check(statement, (*assumed, *before, Have(goal.node, tuple(steps))))


def denial(goal):
    return negate(goal.node)


def linear(goal, *facts, weight=ONE):
    nodes = [getattr(fact, "node", fact) for fact in facts]
    return Combine((Term(ONE, (denial(goal),)), *(Term(weight, (node,)) for node in nodes)))


def rejected(reason):
    return pytest.raises(InvalidCertificateError, match=reason)


def test_a_sum_of_squares_must_match_exactly():
    square = Term(ONE, (), (x - y).node)
    true, false = x**2 + y**2 >= 2 * x * y, x**2 + y**2 >= 2.000001 * x * y
    assert not attempt(true, [Combine((Term(ONE, (denial(true),)), square))]).vacuous
    with rejected("do not contradict"):
        attempt(false, [Combine((Term(ONE, (denial(false),)), square))])


def test_strictness_is_not_lost():
    attempt(x + y > 0, [linear(x + y > 0, x > 0, y >= 0)], [x > 0, y >= 0])
    with rejected("do not contradict"):
        attempt(x + y > 0, [linear(x + y > 0, x >= 0, y >= 0)], [x >= 0, y >= 0])


def test_a_square_that_may_vanish_is_not_strict():
    goal = x**2 * y > 0
    steps = [Combine((Term(ONE, (denial(goal),)), Term(ONE, ((y > 0).node,), x.node)))]
    attempt(goal, steps, [y > 0, x != 0])
    with rejected("do not contradict"):
        attempt(goal, steps, [y > 0])


@pytest.mark.parametrize("weight", [-rational(1), y])
def test_an_inequality_needs_a_nonnegative_weight(weight):
    goal = weight * x >= 0
    attempt(goal, [linear(goal, x == 0, weight=weight.node)], [x == 0])
    with rejected("do not contradict"):
        attempt(goal, [linear(goal, x >= 0, weight=weight.node)], [x >= 0])


def test_a_goal_multiplied_by_something_that_may_vanish_proves_nothing():
    goal = y >= 0
    terms = (Term(ONE, (denial(goal),), x.node), Term(ONE, ((x**2 * y >= 0).node,)))
    attempt(goal, [Combine(terms)], [x**2 * y >= 0, x != 0])
    with rejected("do not contradict"):
        attempt(goal, [Combine(terms)], [x**2 * y >= 0])


def test_only_facts_and_hypotheses_may_be_used():
    attempt(x >= 0, [Assume((x >= 0).node), linear(x >= 0, x >= 0)], [x >= 0])
    with rejected("is not a fact"):
        attempt(x >= 0, [linear(x >= 0, x >= 0)])
    with rejected("is not a hypothesis"):
        attempt(x >= 0, [Assume((x >= 0).node), linear(x >= 0, x >= 0)])


def test_a_branch_must_close_and_the_conclusion_must_be_reached():
    goal = x**2 >= 0
    attempt(goal, [Contradiction(denial(goal))])
    with rejected("was not refuted"):
        attempt(goal, [])
    with rejected("does not reach"):
        check(claim(goal).statement, ())


def test_an_assumption_stays_inside_its_branch():
    true = (x**2 >= 0) | (x < 0)
    inner_fact = head(denial(true)).args[1]
    before = [Have(true.node, (Contradiction(head(denial(true)).args[0]),))]
    attempt(x >= 0, [linear(x >= 0, inner_fact)], [Expression(inner_fact)], before)
    with rejected("is not a fact"):
        attempt(x >= 0, [linear(x >= 0, inner_fact)], before=before)


@pytest.mark.parametrize(
    "goal, hypothesis",
    [
        (x / x == 1, x != 0),
        (sqrt(x) ** 2 == x, x >= 0),
        (exp(log(x)) == x, x > 0),
        (0 * log(x) == 0, x > 0),
        (x**-1 * x == 1, x != 0),
        (tan(x) * cos(x) == sin(x), cos(x) != 0),
        (define("h", None, lambda a: rational(0))(1 / x) == 0, x != 0),
        (define("h", None, lambda a: log(a)).grad(x) * x == 1, x > 0),
        (total(u / u) == m, u > 0),
        (g[j] - g[j] == 0, j >= 0),
        (u[t] - u[t] == 0, t < m),
    ],
)
def test_cancelling_does_not_hide_a_domain(goal, hypothesis):
    attempt(goal, [Contradiction(denial(goal))], [hypothesis])
    with rejected("has not been shown"):
        attempt(goal, [Contradiction(denial(goal))])


def test_a_weight_cannot_divide_by_a_possible_zero():
    goal, fact = y >= 0, x**2 * y >= 0
    attempt(goal, [linear(goal, fact, weight=(1 / x**2).node)], [fact, x != 0])
    with rejected("has not been shown"):
        attempt(goal, [linear(goal, fact, weight=(1 / x**2).node)], [fact])


@pytest.mark.parametrize(
    "hypothesis",
    [
        (x == 0) | (1 / x > 0),
        (1 / x > 0) | (x == 0),
        exists(t, g[t] / (t - x) > 0),
        implies(1 / x > 0, y > 0),
    ],
)
def test_a_hypothesis_does_not_vouch_for_parts_it_can_do_without(hypothesis):
    attempt(x != 0, [Contradiction(denial(x != 0))], [x < 0, hypothesis])
    with rejected("has not been shown"):
        attempt(x != 0, [Contradiction(denial(x != 0))], [hypothesis])


def test_a_true_comparison_is_defined():
    assert attempt(x != 0, [Contradiction(denial(x != 0))], [1 / x > y])


@pytest.mark.parametrize(
    "variable, good, bad",
    [(t, s + 1, s - 1), (t, floor(p), p), (p, exp(x), x**2), (j, -s, x), (x, 1 / p, 1 / y)],
)
def test_an_instance_must_lie_in_the_variables_domain(variable, good, bad):
    fact = forall(variable, sin(variable) <= z)

    def use(value):
        goal = sin(value) <= z
        return attempt(goal, [Instantiate(fact.node, value.node), linear(goal, goal)], [fact])

    use(good)
    with pytest.raises(InvalidCertificateError):
        use(bad)


def test_dimensions_do_not_mix():
    fact, other = forall(u, norm(u) <= x), vectors("w", n)
    goal = x**2 >= 0
    close = Contradiction(denial(goal))
    attempt(goal, [Instantiate(fact.node, v.node), close], [fact])
    with rejected("cannot stand for"):
        attempt(goal, [Instantiate(fact.node, other.node), close], [fact])
    attempt(goal, [Cite("square_nonnegative", (n.node, other.node)), close])
    with rejected("cannot stand for"):
        attempt(goal, [Cite("square_nonnegative", (m.node, other.node)), close])
    true, false = (total(ones(size)) == m for size in (m, n))
    attempt(true, [Contradiction(denial(true))])
    with rejected("has not been shown"):
        attempt(false, [Contradiction(denial(false))])


def test_rewriting_a_size_leaves_shapes_alone():
    (rewritten,) = infer(Rewrite((m == n).node, (total(u + ones(m)) >= m).node)).gives
    assert rewritten is (total(u + ones(m)) >= n).node


def test_substitution_does_not_capture():
    fact = forall(x, exists(y, y > x))
    (result,) = infer(Instantiate(fact.node, y.node)).gives
    assert result.free == (y.node,)
    goal, step = x**2 >= 0, Instantiate(fact.node, y.node)
    close = Contradiction(denial(goal))
    attempt(goal, [step, Obtain(result, z.node), close], [fact])
    with rejected("is not a fact"):
        attempt(goal, [step, Obtain(exists(y, y > y).node, z.node), close], [fact])


def test_rewriting_does_not_reach_a_bound_variable():
    fact = exists(x, x > 1)
    assert infer(Rewrite((x == 0).node, fact.node)).gives == (fact.node,)
    moved = infer(Rewrite((y == x).node, exists(x, x > y).node)).gives[0]
    assert moved.free == (x.node,)


def test_rewriting_needs_an_equation():
    def rewrite_by(relation):
        steps = [Rewrite(relation.node, (x > 0).node), linear(y > 0, y > 0)]
        attempt(y > 0, steps, [relation, x > 0])

    rewrite_by(x == y)
    with rejected("not of the form"):
        rewrite_by(x >= y)


def test_an_obtained_variable_is_new():
    fact = exists(y, y > 0)
    attempt(x**2 >= 0, [Obtain(fact.node, z.node), Contradiction(denial(x**2 >= 0))], [fact])
    with rejected("is not new"):
        attempt(x > 0, [Obtain(fact.node, x.node), linear(x > 0, x > 0)], [fact])
    # The conclusion's variables are taken even before any fact mentions them.
    with rejected("is not new"):
        attempt(x > 0, [Contradiction(denial(x > 0))], [fact], [Obtain(fact.node, x.node)])
    with rejected("is not like"):
        attempt(x**2 >= 0, [Obtain(fact.node, p.node), Contradiction(denial(x**2 >= 0))], [fact])


def test_a_definition_is_new_and_not_circular():
    attempt(x**2 >= 0, [Let(p.node, exp(x).node), Contradiction(denial(x**2 >= 0))])
    for step, reason in [
        (Let(x.node, ONE), "is not new"),
        (Let(z.node, (z + 1).node), "by itself"),
        (Let(p.node, x.node), "has not been shown"),
        (Let(j.node, x.node), "cannot stand for"),
    ]:
        with rejected(reason):
            attempt(x > 0, [step])


def test_resolving_gives_the_other_side_only_after_a_refutation():
    fact, goal = (x < 0) | (y > 0), y > 0
    steps = [Resolve(fact.node, (Contradiction((x < 0).node),)), Contradiction(denial(goal))]
    attempt(goal, steps, [fact, x >= 0])
    with rejected("has not been shown"):
        attempt(goal, steps, [fact])


def test_a_citation_must_meet_the_hypotheses_and_is_reported():
    lemma = claim(x**3 > 0, given=x > 0).statement
    goal = y**3 > 0
    steps = [Cite(lemma, (y.node,)), linear(goal, goal)]
    assert attempt(goal, steps, [y > 0]).cited == (lemma,)
    with rejected("has not been shown"):
        attempt(goal, steps, [y >= 0])
    with rejected("no fact named"):
        attempt(goal, [Cite("everything", ())])


def test_a_cited_function_must_be_differentiable_everywhere():
    h = function("h")
    lemma = claim(h.grad(x) * 0 == 0).statement
    goal = x**2 >= 0
    close = Contradiction(denial(goal))
    attempt(goal, [Cite(lemma, (define("q", None, lambda a: a**2).node, x.node)), close])
    with rejected("has not been shown"):
        attempt(goal, [Cite(lemma, (define("q", None, lambda a: abs(a)).node, ZERO)), close])
    with rejected("cannot stand for"):
        attempt(goal, [Cite(lemma, (closed_convex("c").node, ZERO)), close])


def induction_from(start, given):
    """Try to show g[t] >= 0 for t >= 1 by induction from `start`."""
    proposition, goal = (g[t] >= 0).node, forall(t >= start, g[t] >= 0)
    statement = claim(goal, given=given).statement
    steps = (*map(Assume, statement.hypotheses), Induction(t.node, proposition, number(start)))
    return check(statement, steps)


def test_induction_needs_its_own_base_and_step():
    base, step = map(Expression, induction_cases(t.node, (g[t] >= 0).node, ONE))
    induction_from(1, [base, step])
    for start, given in [(0, [base, step]), (1, [step]), (1, [base]), (1, [g[2] >= 0, step])]:
        with rejected("is not a fact"):
            induction_from(start, given)
    # A step for one index that the hypotheses speak of is not a step for all.
    with rejected("is not a fact"):
        induction_from(1, [base, implies(g[t + 1] >= 0, g[t + 1 + 1] >= 0)])
    with rejected("cannot induct"):
        infer(Induction(t.node, (g[t] >= 0).node, t.node))


def test_a_stopping_time_is_not_finite_until_shown():
    τ = first(t, g[t] <= 0)
    goal = g[τ] <= 0
    steps = [Stop(τ.node), linear(goal, goal)]
    attempt(goal, steps, [exists(t, g[t] <= 0)])
    for given in ([], [τ >= 5], [g[τ] <= 1], [τ + 1 >= 5]):
        with rejected("has not been shown"):
            attempt(goal, steps, given)


def test_a_mirror_step_exists_only_for_a_mirror_map():
    point = mirror_step(f, u, f.grad(u)).node
    goal = exists(v, f.grad(v) == zeros(m))
    steps = [Instantiate(denial(goal), point), Contradiction(instance(head(denial(goal)), point))]
    attempt(goal, steps, [Expression(has_property("mirror_map", f.node))])
    with rejected("mirror_map"):
        attempt(goal, steps)


def test_the_mean_value_theorem_needs_a_smooth_path():
    goal = x**2 >= 0
    close = Contradiction(denial(goal))
    low, high = number(-1), ONE
    attempt(goal, [MeanValue(z.node, (z**3 + exp(z)).node, low, high), close])
    for term in (1 / z, abs(z), floor(z), sign(z), maximum(z, 0), (z**2) ** (z + 1)):
        with pytest.raises(InvalidCertificateError):
            attempt(goal, [MeanValue(z.node, term.node, low, high), close])
    with rejected("cannot vary"):
        attempt(goal, [MeanValue(z.node, z.node, z.node, high), close])


def test_vectors_differ_in_some_entry_not_in_all():
    assert head((u != v).node).op == "exists"
    goal = total(u / u) == m
    attempt(goal, [Contradiction(denial(goal))], [abs(u) > 0])
    with rejected("has not been shown"):
        attempt(goal, [Contradiction(denial(goal))], [u != zeros(m)])
    attempt(x > 0, [linear(x > 0, x > 0)], [x > 0, u > 0])
    with rejected("scalar comparisons only"):
        attempt(x > 0, [linear(x > 0, x > 0, u > 0)], [x > 0, u > 0])


def test_an_entry_needs_a_position_inside_the_vector():
    fact = (u > 0).node
    assert instance(universal(fact), t.node).op == "implies"
    entry = instance(universal(fact), number(5))
    outside = Contradiction(negate(entry.args[0]))
    steps = [Instantiate(fact, number(5)), Resolve(entry, (outside,)), linear(u[5] > 0, u[5] > 0)]
    attempt(u[5] > 0, steps, [u > 0, m > 5])
    with rejected("has not been shown"):
        attempt(u[5] > 0, steps, [u > 0, m >= 5])


def test_contradictory_hypotheses_are_reported_as_such():
    statement = claim(x > 5, given=[x > 1, x < 1]).statement
    terms = tuple(Term(ONE, (hypothesis,)) for hypothesis in statement.hypotheses)
    assert check(statement, (*map(Assume, statement.hypotheses), Combine(terms))).vacuous


def test_unused_hypotheses_are_those_the_proof_survives_without():
    goal = x * y >= 0
    statement = claim(goal, given=[x >= 0, z > 3, y >= 0]).statement
    proof = (*map(Assume, statement.hypotheses), Have(goal.node, (Contradiction(denial(goal)),)))
    assert unused_hypotheses(statement, proof) == ((z > 3).node,)


def cancel(power):
    terms = linear(x > 0, x > 0).terms
    return attempt(x > 0, [Combine((*terms, Term((power - power).node)))], [x > 0])


@pytest.mark.parametrize("base", [x + y + z + p, p + 3**500])
def test_a_forged_expansion_is_refused_rather_than_computed(base):
    cancel(base**4)
    with pytest.raises(InvalidCertificateError):
        cancel(base**4000)


def test_a_huge_constant_power_is_left_as_it_is():
    power = rational(3**99) ** 10**7
    assert cancel(power)
    assert Algebra().canonical(power.node).op != "number"
