"""Formulas as they would be printed. One layout gives both MathML and LaTeX."""
