"""What a paper's formulas leave to the reader: ranges, reach, positions, remarks and means."""

import pytest

from verify import *
from verify.language.reading import read_statement

d = dimensions("d")
a, b, c = reals("a b c")
η, L, λ = positives("η L λ")
t, k, i, T = index("t k i T")
u, v, w, z, start, best = vectors("u v w z x_0 x*", d)
A, f, h, C = matrix("A", d, d), function("f", d), closed_convex("h", d), convex_set("C", d)
x = gradient_descent(f, step=η, start=start)
g, r, M = sequence("g", d), sequence("r"), sequence("M", d, d)
X, Y = random_variable("X Y")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "paper.tex"
    path.write_text(r"\begin{document} $a$ \end{document}")
    return path


@pytest.fixture(scope="module")
def paper(source):
    return read_latex(source)


READ = {
    r"\max_{0 \le a \le 1} a(1-a)": "supremum(a, 0 <= a and a <= 1, a*(1 - a))",
    r"\sup_{0 < \lambda < 1} \lambda^2": "supremum(λ, 0 < λ and λ < 1, λ^2)",
    r"\sup_{w, z} f(w) - f(z)": "supremum(w, true, supremum(z, true, f(w) - f(z)))",
    r"\sup_{w, z \in C} \|w - z\|": (
        "supremum(w, member(w, C), supremum(z, member(z, C), norm(w - z)))"
    ),
    r"\sup_{w : \|w\| \le 1} f(w)": "supremum(w, norm(w) <= 1, f(w))",
    r"\max_{t=1}^T r_t": "supremum(t, t >= 1 and t <= T, r[t])",
    r"2 \min_{x \in C} f(x) - f(x^*)": "2*infimum(x, member(x, C), f(x)) - f(x*)",
    r"\arg\min_x f(x) + \|x - x^k\|^2": "argmin(x, true, f(x) + norm(x - x[k])^2)",
    r"x_{t+1} \in \arg\min_{x \in C} g_t^\top x + \|x - x_t\|": (
        "member(x[t + 1], C) and (for all x with member(x, C): inner(g[t], x[t + 1]) "
        "+ norm(x[t + 1] - x[t]) <= inner(g[t], x) + norm(x - x[t]))"
    ),
    r"0 \in \nabla f(u) + \partial h(u)": "subgradient(h, u, -f.grad(u))",
    r"v \in u + \eta \partial h(u)": "subgradient(h, u, (v - u)/η)",
    r"u \in [0,1]^d": "member(u, box(zeros(d), ones(d)))",
    r"A \in \mathbb{S}^d_+": "psd(A)",
    r"t \in [T]": "t >= 1 and t <= T",
    r"\mathrm{prox}_{h/L}(u)": "prox(h, 1/L, u)",
    r"u_i \le 1 \quad \forall i \in [d]": "for all i with i >= 1 and i <= d: u[i - 1] <= 1",
    r"\sum_{i=1}^d u[i]": "total(u)",
    r"\left| a |b| c \right|": "abs(a*abs(b)*c)",
    r"\left\| a \|u\| v \right\|": "norm(a*norm(u)*v)",
    r"\mathbb{E}(X) \mathbb{E}(Y)": "expectation(X)*expectation(Y)",
    r"r_t \le a \quad (t \ge 1)": "for all t with t >= 1: r[t] <= a",
    r"r_t \le a, \quad t = 1, 2, \dots": "for all t with t >= 1: r[t] <= a",
    r"r_T \le a \quad \text{for } L \ge b": "L >= b implies r[T] <= a",
    r"r_T \le \eta \quad \text{for } \eta = 1/L": "η == 1/L implies r[T] <= η",
    r"r_T \le a \quad \text{as long as } \eta \le 1": "η <= 1 implies r[T] <= a",
    r"a \le b \quad \text{and} \quad b \le c": "a <= b and b <= c",
    r"a &\le b \\ \text{and} \quad b &\le c": "a <= b and b <= c",
    r"a \le b \tag{since $c \le 1$ for all $t$}": "a <= b",
    r"a \overset{\text{Young}}{\le} b \quad \text{(Cauchy-Schwarz)}": "a <= b",
    r"\lim_{k \to \infty} x^k = x^*": "converges(terms(k, x[k]), x*)",
    r"f(u) \le a \quad \text{if } f \text{ is convex}": "convex(f) implies f(u) <= a",
    r"u \in \{w \in C \mid f(w) \le a\}": "member(u, C) and f(u) <= a",
    r"\Pi_{\{w : \|w\|_1 \le L\}}(u)": "project(ball(d, L, l1), u)",
    r"\sup\{a f(w) : w \in C\}": "supremum(w, member(w, C), a*f(w))",
    r"\min\{r_t : t \le T\}": "infimum(t, t <= T, r[t])",
    r"\inf\{t \ge 1 : r_t > a\}": "first(t, t >= 1 and r[t] > a)",
    r"\mathbb{E}_{w \sim \mathcal{N}(0, L^2 I)} f(w)": "expectation(w, gaussian(L), f(w))",
    r"\Pr[\exists t \le T: X > r_t]": "probability(for some t with t <= T: X > r[t])",
    r"\mathbf{1}\{X > a\} + \mathbb{1}_{a > b}": "where(X > a, 1, 0) + where(a > b, 1, 0)",
    r"\sum_{t,k=1}^T r_t r_k": "sum(t, 1, T, sum(k, 1, T, r[t]*r[k]))",
    r"f(u) \le f(w) \text{ for all $w \in C$.}": "for all w with member(w, C): f(u) <= f(w)",
    r"a &\le b & (\text{by \eqref{one}}) \\ &\le c": "a <= b and b <= c",
    r"a - \min_x f(x) + \|x_t\|": "a - infimum(x, true, f(x)) + norm(x[t])",
    r"\sum_{t=1}^T {r_t - r_{t+1}} + a": "sum(t, 1, T, r[t] - r[t + 1]) + a",
    r"\text{if } a \le b \text{ then } c \le 0": "a <= b implies c <= 0",
    r"\exists a > 0 \text{ such that } a < b": "for some a with a > 0: a < b",
}
REFUSED = {
    "what the mean is of": [
        r"\mathbb{E} (X - a) Y",
        r"2 \mathbb{E}(X + Y) \cdot Y",
        r"\mathbb{E}[X - a][Y - b]",
    ],
    "inside the mean or outside": [r"\mathbb{E}[X - a]^2", r"\mathbb{E}(X - a)_+"],
    "relation is missing": [r"\Pr[X]"],
    "first_entry": [
        r"u_d \le 1",
        r"u_i \le r_i",
        r"\max_{i \le d} u_i",
        r"1 \le i \le d \implies u_i \le 1",
    ],
    "not declared a function": [r"\sum_{i=1}^d g_t(i)"],
    "where this ends": [
        r"\min_w \{ f(w) + \|w\| \} + f(w)",
        r"a - \min_w f(w) + \|w\| + b",
        r"\sum_{t=1}^T r_t - r_{t+1} \le r_t",
        r"\prod_{k=1}^t (1 - a) r_0",
        r"\prod_{k=1}^t r_k / a",
        r"\mathbb{E}_{a \sim \mathcal{N}(0, 1)} (a + b) a",
        r"\mathbb{E}_{a \sim \mathcal{N}(0, 1)} a + a^2",
    ],
    "a term or a power": ["M^2 u", "M^T u", "M^{-1} u", r"\min_r (r - r^k)^2"],
    "not a vector": [r"\|x_t^*\|"],
    "one argument": [r"\nabla_u f(Au)", r"\nabla_\eta f(u - \eta v)"],
    "two ways": ["|2|a| - b|"],
    "Use brackets": ["k!!", r"a \le b \text{ if } a > 0 \text{ and } b \le c \text{ if } a < 0"],
    "does not print": [r"a \cdot \boxed{b + c}", r"\mathbb{E}{X + Y}", r"\sum_{t=1}^T {r_t + a}"],
    "range of its own": [
        r"\forall 1 \le k \le t \le T: r_k \le r_t",
        r"\forall t, a \le r_t, a \le -r_t",
    ],
    "Write the range as": [r"r_t \le a, \quad t = T, \dots, 1"],
    "Name the variable first": [r"\forall t \ge 0, r_t \le 1, r_{t+1} \le 2"],
    "no sequence": ["a^{(k)}"],
    "every dimension": [r"\|u\| \le d \quad \forall d \in \mathbb{Z}_{\ge 1}"],
    "state this in given=": [r"a \le b \quad \text{s.t.} \quad b = c"],
    "segment": [r"w \in [u, v]", r"w \in (u, v)"],
    "script is empty": [r"\frac{a}{b}^,2"],
    "do not pair up": [r"\lceil a_\rceil"],
    "not used": [r"\sup_{a \ge b} b", r"f(u) \le f(w) \quad \forall w \in C, \quad a \le b"],
    "in their order": [r"\exists w: f(w) \le f(z) \quad \forall z"],
    "with a colon": [r"\forall t, \quad a \le r_t, \quad a \le -r_t"],
    "holds 0": [r"r_t \le 1 \quad \forall t \in \mathbb{N}"],
    "said of every": [r"r_T \le \eta \quad \text{for } \eta \le 1/L"],
    "a condition or a second claim": [
        r"u = v, \quad w \in C",
        r"r_T \le a, \quad T = 5",
        r"f(x_t) \le a, \quad x_t \in C",
        r"a = b + c, \quad 0 \le b \le 1",
        r"r_t \le a, \quad t \ge 1, \quad a \le b",
    ],
    "goes on with": [r"a \le b \quad -c \le a", r"a \le b \\ c"],
    "may be a condition": [
        r"r_T \le a \quad \text{as } T \to \infty",
        r"r_T \le a \quad \text{in expectation}",
        r"r_T \le a \quad \text{up to constants}",
        r"r_T \le a \quad \text{(by Lemma 2, if $\eta \le 1$)}",
        r"r_T \le a \quad \text{$T \ge 1$}",
        r"r_T \le a \footnote{if $a > 0$}",
        r"r_T \overset{\text{w.h.p.}}{\le} a",
        r"a &\le b \\ &\text{or} \\ b &= c",
    ],
}


