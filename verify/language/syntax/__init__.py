"""The tree, and the form of the record that each of its operators has. Trusted."""
