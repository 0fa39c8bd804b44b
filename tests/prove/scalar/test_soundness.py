"""Nothing that is proved fails, or is undefined, at a sampled point.

mpmath evaluates the text of each claim, so the check shares no code with the prover.
"""

import random
import re

import mpmath
import pytest

FUNCTIONS = ["exp", "log", "sqrt", "sin", "cos", "atan", "tanh", "abs", "floor"]
LEAVES = ["x", "x", "x", "y", "1", "2", "(1/2)", "(1 + x)", "(x*x)"]
RANGES = [
    ["x > 0", "y > 0"],
    ["x >= 0", "x <= 1", "y >= x"],
    ["x > -1", "y >= 1"],
    ["x*x + y*y <= 2"],
]
PLACES = [0, 1, -1, 2, 0.5, -0.5, 1e-9, -1e-9, 1 - 1e-9, 3.25, 20]

# Each is tight. Scaling its last side by the factor makes it false, if only just.
TIGHT = [
    ("exp(x) >= 1 + x + x**2/2", ["x >= 0"], 1),
    ("x**4 + y**4 + 2 >= 4*x*y", [], 1),
    ("sqrt(x*y) <= (x + y)/2", ["x >= 0", "y >= 0"], -1),
    ("x*exp(-x) <= exp(-1)", [], -1),
    ("log(cosh(x)) <= x**2/2", [], -1),
    ("sin(x) >= 2*x/pi", ["x >= 0", "x <= pi/2"], 1),
    ("x*log(x/y) >= x - y", ["x > 0", "y > 0"], 1),
    ("log(1 + 1/x) <= 1/x", ["x > 0"], -1),
    ("abs(atan(x) - atan(y)) <= abs(x - y)", [], -1),
]


def value(text, point):
    """Undefined values are None. Numbers in the text are made exact first."""

    def real(function):
        def checked(*arguments):
            result = function(*arguments)
            if isinstance(result, mpmath.mpc) or not mpmath.isfinite(result):
                raise ZeroDivisionError
            return result

        return checked

    names = {name: real(getattr(mpmath, name, abs)) for name in FUNCTIONS}
    try:
        return eval(re.sub(r"\d+", r"mpf(\g<0>)", text), {**names, **point, "mpf": mpmath.mpf})
    except ZeroDivisionError:
        return None


def term(generator, depth):
    if depth == 0:
        return generator.choice(LEAVES)
    if generator.random() < 0.5:
        return f"{generator.choice(FUNCTIONS)}({term(generator, depth - 1)})"
    return f"({term(generator, depth - 1)} {generator.choice('+-*/')} {term(generator, 0)})"


@pytest.mark.slow
def test_random_claims_that_are_proved_hold_at_sampled_points(theorem):
    generator, proved = random.Random(3), 0
    for _ in range(250):
        left, right = term(generator, 2), term(generator, generator.randrange(3))
        relation, given = generator.choice([">=", ">", "<=", "<"]), generator.choice(RANGES)
        if theorem(";".join([f"{left} {relation} {right}", *given]), effort=0.03) is None:
            continue
        proved += 1
        with mpmath.workdps(120):
            for _ in range(120):
                draws = (generator.choice([*PLACES, generator.uniform(-3, 3)]) for _ in "xy")
                point = dict(zip("xy", map(mpmath.mpf, draws), strict=True))
                if all(value(hypothesis, point) for hypothesis in given):
                    sides = [value(side, point) for side in (left, right)]
                    assert None not in sides, (left, right, given, point)
                    larger, smaller = sides if ">" in relation else sides[::-1]
                    # Sides that agree to 100 digits may differ by rounding alone.
                    close = "=" in relation and mpmath.almosteq(larger, smaller, 1e-100, 1e-100)
                    assert larger > smaller or close, (left, relation, right, given, point)
    assert proved >= 30


@pytest.mark.slow
@pytest.mark.parametrize(("text", "given", "direction"), TIGHT)
def test_a_tight_claim_is_proved_and_its_slight_mutations_are_not(
    stated, tell_apart, text, given, direction
):
    left, relation, right = re.split(r" ([<>])= ", text)
    texts = [text]
    for digits in (3, 40):
        texts.append(f"{left} {relation}= (1 + {direction}/10**{digits})*({right})")
        texts.append(f"{left} {relation}= {right} + {direction}/10**{digits}")
    tell_apart(*(stated(";".join([one, *given])) for one in texts))
