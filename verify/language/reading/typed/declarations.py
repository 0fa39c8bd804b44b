"""What each name in a formula stands for: an author's declarations, by their declared names."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from verify.language.authoring.expressions import Expression, unwrap
from verify.language.errors import StatementError
from verify.language.reading.source import Source
from verify.language.reading.syntax import parse
from verify.language.reading.typed import letters
from verify.language.reading.typed.scripts import Script, Scripted, name_of, taken_apart
from verify.language.reading.typed.tokens import read_tokens
from verify.language.syntax.node import Node, Shape, make, number, walk
from verify.language.syntax.record import Sort
from verify.language.typesetting import atoms
from verify.language.typesetting.boxes import latex

Meaning: TypeAlias = Node | Callable[..., Any]
# In `names=`, it stands for an index, as in "x_#".
HOLE = "#"
PLAIN_NORM, DUAL_NORM = "‖·‖", "‖·‖_*"
INDEXED = {Sort.SEQUENCE, Sort.FUNCTIONS}
_MOST_SCRIPTS = 6


class Found(NamedTuple):
    meaning: Meaning
    # The scripts that stood for holes, and those that are left.
    holes: tuple[Script, ...]
    below: tuple[Script, ...]
    above: tuple[Script, ...]

    def has_sort(self, *sorts: Sort) -> bool:
        return isinstance(self.meaning, Node) and self.meaning.sort in sorts


class _Everything:
    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and len(word) > 1


@lru_cache(maxsize=1 << 12)
def key_of(written: str) -> str | None:
    """The one text for all spellings of this name, or None if it is no name."""
    spelled = "".join(letters.spelling(written)).replace("^*", "_*")
    if spelled.startswith(PLAIN_NORM):
        return spelled
    with suppress(StatementError):
        source = Source(written, "a name", _Everything(), is_formula=True)
        first, *others = parse(read_tokens(source)).parts
        base, below, above, _ = taken_apart(first)
        if base.kind == "NAME" and not others:
            return name_of(base.text, [s.text for s in below], [s.text for s in above])
    return None


def declared_name(node: Node) -> str | None:
    while node.op in {"realised", "declared"}:
        node = node.args[0]
    if node.op == "state":
        return str(node.args[0].args[1 + node.data].name)
    return node.name if node.op in {"variable", "named", "lambda"} else None


def printed_key(name: str) -> str | None:
    return key_of(latex(atoms.name(name))) if name else None


def _loose(key: str) -> str:
    """Alike for a bold and a plain letter, for two shapes of one, and for a star below or above."""
    return "".join(map(letters.plain, key)).replace("\u20d7", "").replace("_*", "^*")


def _table(entries: Iterable[tuple[str | None, Meaning]]) -> dict[str, list[Meaning]]:
    found: dict[str, dict[Meaning, None]] = {}
    for key, meaning in entries:
        if key:
            found.setdefault(key, {})[meaning] = None
    return {key: list(meanings) for key, meanings in found.items()}


def _in_namespace(namespace: Mapping[str, object]) -> Iterator[tuple[str | None, Meaning]]:
    """What has no declared name, such as a ball or a Python function, goes by its Python name."""
    for identifier, value in namespace.items():
        if isinstance(value, Expression):
            if value.node.sort is not Sort.TRUTH:
                own = declared_name(value.node)
                key = printed_key(own) if own and " " not in own else None
                yield key or printed_key(identifier), value.node
        elif isinstance(value, list | tuple):
            named = (item.node for item in value if isinstance(item, Expression))
            yield from ((printed_key(declared_name(node) or ""), node) for node in named)
        elif getattr(value, "__name__", "") == "<lambda>":
            yield printed_key(identifier), value  # type: ignore[misc]


def given_names(names: Mapping[str, object], expand: Callable[[str], str]) -> dict[str, Meaning]:
    found: dict[str, Meaning] = {}
    for written, value in names.items():
        key = key_of(expand(written.strip("$ "))) if isinstance(written, str) else None
        if key is None:
            raise StatementError(
                f"names= takes names as the paper writes them, such as 'x_#', not {written!r}."
            )
        found[key] = (
            value if callable(value) and not isinstance(value, Expression) else unwrap(value)
        )
    return found


class Declarations:
    """`names` comes first, then each namespace in its order, then the variables inside those."""

    def __init__(
        self,
        namespaces: Sequence[Mapping[str, object]],
        names: Mapping[str, Meaning] | None = None,
        spellings: dict[Meaning, str] | None = None,
    ) -> None:
        tables = [_table(_in_namespace(namespace)) for namespace in namespaces]
        nodes = [m for table in tables for ms in table.values() for m in ms if isinstance(m, Node)]
        random = {n.args[0] for n in walk(*nodes) if n.op in {"realised", "declared"}}
        inner = (
            v for node in nodes for v in node.free if v not in random and v.domain != "outcome"
        )
        self._given = names or {}
        self._meanings: dict[str, list[Meaning]] = {}
        for table in (_table((printed_key(v.name), v) for v in inner), *reversed(tables)):
            self._meanings |= table
        self._alike = _table((_loose(key), m) for key, ms in self._meanings.items() for m in ms)
        self._meanings |= {key: [meaning] for key, meaning in self._given.items()}
        # How each declaration was first spelled, so that two letters never become one.
        self._spellings = {} if spellings is None else spellings
        self.stems = frozenset(
            key.split("_")[0].split("^")[0].rstrip("'") for key in self._meanings
        )

    def nodes(self) -> list[Node]:
        return list({m: None for ms in self._meanings.values() for m in ms if isinstance(m, Node)})

    def given(self, key: str) -> Meaning | None:
        return self._given.get(key)

    def whole(self, key: str) -> Node | None:
        """The variable of just this name."""
        found = self._meanings.get(key) or self._alike.get(_loose(key), [])
        variables = [
            m for m in found if isinstance(m, Node) and m.op == "variable" and m.sort is Sort.VALUE
        ]
        return variables[0] if len(variables) == 1 else None

    def shape_of_terms(self, key: str) -> "Shape | None":
        """If just this name is that of a sequence."""
        found = self._meanings.get(key) or self._alike.get(_loose(key), [])
        shapes = {
            make("at", m, 0).shape for m in found if isinstance(m, Node) and m.sort is Sort.SEQUENCE
        }
        return shapes.pop() if len(shapes) == 1 else None

    def find(self, symbol: Scripted) -> Found | None:
        """The longest declared name that the symbol starts with."""
        if len(symbol.below) + len(symbol.above) > _MOST_SCRIPTS:
            raise symbol.phrase.error(f"A name may have {_MOST_SCRIPTS} scripts.")
        matches = self._matches(symbol)
        key, first = next(matches, ("", None))
        if first is None:
            return None
        for _, other in () if key in self._given else matches:
            if _is_another_term(first, other):
                raise symbol.phrase.error(
                    f"This may be {first.meaning} or a term of {other.meaning}. Rename one of them."
                )
        earlier = self._spellings.setdefault(first.meaning, key) if key not in self._given else key
        if earlier != key and _loose(earlier) == _loose(key):
            raise symbol.phrase.error(
                f"Both {earlier} and {key} would be read as {first.meaning}. Give each in names=."
            )
        return first

    def _matches(self, symbol: Scripted) -> Iterator[tuple[str, Found]]:
        _, below, above, _ = symbol
        counts = product(range(len(below) + 1), range(len(above) + 1))
        for low, high in sorted(counts, key=sum, reverse=True):
            own = (*below[:low], *above[:high])
            if any(script.sign == "!" for script in own):
                continue
            for holes in product(*([False] if s.is_mark else [False, True] for s in own)):
                texts = [_hole(s) if hole else s.text for s, hole in zip(own, holes, strict=True)]
                key = name_of(symbol.stem, texts[:low], texts[low:])
                meanings = self._meanings.get(key) or self._alike.get(_loose(key), [])
                if meanings:
                    filled = tuple(s for s, hole in zip(own, holes, strict=True) if hole)
                    meaning = _chosen(meanings, below[low:], above[high:], symbol)
                    yield key, Found(meaning, filled, below[low:], above[high:])

    def undeclared(self, symbol: Scripted) -> StatementError:
        written = symbol.phrase.typed
        known = [key for key in self._meanings if key[0] == symbol.stem[0]]
        close = difflib.get_close_matches(symbol.stem, known or list(self._meanings), 3, 0.3)
        listed = f" Declared are {', '.join(close)}." if close else ""
        return symbol.phrase.error(
            f"{written} is not declared.{listed} Declare it by that name, or give it in names=."
        )


def _hole(script: Script) -> str:
    return f"({HOLE})" if script.text[0] + script.text[-1] == "()" else HOLE


def _chosen(
    meanings: list[Meaning], below: Sequence[Script], above: Sequence[Script], symbol: Scripted
) -> Meaning:
    """A sequence and a vector may share a name, where the index tells them apart."""
    sequences = [m for m in meanings if isinstance(m, Node) and m.sort in INDEXED]
    others = [m for m in meanings if m not in sequences]
    raised = [script.text for script in above if script.text not in "⊤'"]
    has_no_powers = all(isinstance(m, Node) and len(m.shape) == 1 for m in others)
    if below or (raised and has_no_powers and raised[0] not in {"T", "2"}):
        fitting = sequences or meanings
    else:
        fitting = meanings if raised else others or meanings
    if fitting[1:]:
        raise symbol.phrase.error("Two declarations have this name. Say which it is in names=.")
    return fitting[0]


def _is_another_term(first: Found, other: Found) -> bool:
    """Whether x_0 is declared beside a sequence x that does not start from it."""
    sequence, extra = (
        other.meaning,
        [s for s in (*other.below, *other.above) if s not in (*first.below, *first.above)],
    )
    if not isinstance(sequence, Node) or sequence.sort not in INDEXED or len(extra) != 1:
        return False
    if sequence.op != "state":
        return extra[0].text.isdigit()
    system = sequence.args[0]
    is_start = system.args[len(system.bound) + sequence.data] is first.meaning
    return extra[0].text.isdigit() and not (is_start and number(int(extra[0].text)) is number(0))
