"""Each kind of scalar trap, and true claims that must raise no alarm."""

import pytest

from verify.language.claims import Claim
from verify.language.reading import read_statement
from verify.refute.explain.certification import certify
from verify.refute.findings import Options
from verify.refute.search import search


def attack(text):
    """`text` is a claim and its hypotheses; n and k are integers."""
    claim, *given = text.split(";")
    integers = [name for name in "nk" if f" {name}" in f" {text}".replace("(", " ")]
    statement = read_statement(claim, given, integers)
    findings = search(Claim(statement), Options(seed=1, trials=40))
    if findings.violation:
        found = findings.violation
        assert certify(statement, found.witness, (), found.closed_forms).violation == found
    return findings


FALSE = {
    "window round an irrational": "(x^2 - 5)^2 >= 1/10^50",
    "the same in two variables": "(x^2 - 3)^2 + (y - x)^2 >= 1/10^40",
    "narrow spike": "exp(-10^12*(x - 0.4137)^2) <= 1/2",
    "rational double root": "(977*x - 311)^2 > 0",
    "tie in two variables": "(x - 1/3)^2 + (y - 2/7)^2 > 0",
    "transcendental tie": "exp(x) > e*x",
    "tie in surds": "sqrt(x + 1) + sqrt(9 - x) < 2*sqrt(5); x >= 0; x <= 9",
    "tiny everywhere": "cosh(x)^2 - sinh(x)^2 == 1 + 1/10^70",
    "irrational end": "x^2 <= 3 - 1/10^60; x <= sqrt(3); x >= 0",
    "curved boundary": "x <= 1.73205080756887729352; x^2 <= 3",
    "open end": "sin(x)/x <= 1 - 1/10^50; x > 0; x < 1",
    "far out": "log(x) <= 900; x > 0",
    "far down a valley": "(x*y - 1)^2 + x^2 >= 1/10^40",
    "down a valley whose floor decays fast": "(y - x^2)^2 + exp(-x^2) >= 1/10^60",
    "constant too good": "a/(b+c) + b/(a+c) + c/(a+b) >= 1.50001; a > 0; b > 0; c > 0",
    "thin cone": "a^2 + b^2 + c^2 + d^2 >= 1.237*(a*b + b*c + c*d)",
    "one integer": "(n - 54321)^2 > 0",
    "two integers": "n^2 + n + 41 != 41*k; n > 0",
    "a rare integer": "sin(n) + sin(sqrt(2)*n) < 1.9999",
    "two remainders": "(n - 997*floor(n/997) - 411)^2 + (n - 991*floor(n/991) - 77)^2 > 0; n > 0",
    "a remainder of a square": "n^2 - 100003*floor(n^2/100003) != 29414; n > 400",
    "an integer point of a curve": "n^2 != k^3 + 17; k > 100",
    "a factorisation": "n*k != 10007*10009; n > 1; k > 1",
    "Pell's equation": "n^2 != 991*k^2 + 1; k >= 1",
    "Pell's equation as a hypothesis": "k == 0; n^2 - 109*k^2 == 1",
    "a line with long coefficients": "123456789011*n + 98765432101*k != 7",
    "just above such a line": "123456789011*n - 98765432101*k != 1; n > 0; k > 0",
    "just below it": "123456789011*n - 98765432101*k != -1; n > 0; k > 0",
    "an integer near a period": "abs(sin(n)) > 1/10^20; n >= 1",
    "roundings that part late": "ceil(2/(2^(1/n) - 1)) == floor(2*n/log(2)); n >= 2",
    "rational point of a circle": "a + b <= 1.41; a^2 + b^2 == 1",
    "root of a cubic": "x < 2; x^3 - 6*x^2 + 11*x - 6 == 0",
    "second branch of a product": "y != 0; x*y == 0; x > 1",
    "closed constant": "exp(1/10^200) <= 1 + 1/10^200",
}
UNDEFINED = {
    "pole": "1/(9*x^2 - 4) != 0",
    "isolated pole": "1/((x - 1/3)^2 + (y - 5/7)^2) > 0",
    "pole of tan": "tan(pi*x/7)^2 >= 0; x > 1",
    "hidden pole": "1/(log(x) - log(3))^2 > 0; x > 0",
    "integer pole": "1/(n^2 - 15129)^2 > 0",
    "huge integer pole": "1/(n^2 - 94*k^2 - 1)^2 > 0; k > 0",
    "just past an edge": "asin(x) <= 2; x >= 0; x <= 1 + 1/10^40",
    "narrow gap in a domain": "sqrt((x - 0.3141592653)*(x - 0.314159265301)) >= 0",
}
TRUE = [
    "exp(-x) + 1 > 1",
    "sqrt(x^2 + 1) > x",
    "floor(x) > x - 1",
    "sin(x)^2 + cos(x)^2 == 1",
    "(x - 10^6)^2 + 1/10^80 > 0",
    "1 - cos(x) <= x^2/2",
    "exp(exp(x)) > 1",
    "abs(x) > 1; x^2 == 2",
    "a + b + c >= 3; a*b*c == 1; a > 0; b > 0; c > 0",
    "n + k >= 5; n * k == 6; n > 0",
    "(x*y - 1)^2 + x^2 > 0",
    "n^2 != 2*k^2; k > 0",
    "abs(sin(n)) > 0; n > 0",
    "abs(sqrt(2) - k/n) > 1/(2.83*n^2); n > 100",
    "x^2 < 1; x > 0.3333333; x^3 + x < 0.3703704",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[pytest.mark.slow] * ("circle" in k)) for k in FALSE]
)
def test_a_false_claim_is_refuted(kind):
    assert attack(FALSE[kind]).outcome == "refuted"


