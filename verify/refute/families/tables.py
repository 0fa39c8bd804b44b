"""Functions, operators and sets that pass through a table. Trusted.

Each is defined on the whole space, and is evaluated only where one row gives its value. Elsewhere
the value is unknown, so the rules that serve every other family serve these too. No trial draws
them: a worst case nominates the table.
"""

from collections.abc import Callable
from dataclasses import replace

from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, equal, fresh, inner, make, variable
from verify.refute.families.members import (
    HALF,
    Family,
    Function,
    Norm,
    Operator,
    Parameters,
    Region,
    Relation,
    provided,
    total,
)

# A formula in a row's number, and in the inputs of a look-up.
_Formula = Callable[..., Node]


def _square(vector: Node) -> Node:
    return inner(vector, vector)


class _Table:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters
        self._points = parameters.declare("points", "sequence", parameters.space)

    def point(self, row: Node) -> Node:
        return make("at", self._points, row)

    def column(self, name: str, of_points: bool = True) -> _Formula:
        terms = self._parameters.declare(name, "sequence", self._parameters.space * of_points)
        return lambda row: make("at", terms, row)

    def look_up(self, cost: _Formula, fits: _Formula, result: _Formula, *inputs: Node) -> Node:
        """The result at a row i with fits(i, j) at every row j. `cost` only guesses i."""
        taken = [v for given in inputs for v in given.free]
        kinds = [("index" if x.domain == "index" else "real", x.shape) for x in inputs]
        kinds[:0] = [("index", ()), ("index", ())]
        i, j, *own = (
            fresh(variable(f"row\0{place}", domain, *shape), taken)
            for place, (domain, shape) in enumerate(kinds)
        )
        formulas = cost(i, *own), fits(i, j, *own), result(i, *own)
        return make("look_up", i, j, *own, self._points, *formulas, *inputs)

    def peak(self, value: _Formula, *inputs: Node) -> Node:
        return self.look_up(
            lambda i, *own: -value(i, *own),
            lambda i, j, *own: value(i, *own) >= value(j, *own),
            value,
            *inputs,
        )

    def each(self, holds: _Formula, *inputs: Node) -> Node:
        """True if it holds at every row, and otherwise unknown."""
        checked = self.look_up(
            lambda *_: ZERO, lambda _, j, *own: holds(j, *own), lambda *_: ZERO, *inputs
        )
        return equal(checked, 0)

    def each_pair(self, holds: _Formula) -> Node:
        return self.each(lambda i: self.each(holds, i))

    def at_point(self, fits: _Formula, result: _Formula, x: Node) -> Node:
        return self.look_up(lambda i, x: _square(x - self.point(i)), fits, result, x)

    def backward(self, slope: _Formula, bend: Node, fits: _Formula, step: Node, z: Node) -> Node:
        """The x with x + step·M(x) = z, for a map M that is slope + bend·(x - point) at a row."""

        def move(i: Node, step: Node, z: Node) -> Node:
            return (z - self.point(i) - step * slope(i)) / (1 + step * bend)

        return self.look_up(
            lambda *row: _square(move(*row)),
            lambda i, j, *own: fits(i, j, self.point(i) + move(i, *own)),
            lambda i, *own: self.point(i) + move(i, *own),
            step,
            z,
        )


class _Parabolas(_Table):
    """Row i gives the parabola m_i of curvature `bend`, with its value and gradient at its point.

    Each m_i - bend·|x|²/2 is affine.
    """

    def __init__(self, parameters: Parameters, bend: Node) -> None:
        super().__init__(parameters)
        self.gradient, self.value = self.column("gradients"), self.column("values", False)
        self.bend = bend

    def height(self, i: Node, x: Node) -> Node:
        away = x - self.point(i)
        return self.value(i) + inner(self.gradient(i) + self.bend / 2 * away, away)

    def slope(self, i: Node, x: Node) -> Node:
        return self.gradient(i) + self.bend * (x - self.point(i))

    def function(self, prevails: _Formula, *bounds: Node) -> Function:
        """The one that agrees with m_i to first order wherever i prevails over every other row."""

        def fits(i: Node, j: Node, x: Node) -> Node:
            return make("or", equal(i, j), prevails(i, j, x))

        # With affine pieces, each gradient is a mean of the table's.
        steepest = make("sqrt", self.peak(lambda i: _square(self.gradient(i))))
        return Function(
            value=lambda x: self.at_point(fits, self.height, x),
            gradient=lambda x: self.at_point(fits, self.slope, x),
            constraints=(*bounds, self.each_pair(lambda i, j: prevails(i, j, self.point(i)))),
            least=(self.bend,),
            steepness=provided(equal(self.bend, 0), steepest),
            prox=lambda step, z: self.backward(self.gradient, self.bend, fits, step, z),
            infimum=self._infimum(),
        )

    def _infimum(self) -> Node:
        """A convex function is least at a row with no slope. With no such row it may be -∞."""

        def steepness(i: Node) -> Node:
            return _square(self.gradient(i))

        def at_flat_row(result: _Formula) -> Node:
            return self.look_up(steepness, lambda i, _: equal(steepness(i), 0), result)

        is_attained = make("and", self.bend >= 0, equal(at_flat_row(steepness), 0))
        return provided(is_attained, at_flat_row(self.value))


def _convex(parameters: Parameters) -> Function:
    """The greatest of the parabolas. Its chosen subgradient is that of the first such row."""
    table = _Parabolas(parameters, parameters.real("least", True))
    function = table.function(lambda i, j, x: table.height(i, x) >= table.height(j, x))
    prox = function.prox

    def is_first(i: Node, j: Node, x: Node) -> Node:
        lead = table.height(i, x) - table.height(j, x)
        return make("or", equal(i, j), make("or", lead > 0, make("and", i < j, lead >= 0)))

    return replace(
        function,
        gradient=lambda x: table.at_point(is_first, table.slope, x),
        subgradients=prox and (lambda x, slope: equal(prox(ONE, x + slope), x)),
    )


