"""The second strategy: each way of reshaping a claim ends in a proof that the kernel accepts."""

from itertools import permutations

import pytest
from flint import fmpq_mpoly_ctx

from verify.kernel.certificate import Contradiction, InvalidCertificateError
from verify.kernel.checker import check, run
from verify.kernel.context import Context
from verify.kernel.logic import negate
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import fold, variable
from verify.prove.core.branch import Branch
from verify.prove.core.budget import Budget
from verify.prove.scalar import refute, reshaping
from verify.prove.scalar.case import StuckError
from verify.prove.scalar.orthant import symmetry
from verify.prove.scalar.orthant.cells import Cell, Condition, plan
from verify.prove.scalar.orthant.writing import lemma_of, written
from verify.prove.search import search

ABC = "; a > 0; b > 0; c > 0"

# A claim, a number that makes it true, and one that makes it false.
SHARP = {
    "differences": (
        "a^3/(2a^2+b^2) + b^3/(2b^2+c^2) + c^3/(2c^2+a^2) >= (a+b+c)/{}" + ABC,
        3,
        2.99,
    ),
    "four variables": (
        "a^2/(a+b)^2 + b^2/(b+c)^2 + c^2/(c+d)^2 + d^2/(d+a)^2 >= {}; d > 0" + ABC,
        1,
        1.001,
    ),
    "a simplex, tight on a face": (
        "a^2 b + b^2 c + c^2 a + a b c <= {}; a >= 0; b >= 0; c >= 0; a + b + c = 3",
        4,
        3.999,
    ),
    "strict on a closed simplex": (
        "a^2 b + b^2 c + c^2 a < {}; a >= 0; b >= 0; c >= 0; a + b + c = 3",
        5,
        4,
    ),
    "a triangle": (
        "a/(b+c-a) + b/(c+a-b) + c/(a+b-c) >= {}; a + b > c; b + c > a; c + a > b",
        3,
        3.01,
    ),
    "a box": ("a + b + c - a b - b c - c a <= {}; 0 <= a <= 1; 0 <= b <= 1; 0 <= c <= 1", 1, 0.99),
    "a fixed product": (
        "a/(a^2+2) + b/(b^2+2) + c/(c^2+2) <= {}; a*b*c = 1" + ABC,
        1,
        0.999,
    ),
    "quotients": ("a/(a b+1) + b/(b c+1) + c/(c a+1) >= {}/2; a*b*c = 1" + ABC, 3, 3.01),
    "a sphere": ("a^4/b + b^4/c + c^4/a >= {}; a^2 + b^2 + c^2 = 3" + ABC, 3, 3.01),
    "a level from one side": (
        "1/(1+a^2+b^3) + 1/(1+b^2+c^3) + 1/(1+c^2+a^3) <= {}; a*b*c >= 1" + ABC,
        1.1,
        0.99,
    ),
    "Hölder from below": (
        "a/sqrt(a^2+15b*c) + b/sqrt(b^2+15c*a) + c/sqrt(c^2+15a*b) >= {}/4" + ABC,
        3,
        3.001,
    ),
    "Hölder from above": (
        "sqrt(a/(a+b)) + sqrt(b/(b+c)) + sqrt(c/(c+a)) <= {}/sqrt(2)" + ABC,
        3,
        2.999,
    ),
    "cube roots": (
        "(a+7b)^(1/3) + (b+7c)^(1/3) + (c+7a)^(1/3) <= {}; a + b + c = 3" + ABC,
        6,
        5.999,
    ),
    "named roots": (
        "a + b + c + {} (a*b*c)^(1/3) >= 2 (sqrt(a b) + sqrt(b c) + sqrt(c a))" + ABC,
        3,
        2.99,
    ),
    "tangent planes": (
        "sqrt(a^2+9) + sqrt(b^2+16) + sqrt(c^2+25) >= {}; a + b + c = 5",
        13,
        13.001,
    ),
    "tangent lines": ("atan(a) + atan(b) + atan(c) <= {} pi/4; a + b + c = 3" + ABC, 3, 2.999),
    "a root by its equation": ("asinh(x) >= {} x/s; x >= 0; s >= 0; s^2 = 1 + x^2", 1, 1.001),
    "a negative root": ("atan(x) >= -{} x/s^3; x >= 0; s <= 0; s^2 = 1 + x^2", 1, 1.001),
    "either side of 0": ("exp(-1/x^2) < {} x^4; x != 0", 0.55, 0.54),
}


def reshaped(statement, budget):
    """Whether the second strategy alone refutes the denial, as the kernel sees it."""
    branch = Branch(Context(statement.variables))
    for hypothesis in statement.hypotheses:
        branch.learn(hypothesis)
    denied = branch.fork(negate(*statement.conclusions))
    proof = refute(denied, budget, reshaping.reshape)
    return proof is not None and run(denied.context, proof)


@pytest.mark.parametrize("kind", SHARP)
def test_a_true_claim_is_proved_and_one_just_beyond_it_is_not(kind, stated):
    text, true, false = SHARP[kind]
    assert reshaped(stated(text.format(true)).statement, Budget(5000))
    assert not reshaped(stated(text.format(false)).statement, budget := Budget(5000))
    assert budget.work > 4000, "a false claim is given up early"


def test_the_search_reaches_the_second_strategy_and_the_proof_fits_no_stronger_claim(stated):
    text, true, false = SHARP["Hölder from below"]
    claim = stated(text.format(true))
    proof = search(claim).proof
    assert not check(claim.statement, proof).vacuous
    with pytest.raises(InvalidCertificateError):
        check(stated(text.format(false)).statement, proof)


def test_an_easy_claim_never_reaches_it(stated, monkeypatch):
    monkeypatch.setattr(reshaping, "reshape", None)
    assert search(stated("a/(b+c) + b/(a+c) + c/(a+b) >= 3/2" + ABC)).proof


x, y, z = fmpq_mpoly_ctx.get(("u", 3)).gens()


def closes(cell):
    lemma, found = lemma_of(cell, ()), plan(cell, lambda work: None)
    context = Context(lemma.variables)
    for fact in lemma.facts:
        context.add(fact)
    facts = dict(enumerate(lemma.facts[-len(cell.conditions) :]))
    return run(context, written(found, lemma.variables, facts, lemma.variables))


def test_an_irrational_double_zero_on_a_face_is_absorbed():
    form = (x**2 - 2 * y**2) ** 2 + z * (x**3 - x * y**2 + y**3) + z**4
    assert closes(Cell((Condition(-form, True),), frozenset()))


def test_a_strict_sign_needs_a_positive_variable():
    denial = (Condition(-(x**2) - y**2 + x * y, False),)
    assert closes(Cell(denial, frozenset({0})))
    with pytest.raises(StuckError):
        closes(Cell(denial, frozenset()))


@pytest.mark.parametrize(
    "group",
    [
        list(permutations(range(4))),
        [(0, 1, 2, 3), (1, 2, 3, 0), (2, 3, 0, 1), (3, 0, 1, 2)],
        [(0, 1, 2, 3), (1, 0, 3, 2)],
    ],
)
def test_the_cases_of_a_symmetry_cover_every_order(group):
    names = [variable(name) for name in "abcd"]
    context = Context(names)

    def denial(values):
        pairs = symmetry.assumable(group)
        return negate(fold("and", [values[i] <= values[j] for i, j in pairs], TRUE))

    for order in group:
        context.add(denial([names[place] for place in order]))
    assert run(context, symmetry.by_cases(names, group, lambda v: (Contradiction(denial(v)),)))
