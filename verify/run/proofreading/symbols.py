"""One declaration for each symbol of a paper, by how most of its links read it."""

import keyword
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from verify.language.inference import customs
from verify.language.inference.evidence import source_of, symbols_in
from verify.language.inference.guess import Guess
from verify.language.reading.typed.declarations import HOLE, key_of, printed_key
from verify.language.reading.typed.tokens import scan
from verify.run.proofreading.links import PaperLink

_SLOT = re.compile(rf"_{HOLE}|\^{HOLE}|\^\{{\({HOLE}\)\}}")
_SPELLED = {"*": "_star", "'": "_prime", "+": "_plus", "-": "_minus", "\u0302": "_hat"}
_SPELLED |= {"\u0303": "_tilde", "\u0304": "_bar", "∇": "grad"}
_PLAIN = ("reals", "vectors", "matrix")


class Declared(NamedTuple):
    identifier: str
    # As in vectors("x", d): the call, the name, and how many sizes follow it.
    call: str
    name: str
    sizes: int
    # How the paper writes it, if that must be said in names=.
    written: str = ""


def declarations_for(links: Iterable[PaperLink], taken: Container[str]) -> list[Declared]:
    """The first is the dimension. `taken` has the identifiers that must stay as they are."""
    votes: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    lengths, together = Counter[str](), set[frozenset[str]]()
    for link in links:
        if not isinstance(link.reading, str):
            guess = link.reading[1]
            kinds = dict(_kinds(link, guess))
            for family, kind in kinds.items():
                votes[family][kind] += 1 + 3 * (
                    link.formula.statement is not None and not link.formula.in_proof
                )
            lengths.update(hint.length for hint in guess.hints.values() if hint.length.isalpha())
            together |= {
                frozenset({family, _SLOT.sub("", family)})
                for family in kinds
                if _SLOT.sub("", family) in kinds
            }
    size = lengths.most_common(1)[0][0] if lengths else "d" if "d" not in votes else "dim"
    votes.pop(size, None)
    rivals = {
        family for pair in together if len(pair) == 2 for family in pair if HOLE not in family
    }
    found = [Declared(size, "dimensions", size, 0)]
    for family, kinds_seen in votes.items():
        (call, sizes), _ = kinds_seen.most_common(1)[0]
        plain = _SLOT.sub("", family)
        name = f"{plain}_any" if family in rivals else plain
        is_evident = printed_key(name) == plain and (family == plain or family == _lowered(plain))
        if is_evident or key_of(family) == family:
            found.append(Declared("", call, name, sizes, "" if is_evident else family))
    identifiers: dict[str, Declared] = {}
    for entry in found:
        identifier = _identifier(entry.name)
        while identifier in identifiers or identifier in taken or keyword.iskeyword(identifier):
            identifier += "_"
        identifiers[identifier] = entry._replace(identifier=identifier)
    return list(identifiers.values())


def _lowered(name: str) -> str:
    return f"{name}_{HOLE}"


def _kinds(link: PaperLink, guess: Guess) -> Iterator[tuple[str, tuple[str, int]]]:
    """Each symbol of the link that can be declared, with the call and the number of sizes."""
    counters, stepping = set(guess.integers), set()
    for side in (link.written.left, link.written.right):
        tokens = scan(source_of(side))
        for start, _, below, above in symbols_in(tokens):
            indices = [
                s
                for s in (*below, *above)
                if customs.is_index(s) and not s.text.isdigit() and not customs.is_operation(s)
            ]
            counters |= {
                piece for script in indices for piece in script.pieces if piece[0].isalpha()
            }
            stepping |= {tokens[start].text} if indices else set()
    yield from ((name, ("index", 0)) for name in sorted(counters))
    for name, (family, stem, role) in guess.uses.items():
        rank, pattern = guess.ranks.get(family, 0), family.removesuffix("()")
        if (
            "^" in name.replace("^*", "")
            and "^" not in pattern.replace("^*", "")
            and HOLE not in pattern
        ):
            pattern += f"^{HOLE}" if re.search(r"\^\{?[^*+-]", name) else ""
        is_sequence = (
            pattern.count(HOLE) == 1
            and bool(_SLOT.search(pattern))
            and (stem in stepping or "^#" in pattern)
        )
        if (
            role == "unknown"
            or name in counters
            or (HOLE in pattern and not is_sequence and stem in stepping)
        ):
            continue
        own = pattern if is_sequence else name
        if role == "function" and not (rank and is_sequence) and "(·)" not in own:
            call = "operator" if rank else "function_sequence" if is_sequence else "function"
            yield own, (call, int(family.removesuffix("()") in guess.on_vectors))
        elif role == "value" and "(value)" not in own:
            is_random = name in guess.inside and name not in guess.outside
            call = (
                ("random_sequence" if is_sequence else "random_variable")
                if is_random
                else "sequence"
                if is_sequence
                else _PLAIN[rank]
            )
            yield own, (call, rank)


def _identifier(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("^", ""))
    spelled = "".join(_SPELLED.get(c, c if c.isalnum() or c == "_" else "") for c in letters)
    identifier = unicodedata.normalize("NFKC", re.sub("__+", "_", spelled))
    return identifier if identifier.isidentifier() and identifier[0] != "_" else f"v{identifier}"
