"""The kernel's rules as search tries them out: with its own arithmetic, which is the faster."""

from collections.abc import Sequence
from functools import reduce
from operator import mul

from verify.kernel.certificate import InvalidCertificateError, Proof
from verify.kernel.checker import run
from verify.kernel.context import Context
from verify.kernel.ratios import Ratio


def add_up(rows: Sequence[Sequence[Ratio]]) -> Ratio:
    return Ratio.sum(reduce(mul, row) for row in rows)


def closes(context: Context, proof: Proof) -> bool:
    """Apply the steps to `context`, and say whether they are valid and close its branch."""
    try:
        return run(context, proof, add_up=add_up)
    except InvalidCertificateError:
        return False
