"""Values of expressions for an author's own experiments. No verdict depends on them."""
