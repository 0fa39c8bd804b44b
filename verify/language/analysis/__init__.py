"""What the records of its operators show about a whole tree. Trusted."""
