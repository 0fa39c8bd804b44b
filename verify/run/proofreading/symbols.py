"""One declaration for each symbol of a paper, by how most of its links read it."""

import keyword
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from verify.language.inference import customs
from verify.language.inference.evidence import source_of, symbols_in
from verify.language.inference.guess import Guess, Use
from verify.language.reading.typed.declarations import HOLE, key_of, printed_key
from verify.language.reading.typed.tokens import scan
from verify.run.proofreading.links import PaperLink

_SLOT = re.compile(rf"_{HOLE}|\^{HOLE}|\^\{{\({HOLE}\)\}}")
_RAISED_INDEX = re.compile(r"\^\{?[^*+(-]")
_NUMBERED = re.compile(r"([_^])[0-9]+")
_SPELLED = {"*": "_star", "'": "_prime", "+": "_plus", "-": "_minus", "\u0302": "_hat"}
_SPELLED |= {"\u0303": "_tilde", "\u0304": "_bar", "∇": "grad"}
_PLAIN = ("reals", "vectors", "matrix")
# A statement's own displays count for more than those of proofs.
_WEIGHT_OF_EVIDENCE = 4


class Kind(NamedTuple):
    """As in vectors("x", d): the call, and how many sizes follow the name."""

    call: str
    sizes: int = 0


class Declared(NamedTuple):
    identifier: str
    name: str
    kind: Kind
    # How the paper writes it, where that must be said in names=.
    written: tuple[str, ...] = ()


def declarations_for(links: Iterable[PaperLink], taken: Container[str]) -> list[Declared]:
    """The first is the dimension. `taken` has the identifiers that must stay as they are."""
    votes: dict[str, Counter[Kind]] = defaultdict(Counter)
    lengths, meeting = Counter[str](), set[str]()
    for link in links:
        if not isinstance(link.reading, str):
            guess = link.reading[1]
            is_stated = link.formula.statement is not None and not link.formula.in_proof
            own = dict(_kinds(link, guess))
            for family, kind in own.items():
                # A counter passes for a real number wherever it counts nothing.
                weight = _WEIGHT_OF_EVIDENCE ** (is_stated + (kind.call == "index"))
                votes[family][kind] += weight
            meeting |= {_SLOT.sub("", f) for f in own if HOLE in f and is_stated} & own.keys()
            lengths.update(hint.length for hint in guess.hints.values() if hint.length.isalpha())
    size = lengths.most_common(1)[0][0] if lengths else "d" if "d" not in votes else "dim"
    kinds = {size: Kind("dimensions")}
    for family, seen in votes.items():
        is_a_term = _NUMBERED.search(family) and _NUMBERED.sub(rf"\1{HOLE}", family) in votes
        is_one_name = key_of(family) == family and not re.search(r"[,\s]", family)
        if family != size and is_one_name and not is_a_term:
            kinds[family] = seen.most_common(1)[0][0]
    found: dict[str, Declared] = {}
    for (name, kind), written in _named(kinds, meeting).items():
        identifier = _identifier(name)
        identifier += "_terms" * (identifier in found and "sequence" in kind.call)
        while identifier in found or identifier in taken or keyword.iskeyword(identifier):
            identifier += "_"
        found[identifier] = Declared(identifier, name, kind, tuple(written))
    return list(found.values())


def _named(kinds: dict[str, Kind], meeting: set[str]) -> dict[tuple[str, Kind], list[str]]:
    """Where x meets xₜ the sequence keeps the letter, and where f meets fᵢ the function does."""
    found: dict[tuple[str, Kind], list[str]] = {}
    for family, kind in kinds.items():
        plain = _SLOT.sub("", family)
        keeps_its_letter = kinds.get(plain, kind).call in {"dimensions", "function", "index"}
        name = plain
        if plain in meeting and plain in kinds and keeps_its_letter == (family != plain):
            name += "_term" if keeps_its_letter else "_any"
        has_kin = sum(_SLOT.sub("", other) == plain for other in kinds) > 1
        is_evident = printed_key(name) == plain and not has_kin
        is_evident &= family in {plain, f"{plain}_{HOLE}"}
        found.setdefault((name, kind), []).extend([] if is_evident else [family])
    return found


def _kinds(link: PaperLink, guess: Guess) -> Iterator[tuple[str, Kind]]:
    """Each symbol of the link that can be declared."""
    counters, stepping = set(guess.integers), set()
    for side in (link.written.left, link.written.right):
        tokens = scan(source_of(side))
        for start, _, below, above in symbols_in(tokens):
            scripts = (*below, *(script for script in above if not customs.is_operation(script)))
            pieces = (piece for s in scripts if customs.is_index(s) for piece in s.pieces)
            if letters := {piece for piece in pieces if piece[0].isalpha()}:
                counters |= letters
                stepping.add(tokens[start].text)
    yield from ((name, Kind("index")) for name in sorted(counters))
    for name, use in guess.uses.items():
        if use.role == "unknown" or name in counters:
            continue
        pattern = use.family.removesuffix("()")
        if HOLE not in pattern and _RAISED_INDEX.search(name) and not _RAISED_INDEX.search(pattern):
            pattern += f"^{HOLE}"
        is_sequence = HOLE in pattern and (use.stem in stepping or f"^{HOLE}" in pattern)
        if not is_sequence or HOLE not in _SLOT.sub("", pattern, count=1):
            yield pattern if is_sequence else name, _kind(name, use, guess, is_sequence)


def _kind(name: str, use: Use, guess: Guess, is_sequence: bool) -> Kind:
    rank = guess.ranks.get(use.family, 0)
    if use.role == "function":
        call = "function_sequence" if is_sequence else "operator" if rank else "function"
        return Kind(call, int(use.family.removesuffix("()") in guess.on_vectors))
    if name in guess.inside and name not in guess.outside:
        return Kind("random_sequence" if is_sequence else "random_variable", rank)
    return Kind("sequence" if is_sequence else _PLAIN[rank], rank)


def _identifier(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("^", ""))
    spelled = "".join(_SPELLED.get(c, c if c.isalnum() or c == "_" else "") for c in letters)
    identifier = unicodedata.normalize("NFKC", re.sub("__+", "_", spelled))
    return identifier if identifier.isidentifier() and identifier[0] != "_" else f"v{identifier}"
