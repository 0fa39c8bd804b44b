"""The table of atoms: the terms that the normal form treats as unknowns. Trusted.

An atom is a scalar, or a vector that stands for its entry at any one position. So a ratio that
mentions vector atoms is a vector, computed entry by entry.
"""

from collections.abc import Mapping
from fractions import Fraction

from verify.kernel.ratios import Monomial, Polynomial, Ratio, single
from verify.language.analysis import signs
from verify.language.analysis.signs import Signs
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, Shape, fold, make, number


class Atoms:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self._numbers: dict[Node, int] = {}
        # atom -> (k, r) where atom**k equals r, and r mentions only earlier atoms.
        self.powers: dict[int, tuple[int, Ratio]] = {}

    def atom(self, node: Node, power: tuple[int, Ratio] | None = None) -> Ratio:
        if node not in self._numbers:
            self._numbers[node] = len(self.nodes)
            if power is not None:
                self.powers[len(self.nodes)] = power
            self.nodes.append(node)
        return Ratio.polynomial(single(self._numbers[node]))

    def only_atom(self, ratio: Ratio) -> Node | None:
        """The atom that `ratio` is, if it is just one."""
        alone = ratio.atoms and not ratio.denominator and ratio.numerator == single(ratio.atoms[0])
        return self.nodes[ratio.atoms[0]] if alone else None

    def reduce(self, ratio: Ratio) -> Ratio:
        """Apply sqrt(p)² = p and its like, and cancel."""
        while self.powers and (lowered := self._lower(ratio)) is not None:
            ratio = lowered
        return ratio.cancelled()

    def _lower(self, ratio: Ratio) -> Ratio | None:
        for atom in reversed(ratio.atoms):
            if atom not in self.powers:
                continue
            order, value = self.powers[atom]
            if times := ratio.denominator.get(single(atom), 0) // order:
                power = Ratio.polynomial(single(atom)) ** order
                return (ratio * power**times).cancelled() / value**times
            groups: dict[int, list[tuple[Monomial, Fraction]]] = {}
            for monomial, coefficient in ratio.numerator:
                times, rest = divmod(dict(monomial).get(atom, 0), order)
                kept = tuple(
                    (a, rest if a == atom else p) for a, p in monomial if a != atom or rest
                )
                groups.setdefault(times, []).append((kept, coefficient))
            if any(groups):
                parts = (Ratio.polynomial(terms) * value**k for k, terms in groups.items())
                return Ratio.sum(parts) * ratio.over_denominator()
        return None

    def node(self, ratio: Ratio, shape: Shape = ()) -> Node:
        """A tree with this normal form. With a `shape`, a scalar is repeated to fill it."""
        result = self._polynomial_node(ratio.numerator)
        below = [_raised(self._polynomial_node(f), p) for f, p in sorted(ratio.denominator.items())]
        if below:
            result = result / fold("mul", below, ONE)
        return make("fill", result, *shape) if shape and not result.shape else result

    def _polynomial_node(self, polynomial: Polynomial) -> Node:
        added: list[Node] = []
        taken: list[Node] = []
        for monomial, coefficient in polynomial:
            factors = [_raised(self.nodes[atom], power) for atom, power in monomial]
            scale = [] if abs(coefficient) == 1 else [number(abs(coefficient))]
            (added if coefficient > 0 else taken).append(fold("mul", scale + factors, ONE))
        plus, minus = fold("add", added, ZERO), fold("add", taken, ZERO)
        if minus.op == "number" and not added:
            return number(-minus.data)
        return plus if not taken else plus - minus if added else -minus

    def signs(self, ratio: Ratio, known: Mapping[Polynomial, Signs] | None = None) -> Signs:
        """The signs that the ratio can take, from those of its atoms and of `known` factors."""
        known = known or {}
        below = [
            signs.power_signs(self._polynomial_signs(factor, known) - signs.NOUGHT, power)
            for factor, power in ratio.denominator.items()
        ]
        plain = signs.product_signs([self._polynomial_signs(ratio.numerator, known), *below])
        if (len(plain) <= 1 and not known) or len(ratio.numerator) <= 1:
            return plain
        content, factors = Ratio.polynomial(ratio.numerator).factors()
        above = [signs.power_signs(self._polynomial_signs(f, known), p) for f, p in factors.items()]
        return plain & signs.product_signs([signs.sign_of_number(content), *above, *below])

    def _polynomial_signs(self, polynomial: Polynomial, known: Mapping[Polynomial, Signs]) -> Signs:
        def of_power(atom: int, power: int) -> Signs:
            own = signs.signs_of(self.nodes[atom]) & known.get(single(atom), signs.ANY)
            if known and 0 in own and atom in self.powers:
                # A root or an absolute value vanishes only where its argument does.
                own &= signs.NONZERO | self.signs(self.powers[atom][1], known)
            return signs.power_signs(own, power)

        terms = (
            signs.product_signs([signs.sign_of_number(c), *(of_power(*p) for p in monomial)])
            for monomial, c in polynomial
        )
        return signs.sum_signs(terms) & known.get(polynomial, signs.ANY)


def _raised(base: Node, power: int) -> Node:
    return base if power == 1 else base**power
