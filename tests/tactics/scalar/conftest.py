import pytest

from verify.kernel.checker import check
from verify.language.claims import Claim
from verify.language.reading import read_statement
from verify.tactics.search import find_proof


@pytest.fixture(scope="session")
def theorem():
    """Proves `claim; hypothesis; ...`, in which j, k and n are integers, and checks the proof."""

    def prove(text, effort=1):
        claim, *given = text.split(";")
        names = {variable.name for variable in read_statement(claim, given, []).variables}
        statement = read_statement(claim, given, sorted(names & {"j", "k", "n"}))
        proof = find_proof(Claim(statement, effort=effort))
        return None if proof is None else check(statement, proof)

    return prove
