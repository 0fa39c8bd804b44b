"""A second opinion on accepted proofs, from SymPy. It can withhold `proved`, and never grant it."""
