"""Facts about sums over coordinates, inner products and norms, in every dimension."""

from verify.kernel.library.fact import fact
from verify.language.authoring.declarations import any_norm, dimensions, matrix, reals, vectors
from verify.language.authoring.learning import least_squares
from verify.language.authoring.mathematics import column_norms, dual, inf, inner, norm, total
from verify.language.authoring.quantifiers import forall

n, m = dimensions("n m")
u, v, w = vectors("u v w", m)
A = matrix("A", n, m)
N = any_norm(m)
b, r = vectors("b", n), reals("r")
_fit = least_squares(A, b, r)

_SUMS = "adding one relation for each of the m >= 1 coordinates"
_NORM = "the definition of a norm"

FACTS = {
    "sum_over_coordinates": fact(total(u) >= 0, given=u >= 0, source=_SUMS),
    "strict_sum_over_coordinates": fact(total(u) > 0, given=u > 0, source=_SUMS),
    "equal_inner_products": fact(inner(u, w) == inner(v, w), given=u == v, source=_SUMS),
    "entry_below_sum": fact(u <= total(u), given=u >= 0, source=_SUMS),
    "entry_below_norms": fact(
        abs(u) <= norm(u, inf),
        abs(u) <= norm(u),
        abs(u) <= norm(u, 1),
        source="the definitions of these norms",
    ),
    "largest_entry": fact(
        norm(u, inf) <= norm(v, inf), given=abs(u) <= abs(v), source="the definition of this norm"
    ),
    "norm_order": fact(
        norm(u, inf) <= norm(u),
        norm(u) <= norm(u, 1),
        norm(u, 1) ** 2 <= m * norm(u) ** 2,
        norm(u) ** 2 <= m * norm(u, inf) ** 2,
        norm(u, 1) <= m * norm(u, inf),
        source="the equivalence constants of the 1-, 2- and ∞-norms",
    ),
    "square_nonnegative": fact(inner(u, u) >= 0, source=_SUMS),
    "square_positive": fact(inner(u - v, u - v) > 0, given=u != v, source=_SUMS),
    "norm_positive": fact(N(u - v) > 0, given=u != v, source=_NORM),
    "triangle_inequality": fact(N(u + v) <= N(u) + N(v), source=_NORM),
    "cauchy_schwarz": fact(
        inner(u, v) ** 2 <= inner(u, u) * inner(v, v), source="the Cauchy–Schwarz inequality"
    ),
    "holder": fact(
        inner(u, v) <= N(u) * dual(N)(v),
        -inner(u, v) <= N(u) * dual(N)(v),
        source="Hölder's inequality, which is the definition of the dual norm",
    ),
    "least_squares": fact(
        norm(_fit) ** 2 <= r**2,
        forall([u, norm(u) ** 2 <= r**2], inner(A @ _fit - b, A @ (u - _fit)) >= 0),
        given=r >= 0,
        source="the optimality condition for a convex function on a convex set",
    ),
    "spectral_norm": fact(
        norm(A @ u) <= norm(A) * norm(u),
        norm(A @ u) ** 2 <= norm(A) ** 2 * norm(u) ** 2,
        source="the definition of the spectral norm",
    ),
    "longest_column": fact(
        norm(A @ u) <= norm(column_norms(A), inf) * norm(u, 1),
        norm(A @ u) ** 2 <= norm(column_norms(A), inf) ** 2 * norm(u, 1) ** 2,
        source="the triangle inequality on the columns",
    ),
}
