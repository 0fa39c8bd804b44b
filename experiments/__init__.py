"""The papers' figures, run on the algorithm definitions that their claims use."""
