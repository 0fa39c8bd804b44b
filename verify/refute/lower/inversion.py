"""Inverting a map that acts entry by entry, such as the gradient of a separable potential. Trusted.

The chain rule leaves terms that cancel: the hyperbolic entropy's gradient is asinh(x/γ) plus two
radicals that differ only in form. So the formula is first written as a sum of products of atoms
with rational exponents, which keeps its value wherever it is defined. What is left is then peeled,
one injective operation at a time.
"""

import math
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from verify.language.analysis.signs import POSITIVE, signs_of
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, fold, make, number

# Atoms by their place in a list, in order, each with its exponent.
Product: TypeAlias = tuple[tuple[int, Fraction], ...]
Sum: TypeAlias = dict[Product, Fraction]

_INVERSES = {"asinh": "sinh", "sinh": "asinh", "log": "exp"}
_MOST_TERMS, _LARGEST_EXPONENT = 64, 16


class Inverse(NamedTuple):
    """The only point that can have a given image, provided that these factors are nowhere 0."""

    point: Node
    factors: tuple[Node, ...]


def invert(formula: Node, variable: Node, image: Node) -> Inverse | None:
    algebra, factors = _Algebra(), []
    while formula is not variable:
        parts = algebra.split(formula, variable)
        if parts is None:
            return None
        factor, powers, constant = parts
        factors.append(factor)
        peeled = _peel(powers, (image - constant) / factor)
        if peeled is None or (peeled[0] is formula and formula is not variable):
            return None
        formula, image = peeled
    return Inverse(image, tuple(factors))


def _peel(powers: dict[Node, Fraction], image: Node) -> tuple[Node, Node] | None:
    """If this product is an injective function of something: that, and the value it must have."""
    (atom, exponent), *others = sorted(powers.items(), key=lambda item: item[0].op)
    inside = atom.args[0] if atom.args else atom
    signed_root = make("sign", image) * abs(image) ** number(1 / exponent)
    if others:
        signed = (
            atom.op == "abs" and others == [(make("sign", inside), Fraction(1))] and exponent > 0
        )
        return (inside, signed_root) if signed else None
    if exponent != 1:
        return (atom, signed_root) if exponent > 0 and exponent % 2 == 1 else None
    if atom.op in _INVERSES:
        return inside, make(_INVERSES[atom.op], image)
    return atom, image


class _Algebra:
    def __init__(self) -> None:
        self._atoms: list[Node] = []
        self._known: dict[Node, Sum] = {}

    def split(self, node: Node, variable: Node) -> tuple[Node, dict[Node, Fraction], Node] | None:
        """The node as factor * product + constant, where only the product has the variable."""
        groups: dict[Product, Sum] = {}
        for product, weight in self._expand(node).items():
            moving = tuple(item for item in product if variable in self._atoms[item[0]].free)
            fixed = tuple(item for item in product if item not in moving)
            groups.setdefault(moving, {})[fixed] = weight
        constant = self._rebuild(groups.pop((), {}))
        if len(groups) != 1:
            return None
        ((moving, factor),) = groups.items()
        return self._rebuild(factor), {self._atoms[k]: power for k, power in moving}, constant

    def _expand(self, node: Node) -> Sum:
        if node not in self._known:
            terms = self._by_operator(node)
            small = terms is not None and len(terms) <= _MOST_TERMS
            self._known[node] = terms if terms is not None and small else self._atom(node)
        return self._known[node]

    def _by_operator(self, node: Node) -> Sum | None:
        args = node.args
        match node.op:
            case "number":
                return {(): node.data} if node.data else {}
            case "fill" | "guarded":
                return self._expand(args[0])
            case "neg" | "add" | "sub":
                start = {} if node.op == "neg" else self._expand(args[0])
                sign = Fraction(1 if node.op == "add" else -1)
                return _add(start, _multiply({(): sign}, self._expand(args[-1])))
            case "mul":
                return _multiply(*map(self._expand, args))
            case "div":
                return _multiply(self._expand(args[0]), self._raise(args[1], Fraction(-1)))
            case "sqrt":
                return self._raise(args[0], Fraction(1, 2))
            case "pow" if args[1].op == "number" and 0 < abs(args[1].data) <= _LARGEST_EXPONENT:
                return self._raise(args[0], args[1].data)
        return None

    def _atom(self, node: Node, exponent: Fraction = Fraction(1)) -> Sum:
        if node not in self._atoms:
            self._atoms.append(node)
        return {((self._atoms.index(node), exponent),): Fraction(1)}

    def _raise(self, node: Node, exponent: Fraction) -> Sum:
        terms = self._expand(node)
        if len(terms) == 1 and exponent.denominator == 1:
            ((product, weight),) = terms.items()
            return {tuple((k, power * exponent) for k, power in product): weight ** int(exponent)}
        # Positive factors common to all terms come out, so that equal radicals look alike.
        places = sorted({k for product in terms for k, _ in product})
        positive = [k for k in places if signs_of(self._atoms[k]) == POSITIVE]
        common = [(k, min(dict(p).get(k, Fraction(0)) for p in terms)) for k in positive]
        root = _root(abs(terms[min(terms)]), exponent.denominator) if terms else Fraction(1)
        divisor = {tuple((k, -power) for k, power in common): root**-exponent.denominator}
        outside = {tuple((k, power * exponent) for k, power in common): root**exponent.numerator}
        rest = self._rebuild(_multiply(terms, divisor))
        return _multiply(outside, {(): Fraction(1)} if rest is ONE else self._atom(rest, exponent))

    def _rebuild(self, terms: Sum) -> Node:
        summands = []
        for product, weight in sorted(terms.items()):
            factors = [
                self._atoms[k] ** number(n) if n != 1 else self._atoms[k] for k, n in product
            ]
            summands.append(fold("mul", ([number(weight)] if weight != 1 else []) + factors, ONE))
        return fold("add", summands, ZERO)


def _root(value: Fraction, order: int) -> Fraction:
    """The value itself or its square root, if that is asked for and is rational; otherwise 1."""
    root = Fraction(math.isqrt(value.numerator), math.isqrt(value.denominator))
    return value if order == 1 else root if order == 2 and root**2 == value else Fraction(1)


def _add(left: Sum, right: Sum) -> Sum:
    total = {product: left.get(product, 0) + right.get(product, 0) for product in left | right}
    return {product: Fraction(weight) for product, weight in total.items() if weight}


def _multiply(left: Sum, right: Sum) -> Sum:
    total: Sum = {}
    for first, weight in left.items():
        for second, other_weight in right.items():
            powers = dict(first)
            for place, power in second:
                powers[place] = powers.get(place, Fraction(0)) + power
            product = tuple(sorted(item for item in powers.items() if item[1]))
            total[product] = total.get(product, Fraction(0)) + weight * other_weight
    return _add(total, {})
