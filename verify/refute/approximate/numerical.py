"""Flows, integrals and least squares over a ball, which are computed in float64 only.

In exact arithmetic their values are unknown, so no witness ever rests on one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from verify.language.syntax.node import Node
from verify.refute.approximate.floats import Floats
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.exact import Exact
from verify.refute.evaluate.scope import Rule, Scope, unknown

# A result is kept only if a coarser one agrees with it to this fraction of its size.
_TOLERANCE = 1e-7
_FIRST_STEPS, _COARSE_NODES, _FINE_NODES, _NEWTON_STEPS = 4, 6, 9, 25


def _in_floats(compute: Callable[[Scope, Node], Array]) -> Rule:
    def rule(scope: Scope, node: Node) -> Array:
        arithmetic = scope.arithmetic
        if isinstance(arithmetic, Exact):
            return unknown(scope, node)
        values = {variable: arithmetic.floats(scope[variable]) for variable in node.free}
        # A screen's own floats carry the disturbance by which it measures noise.
        floats = arithmetic if isinstance(arithmetic, Floats) else Floats()
        result = compute(Scope(replace(scope.setting, arithmetic=floats), values), node)
        return arithmetic.array(np.where(np.isfinite(result), result, np.nan))

    return rule


def _agree(coarse: Array, fine: Array, size: Array) -> Array:
    """For each point of the batch."""
    error, size = (abs(x).reshape(-1, x.shape[-1]).max(axis=0) for x in (fine - coarse, size))
    return error <= _TOLERANCE * size


def _flow(scope: Scope, node: Node) -> Array:
    """The classical Runge-Kutta method, with twice the steps until the result settles."""
    rate, start, time = node.args
    state, body = rate.args
    duration = np.where(scope[time] >= 0, scope[time], np.nan)

    def slope(point: Array) -> Array:
        return scope.bind({state: point})[body]

    def integrate(steps: int) -> Array:
        point, width = scope[start], duration / steps
        for _ in range(steps):
            first = slope(point)
            second = slope(point + width / 2 * first)
            third = slope(point + width / 2 * second)
            point = point + width / 6 * (
                first + 2 * (second + third) + slope(point + width * third)
            )
        return point

    steps = _FIRST_STEPS
    coarse = integrate(steps)
    while True:
        steps *= 2
        fine = integrate(steps)
        settled = _agree(coarse, fine, fine)
        if settled.all() or 2 * steps > scope.setting.steps:
            return np.where(settled, fine, np.nan)
        coarse = fine


@cache
def _gauss_rules() -> tuple[Array, ...]:
    rules = [np.polynomial.legendre.leggauss(count) for count in (_COARSE_NODES, _FINE_NODES)]
    return tuple(np.concatenate(parts)[:, None] for parts in zip(*rules, strict=True))


def _integral(scope: Scope, node: Node) -> Array:
    """Two Gauss-Legendre rules, with all their nodes in one batch."""
    integrand, end = node.args
    time, body = integrand.args
    places, weights = _gauss_rules()
    points = max(scope[part].shape[-1] for part in (end, *node.free))
    duration = np.broadcast_to(np.where(scope[end] >= 0, scope[end], np.nan), points)
    scope.setting.reserve(len(places) * sum(scope[variable].size for variable in node.free))
    values = {v: np.tile(scope[v], len(places) if scope[v].shape[-1] > 1 else 1) for v in node.free}
    values[time] = ((places + 1) / 2 * duration).ravel()
    heights = Scope(scope.setting.afresh(), values)[body]
    heights = np.broadcast_to(heights, (*scope.shape(node), values[time].size))
    areas = heights.reshape(*scope.shape(node), -1, points) * weights * duration / 2
    coarse, fine = (part.sum(axis=-2) for part in np.split(areas, [_COARSE_NODES], axis=-2))
    return np.where(_agree(coarse, fine, abs(areas).sum(axis=-2)), fine, np.nan)


def _least_squares(scope: Scope, node: Node) -> Array:
    """Ridge regression, with the penalty that puts the solution on the sphere, or else none."""
    design, target, radius = (scope[arg] for arg in node.args)
    scope.setting.meter.spend(300 + design.size * min(design.shape[:2]) / 10 + target.size / 2)
    finite = np.isfinite(design).all(axis=(0, 1))
    left, singular, right = np.linalg.svd(
        np.moveaxis(np.where(finite, design, 0), -1, 0), full_matrices=False
    )
    kept = singular > singular[:, :1] * max(design.shape[:2]) * np.finfo(float).eps
    pull = np.where(kept, singular, 0) * (left * target.T[:, :, None]).sum(axis=1)
    curvature, penalty = np.where(kept, singular**2, 1), np.zeros((1, 1))
    for _ in range(_NEWTON_STEPS):
        # 1/|w| is concave in the penalty, so Newton's steps from 0 never overshoot.
        weights = pull / (curvature + penalty)
        length = np.linalg.norm(weights, axis=1)
        growth = ((weights / length[:, None]) ** 2 / (curvature + penalty)).sum(axis=1)
        outside = (length > radius * (1 + 1e-14)) & (radius > 0)
        if not outside.any():
            break
        penalty = penalty + np.where(outside, (length / radius - 1) / growth, 0)[:, None]
    best = (right * weights[:, :, None]).sum(axis=1).T * (radius > 0)
    return np.where(finite & (radius >= 0) & ~outside, best, np.nan)


RULES: dict[str, Rule] = {
    "flow": _in_floats(_flow),
    "integral": _in_floats(_integral),
    "least_squares": _in_floats(_least_squares),
}
