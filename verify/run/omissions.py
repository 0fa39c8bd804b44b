"""What a claim file writes down and never has checked."""

import ast
import re
from collections.abc import Collection, Container, Iterator
from pathlib import Path
from types import ModuleType

from verify.language.authoring.assertions import chain, claim, erratum
from verify.language.authoring.journal import REACHED, Used
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, walk
from verify.run.loading import Loaded

_STATING = (claim, erratum, chain)
_NOT_REACHED = (
    "importing the file never reaches this claim, so it is not checked. State it at the top "
    "level, call its function there, or make its generator a list."
)
_LONGEST_TEXT = 80


def omissions(
    files: Collection[Loaded], asked_for: Container[Path]
) -> Iterator[tuple[Path, int, str]]:
    """Each with its file and line. A file is left alone if not all of its users were loaded."""
    entries = (entry for file in files for entry, _ in file.journal if isinstance(entry, Used))
    used = set(walk(*(item for entry in entries for item in entry.items if isinstance(item, Node))))
    paths = {file.path for file in files}
    for file in files:
        if file.path in asked_for:
            found = [*_unused_propositions(file, used), *_never_run(file)]
            if found and not _has_other_importers(file.path, paths):
                yield from ((file.path, line, message) for line, message in sorted(found))


def _unused_propositions(file: Loaded, used: Container[Node]) -> Iterator[tuple[int, str]]:
    unused = {
        node: line
        for node, line in file.journal
        # One about a function's parameter is rebuilt before any claim sees it.
        if isinstance(node, Node) and node not in used and not _is_traced(node) and node is not TRUE
    }
    inside = set(walk(*(arg for node in unused for arg in node.args)))
    for line, node in {line: node for node, line in unused.items() if node not in inside}.items():
        text = str(node)
        text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
        yield (
            line,
            f"no claim uses {text}. Put it in claim(...) to check it, or in a claim's given=.",
        )


def _is_traced(node: Node) -> bool:
    return any("\0" in variable.name for variable in node.free)


def _never_run(file: Loaded) -> Iterator[tuple[int, str]]:
    """A function that calls `check` is a test, and a file with no claim is a library of them."""
    reached = {line for entry, line in file.journal if entry is REACHED}
    waiting: list[ast.AST] = [ast.parse(file.source)]
    for node in waiting:
        if isinstance(node, ast.FunctionDef | ast.If):
            is_test = re.search(r"\bcheck\(", ast.unparse(node))
            has_parameters = isinstance(node, ast.FunctionDef) and ast.unparse(node.args)
            if is_test or (has_parameters and not reached):
                continue
        if isinstance(node, ast.Call) and any(_callee(node, file) is one for one in _STATING):
            if reached.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1)):
                yield node.lineno, _NOT_REACHED
        else:
            waiting += ast.iter_child_nodes(node)


def _callee(call: ast.Call, file: Loaded) -> object:
    """What a call's name stands for, as `chain` may be that of itertools."""
    value: object = file.module
    for name in ast.unparse(call.func).split("."):
        value = getattr(value, name, None) if isinstance(value, ModuleType) else None
    return value


def _has_other_importers(path: Path, loaded: Container[Path]) -> bool:
    importing = re.compile(rb"\b(from|import)\b.*\b" + re.escape(bytes(Path(path.stem))) + rb"\b")
    others = (file for file in path.parent.glob("*.py") if file.is_file() and file not in loaded)
    return any(importing.search(file.read_bytes()) for file in others)
