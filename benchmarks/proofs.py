"""Stating a claim, finding its proof and checking it, beside SymPy, Z3 and PEPit."""

from collections.abc import Iterator
from functools import partial

import sympy
import z3
from PEPit import PEP
from PEPit.functions import SmoothConvexFunction

import verify as v
from benchmarks.descent import in_a_new_process, prove
from benchmarks.timing import ratio, require, seconds, show, typical


def least_squares(run: int) -> tuple:
    """Each run has new names, so that nothing is remembered from the one before."""
    n, m = v.dimensions(f"n{run} m{run}")
    design, labels = v.matrix("Z", n, m), v.vectors("y", n)
    point, reference = v.vectors("a b", m)
    risk = v.define("R", m, lambda w: v.norm(design @ w - labels) ** 2 / n)
    distance = v.define("r", m, lambda w: v.norm(design @ (w - reference)) ** 2 / n)
    return m, risk, distance, point, reference


def lemma_1(run: int) -> None:
    _, risk, distance, a, b = least_squares(run)
    prove(v.claim(v.inner(-risk.grad(a), b - a) == risk(a) - risk(b) + distance(a)))


def lemma_3(run: int) -> None:
    m, risk, distance, start, b = least_squares(run)
    step, strength, curvature = v.positives("η ρ β")
    t, potential, norm = v.index("t"), v.function("ψ", m), v.any_norm(m)
    a, divergence = v.mirror_descent(potential, risk, step=step, start=start), v.bregman(potential)
    gain = step * (risk(a[t + 1]) - risk(b) + distance(a[t]))
    given = [
        v.smooth(risk, curvature, norm),
        v.strongly_convex(potential, strength, norm),
        step <= strength / curvature,
    ]
    prove(v.claim(divergence(b, a[t]) - divergence(b, a[t + 1]) >= gain, given=given))


def tight_rate(horizon: int, run: int) -> None:
    m, curvature = v.dimensions(f"m{run}"), v.positives("L")
    f, (start, best) = v.function("f", m), v.vectors("x b", m)
    x = v.gradient_descent(f, step=1 / curvature, start=start)
    bound = curvature * v.norm(start - best) ** 2 / (4 * horizon + 2)
    given = [v.convex(f), v.smooth(f, curvature), f.grad(best) == v.zeros(m)]
    prove(v.claim(f(x[horizon]) - f(best) <= bound, given=given))


def sympy_lemma_1(run: int) -> None:
    """Matrix symbols, a gradient given by hand, and the rule that a scalar is its transpose."""
    sympy.core.cache.clear_cache()
    n, m = sympy.symbols(f"n{run} m{run}", positive=True, integer=True)
    design, labels = sympy.MatrixSymbol("Z", n, m), sympy.MatrixSymbol("y", n, 1)
    a, b = sympy.MatrixSymbol("a", m, 1), sympy.MatrixSymbol("b", m, 1)

    def squared(vector: sympy.MatrixExpr) -> sympy.MatrixExpr:
        return vector.T * vector / n

    gradient = 2 * design.T * (design * a - labels) / n
    right = squared(design * a - labels) - squared(design * b - labels) + squared(design * (a - b))
    difference = (-gradient.T * (b - a) - right).doit().expand().doit()
    total = 0
    for term in difference.args if difference.is_MatAdd else [difference]:
        scale, product = term.as_coeff_mmul()
        total += scale * sympy.Symbol(min(str(product.doit()), str(product.T.doit())))
    require(sympy.simplify(total) == 0, "SymPy did not prove Lemma 1")


def z3_lemma_1(run: int) -> None:
    """Axioms for an inner product, with Za, Zb and y as opaque vectors and the gradient by hand."""
    context = z3.Context()
    vector = z3.DeclareSort("Vector", context)
    inner = z3.Function("inner", vector, vector, z3.RealSort(context))
    minus = z3.Function("minus", vector, vector, vector)
    p, q, r, za, zb, y = z3.Consts("p q r za zb y", vector)
    solver = z3.Solver(ctx=context)
    solver.add(z3.ForAll([p, q], inner(p, q) == inner(q, p)))
    solver.add(z3.ForAll([p, q, r], inner(minus(p, q), r) == inner(p, r) - inner(q, r)))
    right = inner(minus(za, y), minus(za, y)) - inner(minus(zb, y), minus(zb, y))
    right += inner(minus(za, zb), minus(za, zb))
    solver.add(-2 * inner(minus(za, y), minus(zb, za)) != right)
    require(solver.check() == z3.unsat, "Z3 did not prove Lemma 1")


def pepit_lemma_3(run: int) -> None:
    """Euclidean, with L = 1 and step 1, for a smooth convex function in place of the risk."""
    problem = PEP()
    f = problem.declare_function(SmoothConvexFunction, L=1.0)
    here, reference = problem.set_initial_point(), problem.set_initial_point()
    slope, value = f.oracle(here)
    there = here - slope
    divergence = f(reference) - value - slope * (reference - here)
    gain = ((reference - here) ** 2 - (reference - there) ** 2) / 2
    problem.set_initial_condition((here - reference) ** 2 + slope**2 <= 1)
    problem.set_performance_metric(f(there) - f(reference) + divergence - gain)
    require(abs(problem.solve(verbose=0, solver="CLARABEL")) < 1e-5, "PEPit got Lemma 3 wrong")


def pepit_tight_rate(horizon: int, run: int) -> None:
    problem = PEP()
    f = problem.declare_function(SmoothConvexFunction, L=1.0)
    best, x = f.stationary_point(), problem.set_initial_point()
    problem.set_initial_condition((x - best) ** 2 <= 1)
    for _ in range(horizon):
        x = x - f.gradient(x)
    problem.set_performance_metric(f(x) - f(best))
    found = problem.solve(verbose=0, solver="CLARABEL")
    require(abs(found * (4 * horizon + 2) - 1) < 1e-3, "PEPit got the rate wrong")


def table() -> Iterator[list[str]]:
    yield ["Work", "Ours", "Peer", "Peer's time", "Ratio"]
    for work, ours, peers in [
        ("Lemma 1", lemma_1, {"SymPy": sympy_lemma_1, "Z3": z3_lemma_1}),
        ("Lemma 3", lemma_3, {"PEPit": pepit_lemma_3}),
        ("Tight rate, N = 10", partial(tight_rate, 10), {"PEPit": partial(pepit_tight_rate, 10)}),
    ]:
        own = typical(ours)
        for name, peer in peers.items():
            theirs = typical(peer)
            yield [work, show(own), name, show(theirs), ratio(theirs, own)]
    own, theirs = seconds(lambda: tight_rate(20, 0)), seconds(lambda: pepit_tight_rate(20, 0))
    yield ["Tight rate, N = 20", show(own), "PEPit", show(theirs), ratio(theirs, own)]
    yield ["Tight rate, N = 50", show(seconds(lambda: tight_rate(50, 0))), "", "", ""]
    for horizon in (30, 60):
        own, megabytes = in_a_new_process(horizon)
        yield [f"Descent, N = {horizon}", f"{show(own)}, {megabytes:.0f} MB at peak", "", "", ""]
