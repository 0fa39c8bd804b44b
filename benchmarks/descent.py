"""A long run of gradient descent, proved in a process that has loaded no peer."""

import multiprocessing
import resource
import sys

import verify as v
from benchmarks.timing import require, seconds
from verify.kernel.checker import check
from verify.language.claims import Claim
from verify.prove.search import find_proof


def prove(stated: Claim) -> None:
    proof = find_proof(stated)
    require(proof and check(stated.statement, proof), "a claim was not proved")


def descent(horizon: int) -> None:
    m, curvature = v.dimensions(f"m{horizon}"), v.positives("L")
    f = v.function("f", m)
    x = v.gradient_descent(f, step=1 / curvature, start=v.vectors("x", m))
    prove(v.claim(f(x[horizon]) <= f(x[0]), given=v.smooth(f, curvature)))


def in_a_new_process(horizon: int) -> tuple[float, float]:
    """The CPU time of the proof, and the whole process's peak memory in megabytes."""
    # A forked or spawned process would inherit this one's peak.
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_measure, (horizon,))


def _measure(horizon: int) -> tuple[float, float]:
    descent(2)  # loads the libraries
    taken = seconds(lambda: descent(horizon))
    unit = 1 if sys.platform == "darwin" else 1024
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
