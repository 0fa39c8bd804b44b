"""Which files a run depends on, and which of them have been saved since it read them.

The system's events only say when to look. What has changed is decided by comparing stamps, so it
does not matter how an editor saves, or whether an event came while nobody was listening.
"""

import importlib.util
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from verify.results.files import InputError
from verify.run.selection import Selection

# None for what does not exist.
Stamp: TypeAlias = tuple[object, ...] | None

_TICK_MILLISECONDS = 100
_WRITING = os.O_WRONLY | os.O_RDWR
_NOT_THE_AUTHORS = (
    *(Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib", "platlib")),
    Path(__file__).resolve().parents[1],
    *map(Path, ("/dev", "/proc", "/sys")),
)


class Use(NamedTuple):
    """A file that a run is about to read, as it then is, or to write."""

    path: Path
    stamp: Stamp
    writes: bool = False


def stamp(path: Path) -> Stamp:
    """Of a folder, the modules that it holds."""
    try:
        if path.is_dir():
            return tuple(sorted(module.name for module in path.glob("[!.]*.py")))
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@contextmanager
def uses_told_to(tell: Callable[[Use], object]) -> Iterator[None]:
    """Tell of each file that this thread opens: modules, however they are found, and data too.

    Python cannot remove the hook, so this is for a process that makes one run.
    """
    threads = {threading.get_ident()}

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename", "os.remove") or threading.get_ident() not in threads:
            return
        name = arguments[event == "os.rename"]
        if isinstance(name, int):
            return
        name, writes = os.fsdecode(name), event != "open" or bool(arguments[2] & _WRITING)
        with suppress(ValueError, OSError, RuntimeError):
            is_compiled = name.endswith(".pyc") and not writes
            path = Path(importlib.util.source_from_cache(name) if is_compiled else name).resolve()
            if not any(map(path.is_relative_to, _NOT_THE_AUTHORS)):
                tell(Use(path, stamp(path), writes))

    sys.addaudithook(hook)
    try:
        yield
    finally:
        threads.clear()


class Inputs:
    """The files of a selection as they are now, and those that its run goes on to read."""

    def __init__(self, selection: Selection, outputs: Iterable[Path]) -> None:
        self._selection = selection
        self._stamps = {file: stamp(file) for file in self._selected()}
        # What a run writes itself must not start another.
        self._written = {path.resolve() for path in outputs}

    def add(self, use: Use) -> None:
        if use.writes:
            self._written.add(use.path)
        else:
            self._stamps.setdefault(use.path, use.stamp)

    def is_written(self, path: Path) -> bool:
        return path in self._written

    def changes(self) -> dict[Path, str]:
        """Each file that differs, with how."""
        found = {}
        for path in sorted({*self._stamps, *self._selected()} - self._written):
            before, now = self._stamps.get(path), stamp(path)
            if before != now:
                found[path] = "New" if before is None else "Deleted" if now is None else "Saved"
        return found

    def wakings(self) -> Iterator[bool]:
        """Ten times a second, whether there is reason to look for changes."""
        from watchfiles import watch

        while True:
            folders, known = self._folders(), len(self._stamps)
            events = watch(
                *folders,
                watch_filter=None,
                recursive=False,
                debounce=4 * _TICK_MILLISECONDS,
                rust_timeout=_TICK_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            # A folder may go before the watch on it begins.
            with suppress(FileNotFoundError):
                for tick, happened in enumerate(events):
                    is_due = tick == 0 or bool(happened) or known != len(self._stamps)
                    known = len(self._stamps)
                    yield is_due
                    if is_due and self._folders() != folders:
                        break

    def _selected(self) -> Iterator[Path]:
        for path in self._selection.paths:
            # It may be missing for a moment, or for good. The run will say so.
            with suppress(InputError, OSError):
                yield from replace(self._selection, paths=(path,)).files()

    def _folders(self) -> dict[Path, int]:
        """With their inodes, as a folder that is made anew needs a new watch."""
        paths = [*self._stamps, *(path.resolve() for path in self._selection.paths)]
        folders = {next(filter(os.path.isdir, [path, *path.parents])) for path in paths}
        found = {}
        with suppress(OSError):
            folders.update(self._selection.folders())
        for folder in folders:
            with suppress(OSError):
                found[folder] = folder.stat().st_ino
        return found
