"""What the experiments share: the papers' definitions, and curves made from many runs."""

from pathlib import Path
from types import ModuleType

import numpy as np

from verify.results.experiments import Series
from verify.run.loading import Loader

_IDENTITIES = Path(__file__).resolve().parents[1] / "identities"
_LOADER = Loader(lambda *loaded: None)


def definitions(file: str) -> ModuleType:
    """A file under identities/, loaded as `verify run` loads it."""
    return _LOADER.load(_IDENTITIES / file)


def curve(name: str, across: np.ndarray, runs: np.ndarray, middle=np.mean) -> Series:
    """`runs` has a row for each position and a column for each run."""
    low, high = np.percentile(runs, [10, 90], axis=1)
    return Series(name, *map(numbers, (across, middle(runs, axis=1), low, high)))


def numbers(values: np.ndarray) -> tuple[float, ...]:
    if not np.isfinite(values).all():
        raise FloatingPointError("an experiment produced a value that is not finite")
    return tuple(float(f"{value:.5g}") for value in values)
