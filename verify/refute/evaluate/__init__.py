"""One evaluator of lowered trees, over batches of points, in three arithmetics. Trusted."""