def _smoothed(table: _Parabolas, least: Node, greatest: Node) -> Function:
    """Its curvature is `least` near the rows, or else `greatest`, and always between the two.

    Let the table's `bend` be `least`, ℓ = greatest - least, and a_j = m_j - bend·|x|²/2 have slope
    γ_j. The function is bend·|x|²/2 plus the Moreau envelope, at 1/ℓ, of the greatest a_j +
    |γ_j|²/(2ℓ). That envelope is convex and ℓ-smooth. It agrees with a_i where piece i is greatest
    at x - γ_i/ℓ, which is where each ℓ·(m_i - m_j) >= |γ_i - γ_j|²/2. At the rows, these are the
    inequalities of Taylor, Hendrickx and Glineur (2017). For the other `bend`, negate it all.
    """
    room = least + greatest - 2 * table.bend

    def prevails(i: Node, j: Node, x: Node) -> Node:
        lead = table.height(i, x) - table.height(j, x)
        return 2 * room * lead >= _square(table.slope(i, x) - table.slope(j, x))

    function = table.function(prevails, least < greatest)
    return replace(function, least=(least,), greatest=(greatest,))


def _smooth(parameters: Parameters) -> Function:
    least, greatest = parameters.real("least", True), parameters.real("greatest")
    return _smoothed(_Parabolas(parameters, least), least, greatest)


def _floored(parameters: Parameters) -> Function:
    """Its infimum is the least of its parabolas' minima (Drori and Shamir, 2020).

    Write the envelope as a maximum over weights on the rows, and minimise over x first. With
    least <= 0, what is left is concave in the weights, so one row attains it.
    """
    least, greatest = parameters.real("least", True), parameters.positive("greatest")
    table = _Parabolas(parameters, greatest)
    function = _smoothed(table, least, greatest)

    lowest = -table.peak(lambda i: _square(table.gradient(i)) / (2 * greatest) - table.value(i))
    return replace(
        function,
        constraints=(least <= 0, *function.constraints),
        minimal=lambda x: function.value(x) <= lowest,
        infimum=lowest,
    )


def _polytope(parameters: Parameters) -> Region:
    """The convex hull of the points. A projection or a minimiser is known if it is one of them."""
    table = _Table(parameters)
    point = table.point

    def project(z: Node) -> Node:
        return table.at_point(
            lambda i, j, z: inner(z - point(i), point(j) - point(i)) <= 0, lambda i, _: point(i), z
        )

    def lowest(slope: Node) -> Node:
        return table.look_up(
            lambda i, slope: inner(slope, point(i)),
            lambda i, j, slope: make("or", equal(i, j), inner(slope, point(j) - point(i)) > 0),
            lambda i, _: point(i),
            slope,
        )

    def diameter(norm: Norm) -> Node | None:
        widest = table.peak(lambda i: table.peak(lambda j, x: _square(x - point(j)), point(i)))
        is_euclidean = norm.reciprocal_order is HALF and norm.weights is None
        return make("sqrt", widest) if is_euclidean else None

    return Region(lambda x: equal(project(x), x), project, lowest, diameter=diameter)


class _Map(_Table):
    """centre·x + N(x), where N is spread-Lipschitz, and constant within `radius` of each point.

    The constraint says that N is so on those balls: moving two points within them takes at most
    4·radius·|their difference|₁ from its square. Kirszbraun's theorem extends N to the space.
    """

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self.image = self.column("images")
        self.least, self.greatest = parameters.real("least", True), parameters.real("greatest")
        self._radius = parameters.real("radius", True)
        self.centre, spread = (self.least + self.greatest) / 2, (self.greatest - self.least) / 2

        def agree(i: Node, j: Node) -> Node:
            apart = self.point(i) - self.point(j)
            room = _square(apart) - 4 * self._radius * total(abs(apart))
            return _square(self.image(i) - self.image(j) - self.centre * apart) <= spread**2 * room

        self.constraints = (spread > 0, self._radius >= 0, self.each_pair(agree))

    def is_near(self, i: Node, _: Node, x: Node) -> Node:
        return _square(x - self.point(i)) <= self._radius**2

    def value(self, x: Node) -> Node:
        return self.at_point(
            self.is_near, lambda i, x: self.image(i) + self.centre * (x - self.point(i)), x
        )


def _operator(parameters: Parameters) -> Operator:
    table = _Map(parameters)
    ends = (table.least, table.greatest)
    return Operator(table.value, ends, (-ends[0], ends[1]), table.constraints, in_disc=True)


def _relation(parameters: Parameters) -> Relation:
    """A continuous monotone map of the whole space is maximal."""
    table = _Map(parameters)
    return Relation(
        resolvent=lambda step, z: table.backward(table.image, table.centre, table.is_near, step, z),
        contains=lambda x, image: equal(image, table.value(x)),
        modulus=table.least,
        constraints=(table.least >= 0, *table.constraints),
    )


_SMOOTH: dict[str, Family] = {"smooth_table": _smooth}
# By the variable's domain.
TABLES: dict[str, dict[str, Family]] = {
    "differentiable": _SMOOTH | {"floored_table": _floored},
    "convex": _SMOOTH | {"convex_table": _convex},
    "closed_convex": _SMOOTH | {"convex_table": _convex},
    "operator": {"operator_table": _operator},
    "maximal_monotone": {"operator_table": _relation},
    "set": {"polytope": _polytope},
}
