"""What a search is asked to do and what it reports. Plain data, with light imports.

Every record pickles, and `dataclasses.asdict` of it is ready for `json.dumps`: floats are finite.
A margin is (larger side - smaller side) / (size of both sides), from -1 to 1, and is negative
where the conclusion fails.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias

from verify.language.syntax.node import Node
from verify.language.syntax.storage import TableReader, TableWriter

# Exact rationals as strings, keyed by declared name. Vectors and sequences are lists, and matrices
# lists of rows. A function, norm, operator or law is {"family": name, **parameters}.
Witness: TypeAlias = Mapping[str, Any]
Outcome: TypeAlias = Literal["refuted", "rejected", "undefined", "none"]
Origin: TypeAlias = Literal["found", "pinned", "remembered"]

DEFAULT_TRIALS, DEFAULT_SCREEN, DEFAULT_DIGITS = 200, 4096, 50
# Bin k of `Findings.margins` counts the margins from edge k - 1 up to, but without, edge k.
# So the first bin holds violations, and the second ties.
MARGIN_EDGES = (0.0, 1e-30, 1e-12, 1e-9, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 0.5)
_STRENGTH: tuple[Outcome, ...] = ("refuted", "rejected", "undefined", "none")


@dataclass(frozen=True)
class Options:
    """The budget of one shard. Its draws depend only on `seed` and `shard`."""

    seed: int = 0
    # Admissible mpmath trials. None is DEFAULT_TRIALS, or `Claim.trials` if that is lower.
    trials: int | None = None
    # float64 draws. None is DEFAULT_SCREEN, lowered in the same proportion.
    screen: int | None = None
    digits: int = DEFAULT_DIGITS
    # Ignore pinned and remembered witnesses.
    cold: bool = False
    # On time.monotonic(). The search then stops and returns what it has learned.
    deadline: float | None = None
    remembered: tuple[Witness, ...] = ()
    # Shard 0 alone tries stored witnesses and runs the directed attacks; the others only sample.
    shard: int = 0
    # The kernel has proved the claim outright, so the search is a check on the kernel.
    proved: bool = False
    # Whether a refuted bound is to get a repair, which needs both engines.
    repairs: bool = False


@dataclass(frozen=True)
class Obligation:
    """What evaluation could not decide at a witness, as it ranges over infinitely many values."""

    # The statement with the witness's numbers put in, unless that is just `true`.
    text: str = ""
    # A proof of it that the kernel accepted.
    certificate: Any = None
    # Whether it says that the conclusion fails, and not only that hypotheses hold.
    covers_conclusion: bool = False


@dataclass(frozen=True)
class Formula:
    text: str
    # A table of terms, as in a stored statement. The last row is the formula.
    terms: list[Any]

    @classmethod
    def of(cls, tree: Node) -> Self:
        table = TableWriter()
        table.add(tree)
        return cls(str(tree), table.rows)

    def tree(self) -> Node:
        return TableReader(self.terms).node(len(self.terms) - 1)


@dataclass(frozen=True)
class ClosedForm(Formula):
    """An irrational value of a witness, such as pi/2."""


@dataclass(frozen=True)
class Violation:
    """A certified failure at a point that certainly meets every hypothesis."""

    outcome: Literal["refuted", "rejected", "undefined"]
    witness: Witness
    # The position in `Statement.conclusions`, and the part of it that fails, as text.
    conclusion: int
    part: str
    # Values of that part's bound variables, such as {"t": "3"}. They are in the witness too when
    # the search had to draw them.
    at: Mapping[str, Any] = field(default_factory=dict)
    # The sides as their author wrote them, and a certified lower bound on how far they are from
    # meeting the relation. Each is empty where it does not apply.
    left: str = ""
    right: str = ""
    gap: str = ""
    # Bits of Arb precision; 0 when exact rational arithmetic was enough.
    bits: int = 0
    # One sentence: what is undefined, or the binomial test's counts and level.
    detail: str = ""
    # Names of users' families whose stated conditions were taken on their word.
    trusted: tuple[str, ...] = ()
    origin: Origin = "found"
    obligation: Obligation | None = None
    # By name, the values that are formulas. `witness` leaves those variables out.
    closed_forms: Mapping[str, ClosedForm] = field(default_factory=dict)


@dataclass(frozen=True)
class Certification:
    """What exact arithmetic says of a statement at one given point."""

    status: Literal["violated", "holds", "inadmissible", "undecided", "malformed"]
    violation: Violation | None = None
    # Why, for every status but "violated".
    reason: str = ""
    # Whether every hypothesis is certified, which "undecided" leaves open.
    admissible: bool = False


@dataclass(frozen=True)
class Profile:
    """The margin along one variable through the witness. Only admissible points are listed."""

    variable: str
    points: tuple[tuple[float, float], ...]
    witness_value: float
    logarithmic: bool


@dataclass(frozen=True)
class Boundary:
    """A numerical estimate of where a failure begins, with the other variables free."""

    variable: str  # of a vector, its largest entry in size
    value: float
    fails: Literal["above", "below"]
    point: Witness  # a certified violation next to the boundary


@dataclass(frozen=True)
class SharpConstant:
    """A numerical estimate: the inequality needs at least `factor` on its `side`."""

    side: Literal["left", "right"]
    factor: float


@dataclass(frozen=True)
class Repair:
    """The conclusion that fails, with another numeric factor in its bound."""

    conclusion: Formula
    was: str
    factor: Formula
    # A proof of it from the claim's hypotheses, which the kernel accepted.
    certificate: Any


@dataclass(frozen=True)
class Frequency:
    """How often a probability claim's event occurred, over the draws of all its trials."""

    successes: int
    draws: int
    # The exact (Clopper-Pearson) lower bound on the mean probability, at that confidence.
    lower_bound: float
    confidence: float
    # The probability that the claim asked for, on average over the same draws.
    claimed: float


