"""Whatever is typeset as LaTeX reads back as the same tree, up to what print does not show."""

from random import Random

import pytest

from verify import *
from verify.language.authoring.expressions import Expression
from verify.language.syntax.node import number, variable
from verify.language.syntax.substitution import substitute
from verify.language.typesetting.boxes import latex
from verify.language.typesetting.layout import formula

d, n = dimensions("d n")
a, b, gap = reals("a b gap")
η, L = positives("η L_1")
t, k, K = index("t k K")
u, v, start, best, mean = vectors("u v' x_0 x* w̄", d)
y, A, B, Z = vectors("y", n), matrix("A", d, d), matrix("B", d, d), matrix("Z", n, d)
f, φ, losses = function("f", d), function("φ"), function_sequence("ℓ", d)
h, F, M = closed_convex("h", d, finite=True), operator("F", d), maximal_monotone("M", d)
g, γ, C = sequence("g", d), sequence("γ"), convex_set("C", d)
x = gradient_descent(f, step=η, start=start)
X, W, ξ = random_variable("X"), random_variable("W", d), noise("ξ", d)
R = define("R_n", d, lambda w: norm(Z @ w - y) ** 2)
w, s = vectors("w", d), reals("s")
SETS = [C, simplex(d), ball(d, L), ball(d, 2 * η, 1), box(u, v), box(zeros(d), ones(d))]
LAWS = [gaussian(), gaussian(η), uniform(L), rademacher()]

# Each takes a source of random parts: r("s") is a scalar, and so on for the keys below.
FORMS = {
    "i": [lambda r: t, lambda r: K, lambda r: t + 1, lambda r: 2 * K - t, lambda r: rational(3)],
    "s": [
        *(lambda r, leaf=leaf: leaf for leaf in (a, b, gap, η, L, pi, X, t, d)),
        lambda r: rational(r.randint(-9, 99), r.choice([1, 1, 2, 7, 1000])),
        lambda r: γ[r("i")],
        lambda r: r("s") + r("s"),
        lambda r: r("s") - r("s"),
        lambda r: r("s") * r("s"),
        lambda r: r("s") / r("s"),
        lambda r: -r("s"),
        lambda r: r("s") ** r.choice([2, 3, -1, rational(1, 2), t, a + b, a / b]),
        lambda r: r.choice([abs, sqrt, exp, log, sin, tanh, asinh, sign, floor, ceil, φ, φ.grad])(
            r("s")
        ),
        lambda r: r.choice([minimum, maximum, xlogy])(r("s"), r("s")),
        lambda r: norm(r("v"), r.choice([1, 2, 2, inf, 1.5])),
        lambda r: norm(r("v")) ** 2,
        lambda r: inner(r("v"), r("v")),
        lambda r: r.choice([f, h, R, losses[r("i")]])(r("v")),
        lambda r: bregman(f)(r("v"), r("v")),
        lambda r: total(r.choice([u, abs(u - v), u * log(v), g[t]])),
        lambda r: r.choice([u, g[t], u + v, A @ u, f.grad(u)])[r.choice([0, t])],
        lambda r: r.choice([summation, product_over])(k, r.choice([0, 1]), r("i"), γ[k] * r("s")),
        lambda r: summation(t, 0, K, r("s") * γ[t]) + γ[t],
        lambda r: r.choice([factorial(t), factorial(t + 1), binomial(K, t)]),
        lambda r: r.choice([trace, det, norm, least_eigenvalue, greatest_eigenvalue])(r("m")),
        lambda r: norm(r("m"), "fro"),
        lambda r: r.choice([supremum, infimum])(w, inner(w, r("v")), on=r.choice([None, *SETS])),
        lambda r: diameter(r.choice(SETS), r.choice([1, 2, inf])),
        lambda r: r("m")[t, r.choice([0, k])],
        lambda r: total(ones(d)),
        lambda r: first(k, γ[k] > r("s")),
        lambda r: r.choice([expectation, variance])(s * r("s"), s, r.choice(LAWS)),
        lambda r: probability(inner(w, r("v")) > 0, w, r.choice(LAWS)),
        lambda r: expectation(γ[k] * r("s"), k, choice(n)),
        lambda r: probability(exists([k, k <= K], γ[k] * X > r("s"))),
        lambda r: where(r("p"), r("s"), r("s")),
        lambda r: integral(s, L, φ(s) * r("s")),
        lambda r: r.choice([expectation, variance])(X * r("s")),
        lambda r: expectation(inner(ξ[t], r("v")), before=t),
        lambda r: probability(X >= r("s")),
    ],
    "v": [
        *(lambda r, leaf=leaf: leaf for leaf in (u, v, start, best, mean, W, ones(d), zeros(d))),
        lambda r: r.choice([x, g, ξ])[r("i")],
        lambda r: basis(t, d),
        lambda r: r("v") + r("v"),
        lambda r: r("v") - r("v"),
        lambda r: r("s") * r("v"),
        lambda r: r("v") / r("s"),
        lambda r: r("v") * r("v"),
        lambda r: -r("v"),
        lambda r: r("m") @ r("v"),
        lambda r: Z.T @ (Z @ r("v") - y),
        lambda r: r.choice([f.grad, h.subgradient, F, losses[t].grad, R.grad, exp])(r("v")),
        lambda r: project(r.choice(SETS), r("v")),
        lambda r: prox(h, r("v"), r.choice([1, η, 2 * η, 1 / L])),
        lambda r: resolvent(M, r("v"), r.choice([1, η])),
        lambda r: argmin(w, f(w) + inner(w, r("v")), on=C),
        lambda r: summation(k, 1, K, g[k] + r("v")),
        lambda r: expectation(W + r("v")),
    ],
    "m": [
        *(lambda r, leaf=leaf: leaf for leaf in (A, B, identity(d), Z.T @ Z)),
        lambda r: r("m") + r("m"),
        lambda r: r("m") @ r("m"),
        lambda r: r("s") * r("m"),
        lambda r: r("m").T,
        lambda r: inverse(r("m")),
        lambda r: outer(r("v"), r("v")),
        lambda r: diagonal(r("v")),
        lambda r: f.hessian(r("v")),
    ],
    "p": [
        lambda r: r("s") <= r("s"),
        lambda r: r("s") > r("s"),
        lambda r: r("s") != r("s"),
        lambda r: r("v") == r("v"),
        lambda r: member(r("v"), r.choice(SETS)),
        lambda r: r.choice([psd, positive_definite, symmetric])(r("m")),
    ],
    "q": [
        lambda r: r("p"),
        lambda r: r("q") & r("q"),
        lambda r: r("q") | r("q"),
        lambda r: ~r("q"),
        lambda r: implies(r("q"), r("q")),
        lambda r: r.choice([forall, exists])([k, k <= K], γ[k] <= r("s")),
        lambda r: forall(w, (f(w) >= r("s")) | r("q")),
        lambda r: is_subgradient(r("v"), h, r("v")),
        lambda r: in_domain(r("v"), h),
        lambda r: converges(k, γ[k] * r("s"), a),
        lambda r: r.choice([convex(f), convex(f, on=C), quadratic(f), monotone(F)]),
        lambda r: r.choice([smooth, strongly_convex, lipschitz])(
            f, r("s"), r.choice([1, 2]), on=r.choice([None, C])
        ),
        lambda r: r.choice([monotone, cocoercive])(F, r.choice([η, 1 / L, a + b])),
        lambda r: relatively_smooth(f, r("s"), R),
        lambda r: minimises(r("v"), f, on=r.choice(SETS)),
    ],
}
LEAVES = {"i": 5, "s": 11, "v": 10, "m": 4, "p": 6, "q": 1}


