"""From a Gram matrix to short rational vectors that meet every inequality and equation."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.enclosure import real
from verify.enclosure.real import Real
from verify.refute.evaluate.arithmetic import Array, entrywise
from verify.refute.worst.forms import ONE, ZERO, Form, Vector, added
from verify.refute.worst.programme import Programme
from verify.refute.worst.running import Run

_PLACES = (1, 2, 3, 4, 5, 6, 8, 10, 13)
_NEAR = 1e-3
# An entry of an unknown vector, its squared length in new coordinates, or an unknown value.
_LENGTH, _VALUE = -1, -2


class Placement(NamedTuple):
    """Exact entries for each unknown vector, a row each, and exact unknown values."""

    vectors: Array
    values: Array
    places: int

    def of_vector(self, run: Run, vector: Vector) -> Array:
        terms = (self.vectors[key] * weight for key, weight in run.vectors.reduced(vector).items())
        return sum(terms, np.full(self.vectors.shape[1], ZERO))

    def of_value(self, run: Run, value: Vector) -> Real:
        return sum((self.values[key] * w for key, w in run.values.reduced(value).items()), ZERO)

    def of_form(self, run: Run, form: Form) -> Real:
        products = (self.of_vector(run, u) @ self.of_vector(run, v) for u, v in form.products)
        return sum(products, form.constant + self.of_value(run, form.values))


def placements(programme: Programme, vectors: Array, values: Array) -> Iterator[Placement]:
    """Ever longer roundings of a point at which every inequality is strict."""
    own = len(vectors) - (not programme.is_cone)
    # Triangular coordinates have many zeros, and put the first vector along the first axis.
    turned = np.linalg.qr(vectors[:own].T)[1].T
    turned *= np.where(turned.diagonal() < 0, -1, 1)
    units = programme.units[programme.vector_columns]
    lengths = np.linalg.norm(turned, axis=1)
    first = np.argmax(lengths > lengths.max() / 20) if programme.is_cone else -1
    scale = np.linalg.norm(vectors[first]) * units[first]
    if not scale > 0:
        return
    full = np.zeros((len(programme.units) - 1, turned.shape[1]))
    full[programme.vector_columns[:own]] = turned * units[:own, None] / scale
    heights = np.zeros(len(programme.value_units))
    heights[programme.value_columns] = values / scale**2
    heights *= programme.value_units
    size = float(np.abs(full / programme.units[:-1, None]).max(initial=0)) or 1
    for places in _PLACES:
        steps = _steps(programme.units[:-1, None] * size, places)
        rounded = Placement(
            _rounded(full, steps),
            _rounded(heights, _steps(programme.value_units * size**2, places + 1)),
            places,
        )
        if _is_strict(programme, rounded) or programme.is_equation.any():
            for solved in _on_equations(programme, rounded, steps):
                if _is_strict(programme, solved):
                    yield solved
                    break


def _steps(sizes: Array, places: int) -> Array:
    return np.round(np.log10(sizes)).astype(int) - places


def _rounded(values: Array, exponents: Array) -> Array:
    def nearest(value: float, exponent: int) -> Real:
        step = Fraction(10) ** int(exponent)
        return real.rational(round(value / step) * step)

    return entrywise(nearest, 2)(values, exponents)


def _is_strict(programme: Programme, placed: Placement) -> bool:
    own = placed.vectors.shape[1]
    vectors = np.zeros((len(programme.units), own + 1))
    vectors[:-1, :own], vectors[-1, own] = placed.vectors.astype(float), 1
    vectors = (vectors / programme.units[:, None])[programme.vector_columns]
    values = (placed.values.astype(float) / programme.value_units)[programme.value_columns]
    room, scale = programme.rows.at(vectors, values), np.sum(vectors**2)
    return bool(np.where(programme.is_equation, abs(room) < _NEAR * scale, room > 0).all())


def _on_equations(programme: Programme, placed: Placement, steps: Array) -> Iterator[Placement]:
    """First by entries in which all equations are linear, and then by new coordinates too."""
    failure = programme.failure
    stated = [c for c in (*failure.goals, *failure.hypotheses) if c.relation != "positive"]
    equations = [c.form for c in stated]
    if solved := _solved(failure.run, equations, placed, lengthening=False):
        yield solved
    if equations:
        # A vector can only be lengthened, so each is first shortened.
        shrunk = placed.vectors * (1 - real.rational(Fraction(2, 10**placed.places)))
        shorter = placed._replace(vectors=_rounded(shrunk.astype(float), steps - 1))
        if solved := _solved(failure.run, equations, shorter, lengthening=True):
            yield solved
    if equations and all(c.relation == "pinned" for c in stated):
        yield placed


def _solved(run: Run, forms: list[Form], placed: Placement, lengthening: bool) -> Placement | None:
    """Gaussian elimination, with pivots of which no two are ever multiplied."""
    squares = [_matrix(run, form) for form in forms]
    coupled = {pair for square in squares for pair in square}
    keys: list[tuple[int, int]] = []
    pivots: list[tuple[int, Vector]] = []
    number = {(0, -3): 0}
    for form, square in zip(forms, squares, strict=True):
        slopes = _slopes(run, form, square, placed, lengthening)
        row = {number.setdefault(key, len(number)): slope for key, slope in slopes.items()}
        row = added(row, {0: placed.of_form(run, form)})
        for pivot, earlier in pivots:
            row = added(row, earlier, ZERO - row.get(pivot, ZERO))
        if not all(map(real.is_rational, row.values())):
            return None
        allowed = (
            key
            for key, place in number.items()
            if place and row.get(place, 0) != 0
            if key[1] < 0
            or not any(c == key[1] and (key[0], other) in coupled for other, c in (key, *keys))
        )
        best = max(allowed, key=lambda key: abs(row[number[key]]), default=None)
        if best is None and row.get(0, 0) != 0:
            return None
        if best is not None:
            keys.append(best)
            pivots.append((number[best], {k: w / row[number[best]] for k, w in row.items()}))
    moves = {0: ONE}
    for pivot, row in reversed(pivots):
        moves[pivot] = -sum((weight * moves[k] for k, weight in row.items() if k in moves), ZERO)
    return _moved(placed, {key: moves[number[key]] for key in keys})


def _matrix(run: Run, form: Form) -> dict[tuple[int, int], Real]:
    """Twice the symmetric matrix of its products, without the zeros."""
    entries: dict[tuple[int, int], Real] = {}
    for left, right in (map(run.vectors.reduced, pair) for pair in form.products):
        for i, j in ((i, j) for i in left for j in right):
            for pair in ((i, j), (j, i)):
                entries[pair] = entries.get(pair, ZERO) + left[i] * right[j]
    return {pair: weight for pair, weight in entries.items() if weight != 0}


def _slopes(
    run: Run, form: Form, square: dict[tuple[int, int], Real], placed: Placement, lengthening: bool
) -> dict[tuple[int, int], Real]:
    slopes = {(key, _VALUE): weight for key, weight in run.values.reduced(form.values).items()}
    for (i, j), weight in square.items():
        if lengthening and i == j:
            slopes[i, _LENGTH] = weight / 2
        for column, entry in enumerate(placed.vectors[j]):
            slopes[i, column] = slopes.get((i, column), ZERO) + weight * entry
    return slopes


def _moved(placed: Placement, moves: dict[tuple[int, int], Real]) -> Placement | None:
    vectors, values = placed.vectors.copy(), placed.values.copy()
    for (key, column), move in moves.items():
        if column == _VALUE:
            values[key] += move
        elif column != _LENGTH:
            vectors[key, column] += move
        elif move < 0:
            return None
        else:
            roots = _four_squares(move)
            vectors = np.hstack([vectors, np.full((len(vectors), len(roots)), ZERO)])
            vectors[key, vectors.shape[1] - len(roots) :] = roots
    return placed._replace(vectors=vectors, values=values)


def _four_squares(value: Real) -> list[Real]:
    from sympy.solvers.diophantine.diophantine import sum_of_four_squares

    roots = sum_of_four_squares(int(value.p * value.q))
    return [real.rational(Fraction(int(root), int(value.q))) for root in roots if root]
