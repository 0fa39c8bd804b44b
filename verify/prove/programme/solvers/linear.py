"""Linear programs: HiGHS finds a vertex, and the equations are solved exactly on its support."""

import highspy
import numpy as np
from gmpy2 import mpq

from verify.prove.core.budget import charge
from verify.prove.programme.solvers.exact import complete, eliminate
from verify.prove.programme.solvers.problem import Solution
from verify.prove.programme.solvers.scaling import scaled, seconds_until
from verify.prove.programme.solvers.system import System

_MAX_ITERATIONS = 20_000


def solve_linear(system: System, deadline: float | None) -> Solution | None:
    # Floats cannot see a margin of 1e-60, so independent columns are first tried exactly.
    if len(system.columns) <= len({key for column in system.columns for key in column}):
        triangle = eliminate(system.columns, system.target)
        if triangle is None:
            return None
        if len(triangle) == len(system.columns):
            return system.solution(complete(triangle, [mpq(0)] * len(triangle)))
    for support in _supports(system, deadline):
        triangle = eliminate([system.columns[i] for i in support], system.target)
        if triangle is not None:
            values = dict(zip(support, complete(triangle, [mpq(0)] * len(support)), strict=True))
            return system.solution([values.get(i, mpq(0)) for i in range(len(system.columns))])
    return None


def _supports(system: System, deadline: float | None) -> list[list[int]]:
    """The unknowns that are nonzero at an optimal vertex, and then all of its basis."""
    data, count, free = scaled(system), len(system.columns), len(system.free)
    charge(1000 + len(data.values) * (2 + min(count, len(data.target)) / 50))
    program = highspy.HighsLp()
    program.num_col_, program.num_row_ = count, len(data.target)
    program.col_cost_ = np.array(system.costs + [0.0] * free)
    program.col_lower_ = [0.0] * (count - free) + [-np.inf] * free
    program.col_upper_ = [np.inf] * count
    program.row_lower_ = program.row_upper_ = data.target.tolist()
    program.a_matrix_.start_ = np.searchsorted(data.columns, np.arange(count + 1)).tolist()
    program.a_matrix_.index_ = data.rows.tolist()
    program.a_matrix_.value_ = data.values.tolist()
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("solver", "simplex")
    solver.setOptionValue("primal_feasibility_tolerance", 1e-9)
    solver.setOptionValue("simplex_iteration_limit", _MAX_ITERATIONS)
    solver.setOptionValue("time_limit", seconds_until(deadline))
    solver.passModel(program)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return []
    values, statuses = solver.getSolution().col_value, solver.getBasis().col_status
    return [
        [i for i, value in enumerate(values) if abs(value) > 1e-11],
        [i for i, status in enumerate(statuses) if status == highspy.HighsBasisStatus.kBasic],
    ]
