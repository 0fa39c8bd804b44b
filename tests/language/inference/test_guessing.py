"""With no declarations, a link is read by how its paper uses each symbol."""

import pytest

from verify.language.errors import StatementError
from verify.language.inference import Written, infer, statement_of, with_short_names
from verify.language.inference.evidence import Evidence
from verify.language.manuscript import Formula


def read(left, right, *elsewhere):
    formulas = [Formula(text, "inline") for text in (*elsewhere, f"{left} = {right}")]
    hints = Evidence(formulas).hints(len(elsewhere), left, right)
    link, _ = infer(Written(left, "eq", right), hints)
    return str(statement_of(with_short_names(link))).replace('"', "")


@pytest.mark.parametrize(
    ("left", "right", "elsewhere", "parts"),
    [
        (r"\|x - \eta g\|^2", "c", [], ["norm(x - η*g)^2", "x, g in ℝ^dim"]),
        (r"x^T A y", r"\|Ax\|", [], ["inner(x, A @ y) == norm(A @ x)"]),
        (r"x", r"A^{-1} b", [r"A \in \mathbb{R}^{n \times n}"], ["inverse(A) @ b"]),
        (r"\|x^{k+1} - x^k\|", r"\rho^k", [r"\rho < 1"], ["norm(x^{k+1} - x^k) == ρ^k", "index k"]),
        (r"f(x^{k+1})", r"\gamma (a^k)^2", ["x^0", r"\gamma > 0"], ["f(x^{k+1}) == γ*"]),
        (r"L(a - b)", "c", [r"L / 2"], ["L*(a - b)"]),
        (r"L(a - b)", "c", [r"L(\theta)"], ["L(a - b)", "differentiable L"]),
        (r"\sum_{t=1}^T a_t", "a_0", [], ["sum(index t, 1, T, a[t]) == a[0]"]),
        (r"\sum_i D(x_i, y)", "D(x, y)", [], ["D(x_#,y)[i]) == D(x,y)"]),
        (r"\sum_{i=1}^d x_i^2", r"\|x\|^2", [r"x \in \mathbb{R}^d"], ["x[i - 1]^2", "x in ℝ^d"]),
        (r"\|x\|_1", r"d \|y\|", [r"x \in \mathbb{R}^d", r"y \in \mathbb{R}^n"], ["y in ℝ^dim"]),
        (r"\mathbb{E}[\eta X]", r"\eta X", [], ["𝔼[η*X] == η*X almost surely", "random X in"]),
        (r"\mathbb{E}[\sigma_i]", "0", [], ["random σ_i"]),
        (
            r"\mathbb{E}[\mathbb{E}_t[X]]",
            r"\mathbb{E}[X]",
            [],
            ["𝔼[𝔼_t[X]] == 𝔼[X]", "random 𝔼_t[X], X"],
        ),
        (r"\|g\|_* \|x\|", "c", [], ["dual(‖·‖)(g)*‖·‖(x)"]),
        (r"w(e)", r"e^{x} + \Delta x", [], ["w(e) == exp(x) + Δx"]),
        (r"\mathbf{A}\mathbf{B}", r"\mathbf{B}\mathbf{A}", [], ["𝐀 @ 𝐁 == 𝐁 @ 𝐀"]),
        (r"x' + x''", r"x^{\prime}", [], ["x' + x'' == x'"]),
        ("q^T A", "0", [], ["A.T @ q == 0"]),
        (r"\lambda^T (x - b)", r"\|x - b\|", [], ["inner(λ, x - b) == norm(x - b)"]),
        (r"\lambda^T (\|x\| - b)", "b", [], ["λ^T*(norm(x) - b) == b"]),
        (r"nnz(Q) + \pi", r"\pi_1", [], ["nnz(Q) + π == π_1"]),
        (r"\sum_{i_1=1}^n a_{i_1}", "n a_{i_1}", [], ["∑_{i_1=1}^na_{i_1} == n*a_{i_1}"]),
        (
            r"d_n^T c + \rho^T a",
            r"d_n^i \beta_1^t",
            [],
            ["inner(d_n, c) + ρ^T*a == d_n^i*β_1^t", "d_n, c in"],
        ),
        (r"(A + u v^\top) x", "y", [], ["(A + outer(u, v)) @ x == y"]),
        (r"Regret_T", r"2nLT", [], ["Regret_T == 2*n*L*T"]),
    ],
)
def test_read(left, right, elsewhere, parts):
    found = read(left, right, *elsewhere)
    assert all(part in found for part in parts), found


@pytest.mark.parametrize(
    ("left", "elsewhere", "says"),
    [
        (r"O(n) - O(n)", [], "order of growth"),
        (r"a_1 + \dots + a_n", [], "Dots"),
        (r"e^{A + B}", [r"A, B \in \mathbb{R}^{n \times n}"], "no power"),
        (r"V(a + b)", ["V(x)", "2V"], "as a function and as a value"),
        (r"\operatorname{rank} A", [], "operator with no bracket"),
        (r"\Theta(n^2)", [], "order of growth"),
        ("a @ b", [], "no product"),
        ("B(U)(ab)", [], "further argument"),
        (r"\min_x f(x) \; {\rm subject\;to}\; x", [], "part two formulas"),
        (r"a \pm b", [], "each sign"),
    ],
)
def test_unread(left, elsewhere, says):
    with pytest.raises(StatementError, match=says):
        read(left, "c", *elsewhere)


def test_a_vector_is_not_compared_with_a_number():
    assert "ℝ" not in read("x_1 + x_2", "1", r"x_1 \in \mathbb{R}^d")
