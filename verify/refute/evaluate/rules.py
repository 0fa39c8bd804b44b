"""The evaluator's rule for each operator of a lowered tree. It refuses any other. Trusted."""

from verify.refute.evaluate import chance, loops, matrices, outcomes, tables, values
from verify.refute.evaluate.scope import unknown

# These have no exact value, so no witness rests on one.
INEXACT = ("flow", "integral", "least_squares")
RULES = values.RULES | loops.RULES | chance.RULES | matrices.RULES | outcomes.RULES
RULES |= tables.RULES | dict.fromkeys(INEXACT, unknown)
