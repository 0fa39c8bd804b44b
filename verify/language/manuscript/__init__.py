"""Reads a paper's LaTeX source into statements and formulas. It never runs TeX."""

from verify.language.manuscript.records import Formula, Label, Manuscript, Place, Theorem

__all__ = ["Formula", "Label", "Manuscript", "Place", "Theorem"]
