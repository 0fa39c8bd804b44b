import pytest

from verify.kernel.checker import check
from verify.language.claims import Claim
from verify.language.reading import read_statement
from verify.prove.search import find_proof


@pytest.fixture(scope="session")
def stated():
    """Reads `claim; hypothesis; ...`, in which j, k and n are integers."""

    def read(text, effort=1):
        claim, *given = text.split(";")
        names = {variable.name for variable in read_statement(claim, given, []).variables}
        return Claim(read_statement(claim, given, sorted(names & {"j", "k", "n"})), effort=effort)

    return read


@pytest.fixture(scope="session")
def theorem(stated):
    """Proves such a text, and checks the proof."""

    def prove(text, effort=1):
        claim = stated(text, effort)
        proof = find_proof(claim)
        return None if proof is None else check(claim.statement, proof)

    return prove
