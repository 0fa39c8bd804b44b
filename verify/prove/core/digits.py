"""Comparisons between numbers, such as nested roots, which an enclosure settles at once."""

from verify.kernel.certificate import Exclude, Proof, Subdivide
from verify.kernel.logic import is_comparison
from verify.prove.core.branch import Branch

_PRECISIONS = (128, 1024, 8192)


def by_digits(branch: Branch, precisions: tuple[int, ...] = _PRECISIONS) -> Proof | None:
    denials = tuple(branch.goal)[-1:]
    if not any(is_comparison(denial) and not denial.free for denial in denials):
        return None
    steps = (Subdivide(denials, (), bits, (Exclude(denials[0]),)) for bits in precisions)
    return next(filter(None, map(branch.close, steps)), None)
