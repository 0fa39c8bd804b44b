"""Pinsker's inequality.

Statements and sources follow a model-labelled list, and were not compared with the originals.
"""

from verify import *

d = dimensions("d")
p, q = vectors("p q", d)

a, b = positives("a b")
one_outcome = claim(
    a * log(a / b) - a + b >= 3 * (a - b) ** 2 / (2 * (a + 2 * b)),
    title="Pinsker's inequality, the bound for one outcome",
    note="Bennett's function is at least Bernstein's.",
)

distance = norm(p - q, 1)
pinsker = claim(
    total(p * log(p / q)) >= norm(p - q, 1) ** 2 / 2,
    given=[p > 0, q > 0, total(p) == 1, total(q) == 1],
    by=[
        one_outcome,
        3 * (p - q) ** 2 / (2 * (p + 2 * q))
        >= distance * abs(p - q) - distance**2 * (p + 2 * q) / 6,
    ],
    title="Pinsker's inequality",
    source="Lee and Vempala's optimization book",
)
