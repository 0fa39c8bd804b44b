"""Our arithmetic against SymPy's, which decides a combination."""

from fractions import Fraction
from itertools import pairwise
from random import Random

import pytest

from verify import claim, rational, reals
from verify.kernel import ratios
from verify.kernel.certificate import Combine, Have, InvalidCertificateError, Term
from verify.kernel.checker import check
from verify.kernel.context import Context
from verify.kernel.final_sum import sum_of_products
from verify.kernel.logic import negate
from verify.kernel.ratios import Ratio
from verify.prove.core import rehearsal
from verify.prove.core.rehearsal import add_up


def polynomial(random):
    def monomial():
        return tuple((atom, random.randint(1, 2)) for atom in (0, 3, 40) if random.random() < 0.4)

    terms = [(monomial(), Fraction(random.randint(-3, 3), random.randint(1, 3))) for _ in range(3)]
    return Ratio.polynomial(terms)


def quotient(random):
    above, below = polynomial(random), polynomial(random)
    return above / below if below and random.random() < 0.3 else above


def test_both_sums_agree_on_random_quotients():
    random = Random(0)
    for _ in range(25):
        rows = [[quotient(random) for _ in range(random.randint(1, 3))] for _ in range(3)]
        ours, theirs = add_up(rows).cancelled(), sum_of_products(rows).cancelled()
        assert (ours.numerator, ours.denominator) == (theirs.numerator, theirs.denominator)


def test_both_sums_agree_on_long_products():
    random = Random(2)
    left, right = (Ratio.sum(polynomial(random) for _ in range(60)) for _ in range(2))
    assert min(len(left.terms), len(right.terms)) > 16
    assert (left * right).numerator == sum_of_products([[left, right]]).numerator


def test_what_is_plainly_irreducible_is_scaled_as_flint_scales_it(monkeypatch):
    random = Random(3)
    parts = [polynomial(random) for _ in range(300)]
    cases = [p.numerator for p in parts + [a * b for a, b in pairwise(parts)]]
    quick = list(map(ratios.factorise.__wrapped__, cases))
    assert sum(ratios._is_plainly_irreducible(p.terms) for p in parts) > 50
    monkeypatch.setattr(ratios, "_is_plainly_irreducible", lambda terms: False)
    assert quick == list(map(ratios.factorise.__wrapped__, cases))


def test_a_numerator_is_the_same_key_as_the_plain_tuple():
    random = Random(1)
    for _ in range(60):
        numerator = tuple((polynomial(random) * Ratio.of(Fraction(7, 3) ** 50)).numerator)
        assert Ratio.polynomial(numerator).numerator in {numerator}


def test_the_checker_does_not_believe_the_sum_that_search_computes(monkeypatch):
    a, b = reals("a b")
    false = claim(a >= b)
    denial = negate(false.statement.conclusions[0])
    closing = (Combine((Term(rational(1).node, (denial,)),)),)
    monkeypatch.setattr(rehearsal, "add_up", lambda rows: Ratio.of(0))
    branch = Context(false.statement.variables)
    branch.add(denial)
    assert rehearsal.closes(branch, closing)
    with pytest.raises(InvalidCertificateError, match="add up to"):
        check(false.statement, (Have(false.statement.conclusions[0], closing),))
