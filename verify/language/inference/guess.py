"""The types that are being tried for a link's symbols, and how a misfit corrects them.

Every symbol starts as low as the evidence allows. A misfit says what should have had more axes, and
the symbol that most likely carries them gets them. Nothing is ever lowered, so this ends.
"""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from verify.language.inference import customs
from verify.language.inference.evidence import Hint
from verify.language.reading.typed.algebra import MisfitError
from verify.language.reading.typed.declarations import HOLE
from verify.language.syntax.node import Node, walk

_PASSING = {"neg": 0, "div": 0, "sum": 3, "expectation": 2, "at": 0, "realised": 0, "apply": 0}


class Use(NamedTuple):
    """What a variable of the reading stands for."""

    family: str
    stem: str
    # "value", "function", or "unknown" for a part that is kept whole, such as D(x, y).
    role: str


@dataclass
class Guess:
    hints: Mapping[str, Hint]
    ranks: dict[str, int]
    # The ranks that the link's own form asked for.
    shown: dict[str, int] = field(default_factory=dict)
    # The families that are sequences, and those whose raised letter is an index.
    sequences: set[str] = field(default_factory=set)
    indexed_above: set[str] = field(default_factory=set)
    integers: set[str] = field(default_factory=set)
    # The functions whose argument is a vector.
    on_vectors: set[str] = field(default_factory=set)
    # The subscript and the condition of the one mean that is read as such.
    mean: str | None = None
    # The variables that stand inside that mean, and outside it.
    inside: set[str] = field(default_factory=set)
    outside: set[str] = field(default_factory=set)
    has_dual_norm: bool = False
    # Whether I, e and π may be the constants.
    has_constants: bool = True
    uses: dict[str, Use] = field(default_factory=dict)

    def fork(self) -> "Guess":
        return replace(
            self, **{name: copy(value) for name, value in vars(self).items() if name != "hints"}
        )

    def state(self) -> tuple[object, ...]:
        grown = (
            self.sequences,
            self.indexed_above,
            self.integers,
            self.on_vectors,
            self.inside,
            self.outside,
        )
        return sum(self.ranks.values()), self.mean, self.has_dual_norm, *map(len, grown)

    def hint(self, family: str) -> Hint:
        return self.hints.get(family, Hint())

    def mend(self, error: BaseException | None) -> bool:
        """Whether the misfit behind this error could be corrected."""
        before = self.state()
        while error is not None and not isinstance(error, MisfitError):
            error = error.__cause__
        wanted = error.wanted if error is not None else ()
        for node, rank in wanted:
            if rank < 0:
                self.integers |= {
                    own.name
                    for own in node.free
                    if own.domain in {"real", "positive", "random"} and not own.shape
                }
        options = [
            (self.fitness(node, rank), node, rank)
            for node, rank in wanted
            if rank > len(node.shape)
        ]
        if options and (best := max(options, key=lambda option: option[0]))[0] >= 0:
            self._raise(*best[1:])
        return self.state() != before

    def fitness(self, node: Node, rank: int) -> int:
        """How well it could have this many axes: -1 for not at all, 0 for a parameter."""
        if len(node.shape) >= rank or (node.op == "number" and not node.data):
            return 3
        if node.op == "variable":
            use = self.uses.get(node.name)
            if use is None or node.whole:
                return -1
            letter = customs.letter_of(use.stem)
            # With an index, d, m and r are a direction, a momentum and a residual.
            is_point = letter not in customs.PARAMETERS or (letter in "dmr" and HOLE in use.family)
            if self.hint(use.family).rank >= rank:
                return 2
            return int(is_point) if rank < 2 else -1 if letter.islower() else 1
        return min((self.fitness(part, rank) for part in self._carriers(node, rank)), default=-1)

    def _carriers(self, node: Node, rank: int) -> list[Node]:
        if node.op in _PASSING:
            return [node.args[_PASSING[node.op]]]
        if node.op in {"add", "sub"}:
            return list(node.args)
        if node.op == "mul":
            return [
                max(
                    reversed(node.args),
                    key=lambda part: (self.fitness(part, rank), part.op != "div"),
                )
            ]
        is_symbol = node.op == "pow" and node.args[0].op in {"variable", "at", "realised"}
        return (
            [node.args[0]]
            if node.op == "pow" and (rank == 2 or (is_symbol and node.args[1].free))
            else []
        )

    def _raise(self, node: Node, rank: int) -> None:
        if len(node.shape) >= rank:
            return
        if node.op == "pow" and node.args[1].free:
            self.indexed_above |= {
                self.uses[own.name].stem for own in node.args[0].free[:1] if own.name in self.uses
            }
        if node.op == "variable" and node.name in self.uses:
            family = self.uses[node.name].family
            self.ranks[family] = rank
            # A constant that had to be a vector more likely shows a wrong guess beside it.
            if self.letter(node) not in customs.PARAMETERS:
                self.shown[family] = rank
        for part in self._carriers(node, rank):
            self._raise(part, rank)

    def letter(self, node: Node) -> str:
        """The letter of the symbol that this is, or is a term or a value of."""
        use = self._use(node)
        return customs.letter_of(use.stem) if use else ""

    def _use(self, node: Node) -> Use | None:
        while node.op in {"at", "realised", "apply"}:
            node = node.args[0]
        return self.uses.get(node.name) if node.op == "variable" else None

    def likely_matrices(self, link: Node) -> Iterator[str]:
        """Capitals that fit as numbers or vectors, where a paper more likely means matrices."""
        for node in walk(link):
            if node.op == "mul" and (
                node.args[1].shape or self.letter(node.args[1]) in customs.POINTS
            ):
                factors = list(_factors(node.args[0]))
            else:
                factors = [
                    f for part in node.args for f in _factors(part) if node.op in {"inner", "outer"}
                ]
            uses = (
                self._use(factor) for factor in factors if self.letter(factor) in customs.MATRICES
            )
            yield from (use.family for use in uses if use)


def _factors(node: Node) -> Iterator[Node]:
    if node.op in {"mul", "neg"} or (node.op in {"add", "sub"} and not node.shape):
        for part in node.args:
            yield from _factors(part)
    else:
        yield node
