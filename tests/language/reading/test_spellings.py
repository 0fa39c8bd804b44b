"""Each spelling means what Python's own arithmetic builds, and the echo reads back."""

from fractions import Fraction
from random import Random

import pytest

from verify.language.operators import ELEMENTARY
from verify.language.operators.leaves import PI
from verify.language.reading import functions, read_statement
from verify.language.statement import Statement
from verify.language.syntax.node import equal, make, number, variable

a, b, c, n, x, y = map(variable, "abcnxy")
half, two = number(Fraction(1, 2)), number(2)


def unary(op):
    return lambda value: make(op, value)


sqrt, exp, log, sin, cos = map(unary, ["sqrt", "exp", "log", "sin", "cos"])

TERMS = [
    (x**2, ["x^2", "x**2", "x²", "x^{2}", "𝑥²", "x ^ 2", "ｘ^２", "x\u200b^2", "pow(x, 2)", "xˆ2"]),
    (2 * x * y, ["2*x*y", "2x y", "2 x y", "2·x×y", "$2xy$", r"2\,x\cdot y", "2𝑥\u00a0𝑦"]),
    (-2 * x, ["-2x", "−2 x", "–2*x", "-(2)*x"]),
    (-(x**2), ["-x^2", "−x²"]),
    (x * (1 - x), ["x(1-x)", "x (1 − x)", r"x\left(1-x\right)", r"x\big[1-x\big]"]),
    ((x + 1) * (x - 1), ["(x+1)(x-1)", r"\Bigl(x+1\Bigr)\!\left\{x-1\right\}"]),
    (x**2 * y, ["x^2y", "x²y", "x^2 y", "$x^2y$"]),
    (x**-1, ["x^-1", "x⁻¹", "x**(-1)"]),
    (x ** (n + 1), ["xⁿ⁺¹", "x^{n+1}"]),
    (a ** (b**c), ["a^b^c", "a**b**c", "$a^{b^c}$"]),
    (a / b * c, ["a/b*c", "(a/b)c", r"\frac{a}{b}c", r"\frac ab c", r"a\div b\times c"]),
    (a / b / c, ["a/b/c"]),
    (half * x, ["1/2*x", "0.5x", ".5 x", "½x", r"\tfrac12x", r"\frac 1 2 x", r"\frac1{2}x"]),
    (number(Fraction(1, 1000)), ["1e-3", "1E−3", "0.001", "1/1000", "1.e-3", "1./1000"]),
    (exp(x), ["e^x", "exp(x)", "eˣ", r"\mathrm{e}^{x}", r"\exp\{x\}", "np.exp(x)", "Exp[x]"]),
    (exp(-x), ["e^-x", "e^{-x}", "e⁻ˣ", "e**(-x)"]),
    (exp(-(x**2)) / 2, ["e^-x^2/2", "e^{-x^2}/2"]),
    (2 * exp(1) - x, ["2e-x", "2 e - x"]),
    (2 * PI * x, ["2πx", "2pi x", r"2\pi x", "2𝜋𝑥"]),
    (log(x) + 1, ["log x + 1", "ln(x)+1", r"\ln x+1", r"\log{x}+1", "log_e(x) + 1"]),
    (log(x) / log(2), ["log2(x)", "log_2 x", "log₂x", r"\log_{2}(x)", "log x / log 2"]),
    (log(x) / log(b), [r"\log_b x", "log_b(x)"]),
    (log(x**2), ["log x^2", r"\log x^{2}"]),
    (log(log(x)), ["log log x", r"\log\log(x)"]),
    (log(x * y), [r"\log xy"]),
    (log(1 / x), [r"\log\frac{1}{x}", r"\log\left(\tfrac1x\right)"]),
    (log(abs(x)), ["ln|x|"]),
    (x * log(x), ["x log x", r"x\log x", "x ln(x)"]),
    (two ** log(x), ["2^log(x)"]),
    (sin(x) ** 2, ["sin^2 x", "sin²x", "sin^2(x)", "sin(x)^2", r"\sin^{2}x", "(sin x)²"]),
    (2 * sin(x) * cos(x), ["2 sin x cos x", r"2\sin x\cos x", "2sin(x)cos(x)"]),
    (sin(2 * x), ["sin 2x", r"\sin 2x"]),
    (sin(PI * x), ["sin pi x", r"\sin \pi x"]),
    (sin(x) / x, ["sin x / x", "sin(x)/x"]),
    (make("asinh", x), ["arcsinh x", "arsinh(x)", r"\operatorname{arcsinh}(x)"]),
    (1 / cos(x), ["sec x"]),
    (2 * sqrt(x), ["2√x", "2 sqrt(x)", r"2\sqrt x", r"2\sqrt{x}", "2√(x)", r"2\sqrt[2]{x}"]),
    (sqrt(3) / 2, ["√3/2", r"\frac{\sqrt3}{2}"]),
    (sqrt(x) * sqrt(y), ["√x√y", r"\sqrt{x}\sqrt{y}"]),
    (x ** Fraction(1, 4), [r"\sqrt[4]{x}", "x^(1/4)", "x^0.25"]),
    (make("sign", x) * abs(x) ** Fraction(1, 3), [r"\sqrt[3]{x}", "∛x", "cbrt(x)"]),
    (abs(x + y), ["|x+y|", "| x + y |", r"\lvert x+y\rvert", r"\big|x+y\big|", "Abs(x+y)"]),
    (abs(abs(x) - abs(y)), ["||x|-|y||", "| |x| - |y| |", r"\left||x|-|y|\right|"]),
    (abs(x) * abs(y), ["|x||y|", "|x| |y|", "∣x∣·∣y∣"]),
    (abs(x) - 2 * abs(y), ["|x| - 2|y|", "|x|-2|y|"]),
    (abs(2 * abs(x) - 1), ["|2|x|-1|", "|2|x| - 1|"]),
    (
        make("floor", x) + make("ceil", y),
        ["⌊x⌋+⌈y⌉", r"\left\lfloor x\right\rfloor+\lceil y\rceil"],
    ),
    (make("min", make("min", a, b), c), ["min(a,b,c)", r"\min\{a, b, c\}", "Min(a, b, c)"]),
    (make("max", 1 - x, 0) ** 2, ["(1-x)_+^2", "[1-x]_{+}^{2}", "(1−x)₊²"]),
    (make("max", 1, 2), ["max(1,2)", "max{1, 2}"]),
    (variable("x_1") * variable("x_2"), ["x_1 x_2", "x₁x₂", "x_{1}x_{2}", "$x_1x_2$", "x_1x_2"]),
    (variable("a_i") * variable("b_i"), ["$a_ib_i$", "aᵢbᵢ"]),
    (variable("σ_t") ** 2, ["σ_t^2", "σ^2_t", "σₜ²", "σ²ₜ"]),
    (variable("x_{t+1}"), ["x_{t+1}", "x_{t + 1}", "xₜ₊₁"]),
    (variable("x_max"), ["x_max", r"x_{\max}", r"x_{\text{max}}", r"x_\mathrm{max}"]),
    (variable("x'") - x, ["x' - x", "x′−x", r"x^{\prime}-x", "x’ - x"]),
    (variable("x^*") * y, ["x^* y", r"x^{\star}y", "x^**y"]),
    (variable("y\u0302") - y, ["ŷ - y", r"\hat{y}-y", r"\hat y-y"]),
    (variable("η\u0302") * variable("x\u0304") * y, [r"\hat\eta\bar xy"]),
    (x * exp(x), [r"x{\rm e}^x"]),
    (variable("lambda") * variable("E"), ["lambda E", r"\lambda E"]),
    (variable("step_size") * variable("lr"), ["step_size*lr"]),
    (variable("𝐱") - x, ["𝐱 - 𝑥"]),
]


