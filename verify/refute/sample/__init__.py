"""Constructing points that meet the hypotheses, instead of filtering for them."""
