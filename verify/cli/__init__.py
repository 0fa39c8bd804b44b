"""The `verify` command. Each subcommand is a module here, imported only when it is chosen."""

import argparse
import importlib
import re
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from verify.cli.output import surviving_a_closed_pipe, write_utf8
from verify.run.options import RUN_OPTIONS, seconds, whole_number

BAD_INPUT, INTERRUPTED = 2, 130
_SLOWEST = 10
# A formula such as -x^2<=0, which argparse would take for an option.
_NEGATED_FORMULA = re.compile(r"-(?!-[a-z]+(=|$)|-$|h$|[0-9]+$)")
_COUNT = re.compile(r"-?[0-9.]+")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="verify",
        description="Prove the claims of a paper, or refute them with a certified witness.",
        epilog="Exit status: 0 all as expected, 1 otherwise, 2 bad input or usage, "
        "3 a replay that ran out of time.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    run = command("run", "check the claims in Python files and write the reports")
    run.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="default: identities")
    run.add_argument("-k", dest="keyword", default="", metavar="EXPR", help="select by id")
    for name, specification in RUN_OPTIONS.items():
        run.add_argument(f"--{name}", **specification)
    run.add_argument("--examples", action="store_true", help="run the papers in the package")
    slowest = f"list the N slowest claims ({_SLOWEST} if N is left out, and all for 0)"
    run.add_argument("--durations", type=whole_number(0, 10**9), metavar="[N]", help=slowest)
    run.add_argument("--watch", action="store_true", help="run again after every save")
    run.add_argument(
        "--update-baseline",
        action="store_true",
        help="accept this run as the baseline (default: baseline.json beside the reports)",
    )

    read = command("read", "look for slips in a paper's LaTeX source, and start its claim file")
    read.add_argument(
        "source", type=Path, metavar="FILE", help="a .tex file, a folder or an archive"
    )
    where = "where the report and the claim file go (default: reading)"
    read.add_argument("--out", type=Path, default=Path("reading"), metavar="DIR", help=where)
    read.add_argument("--json", action="store_true", help="print the statements and links")
    read.add_argument("--jobs", **RUN_OPTIONS["jobs"])
    each = "seconds for a link (default: 30)"
    read.add_argument("--timeout", type=seconds, default=30.0, metavar="S", help=each)

    check = command("check", "check one claim, written as text")
    check.add_argument("claim", metavar="CLAIM", help='such as "log(1+x) <= x"')
    for name, metavar, meaning in (
        ("given", "TEXT", "a hypothesis"),
        ("integer", "NAME", "a variable that is an integer"),
    ):
        check.add_argument(f"--{name}", action="append", default=[], metavar=metavar, help=meaning)
    check.add_argument("--json", action="store_true", help="print the claim's record")
    check.add_argument("--seed", default=0, **RUN_OPTIONS["seed"])

    replay = command("replay", "check stored certificates and witnesses again, with no search")
    replay.add_argument("results", type=Path, metavar="RESULTS_JSON")
    for bounded in (check, replay):
        limit = "seconds for a claim (default: 60)"
        bounded.add_argument("--timeout", type=seconds, default=60.0, metavar="S", help=limit)

    export = command("export", "print a proof in LaTeX, a witness as a script, or a verdict table")
    export.add_argument("results", type=Path, metavar="RESULTS_JSON")
    export.add_argument("id", nargs="?", metavar="ID", help="a claim (default: the table of all)")

    init = command("init", "start a folder of claims for a paper")
    init.add_argument("paper", nargs="?", default="paper", metavar="NAME", help="default: paper")
    init.add_argument("--github", action="store_true", help="add a GitHub Actions workflow too")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    write_utf8()
    if words[:1] == ["check"]:
        words = [f" {word}" if _NEGATED_FORMULA.match(word) else word for word in words]
    # As an optional value of argparse's, N would swallow a path.
    words = [
        f"{word}={_SLOWEST}" if word == "--durations" and not _COUNT.fullmatch(after) else word
        for word, after in pairwise([*words, ""])
    ]
    parser = _parser()
    options, rest = parser.parse_known_args(words)
    # argparse stops collecting paths at the first option.
    if options.command == "run" and not any(word.startswith("-") for word in rest):
        options.paths += map(Path, rest)
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if options.version:
        from verify.run.versions import versions

        print(f"lemma-verify {versions()['lemma-verify']}")
        return 0
    if options.command is None:
        parser.error("choose a command: read, run, check, replay, export or init")
    with surviving_a_closed_pipe():
        return _dispatch(options)


def _dispatch(options: argparse.Namespace) -> int:
    from verify.language.errors import StatementError
    from verify.results.files import InputError
    from verify.run.signals import termination_as_interrupt
    from verify.run.workers import allow_deep_trees, collect_seldom

    allow_deep_trees()
    collect_seldom()
    try:
        with termination_as_interrupt():
            status: int = importlib.import_module(f"verify.cli.{options.command}").main(options)
    except (InputError, StatementError, OSError) as error:
        print(f"verify: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("verify: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status
