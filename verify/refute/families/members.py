"""What a family tells about its members, as formulas in the family's parameters. Trusted."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from verify.language.syntax.node import Node, Shape, inner, make, number, variable, zero

Map: TypeAlias = Callable[[Node], Node]
HALF = number(Fraction(1, 2))


class Parameters:
    """Declares the parameters of the family that stands for one variable."""

    def __init__(self, owner: Node, taken: list[Node]) -> None:
        self.space: Shape = owner.args
        self.declared: dict[str, Node] = {}
        # A witness may leave these out, and they are then 0.
        self.optional: set[str] = set()
        self._owner, self._taken = owner, taken

    def declare(self, name: str, domain: str, shape: Shape = (), optional: bool = False) -> Node:
        # Priming a variable of the statement must never give this name.
        label = f"{self._owner.name}.{name}\0"
        while any(other.name.startswith(label) for other in self._taken):
            label += "\0"
        declared = variable(label, domain, *shape)
        self._taken.append(declared)
        self.declared[name] = declared
        self.optional |= {name} if optional else set()
        return declared

    def positive(self, name: str) -> Node:
        return self.declare(name, "positive")

    def real(self, name: str, optional: bool = False) -> Node:
        return self.declare(name, "real", (), optional)

    def point(self, name: str, optional: bool = False) -> Node:
        return self.declare(name, "real", self.space, optional)


@dataclass(frozen=True)
class Region:
    """A nonempty closed convex set. None stands for what it lacks, or what has no formula."""

    # Exactly that the point is a member.
    contains: Map
    project: Map | None = None
    # From a slope, the member with the least product with it. Among several it is the shortest,
    # because `argmin` must pick alike from equal sets of minimisers.
    lowest: Map | None = None
    # The same for an unbounded set, where it is undefined if there is no such member.
    lowest_if_any: Map | None = None
    diameter: Callable[["Norm"], Node | None] = lambda _: None
    # The centre and radius of a Euclidean ball that holds it.
    within: tuple[Node, Node] | None = None
    constraints: tuple[Node, ...] = ()
    # Whether it is a product of intervals; the whole space; the probability simplex.
    separable: bool = False
    whole: bool = False
    probabilities: bool = False
    only_member: Node | None = None
    # These two only steer the sampler. A rational map onto the set that fixes its members, if
    # `project` will not do; and from a point and a slope, what puts the set uphill of that point.
    retraction: Map | None = None
    uphill: Callable[[Node, Node], Node] | None = None


@dataclass(frozen=True)
class Function:
    """A real function. None stands for what it lacks, or what is not known of it."""

    value: Map
    # For a convex function, one subgradient.
    gradient: Map | None = None
    # What the parameters must satisfy for anything here to hold.
    constraints: tuple[Node, ...] = ()
    # With m the least entry of `least` and M the greatest of `greatest`, the Bregman divergence
    # lies between m/2 |x - y|² in the norm of order 1/reciprocal_order and M/2 |x - y|² in ℓ₂.
    least: tuple[Node, ...] | None = None
    greatest: tuple[Node, ...] | None = None
    reciprocal_order: Node = HALF
    # A Lipschitz constant for the Euclidean norm.
    steepness: Node | None = None
    quadratic: bool = False
    # The gradient is a bijection with this inverse, when the conditions `bijective` hold.
    inverse_gradient: Map | None = None
    bijective: tuple[Node, ...] = ()
    # From a step and a point, when the function is convex.
    prox: Callable[[Node, Node], Node] | None = None
    # Propositions about a point: enough for a zero gradient; enough for a least value, convex or
    # not; and exactly that the function is finite there.
    stationary: Map | None = None
    minimal: Map | None = None
    finite: Map | None = None
    # From a point and a slope: exactly that the slope is a subgradient, where there can be many.
    subgradients: Callable[[Node, Node], Node] | None = None
    # A point where `gradient` is 0. If the function is convex and has no `inverse_gradient`, it is
    # least there alone.
    centre: Node | None = None
    # Whether it is a sum of functions of one entry, so that `prox` takes a step for each entry;
    # and whether it depends only on the distance from `centre`.
    separable: bool = False
    radial: bool = False
    twice_differentiable: bool = False
    # A Lipschitz constant of its Hessian, in the operator norm.
    third: Node | None = None
    # Its infimum over the space, where no formula gives a minimiser.
    infimum: Node | None = None
    # If it is constant on a set and infinite elsewhere, that set.
    domain: Region | None = None

    @property
    def is_linear(self) -> bool:
        return self.quadratic and self.steepness is not None


@dataclass(frozen=True)
class Functions:
    """A sequence of functions. Its constraints cover those of every term."""

    term: Callable[[Node], Function]
    constraints: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Operator:
    """A map from a space to itself."""

    value: Map
    # Every entry of these bounds the modulus of monotonicity from below.
    least: tuple[Node, ...]
    # The greatest entry of these is a Euclidean Lipschitz constant.
    greatest: tuple[Node, ...]
    constraints: tuple[Node, ...] = ()
    # If it acts entry by entry, that constant serves every weighted p-norm.
    entrywise: bool = False
    # Whether |ΔA - c·Δx| <= r·|Δx| for all changes, where c ± r are the two entries of `least`.
    in_disc: bool = False


@dataclass(frozen=True)
class Relation:
    """A maximal monotone operator."""

    # From a step and a point.
    resolvent: Callable[[Node, Node], Node]
    # From a point and a vector: exactly that the vector is in the point's image.
    contains: Callable[[Node, Node], Node]
    # Every entry bounds the modulus of monotonicity from below.
    modulus: Node
    constraints: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Norm:
    """The p-norm of `weights * x`, with p = 1 / reciprocal_order."""

    space: Shape
    reciprocal_order: Node
    weights: Node | None = None
    constraints: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Law:
    """`shift` plus a `law` or `listed` node; sub-Gaussian with this deviation if the shift is 0."""

    law: Node
    deviation: Node | None
    shift: Node | None = None
    constraints: tuple[Node, ...] = ()


Member: TypeAlias = Function | Functions | Operator | Relation | Region | Norm | Law
Family: TypeAlias = Callable[[Parameters], Member]


def total(value: Node) -> Node:
    return make("total", value) if value.shape else value


def largest_entry(value: Node) -> Node:
    return make("largest", value) if value.shape else value


def unless_negative(value: Node, slack: Node) -> Node:
    """The value where no entry of `slack` is negative, and unknown elsewhere."""
    return make("guarded", value, make("unless_negative", slack))


def unknown(shape: Shape) -> Node:
    return unless_negative(zero(shape), number(0) - 1)


def provided(condition: Node, value: Node) -> Node:
    """The value where the condition holds, and unknown where it does not."""
    return make("where", condition, value, unknown(value.shape))


def has_value(value: Node) -> Node:
    """A proposition that is true where the value is defined, and undefined elsewhere."""
    return abs(value) >= 0


def length(vector: Node) -> Node:
    return make("sqrt", inner(vector, vector))


def clamp(value: Node, low: Node, high: Node) -> Node:
    return make("max", low, make("min", value, high))


def entries(space: Shape) -> Node:
    return space[0] if space else number(1)


def nonzero(size: Node) -> Node:
    """A size, or 1 in place of 0, so that 0 divided by it is 0."""
    return size + (1 - make("sign", size))
