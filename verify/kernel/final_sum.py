"""The sum that decides a `Combine`, on SymPy's polynomial rings. Trusted.

Search adds up the same terms with our own arithmetic. Both start from the same normal forms.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache, reduce
from itertools import compress
from operator import or_
from typing import Any

from verify.kernel.ratios import Polynomial, Ratio, admit_product, fraction


def sum_of_products(rows: Sequence[Sequence[Ratio]]) -> Ratio:
    atoms = sorted({atom for row in rows for factor in row for atom in factor.atoms})
    places = {atom: place for place, atom in enumerate(atoms)}
    ring = _ring(16 * (1 + len(atoms) // 16))

    def times(left: Any, polynomial: Polynomial) -> Any:
        right = ring.zero
        for monomial, value in polynomial:
            powers = [0] * ring.ngens
            for atom, power in monomial:
                powers[places[atom]] = power
            right[tuple(powers)] = ring.domain(value.numerator, value.denominator)
        admit_product(left, right)
        return left * right

    below = [sum((Counter(f.denominator) for f in row), Counter[Polynomial]()) for row in rows]
    common = reduce(or_, below, Counter[Polynomial]())
    total = ring.zero
    for row, own in zip(rows, below, strict=True):
        factors = [factor.numerator for factor in (*row, Ratio.over(common - own) ** -1)]
        total += reduce(times, sorted(factors, key=len), ring.one)
    terms = (
        (tuple(compress(zip(atoms, p, strict=False), p)), fraction(c)) for p, c in total.items()
    )
    return Ratio.polynomial(terms) * Ratio.over(dict(common))


@cache
def _ring(size: int) -> Any:
    from sympy import QQ, ring  # slow to load, and many proofs have no `Combine`

    return ring(f"a:{size}", QQ)[0]
