"""The part of the grammar that needs types: vectors, matrices, functions, sums and means."""
