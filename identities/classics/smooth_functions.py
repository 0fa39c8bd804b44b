"""Standard inequalities for smooth, convex and strongly convex functions.

Statements and sources follow a model-labelled list, and were not compared with the originals.
"""

from verify import *

d = dimensions("d")
L, μ = positives("L μ")
x, y, z, best = vectors("x y z x*", d)
f, h = function("f", d), closed_convex("h", d)
NESTEROV = "Nesterov, Introductory Lectures on Convex Optimization"

descent_lemma = claim(
    abs(f(y) - f(x) - inner(f.grad(x), y - x)) <= L / 2 * norm(y - x) ** 2,
    given=[smooth(f, L)],
    title="The descent lemma, which is true by the definition of smoothness used here",
    source=NESTEROV,
)

cocoercivity = claim(
    inner(f.grad(x) - f.grad(y), x - y) >= norm(f.grad(x) - f.grad(y)) ** 2 / L,
    given=[convex(f), smooth(f, L)],
    title="Cocoercivity of the gradient",
    source=NESTEROV,
)

p, q = prox(h, x), prox(h, y)
prox_firmly_nonexpansive = claim(
    norm(p - q) ** 2 <= inner(p - q, x - y),
    title="The proximal map is firmly nonexpansive",
    source="Beck, First-Order Methods in Optimization",
)

quadratic_growth = claim(
    μ / 2 * norm(x - best) ** 2 <= f(x) - f(best),
    given=[strongly_convex(f, μ), minimises(best, f)],
    title="Quadratic growth",
)

quadratic_growth_lost_factor = erratum(
    μ * norm(x - best) ** 2 <= f(x) - f(best),
    given=[strongly_convex(f, μ), minimises(best, f)],
    repair=quadratic_growth,
    title="Quadratic growth without its factor 1/2",
    note="This is one step of a proof, isolated here as a lemma.",
    source="Lee and Vempala's optimization book, accelerated gradient descent, before commit "
    "0892b04, which restores the factor",
)

a = reals("a")
b = named("b", (1 + sqrt(1 + 4 * a**2)) / 2)
between = named("y", (1 - 1 / b) * x + z / b)
x_next = named("x'", between - f.grad(between) / L)
z_next = named("z'", z - (b**2 - a**2) / L * f.grad(between))

nesterov_potential = claim(
    b**2 * (f(x_next) - f(best)) + L / 2 * norm(z_next - best) ** 2
    <= a**2 * (f(x) - f(best)) + L / 2 * norm(z - best) ** 2,
    given=[a >= 0, convex(f), smooth(f, L), minimises(best, f)],
    title="Nesterov's method decreases its potential",
    source="PEPit, potential_functions/accelerated_gradient_method.py",
)
