"""Sets, extrema, limits and square matrices are stored and shown, and misfits are refused."""

import pytest

from verify import *
from verify.language.statement import Statement
from verify.language.typesetting.boxes import latex
from verify.language.typesetting.layout import formula

n, m = dimensions("n m")
t, i = index("t i")
a, r = reals("a"), positives("r")
u, v, y = *vectors("u v", m), vectors("y", n)
S, Z = matrix("S", m, m), matrix("Z", n, m)
C, M = convex_set("C", m), maximal_monotone("M", m)
f, h, losses = function("f", m), closed_convex("h", m), function_sequence("ℓ", m)

SHOWN = {
    r"u \in  C": member(u, C),
    r"u \in  \{\lVert \cdot \rVert_{1} \le  r\text{ in }\mathbb{R}^{m}\}": member(
        u, ball(m, r, norm=1)
    ),
    r"f\text{ is convex}\text{ on }\Delta_{m}": convex(f, on=simplex(m)),
    r"u\text{ minimises }f\text{ on }C": minimises(u, f, on=C),
    r"\mathrm{diam}(C) \le  r": diameter(C) <= r,
    r"\mathrm{inf}_{v \in  C}\,f(v) \le  f(\mathrm{proj}_{C}(u))": infimum(v, f(v), on=C)
    <= f(project(C, u)),
    r"v - \nabla f(u) \in  M(u)": member(v, f.grad(u) + M(u)),
    r"\ell_{t}(u) \to  0\text{ as }t \to  \infty": converges(t, losses[t](u), 0),
    r"\prod _{i=1}^{t}i = t!": product_over(i, 1, t, i) == factorial(t),
    r"S^{-1} - uv^{\top} \succeq  0": psd(inverse(S) - outer(u, v)),
    r"\mathrm{tr}(\nabla^{2}f(u)) \le  \lambda_{\mathrm{max}}(S)": trace(f.hessian(u))
    <= greatest_eigenvalue(S),
    r"(a\text{ if }a > 0\text{, else }0) \ge  0": where(a > 0, a, 0) >= 0,
}


@pytest.mark.parametrize("expected", SHOWN)
def test_it_is_typeset_and_stored(expected):
    statement = claim(SHOWN[expected]).statement
    assert latex(formula(statement.conclusions[0])) == expected
    assert Statement.from_json(statement.to_json()) == statement


REFUSED = {
    "takes length m, but got y": [lambda: member(y, C), lambda: project(C, y), lambda: M(y)],
    "expected a set": [lambda: member(u, f), lambda: convex(f, on=u), lambda: diameter(u)],
    "different spaces": [
        lambda: convex(f, on=simplex(n)),
        lambda: relatively_smooth(f, r, function("g", n)),
    ],
    "square matrix": [lambda: det(Z), lambda: psd(Z), lambda: inverse(a), lambda: trace(u)],
    r"member\(v, (A|M)\(u\)\)": [lambda: M(u) == v, lambda: inner(M(u), v)],
    "Functions on one space": [
        lambda: f + 1,
        lambda: f * f,
        lambda: r / f,
        lambda: f + function("g", n),
    ],
    "cannot depend on t": [lambda: converges(t, 1 / (t + 1), t)],
    "entry by entry": [lambda: where(u > 0, u, 0)],
    "no Hessian": [lambda: h.hessian(u)],
    "an integer": [lambda: factorial(a), lambda: binomial(t, a)],
    '"fro"': [lambda: norm(Z, 1), lambda: norm(Z, "nuc")],
    "set-valued": [lambda: resolvent(operator("B", m), u)],
}


@pytest.mark.parametrize(
    ("remedy", "slip"), [(r, s) for r, slips in REFUSED.items() for s in slips]
)
def test_a_misfit_is_refused(remedy, slip):
    with pytest.raises(StatementError, match=remedy):
        slip()


def test_a_scalar_box_fits_any_length():
    assert member(u, box(0, 1)).node is member(u, box(zeros(m), ones(m))).node


def test_a_hessian_assumes_that_there_is_one():
    (assumed,) = claim(symmetric(losses[t].hessian(u))).statement.hypotheses
    assert str(assumed) == "for all t: twice_differentiable(ℓ[t])"


def test_a_sum_of_functions_is_named_as_written():
    assert str(r * (f + h) - f / 2) == "r*(f + h) - f/2"
    assert str(summation(i, 0, n - 1, losses[i])(u)) == "Σ ℓ[i](u)"


def test_an_extremum_leaves_out_the_points_where_its_value_is_infinite():
    assert (
        str(supremum(v, inner(u, v) - h(v))) == "supremum(v, in_domain(v, h), inner(u, v) - h(v))"
    )


def test_a_claims_text_has_its_authors_arguments():
    stated = claim(supremum(v, inner(u, v)) >= infimum(v, norm(prox(h, u, r) - v), on=C)).statement
    assert stated.claimed_text.startswith(
        "supremum(v in ℝ^m, inner(u, v)) >= "
        "infimum(v in ℝ^m with member(v, C), norm(prox(h, u, r) - v))"
    )
    # Results hold this wording too, and replay compares it.
    assert "ℝ^m, true, inner" in str(stated) and "prox(h, r, u)" in str(stated)
