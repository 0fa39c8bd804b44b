"""`python -m gallery update` checks every claim anew; `check` holds what is stored against them."""

import lzma
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from gallery.stored import CLAIMS, PAGE, STORED, differences, read, stated, write
from gallery.table import with_tables
from verify.run.baseline import read_results

OUT, TRIALS = Path("reports/gallery"), 20


def verify(*arguments: object) -> int:
    return subprocess.call([sys.executable, "-m", "verify", *map(str, arguments)])


def update(options: list[str]) -> int:
    if "-k" in options:  # a narrowed run keeps the other records that it finds
        OUT.mkdir(parents=True, exist_ok=True)
        (OUT / "results.json").write_bytes(lzma.decompress(STORED.read_bytes()))
    if status := verify("run", CLAIMS, "--out", OUT, "--trials", TRIALS, *options):
        return status
    run = read_results(OUT / "results.json")
    write(run)
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8"), run), encoding="utf-8")
    return 0


def check() -> int:
    if found := list(differences(read(), stated(), PAGE.read_text(encoding="utf-8"))):
        print(*found, "`make gallery` stores the results anew.", sep="\n", file=sys.stderr)
        return 1
    with TemporaryDirectory() as folder:
        results = Path(folder, "results.json")
        results.write_bytes(lzma.decompress(STORED.read_bytes()))
        return verify("replay", results)


if __name__ == "__main__":
    parser = ArgumentParser(prog="python -m gallery", description=__doc__)
    parser.add_argument("task", choices=["update", "check"])
    arguments, for_the_run = parser.parse_known_args()
    if arguments.task == "check" and for_the_run:
        parser.error("only update takes the options of verify run")
    sys.exit(update(for_the_run) if arguments.task == "update" else check())
