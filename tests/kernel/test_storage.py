import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import *
from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.checker import check
from verify.kernel.storage import proof_from_json, proof_to_json
from verify.tactics.search import find_proof

m = dimensions("m")
L = positives("L")
x, y = vectors("x y", m)
f = function("f", m)


def cocoercivity(factor):
    change = f.grad(x) - f.grad(y)
    return claim(
        inner(change, x - y) >= factor * norm(change) ** 2 / L, given=[convex(f), smooth(f, L)]
    )


@pytest.fixture(scope="module")
def stored():
    return json.loads(json.dumps(proof_to_json(find_proof(cocoercivity(1)))))


def test_a_stored_certificate_checks_again(stored):
    theorem = check(cocoercivity(1).statement, proof_from_json(stored))
    assert theorem.library == ("smooth_convex_interpolation",)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*path, key))


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.data())
def test_no_edit_proves_a_false_statement_or_crashes(stored, data):
    # The same tree with 1 replaced by 2 is a certificate "for" the false claim, but for one sum.
    forged = copy.deepcopy(stored)
    for row in forged["terms"]:
        if row[0] == "mul" and forged["terms"][row[1][0]] == ["number", [], "1"]:
            row[1][0] = next(k for k, other in enumerate(forged["terms"]) if other[2] == "2")
    *parents, last = data.draw(st.sampled_from(list(places(forged))[1:]))
    holder = forged
    for key in parents:
        holder = holder[key]
    junk = [None, True, -1, 1.5, "", "1/0", "-1", "Have", "add", [], {}, [[]], {"rule": "Assume"}]
    holder[last] = data.draw(st.sampled_from(junk) | st.integers(0, len(stored["terms"])))
    with pytest.raises(InvalidCertificateError):
        check(cocoercivity(2).statement, proof_from_json(forged))
