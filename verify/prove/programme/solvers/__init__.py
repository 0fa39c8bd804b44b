"""Linear and semidefinite feasibility with exact answers. Untrusted.

Floating-point solvers propose a point; what is returned meets the equations exactly.
"""

from typing import Any

from verify.prove.programme.solvers.problem import Block, Column, Problem, Solution, Square
from verify.prove.programme.solvers.system import System

__all__ = ["Block", "Column", "Problem", "Solution", "Square", "separate", "solve"]


def solve(problem: Problem, deadline: float | None = None) -> Solution | None:
    """An exact solution, or None if none was found. `deadline` is on `time.monotonic()`."""
    # Each solver is imported only when needed: Clarabel brings in SciPy, which is slow to load.
    system = System.of(problem).without_forced_zeros()
    if system is None:
        return None
    system = system.numbered({})
    if any(system.blocks):
        from verify.prove.programme.solvers.semidefinite import solve_semidefinite

        return solve_semidefinite(system, deadline)
    from verify.prove.programme.solvers.linear import solve_linear

    return solve_linear(system, deadline)


def separate(problem: Problem) -> dict[Any, float]:
    """Floats that show there is no solution: one for each equation, or none if none were found.

    Weighted by them, nonnegative columns sum to at least 0, free ones to 0, each block to a
    semidefinite matrix, and the target to -1. What can be strictly positive is.
    """
    from verify.prove.programme.solvers.semidefinite import dual_ray

    rows: dict[Any, int] = {}
    ray = dual_ray(System.of(problem).numbered(rows))
    return {} if ray is None else dict(zip(rows, ray.tolist(), strict=True))
