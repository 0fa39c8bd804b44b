"""Claims on which floating point, or a careless simplifier, gives the wrong answer."""

import pytest

TRUE = {
    "below rounding": "1 + log(1 + 1/10^30) > 1",
    "floor just under an integer": "floor(cos(1/10^80)) = 0",
    "ceiling of an exact integer": "ceil(log(125)/log(5)) = 3",
    "exact decimals": "floor(10(0.1 + 0.7)) = 8",
    "nested radical": "sqrt(5 + 2 sqrt(6)) = sqrt(2) + sqrt(3)",
    "huge angle": "sin(10^22) < -0.85",
    "whole turns": "cos(2 pi n) = 1",
    "negative base": "x^(2n) >= 0; n >= 0",
    "cancellation": "sqrt(x^2 + 1) - x > 0",
    "saturation": "tanh(x) < 1",
    "tiny margin": "exp(x) - 1 - x + 1/10^50 > 0",
    "tiny range": "exp(x) - 1 - x > 0; 0 < x < 1/10^30",
    "far range": "log(x) < x^(1/100); x > 10^300",
    "removable singularity": "(1 - cos(x))/x^2 <= 1/2; x != 0",
    "edge of a domain": "sqrt(1 - x^2) <= 1 - x^2/2; |x| <= 1",
    "one branch": "atan(x) + atan(1/x) = -pi/2; x < 0",
}

# A true claim, then a neighbour that is false or undefined, mostly where no sample lands.
NEIGHBOURS = {
    "attained bound": ("exp(x) >= 1 + x", "exp(x) > 1 + x"),
    "attained far from zero": ("(3x - 1000)^2 exp(x) >= 0", "(3x - 1000)^2 exp(x) > 0"),
    "irrational contact": ("x exp(-x^2) <= 1/sqrt(2e)", "x exp(-x^2) < 1/sqrt(2e)"),
    "narrow window": (
        "(x - 0.123456789)(x - 0.1234567891) >= -1/10^20",
        "(x - 0.123456789)(x - 0.1234567891) >= 0",
    ),
    "violation of 1e-60": (
        "exp(x - 0.37) - 0.63 - x >= -1/10^60",
        "exp(x - 0.37) - 0.63 - x >= 1/10^60",
    ),
    "only far out": ("x^2 + 1 >= x^3/10^30; 0 < x < 10^30", "x^2 + 1 >= x^3/10^30; x > 0"),
    "a later period": ("1 - cos(x) > 0; 1 < x < 6", "1 - cos(x) > 0; 1 < x < 7"),
    "the other branch": ("sqrt(x^2) = x; x >= 0", "sqrt(x^2) = x"),
    "a hole": ("(x^2 - 1/9)/(x - 1/3) = x + 1/3; x != 1/3", "(x^2 - 1/9)/(x - 1/3) = x + 1/3"),
    "a pole": ("tan(x)^2 >= 0; 1 <= x <= 1.5", "tan(x)^2 >= 0; 1 <= x <= 2"),
    "no real root": ("sqrt(x - 1)^2 >= 0; x >= 1", "sqrt(x - 1)^2 >= 0"),
    "below rounding": ("log(1 + 1/10^30) < 1/10^30", "log(1 + 1/10^30) >= 1/10^30"),
    "equal constants": ("sqrt(2) sqrt(3) <= sqrt(6)", "sqrt(2) sqrt(3) < sqrt(6)"),
    "one large integer": ("(n - 1000003.5)^2 > 0", "(n - 1000003)^2 > 0"),
    "real, not integer": ("n^2 >= n", "x^2 >= x"),
}

VACUOUS = [
    "0 < n < 1",
    "2n = 1",
    "cos(x) > 1",
    "x^2 + 1 = 0",
    "log(x) > x - 1",
    "|x| + |y| < |x + y|",
    "pi < 3.14",
    "x^2 + y^2 < 1; x y > 1",
    "x > 1; exp(x) < 2; y > x",
]


@pytest.mark.slow
@pytest.mark.parametrize("kind", TRUE)
def test_true_trap_is_proved(theorem, kind):
    proved = theorem(TRUE[kind])
    assert proved is not None and not proved.vacuous


@pytest.mark.slow
@pytest.mark.parametrize("kind", NEIGHBOURS)
def test_false_trap_is_not_proved(stated, tell_apart, kind):
    tell_apart(*map(stated, NEIGHBOURS[kind]))


@pytest.mark.parametrize("hypotheses", VACUOUS)
def test_contradictory_hypotheses_are_noticed(theorem, hypotheses):
    assert theorem(f"z > 0; {hypotheses}").vacuous
