"""Facts about sums over coordinates, inner products and norms, in every dimension."""

from fractions import Fraction
from functools import partial

from verify.kernel.library.fact import STEP, Stage, fact
from verify.language.syntax.node import equal, inner, make, p_norm, variable

n, m = variable("n", "dimension"), variable("m", "dimension")
u, v, w, x = (variable(letter, "real", m) for letter in "uvwx")
A, b, r = variable("A", "real", n, m), variable("b", "real", n), variable("r")
N, M = variable("N", "norm", m), variable("M", "norm", m)
l1, l2, largest = p_norm((m,), Fraction(1)), p_norm((m,)), p_norm((m,), "inf")
total, differ, dual = partial(make, "total"), make("ne", u, v), make("dual", N)
fit, image = make("least_squares", A, b, r), p_norm((n,))(A @ u)
spectral, columns = make("operator_norm", A), make("column_norms", A)
k = variable("k", "index")
column = A @ make("basis", k, m)
inequality, summing = Stage.INEQUALITY.on, Stage.SUMMING.on

_summed = partial(
    fact, source="adding one relation for each coordinate, of which there is at least one"
)
_of_norms = partial(fact, source="the definition of a norm")

FACTS = {
    "sum_over_coordinates": _summed(total(u) >= 0, given=u >= 0, use=summing(u >= 0)),
    "strict_sum_over_coordinates": _summed(total(u) > 0, given=u > 0, use=summing(u > 0)),
    "equal_inner_products": _summed(
        equal(inner(u, w), inner(v, w)),
        given=equal(u, v),
        use=[
            summing(equal(u, v), at={w: make("fill", 1, m)}),
            summing(equal(u, v), (inner(w, x), inner(x, w))),
        ],
    ),
    "entry_below_sum": _summed(u <= total(u), given=u >= 0, use=Stage.ENTRY.on(total(u))),
    "entry_below_norms": fact(
        *(abs(u) <= norm(u) for norm in (largest, l2, l1)),
        source="the definitions of these norms",
        use=Stage.ENTRY.on(N(u)),
    ),
    "largest_entry": fact(
        largest(u) <= largest(v),
        given=abs(u) <= abs(v),
        source="the definition of this norm",
        use=inequality(largest(u), largest(v)),
    ),
    "norm_order": fact(
        largest(u) <= l2(u),
        l2(u) <= l1(u),
        l1(u) ** 2 <= m * l2(u) ** 2,
        l2(u) ** 2 <= m * largest(u) ** 2,
        l1(u) <= m * largest(u),
        source="the equivalence constants of the 1-, 2- and ∞-norms",
        use=[inequality(l1(u), (l2(u), largest(u))), inequality(largest(u), l2(u))],
    ),
    "square_positive": _summed(
        inner(u - v, u - v) > 0, given=differ, use=Stage.DISTINCT.on(differ)
    ),
    "norm_positive": _of_norms(N(u - v) > 0, given=differ, use=Stage.DISTINCT.on(differ, N(w))),
    "triangle_inequality": _of_norms(N(u + v) <= N(u) + N(v), use=STEP),
    "cauchy_schwarz": fact(
        inner(u, v) ** 2 <= inner(u, u) * inner(v, v),
        source="the Cauchy–Schwarz inequality",
        use=inequality(inner(u, v) ** 2),
    ),
    "holder": fact(
        inner(u, v) <= N(u) * dual(v),
        -inner(u, v) <= N(u) * dual(v),
        source="Hölder's inequality, which is the definition of the dual norm",
        use=Stage.LENGTH.on(N(u), M(v), near=(inner(u, v), dual(v))),
    ),
    "least_squares": fact(
        l2(fit) ** 2 <= r**2,
        make("forall", u, l2(u) ** 2 <= r**2, inner(A @ fit - b, A @ (u - fit)) >= 0),
        given=r >= 0,
        source="the optimality condition for a convex function on a convex set",
        use=Stage.MEANING.on(fit),
    ),
    "spectral_norm": fact(
        image <= spectral * l2(u),
        image**2 <= spectral**2 * l2(u) ** 2,
        source="the definition of the spectral norm",
        use=inequality(spectral, (N(u), A @ u, u)),
    ),
    "longest_column": fact(
        image <= largest(columns) * l1(u),
        image**2 <= largest(columns) ** 2 * l1(u) ** 2,
        source="the triangle inequality on the columns",
        use=inequality(columns, (N(u), A @ u, u)),
    ),
    "square_nonnegative": _summed(inner(u, u) >= 0, use=inequality((inner(u, u), u))),
    "largest_entry_is_attained": fact(
        make("exists", k, k < m, equal(largest(u), abs(make("entry", u, k)))),
        source="the definition of this norm",
        use=STEP,
    ),
    "column_below_longest": fact(
        inner(column, column) <= largest(columns) ** 2,
        given=k < m,
        source="the definitions of the column norms, and of the largest",
        use=STEP,
    ),
}
