"""What helps to mend a refuted claim: a small witness, and the extent of the failure."""
