"""The files of a paper, in a folder or an archive. Nothing outside them is ever opened."""

import gzip
import io
import os
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

from verify.language.errors import StatementError
from verify.language.manuscript.limits import (
    MOST_ENTRIES,
    MOST_READS,
    MOST_TEXT_BYTES,
    MOST_UNPACKED_BYTES,
    TooLargeError,
    UnreadableError,
)

_USUAL_MAIN_FILES = ("main.tex", "ms.tex", "paper.tex")
_NOT_TEXT = (".pdf", ".png", ".jpg", ".jpeg", ".gif", ".eps", ".ps", ".svg", ".bib", ".csv")
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[[^\]]{0,2000}\]\s*)?\{([^}]{0,200})\}")
_COMMENT = re.compile(r"(?<!\\)%.*")
_DAMAGE = (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, RuntimeError)


class Folder:
    """Names are relative to `root`, with forward slashes."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[Path, None] = {}
        self._bytes = self._reads = 0

    def read(self, name: str) -> str | None:
        """None if there is no such file."""
        if (data := self._content(name)) is None:
            return None
        self._bytes, self._reads = self._bytes + len(data), self._reads + 1
        if self._bytes > MOST_TEXT_BYTES or self._reads > MOST_READS:
            raise TooLargeError(
                f"{self.root / name} takes the source past the limit of "
                f"{MOST_TEXT_BYTES // 10**6} MB of text in {MOST_READS} files."
            )
        if b"\0" in data:
            raise UnreadableError(f"{name} is not text in UTF-8")
        self._note(name)
        return _decoded(data)

    def main_file(self) -> tuple[str, list[str]]:
        """With the other documents that were passed over for its usual name."""
        names = sorted(name for name in self._names() if name.lower().endswith((".tex", ".ltx")))
        ranks = {name: self._rank(name) for name in names}
        if not names:
            raise StatementError(f"{self.root} holds no .tex file.")
        least = min(ranks.values())
        best = [name for name in names if ranks[name] == least]
        usual = [name for name in best if posixpath.basename(name) in _USUAL_MAIN_FILES]
        if len(best) > 1 and len(usual) != 1:
            listed = ", ".join(best[:8]) + (", …" if len(best) > 8 else "")
            first = "Name" if self.root.is_dir() else "Unpack it, and name"
            raise StatementError(f"the main file of {self.root} may be {listed}. {first} one.")
        main = (usual or best)[0]
        return main, [name for name in best if name != main]

    def _rank(self, name: str) -> tuple[int, int]:
        """Documents come first, then slides and figures, then parts; each from the top down."""
        try:
            text = _COMMENT.sub("", _decoded((self._content(name) or b"")[:300_000]))
        except UnreadableError:
            text = ""
        declared, has_body = _CLASS.search(text), "\\begin{document}" in text
        if declared and re.search("standalone|subfiles|beamer|poster|letter", declared[1]):
            return 2, name.count("/")
        return (0 if has_body else 1 if declared else 3), name.count("/")

    def _names(self) -> list[str]:
        def walked() -> Iterator[str]:
            for folder, inner, names in os.walk(self.root):
                inner[:] = [name for name in inner if not name.startswith(".")]
                for name in [*inner, *names]:
                    yield Path(folder, name).relative_to(self.root).as_posix()

        names = list(islice(walked(), MOST_ENTRIES + 1))
        if len(names) > MOST_ENTRIES:
            raise TooLargeError(f"{self.root} has over {MOST_ENTRIES} files. Name the main one.")
        return [name for name in names if not posixpath.basename(name).startswith(".")]

    def _content(self, name: str) -> bytes | None:
        try:
            path = (self.root / name).resolve()
            if not path.is_relative_to(self.root):
                raise UnreadableError(f"{name} is outside the paper's folder, so it is not read")
            if path.exists() and not path.is_file():
                return None
            # A missing file is opened too, which is how --watch learns to wait for it.
            with path.open("rb") as file:
                return file.read(MOST_TEXT_BYTES + 1)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (OSError, RuntimeError, ValueError) as error:
            raise UnreadableError(f"{name} cannot be read: {error}") from None

    def _note(self, name: str) -> None:
        self.files[self.root / name] = None


class Archive(Folder):
    """Held in memory, and never unpacked to disk. Its links are left out."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._members: dict[str, bytes] = {}
        unpacked = 0
        try:
            for count, (name, size, file) in enumerate(_members(path)):
                unpacked += size
                if unpacked > MOST_UNPACKED_BYTES or count >= MOST_ENTRIES:
                    raise TooLargeError(
                        f"{path} unpacks to over {MOST_UNPACKED_BYTES // 10**6} MB or "
                        f"{MOST_ENTRIES} files. Unpack it, and name the main file."
                    )
                name = posixpath.normpath(name)
                if file and not _is_outside(name) and not name.lower().endswith(_NOT_TEXT):
                    self._members[name] = file.read(MOST_TEXT_BYTES + 1)
        except _DAMAGE as error:
            raise StatementError(f"{path} is not an archive that can be read: {error}.") from None

    def _names(self) -> list[str]:
        return [name for name in self._members if not posixpath.basename(name).startswith(".")]

    def _content(self, name: str) -> bytes | None:
        if _is_outside(name):
            raise UnreadableError(f"{name} is outside the paper's folder, so it is not read")
        return self._members.get(name)

    def _note(self, name: str) -> None:
        self.files[self.root] = None


def is_archive(path: Path) -> bool:
    """By content too, since a download from arXiv may have no suffix."""
    with path.open("rb") as file:
        start = file.read(262)
    is_packed = start.startswith((b"\x1f\x8b", b"PK\x03\x04")) or start.endswith(b"ustar")
    return is_packed or path.suffix.lower() in {".gz", ".tgz", ".tar", ".zip"}


def _members(path: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    with path.open("rb") as file:
        start = file.read(2)
    if start == b"PK":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                with zipped.open(entry) as member:
                    yield entry.filename, entry.file_size, None if entry.is_dir() else member
        return
    is_compressed = start == b"\x1f\x8b"
    with gzip.open(path) if is_compressed else path.open("rb") as stream:
        data = stream.read(MOST_UNPACKED_BYTES + 1)
    if len(data) > MOST_UNPACKED_BYTES or (is_compressed and b"\0" not in data[:512]):
        # arXiv serves a paper of one file compressed, with no tar around it.
        yield f"{path.stem.removesuffix('.tex')}.tex", len(data), io.BytesIO(data)
        return
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
        for item in tar:
            yield item.name, item.size, tar.extractfile(item) if item.isfile() else None


def _is_outside(name: str) -> bool:
    return name.partition("/")[0] in {"", ".."}


def _decoded(data: bytes) -> str:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", errors="replace").read()