@pytest.mark.parametrize(
    ("meaning", "typed"), [(node, typed) for node, spellings in TERMS for typed in spellings]
)
def test_term(meaning, typed):
    statement = read_statement(f"{typed} <= 7")
    assert statement == Statement((), (meaning <= 7,))
    assert read_statement(str(statement)) == statement


HYPOTHESES = [
    ([x >= 0, x < 1], ["x >= 0, x < 1", "x ≥ 0 and x < 1", "x⩾0; x<1", r"x\ge0 \quad x<1"]),
    (
        [make("le", 0, x), x < 1],
        ["0 <= x < 1", "x in [0, 1)", "x ∈ [0,1)", r"x\in\left[0,1\right)"],
    ),
    ([make("lt", 0, x)], ["x in (0, inf)", "0 < x < ∞", r"x \in (0, +\infty)", "for all 0 < x"]),
    ([a > 0, b > 0], ["a, b > 0", "a,b>0", "$a > 0$, and $b > 0$", r"a,b\in\mathbb{R}_{>0}"]),
    ([x > 1, a > 0, b > 0], ["x > 1, a, b > 0"]),
    ([make("lt", 0, a), make("lt", 0, b), make("lt", 0, c), a < 1, b < 1, c < 1], ["0<a,b,c<1"]),
    ([make("ne", x, 0)], ["x != 0", "x ≠ 0", r"x \neq 0", "x =\u0338 0", r"x\not=0", "(x<>0)"]),
    ([make("or", x < 0, x > 1)], ["x < 0 or x > 1", r"x<0 \text{ or } x>1"]),
    ([make("or", equal(x, 1), equal(x, 2))], ["x in {1, 2}", r"x\in\{1,2\}"]),
    ([], ["x in R", "x ∈ ℝ"]),
]


