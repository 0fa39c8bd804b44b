"""Semidefinite programs: Clarabel proposes a point, which is rounded to an exact solution.

A tight problem has no interior, so plain rounding leaves the cone. An interior-point method ends
in the relative interior of the smallest face that holds every solution. That face is read off the
small eigenvalues, made rational and imposed exactly; within it there is room to round.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import sqrt
from typing import Any, NamedTuple

import clarabel
import numpy as np
from gmpy2 import mpq
from scipy import sparse

from verify.prove.core.budget import charge
from verify.prove.programme.solvers.exact import complete, eliminate
from verify.prove.programme.solvers.faces import faces, matrices, refined_face, splits
from verify.prove.programme.solvers.fitting import fitted
from verify.prove.programme.solvers.interior import central_point
from verify.prove.programme.solvers.newton import Newton, Split
from verify.prove.programme.solvers.problem import Solution
from verify.prove.programme.solvers.scaling import Floats, Scaled, scaled, seconds_until
from verify.prove.programme.solvers.system import System

# Over the whole descent. A wrong face is costly to rule out, as its rationals are long.
_MAX_FACES = 8
_MOST_REFINED, _LARGE = 1200, 24
_MAX_RESIDUAL = 1e-5
# With no interior, the last steps to the first tolerance may leave the cone, as rounding on the
# processor at hand decides. The second stops before them.
_TOLERANCES = (1e-11, 1e-8)
_ROUNDING_BITS = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 44)


def solve_semidefinite(system: System, deadline: float | None) -> Solution | None:
    has_stalled = False
    if system.problem.costs is not None and system.nonnegative and not _is_large(system):
        # With no interior, an objective costs half the digits or more. It only suggests weights.
        data = scaled(system)
        answer = _answer(_program(system, data, system.costs), _TOLERANCES[0], deadline)
        if _is_infeasible(answer):
            return None
        if answer is not None:
            has_stalled = str(answer.status).endswith("MaxIterations") and bool(data.shifts.any())
            few = system.keeping(_support(system, answer.x))
            if found := _descend(few, deadline, iter(range(_MAX_FACES // 2))):
                return found
    if (found := _descend(system, deadline, iter(range(_MAX_FACES)))) or not has_stalled:
        return found
    # Coefficients that hardly matter, such as 20⁻⁷ beside 1, pull the balance far off.
    plain = replace(system.problem, is_balanced=False)
    return solve_semidefinite(replace(system, problem=plain), deadline)


def _is_large(system: System) -> bool:
    """Whether it has a large block, and few unknowns besides those that an equation each gives."""
    equations = len(set().union(*system.columns))
    return max(map(len, system.blocks)) > _LARGE and 2 * len(system.columns) < 3 * equations


def cheapest(system: System, costs: list[float] | None, deadline: float | None) -> Floats | None:
    """A rough solution, in the scaled unknowns."""
    data = scaled(system)
    answer = _answer(_program(system, data, costs), _TOLERANCES[-1], deadline)
    if answer is None or _is_infeasible(answer):
        return None
    point = np.array(answer.x)
    allowed = _allowed(data) * (0.1 if costs is None else 100)
    return point if max(_errors(system, data, point)) <= allowed else None


def _support(system: System, point: list[float]) -> set[int]:
    weights = dict(zip(system.nonnegative, point, strict=False))
    # A weight that came out negative shows how far from 0 the others may be by error.
    noise = max(1e-6, -10 * min(weights.values()))
    return {key for key, weight in weights.items() if weight > noise}


def _is_infeasible(answer: Any) -> bool:
    return answer is not None and str(answer.status).endswith("PrimalInfeasible")


def _descend(whole: System, deadline: float | None, tries: Iterator[int]) -> Solution | None:
    """Round a numerical solution, or else look on the faces that it suggests."""
    system = whole.without_forced_zeros()
    if system is None or (triangle := eliminate(system.columns, system.target)) is None:
        return None
    if len(triangle) == len(system.columns):
        return system.solution(complete(triangle, [mpq(0)] * len(triangle)))
    # A face makes equations dependent, and with those Clarabel's first step may be singular.
    data = scaled(system, triangle)
    if (proposed := _propose(system, data, deadline)) is None:
        return None
    point, ray = proposed
    guesses = list(splits(system, data, point, ray))
    # Over a field each try is costly, and with a dual ray it succeeds only by luck.
    for bits in _ROUNDING_BITS if system.problem.field.is_rational or not guesses else ():
        guess = [
            round(value * 2**bits) * mpq(2) ** (shift - bits)
            for value, shift in zip(point.tolist(), data.shifts.tolist(), strict=True)
        ]
        if found := system.solution(complete(triangle, guess)):
            if not system.problem.field.samples:
                return found
            return (
                fitted(system, triangle, partial(cheapest, costs=None, deadline=deadline)) or found
            )
    for face in _faces(system, data, point, ray, guesses):
        if next(tries, None) is None or not seconds_until(deadline):
            break
        if found := _descend(face, deadline, tries):
            return found
    return None


def _faces(
    system: System, data: Scaled, point: Floats, ray: Floats, guesses: list[Split]
) -> Iterator[System]:
    """Those that Newton's method gives, if it is affordable, and then guesses from the floats."""
    for split in guesses:
        newton = Newton(system, data, point, ray, split)
        if newton.size <= _MOST_REFINED and (face := refined_face(system, data, newton, split)):
            yield face
    yield from faces(system, data, point)


