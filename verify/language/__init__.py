"""What a statement is and means, how an author writes one, and how it is printed."""

# No tree can be built before the operators are declared.
from verify.language import operators as operators
