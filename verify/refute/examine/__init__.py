"""What a batch of points shows, from its float64 margins to a certified witness."""
