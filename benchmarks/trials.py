"""The cost of one draw of Lemma 4 at d = 8, sampling included, beside a plain mpmath loop."""

import random
from collections.abc import Iterator

import mpmath

import verify as v
from benchmarks.timing import paper, ratio, require, show, typical
from verify.language.claims import Claim
from verify.refute.findings import Options
from verify.refute.search import search


def lemma_4(size: int) -> Claim:
    names = paper("hyperbolic_entropy")
    divergence = names["D"](names["ref"], v.zeros(names["d"]))
    given = [names["γ"] < names["γ_max"], names["d"] == size]
    return v.claim(divergence <= names["A"] * names["repaired_log"], given=given)


def sample(stated: Claim, seed: int, screen: int, trials: int) -> None:
    """Shard 1 only samples; shard 0 would add its directed searches."""
    found = search(stated, Options(seed=seed, screen=screen, trials=trials, shard=1))
    require(found.screened >= screen and found.trials == trials and not found.violation, str(found))


def plain_loop(seed: int, count: int) -> None:
    draw = random.Random(seed)
    with mpmath.workdps(50):
        for _ in range(count):
            entries = [mpmath.mpf(draw.gauss(0, 1) * 10 ** draw.uniform(-3, 3)) for _ in range(8)]
            size = mpmath.fsum(entries, absolute=True)
            width = draw.random() * min(size, 1) / (3 * mpmath.e**2 * 8)
            divergence = mpmath.fsum(
                x * mpmath.asinh(x / width) - mpmath.sqrt(x * x + width * width) + width
                for x in entries
            )
            require(divergence <= size * mpmath.log(3 * max(1, size) / width), "Lemma 4 failed")


def table() -> Iterator[list[str]]:
    yield ["Work", "Ours, each", f"Plain loop ({mpmath.libmp.BACKEND} backend)", "Ratio"]
    stated, plain = lemma_4(8), typical(lambda seed: plain_loop(seed, 2000), 5) / 2000
    for work, screen, trials in [("float64 draw", 500_000, 0), ("mpmath trial", 0, 4000)]:
        each = typical(lambda seed, s=screen, t=trials: sample(stated, seed, s, t), 5)
        each /= screen + trials
        yield [work, show(each), show(plain), ratio(plain, each)]
