"""What the gallery's files share: the symbols, and how an example becomes claims."""

from typing import NamedTuple

from verify import *

PEPIT = "PEPit 0.5.1"

d = dimensions("d")
L, μ, γ, D, M, R = positives("L μ γ D M R")
n, k = index("n k")
x0, y0, best, u = vectors("x_0 y_0 x* u", d)
f, ψ = function("f ψ", d)
h, K = closed_convex("h", d), convex_set("K", d)

distance = norm(x0 - best) ** 2
SMOOTH = [convex(f), smooth(f, L), minimises(best, f)]
COMPOSITE = [convex(f), smooth(f, L), minimises(best, f + h)]


def conditioned(μ, objective=f):
    return [strongly_convex(f, μ), smooth(f, L), minimises(best, objective)]


def gap(point):
    return f(point) - f(best)


def composite_gap(point):
    return gap(point) + h(point) - h(best)


def thetas(count, last=4):
    """Nesterov's θ_0 = 1, …, θ_count. The optimized methods take 8 for the 4 in the last one."""
    θ = [rational(1)]
    for factor in [4] * (count - 1) + [last]:
        θ.append((1 + sqrt(factor * θ[-1] ** 2 + 1)) / 2)
    return θ


class Case(NamedTuple):
    """Arguments for an example's function, and hypotheses about those that stay symbols."""

    values: dict
    given: tuple = ()
    note: str = ""
    # For a bound that is false: the case that repairs it.
    repair: str = ""


def at(**values):
    return Case(values)


def whenever(*given, **values):
    return Case(values, given)


def misprint(note, repair="fixed", **values):
    return Case(values, (), note, repair)


def source(paths):
    return f"{PEPIT}: {', '.join(paths.split())}"


def example(paths, paper, **cases):
    """One claim for each case of a function that returns a conclusion and its hypotheses.

    A case named `general` has every horizon and every parameter that the paper's theorem allows.
    """

    def claims(function):
        about = {"title": function.__doc__, "source": f"{source(paths)}; {paper}"}
        made = {}
        for name, case in cases.items():
            conclusion, given = function(**case.values)
            given = [*case.given, *given]
            if case.repair:
                repair = made[case.repair]
                made[name] = erratum(
                    conclusion, given=given, repair=repair, note=case.note, **about
                )
            else:
                made[name] = claim(conclusion, given=given, **about)
        return made

    return claims
