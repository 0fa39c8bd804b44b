"""What every search works on: a branch, its terms, and a budget."""
