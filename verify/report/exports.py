"""A claim's evidence as a file of its own."""

from verify.report.argument import Argument
from verify.report.derivation import derivation
from verify.report.script import witness_script
from verify.report.sheets import Export
from verify.report.wording import violation_of
from verify.results import ClaimResult


def export(result: ClaimResult, told: Argument | None) -> Export | None:
    """A witness as a script, or else a certificate as LaTeX; None if there is neither."""
    if violation := violation_of(result):
        script = witness_script(result, violation)
        return Export("The witness as an mpmath script", script) if script else None
    return Export("The proof in LaTeX", derivation(result, told)) if told else None
