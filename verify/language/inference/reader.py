"""Reading a formula with no declarations, by a guess at the type of each symbol.

A part that is plainly one quantity, but that the language cannot open, is kept whole as an unknown:
D(x, y), or a maximum over a set. What holds for every value of it holds for the one meant.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from verify.language.authoring.expressions import Expression
from verify.language.authoring.quantifiers import product_over, summation
from verify.language.errors import StatementError
from verify.language.inference import calls, customs
from verify.language.inference.atoms import Atoms
from verify.language.inference.evidence import Hint
from verify.language.inference.guess import Guess
from verify.language.operators.leaves import ONE, PI, ZERO
from verify.language.reading.names import EULER
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra, letters
from verify.language.reading.typed.binders import (
    binder_of,
    check_last_factor,
    whole_range,
)
from verify.language.reading.typed.notations import CALLS
from verify.language.reading.typed.scripts import (
    Script,
    Scripted,
    is_bracket,
    name_of,
    taken_apart,
)
from verify.language.reading.typed.terms import Factor, TypedReader
from verify.language.syntax.node import Node, make, variable

_SIZES = frozenset("dnpmkDN")
_COUNTERS = frozenset("kKnN")


class GuessingReader(TypedReader):
    def __init__(self, guess: Guess, *, is_generous: bool) -> None:
        super().__init__()
        self.guess, self.atoms = guess, Atoms(guess, self, is_generous=is_generous)

    def or_unknown(self, read: Callable[[], Node | None], span: Phrase, kind: str = "") -> Node:
        try:
            value = read()
        except StatementError as error:
            if self.guess.mend(error):
                raise
            value = None
        return self.atoms.unknown(span, kind) if value is None else value

    def named(self, symbol: Scripted, later: Sequence[Phrase]) -> Factor:
        stem, is_bare = symbol.stem, not symbol.below and not symbol.above
        if stem == "…" or (stem == "∂" and not symbol.below):
            raise symbol.phrase.error("Dots and subdifferentials are not read.")
        if stem == "Δ" and is_bare and later and taken_apart(later[0]).base.kind == "NAME":
            value, used = self.named(_increment(symbol, taken_apart(later[0])), later[1:])
            return value, used + 1
        if stem in calls.MEANS and later and (stem == "𝔼" or is_bracket(later[0], "([{")):
            return calls.mean(self, symbol, later), 1
        if letters.plain(stem)[0] in "∇∂":
            return calls.gradient(self, symbol, later)
        if (own := self._bound(symbol, later)) is not None:
            return own, 0
        if later and calls.is_called(self, symbol, later[0]):
            if later[1:] and is_bracket(later[1]) and not calls.could_be_a_factor(later[1]):
                raise later[1].error("This may be a factor, or a further argument.")
            return self.after_call(calls.call(self, symbol, later[0]), later[0], later[1:]), 1
        if later and later[0].kind != "bound" and customs.is_word(stem) and is_bare:
            if stem in calls.ON_MATRICES and len(later) == 1:
                return CALLS[stem](self.read(later[0])), 1
            both = symbol.phrase.through(later[0])
            raise both.error("This may be a product, or an operator with no bracket.")
        if (constant := self._constant(symbol)) is not None:
            return self.raised(constant, symbol.above, later), 0
        count = self._count_in_name(symbol, later)
        value = self.atoms.symbol(symbol._replace(above=symbol.above[:count]))
        return self.raised(value, symbol.above[count:], later), 0

    def _bound(self, symbol: Scripted, later: Sequence[Phrase]) -> Node | None:
        marks = [script.text for script in symbol.above if script.is_mark]
        own = None if symbol.below else self.bound.get(name_of(symbol.stem, (), marks))
        return None if own is None else self.raised(own, symbol.above[len(marks) :], later)

    def _constant(self, symbol: Scripted) -> Node | None:
        stem, (_, below, above, phrase) = symbol.stem, symbol
        hint, letter = self.guess.hint(stem), letters.plain(stem)
        if any(script.is_mark or customs.is_bracketed(script) for script in above):
            return None
        if all(script.text in _SIZES - self.bound.keys() for script in below):
            if letter in {"0", "1"}:
                return make("fill", 1, self.atoms.dimension) if letter == "1" else ZERO
            if letter in {"I", "Id"} and self.guess.has_constants:
                return algebra.unit()
        if below or not self.guess.has_constants or (not above and _is_an_argument(phrase)):
            return None
        if stem == "e" and (above or not hint.rank) and all(s.text != "⊤" for s in above):
            return EULER
        has_kin = any(family.startswith("π") and family != "π" for family in self.guess.hints)
        return PI if stem == "π" and not (hint.rank or has_kin or hint.role == "function") else None

    def _count_in_name(self, symbol: Scripted, later: Sequence[Phrase]) -> int:
        """How many of the raised scripts are part of the name. The others act on it."""
        stem, family = symbol.stem, customs.family(symbol)
        hint = self.guess.hint(family)
        is_indexed = hint.is_indexed_above or stem in self.guess.indexed_above
        rank = max(hint.rank, self.guess.ranks.get(family, 0))
        for count, script in enumerate(symbol.above):
            is_first = all(earlier.is_mark for earlier in symbol.above[:count])
            if rank == 2 and customs.is_numeral(script) and not script.text.lstrip("-").isdigit():
                is_name = True
            elif script.text == "T" or customs.is_numeral(script):
                is_name = (
                    is_indexed and is_first and (not later if script.text == "T" else rank == 1)
                )
            elif customs.is_operation(script) or customs.is_label(script):
                is_name = not customs.is_operation(script)
            else:
                is_term = is_indexed or rank > 0 or not _takes_powers(symbol, script, hint)
                is_name = "," in script.pieces or (is_first and is_term)
            if not is_name:
                return count
        return len(symbol.above)

    def _multiply(self, factors: Sequence[Node]) -> Node:
        """Numbers stand in front. So a letter after a matrix or a row has a shape of its own."""
        for left, right in pairwise(factors):
            letter = self.guess.letter(right)
            is_open = left.shape[1:] or (left.shape and algebra.is_marked(left))
            if is_open and letter and not right.shape and letter not in customs.PARAMETERS:
                is_last = right is factors[-1] and letter not in customs.MATRICES
                algebra.require(right, 2 if letter.isupper() and not is_last else 1)
        for left, right in pairwise(factors[-2:]):
            letter = self.guess.letter(left)
            if letter in customs.POINTS and right.shape and algebra.is_marked(right):
                algebra.require(left, 1)
        return super()._multiply(factors)

    def _times(self, left: Node, sign: Phrase, factors: Sequence[Node]) -> Node:
        if sign.text == "@":
            raise sign.error("In a paper, this is no product.")
        return super()._times(left, sign, factors)

    def related(self, left: Node, relation: str, right: Node) -> Node:
        if algebra.is_marked(left) and left.shape and right is ZERO:
            left = algebra.transposed(left)
        for side, other in ((left, right), (right, left)):
            if other.op == "number" and other is not ZERO:
                algebra.require(side, 0)
        return super().related(left, relation, right)

    def raised(self, value: Node, above: Sequence[Script], later: Sequence[Phrase] = ()) -> Node:
        """The k of ρᵏ counts steps."""
        for script in filter(customs.is_index, () if value is EULER or value.shape else above):
            lowered = re.findall(r"_\{?([a-zA-Z])\b", script.token.source.text)
            self.guess.integers |= _COUNTERS.union(lowered).intersection(script.pieces)
        return super().raised(value, above, later)

    def transposes(self, value: Node, later: Sequence[Phrase]) -> bool:
        letter = self.guess.letter(value)
        could_be_a_rate = letter in customs.RATES or (
            letter in "αβλμν" and not (later and self._could_be_a_column(later[0]))
        )
        return bool(value.shape) or self.guess.fitness(value, 1) >= (could_be_a_rate or not letter)

    def _could_be_a_column(self, factor: Phrase) -> bool:
        if not is_bracket(factor):
            return taken_apart(factor).base.kind == "NAME"
        # Looking ahead inside a look ahead would take exponential time.
        is_flat = not any(t.kind == "SCRIPT" and "T" in t.typed for t in factor.tokens())
        return is_flat and bool(self.read(factor).shape)

    def governed(self, phrase: Phrase) -> Node:
        head = phrase.parts[0]
        if head.text not in {"sum", "product"}:
            return self.atoms.unknown(phrase)
        return self.or_unknown(lambda: self._running(phrase), phrase)

    def _running(self, phrase: Phrase) -> Node | None:
        binder = binder_of(self, phrase)
        if binder.below is None:
            return None
        found = whole_range(self, binder.below, binder.above)
        if binder.bare_name:
            # With no stated range, all that is known is that the same letter has the same range.
            found = binder.bare_name, ONE, variable(f"n_{binder.bare_name}", "index")
        # Only a single letter is recognised wherever it stands.
        if found is None or "_" in found[0] or "^" in found[0]:
            return None
        name, low, high = found
        index = variable(name, "index")
        with self.binding({name: index}), self.atoms.running(index, low, high):
            body = algebra.settled(self.read(binder.body))
        if binder.op == "product":
            check_last_factor(binder, body, index)
        over = summation if binder.op == "sum" else product_over
        return over(*map(Expression, (index, low, high, body))).node

    def norm(self, value: Node, kind: Sequence[Script], fence: Phrase) -> Node:
        texts = [script.text for script in kind]
        self.guess.has_dual_norm |= texts == ["*"]
        is_abstract = self.guess.has_dual_norm and texts in ([], ["*"]) and len(value.shape) < 2
        if not is_abstract and (usual := self.usual_norm(value, kind)) is not None:
            return usual
        pieces = [piece for script in kind for piece in script.pieces]
        name = ",".join(text for text in texts if text != "*")
        if value.shape[1:] or any(piece in self.bound for piece in pieces) or name[:1].isdigit():
            return self.atoms.unknown(fence, scripts=kind)
        own = variable(f"‖·‖_{name}".rstrip("_"), "norm", *algebra.require(value, 1).shape)
        return (make("dual", own) if "*" in texts else own)(value)

    def _with_scripts(self, scripted: Scripted, later: Sequence[Phrase]) -> Node:
        """An entry of a bracket, or a weighted inner product, is kept whole."""
        base, below, above, _ = scripted
        if base.kind == "group" and base.parts[0].text != "{" and below and below[0].text != "+":
            return self.raised(self.atoms.unknown(base, scripts=below), above, later)
        return super()._with_scripts(scripted, later)

    def entry(self, value: Node, positions: Sequence[Script]) -> Node:
        raise positions[0].token.error("A subscript on a bracket is read only with declarations.")


def _takes_powers(symbol: Scripted, script: Script, hint: Hint) -> bool:
    """β₁ᵗ and aᵢᵖ are powers, and so is xᵏ beside a plain x. dₙⁱ and xᵢᵗ are not."""
    if not symbol.below:
        return hint.stands_alone
    is_greek_constant = symbol.stem in customs.PARAMETERS and not symbol.stem.isascii()
    is_an_exponent = script.text in {"p", "q"} or not customs.is_index(script)
    return is_an_exponent or (is_greek_constant and script.text not in {"i", "j", "l"})


def _increment(delta: Scripted, changed: Scripted) -> Scripted:
    """Δx is one name."""
    base = replace(changed.base, text=delta.stem + changed.stem)
    return changed._replace(base=base, phrase=delta.phrase.through(changed.phrase))


def _is_an_argument(name: Phrase) -> bool:
    """The e of w(e) is hardly the constant."""
    before, after = name.source.text[: name.start].rstrip(), name.source.text[name.end :].lstrip()
    return before.endswith(("(", ",")) and after.startswith((")", ","))
