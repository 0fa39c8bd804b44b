"""What a statement is: the tree, its meaning, and the vocabulary that authors build it with."""
