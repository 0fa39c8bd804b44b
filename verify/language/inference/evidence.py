"""What the rest of a paper shows of each symbol: how it is introduced, and how it is used."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from verify.language.inference import customs
from verify.language.manuscript import Formula
from verify.language.reading import sets
from verify.language.reading.limits import MOST_CHARACTERS
from verify.language.reading.source import Phrase, Source
from verify.language.reading.typed import letters
from verify.language.reading.typed.scripts import Script, parts_of
from verify.language.reading.typed.tokens import scan
from verify.language.reading.vocabulary import NESTING

# How near another formula is. A paper gives one letter several meanings, so the nearest counts.
SAME_FORMULA, SAME_RESULT, SAME_SECTION, SAME_PAPER = range(4)
_ARITHMETIC = {"SIGN", "TIMES", "NUMBER", "FRACTION", "ROOT"}
_DEEPEST_EXPONENT = 4
_NEXT_STEP = re.compile(r"[a-z][-+]1")


class Hint(NamedTuple):
    """What is known of a family of symbols, such as x_#, where one formula stands."""

    # "function" or "value" for what a bracket after it means; "both" if the paper has both.
    role: str = ""
    # Its number of axes, and the least that may be tried if that does not fit.
    rank: int = 0
    least_rank: int = 0
    # Its stated length, if it is a vector.
    length: str = ""
    is_indexed_above: bool = False
    # It also stands with no script above it, so that one may be a power.
    stands_alone: bool = False


class Words:
    """The runs of italic letters that are taken for one name."""

    def __contains__(self, run: object) -> bool:
        if not isinstance(run, str) or run in letters.OPERATOR_WORDS or not run.isascii():
            return False
        # No product repeats a letter as `nnz` does.
        has_double = bool(re.fullmatch(r"[a-z]*([a-z])\1[a-z]*", run)) and len(run) > 2
        return (
            has_double or run in {"KL", "OPT", "ALG", "TV", "MSE"} or letters.looks_like_a_word(run)
        )


WORDS = Words()


def source_of(text: str) -> Source:
    return Source(text, "the formula", WORDS, is_formula=True, is_lenient=True)


def symbols_in(tokens: Sequence[Phrase]) -> Iterator[tuple[int, int, list[Script], list[Script]]]:
    """Where each name starts and where its scripts end, with those below and those above."""
    for position, token in enumerate(tokens):
        if token.kind == "NAME":
            own = list(takewhile(lambda t: t.kind == "SCRIPT", tokens[position + 1 : position + 6]))
            scripts = [part for script in own for part in parts_of(script)]
            below = [script for script in scripts if script.sign == "_"]
            yield position, position + 1 + len(own), below, [s for s in scripts if s.sign != "_"]


@lru_cache(maxsize=1 << 14)
def _facts(text: str) -> tuple[tuple[str, str, object], ...]:
    """For each symbol of a formula, its family, a topic, and what the formula shows of that."""
    tokens = [token for token in scan(source_of(text)) if token.text not in {"{", "}"}]
    found: dict[tuple[str, str, object], None] = {}
    listed: list[str] = []
    for start, end, below, above in symbols_in(tokens):
        stem, family = tokens[start].text, customs.family_of(tokens[start].text, below, above)
        before, after = tokens[max(start - 1, 0) : start], tokens[end : end + 2]
        said: list[tuple[str, object]] = [("seen", stem), ("role", _role(before, tokens[end:]))]
        powers = [script.text for script in above if not script.is_mark]
        is_point = customs.letter_of(stem) in customs.POINTS or letters.is_bold(stem)
        if "0" in powers or (is_point and any(map(_NEXT_STEP.fullmatch, powers))):
            said.append(("above", True))
        if not any(map(customs.is_index, above)) or any(map(customs.is_numeral, above)):
            said.append(("alone", True))
        found |= dict.fromkeys((family, topic, fact) for topic, fact in said if fact)
        starts_item = not before or before[0].kind in {"JOIN", "ALL", "WORD", "THEN"}
        listed = [*listed, family] if starts_item else []
        if [token.kind for token in after] == ["RELATION", "SET"]:
            found |= dict.fromkeys((name, "sizes", sets.sizes_of(after[1])) for name in listed)
        elif [token.text for token in after] in (["gt", "0"], ["ge", "0"]):
            found |= dict.fromkeys((name, "sizes", ()) for name in listed if after[0].text == "gt")
        if not after or after[0].text != ",":
            listed = []
    for raised in (token.held.text for token in tokens if token.held and token.text == "^"):
        if raised != text and raised.count("^") < _DEEPEST_EXPONENT:
            found |= dict.fromkeys(fact for fact in _facts(raised) if fact[1] == "seen")
    return tuple(found)


