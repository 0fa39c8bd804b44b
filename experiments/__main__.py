"""Runs the experiments, prints their tables, and adds them to the report."""

import argparse
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from rich.text import Text

from experiments import esmd, smd
from verify.report import write_reports
from verify.results import Run
from verify.results.experiments import FILE_NAME, Experiments
from verify.results.files import InputError, read_record, write_record


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("reports"), help="the report's folder")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.seed < 0:
        parser.error("the seed is a whole number from 0")
    results = options.out / "results.json"
    try:
        run = read_record(results, Run) if results.exists() else Run(claims=())
    except InputError as error:
        parser.error(str(error))
    console, finished = Console(), []
    for paper in (esmd, smd):
        for experiment in paper.experiments(np.random.default_rng(options.seed)):
            finished.append(experiment)
            table = Table(*experiment.table[0], title=f"{experiment.paper}: {experiment.title}")
            for row in experiment.table[1:]:
                table.add_row(*map(Text, row))
            console.print(table)
    write_record(options.out / FILE_NAME, Experiments(options.seed, tuple(finished)))
    write_reports(run, options.out)
    print(f"See {options.out / 'index.html'}")


if __name__ == "__main__":
    main()
