"""The paper's name and its main results."""

from implicit_regularization import proposition_8_limit, proposition_9_losses
from least_squares import theorem_3
from mirror_descent import lemma_5, theorem_6
from nonlinear_models import theorem_10

from verify import describe_paper

describe_paper(
    "Stochastic Gradient/Mirror Descent: Minimax Optimality and Implicit Regularization",
    authors="Azizan and Hassibi",
    headlines=[
        theorem_3,
        lemma_5,
        theorem_6,
        proposition_8_limit,
        proposition_9_losses,
        theorem_10,
    ],
)
