"""Tight bounds for each class that has a table. Each takes the factor by which it is scaled."""

from verify import *

d, n, k = dimensions("d"), index("n"), index("k")
L, μ, s, M, R, D = positives("L μ s M R D")
start, best, u, v = vectors("x_0 x* u v", d)
f, h, r = function("f", d), closed_convex("h", d, finite=True), closed_convex("r", d)
T, A, B, K = operator("T", d), *maximal_monotone("A B", d), convex_set("K", d)
Q, g, q = rational, f.grad, rational(1, 10)
TIGHT = {}


def tight(build):
    TIGHT[build.__name__] = build
    return build


def sq(w):
    return norm(w) ** 2


def gap(w):
    return f(w) - f(best)


R2 = sq(start - best)
CONVEX = [convex(f), smooth(f, L), minimises(best, f)]
STRONG = [strongly_convex(f, q), smooth(f, 1), minimises(best, f)]


@tight
def optimised_gradient(c):
    θ = [1, (1 + sqrt(5)) / 2]
    θ.append((1 + sqrt(8 * θ[1] ** 2 + 1)) / 2)
    x = y = start
    for j in range(2):
        x, old = y - g(y) / L, x
        y = x + (θ[j] - 1) / θ[j + 1] * (x - old) + θ[j] / θ[j + 1] * (x - y)
    return claim(gap(y) <= c * L * R2 / (2 * θ[2] ** 2), given=CONVEX)


@tight
def step_at_the_end_of_its_range(c):
    x = gradient_descent(f, step=s, start=start)
    given = [*CONVEX, s <= 1 / L, norm(start - best) <= R]
    return claim(gap(x[2]) <= c * L * R**2 / (8 * L * s + 2), given=given)


@tight
def unit_distance(c):
    x = start - g(start)
    return claim(gap(x) <= c / 6, given=[convex(f), smooth(f, 1), minimises(best, f), R2 == 1])


@tight
def two_equations_of_length(c):
    given = [convex(f), smooth(f, 1), sq(u - v) == 3, sq(g(v)) == 7]
    return claim(norm(g(u)) <= c * (sqrt(3) + sqrt(7)), given=given)


@tight
def nonconvex(c):
    x = gradient_descent(f, step=1 / L, start=start)
    bound = c * 4 * L / 9 * (f(start) - f(x[3]))
    return claim(exists(k <= 3, sq(g(x[k])) <= bound), given=smooth(f, L))


@tight
def nonconvex_with_a_minimiser(c):
    x = gradient_descent(f, step=1 / L, start=start)
    given = [smooth(f, L), minimises(best, f)]
    return claim(exists(k <= 2, sq(g(x[k])) <= c * L * gap(start) / 2), given=given)


@tight
def nonconvex_above_a_level(c):
    x, level = start - g(start) / L, reals("m")
    bound = c * 4 * L / 5 * (f(start) - level)
    given = [smooth(f, L), forall(v, f(v) >= level)]
    return claim(minimum(sq(g(start)), sq(g(x))) <= bound, given=given)


@tight
def an_infimum(c):
    return claim(sq(g(u)) <= c * 2 * L * (f(u) - infimum(v, f(v))), given=smooth(f, L))


@tight
def a_minimiser_by_its_definition(c):
    given = [lipschitz(h, M), forall(v, h(best) <= h(v))]
    return claim(h(u) - h(best) <= c * M * norm(u - best), given=given)


@tight
def line_search(c):
    a = reals("a")
    x = start - a * g(start)
    given = [*STRONG, inner(g(x), g(start)) == 0]
    return claim(gap(x) / gap(start) <= c * Q(9, 11) ** 2, given=[*given, gap(start) > 0])


@tight
def conjugate_gradients(c):
    x = sequence("x", d)
    θ = (1 + sqrt(8 * ((1 + sqrt(5)) / 2) ** 2 + 1)) / 2
    across = [inner(g(x[j]), g(x[i])) == 0 for j in (1, 2) for i in range(j)]
    along = [inner(g(x[j]), x[i] - x[0]) == 0 for j in (1, 2) for i in range(1, j + 1)]
    bound = c * L * sq(x[0] - best) / (2 * θ**2)
    return claim(gap(x[2]) <= bound, given=[*CONVEX, *across, *along])