class Parts(Random):
    depth = 0

    def __call__(self, kind):
        self.depth += 1
        try:
            return self.choice(FORMS[kind][: LEAVES[kind] if self.depth > 3 else None])(self)
        finally:
            self.depth -= 1


def product(*parts):
    signed = [leaf for part in parts for leaf in (part[1:] if part[0] == "×" else [part])]
    rest = [leaf for leaf in signed if leaf != "−"]
    whole = ["−"] * (signed.count("−") % 2) + rest
    return ("×", *whole) if whole[1:] else whole[0]


def shown(node, depth=0):
    """The tree without what print hides: bound names, the grouping of a run of one operator, the
    factor that bears a minus, 1/2 as a number or a quotient, and ⟨u, u⟩ as a squared norm."""
    op, args = node.op, node.args
    if op in {"variable", "state"} or (op == "lambda" and node.name):
        return op, node
    if node.bound:
        renamed = {args[0]: variable(f"bound {depth}", args[0].domain, *args[0].args)}
        return op, *(shown(substitute(arg, renamed), depth + 1) for arg in args)
    if op == "inner" and args[0] is args[1]:
        return shown((norm(Expression(args[0])) ** 2).node, depth)
    parts = [shown(arg, depth) for arg in args]
    if op == "number" and node.data < 0:
        return product("−", shown(number(-node.data)))
    if op == "div" and (value := numeral(node)) is not None:
        return shown(number(value))
    if op in {"neg", "mul", "matmul"}:
        return product(*["−"] * (op == "neg"), *parts)
    if op == "pow" and (parts[1] == shown(number(1)) or args[0] is exp(1).node):
        return parts[0] if parts[1] == shown(number(1)) else ("exp", None, parts[1])
    if op in {"add", "sub"}:
        parts[1] = parts[1] if op == "add" else ("taken", parts[1])
        op = "add"
    if op in {"add", "and", "or", "min", "max"}:
        parts = [leaf for part in parts for leaf in (part[2:] if part[0] == op else [part])]
    return op, node.data, *parts


def numeral(node):
    parts = list(map(numeral, node.args)) if node.op in {"div", "neg"} else [None]
    if None in parts or (node.op == "div" and not parts[1]):
        return node.data if node.op == "number" else None
    return parts[0] / parts[1] if node.op == "div" else -parts[0]


@pytest.mark.parametrize("seed", range(8))
def test_typeset_latex_reads_back(seed):
    parts = Parts(seed)
    for _ in range(60):
        tree = parts(parts.choice("ssvmpqq")).node
        printed = latex(formula(tree))
        assert shown(tex(printed).node) == shown(tree), printed


def test_abstract_norms_read_back():
    N = any_norm(d)
    for tree in (
        N(u) * dual(N)(v),
        smooth(f, L, N),
        member(u, ball(d, L, dual(N))),
        diameter(C, N),
    ):
        assert tex(latex(formula(tree.node))).node is tree.node


@pytest.mark.parametrize(
    "tree",
    [
        independent(X, W),
        (a <= b) & sub_gaussian(X, L),
        (a <= b) & sub_gaussian(gaussian(), L),
        expectation(γ[k], k, choice(d, u)),
    ],
    ids=str,
)
def test_what_does_not_read_back_is_refused(tree):
    with pytest.raises(StatementError):
        tex(latex(formula(tree.node)))