def dual_ray(system: System) -> Floats | None:
    """The multipliers of the equations in Clarabel's proof that they have no solution."""
    data = scaled(system)
    answer = _answer(_program(system, data, None), _TOLERANCES[-1], None)
    if not _is_infeasible(answer):
        return None
    ray = np.array(answer.z[: len(data.target)])
    return np.asarray(ray / -(ray @ data.target) / np.exp2(data.row_shifts))


class _Program(NamedTuple):
    arguments: tuple[Any, ...]  # Clarabel's, but for the settings
    operations: float  # of one call


def _program(system: System, data: Scaled, costs: list[float] | None) -> _Program:
    count, signed, height = len(system.columns), len(system.nonnegative), len(data.target)
    packing = [1.0] * signed + [0.0] * len(system.free)
    packing += [1.0 if i == j else sqrt(2) for face in system.blocks for i, j in face.products]
    coned = np.flatnonzero(packing)
    values = np.concatenate([data.values, -np.array(packing)[coned]])
    rows = np.concatenate([data.rows, height + np.arange(len(coned))])
    columns = np.concatenate([data.columns, coned])
    constraints = sparse.csc_matrix((values, (rows, columns)), shape=(height + len(coned), count))
    cones = [clarabel.ZeroConeT(height), clarabel.NonnegativeConeT(signed)]
    cones += [clarabel.PSDTriangleConeT(len(face)) for face in system.blocks if face]
    objective = np.zeros(count)
    objective[:signed] = costs or 0.0
    bounds = np.concatenate([data.target, np.zeros(len(coned))])
    # Each step factors a matrix that is dense in every block, and at worst in the equations.
    dense = sum(len(face.products) ** 3 for face in system.blocks) + min(height, count) ** 3 / 10
    return _Program(
        (sparse.csc_matrix((count, count)), objective, constraints, bounds, cones),
        2000 + 20 * len(values) + dense / 300,
    )


def _propose(system: System, data: Scaled, deadline: float | None) -> tuple[Floats, Floats] | None:
    """A point that nearly solves the system, whatever the status, and the dual's point."""
    if _is_large(system):
        point = central_point(system, data)
        is_near = point is not None and max(_errors(system, data, point)) <= _allowed(data)
        return (point, np.zeros(len(data.target))) if point is not None and is_near else None
    program = _program(system, data, None)
    for tolerance in _TOLERANCES:
        if (answer := _answer(program, tolerance, deadline)) is not None:
            point = np.array(answer.x)
            residual, outside = _errors(system, data, point)
            if residual > _allowed(data):
                return None
            if outside <= _allowed(data):
                return point, np.array(answer.z[: len(data.target)])
    return None


def _errors(system: System, data: Scaled, point: Floats) -> tuple[float, float]:
    """In the equations, and in the cone. The solver's own slack drifts away from its point."""
    if not np.isfinite(point).all():
        return np.inf, np.inf
    sides = np.bincount(data.rows, data.values * point[data.columns], len(data.target))
    spectra = [point[: len(system.nonnegative)], *map(np.linalg.eigvalsh, matrices(system, point))]
    return np.abs(sides - data.target).max(), -np.concatenate(spectra).min(initial=0)


def _allowed(data: Scaled) -> float:
    return float(_MAX_RESIDUAL * np.abs(data.target).max(initial=1e-3))


def _answer(program: _Program, tolerance: float, deadline: float | None) -> Any:
    charge(program.operations)
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 60
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = tolerance
    settings.time_limit = seconds_until(deadline)
    try:
        return clarabel.DefaultSolver(*program.arguments, settings).solve()
    except BaseException as error:
        # A failed eigendecomposition is a Rust panic, whose class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        return None
