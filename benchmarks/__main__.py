"""Prints the benchmarks as Markdown tables. Arguments choose some of them by name."""

import argparse
import importlib
import os

# Before NumPy loads: every timing is of one thread, as in a worker.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

NAMES = ("proofs", "witnesses", "trials", "growth", "commands", "page")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of {', '.join(NAMES)}")
names = parser.parse_args().names or NAMES
if unknown := set(names) - set(NAMES):
    parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}")
for name in names:
    rows = importlib.import_module(f"benchmarks.{name}").table()
    header = next(rows)
    print(f"\n{name}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
