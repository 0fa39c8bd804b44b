"""Executing files of claims, each once, without touching `sys.path`.

Two papers may each have a `setting.py`, so imports between claim files are resolved by path.
"""

import builtins
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from verify.language.authoring.gathering import USED_UP
from verify.language.authoring.journal import JOURNAL, Journal, note_imported
from verify.language.errors import StatementError


class Binding(NamedTuple):
    """One assignment to a module-level name."""

    name: str
    value: object
    line: int


class Loaded(NamedTuple):
    """A file that has run to its end."""

    path: Path
    source: bytes
    module: ModuleType
    bindings: Sequence[Binding]
    journal: Journal


class _OneShot:
    """An iterator bound to a name. A second loop over it is an error, where it would be empty."""

    def __init__(self, name: str, iterator: Iterator[Any]) -> None:
        self._name, self._iterator, self._has_looped = name, iterator, False

    def __iter__(self) -> Iterator[Any]:
        is_empty = True
        for item in self._iterator:
            is_empty, self._has_looped = False, True
            yield item
        if is_empty and self._has_looped:
            raise StatementError(f"{self._name} has been used up. {USED_UP}")

    def __next__(self) -> Any:
        return next(self._iterator)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._iterator, name)


class _Recorder(dict[str, Any]):
    """Stands in for a module's locals: it stays empty, and passes assignments on to the module."""

    def __init__(self, module: ModuleType) -> None:
        self.namespace = vars(module)
        self.bindings: list[Binding] = []

    def __setitem__(self, name: str, value: object) -> None:
        if isinstance(value, Iterator) and type(value).__module__ in {"builtins", "itertools"}:
            value = _OneShot(name, value)
        self.namespace[name] = value
        self.bindings.append(Binding(name, value, sys._getframe(1).f_lineno))

    def __missing__(self, name: str) -> Any:
        return self.namespace[name]

    def __delitem__(self, name: str) -> None:
        del self.namespace[name]


class Loader:
    """Calls `on_loaded` as each file finishes, so a file comes before those that import it."""

    def __init__(self, on_loaded: Callable[[Loaded], None]) -> None:
        self._on_loaded = on_loaded
        self._modules: dict[Path, ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import}

    def load(self, path: Path) -> ModuleType:
        """The module of a file or a folder, given by its resolved path."""
        if path not in self._modules:
            self._modules[path] = ModuleType(f"claims:{path.parent.name}.{path.stem}")
            try:
                self._fill(self._modules[path], path)
            except BaseException:
                del self._modules[path]
                raise
        note_imported(vars(self._modules[path]).get(JOURNAL, []))
        return self._modules[path]

    def _fill(self, module: ModuleType, path: Path) -> None:
        if path.is_dir():
            if (path / "__init__.py").is_file():
                names = vars(self.load(path / "__init__.py"))
                vars(module).update(names)
            return
        recorder = _Recorder(module)
        journal: Journal = []
        vars(module).update({JOURNAL: journal}, __file__=str(path), __builtins__=self._builtins)
        source = path.read_bytes()
        code = compile(source, path, "exec", dont_inherit=True)
        # Dataclasses look their module up. Once it is gone again, its functions pickle by value.
        sys.modules[module.__name__] = module
        try:
            exec(code, vars(module), recorder)
        finally:
            sys.modules.pop(module.__name__, None)
        module.__doc__ = inspect.getdoc(module)
        self._on_loaded(Loaded(path, source, module, recorder.bindings, journal))

    def _import(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        parts = name.split(".") if name else []
        importer = Path(globals["__file__"]) if globals and "__file__" in globals else None
        base = importer and (importer.parents[level - 1] if level else _home(parts, importer))
        if base is None:
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        path, chain = base, [] if parts else [self.load(base)]
        for part in parts:
            if (child := _child(path, part)) is None:
                raise ModuleNotFoundError(f"No module named {name!r} in {base}", name=name)
            path = child
            chain.append(self.load(path))
            if len(chain) > 1:
                setattr(chain[-2], part, chain[-1])
        for wanted in fromlist or ():
            if not hasattr(chain[-1], wanted) and (child := _child(path, wanted)):
                setattr(chain[-1], wanted, self.load(child))
        return chain[-1] if fromlist else chain[0]


def _child(folder: Path, name: str) -> Path | None:
    if (folder / f"{name}.py").is_file():
        return (folder / f"{name}.py").resolve()
    return (folder / name).resolve() if (folder / name).is_dir() else None


def _home(parts: Sequence[str], importer: Path) -> Path | None:
    """The folder that an absolute import starts from, or None if it is for Python to find.

    It may name a sibling, another paper, or a folder above, as in `identities.paper.setting`.
    """
    top, folder = parts[0], importer.parent
    if top == "verify":
        return None
    if _child(folder, top) not in (None, importer):
        return folder
    if top in sys.stdlib_module_names:
        return None
    above = [parent.parent for parent in importer.parents if parent.name == top]
    homes = (home for home in [folder.parent, *above] if _child(home, top) not in (None, importer))
    return next((home for home in homes if _child(home.joinpath(*parts[:-1]), parts[-1])), None)
