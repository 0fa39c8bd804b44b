"""How many planted slips `verify read` suspects: `python -m benchmarks.slips SOURCE...`.

Each link that is proved gets a slip of each kind, at a random place. They are made in its text by
patterns of their own, so they do not follow the changes that the reader tries.
"""

import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from verify.language.errors import StatementError
from verify.language.inference import Written, infer
from verify.language.manuscript import open_manuscript
from verify.results.proofreading import Finding
from verify.run.proofreading.judging import judge
from verify.run.proofreading.links import links_of
from verify.run.workers import allow_deep_trees

_SECONDS = 30
_NOT_IN_A_SCRIPT = r"(?<![_^])(?<![_^]\{)(?<![_^]\{[a-z])(?<![_^]\{[a-z][-+])(?<![_^]\{\()"
_SLIPS: dict[str, tuple[str, Callable[[re.Match[str], Random], str]]] = {
    "sign": (_NOT_IN_A_SCRIPT + "[-+]", lambda found, _: "+" if found[0] == "-" else "-"),
    "factor": (
        _NOT_IN_A_SCRIPT + r"(?<![0-9.])[1-9](?![0-9.])",
        lambda found, random: random.choice([n for n in "1234" if n != found[0]]),
    ),
    "exponent": (r"\^(2|\{2\})", lambda _, random: random.choice([" ", "^3"])),
    "index": (
        r"(?<=[_^])(?:([ijknst])\b|\{([ijknst])\s*([-+]\s*1)?\})",
        lambda found, _: f"{{{found[1] or found[2]}{'' if found[3] else '+1'}}}",
    ),
}


def _planted(written: Written, random: Random) -> Iterator[tuple[str, Written]]:
    for kind, (pattern, change) in _SLIPS.items():
        sides = {"left": written.left, "right": written.right}
        places = [(side, found) for side in sides for found in re.finditer(pattern, sides[side])]
        if places:
            side, found = random.choice(places)
            text = (
                found.string[: found.start()] + change(found, random) + found.string[found.end() :]
            )
            yield kind, replace(written, **{side: text})


def main(sources: list[str]) -> None:
    allow_deep_trees()
    statuses, planted, suspected = Counter[str](), Counter[str](), Counter[str]()
    for source in sources:
        random, seconds = Random(0), -time.process_time()
        links = list(links_of(open_manuscript(Path(source))))
        judged = [
            Finding("unread")
            if isinstance(link.reading, str)
            else judge(link.written, link.reading[1], time.monotonic() + _SECONDS)
            for link in links
        ]
        own = Counter(finding.status for finding in judged)
        print(f"{source}: {dict(own)} in {seconds + time.process_time():.0f} s", flush=True)
        statuses.update(own)
        for link, finding in zip(links, judged, strict=True):
            if finding.status == "suspect":
                print(f"  {link.place}: {link.written}: {finding.suggestion}")
            if finding.status != "proved" or isinstance(link.reading, str):
                continue
            for kind, wrong in _planted(link.written, random):
                try:
                    guess = infer(wrong, link.reading[1].hints)[1]
                    found = judge(wrong, guess, time.monotonic() + _SECONDS)
                except StatementError:
                    found = Finding("unread")
                # A change that leaves the link true is no slip.
                planted[kind] += found.status != "proved"
                suspected[kind] += found.status == "suspect"
                if found.status not in {"proved", "suspect"}:
                    print(f"  missed {kind}: {wrong}")
    print(f"Links: {dict(statuses)}")
    for kind, count in (*planted.items(), ("all", planted.total())):
        print(f"{kind}: {suspected.get(kind, suspected.total())} of {count} slips suspected")


if __name__ == "__main__":
    main(sys.argv[1:])
