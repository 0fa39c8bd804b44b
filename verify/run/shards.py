"""How one claim's trials are split. The split depends on the options, never on the workers."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

from verify.refute.findings import DEFAULT_TRIALS, Findings, Options, Witness, merge
from verify.results import Settings
from verify.run.catalogue import Entry

_SHARD_TRIALS, _SHARD_SCREEN = 500, 1 << 18


class Layout:
    """The shards of one claim, made on demand because there may be millions."""

    def __init__(
        self, entry: Entry, settings: Settings, remembered: Sequence[Witness], proved: bool
    ) -> None:
        self._settings = settings
        usual = min(entry.claim.trials or DEFAULT_TRIALS, DEFAULT_TRIALS)
        # An author lowers the trials of a slow claim, and its shards are smaller in proportion.
        most_trials = _SHARD_TRIALS * usual // DEFAULT_TRIALS
        self.count = max(
            1,
            -(-(settings.trials or 0) // most_trials),
            -(-(settings.screen or 0) // _SHARD_SCREEN),
        )
        digest = hashlib.sha256(f"{settings.seed} {entry.record.id}".encode()).digest()
        self._first = Options(
            seed=int.from_bytes(digest[:4]),
            digits=settings.digits,
            cold=settings.cold,
            remembered=() if settings.cold else tuple(remembered),
            proved=proved,
            repairs=entry.claim.repair is None and not proved,
        )

    def options(self, shard: int) -> Options:
        trials = self._share(self._settings.trials, shard)
        screen = self._share(self._settings.screen, shard)
        repairs = self._first.repairs and shard == 0
        return replace(self._first, shard=shard, trials=trials, screen=screen, repairs=repairs)

    def _share(self, total: int | None, shard: int) -> int | None:
        if total is None:
            return None if shard == 0 else 0
        return total // self.count + (shard < total % self.count)

    def combine(self, shards: Sequence[Findings], timed_out: bool) -> Findings:
        """Merge the findings of the shards that finished, listed in shard order."""
        findings = merge(shards or [Findings(digits=self._settings.digits)])
        return replace(
            findings,
            trials_wanted=max(findings.trials_wanted, self._settings.trials or 0),
            timed_out=findings.timed_out or timed_out,
        )
