"""Reading and building normal forms as polynomials in chosen atoms.

An *unknown* is an atom that is not an elementary function of others: a variable, but also one
coordinate of a vector, a norm or an inner product.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import gcd, lcm

from verify.enclosure.interval import OPERATIONS
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Monomial, Ratio, single
from verify.language.syntax.node import Node

UNIT, NIL = Ratio.of(1), Ratio.of(0)


@lru_cache(maxsize=1 << 14)
def parts_of(node: Node) -> tuple[Node, ...]:
    """The subterms down to the unknowns, arguments first."""
    inside = map(parts_of, node.args) if node.op in OPERATIONS else ()
    return tuple(dict.fromkeys([*(part for parts in inside for part in parts), node]))


@lru_cache(maxsize=1 << 14)
def unknowns_of(node: Node) -> tuple[Node, ...]:
    return tuple(p for p in parts_of(node) if p.op != "number" and p.op not in OPERATIONS)


def unknowns(algebra: Algebra, *forms: Ratio) -> tuple[Node, ...]:
    atoms = (algebra.nodes[atom] for form in forms for atom in form.atoms)
    return tuple(dict.fromkeys(unknown for atom in atoms for unknown in unknowns_of(atom)))


def nested_atoms(algebra: Algebra, *forms: Ratio) -> list[int]:
    """The atoms of the forms and of those atoms' arguments, innermost first."""
    found: dict[int, None] = {}

    def visit(form: Ratio) -> None:
        for atom in form.atoms:
            if atom not in found:
                node = algebra.nodes[atom]
                for argument in node.args if node.op in OPERATIONS else ():
                    visit(algebra.form(argument))
                found[atom] = None

    for form in forms:
        visit(form)
    return list(found)


def atoms_of(algebra: Algebra, *forms: Ratio) -> list[Node]:
    """The same atoms, as terms."""
    return [algebra.nodes[atom] for atom in nested_atoms(algebra, *forms)]


def is_root(node: Node) -> bool:
    return node.op == "sqrt" or (node.op == "pow" and node.args[1].op == "number")


def is_exponential(node: Node) -> bool:
    """Whether an atom is exp(u), or a root of that."""
    return node.op == "exp" or (is_root(node) and node.args[0].op == "exp")


def is_compound(node: Node) -> bool:
    """Whether an atom is exp(u), or a root of that, with u more than a single unknown."""
    if not is_exponential(node):
        return False
    (exponent,) = (node if node.op == "exp" else node.args[0]).args
    return bool(unknowns_of(exponent)) and exponent not in unknowns_of(exponent)


def transcendentals(algebra: Algebra, *forms: Ratio) -> list[Node]:
    """The atoms, at any depth, that are not algebraic functions of the unknowns."""
    nodes = atoms_of(algebra, *forms)
    return [n for n in nodes if n.op in OPERATIONS and not is_root(n) and unknowns_of(n)]


def has_waves(algebra: Algebra, *forms: Ratio) -> bool:
    return any(atom.op in {"sin", "cos"} for atom in transcendentals(algebra, *forms))


def complexity(algebra: Algebra, form: Ratio) -> tuple[int, int, int, int]:
    """Orders forms from simple to hard.

    The third measure, the degrees of the coefficients of the functions, falls when a polynomial
    in x and exp(x) is differentiated, so following it always comes to an end.
    """
    functions = transcendentals(algebra, form)
    roots = sum(is_root(algebra.nodes[atom]) for atom in nested_atoms(algebra, form))
    groups = collect(form, lambda atom: algebra.nodes[atom] in functions).values()
    span = sum(1 + max(sum(p for _, p in m) for m, _ in group.numerator) for group in groups)
    # The sine and cosine of one angle count as one function.
    kinds = {(node.op.replace("cos", "sin"), node.args) for node in functions}
    return len(kinds), roots, span, len(form.numerator)


def replaced(node: Node, old: Node, new: Node) -> Node:
    """Substitute for an unknown, but not inside other unknowns."""
    done = {old: new}
    for part in parts_of(node):
        if part not in done:
            inside = part.op in OPERATIONS and old in parts_of(part)
            done[part] = part.with_args(done[arg] for arg in part.args) if inside else part
    return done[node]


