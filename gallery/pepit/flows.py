"""Continuous time.

The language has no flow of second order. A potential's slope along one depends only on the
position, the velocity and the acceleration, so it is taken along the tangent.
"""

from verify import *

from .setting import *

TIME = "continuous_time_models"
SU = "Su, Boyd and Candès (2016)"
T, velocity = positives("T"), vectors("v", d)
flow = gradient_flow(f, start=x0)
CONVEX = [convex(f), minimises(best, f)]


def strongly(μ):
    return [strongly_convex(f, μ), minimises(best, f)]


def slope(potential, friction):
    """Of `potential(time since now, x, v)`, where x″ = −friction·x′ − ∇f(x)."""
    acceleration = -friction * velocity - f.grad(x0)
    along = define(
        "V", None, lambda s: potential(s, x0 + s * velocity, velocity + s * acceleration)
    )
    return along.grad(0)


@example(f"{TIME}/gradient_flow_convex", SU, fixed=at(is_integrated=False), general=whenever())
def convex_flow(is_integrated=True):
    """The gradient flow"""
    if is_integrated:
        return gap(flow(T)) <= distance / (2 * T), CONVEX
    potential = define("V", None, lambda s: s * gap(flow(s)) + norm(flow(s) - best) ** 2 / 2)
    return potential.grad(T) <= 0, CONVEX


@example(
    f"{TIME}/gradient_flow_strongly_convex",
    "Scieur, Roulet, Bach and d'Aspremont (2017), Proposition 11",
    fixed=at(),
)
def strongly_convex_flow():
    """The gradient flow under strong convexity"""
    potential = define("V", None, lambda s: gap(flow(s)))
    return potential.grad(T) <= -2 * μ * potential(T), strongly(μ)


@example(f"{TIME}/accelerated_gradient_flow_convex", f"{SU}, Section 2", fixed=at())
def accelerated_flow():
    """The potential of the accelerated flow"""

    def potential(s, x, v):
        return (T + s) ** 2 * gap(x) + 2 * norm(x - best + (T + s) / 2 * v) ** 2

    return slope(potential, 3 / T) <= 0, CONVEX


HALF, FOUR_THIRDS = rational(1, 2), rational(4, 3)


@example(
    f"{TIME}/accelerated_gradient_flow_strongly_convex",
    "Wilson, Recht and Jordan (2021), Appendix B; Moucer, Taylor and Bach (2022), Corollary 2.5",
    fixed=at(corner=HALF, mixed=HALF, rate=1),
    indefinite=at(corner=rational(4, 9), mixed=rational(2, 3), rate=FOUR_THIRDS),
    as_printed=misprint(
        "The documentation's second matrix has 4√μ/3 off its diagonal; the code has 2√μ/3.",
        repair="indefinite",
        corner=rational(4, 9),
        mixed=FOUR_THIRDS,
        rate=FOUR_THIRDS,
    ),
)
def damped_flow(corner, mixed, rate):
    """Potentials of the accelerated flow under strong convexity"""

    def potential(s, x, v):
        far = corner * μ * norm(x - best) ** 2
        return gap(x) + far + 2 * mixed * sqrt(μ) * inner(x - best, v) + norm(v) ** 2 / 2

    falls = slope(potential, 2 * sqrt(μ)) <= -rate * sqrt(μ) * potential(0, x0, velocity)
    return falls, strongly(μ)
