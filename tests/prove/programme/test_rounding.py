"""Whether a tight claim is proved must not depend on the last bits of the solver's arithmetic."""

import runpy
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

from verify import claim, positives
from verify.kernel.checker import check
from verify.prove.programme import solvers
from verify.prove.programme.solvers.faces import faces
from verify.prove.programme.solvers.scaling import scaled
from verify.prove.programme.solvers.system import System
from verify.prove.search import find_proof

rates = runpy.run_path(str(Path(__file__).parents[3] / "identities/classics/rates.py"))
a, b, c = positives("a b c")
CLAIMS = {
    # The cheapest solution is found to five digits only.
    "proximal point": rates["proximal_point_tight"],
    "Halpern": rates["halpern_tight"],
    # On their face, the equations are dependent.
    "rearrangement": claim(a**5 * b**2 + b**5 * c**2 + c**5 * a**2 <= a**7 + b**7 + c**7),
}


def reordered(problem, random):
    """Each order of the bases rounds differently, as each processor does."""
    blocks = []
    for size, products in problem.blocks:
        place = random.sample(range(size), size)
        moved = {tuple(sorted((place[i], place[j]))): p for (i, j), p in products.items()}
        blocks.append(solvers.Block(size, moved))
    return replace(problem, blocks=blocks)


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAIMS)
def test_a_proof_survives_other_rounding(name, monkeypatch):
    solve, solved = solvers.solve, []

    def noting(problem, deadline):
        if (solution := solve(problem, deadline)) and problem.blocks:
            solved.append(problem)
        return solution

    monkeypatch.setattr(solvers, "solve", noting)
    proof = find_proof(CLAIMS[name])
    assert proof and not check(CLAIMS[name].statement, proof).vacuous
    assert solved
    for problem in solved:
        assert all(solve(reordered(problem, Random(seed))) for seed in range(12))


@pytest.mark.parametrize("error", [3e-7, 3e-5, 3e-4, 3e-3])
def test_the_first_face_has_the_simple_slope_whatever_the_error(error):
    block = solvers.Block(2, {(0, 0): {"xx": 1}, (0, 1): {"xy": 1}, (1, 1): {"yy": 1}})
    problem = solvers.Problem({"xx": 9, "xy": 6, "yy": 1}, blocks=[block])  # (3x + y)²
    system = System.of(problem).numbered({})
    point = 9 * np.array([1, 1 / 3 + error, (1 / 3 + error) ** 2])
    [vector] = next(faces(system, scaled(system), point)).blocks[0].basis
    assert vector[0] == 3 * vector[1]
