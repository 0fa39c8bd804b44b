"""Formulas with types are read as their declarations say, or refused with the cause."""

import pytest

from verify import *
from verify.language.reading import read_statement

d, n = dimensions("d n")
a, b = reals("a b")
η, L, ε = positives("η L ε")
t, k, i, T = index("t k i T")
u, v, start, best, w = vectors("u v x_0 x* w", d)
y, A, Z = vectors("y", n), matrix("A", d, d), matrix("Z", n, d)
f, losses, h = function("f", d), function_sequence("ℓ", d), closed_convex("h", d)
x = gradient_descent(f, step=η, start=start)
g, γ, C = sequence("g", d), sequence("γ"), convex_set("C", d)
X, ξ = random_variable("X"), noise("ξ", d)
B = ball(d, L)
Δ = lambda step: f(x[step]) - f(best)  # noqa: E731

READ = {
    r"\|u+v\|^2 \le 2\|u\|^2 + 2\|v\|^2": norm(u + v) ** 2 <= 2 * norm(u) ** 2 + 2 * norm(v) ** 2,
    r"$||u - v||_1 \geqslant \left\Vert u \right\Vert_\infty$.": norm(u - v, 1) >= norm(u, inf),
    r"\lVert u \lVert^2": norm(u) ** 2,
    r"\big| \|u\| - \|v\| \big|": abs(norm(u) - norm(v)),
    r"|a||b|": abs(a) * abs(b),
    r"\|u\|_A": sqrt(inner(u, A @ u)),
    r"\|A\|_F + \|A\|_2": norm(A, "fro") + norm(A),
    r"2 u^T v": 2 * inner(u, v),
    r"u^{\mathsf{T}} A v": inner(u, A @ v),
    r"u \cdot v": inner(u, v),
    r"\left< u, v \right>": inner(u, v),
    r"a + <u,v>": a + inner(u, v),
    r"u v^\intercal": outer(u, v),
    r"(I - \eta A) u": (identity(d) - η * A) @ u,
    r"A^{-\top} u": inverse(A).T @ u,
    r"A^2 \preceq L I": psd(L * identity(d) - A @ A),
    r"Z^\top (Z u - y)": Z.T @ (Z @ u - y),
    r"\operatorname{Tr}(A) + \det A": trace(A) + det(A),
    r"\lambda_{\min}(A)": least_eigenvalue(A),
    r"x_{t+1} = x_t - \eta \nabla f(x_t)": x[t + 1] == x[t] - η * f.grad(x[t]),
    r"x^{k+1} - x^k": x[k + 1] - x[k],
    r"x^{(k)} - x^\star": x[k] - best,
    r"x^T - x^0": x[T] - x[0],
    r"x_0 - x_*": start - best,
    r"{\mathbf{x}}_t^\top \boldsymbol{u}": inner(x[t], u),
    r"\gamma_t^2 a^T": γ[t] ** 2 * a**T,
    r"L(a + b) + f(u + v)": L * (a + b) + f(u + v),
    r"\nabla \ell_t(u)^\top v": inner(losses[t].grad(u), v),
    r"\nabla^2 f(u)^{-1} v": inverse(f.hessian(u)) @ v,
    r"\epsilon \log f(u)": ε * log(f(u)),
    r"\Pi_C(u) - P_B(v)": project(C, u) - project(B, v),
    r"\mathop{\mathrm{prox}}\nolimits_{\eta h}(u)": prox(h, u, η),
    r"\Delta(t + 1)": Δ(t + 1),
    r"\frac1T \sum^{T}_{t=1} \gamma_t + a": 1 / T * summation(t, 1, T, γ[t]) + a,
    r"\sum_{t=1}^T \gamma_t - \gamma_{t+1}": summation(t, 1, T, γ[t] - γ[t + 1]),
    r"\sum_{t \in [T]} \gamma_t - \sum_{0 \le t < T} \gamma_t": summation(t, 1, T, γ[t])
    - summation(t, 0, T - 1, γ[t]),
    r"\sum_{i=1}^d |u_i| v_i": total(abs(u) * v),
    r"\sum_{i=1}^d i u_i": summation(i, 1, d, i * u[i - 1]),
    r"\min_{w \in C} f(w) + \|w\|": infimum(w, f(w) + norm(w), on=C),
    r"\underset{w}{\arg\min}\; f(w)": argmin(w, f(w)),
    r"\mathbb E \|\xi_t\|^2 + \mathbf{E}[X]^2": expectation(norm(ξ[t]) ** 2) + expectation(X) ** 2,
    r"\mathbb{E}\left[ |X| \,\middle|\, \mathcal F_t \right]": expectation(abs(X), before=t),
    r"\Pr[X \ge a]": probability(X >= a),
    r"{a \over b} + \binom{T}{k} k!": a / b + binomial(T, k) * factorial(k),
    r"\underbrace{a b}_{\le 0} + (a - b)_+": a * b + maximum(a - b, 0),
    r"\begin{cases} a & \text{if } a > 0, \\ b & \text{otherwise.} \end{cases}": where(a > 0, a, b),
    r"f(u) \ge f(v), \quad \forall u, v \in C": forall(
        [u, member(u, C)], forall([v, member(v, C)], f(u) >= f(v))
    ),
    r"\gamma_t \le a, \qquad t = 1, \dots, T": forall([t, t >= 1, t <= T], γ[t] <= a),
    r"a^2 \le a \quad \text{if } 0 \le a": implies(a >= 0, a**2 <= a),
    r"\begin{align*} a &\le b && \text{(by Lemma 2)} \\ &\quad - 1 \\ &= 0 \end{align*}": (
        a <= b - 1
    )
    & (b - 1 == 0),
}
REFUSED = {
    r"\|q\|": "q is not declared",
    r"u v": "Write a transpose",
    r"u^\top + v": "multiplies no vector",
    r"|u|^2 \le L": "differ in shape",
    r"u_1": "first_entry",
    r"\sum_{i=1}^k u_i": "first_entry",
    r"g_i^k": "Either script",
    r"\gamma^2": "a term or a power",
    r"a^21": "only the first digit",
    r"\sum_t \gamma_t": "Write its range",
    r"\sum_{t=1}^T \gamma_t - \gamma_{t+1} + a": "where this ends",
    r"\prod_{t=1}^T (1 - \gamma_t) a": "where this ends",
    r"f(w) - \min_w f(w) + \|w\|": "where this ends",
    r"\mathbb{E}(X - a)^2": "what the mean is of",
    r"\mathbb{E}_t[X]": "Say what this knows",
    r"\mathbb{E}[X \mid a]": "Only the past",
    r"\langle u, v \rangle_A": "Euclidean",
    r"\|u\|_*": "which norm",
    r"\nabla_i f(u)": "one argument",
    r"a / 2L": "denominator",
    r"A^{1/2}": "whole powers",
    r"\overline{a^2}": "accent",
    r"\mathbf{u} + u": "Both",
    r"\frac{d}{dt} a": "derivatives",
    r"a \le b, \quad a > 0": "a condition or a second claim",
    r"a \le b \quad \text{with probability } 1": "known",
    r"a &\le b \quad \forall a > 0 \\ &\le 1": "may be a condition",
    r"a \le b \tag{if small}": "may be a condition",
    r"a \le b \\ b \le 1 \quad \forall b": "which rows",
    r"a \lesssim b": "no exact meaning",
    "\frac{a}{b}": "Put r before",
    "": "empty",
    "a" + "^{a" * 40 + "}" * 40: "nested",
}