@dataclass(frozen=True)
class Headroom:
    """The trials also passed one conclusion with its bound tighter by the factor `passed`."""

    conclusion: int
    passed: float
    # The next factor that was tried; None if there is no greater one.
    not_passed: float | None
    # How many of the trials were judged so.
    trials: int
    # Whether they were judged in float64, and any mean or probability from 64 draws.
    estimated: bool = False


@dataclass(frozen=True)
class Findings:
    """Everything that one shard, or several merged, learned about a claim."""

    violation: Violation | None = None
    # A point certified to meet every hypothesis.
    admissible_point: Witness | None = None
    screened: int = 0
    # Admissible mpmath trials that were decided, the number asked for, and those left undecided.
    trials: int = 0
    trials_wanted: int = 0
    undecided: int = 0
    digits: int = DEFAULT_DIGITS
    closest_margin: float | None = None
    margins: tuple[int, ...] = (0,) * (len(MARGIN_EDGES) + 1)
    # The least and greatest value in the trials: of a scalar, or of the entries of anything else.
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    # For each abstract function, norm, operator or law, the trials drawn from each family.
    families: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    # The least and greatest stopping time in the trials.
    stopping_times: tuple[int, int] | None = None
    # The trials that could not have failed, and the reasons among them.
    trivial: int = 0
    why_trivial: tuple[str, ...] = ()
    # Whether trials judged a part that ranges over infinitely many values by a sample of them.
    probed: bool = False
    frequency: Frequency | None = None
    # For each conclusion that has a bound to tighten, if the claim is neither proved nor refuted.
    headroom: tuple[Headroom, ...] = ()
    profile: Profile | None = None
    boundaries: tuple[Boundary, ...] = ()
    sharp_constant: SharpConstant | None = None
    repair: Repair | None = None
    # Why too few trials were admissible or decided; empty when there were enough.
    cause: str = ""
    # Sentences worth showing beside the verdict, such as a pinned witness that no longer fails.
    warnings: tuple[str, ...] = ()
    timed_out: bool = False

    @property
    def outcome(self) -> Outcome:
        return self.violation.outcome if self.violation else "none"

    @property
    def all_trivial(self) -> bool:
        return 0 < self.trials == self.trivial


def merge(shards: Sequence[Findings]) -> Findings:
    """Combine findings listed in shard order. The earliest of the strongest violations is kept."""
    best = min(shards, key=lambda shard: _STRENGTH.index(shard.outcome))
    closest = [shard.closest_margin for shard in shards if shard.closest_margin is not None]
    stops = [shard.stopping_times for shard in shards if shard.stopping_times]
    families: dict[str, Counter[str]] = {}
    ranges: dict[str, list[tuple[float, float]]] = {}
    for shard in shards:
        for name, counts in shard.families.items():
            families.setdefault(name, Counter()).update(counts)
        for name, span in shard.ranges.items():
            ranges.setdefault(name, []).append(span)
    points = (shard.admissible_point for shard in shards)
    return replace(
        best,
        admissible_point=next((point for point in points if point is not None), None),
        screened=sum(shard.screened for shard in shards),
        trials=sum(shard.trials for shard in shards),
        trials_wanted=sum(shard.trials_wanted for shard in shards),
        undecided=sum(shard.undecided for shard in shards),
        closest_margin=min(closest, default=None),
        margins=tuple(map(sum, zip(*(shard.margins for shard in shards), strict=True))),
        ranges={name: _hull(spans) for name, spans in ranges.items()},
        families={name: dict(counts) for name, counts in families.items()},
        stopping_times=_hull(stops) if stops else None,
        trivial=sum(shard.trivial for shard in shards),
        why_trivial=tuple(sorted({reason for shard in shards for reason in shard.why_trivial})),
        probed=any(shard.probed for shard in shards),
        frequency=_pooled([shard.frequency for shard in shards if shard.frequency]),
        headroom=() if best.violation else _least([h for s in shards for h in s.headroom]),
        cause=next((shard.cause for shard in shards if shard.cause), ""),
        warnings=tuple(dict.fromkeys(text for shard in shards for text in shard.warnings)),
        timed_out=any(shard.timed_out for shard in shards),
    )


def frequency(successes: int, draws: int, claimed: float) -> Frequency:
    """The record of these counts, with its exact lower bound at 95% confidence."""
    from scipy.special import betaincinv

    bound = betaincinv(successes, draws - successes + 1, 0.05) if successes else 0
    return Frequency(successes, draws, float(bound), 0.95, claimed)


def _pooled(parts: Sequence[Frequency]) -> Frequency | None:
    if len(parts) <= 1:
        return parts[0] if parts else None
    successes, draws = sum(part.successes for part in parts), sum(part.draws for part in parts)
    return frequency(successes, draws, sum(part.claimed * part.draws for part in parts) / draws)


def _least(parts: Sequence[Headroom]) -> tuple[Headroom, ...]:
    places = sorted({part.conclusion for part in parts})
    groups = ([part for part in parts if part.conclusion == place] for place in places)
    return tuple(
        replace(
            min(group, key=lambda part: part.passed),
            trials=sum(part.trials for part in group),
            estimated=any(part.estimated for part in group),
        )
        for group in groups
    )


def _hull(spans: Iterable[tuple[Any, Any]]) -> tuple[Any, Any]:
    lows, highs = zip(*spans, strict=True)
    return min(lows), max(highs)
