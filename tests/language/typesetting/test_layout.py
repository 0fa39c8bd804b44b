"""Formulas keep their meaning in print, and names stay text."""

from fractions import Fraction
from random import Random
from xml.etree import ElementTree

import pytest

from verify import *
from verify.language import operators
from verify.language.authoring.expressions import build
from verify.language.reading import read_statement
from verify.language.syntax.node import make, number, variable, walk
from verify.language.typesetting import atoms, values
from verify.language.typesetting.boxes import latex, mathml
from verify.language.typesetting.context import definitions, ranges, unfolded
from verify.language.typesetting.labels import Labels
from verify.language.typesetting.layout import formula

n = dimensions("n")
x, y, z = reals("x y z")
t = index("t")
u, v = vectors("u v", n)
Z, N, f, g = matrix("Z", n, n), any_norm(n), function("f", n), sequence("g")
h, P = closed_convex("h", n), distribution("P")
R = define("R_n", n, lambda a: norm(Z @ a) ** 2)
α = mirror_descent(f, R, step=x, start=u, name="α")


def squeezed(line):
    return latex(line).replace(r"\,", "").replace(r"\;", "").replace(" ", "")


PRINTED = [
    (x - (y - z), "x-(y-z)"),
    (x + -y, "x+(-y)"),
    (-(x + y) * z, "-(x+y)z"),
    ((-x) ** 2, "(-x)^{2}"),
    (-(x**2), "-x^{2}"),
    ((x**y) ** z, "(x^{y})^{z}"),
    (exp(x) ** 2, "(e^{x})^{2}"),
    (sqrt(x) ** 2, r"(\sqrt{x})^{2}"),
    (x * 2, r"x\cdot2"),
    (2 * rational(1, 2), r"2\cdot\tfrac{1}{2}"),
    (x ** (y / (2 * z)), "x^{y/(2z)}"),
    (x ** rational(1, 3), "x^{1/3}"),
    ((x / y) ** 2, r"\left(\frac{x}{y}\right)^{2}"),
    (sqrt(abs(x)) != floor(pi), r"\sqrt{\lvertx\rvert}\ne\lfloor\pi\rfloor"),
    (minimum(x, y, asinh(z)), r"\mathrm{min}\{x,y,\mathrm{arcsinh}(z)\}"),
    (norm(u, 1) ** 2, r"\lVertu\rVert_{1}^{2}"),
    (dual(N)(u), r"\lVertu\rVert_{N,\ast}"),
    (inner(R.grad(u), Z.T @ v), r"\langle\nablaR_{n}(u),Z^{\top}v\rangle"),
    (bregman(f)(u, α[t + 1]), r"D_{f}(u,\alpha_{t+1})"),
    (total(u * log(v)), r"\sum_{i}u_{i}\mathrm{log}(v_{i})"),
    (u * v == ones(n), r"u\odotv=\mathbf{1}_{n}"),
    (build("sum", t, 0, 3, g[t]) * x, r"\left(\sum_{t=0}^{3}g_{t}\right)x"),
    (first(t, g[t] <= x), r"\mathrm{min}\{t\in\mathbb{Z}_{\ge0}:g_{t}\lex\}"),
    (forall(t <= 3, g[t] > 0), r"\forallt\in\mathbb{Z}_{\ge0}\text{with}t\le3:g_{t}>0"),
    (
        exists(t < 3, ~(g[t] >= 0)),
        r"\existst\in\mathbb{Z}_{\ge0}\text{with}t<3:\text{not}(g_{t}\ge0)",
    ),
    (((x > 0) | (y > 0)) & (z > 0), r"(x>0\text{or}y>0)\text{and}z>0"),
    (implies(x > 0, y > 0), r"x>0\Longrightarrowy>0"),
    (prox(h, u, x), r"\mathrm{prox}_{xh}(u)"),
    (is_subgradient(v, h, u), r"v\in\partialh(u)"),
    (smooth(f, x + y, N), r"f\text{is}(x+y)\text{-smooth}\text{in}\lVert\cdot\rVert_{N}"),
    (probability(u[0] > 0, u, P), r"\mathbb{P}_{u\simP^{n}}[u_{0}>0]"),
    (expectation(y, y, gaussian(x)), r"\mathbb{E}_{y\sim\mathcal{N}(0,x^{2})}[y]"),
    (norm(column_norms(Z), inf), r"\mathrm{max}_{j}\lVertZ_{\cdotj}\rVert_{2}"),
    (norm(Z), r"\lVertZ\rVert_{\mathrm{op}}"),
    (build("basis", 0, n), r"\mathbf{e}_{0}^{(n)}"),
    (build("guarded", x + y, z) * z, r"(x+y\text{if}z\text{isdefined})z"),
    (named("1", x) * named("1", y), r'\text{"1"}\text{"1"}^{\text{\#2}}'),
    (named("t*", x + y) * z, r"t^{\ast}z"),
]


