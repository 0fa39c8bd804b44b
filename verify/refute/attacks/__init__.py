"""The searches for a counterexample, one to a file. `refute/search.py` gives their order."""