def _role(before: Sequence[Phrase], after: Sequence[Phrase]) -> str:
    if (before and before[0].text in {"∇", "∂"}) or (after and after[0].text == ":"):
        return "function"
    if after and after[0].text == "(":
        return "function" if takes_arguments(after) else ""
    kinds = {token.kind for token in (*before, *after[:1])}
    is_bounded = len(after) > 1 and after[0].kind == "RELATION" and after[1].kind == "NUMBER"
    is_factor = "NAME" in kinds and not any(t.text in {"dom", "epi"} for t in before)
    return "value" if kinds & _ARITHMETIC or is_bounded or is_factor else ""


def takes_arguments(bracket: Sequence[Phrase]) -> bool:
    """Whether the bracket holds what nobody would bracket as a factor: a list, or one symbol."""
    tokens = [token for token in bracket if token.text not in {"{", "}"}]
    depth = 0
    for position, token in enumerate(tokens):
        depth += NESTING.get(token.kind, 0) if token.text != "norm" else 0
        if depth == 1 and token.kind in {"JOIN", "RELATION"}:
            return True
        if not depth:
            held = tokens[1:position]
            # The bracket of η(xᵏ)² only keeps two raised scripts apart.
            is_shield = any(t.text == "^" for t in held) and [
                t.text for t in tokens[position + 1 :][:1]
            ] == ["^"]
            return not is_shield and [t.kind for t in held if t.kind != "SCRIPT"] in (
                ["NAME"],
                ["NUMBER"],
                ["TIMES"],
                ["UNKNOWN"],
            )
    return False


class Evidence:
    def __init__(self, formulas: Sequence[Formula]) -> None:
        self._formulas = formulas
        self._sightings: dict[tuple[str, str], list[tuple[int, object]]] = defaultdict(list)
        for position in range(len(formulas)):
            for family, topic, fact in self._facts(position):
                self._sightings[family, topic].append((position, fact))

    def _facts(self, position: int) -> tuple[tuple[str, str, object], ...]:
        text = self._formulas[position].text
        return _facts(text) if len(text) <= MOST_CHARACTERS else ()

    def learn(self, position: int, ranks: Mapping[str, int]) -> None:
        """What a link's own form showed, for the links that come after it."""
        for family, rank in ranks.items():
            self._sightings[family, "rank"].append((position, rank))

    def hints(self, position: int, *sides: str) -> dict[str, Hint]:
        """For the symbols of a link that stands in the formula at this position."""
        seen = {
            (f, stem): None for side in sides for f, topic, stem in _facts(side) if topic == "seen"
        }
        return {family: self._hint(family, str(stem), position) for family, stem in seen}

    def _nearness(self, one: int, other: int) -> int:
        first, second = self._formulas[one], self._formulas[other]
        if one == other:
            return SAME_FORMULA
        if first.statement is not None and first.statement == second.statement:
            return SAME_RESULT
        return SAME_SECTION if first.section == second.section else SAME_PAPER

    def _nearest(self, family: str, topic: str, position: int) -> tuple[int, list[object]]:
        """The facts at the least distance that has any, the closest first."""
        ranked = [
            (self._nearness(at, position), abs(at - position) * (1 + 3 * (at > position)), fact)
            for at, fact in self._sightings.get((family, topic), ())
        ]
        least = min((nearness for nearness, _, _ in ranked), default=SAME_PAPER + 1)
        return least, [
            fact for _, _, fact in sorted((r for r in ranked if r[0] == least), key=lambda r: r[1])
        ]

    def _hint(self, family: str, stem: str, position: int) -> Hint:
        nearness, roles = self._nearest(family, "role", position)
        role = (
            str(roles[0])
            if roles and (len(set(roles)) == 1 or nearness == SAME_PAPER)
            else "both" * bool(roles)
        )
        stated, sizes = self._nearest(family, "sizes", position)
        learned, ranks = self._nearest(family, "rank", position)
        shape = sizes[0] if sizes and isinstance(sizes[0], tuple) else ()
        rank = len(shape) if stated <= learned else int(str(ranks[0]))
        is_near = stated <= SAME_SECTION if stated <= learned else learned <= SAME_RESULT
        least = 2 if rank == 2 and is_near else 0
        if letters.is_bold(stem) and not (sizes and not shape):
            # With a subscript, a small bold letter may be an entry.
            is_capital = customs.letter_of(stem).isupper()
            rank, least = rank or 1 + is_capital, max(least, int(is_capital or "_" not in family))
        return Hint(
            role,
            rank,
            least,
            shape[0] if len(shape) == 1 and stated <= SAME_SECTION else "",
            bool(self._nearest(family, "above", position)[1]),
            self._nearest(family, "alone", position)[0] <= SAME_SECTION,
        )
