"""The variables of a guessed reading: its symbols, and the parts that it keeps whole."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from verify.language.inference import customs
from verify.language.inference.guess import Guess, Use
from verify.language.operators.chance import OUTCOME
from verify.language.operators.leaves import ONE
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, letters
from verify.language.reading.typed.declarations import HOLE
from verify.language.reading.typed.scripts import Script, Scripted, name_of
from verify.language.reading.typed.terms import TypedReader
from verify.language.syntax.node import Node, Shape, make, variable

_ANY_LENGTH = "dim"


def _spelled(scripts: Sequence[Script]) -> list[str]:
    return [piece for script in scripts for piece in (script.sign, "{", *script.pieces, "}")]


class Atoms:
    """A generous reading takes each number as positive, and what stands outside a mean as known."""

    def __init__(self, guess: Guess, reader: TypedReader, *, is_generous: bool) -> None:
        self._guess, self._reader, self._is_generous = guess, reader, is_generous
        self._in_mean = False
        self._ends: dict[Node, tuple[Node, Node]] = {}
        lengths = {guess.hint(family).length for family, rank in guess.ranks.items() if rank}
        name = lengths.pop() if len(lengths) == 1 else ""
        self.dimension = variable(name if name.isalpha() else _ANY_LENGTH, "dimension")

    @contextmanager
    def under_a_mean(self) -> Iterator[None]:
        before, self._in_mean = self._in_mean, True
        try:
            yield
        finally:
            self._in_mean = before

    @contextmanager
    def running(self, index: Node, low: Node, high: Node) -> Iterator[None]:
        before, self._ends = self._ends, {**self._ends, index: (low, high)}
        try:
            yield
        finally:
            self._ends = before

    def symbol(self, symbol: Scripted) -> Node:
        stem, below, above = symbol.stem, symbol.below, symbol.above
        family = customs.family_of(stem, below, above)
        if not below and not above and stem == self.dimension.name:
            return self.dimension
        name, position = self._indexed(symbol)
        if position is not None and (entry := self._entry(symbol, family, position)) is not None:
            return entry
        return self._variable(name, Use(family, stem, "value"), position)

    def _entry(self, symbol: Scripted, family: str, position: Node) -> Node | None:
        """A number xᵢ, summed over the stated length of a vector x, is an entry of it."""
        stem = symbol.stem
        is_whole_length = self._ends.get(position) == (ONE, self.dimension)
        if (
            not is_whole_length
            or family != f"{stem}_{HOLE}"
            or self._guess.ranks.get(family)
            or self._guess.ranks.get(stem) != 1
        ):
            return None
        return make("entry", self._variable(stem, Use(stem, stem, "value"), None), position - 1)

    def function(self, symbol: Scripted, inputs: Shape) -> Node | None:
        stem = symbol.stem
        family = customs.family_of(stem, symbol.below, symbol.above) + "()"
        name, position = self._indexed(symbol, "()")
        rank = self._guess.ranks.get(family, 0)
        if rank and (position is not None or rank != len(inputs)):
            return None
        domain = "operator" if rank else "differentiable" + "_sequence" * (position is not None)
        if self._guess.uses.setdefault(name, Use(family, stem, "function")).role != "function":
            name += "(·)"
            self._guess.uses[name] = Use(family, stem, "function")
        own = variable(name, domain, *inputs)
        return own if position is None else make("at", own, position)

    def unknown(self, span: Phrase, kind: str = "", scripts: Sequence[Script] = ()) -> Node:
        """Unknowns of one kind, such as the values of one function, have one shape."""
        pieces = [*letters.spelling(span.source.text[span.start : span.end]), *_spelled(scripts)]
        name, position = self._by_its_text(pieces, span)
        return self._variable(name, Use(f"{kind or name}()", kind or name, "unknown"), position)

    def _by_its_text(self, pieces: Sequence[str], span: Phrase) -> tuple[str, Node | None]:
        running = list(dict.fromkeys(piece for piece in pieces if piece in self._reader.bound))
        if running[1:]:
            raise span.error("This depends on two running indices, and a sequence has one.")
        written = (
            HOLE if piece in running else piece + " " * (len(piece) > 2 and piece[-1].isalpha())
            for piece in pieces
        )
        return "".join(written).strip(), self._reader.bound[running[0]] if running else None

    def _indexed(self, symbol: Scripted, suffix: str = "") -> tuple[str, Node | None]:
        """Its name, and its position if it is a term of a sequence.

        It is one only where some sum runs over it, as plain variables make for quicker proofs.
        """
        stem, below, above = symbol.stem, symbol.below, symbol.above
        scripts = [*below, *above]

        def with_hole(chosen: Script | None) -> str:
            texts = [
                customs.hole(script) if script is chosen else script.text for script in scripts
            ]
            return name_of(stem, texts[: len(below)], texts[len(below) :])

        running = [
            script
            for script in scripts
            if any(piece in self._reader.bound for piece in script.pieces)
        ]
        if len(running) == 1 and customs.is_index(running[0]):
            self._guess.sequences.add(with_hole(running[0]) + suffix)
        elif running:
            return self._by_its_text([stem, *_spelled(scripts)], symbol.phrase)
        for script in running or filter(customs.is_index, scripts):
            if with_hole(script) + suffix in self._guess.sequences:
                return with_hole(script), algebra.integer(self._reader.script(script))
        return with_hole(None), None

    def _variable(self, name: str, use: Use, position: Node | None) -> Node:
        guess = self._guess
        if guess.uses.setdefault(name, use).role == "function":
            name += "(value)"
            guess.uses[name] = use
        if position is None and name in guess.integers:
            return variable(name, "index")
        (guess.inside if self._in_mean else guess.outside).add(name)
        sizes = [self.dimension] * guess.ranks.get(use.family, 0)
        if self._is_random(name, use):
            own = make(
                "realised",
                variable(name, "random" + "_sequence" * (position is not None), *sizes),
                OUTCOME,
            )
        elif position is not None:
            own = variable(name, "sequence", *sizes)
        else:
            is_positive = self._is_generous and not sizes and use.role == "value"
            own = variable(name, "positive" if is_positive else "real", *sizes)
        return own if position is None else make("at", own, position)

    def _is_random(self, name: str, use: Use) -> bool:
        guess = self._guess
        is_parameter = use.role == "value" and customs.letter_of(use.stem) in customs.PARAMETERS
        is_fixed = (is_parameter and not guess.ranks.get(use.family)) or (
            "*" in name and "_" not in name.replace("_*", "")
        )
        return name in guess.inside and not (
            name in guess.outside and (is_fixed or self._is_generous)
        )
