"""The evaluator of lowered trees, over batches of points, and its exact arithmetic. Trusted."""
