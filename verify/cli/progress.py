"""A run's progress on standard error: a bar in a terminal, and now and then a line in a log."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, repeat

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from verify.run.summary import printable

FIRST_LINE_SECONDS, LINE_SECONDS = 5.0, 20.0
_MOST_NAMED = 4


@contextmanager
def progress(
    things: str, total: int, running: Callable[[], Sequence[str]] = tuple
) -> Iterator[Callable[[float], None]]:
    """Gives a function to be told how many of the things are done."""
    errors = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    task, start, ended = (
        bar.add_task(f"Checking {things}", total=total),
        time.monotonic(),
        threading.Event(),
    )

    def write_lines() -> None:
        """By the clock, since one task can take minutes."""
        for seconds in chain([FIRST_LINE_SECONDS], repeat(LINE_SECONDS)):
            if ended.wait(seconds):
                return
            line = f"verify: {int(bar.tasks[0].completed)} of {total} {things} checked"
            line += f" in {time.monotonic() - start:.0f} s"
            if names := running():
                line += f"; working on {', '.join(names[:_MOST_NAMED])}"
            errors.out(printable(line), highlight=False)

    writer = threading.Thread(target=write_lines, daemon=True)
    if not errors.is_terminal:
        writer.start()
    try:
        with bar:
            yield lambda done: bar.update(task, completed=done)
    finally:
        ended.set()
