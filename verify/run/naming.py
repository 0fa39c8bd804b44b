"""The names under which a file's claims are checked, whether or not its author gave them one."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from typing import TypeAlias

from verify.language.authoring.journal import Used
from verify.language.claims import Chain, Claim, NotChecked
from verify.results.files import to_json
from verify.run.loading import Binding, Loaded

Stated: TypeAlias = Claim | Chain | NotChecked

_DIGITS = 8
_KEPT = (Claim, Chain, NotChecked, list, tuple, dict)


def named(loaded: Loaded) -> Iterator[list[Binding]]:
    """Groups of values with their names. A value that is in several keeps its first name."""
    variables = vars(loaded.module)
    lines = {(name, id(value)): line for name, value, line in loaded.bindings}
    final = [Binding(name, v, lines.get((name, id(v)), 0)) for name, v in variables.items()]
    level = [binding for binding in final if not binding.name.startswith("__")]
    seen: set[int] = set()
    level = _members(level, seen)
    yield sorted(final, key=lambda binding: binding.line) + level
    # A claim whose name another line takes keeps that name, so that the clash is reported.
    last_lines = {binding.name: binding.line for binding in final}
    yield [b for b in loaded.bindings if last_lines.get(b.name, b.line) != b.line]
    while level := _members(level, seen):
        yield level


def _members(containers: list[Binding], seen: set[int]) -> list[Binding]:
    """The items of lists, tuples and dicts, named by their position or key."""
    found = []
    for name, value, line in containers:
        if isinstance(value, list | tuple | dict) and id(value) not in seen:
            seen.add(id(value))
            items = value.items() if isinstance(value, Mapping) else enumerate(value)
            found += [Binding(f"{name}.{k}", v, line) for k, v in items if isinstance(v, _KEPT)]
    return found


def unnamed(loaded: Loaded, known: Container[object]) -> list[Binding]:
    """What the file made and no name reaches. Its name comes from what it says, not from where."""
    made = {value: line for value, line in loaded.journal if isinstance(value, Stated)}
    used = {item for entry, _ in loaded.journal if isinstance(entry, Used) for item in entry.items}
    used |= {part for value in made for _, part in parts(value)}
    counts: Counter[str] = Counter()
    found = []
    for value, line in made.items():
        if value not in used and value not in known:
            digest = hashlib.sha256(to_json(_content(value)).encode()).hexdigest()
            name = f"{loaded.path.stem}.unnamed_{digest[:_DIGITS]}"
            counts[name] += 1
            found.append(Binding(f"{name}_{counts[name]}".removesuffix("_1"), value, line))
    return found


def _content(value: Stated) -> object:
    if isinstance(value, Chain):
        return list(map(_content, value.links))
    return value.statement.to_json() if isinstance(value, Claim) else value.title


def parts(value: Stated) -> Iterator[tuple[str, Claim]]:
    """The claims that a value holds, with what each adds to its name."""
    if isinstance(value, Chain):
        yield from ((f"link_{place}", link) for place, link in enumerate(value.links, start=1))
    elif isinstance(value, Claim):
        yield from ((f"cited_{place}", cited) for place, cited in enumerate(value.cites, start=1))
        yield from ((f"rests_on_{k}", cited) for k, cited in enumerate(value.rests_on, start=1))
        if value.repair:
            yield "repair", value.repair