@pytest.mark.parametrize("formula", READ)
def test_read(paper, formula):
    assert str(paper.tex(formula)) == READ[formula]


@pytest.mark.parametrize(
    ("formula", "says"), [(formula, says) for says in REFUSED for formula in REFUSED[says]]
)
def test_refused(paper, formula, says):
    with pytest.raises(StatementError, match=says):
        paper.tex(formula)


@pytest.mark.parametrize(
    ("bound", "domain"),
    [
        (r"0 \le a \le T", "real"),
        (r"0 \le t \le 1", "real"),
        (r"t \in [0, 1]", "real"),
        (r"0 \le t \le T", "index"),
        (r"-T \le t \le T", "integer"),
        (r"\lambda > 0", "positive"),
        (r"\lambda \ge 0", "real"),
        (r"|\lambda| \le 1", "real"),
    ],
)
def test_a_bound_variable_takes_every_value_of_its_written_range(paper, bound, domain):
    assert paper.tex(rf"\forall {bound}: b \le c").node.args[0].domain == domain


@pytest.mark.parametrize("least", [0, 1])
def test_the_author_says_where_counting_starts(source, least):
    paper = read_latex(source, names={r"\mathbb{N}": least}, first_entry=least)
    assert paper.tex(r"t \in \mathbb{N}").node is (t >= least).node
    assert paper.tex("u_i").node is u[i - 1 if least else i].node


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("a^b^c", "Use brackets"),
        ("2**3**2", "Use brackets"),
        ("e^2a", "exponent ends"),
        ("a^1/2", "exponent ends"),
        ("a^1e-3", "exponent ends"),
        ("||u||2", "no sign before it"),
        ("a^+", "positive part"),
        ("u1", "For an entry"),
        ("u_0", "a number from 1"),
        ("u*u", "entry by entry"),
    ],
)
def test_a_line_with_vectors_refuses_what_has_two_readings(typed, says):
    with pytest.raises(StatementError, match=says):
        read_statement(f"{typed} <= 1", ["u in R^d"])


