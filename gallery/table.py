"""The parts of docs/gallery.md that are written from the stored results."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from verify.results import ClaimResult, Run


def with_tables(page: str, run: Run) -> str:
    """Each part stands between `<!-- NAME -->` and `<!-- end -->`."""
    parts = {"totals": _totals, "misprints": _misprints, "verdicts": _verdicts, "left out": _left}
    for name, part in parts.items():
        before, start, rest = page.partition(f"<!-- {name} -->\n")
        _, end, after = rest.partition("<!-- end -->")
        if not end:
            raise ValueError(f"the page has no place for the {name}")
        page = before + start + part(run) + end + after
    return page


def examples(claim: ClaimResult) -> list[str]:
    """PEPit's files, which a source names first."""
    return re.findall(r"\w+/\w+", claim.source.partition(";")[0])


def _table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (" | ".join(map(str, row)) for row in [heads, ["---"] * len(heads), *rows])
    return "".join(f"| {line} |\n" for line in lines)


def _paths(claim: ClaimResult) -> str:
    return ", ".join(f"`{path}`" for path in examples(claim))


def _name(claim: ClaimResult) -> str:
    return claim.id.split(".")[1]


def _case(claim: ClaimResult) -> str:
    return claim.id.split(".")[2]


def _totals(run: Run) -> str:
    def kind(claim: ClaimResult) -> str:
        if claim.kind == "erratum":
            return "False as printed"
        return "General" if _case(claim) == "general" else "Fixed"

    counts = Counter((kind(claim), claim.verdict) for claim in run.claims)
    verdicts = sorted({verdict for _, verdict in counts})
    kinds = ("Fixed", "General", "False as printed")
    stated = {path for claim in run.claims for path in examples(claim)}
    return (
        f"Of {len(stated) + len(run.not_checked)} examples, {len(stated)} have a bound.\n\n"
    ) + _table(
        ["Claims", *(f"`{verdict}`" for verdict in verdicts)],
        ([name, *(counts[name, verdict] for verdict in verdicts)] for name in kinds),
    )


def _verdicts(run: Run) -> str:
    parts = []
    for file in run.files:
        rows = []
        for name, group in groupby((c for c in run.claims if c.file == file.file), key=_name):
            claims = list(group)
            first, general = claims[0], [c.verdict for c in claims if _case(c) == "general"]
            fixed = sorted((c for c in claims if _case(c) != "general"), key=_order)
            paper, verdicts = first.source.partition("; ")[2], ", ".join(map(_verdict, fixed))
            rows.append(
                [f"{first.title} (`{name}`)", _paths(first), paper, verdicts, "".join(general)]
            )
        if rows:
            heading = f"### [{file.description.splitlines()[0].rstrip('.')}](../{file.file})\n\n"
            heads = ["Method", "PEPit's example", "Bound from", "Fixed", "General"]
            parts.append(heading + _table(heads, rows))
    return "\n".join(parts)


def _order(claim: ClaimResult) -> tuple[bool, bool]:
    return claim.kind == "erratum", _case(claim) != "fixed"


def _verdict(claim: ClaimResult) -> str:
    case = _case(claim).replace("_", " ")
    return claim.verdict if case == "fixed" else f"{case}: {claim.verdict}"


def _misprints(run: Run) -> str:
    rows = (
        [_paths(claim), claim.note, _sides(claim), _shown(claim.witness)]
        for claim in run.claims
        if claim.kind == "erratum"
    )
    return _table(["Example", "What is wrong", "It would need", "Witness"], rows)


def _sides(claim: ClaimResult) -> str:
    violation = claim.findings.violation
    return f"{violation.left} ≤ {violation.right}" if violation and violation.left else ""


def _shown(value: object) -> str:
    if isinstance(value, dict):
        own = ", ".join(f"{k} = {_shown(v)}" for k, v in value.items() if k != "family")
        return f"{value['family']}({own})" if "family" in value else f"`{own}`"
    return f"[{', '.join(map(_shown, value))}]" if isinstance(value, list) else str(value)


def _left(run: Run) -> str:
    return _table(["Example", "Why"], ([f"`{e.title}`", e.reason] for e in run.not_checked))
