"""A run's progress on standard error: a bar in a terminal, and now and then a line in a log."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from verify.run.campaign import Campaign
from verify.run.summary import printable

FIRST_LINE_SECONDS, LINE_SECONDS = 5.0, 20.0
_MOST_NAMED = 4


@contextmanager
def progress(campaign: Campaign, total: int) -> Iterator[Callable[[float], None]]:
    """Gives a function to be told how many claims are done."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task, start, ended = (
        bar.add_task("Checking claims", total=total),
        time.monotonic(),
        threading.Event(),
    )

    def write_lines() -> None:
        """By the clock, since one task can take minutes."""
        for seconds in chain([FIRST_LINE_SECONDS], repeat(LINE_SECONDS)):
            if ended.wait(seconds):
                return
            line = f"verify: {len(campaign.results)} of {total} claims checked"
            line += f" in {time.monotonic() - start:.0f} s"
            if running := campaign.running():
                line += f"; working on {', '.join(running[:_MOST_NAMED])}"
            errors.out(printable(line), highlight=False)

    writer = threading.Thread(target=write_lines, daemon=True)
    if not errors.is_terminal:
        writer.start()
    try:
        with bar:
            yield lambda done: bar.update(task, completed=done)
    finally:
        ended.set()