@pytest.mark.parametrize("kind", UNDEFINED)
def test_an_undefined_point_is_found(kind):
    assert attack(UNDEFINED[kind]).outcome == "undefined"


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_gets_its_trials_and_no_alarm(text):
    findings = attack(text)
    assert (findings.outcome, findings.trials, findings.cause) == ("none", 40, "")
    assert not findings.warnings
    assert findings.margins[0] == 0


@pytest.mark.parametrize(
    "text", ["x > 5; x >= 1 + 1/10^60; x <= 1", "x^2 >= 0; exp(x) - 1 - x < 0"]
)
def test_rounding_does_not_make_empty_hypotheses_admissible(text):
    findings = attack(text)
    assert (findings.trials, findings.admissible_point) == (0, None)
    assert "met the hypotheses" in findings.cause


def test_a_violation_outranks_an_undefined_point():
    assert attack("1/x <= 1000").outcome == "refuted"


@pytest.mark.slow
def test_a_failure_with_no_rational_witness_is_not_called_tested():
    findings = attack("x < 0; x^5 + x == 3")
    assert findings.outcome == "none"
    assert "could not be certified" in findings.cause


def test_an_irrational_tie_gets_a_warning():
    (warning,) = attack("(x^5 + x - 3)^2 > 0").warnings
    assert "1.132997566" in warning


@pytest.mark.parametrize(
    ("text", "outcome", "form"),
    [
        ("log(x) < x/e; x > 0", "refuted", "exp(1)"),
        ("x > 0; x^2 == 2", "refuted", "-sqrt(2)"),
        ("sin(x) > 0; x > 0; x <= pi", "refuted", "pi"),
        ("(x^2 - x - 1)^2 > 0; x > 0", "refuted", "(1 + sqrt(5))/2"),
        ("tan(x)^2 >= 0; 1 < x; x < 2", "undefined", "pi/2"),
    ],
)
def test_a_witness_may_be_a_closed_form(text, outcome, form):
    findings = attack(text)
    assert (findings.outcome, findings.violation.witness) == (outcome, {})
    assert findings.violation.closed_forms["x"].text == form
    assert not findings.warnings and not findings.cause


def test_an_irrational_definition_is_left_out_of_the_witness():
    violation = attack("y < 2; y == exp(x)").violation
    assert set(violation.witness) == {"x"}
    assert "y" in violation.at


def test_the_sharp_constant_is_estimated_only_where_there_is_one():
    sharp = attack("sin(x) >= 0.7*x; x >= 0; x <= pi/2").sharp_constant
    assert (sharp.side, round(sharp.factor, 3)) == ("left", 1.1)
    assert attack("log(x) <= 5; x >= 1").sharp_constant is None
