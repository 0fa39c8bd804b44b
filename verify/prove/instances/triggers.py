"""Finds the instances of library facts that their triggers ask for, in either search."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property

from verify.kernel.certificate import Cite, InvalidCertificateError
from verify.kernel.library import LIBRARY
from verify.kernel.library.fact import Stage, Trigger
from verify.kernel.logic import gap, has_entries, head, is_comparison
from verify.kernel.normal_form import Algebra
from verify.kernel.rules import infer
from verify.language.errors import StatementError
from verify.language.operators import INTEGER_DOMAINS, RELATIONS
from verify.language.operators.leaves import ZERO
from verify.language.syntax.node import Node, make
from verify.language.syntax.record import Sort
from verify.language.syntax.substitution import substitute
from verify.prove.core.budget import Budget
from verify.prove.instances.matching import Binding, Known, match

# Of one trigger, or of one fact about all points. All pairs of 26 points are within it.
MOST_INSTANCES = 700
_MIRRORED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_UNFIT = (InvalidCertificateError, StatementError, ZeroDivisionError)


@cache
def triggers_at(stage: Stage) -> tuple[tuple[str, Trigger], ...]:
    """With the names of their facts, in the library's order."""
    every = ((name, trigger) for name, fact in LIBRARY.items() for trigger in fact.triggers)
    return tuple((name, trigger) for name, trigger in every if trigger.stage is stage)


class Scene:
    """What patterns are matched against. Each trigger sees the facts as they then stand."""

    def __init__(
        self,
        algebra: Algebra,
        budget: Budget,
        terms: Known,
        facts: Callable[[], Iterable[Node]] = tuple,
        hinted: Sequence[Node] = (),
    ) -> None:
        self.algebra, self.budget = algebra, budget
        self.terms, self.facts, self.hinted = terms, facts, hinted
        self._canonical = cache(algebra.canonical)

    def citations(
        self, stage: Stage, admits: Callable[[Collection[Node]], bool] = lambda values: True
    ) -> Iterator[Cite]:
        """One for each way that a trigger matches, while the budget lasts."""
        for name, trigger in triggers_at(stage):
            bindings: list[Binding] = [{}]
            for choices in trigger.patterns:
                bindings = bindings and self._extended(bindings, choices, admits)
            variables = LIBRARY[name].statement.variables
            for binding in _distinct(bindings, variables, trigger)[:MOST_INSTANCES]:
                if self.budget.exhausted:
                    return
                try:
                    values = self._values(variables, trigger, binding)
                except _UNFIT:
                    continue
                if values is not None:
                    yield Cite(name, values)

    def informative(self, citations: Iterable[Cite]) -> Iterator[Cite]:
        """Without those that repeat an earlier one, or say no more than 0 <= 0 or 0 <= x²."""
        seen: set[Hashable] = {None}
        for citation in citations:
            try:
                contents = set(map(self._content, infer(citation).gives))
            except _UNFIT:
                continue
            if not contents <= seen:
                seen |= contents
                yield citation

    def _content(self, conclusion: Node) -> Hashable:
        if not is_comparison(top := head(conclusion)):
            return top
        difference, allowed = gap(top)
        form = self.algebra.form(difference)
        if len(form.numerator) <= 1 and self.algebra.signs(form) <= allowed:
            return None
        return form.numerator, frozenset(form.denominator.items()), allowed

    def _extended(
        self,
        bindings: list[Binding],
        choices: tuple[Node, ...],
        admits: Callable[[Collection[Node]], bool],
    ) -> list[Binding]:
        """Each binding with each match of one of the patterns, once for equal values."""
        pairs = [(pattern, term) for pattern in choices for term in self._alike(pattern)]
        found: dict[Hashable, Binding] = {}
        for binding in bindings if pairs else ():
            if not self.budget.spend(len(pairs) / 200):
                return []
            for pattern, term in pairs:
                more = match(pattern, term, binding, self.terms, entrywise=False)
                if more is not None and admits(more.values()):
                    key = frozenset((name, self._canonical(value)) for name, value in more.items())
                    found.setdefault(key, more)
        return list(found.values())

    def _alike(self, pattern: Node) -> Iterable[Node]:
        if pattern.op == "variable":
            return self.hinted
        if pattern.op in RELATIONS:
            return filter(None, (_written_like(pattern, fact) for fact in self.facts()))
        if pattern.sort is Sort.TRUTH:
            return (fact for fact in self.facts() if fact.op == pattern.op)
        return self._by_operator.get(pattern.op, ())

    @cached_property
    def _by_operator(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for term in self.terms:
            found.setdefault(term.op, []).append(term)
        return found

    def _values(
        self, variables: Sequence[Node], trigger: Trigger, binding: Binding
    ) -> tuple[Node, ...] | None:
        for term in trigger.near:
            if self._atoms.isdisjoint(self.algebra.form(substitute(term, binding)).atoms):
                return None
        complete: Binding | None = binding
        for name, term in trigger.at.items():
            value = substitute(term, binding)
            # Only its normal form shows that 2πn/π is an integer.
            value = self._canonical(value) if name.domain in INTEGER_DOMAINS else value
            if (complete := match(name, value, complete or {}, {}, entrywise=False)) is None:
                return None
        return tuple((complete or {})[variable] for variable in variables)

    @cached_property
    def _atoms(self) -> set[int]:
        """Those of the facts, apart from bare parameters."""
        forms = (self.algebra.form(gap(fact)[0]) for fact in self.facts() if is_comparison(fact))
        return {a for form in forms for a in form.atoms if self.algebra.nodes[a].op != "variable"}


def _distinct(
    bindings: list[Binding], variables: Sequence[Node], trigger: Trigger
) -> list[Binding]:
    """A pattern may have variables that the fact lacks, and these must not use up its instances."""
    used = {*variables, *(v for term in (*trigger.near, *trigger.at.values()) for v in term.free)}
    found: dict[Hashable, Binding] = {}
    for binding in bindings:
        found.setdefault(frozenset(item for item in binding.items() if item[0] in used), binding)
    return list(found.values())


def _written_like(pattern: Node, fact: Node) -> Node | None:
    """A comparison turned the pattern's way, with a side moved over or repeated to fit it."""
    if pattern.op not in {fact.op, _MIRRORED.get(fact.op)}:
        return None
    if has_entries(pattern) != has_entries(fact):
        return None
    left, right = fact.args if fact.op == pattern.op else fact.args[::-1]
    if pattern.args[1] is ZERO:
        return pattern.with_args([left - right, ZERO])
    shape = left.shape or right.shape
    return pattern.with_args(
        side if side.shape == shape else side * make("fill", 1, *shape) for side in (left, right)
    )
