"""Values as linear forms in inner products and function values, over the coordinates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Monomial, Ratio, multiply
from verify.language.syntax.node import Node
from verify.prove.potentials.coordinates import Coordinates, UnsuitableError
from verify.prove.potentials.quotients import Quotient


class Key(NamedTuple):
    """A product of scalar atoms, and perhaps the inner product of two vectors, by number."""

    scalars: Monomial
    pair: tuple[int, ...] = ()


Form: TypeAlias = dict[Key, Quotient]
Vector: TypeAlias = dict[int, Quotient]


def add_to(total: dict, part: dict, scale: Quotient | int = 1) -> dict:  # type: ignore[type-arg]
    for key, value in part.items():
        total[key] = total[key] + value * scale if key in total else value * scale
        if not total[key]:
            del total[key]
    return total


def times(form: Form, scale: Quotient | int) -> Form:
    return add_to({}, form, scale)


class Reader:
    """Reads normal forms. Here a vector's number is that of its atom."""

    def __init__(self, algebra: Algebra, coordinates: Coordinates) -> None:
        self.algebra, self.coordinates = algebra, coordinates

    def form(self, ratio: Ratio) -> Form:
        form: Form = {}
        for monomial, value in self._linear(ratio).items():
            inner = [item for item in monomial if self.algebra.nodes[item[0]].op == "inner"]
            if [power for _, power in inner] == [1]:
                pair = tuple(sorted(map(self._number, self.algebra.nodes[inner[0][0]].args)))
                form[Key(multiply(monomial, tuple(inner), -1), pair)] = value
            else:
                form[Key(monomial)] = value
        return form

    def _number(self, side: Node) -> int:
        # With a root in a denominator, the tree of an oracle's atom may have another form.
        is_oracle = side.op in {"grad", "prox", "project", "resolvent"}
        return (self.algebra.atom if is_oracle else self.algebra.form)(side).atoms[0]

    def vector(self, node: Node) -> Vector | None:
        """None unless it is a combination of atoms whose weights the coordinates give."""
        parts, nodes = self._linear(self.algebra.form(node)), self.algebra.nodes
        if all(len(m) == 1 and m[0][1] == 1 and nodes[m[0][0]].shape for m in parts):
            return {monomial[0][0]: value for monomial, value in parts.items()}
        return None

    def _linear(self, ratio: Ratio) -> dict[Monomial, Quotient]:
        coordinates, known = self.coordinates, self.coordinates.values
        own = {f: p for f, p in ratio.denominator.items() if all(a in known for a in _atoms(f))}
        below: Monomial = ()
        for factor, power in ratio.denominator.items():
            if factor not in own:
                if len(factor) > 1:
                    raise UnsuitableError
                below = multiply(below, factor[0][0], power)
        found: dict[Monomial, Quotient] = {}
        for monomial, value in ratio.terms.items():
            weight = coordinates.monomial(tuple(item for item in monomial if item[0] in known))
            rest = multiply(tuple(item for item in monomial if item[0] not in known), below, -1)
            found[rest] = found[rest] + weight * value if rest in found else weight * value
        return add_to({}, found, coordinates.read(Ratio.over(own)))


def _atoms(factor: Iterable[tuple[Monomial, object]]) -> Iterable[int]:
    return (atom for monomial, _ in factor for atom, _ in monomial)


class Span:
    """The vectors added so far, in echelon form."""

    def __init__(self) -> None:
        # By pivot: a vector that is 1 there, and the same as a combination of those added.
        self._rows: dict[int, tuple[Vector, Vector]] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def divide(self, vector: Vector) -> tuple[Vector, Vector]:
        """What lies outside, and the weights of the added vectors in the rest."""
        rest, weights = dict(vector), {}  # type: ignore[var-annotated]
        for pivot, (row, combination) in self._rows.items():
            if share := rest.get(pivot):
                add_to(rest, row, -share)
                add_to(weights, combination, share)
        return rest, weights

    def add(self, vector: Vector) -> bool:
        """Whether it is new."""
        rest, weights = self.divide(vector)
        if rest:
            pivot = max(rest)
            scale = rest[pivot] ** -1
            combination = add_to({len(self): scale}, weights, -scale)
            self._rows[pivot] = add_to({}, rest, scale), combination
        return bool(rest)


class Basis:
    """Named vectors in which to write forms. The first `zeros` are known to vanish."""

    def __init__(self, reader: Reader, zeros: Sequence[Node]) -> None:
        self.reader, self._span = reader, Span()
        self.nodes: list[Node] = []
        self._atoms: dict[int, Vector] = {}
        self.zeros = sum(map(self.add, zeros))

    def add(self, node: Node) -> bool:
        vector = self.reader.vector(node)
        is_new = vector is not None and self._span.add(vector)
        self.nodes += [node] if is_new else []
        return is_new

    def form(self, value: Node, *, whole: bool = False) -> Form:
        """Unless `whole`, without the terms that vanish."""
        return self.rewritten(self.reader.form(self.reader.algebra.form(value)), whole=whole)

    def rewritten(self, form: Form, *, whole: bool = False) -> Form:
        found: Form = {}
        least = 0 if whole else self.zeros
        for key, value in form.items():
            if not key.pair:
                found[key] = value
                continue
            left, right = ([p for p in self._atom(a).items() if p[0] >= least] for a in key.pair)
            for i, share in left:
                row = {Key(key.scalars, (min(i, j), max(i, j))): other for j, other in right}
                add_to(found, row, value * share)
        return found

    def _atom(self, atom: int) -> Vector:
        if atom not in self._atoms:
            self.add(self.reader.algebra.nodes[atom])
            self._atoms[atom] = self._span.divide({atom: self.reader.coordinates.one})[1]
        return self._atoms[atom]