@pytest.mark.parametrize("formula", READ)
def test_read(formula):
    assert str(tex(formula)) == str(READ[formula]).replace("a >= 0", "0 <= a")


@pytest.mark.parametrize("formula", REFUSED)
def test_refused(formula):
    with pytest.raises(StatementError, match=REFUSED[formula]):
        tex(formula)


def test_a_formula_is_the_tree_that_python_builds():
    assert (
        tex(r"\sum_{t=1}^T \langle g_t, x_t - x^* \rangle").node
        is summation(t, 1, T, inner(g[t], x[t] - best)).node
    )


def test_types_come_from_the_nearest_declarations():
    u, v, T = reals("u v T")
    assert tex("u^T v").node is (u**T * v).node


def test_names_and_the_first_entry_settle_what_declarations_do_not():
    N = any_norm(d)
    names = {
        r"\mathcal{L}": f,
        r"\delta_#": Δ,
        "g^#": g,
        r"\|\cdot\|": N,
        r"\mathbb{E}_#": lambda s: s + 1,
    }
    read = tex(
        r"\mathcal L(u) + \delta_{t+1} + g_1^k + \|u\|_* + \mathbb{E}_t X",
        names=names,
        first_entry=1,
    )
    meant = f(u) + Δ(t + 1) + g[k][0] + dual(N)(u) + expectation(X, before=t + 1)
    assert read.node is meant.node
    with pytest.raises(StatementError, match="which norm"):
        tex(r"\|u\|")