@pytest.mark.parametrize(
    ("meaning", "typed"), [(nodes, typed) for nodes, spellings in HYPOTHESES for typed in spellings]
)
def test_hypotheses(meaning, typed):
    statement = read_statement("x <= a + b", [typed])
    assert statement.hypotheses == tuple(meaning)
    assert read_statement(str(statement)) == statement


@pytest.mark.parametrize(
    "typed",
    [
        "1 <= x <= x^2 for x >= 2",
        "1 <= x and x <= x^2, if x >= 2.",
        "if x >= 2, then 1 <= x <= x^2",
        "x >= 2 => 1 <= x <= x^2",
        "∀x ≥ 2: 1 ≤ x ≤ x²",
        r"\[ 1 \le x \le x^2 \qquad \text{for all } x \ge 2. \]",
        "\\begin{align}\n1 &\\le x \\\\\n&\\le x^2, \\quad \\forall x\\ge2 \\label{a}\\end{align}",
    ],
)
def test_a_whole_statement_on_one_line(typed):
    assert read_statement(typed) == Statement((x >= 2,), (make("le", 1, x), x <= x**2))


def test_alternatives_among_conclusions_keep_their_brackets_in_the_echo():
    statement = read_statement("(x < 0 or x >= 0) and x^2 >= 0")
    assert str(statement) == "(x < 0 or x >= 0) and x^2 >= 0"


@pytest.mark.parametrize(
    ("claim", "name"),
    [("η >= 0", "η"), ("eta >= 0", "eta"), (r"\eta \ge 0", "eta"), ("𝜂 ≥ 0", "η")],
)
def test_a_greek_letter_is_one_variable_named_as_first_typed(claim, name):
    statement = read_statement(claim, ["η > 1", "eta > 2", r"\eta > 3"], [r"\eta"])
    assert statement.variables == (variable(name, "integer"),)


def test_other_spellings_of_one_name():
    statement = read_statement(r"\varepsilon_1 + \mu \le x_\eta", ["ϵ₁ > µ", "epsilon1 < x_η"])
    assert [v.name for v in statement.variables] == ["varepsilon_1", "mu", "x_eta"]


def test_integers_are_named_in_a_list_or_a_hypothesis():
    listed = read_statement("a + b > x", ["x > 0"], ["a, b"])
    assert listed == read_statement("a + b > x", [r"x > 0, a, b \in \mathbb{Z}"])
    assert [v.domain for v in listed.variables] == ["integer", "integer", "real"]


def test_an_odd_root_is_a_plain_power_where_hypotheses_fix_the_sign():
    statement = read_statement(r"\sqrt[3]{ab} \le \sqrt[3]{ax}", ["a, b >= 0"])
    left, right = statement.conclusions[0].args
    assert left is (a * b) ** Fraction(1, 3)
    assert right.args[0] is make("sign", a * x)


def test_an_integer_may_be_called_e():
    assert read_statement("e^2 >= e", [], ["e"]).variables == (variable("e", "integer"),)


def test_a_constant_of_five_thousand_digits_is_exact():
    typed = read_statement(f"x < 0.{'0' * 4999}7 + {'9' * 5000}").conclusions[0].args[1]
    assert [part.data for part in typed.args] == [Fraction(7, 10**5000), 10**5000 - 1]
    assert read_statement("x < 10^(-5000)").conclusions == (x < number(10) ** -5000,)


def test_a_long_sum_keeps_every_term_and_its_sign():
    def value(node):
        if node.op == "number":
            return node.data
        left, right = map(value, node.args)
        return left + right if node.op == "add" else left - right

    terms = [k * Random(k).choice([1, -1]) for k in range(1, 1001)]
    typed = " ".join(f"{term:+}" for term in terms)
    assert value(read_statement(f"{typed} < x").conclusions[0].args[0]) == sum(terms)


def random_term(random, depth):
    if depth == 0 or random.random() < 0.2:
        constant = number(Fraction(random.randint(-6, 6), random.randint(1, 3)))
        return random.choice(
            [x, y, variable("η_1"), variable("x'"), PI, exp(1), constant, constant]
        )
    left, right = random_term(random, depth - 1), random_term(random, depth - 1)
    return random.choice(
        [
            make(random.choice(["add", "sub", "mul", "min", "max"]), left, right),
            make(random.choice(sorted(ELEMENTARY)), left + x),
            functions.quotient(left, right),
            functions.power(left, random_term(random, 0)),
            functions.negative(left),
        ]
    )


@pytest.mark.parametrize("seed", range(100))
def test_the_echo_of_any_statement_reads_back(seed):
    random = Random(seed)
    left, right, bound = (random_term(random, 3) for _ in range(3))
    statement = Statement((make("lt", y, bound), x <= left), (left <= right, equal(right, bound)))
    assert read_statement(str(statement)) == statement
