import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import *
from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json, proof_to_json
from verify.prove.search import find_proof

m = dimensions("m")
L = positives("L")
x, y = vectors("x y", m)
f = function("f", m)


def cocoercivity(factor):
    change = f.grad(x) - f.grad(y)
    return claim(
        inner(change, x - y) >= factor * norm(change) ** 2 / L, given=[convex(f), smooth(f, L)]
    )


TRUE, FALSE = cocoercivity(rational(7, 8)), cocoercivity(rational(9, 8))


@pytest.fixture(scope="module")
def stored():
    return json.loads(json.dumps(proof_to_json(find_proof(TRUE))))


def test_a_stored_certificate_checks_again(stored):
    theorem = check(TRUE.statement, proof_from_json(stored))
    assert theorem.library == ("smooth_convex_interpolation",)


def forgery(stored):
    """The same tree with the other factor: a certificate "for" the false claim, but for one sum."""
    return json.loads(json.dumps(stored).replace('"7/8"', '"9/8"'))


def test_the_forgery_gets_as_far_as_its_sum(stored):
    with pytest.raises(InvalidCertificateError, match="do not contradict"):
        check(FALSE.statement, proof_from_json(forgery(stored)))


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_no_edit_proves_a_false_statement_or_crashes(stored, data):
    forged = forgery(stored)
    *parents, last = data.draw(st.sampled_from(list(places(forged))[1:]))
    holder = forged
    for key in parents:
        holder = holder[key]
    junk = [None, True, -1, 1.5, "", "1/0", "-1", "Have", "add", [], {}, [[]], {"rule": "Assume"}]
    holder[last] = data.draw(st.sampled_from(junk) | st.integers(0, len(stored["terms"])))
    with pytest.raises(InvalidCertificateError):
        check(FALSE.statement, proof_from_json(forged))
