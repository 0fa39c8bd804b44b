"""The whole attack on one claim."""

from verify.language.claims import Claim
from verify.numeric.findings import Findings, Options


def search(claim: Claim, options: Options) -> Findings:
    """Attack the claim within the budget. A refuted claim still gets its trials."""
    return Findings(digits=options.digits, cause="the numeric engine is not built yet")
