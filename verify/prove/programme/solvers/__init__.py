"""Linear and semidefinite feasibility with exact answers. Untrusted.

Floating-point solvers propose a point; what is returned meets the equations exactly.
"""

from verify.prove.programme.solvers.problem import Block, Column, Problem, Solution, Square
from verify.prove.programme.solvers.system import System

__all__ = ["Block", "Column", "Problem", "Solution", "Square", "solve"]


def solve(problem: Problem, deadline: float | None = None) -> Solution | None:
    """An exact solution, or None if none was found. `deadline` is on `time.monotonic()`."""
    # Each solver is imported only when needed: Clarabel brings in SciPy, which is slow to load.
    system = System.of(problem).without_forced_zeros()
    if system is None:
        return None
    if any(system.blocks):
        from verify.prove.programme.solvers.semidefinite import solve_semidefinite

        return solve_semidefinite(system, deadline)
    from verify.prove.programme.solvers.linear import solve_linear

    return solve_linear(system, deadline)