def common_unit(values: Sequence[Fraction]) -> Fraction:
    """The largest rational of which all the values are whole multiples."""
    return Fraction(gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values)))


def of_atom(atom: int) -> Ratio:
    return Ratio.polynomial(single(atom))


def of_monomial(monomial: Monomial) -> Ratio:
    return Ratio.polynomial([(monomial, Fraction(1))])


def factors_of(form: Ratio) -> Iterator[tuple[Ratio, int]]:
    return ((Ratio.polynomial(factor), power) for factor, power in form.factors()[1].items())


def collect(form: Ratio, chosen: Callable[[int], bool]) -> dict[Monomial, Ratio]:
    """The numerator's coefficients as a polynomial in the chosen atoms."""
    groups: dict[Monomial, list[tuple[Monomial, Fraction]]] = {}
    for monomial, coefficient in form.numerator:
        key = tuple(item for item in monomial if chosen(item[0]))
        rest = tuple(item for item in monomial if item not in key)
        groups.setdefault(key, []).append((rest, coefficient))
    return {key: Ratio.polynomial(terms) for key, terms in groups.items()}


def coefficients(form: Ratio, atom: int) -> list[Ratio]:
    """The numerator's coefficients by the power of one atom, from the constant one up."""
    groups = {key[0][1] if key else 0: c for key, c in collect(form, atom.__eq__).items()}
    return [groups.get(power, NIL) for power in range(max(groups, default=0) + 1)]


def carriers(algebra: Algebra, form: Ratio, unknown: Node) -> list[int]:
    """The atoms through which a form depends on an unknown."""
    return [atom for atom in form.atoms if unknown in unknowns_of(algebra.nodes[atom])]


def as_polynomial(algebra: Algebra, form: Ratio, unknown: Node) -> list[Ratio] | None:
    """The coefficients of a form that is a polynomial in the unknown, from the constant one up."""
    through, below = carriers(algebra, form, unknown), form.over_denominator()
    if [algebra.nodes[atom] for atom in through] != [unknown] or through[0] in below.atoms:
        return None
    return [(part * below).cancelled() for part in coefficients(form, through[0])]


def as_linear(algebra: Algebra, form: Ratio, unknown: Node) -> tuple[Ratio, Ratio] | None:
    """The slope and the root of a form that is linear in the unknown."""
    parts = as_polynomial(algebra, form, unknown)
    if parts is None or len(parts) != 2:
        return None
    return parts[1], algebra.reduce(-parts[0] / parts[1])


def by_degree(algebra: Algebra, form: Ratio) -> dict[int, Ratio]:
    """The homogeneous parts of the numerator, by their degree in the atoms that vary."""
    groups: dict[int, list[tuple[Monomial, Fraction]]] = {0: []} if not form else {}
    for monomial, coefficient in form.numerator:
        degree = sum(power for atom, power in monomial if algebra.nodes[atom].free)
        groups.setdefault(degree, []).append((monomial, coefficient))
    return {degree: Ratio.polynomial(terms) for degree, terms in groups.items()}


def summands(node: Node) -> list[Node]:
    """The terms of a sum as it is written, with its signs and constant factors spread over them."""
    if node.op == "add":
        return [term for arg in node.args for term in summands(arg)]
    if node.op in {"sub", "neg"}:
        kept = summands(node.args[0]) if node.op == "sub" else []
        return kept + [-term for term in summands(node.args[-1])]
    if node.op in {"mul", "div"} and not unknowns_of(node.args[1]):
        return [node.with_args([term, node.args[1]]) for term in summands(node.args[0])]
    if node.op == "mul" and not unknowns_of(node.args[0]):
        return [node.args[0] * term for term in summands(node.args[1])]
    return [node]


def roots_in(algebra: Algebra, form: Ratio) -> list[int]:
    """The form's own atoms that are roots of something that varies."""
    nodes = {atom: algebra.nodes[atom] for atom in form.atoms if atom in algebra.powers}
    return [atom for atom, node in nodes.items() if is_root(node) and unknowns_of(node)]
