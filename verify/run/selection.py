"""Which claims a run is about: those in its paths whose ids match its `-k` expression."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verify.results.files import InputError

_STARTS, _ENDS = r"(?<![^\s()])", r"(?![^\s()])"
_PART = rf"(?!(?:and|or|not){_ENDS})[^\s()]+"


def holds_claims(path: Path) -> bool:
    """Whether a file is one to import. Hidden files are editors' backups and the like."""
    return path.suffix == ".py" and path.name != "conftest.py" and not path.name.startswith(".")


def located(file: str) -> Path:
    """Where a stored path leads. The run that stored it may have started in a folder above."""
    places = [folder / file for folder in (Path.cwd(), *Path.cwd().parents)]
    return next(filter(os.path.exists, places), places[0]).resolve()


@dataclass(frozen=True)
class Selection:
    paths: tuple[Path, ...]
    keyword: str = ""
    # The ids that there are, by which a whole id in `keyword` is told from a part of one.
    ids: frozenset[str] = frozenset()

    def files(self) -> list[Path]:
        found = [file.resolve() for path in self.paths for file in _files_at(path)]
        return list(dict.fromkeys(found))

    def folders(self) -> list[Path]:
        """Those in which a new file would be selected."""
        return [folder.resolve() for path in self.paths for folder in _folders_at(path)]

    def matches(self, id: str) -> bool:
        """Words are whole ids, or else parts of ids in any case, joined by `and`, `or`, `not`."""
        if not self.keyword.strip():
            return True
        truths = self._word.sub(lambda word: str(self._names(word[0], id)), self.keyword)
        try:
            return _evaluate(ast.parse(" ".join(truths.split()), mode="eval").body)
        except (SyntaxError, RecursionError) as error:
            raise InputError(
                f"-k {self.keyword!r} is malformed. Join parts of ids with and, or, not."
            ) from error

    @cached_property
    def _wholes(self) -> list[str]:
        """The ids that the keyword may spell, with those of chains and lists. Longest first."""
        groups = {id.rpartition(".")[0] for id in self.ids if id.count(".") > 1}
        spelled = (id for id in self.ids | groups if id.lower() in self.keyword.lower())
        return sorted(spelled, key=len, reverse=True)

    @cached_property
    def _word(self) -> re.Pattern[str]:
        """An id is one word, though its folder or its key may hold spaces or brackets."""
        words = [*(f"(?i:{re.escape(id)})" for id in self._wholes), _PART]
        return re.compile(f"{_STARTS}(?:{'|'.join(words)}){_ENDS}")

    def _names(self, word: str, id: str) -> bool:
        alike = [whole for whole in self._wholes if whole.lower() == word.lower()]
        if not alike:
            return word.lower() in id.lower()
        return any(
            id == whole if whole in self.ids else id.startswith(f"{whole}.")
            for whole in ([word] if word in alike else alike)
        )

    def covers(self, id: str, file: str) -> bool:
        """Whether a claim once stated in `file` would be selected if it were still there.

        Names are compared too, as `file` may be relative to another folder or another checkout.
        """
        stated = Path(file)
        return self.matches(id) and any(
            not file
            or located(file).is_relative_to(path)
            or path.name in stated.parts[:-1]
            or path.parts[-2:] == stated.parts[-2:]
            for path in map(Path.resolve, self.paths)
        )


def _evaluate(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=bool(value)):
            return value
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return not _evaluate(operand)
        case ast.BoolOp(op=operator, values=operands):
            values = [_evaluate(operand) for operand in operands]
            return all(values) if isinstance(operator, ast.And) else any(values)
    raise SyntaxError("not a Boolean expression")


def _is_searched(child: Path) -> bool:
    is_environment = (child / "pyvenv.cfg").exists()
    return child.is_dir() and not child.name.startswith(".") and not is_environment


def _folders_at(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        for child in filter(_is_searched, path.iterdir()):
            yield from _folders_at(child)


def _files_at(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist. `verify init` starts a folder of claims.")
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if _is_searched(child):
                yield from _files_at(child)
            elif child.is_file() and holds_claims(child):
                yield child
    elif path.suffix == ".py":
        yield path
    else:
        raise InputError(f"{path} is not a Python file or a folder.")
