"""Putting the certifier's decisions into records and words. It decides nothing."""
