"""Performance estimation: nominating a table on which a claim is at its worst. Untrusted."""