@pytest.mark.parametrize(
    ("typed", "given", "echo"),
    [
        ("x^TAx >= 0", ["x in R^n", r"A \in \mathbb{S}^n_+"], "inner(x, A @ x) >= 0, given psd(A)"),
        ("tr(AB) >= 0", ["A, B ∈ ℝⁿˣⁿ", "A, B are psd"], "trace(A @ B) >= 0, given psd(A); psd(B)"),
        (
            "||x||_inf > 0",
            [r"x \in {\mathbb R}^n \setminus \{0\}"],
            "norm(x, inf) > 0, given x != 0",
        ),
        ("dot(x, x0) >= 0", ["x, x0 are vectors in R^n"], "inner(x, x0) >= 0"),
        ("||z|| >= x*y", ["(x, y) in R^2", "z in R^2"], "norm(z) >= x*y, where z in ℝ^2"),
        ("x >= y", ["$(x, y)$ in $R^2$"], "x >= y"),
    ],
)
def test_the_usual_hypotheses_of_a_line(typed, given, echo):
    statement = read_statement(typed, given)
    assert str(statement).startswith(echo)
    assert read_statement(str(statement)) == statement


def test_a_member_of_an_argmin_minimises(paper):
    assert paper.tex(r"x^* \in \arg\min_x f(x)").node is minimises(best, f).node
    assert paper.tex(r"x^* \in \arg\min_{x \in C} f(x)").node is minimises(best, f, on=C).node


def test_a_vector_and_a_sequence_share_a_name(source):
    point, terms = vectors("p", d), sequence("p", d)
    assert read_latex(source).tex("p^k - p").node is (terms[k] - point).node
    assert read_latex(source, names={"p^#": terms}).tex("p^2 - p").node is (terms[2] - point).node


def test_subscripts_count_from_one_in_a_line():
    statement = read_statement("u_1 + u_d <= ||u||_inf", ["u in R^d"])
    assert str(statement).startswith("u[0] + u[d - 1] <= norm(u, inf)")


@pytest.mark.parametrize(
    "formula",
    [
        "a" + r"\overset{a}" * 2000 + "= b",
        r"\neg " * 2000 + "a = b",
        r"\sum_i " * 2000 + "u_i",
        "E" + "_ab" * 100,
        "a = a" + " = a" * 600,
    ],
    ids=lambda formula: formula[:12],
)
def test_a_formula_past_a_limit_is_refused(paper, formula):
    with pytest.raises(StatementError):
        paper.tex(formula)
