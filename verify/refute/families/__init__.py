"""Concrete functions, norms, operators and laws, with constants that hold everywhere. Trusted."""
