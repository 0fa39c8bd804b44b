"""The evaluator as a search runs it: in float64 and mpmath, with margins. It only nominates."""
