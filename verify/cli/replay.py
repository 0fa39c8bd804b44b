"""`verify replay`: a stored results.json, checked again from its own evidence."""

from argparse import Namespace
from contextlib import closing

from verify.results import FALSIFIED
from verify.run.baseline import read_results
from verify.run.replay import replay
from verify.run.summary import printable
from verify.run.workers import LocalPool, allow_deep_trees


def main(options: Namespace) -> int:
    allow_deep_trees()
    run = read_results(options.results)
    with closing(LocalPool()) as pool:
        problems = replay(run, pool, options.timeout)
    lines = [f"{c.id}: {c.verdict}: {c.text}" for c in run.claims if c.id not in problems]
    lines += [f"FAILED {id}: {problem}" for id, found in problems.items() for problem in found]
    standing = [claim for claim in run.claims if claim.id not in problems]
    proofs = sum(claim.certificate is not None for claim in standing)
    witnesses = sum(claim.verdict in FALSIFIED for claim in standing)
    lines.append(
        f"Confirmed {proofs} certificates and {witnesses} witnesses; {len(problems)} records "
        "failed. Trials are not run again."
    )
    if run.partial:
        lines.append(f"The run is partial: {len(run.unfinished)} claims have no verdict.")
    print(printable("\n".join(lines)))
    return 1 if problems else 0
