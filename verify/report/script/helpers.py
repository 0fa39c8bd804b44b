"""The few functions that a witness's script may need beyond mpmath's own."""

# The operators that mpmath has under the same name and with the same meaning.
MPMATH_FUNCTIONS = {
    *("sign", "floor", "ceil", "sqrt", "exp", "log"),
    *("sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh"),
}
MPMATH_NAMES = MPMATH_FUNCTIONS | {
    *("mp", "mpf", "nstr", "inf", "pi", "fsum", "fdot", "norm"),
    *("matrix", "zeros", "ones", "eye", "svd_r", "lu_solve"),
}

HELPERS = {
    "gap": '''\
def gap(left, right, scale=0):
    """left - right, or 0 where only rounding tells them apart."""
    noise = 2**40 * mp.eps * max(abs(left), abs(right), scale)
    return 0 if abs(left - right) < noise < inf else left - right''',
    "shown": '''\
def shown(left, right):
    """Remembers the latest comparison, which is the one that fails."""
    sides[:] = left, right
    return sides


sides = [0, 0]''',
    "steps": '''\
def steps(low, high):
    """The integers from low to high; an endless search gives up."""
    return range(int(ceil(low)), int(floor(min(high, low + 10**4))) + 1)''',
    "term": """\
def term(sequence, t, start, step):
    terms = histories.setdefault(repr(sequence), [start])
    while len(terms) <= t:
        terms.append(step(len(terms) - 1, *terms[-1]))
    return terms[int(t)]


histories = {}""",
    "preimage": """\
def preimage(linear_map, image):
    columns = [list(linear_map(eye(len(image))[:, j])) for j in range(len(image))]
    return lu_solve(matrix(columns).T, image)""",
    "mean": '''\
def mean(value, law, scale, entries):
    """Exact if there are few outcomes; otherwise an estimate from 200 draws."""
    import itertools
    import random

    random.seed(0)
    draw = {
        "gaussian": lambda: random.gauss(0, 1),
        "uniform": lambda: random.uniform(-1, 1),
        "rademacher": lambda: random.choice([-1, 1]),
    }
    if law == "zero" or (law == "rademacher" and entries <= 10):
        outcomes = list(itertools.product([0] if law == "zero" else [-1, 1], repeat=entries))
    else:
        outcomes = [[draw[law]() for _ in range(entries)] for _ in range(200)]
    return fsum(value(matrix(list(outcome)) * scale) for outcome in outcomes) / len(outcomes)''',
}
# Names that the helpers keep for themselves.
HELPER_NAMES = {*HELPERS, "sides", "histories", "holds", "error", "column"}
