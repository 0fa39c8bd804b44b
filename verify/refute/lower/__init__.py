"""From a statement to trees that the evaluator can read, one choice of families at a time."""
