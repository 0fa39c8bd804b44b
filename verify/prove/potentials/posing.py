"""Poses the question for one window: the start, the step and the end, each with its facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from verify.kernel.logic import gap
from verify.kernel.ratios import Monomial
from verify.language.analysis.signs import NONNEGATIVE
from verify.language.operators.leaves import ONE, ZERO
from verify.language.syntax.node import Node, inner, number, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_norm
from verify.prove.core.branch import Branch
from verify.prove.core.terms import Terms, outside_runs
from verify.prove.potentials.constants import constants_of, is_power, restricted
from verify.prove.potentials.coordinates import Coordinates, UnsuitableError
from verify.prove.potentials.forms import Basis, Form, Key, Reader, times
from verify.prove.potentials.horizon import Horizon
from verify.prove.potentials.identities import Fact, Identity, Question
from verify.prove.potentials.quotients import Quotient
from verify.prove.potentials.scene import Scene, gather
from verify.prove.potentials.vectors import Spoken, is_named_vector
from verify.prove.potentials.windows import Window
from verify.prove.programme.rows import Rows, as_ratio

if TYPE_CHECKING:
    from verify.prove.prover import Prover

_MOST_VECTORS = 16
# For a random step with these terms, the comparisons that hold on average given its past.
Averages: TypeAlias = Callable[[Terms], Iterable[Node]]


class Feature(NamedTuple):
    """weight × scalar, or weight × scalar × the inner product of a pair."""

    scalar: Node = ONE
    pair: tuple[Node, ...] = ()
    weight: Node = ONE  # a power of a number that the run computes

    @property
    def node(self) -> Node:
        factors = [f for f in (self.weight, self.scalar) if f is not ONE]
        value, *rest = [*factors, *([inner(*self.pair)] if self.pair else [])] or [ONE]
        for factor in rest:
            value *= factor
        return value


class Part:
    """One identity as the kernel sees it."""

    def __init__(self, scene: Scene, reader: Reader, claims: Sequence[Node]) -> None:
        self.scene, self.reader = scene, reader
        self.forms = dict(self._linear())
        spoken_of = [
            *self.forms.values(),
            *(reader.form(reader.algebra.form(gap(c)[0])) for c in claims),
        ]
        self.spoken = Spoken(reader, scene.zeros, spoken_of)
        self.basis = Basis(reader, scene.zeros)
        # What the identity's facts stand for: comparisons, and values that are never negative.
        self.facts: list[Node] = []

    def _linear(self) -> Iterator[tuple[Node, Form]]:
        """The facts that are linear in inner products and function values."""
        for fact in (f for f in self.scene.comparisons if not all(v.whole for v in f.free)):
            with suppress(UnsuitableError):
                form = self.reader.form(self.reader.algebra.form(gap(fact)[0]))
                if any(key != Key(()) for key in form) and all(map(self._is_plain, form)):
                    yield fact, form

    def _is_plain(self, key: Key) -> bool:
        nodes = [self.reader.algebra.nodes[atom] for atom, _ in key.scalars]
        is_length = any(node.op == "sqrt" and any(v.shape for v in node.free) for node in nodes)
        return not is_length and not (key.pair and key.scalars)


class Posed:
    """The parts, and the question's identities, are those of the start, the step and the end."""

    def __init__(
        self,
        branch: Branch,
        horizon: Horizon,
        window: Window,
        prover: Prover,
        on_average: Averages | None = None,
    ) -> None:
        self.horizon, self.window, self.algebra = horizon, window, branch.algebra
        self.rows = Rows(branch.algebra, branch.context.signs)
        self.claim = horizon.ahead(horizon.claim, window.lead)
        self.guard = horizon.ahead(horizon.guard, window.lead)
        self.premise = horizon.ahead(horizon.premise, window.lead)
        self.first = number(window.first)
        self.least = max(horizon.start - window.lead, 0)  # the first step that the end speaks of
        self.starts = self._starts()
        scenes = self._scenes(branch, prover)
        if on_average:
            scenes[1].comparisons.extend(on_average(scenes[1].terms))
        self.parts = self._parts(branch, scenes)
        start, step, end = self.parts
        self.vectors = self._choose_bases()
        claim = end.basis.form(gap(self.claim)[0])
        self.features = self._features(claim)
        self.rate = self._rate(claim)
        nodes = [feature.node for feature in self.features]
        first = [start.basis.form(horizon.at(node, self.first)) for node in nodes]
        now = [times(step.basis.form(node), -self.rate) for node in nodes]
        later = [step.basis.form(horizon.ahead(node, 1)) for node in nodes]
        last = [times(end.basis.form(node), -1) for node in nodes]
        identities = [
            self._identity(start, first)._replace(counter=self.coordinates.one.like(window.first)),
            self._identity(step, now, later),
            self._identity(end, last, claim=claim),
        ]
        self.question = Question(self.coordinates, identities)

    def moves(self, node: Node) -> bool:
        return self.horizon.counter in node.free

    def _starts(self) -> list[Node]:
        """Where the run starts, unless its steps go on using that."""
        horizon, own = self.horizon, self.window.terms
        first = Terms(self.algebra, [horizon.at(node, ZERO) for node in own]).all
        used = Terms(self.algebra, [horizon.ahead(node, 1) for node in own]).all
        plain = (n for n in first if is_named_vector(n) and n.op in {"variable", "at"})
        return [node for node in plain if node not in used and first[node] is None]

    def _lasts(self, node: Node) -> bool:
        """Whether it is the same at every step, and has nothing to do with the start."""
        return not self.moves(node) and set(self.starts).isdisjoint(walk(node))

    def _scenes(self, branch: Branch, prover: Prover) -> list[Scene]:
        horizon, counter, now = self.horizon, self.horizon.counter, self.window.terms
        claimed = Terms(self.algebra, [self.claim]).all
        own = (n for n in claimed if n.op in {"apply", "grad", "variable", "at"})
        fixed = [node for node in own if node.sort is Sort.VALUE and not self.moves(node)]
        lasting = list(filter(self._lasts, fixed))
        first = [horizon.at(node, self.first) for node in now]
        later = [horizon.ahead(node, 1) for node in now]
        settings = [
            ([horizon.at(self.guard, self.first)], [*first, *fixed], []),
            (
                [counter >= self.first, horizon.ahead(self.guard, 1)],
                [*now, *later, *lasting],
                self.starts,
            ),
            (
                [counter >= self.least, self.guard, self.premise],
                [*now, *self.window.beyond, *lasting],
                self.starts,
            ),
        ]
        return [gather(branch, *setting, prover) for setting in settings]

    def _parts(self, branch: Branch, scenes: Sequence[Scene]) -> list[Part]:
        counter, context = self.horizon.counter, scenes[1].branch.context
        values = [gap(fact)[0] for scene in scenes for fact in (self.claim, *scene.comparisons)]
        values += [node for scene in scenes for node in scene.zeros]
        values += filter(is_named_vector, scenes[1].terms.all)
        constants = constants_of(Rows(self.algebra, context.signs), counter, values)
        general = [fact for fact in scenes[0].comparisons if fact in branch.facts]
        self.coordinates = restricted(Coordinates(context, counter, constants), branch, general)
        parts = []
        for scene in scenes:
            own = [fact for fact in scene.comparisons if self.moves(fact)]
            # How fast the run's own numbers grow matters only at the end.
            own = [f for f in own if scene is scenes[2] or not self._grows(f)]
            coordinates = restricted(self.coordinates, branch, own)
            later = [self.horizon.ahead(self.claim, 1)] if scene is scenes[1] else []
            parts.append(Part(scene, Reader(self.algebra, coordinates), [self.claim, *later]))
        return parts

    def _grows(self, fact: Node) -> bool:
        (clock,) = self.algebra.form(self.horizon.counter).atoms
        atoms = self.algebra.form(gap(fact)[0]).atoms
        return clock in atoms and len(atoms) > 1

    def _choose_bases(self) -> list[Node]:
        """The potential's vectors. Each basis starts with them."""
        start, step, _ = self.parts
        fixed = [n for n in step.scene.terms.all if is_named_vector(n) and self._lasts(n)]
        begun = set(walk(*(self.horizon.at(node, ZERO) for node in self.window.terms)))
        # A minimiser comes before a start that the steps go on using.
        fixed.sort(key=lambda node: (node.op != "variable", node in begun))
        vectors = step.spoken.differences([n for n in self.window.terms if n.shape], fixed)
        for part in self.parts:
            own = (
                [self.horizon.at(node, self.first) for node in vectors]
                if part is start
                else vectors
            )
            named = (n for n in part.scene.terms.all if is_named_vector(n) and n not in self.starts)
            others = sorted(
                filter(part.reader.vector, named), key=lambda n: n not in self.window.terms
            )
            for node in [*own, *part.spoken.differences(others, [*fixed, *self.starts])]:
                part.basis.add(node)
            if len(part.basis.nodes) - part.basis.zeros > _MOST_VECTORS:
                raise UnsuitableError
        return vectors

    def _features(self, claim: Form) -> list[Feature]:
        """Products of the window's vectors, its values, and what does not move."""
        pairs = combinations_with_replacement(self.vectors, 2)
        found = [Feature(pair=(u, v)) for u, v in pairs if u.shape == v.shape]
        found += [Feature(node) for node in self.window.terms if not node.shape]
        compared = (key for form in self.parts[1].forms.values() for key in form if not key.pair)
        for key in dict.fromkeys([*claim, *compared]):
            atoms = [self.algebra.nodes[a] for a, _ in key.scalars if not self._is_power(a)]
            pair = tuple(self.parts[2].basis.nodes[place] for place in key.pair)
            if not any(map(self.moves, [*atoms, *pair])):
                found.append(Feature(self._scalar(key.scalars), pair))
        found += map(
            Feature, self._whole_terms() if self.window.lead and self.algebra.powers else ()
        )
        distinct = {self.algebra.canonical(f.node): f for f in reversed(found)}
        weights = [ONE, *(w for number in self.window.numbers for w in (number, number**2))]
        return [f._replace(weight=w) for f in reversed(distinct.values()) for w in weights]

    def _whole_terms(self) -> Iterator[Node]:
        """Each point's distance from a minimiser, and the slack of each fact about these two.

        The products span them, but with roots in the steps only by weights of a high degree.
        """
        step, own = self.parts[1], self.window.terms
        points = {node.args[1]: None for node in own if node.op in {"apply", "grad"}}
        for fact in step.forms:
            called = (n for n in outside_runs(fact) if n.op in {"apply", "grad", "bregman"})
            met = {p for n in called if not is_norm(n.args[0]) for p in n.args[1:]}
            if len(moving := set(filter(self.moves, met))) == 1 and moving <= points.keys():
                yield gap(fact)[0]
                for other in met - moving:
                    yield from (inner(point - other, point - other) for point in moving)

    def _is_power(self, atom: int) -> bool:
        return is_power(self.algebra.nodes[atom], self.horizon.counter)

    def powers(self, scalars: Monomial) -> Node:
        """Those among the atoms, as the claim writes them."""
        own = tuple(item for item in scalars if self._is_power(item[0]))
        written = [n for n in walk(self.horizon.claim) if is_power(n, self.horizon.counter)]
        for power in (form for n in written for form in (n, n**2, 1 / n, 1 / n**2) if own):
            if Key(own) in self.parts[2].reader.form(self.algebra.form(power)):
                return power
        return self.algebra.node(as_ratio(own))

    def _scalar(self, scalars: Monomial) -> Node:
        rest = self.algebra.node(as_ratio(tuple(i for i in scalars if not self._is_power(i[0]))))
        power = self.powers(scalars)
        return rest if power is ONE else power if rest is ONE else power * rest

    def _rate(self, claim: Form) -> Quotient:
        """The factor by which the claim's power changes in a step."""
        power = next((p for key in claim if (p := self.powers(key.scalars)) is not ONE), ONE)
        now, later = (self.parts[1].basis.form(self.horizon.ahead(power, lead)) for lead in (0, 1))
        if now.keys() != later.keys():
            raise UnsuitableError
        return next(later[key] / value for key, value in now.items())

    def _identity(
        self, part: Part, now: Sequence[Form], later: Sequence[Form] = (), claim: Form | None = None
    ) -> Identity:
        coordinates = part.reader.coordinates
        found: dict[object, tuple[Node, Fact]] = {}
        for fact, plain in part.forms.items():
            if form := part.basis.rewritten(plain):
                values = {key: value.value(coordinates.sample) for key, value in form.items()}
                size = abs(values[min(values)])
                mark = fact.op == "eq", *sorted((key, v / size) for key, v in values.items())
                found.setdefault(mark, (fact, Fact(form, fact.op == "eq")))
        forms = [*now, *later, claim or {}, *(fact.form for _, fact in found.values())]
        for key in dict.fromkeys(key for form in forms for key in form):
            if not key.pair and self.rows.signs(key.scalars) <= NONNEGATIVE:
                found[key] = self.algebra.node(as_ratio(key.scalars)), Fact({key: coordinates.one})
        part.facts = [source for source, _ in found.values()]
        facts = [fact for _, fact in found.values()]
        return Identity(coordinates, coordinates.counter, facts, now, later, claim)
