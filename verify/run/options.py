"""The options that `verify run` and the pytest plugin share. It imports little, as both must."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

LONGEST_TIMEOUT = 4_000_000


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        try:
            # Through float, so that 1e6 is a million.
            value = float(text)
        except ValueError:
            value = math.nan
        if not (value.is_integer() and least <= value <= most):
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most:,}"
            )
        return int(value)

    return read


def seconds(text: str) -> float:
    try:
        value = float(text.removesuffix("s"))
    except ValueError:
        value = math.nan
    if not 0 < value <= LONGEST_TIMEOUT:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number of seconds above 0 and up to {LONGEST_TIMEOUT:,}"
        )
    return value


def _option(kind: Callable[[str], Any], metavar: str, help: str) -> dict[str, Any]:
    return {"type": kind, "metavar": metavar, "help": help}


def _flag(help: str) -> dict[str, Any]:
    return {"action": "store_true", "help": help}


# The keyword arguments of `add_argument`, by option name.
RUN_OPTIONS: dict[str, dict[str, Any]] = {
    "out": _option(Path, "DIR", "where the reports go (default: reports)"),
    "seed": _option(int, "N", "the seed of every draw (default: 0)"),
    "trials": _option(whole_number(0, 10**12), "N", "admissible mpmath trials for each claim"),
    "screen": _option(whole_number(0, 10**15), "N", "float64 draws for each claim"),
    "digits": _option(whole_number(15, 10**4), "N", "digits of the mpmath trials (default: 50)"),
    "timeout": _option(seconds, "S", "seconds that each engine may spend on a claim"),
    "jobs": _option(whole_number(1, 1024), "N", "worker processes (default: one for each core)"),
    "scheduler": _option(str, "ADDRESS", "run on this Dask scheduler, such as tcp://HOST:8786"),
    "fresh": _flag("reuse no answer of an earlier run (the default with a baseline)"),
    "reuse": _flag("reuse the answers of earlier runs, even with a baseline"),
    "cold": _flag("reuse nothing, and ignore pinned and remembered witnesses too"),
    "baseline": _option(Path, "FILE", "fail on a regression from this baseline or results.json"),
}
