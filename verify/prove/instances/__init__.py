"""Which instances of general facts a branch is given."""
