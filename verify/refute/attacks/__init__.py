"""Directed searches for what sampling misses, and for what helps with a repair."""
