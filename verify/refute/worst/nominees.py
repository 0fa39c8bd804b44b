"""The witnesses that a worst case suggests: in few dimensions and with short numbers first."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from verify.enclosure import real
from verify.refute.evaluate.arithmetic import Array
from verify.refute.evaluate.work import Meter
from verify.refute.lower.instance import Instance
from verify.refute.worst.forms import UnsupportedError
from verify.refute.worst.rounding import factors, placements
from verify.refute.worst.sweep import Worst
from verify.refute.worst.writing import Writer

_BITS, _MANY_DIGITS = 256, 50


def nominees(instance: Instance, worst: Worst, meter: Meter) -> Iterator[dict[str, Any]]:
    programme, run = worst.programme, worst.programme.failure.run
    for vectors, values in _points(worst, meter):
        with real.precision(_BITS):
            placed = next(placements(programme, vectors, values), None)
        if placed is None:
            continue
        for digits in (placed.places + 6, _MANY_DIGITS):
            writer = Writer(run, placed, digits)
            try:
                with real.precision(_BITS):
                    witness = writer.witness(instance)
            except UnsupportedError:
                break
            yield witness
            if writer.is_exact:
                break


def _points(worst: Worst, meter: Meter) -> Iterator[tuple[Array, Array]]:
    programme, solution = worst
    own = len(solution.gram) - (not programme.is_cone)
    vectors = factors(solution._replace(gram=solution.gram[:own, :own]))
    for rank in range(1, vectors.shape[1] + 1):
        few = np.zeros((len(solution.gram), rank + 1))
        few[:own, :rank], few[own:, rank] = vectors[:, :rank], np.sqrt(solution.gram[-1, -1])
        meter.spend(programme.rows.left.size * rank / 2000)
        room = programme.rows.at(few, solution.values)
        if (room[~programme.is_equation] > 0).all():
            yield few, solution.values
