"""Checking one claim, through the same campaign as any other, and writing nothing."""

from collections.abc import Iterable
from contextlib import closing

from verify.language.claims import Claim
from verify.results import ClaimResult, Settings
from verify.run.campaign import Campaign
from verify.run.catalogue import Catalogue, Place
from verify.run.memory import Memory
from verify.run.options import LONGEST_TIMEOUT
from verify.run.workers import LocalPool, allow_deep_trees

_ID = "claim"


def check(
    claim: Claim,
    *,
    seed: int = 0,
    trials: int | None = None,
    timeout: float | None = 60,
) -> ClaimResult:
    """Prove or refute one claim, and those that it cites, as `verify run` would.

    The result has the fields of a claim in results.json, such as `verdict` and `witness`.
    """
    if not isinstance(claim, Claim):
        raise TypeError(f"check takes a claim, as in check(claim(x**2 >= 0)), not {claim!r}.")
    if trials is not None and (not isinstance(trials, int) or trials < 0):
        raise ValueError(f"trials must be a whole number, not {trials!r}.")
    if timeout is not None and not 0 < timeout <= LONGEST_TIMEOUT:
        raise ValueError(f"timeout must be a number of seconds above 0, or None, not {timeout!r}.")
    settings = Settings(seed=seed, trials=trials, timeout=timeout)
    allow_deep_trees()
    catalogue = Catalogue()
    catalogue.add([(_ID, claim, Place())])
    return check_needed(catalogue, [_ID], settings)[_ID]


def check_needed(
    catalogue: Catalogue, ids: Iterable[str], settings: Settings
) -> dict[str, ClaimResult]:
    """The results of these claims and of those that they cite."""
    # A process for each engine even on one core, so that the timeout bounds the whole call.
    with closing(LocalPool(jobs=2)) as pool:
        campaign = Campaign(pool, settings, Memory(None), {}, side_by_side=True)
        campaign.complete(catalogue.needed(ids, repairs=False))
    return campaign.results
