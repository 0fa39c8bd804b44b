"""Arguments that follow a claim's shape: over steps, over time, and over coordinates."""
