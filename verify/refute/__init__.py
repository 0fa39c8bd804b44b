"""Attacks on a claim: sampling, search, trials and certified witnesses."""
