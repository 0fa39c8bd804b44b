"""Output whose reader may leave early, as `head` does, without changing what a command does."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO, cast


def write_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


class _Tolerant:
    """A stream that discards what is written once its pipe has closed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with self._discarding_if_closed():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._discarding_if_closed():
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextmanager
    def _discarding_if_closed(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            # What is still buffered needs somewhere to go, or Python complains as it exits.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def surviving_a_closed_pipe() -> Iterator[None]:
    """The command still finishes its work, and its exit status is still that of the verdicts."""
    if not isinstance(sys.stdout, io.TextIOWrapper):
        yield
        return
    stream = _Tolerant(sys.stdout)
    try:
        with redirect_stdout(cast(TextIO, stream)):
            yield
    finally:
        stream.flush()