def test_a_start_that_is_not_the_first_term_is_refused():
    p, first_point = sequence("p", d), vectors("p_0", d)
    with pytest.raises(StatementError, match="a term of"):
        tex("p_0")
    assert tex("p_t", names={"q": first_point}).node is p[t].node


def test_a_chain_takes_the_links_of_a_formula():
    steps = chain(tex(r"a \le b = a + 1 \quad \forall a"), false_links=[2])
    assert [(link.kind, str(link.statement)) for link in steps.links] == [
        ("claim", "for all a in ℝ: a <= b"),
        ("erratum", "for all a in ℝ: b == a + 1"),
    ]


@pytest.mark.parametrize(
    ("typed", "given", "echo"),
    [
        (r"\|u+v\|^2 \le 2u^T v", [r"u, v \in \mathbb{R}^d"], "norm(u + v)^2 <= 2*inner(u, v)"),
        ("‖u‖₁ ≥ √d · ⟨u, v⟩ for u, v ∈ ℝᵈ", [], "norm(u, 1) >= sqrt(d)*inner(u, v)"),
        ("<u,v> <= ||u|| * ||v||", ["u, v in R^3"], "inner(u, v) <= norm(u)*norm(v)"),
        (
            r"Let $x_0 \in \mathbb{R}^d$ and $c > 0$. Then $c \|x_0\| \ge 0$.",
            [],
            "c*norm(x_0) >= 0",
        ),
        (
            r"x^\top A^\top A x \ge 0",
            ["x in R^d", r"A \in \mathbb{R}^{n \times d}"],
            "inner(x, A.T @ A @ x) >= 0",
        ),
        (r"\sum_{i=1}^n x_i \ge 0", [r"x \in \mathbb{R}_+^n"], "total(x) >= 0"),
    ],
)
def test_a_line_of_text_declares_its_vectors(typed, given, echo):
    statement = read_statement(typed, given)
    assert str(statement).startswith(echo)
    assert read_statement(str(statement)) == statement


def test_a_line_of_text_may_have_a_sum():
    statement = read_statement(r"\sum_{i=1}^n i = n(n+1)/2", ["n >= 0"], ["n"])
    assert statement.conclusions[0].args[0].op == "sum"


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        (r"\|u + v\| \ge 0", "differ in shape"),
        (r"\|c\| \ge 0", "not a vector"),
        (r"v^T u \ge 0", "declare v as a vector|A transpose needs"),
        (r"|u| \le \|u\|", "not a scalar"),
        (r"f(2u) \ge 0", "not a known function"),
        (r"\sum_{i=1}^d c_i \ge 0", "Declare c as a vector"),
    ],
)
def test_a_line_of_text_guesses_no_type(typed, says):
    with pytest.raises(StatementError, match=says):
        read_statement(typed, ["u in R^d"])
