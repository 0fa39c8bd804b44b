import pytest
import sympy

from verify import *
from verify.kernel.normal_form import Algebra

n, m = dimensions("n m")
x, y = reals("x y")
p = positives("p")
j = integers("j")
t, k = index("t k")
u, v = vectors("u v", m)
b = vectors("b", n)
Z = matrix("Z", n, m)
K = matrix("K", m, m)
N, f, g = any_norm(m), function("f", m), sequence("g")
a = gradient_descent(f, step=p, start=u)


def same(left, right):
    return not Algebra().form((left - right).node)


@pytest.mark.parametrize(
    "left, right",
    [
        (inner(Z @ u, b), inner(u, Z.T @ b)),
        (inner(Z.T @ Z @ u, v), inner(Z @ v, Z @ u)),
        (inner((K + 2 * K.T).T @ u, v), inner(u, K @ v) + 2 * inner(K @ u, v)),
        (norm(u + v) ** 2 + norm(u - v) ** 2, 2 * norm(u) ** 2 + 2 * norm(v) ** 2),
        (total(u * v + x), inner(v, u) + m * x),
        (total(u + x / (v**2 + p)), total(u) + x * total(1 / (v**2 + p))),
        (total(u / (u + 1)), m - total(1 / (u + 1))),
        (N(-2 * p * (u - v)), 2 * p * N(v - u)),
        (N(x * u), abs(x) * N(u)),
        (dual(dual(N))(u), N(u)),
        (a[t + 1], a[t] - p * f.grad(a[t])),
        (a[0], u),
        (summation(k, 0, t + 1, g[k]), summation(k, 0, t, g[k]) + g[t + 1]),
        (summation(k, 5, 1, g[k]), 0),
        (sqrt(1 + (x / p) ** 2) * p, sqrt(x**2 + p**2)),
        (sqrt(x**2), abs(x)),
        (asinh(sinh(x)), x),
        (log(6 * p**2), log(2) + log(3) + 2 * log(p)),
        (p**x * p ** (1 - x), p),
        (sin(x) ** 2 + cos(x) ** 2, 1),
        (sin(x + pi / 2), cos(-x)),
        (sin(pi * j), 0),
        (floor(j + x + 2.5), j + 2 + floor(x + 0.5)),
        (x ** (t + 1), x * x**t),
        (exp(u)[0], exp(u[0])),
    ],
)
def test_equal_values_share_a_form(left, right):
    assert same(left, right)


@pytest.mark.parametrize(
    "left, right",
    [
        (inner(K @ u, v), inner(u, K @ v)),
        (K @ K.T @ u, K.T @ K @ u),
        (total(u * v), total(u) * total(v)),
        (total(u**2), total(u) ** 2),
        (N(u + v), N(u) + N(v)),
        (N(x * u), x * N(u)),
        (N(u), norm(u)),
        (a[t], a[t + 1]),
        (a[j + 1], a[j] - p * f.grad(a[j])),  # j may be -1
        (summation(k, 3, t + 1, g[k]), summation(k, 3, t, g[k]) + g[t + 1]),  # both may be empty
        (sqrt(x**2), x),
        (sqrt(x * y), sqrt(x) * sqrt(y)),
        (sqrt(x**2 * y), abs(x) * sqrt(y)),  # at x = 0, y may be negative
        (log(x * y), log(x) + log(y)),
        (log(x**2), 2 * log(x)),
        ((x**2) ** rational(1, 2), x),
        (sin(pi * x), 0),
        (cos(pi * j), 1),
        (floor(x + y), floor(x) + floor(y)),
        (floor(j / 2), j / 2),
        (maximum(x, 0), x),
        (x ** (j + 1), x * x**j),  # at x = 0 and j = -1 only the left is defined
        (u[0], u[1]),
    ],
)
def test_near_misses_do_not(left, right):
    assert not same(left, right)


def test_lemmas_1_and_2_hold_for_explicit_sympy_matrices():
    """An independent check at one size, sharing nothing with the kernel or the chain rule."""
    design, labels = sympy.Matrix(3, 2, sympy.symbols("z:6")), sympy.Matrix(sympy.symbols("y:3"))
    here, there, third = (sympy.Matrix(sympy.symbols(f"{name}:2")) for name in "abc")

    def risk(point):
        return (design * point - labels).dot(design * point - labels) / 3

    gradient = sympy.Matrix([risk(here).diff(entry) for entry in here])
    distance = (design * (here - there)).dot(design * (here - there)) / 3
    assert sympy.expand(-gradient.dot(there - here) - risk(here) + risk(there) - distance) == 0

    potential = sympy.Function("psi")

    def slope(point):
        return sympy.Matrix([potential(*point).diff(entry) for entry in point])

    def divergence(point, centre):
        return potential(*point) - potential(*centre) - slope(centre).dot(point - centre)

    left = divergence(third, here) - divergence(third, there)
    right = (slope(here) - slope(there)).dot(here - third) - divergence(here, there)
    assert sympy.expand(left - right) == 0