@pytest.mark.parametrize(("expression", "printed"), PRINTED, ids=[p for _, p in PRINTED])
def test_printed(expression, printed):
    assert squeezed(formula(expression.node)) == printed


def test_every_part_of_every_operator_is_well_formed():
    extra = [make(op, x.node) for op in operators.ELEMENTARY]
    extra += [law(x).node for law in (rademacher, uniform)] + [make("law", 0, data="zero")]
    extra += [p.node for p in (convex(f), lipschitz(f, x), sub_gaussian(P, x), x * ones(n))]
    extra += [make("property", h.node, u.node, data="in_domain"), make("fill", x.node, n.node)]
    for node in walk(*(expression.node for expression, _ in PRINTED), *extra):
        line = formula(node)
        assert "".join(ElementTree.fromstring(mathml(line)).itertext())
        assert latex(line).count("{") == latex(line).count("}")


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("R_n", "R_{n}"),
        ("α'", r"\alpha^{\prime}"),
        ("α_0", r"\alpha_{0}"),
        ("φ_γ", r"\varphi_{\gamma}"),
        ("beta1", r"\beta_{1}"),
        ("x_{t+1}", "x_{t+1}"),
        ("x^*", r"x^{\ast}"),
        ("ŷ", r"\hat{y}"),
        ("step_size", r"\text{step\_size}"),
        (r"}$\input", r"\text{\}\$\textbackslash{}input}"),
    ],
)
def test_name(name, printed):
    assert squeezed(atoms.name(name)) == printed


def test_markup_in_a_name_stays_text():
    name = "</mi><script>&"
    assert "".join(ElementTree.fromstring(mathml(atoms.name(name))).itertext()) == name


@pytest.mark.parametrize(
    ("stored", "printed"),
    [
        ("-1/25", "-1/25"),
        ("2001/1000", "2.001"),
        (f"1/{120 * 10**53}", r"1/(12\cdot10^{54})"),
        ("1.5e-60", r"1.5\cdot10^{-60}"),
        ([["1", "2"]], "((1,2))"),
        ({"family": "p_norm", "p": "3"}, r"\text{pnorm}\text{with}\text{p}=3"),
    ],
)
def test_witness_value(stored, printed):
    assert squeezed(values.value(stored)) == printed


def test_definitions_follow_those_that_they_use():
    defined = definitions([α[1].node], Labels(α[1].node))
    lines = [squeezed(line) for node in defined for line in unfolded(node)]
    assert lines == [
        r"R_{n}(a):=\lVertZa\rVert_{2}^{2}\text{for}a\in\mathbb{R}^{n}",
        r"\alpha_{0}=u,\quad\nablaf(\alpha_{t+1})=\nablaf(\alpha_{t})-x\nablaR_{n}(\alpha_{t})",
    ]


def test_variables_declared_alike_share_a_range():
    lines = ranges((e.node for e in (u, Z, v)), Labels())
    assert [*map(squeezed, lines)] == [r"u,v\in\mathbb{R}^{n}", r"Z\in\mathbb{R}^{n\timesn}"]


def test_a_tree_that_shares_its_parts_is_abbreviated():
    node = x.node
    for _ in range(60):
        node = node * node + node
    assert len(latex(formula(node))) < 100


def random_term(random, depth):
    if depth == 0:
        leaves = [variable("x"), variable("y"), number(Fraction(random.randint(-5, 5), 2))]
        return random.choice(leaves)
    left, right = (random_term(random, random.randrange(depth)) for _ in range(2))
    square = right * right + 1
    return random.choice([left + right, left - right, left * right, left / square, -left, left**2])


def value_at(node, point):
    if node.op in {"number", "variable"}:
        return point.get(node.name, node.data)
    first, *rest = (value_at(arg, point) for arg in node.args)
    return getattr(first, f"__{'truediv' if node.op == 'div' else node.op}__")(*rest)


@pytest.mark.parametrize("seed", range(60))
def test_the_printed_formula_has_the_value_of_the_tree(seed):
    term = random_term(Random(seed), 5)
    printed = read_statement(f"${latex(formula(term))} < x + y$").conclusions[0].args[0]
    point = {"x": Fraction(3, 7), "y": Fraction(-11, 5)}
    assert value_at(printed, point) == value_at(term, point)
