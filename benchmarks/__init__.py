"""Ours beside each peer in one run. docs/performance.md has the method and the figures."""
