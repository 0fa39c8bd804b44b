"""From a statement and a choice of families to trees that the evaluator can read. Trusted."""
