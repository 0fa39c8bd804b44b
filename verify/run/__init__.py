"""Finds claims, schedules the two engines, and reconciles what they learn into verdicts."""
