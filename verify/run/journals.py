"""Files of answers, each named after all that its answers depend on, so a stale one is never read.

Every line carries a checksum of itself and of its file's name. A line that was torn, edited or
copied from another file counts as absent, and so does a file that cannot be read or written.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from verify.language.syntax.node import Node
from verify.language.syntax.storage import TableReader, TableWriter
from verify.results.files import write_atomically
from verify.run.versions import build

Line = TypeVar("Line")

# Files for each claim and topic, so that undoing an edit costs nothing.
VERSIONS_KEPT = 4
# Files of claims that the results do not hold, which may be back at the next save.
STRAYS_KEPT = 256


@lru_cache(maxsize=1 << 12)
def _table(node: Node) -> list[Any]:
    table = TableWriter()
    table.add(node)
    return table.rows


def _tree(_: type, rows: list[Any]) -> Node:
    return TableReader(rows).node(len(rows) - 1)


_encode = msgspec.json.Encoder(enc_hook=_table).encode


@cache
def _decoder(kind: Any) -> Any:
    return msgspec.json.Decoder(kind, dec_hook=_tree)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _owner(id: str) -> str:
    return _digest(id.encode())[:16]


class Journal(Generic[Line]):
    """The answers to one question on a topic about a claim. With no folder, it holds nothing."""

    def __init__(
        self, folder: Path | None, id: str, topic: str, question: object, kind: type[Line]
    ) -> None:
        self._kind: Any = kind
        self._path = folder and folder / (
            f"{_owner(id)}-{topic}-{_digest(_encode((build(), id, question)))}.jsonl"
        )

    def read(self) -> list[Line]:
        """In the order of writing."""
        found = []
        if self._path:
            with suppress(OSError):
                for line in self._path.read_bytes().splitlines():
                    if line == self._sealed(content := line.partition(b" ")[2]):
                        with suppress(ValueError, RecursionError):
                            found.append(_decoder(self._kind).decode(content))
                # Pruning goes by the time of last use.
                os.utime(self._path)
        return found

    def write(self, answers: Iterable[Line]) -> None:
        """Replace all that it holds."""
        if self._path:
            with suppress(OSError):
                write_atomically(self._path, b"".join(map(self._line, answers)))

    def append(self, answer: Line) -> None:
        if self._path:
            with suppress(OSError), self._path.open("ab", buffering=0) as file:
                file.write(self._line(answer))

    def _line(self, answer: Line) -> bytes:
        # The newline comes first, so that a line torn by a crash spoils no other.
        return b"\n" + self._sealed(_encode(answer))

    def _sealed(self, content: bytes) -> bytes:
        name = self._path.name if self._path else ""
        return b"%s %s" % (_digest(name.encode() + content).encode(), content)


def prune(folder: Path, ids: Collection[str]) -> None:
    """Delete all but the files used last: a few for each of these claims, and some for others."""
    owners, used = set(map(_owner, ids)), {}
    for path in [*folder.glob("*.jsonl"), *folder.glob(".*.tmp")]:
        with suppress(OSError):
            used[path] = path.stat().st_mtime_ns
    versions: Counter[str] = Counter()
    strays = 0
    for path in sorted(used, key=used.__getitem__, reverse=True):
        slot = path.name.rpartition("-")[0] or path.name
        is_stray = slot.partition("-")[0] not in owners
        versions[slot] += 1
        strays += is_stray
        if versions[slot] > VERSIONS_KEPT or (is_stray and strays > STRAYS_KEPT):
            with suppress(OSError):
                path.unlink()
