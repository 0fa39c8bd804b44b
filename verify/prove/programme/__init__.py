"""Closing a branch by a weighted sum of its facts and of squares."""
