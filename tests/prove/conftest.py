from dataclasses import replace

import pytest

from verify.kernel.checker import check
from verify.prove.search import find_proof


@pytest.fixture(scope="session")
def tell_apart():
    """Proves the true claim, finds no proof of its false neighbours, and returns the proof.

    "No proof" says nothing at an effort too small for the true claim, and a false claim can use up
    any effort. So the neighbours get the least effort that was enough.
    """

    def proof_of(true, *false):
        for effort in (0.03, 0.1, 0.3, 1):
            if proof := find_proof(replace(true, effort=effort)):
                break
        assert proof and not check(true.statement, proof).vacuous, true.statement
        for neighbour in false:
            assert find_proof(replace(neighbour, effort=effort)) is None, neighbour.statement
        return proof

    return proof_of
