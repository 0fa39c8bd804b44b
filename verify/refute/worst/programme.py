"""The semidefinite programme of one way to fail, with the interpolation inequalities of each class.

The last unknown vector has length 1, and carries the constants. The programme is then a cone, and
is cut where the trace is 1.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.worst.forms import Form, Unknowns, UnsupportedError, Vector
from verify.refute.worst.interior import RESOLUTION, Rows, Solution, maximise
from verify.refute.worst.oracles import Oracle
from verify.refute.worst.reading import Failure
from verify.refute.worst.running import Constant

_ALL_PAIRS, _ROUNDS, _FEW_ROWS, _NEGLIGIBLE = 12, 8, 450, 1e-11
_SHARP, _LEAST_AXIS = 1e-5, 1e-3


class Programme:
    def __init__(self, failure: Failure) -> None:
        self.failure, run = failure, failure.run
        self._size, self._count = len(run.vectors.units) + 1, len(run.values.units)
        stated = [*failure.goals, *failure.hypotheses]
        # Round a cycle, a condition at every step comes again and again.
        parts = [
            (
                self._of_form(part.form),
                np.array([place < _FEW_ROWS / 3 or part.relation != "positive"]),
            )
            for place, part in enumerate(stated)
        ]
        parts += [part for oracle in run.oracles.values() for part in self._of_class(oracle)]
        parts.append((self._of_form(Form(1)), np.ones(1, bool)))
        rows = Rows.stacked([rows for rows, _ in parts])
        self._is_near = np.concatenate([is_near for _, is_near in parts])
        self.is_equation, self.is_goal = np.zeros((2, len(rows)), bool)
        self.is_equation[: len(stated)] = [part.relation != "positive" for part in stated]
        self.is_goal[: len(failure.goals)] = True
        with np.errstate(all="ignore"):
            self._scale(rows)

    def floats(self, vectors: Sequence[Vector], unknowns: Unknowns) -> Array:
        is_values = unknowns is self.failure.run.values
        matrix = np.zeros((len(vectors), self._count if is_values else self._size))
        for row, vector in zip(matrix, map(unknowns.reduced, vectors), strict=True):
            row[list(vector)] = list(map(float, vector.values()))
        return matrix

    def _of_form(self, form: Form) -> Rows:
        run = self.failure.run
        left, right = (
            self.floats([p[k] for p in form.products] + [{}], run.vectors) for k in (0, 1)
        )
        left[-1, -1], right[-1, -1] = float(form.constant), float(form.constant) != 0
        return Rows(left, right, np.zeros(len(left), int), self.floats([form.values], run.values))

    def _of_class(self, oracle: Oracle) -> Iterator[tuple[Rows, Array]]:
        """Blocks of rows, each with those that a first solution should meet."""
        run, samples = self.failure.run, oracle.samples
        x = self.floats([sample.point for sample in samples], run.vectors)
        g = self.floats([sample.slope for sample in samples], run.vectors)
        f = self.floats([sample.value for sample in samples], run.values)
        i, j = np.nonzero(~np.eye(len(x), dtype=bool))
        if not (oracle.is_function or oracle.is_set):
            i, j = i[i < j], j[i < j]
        is_anchor = np.array([sample.is_anchor for sample in samples], bool)
        near = (abs(i - j) == 1) | is_anchor[i] | is_anchor[j] | (len(x) <= _ALL_PAIRS)
        apart, every, unit = x[i] - x[j], np.ones(len(x), bool), np.eye(self._size)[-1]
        least, greatest = oracle.ends
        bent = g[i] - g[j] - least * apart
        pair = (-g[j] - least / 2 * apart, apart), (-bent / (2 * (greatest - least)), bent)
        if oracle.is_set:
            yield _rows(f[i], (-g[j], apart)), near
        elif oracle.is_function:
            yield _rows(f[i] - f[j], *pair), near
        else:
            yield _rows(f[i], (apart - bent / (greatest - least), bent)), near
        if oracle.reach is not None:
            short = apart[i < j] if oracle.is_set else g
            bound = np.tile(float(oracle.reach) * unit, (len(short), 1))
            limits = _rows(np.zeros((len(short), self._count)), (bound, bound), (-short, short))
            yield limits, near[i < j] if oracle.is_set else every
        for count, (place, point) in enumerate(oracle.strays()):
            # The row's own parabola is to prevail at the stray point too.
            own, away = i == place, self.floats([point], run.vectors) - x[place]
            along = (bent[own], away.repeat(own.sum(), axis=0))
            yield (
                _rows((f[i] - f[j])[own], *((u[own], v[own]) for u, v in pair), along),
                own[own] & (count % _ALL_PAIRS == 0),
            )
        if oracle.floor is not None and oracle.needs_a_floor:
            above = f - self.floats([oracle.floor], run.values)
            yield _rows(above, (-g / (2 * greatest), g)), every

    def _scale(self, rows: Rows) -> None:
        """Drop what a shift of all points or values could make 0, and bring the rest near 1."""
        run = self.failure.run
        self.units, self.value_units = np.array([*run.vectors.units, 1]), np.array(run.values.units)
        left, right, values = (
            rows.left * self.units,
            rows.right * self.units,
            rows.values * self.value_units,
        )
        lengths = [np.linalg.norm(side[:, :-1], axis=1) for side in (left, right)]
        sizes = rows.totals(lengths[0] * lengths[1]) + np.abs(values).sum(axis=1)
        constants = np.abs(rows.totals(left[:, -1] * right[:, -1]))
        both = (constants > 0) & (sizes > 0)
        self.is_cone = not both.any()
        if both.any():
            self.units[-1] = np.sqrt(np.median(sizes[both] / constants[both]))
            left[:, -1], right[:, -1] = left[:, -1] * self.units[-1], right[:, -1] * self.units[-1]
        sizes += constants * self.units[-1] ** 2
        if not np.isfinite(sizes).all():
            raise UnsupportedError("its numbers are beyond floats")
        is_idle = self._vanishing(replace(rows, left=left, right=right, values=values), sizes)
        kept = ~is_idle | (self.is_goal & ~self.is_equation)
        kept[-1] = not self.is_cone
        sizes[sizes == 0] = 1
        rows = Rows(left / sizes[rows.owners, None], right, rows.owners, values / sizes[:, None])
        rows = rows.only(kept)
        used = (rows.left != 0).any(axis=1) & (rows.right != 0).any(axis=1)
        # Each row keeps a product, if only one that is 0.
        own = used | (np.diff(rows.owners, prepend=-1) > 0)
        self.vector_columns = _independent(np.vstack([rows.left[used], rows.right[used]]))
        self.value_columns = _independent(rows.values)
        self.rows = Rows(
            rows.left[own][:, self.vector_columns],
            rows.right[own][:, self.vector_columns],
            rows.owners[own],
            rows.values[:, self.value_columns],
        )
        self._is_near, self.is_goal = self._is_near[kept], self.is_goal[kept]
        self.is_equation = self.is_equation[kept]

    def _vanishing(self, rows: Rows, sizes: Array) -> Array:
        """The rows that are 0 at a random point, and so everywhere."""
        generator = np.random.default_rng(0)
        point = generator.normal(size=(self._size, 2)), generator.normal(size=self._count)
        return np.abs(rows.at(*point)) <= 1e-14 * sizes

    @property
    def shares(self) -> Array:
        """How much room each row is to have, where the goals have 1."""
        share = min(1, 25 / self.rows.left.shape[1] ** 2)
        return np.where(self.is_equation, 0, np.where(self.is_goal, 1, share))

    def value(self, form: Form, solution: Solution) -> float:
        """Times a positive factor, which is the same for every form."""
        rows, own = self._of_form(form), self.vector_columns
        values = (rows.values * self.value_units)[0, self.value_columns] @ solution.values
        left, right = ((side * self.units)[:, own] for side in (rows.left, rows.right))
        return float(np.sum(left @ solution.gram * right) + values)

    def solve(
        self,
        meter: Meter,
        gap: float,
        most_rows: int = _FEW_ROWS,
        sharp: bool = False,
        towards: Solution | None = None,
    ) -> Solution:
        """Its level is above 0 if the claim fails with room to spare in the rows that it took.

        Pairs of samples that are far apart in the run are added as solutions break them. A `sharp`
        solution gives next to no room to any row but the goals. The trace is taken along the axes
        of `towards`, with the largest made cheapest.
        """
        if not (size := self.rows.left.shape[1]):
            return Solution(np.zeros((0, 0)), np.zeros(0), -np.inf)
        shares = self.shares * np.where(self.is_goal | (not sharp), 1, _SHARP)
        active, turn = self._is_near, np.eye(size)
        if towards is not None:
            sizes, axes = np.linalg.eigh(towards.gram)
            turn = axes * np.sqrt(np.maximum(sizes, 0) / sizes[-1] + _LEAST_AXIS)
        for _ in range(_ROUNDS):
            rows = self.rows.only(active)
            rows = replace(rows, left=rows.left @ turn, right=rows.right @ turn)
            found = maximise(rows, shares[active], self.is_equation[active], meter, gap)
            found = found._replace(gram=turn @ found.gram @ turn.T)
            if not found.is_positive:
                break
            meter.spend(self.rows.left.size * size / 5000)
            room = self.rows.of_gram(found.gram) + self.rows.values @ found.values
            least = found.level * (shares / 4 - gap * sharp) - RESOLUTION
            broken = np.flatnonzero(~active & (room < least))
            added = broken[np.argsort(room[broken])][: len(rows)]
            if not len(added) or len(rows) + len(added) > most_rows:
                break
            active[added] = True
        return found


class Worst(NamedTuple):
    programme: Programme
    solution: Solution

    @property
    def fails(self) -> bool:
        return self.solution.is_positive

    @property
    def constants(self) -> Mapping[Constant, Fraction]:
        return self.programme.failure.run.constants


def _rows(values: Array, *products: tuple[Array, Array]) -> Rows:
    """Each array has one row for each row."""
    left, right = (np.stack(side, axis=1) for side in zip(*products, strict=True))
    size, owners = left.shape[-1], np.arange(len(values)).repeat(len(products))
    return Rows(left.reshape(-1, size), right.reshape(-1, size), owners, values)


def _independent(matrix: Array) -> list[int]:
    """Columns that span the others. The latest are preferred, so a minimiser goes to the origin."""
    lengths = np.linalg.norm(matrix, axis=1)
    matrix = matrix[lengths > 0] / lengths[lengths > 0, None]
    square, kept = matrix.T @ matrix, []
    scale = square.diagonal().copy()
    for column in reversed(range(len(square))):
        if square[column, column] > _NEGLIGIBLE * scale[column]:
            square -= np.outer(square[column], square[column] / square[column, column])
            kept.append(column)
    return kept[::-1]
