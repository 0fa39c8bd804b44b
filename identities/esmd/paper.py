"""The paper's name and its main results."""

from continuous_time import theorem_1, theorem_5_membership
from excess_risk import theorem_3, theorem_5
from hyperbolic_entropy import lemma_4_upper, lemma_5
from kernel_methods import theorem_3_offset
from l1_theorem import theorem_4, theorem_4_large_norm
from mirror_descent import lemma_1, theorem_2

from verify import describe_paper

describe_paper(
    "The Statistical Complexity of Early-Stopped Mirror Descent",
    authors="Vaškevičius, Kanade and Rebeschini",
    headlines=[
        lemma_1,
        theorem_1,
        theorem_2,
        theorem_3,
        theorem_3_offset,
        theorem_4,
        theorem_4_large_norm,
        lemma_4_upper,
        lemma_5,
        theorem_5,
        theorem_5_membership,
    ],
)
