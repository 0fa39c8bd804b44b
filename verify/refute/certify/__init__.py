"""Deciding a statement at one given point. Trusted."""