@tight
def polyak_step(c):
    x = start - (h(start) - h(best)) / sq(h.subgradient(start)) * h.subgradient(start)
    given = [lipschitz(h, 1), minimises(best, h), R2 <= 1, h(start) > h(best)]
    return claim(h(x) - h(best) <= c * 4 / (3 * sqrt(3)), given=given)


@tight
def subgradients(c):
    x = recurrence("x", start, lambda t, x: x - h.subgradient(x) / sqrt(3))
    bound = c * M * norm(start - best) / sqrt(3)
    given = [lipschitz(h, M), minimises(best, h), M == 1, R2 == 1]
    return claim(exists(k <= 2, h(x[k]) - h(best) <= bound), given=given)


@tight
def proximal_point(c):
    x = prox(r, prox(r, start, s), s)
    return claim(r(x) - r(best) <= c * R2 / (8 * s), given=minimises(best, r))


@tight
def proximal_gradient(c):
    x = recurrence("x", start, lambda t, x: prox(r, x - g(x) / L, 1 / L))
    given = [convex(f), smooth(f, L), minimises(best, f + r)]
    return claim((f + r)(x[2]) - (f + r)(best) <= c * L * R2 / 8, given=given)


@tight
def projected_gradient(c):
    x = recurrence("x", start, lambda t, x: project(K, x - g(x) / L))
    given = [convex(f), smooth(f, L), minimises(best, f, on=K), member(start, K)]
    return claim(gap(x[2]) <= c * L * R2 / 8, given=given)


@tight
def conditional_gradient(c):
    x = argmin(v, inner(g(start), v), on=K)
    given = [convex(f), smooth(f, L), minimises(best, f, on=K), member(start, K), diameter(K) <= D]
    return claim(gap(x) <= c * L * D**2 / 2, given=given)


@tight
def halpern(c):
    x = recurrence("x", start, lambda t, x: start / (t + 2) + (t + 1) / (t + 2) * T(x))
    return claim(sq(x[3] - T(x[3])) <= c * R2 / 4, given=[nonexpansive(T), T(best) == best])


@tight
def cocoercive_steps(c):
    x = recurrence("x", start, lambda t, x: x - T(x))
    bound = c * Q(2, 3) ** 2 / 3 * R2
    return claim(sq(T(x[2])) <= bound, given=[cocoercive(T, 1), T(best) == 0])


@tight
def resolvents_with_an_irrational_step(c):
    x = recurrence("x", start, lambda t, x: resolvent(A, x, sqrt(2)))
    given = member(zeros(d), A(best))
    return claim(sq(x[3] - x[2]) <= c * Q(2, 3) ** 2 / 3 * R2, given=given)


@tight
def douglas_rachford(c):
    def step(z):
        return z - resolvent(B, z) + resolvent(A, 2 * resolvent(B, z) - z)

    return claim(norm(step(u) - step(v)) <= c * norm(u - v), given=monotone(A, 1))


@tight
def monotone_map(c):
    return claim(inner(T(u) - T(v), u - v) >= μ / c * sq(u - v), given=monotone(T, μ))


@tight
def every_horizon(c):
    x = gradient_descent(f, step=1 / L, start=start)
    return claim(gap(x[n]) <= c * L * R2 / (4 * n + 2), given=CONVEX)


@tight
def line_search_at_every_step(c):
    x = sequence("x", d)
    across = (inner(g(x[k + 1]), g(x[k])) == 0) & (inner(g(x[k + 1]), x[k + 1] - x[k]) == 0)
    return claim(gap(x[2]) <= c * Q(9, 11) ** 4 * gap(x[0]), given=[*STRONG, forall(k, across)])


@tight
def relative_errors_at_every_step(c):
    error, top, low = sequence("e", d), 1 + q, (1 - q) * q
    x = recurrence("x", start, lambda t, x: x - 2 / (top + low) * (g(x) + error[t]))
    given = [*STRONG, forall(k, norm(error[k]) <= q * norm(g(x[k])))]
    return claim(gap(x[2]) <= c * ((top - low) / (top + low)) ** 4 * gap(start), given=given)
