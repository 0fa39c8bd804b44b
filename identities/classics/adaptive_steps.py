"""Lemmas behind AdaGrad and Adam. Steps count from 1, so g[0] plays no part.

Statements and sources follow a model-labelled list, and were not compared with the originals.
"""

from verify import *

d = dimensions("d")
t, i, T = index("t i T")

v = sequence("g", d)


def S(last):
    return summation(i, 1, last, norm(v[i]) ** 2)


a, b = reals("a b")
adagrad_step = claim(
    b / sqrt(a + b) <= 2 * (sqrt(a + b) - sqrt(a)),
    given=[a >= 0, b >= 0, a + b > 0],
    title="AdaGrad's sum, one step",
)

adagrad_sum = claim(
    summation(t, 1, T, norm(v[t]) ** 2 / sqrt(S(t))) <= 2 * sqrt(S(T)),
    given=[T >= 1, v[1] != zeros(d)],
    by=[forall(t >= 1, S(t) > 0), adagrad_step],
    title="AdaGrad's sum",
    source="Auer, Cesa-Bianchi and Gentile (2002)",
)

# Adam, in one coordinate.
g = sequence("g")
G, β_2 = positives("G β_2")
β_1 = reals("β_1")
M = recurrence("M", 0, lambda t, M: β_1 * M + (1 - β_1) * g[t + 1])
V = recurrence("V", 0, lambda t, V: β_2 * V + (1 - β_2) * g[t + 1] ** 2)
size = named("N_T", sqrt(summation(t, 1, T, g[t] ** 2)))
c = named("c", β_1**2 / sqrt(β_2))
ADAM = "Kingma and Ba, Adam: A Method for Stochastic Optimization (arXiv:1412.6980)"


def m_hat(t):
    return M[t] / (1 - β_1**t)


def v_hat(t):
    return V[t] / (1 - β_2**t)


adam_lemma_10_3 = erratum(
    summation(t, 1, T, abs(g[t]) / sqrt(t)) <= 2 * G * size,
    given=[T >= 1, forall([t >= 1, t <= T], abs(g[t]) <= G)],
    title="Adam, Lemma 10.3",
    source=ADAM,
)

adam_lemma_10_4 = erratum(
    summation(t, 1, T, m_hat(t) ** 2 / sqrt(t * v_hat(t))) <= 2 * size / ((1 - c) * sqrt(1 - β_2)),
    given=[T >= 1, β_1 >= 0, β_1 < 1, β_2 < 1, c < 1, g[1] != 0],
    title="Adam, Lemma 10.4",
    source=f"{ADAM}; refuted by Akrout and Tweed (arXiv:2111.08162)",
)

adam_inverse_step_monotone = erratum(
    sqrt(t * v_hat(t)) <= sqrt((t + 1) * v_hat(t + 1)),
    given=[t >= 1, β_2 < 1],
    title="Adam, the unstated step that its step sizes never grow",
    source=f"{ADAM}, proof of Theorem 10.5, as described by Tran and Phong (2019)",
)
