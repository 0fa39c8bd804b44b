"""The records of experiments.json: measurements that the report shows beside a paper's words."""

from dataclasses import dataclass

from verify.results.records import FORMAT

FILE_NAME = "experiments.json"


@dataclass(frozen=True)
class Series:
    """A curve, with the band from `low` to `high` if they are given; or else separate points."""

    name: str
    across: tuple[float, ...]
    up: tuple[float, ...]
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    scattered: bool = False


@dataclass(frozen=True)
class Panel:
    title: str
    across: str
    up: str
    series: tuple[Series, ...]
    logarithmic_across: bool = False
    logarithmic_up: bool = False


@dataclass(frozen=True)
class Experiment:
    paper: str
    title: str
    setting: str
    paper_says: str
    # The first row holds the headings.
    table: tuple[tuple[str, ...], ...]
    panels: tuple[Panel, ...] = ()


@dataclass(frozen=True)
class Experiments:
    seed: int
    experiments: tuple[Experiment, ...]
    format: int = FORMAT
