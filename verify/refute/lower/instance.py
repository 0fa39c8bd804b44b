"""A statement with a family chosen for each abstract variable, ready to evaluate. Trusted.

A point that meets an instance's hypotheses and breaks one of its goals refutes the statement.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from verify.language.analysis.conditions import conditions
from verify.language.errors import NotDifferentiableError
from verify.language.operators.chance import finiteness
from verify.language.operators.leaves import RANDOM_DOMAINS, TRUE
from verify.language.statement import Statement
from verify.language.syntax.node import Node, make, walk
from verify.language.syntax.substitution import substitute
from verify.language.user_family import UserFamily
from verify.refute.evaluate.laws import has_density
from verify.refute.evaluate.ranges import has_endless_part, range_of
from verify.refute.evaluate.rules import INEXACT
from verify.refute.families.catalogue import FAMILIES
from verify.refute.families.members import Function, Law, Member, Parameters
from verify.refute.families.randomness import RANDOM_FAMILIES
from verify.refute.families.tables import TABLES
from verify.refute.families.tails import TAILS, sequence_of
from verify.refute.lower import properties
from verify.refute.lower.draws import as_sums
from verify.refute.lower.lowerer import Lowerer
from verify.refute.lower.opening import Opener, meaning_of
from verify.refute.lower.space import Space, stated_laws
from verify.refute.lower.tidying import always_defined, tidy

LOOPS = {"recurrence", "sum", "product", "first", "forall", "exists"}
# What its declaration says of a variable that a witness gives, apart from being whole.
DOMAINS: dict[str, Callable[[Node], list[Node]]] = {
    **dict.fromkeys(["real", "integer", "sequence"], lambda _: []),
    "positive": lambda variable: [variable > 0],
    "index": lambda variable: [variable >= 0],
    "dimension": lambda variable: [variable >= 1],
}


class Hypothesis(NamedTuple):
    # As the author wrote it; for a family's own constraint, the variable that it stands for.
    source: Node
    check: Node
    # Whether `check` only implies the source, so that its failure shows nothing.
    sufficient: bool = False


def abstract_variables(statement: Statement) -> tuple[Node, ...]:
    """Those that need a family."""
    kinds, drawn = FAMILIES.keys() | RANDOM_FAMILIES.keys(), stated_laws(statement)
    return tuple(v for v in statement.variables if v.domain in kinds and v not in drawn)


def family_names(abstract: Node) -> list[str]:
    kinds: dict[str, Any] = {**FAMILIES, **RANDOM_FAMILIES, "sequence": TAILS}
    return list(kinds[str(abstract.domain)])


def _has_no_gaps(formula: Node) -> bool:
    """Whether an author's formula is evidently defined wherever an abstract function would be."""
    point = formula.args[0]
    try:
        return not conditions(formula(point) if formula.shape else make("grad", formula, point))
    except NotDifferentiableError:
        return False


class Instance:
    def __init__(
        self, statement: Statement, choice: Mapping[Node, str], users: Sequence[UserFamily] = ()
    ) -> None:
        self.statement, self.choice = statement, dict(choice)
        parts = (*statement.hypotheses, *statement.conclusions)
        self._taken = [node for node in walk(*parts) if node.op == "variable"]
        self.parameters: dict[Node, Parameters] = {}
        self.trusted: list[UserFamily] = []
        self.members: dict[Node, Member] = {}
        stated, concluded = self._choose_members(users)
        self.space = Space(statement, choice, self.parameters, self.members)
        self.lowerer = Lowerer(self.members, self.space)
        self._finite_means = [x for part in (*stated, *concluded) for x in finiteness(part)]
        opener = Opener(statement.variables, self._taken, self.lowerer)
        stated = [part for hypothesis in stated for part in opener.hypotheses(hypothesis)]
        self.stated = tuple(stated)
        self.conclusions: list[Node] = []
        # For each conclusion, whether a point where its goal is undefined shows that it is.
        self.strict: list[bool] = []
        whole = all(_has_no_gaps(f.formula) for f in users if choice.get(f.stands_for) == f.name)
        for conclusion in concluded:
            before = len(opener.loosened)
            self.conclusions.append(opener.conclusion(conclusion))
            self.strict.append(whole and len(opener.loosened) == before)
        self.drawn = tuple(opener.drawn)
        self.goals = tuple(map(self.lowerer.lower, self.conclusions))
        # Parts that no point of this instance can be certified to meet, or to give a value.
        self.uncertified: list[Node] = []
        self.hypotheses = [*self._own_constraints(), *map(self._hypothesis, stated)]
        own = [p for parameters in self.parameters.values() for p in parameters.declared.values()]
        found = (v for tree in (*stated, *self.conclusions) for v in tree.free)
        own += [self.space.terms] * any(self.space.terms in tree.free for tree in self._lowered)
        named = dict.fromkeys((*statement.variables, *self.drawn, *own, *found))
        named = {v: None for v in named if v not in self.space.members and v.domain != "measure"}
        self.variables = tuple(v for v in named if v.domain in DOMAINS and v not in choice)
        self.uncertified += [v for v in named if v.domain not in DOMAINS and v not in choice]
        declared = (part for v in self.variables for part in DOMAINS[str(v.domain)](v))
        self.hypotheses[:0] = [Hypothesis(part, part) for part in declared]
        endless = filter(has_endless_part, (hypothesis.check for hypothesis in self.hypotheses))
        self._add_assumptions([*self.conclusions, *stated, *endless])
        self.uncertified += self.lowerer.unsupported
        self.guards = opener.guards

    @property
    def _lowered(self) -> tuple[Node, ...]:
        return (*(hypothesis.check for hypothesis in self.hypotheses), *self.goals)

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(walk(*self._lowered))

    @cached_property
    def dimensions(self) -> tuple[Node, ...]:
        """The variables that give something its size. Any other dimension is just an integer."""
        sized = {size for node in (*self.nodes, *self.variables) for size in node.shape}
        sized |= {node.args[1] for node in self.nodes if node.op == "options"}
        return tuple(v for v in self.variables if v in sized and v.domain == "dimension")

    @cached_property
    def has_loops(self) -> bool:
        return any(node.op in LOOPS for node in self.nodes)

    @cached_property
    def is_approximate(self) -> bool:
        """Whether a part of it can be computed only in float64."""
        return any(node.op in INEXACT for node in self.nodes)

    @cached_property
    def chances(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.op in {"probability", "expectation"})

    @cached_property
    def perhaps_infinite(self) -> tuple[Node, ...]:
        """The means that the claim assumes finite, and whose form does not show it.

        Each is lowered by itself too, since a gradient or a formula may drop it from the claim.
        """
        nodes, lowerer = list(walk(*self._finite_means)), Lowerer(self.members, self.space)
        laws = [member.law for member in self.members.values() if isinstance(member, Law)]
        parts = walk(*nodes, *laws, *self.space.laws.values())
        if any(part.op == "first" or has_density(part) for part in parts):
            for node in nodes:
                if node.op == "property" and node.data == "integrable":
                    lowerer.lower(make("expectation", *node.args[0].args))
        doubtful = (*self.lowerer.perhaps_infinite, *lowerer.perhaps_infinite, *lowerer.unsupported)
        return tuple(dict.fromkeys(doubtful))

    def has_one_value(self, mean: Node) -> bool:
        """Whether a lowered mean is in the claim, and mentions no variable that ranges."""
        around = (node for node in self.nodes if node.bound and mean in walk(node))
        throughout = (node for node in walk(*self._finite_means) if node.op == "forall")
        ranging = {*self.drawn, *(v for binder in (*around, *throughout) for v in binder.bound)}
        return mean in self.nodes and set(mean.free) <= set(self.variables) - ranging

    def _choose_members(self, users: Sequence[UserFamily]) -> tuple[list[Node], list[Node]]:
        """Returns the hypotheses and conclusions, with users' formulas put in."""
        stated, formulas = list(self.statement.hypotheses), {}
        for abstract, name in self.choice.items():
            parameters = self.parameters[abstract] = Parameters(abstract, self._taken)
            own = [f for f in users if f.stands_for is abstract and f.name == name]
            if abstract.domain == "sequence":
                formulas[abstract] = sequence_of(name, parameters)
                continue
            if abstract.domain in RANDOM_FAMILIES:
                continue
            if not own:
                known = FAMILIES[str(abstract.domain)] | TABLES.get(str(abstract.domain), {})
                self.members[abstract] = known[name](parameters)
                continue
            family = own[0]
            renamed = {
                v: parameters.declare(v.name, str(v.domain), v.args)
                for v in family.parameters(self.statement)
            }
            formulas[abstract] = substitute(family.formula, renamed)
            given = [substitute(condition, renamed) for condition in family.given]
            if any(hypothesis in family.ensures for hypothesis in stated):
                self.trusted.append(family)
            stated = given + [part for part in stated if part not in family.ensures]
        concluded = [substitute(part, formulas) for part in self.statement.conclusions]
        return [substitute(part, formulas) for part in stated], concluded

    def _own_constraints(self) -> list[Hypothesis]:
        found = []
        for abstract, member in self.members.items():
            constraints = list(member.constraints)
            if abstract.domain in {"convex", "closed_convex"} and isinstance(member, Function):
                constraints += filter(None, [properties.convex(member)])
            found += [Hypothesis(abstract, self.lowerer.rewrite(part)) for part in constraints]
        lower = self.lowerer.lower
        return found + [Hypothesis(own, lower(part)) for own, part in self.space.constraints]

    def _hypothesis(self, source: Node) -> Hypothesis:
        return Hypothesis(source, *self._check(source))

    def _check(self, node: Node) -> tuple[Node, bool]:
        """A lowered proposition that implies this one, and whether it may say more."""
        node = self.space.uncapturing(node)
        lower, args = self.lowerer.lower, node.args
        if node.op == "property" and self.lowerer.equivalent(node) is None:
            enough = self.lowerer.sufficient(node)
            is_concrete = not any(v.domain in {*FAMILIES, *RANDOM_DOMAINS} for v in node.free)
            if enough is None and is_concrete and (meaning := meaning_of(node)):
                return self._check(meaning)
            return enough or lower(node), enough is not None
        if node.op == "named":
            return self._check(args[0])
        if node.op == "and":
            (left, loose), (right, also) = map(self._check, args)
            return tidy(make("and", left, right)), loose or also
        if node.op == "implies":
            right, loose = self._check(args[1])
            return make("implies", lower(args[0]), right), loose
        if node.op != "forall":
            return lower(node), False
        if (enough := self.lowerer.sufficient(node)) is not None:
            return enough, True
        bound, guard, (body, loose) = args[0], lower(args[1]), self._check(args[2])
        if guard is TRUE and body.op == "implies":
            guard, body = body.args
        is_endless = range_of(bound, guard, TRUE).floor is None and always_defined(guard)
        if bound not in body.free and (guard is TRUE or is_endless):
            return body, loose or guard is not TRUE
        return make("forall", bound, guard, as_sums(body) if is_endless else body), loose

    def _add_assumptions(self, parts: Sequence[Node]) -> None:
        # A variable may be free in one place and bound in another, where it takes other values.
        bound = {v for node in walk(*parts) if node.op != "lambda" for v in node.bound}
        known = set(self.variables) - bound
        for assumption in self.lowerer.assumptions:
            for index in assumption.free:
                if index not in known and range_of(index, TRUE, assumption).sequences:
                    assumption = make("forall", index, TRUE, assumption)
            if not known.issuperset(assumption.free):
                # It speaks of a bound variable, so no choice of the free ones can ensure it.
                self.uncertified.append(assumption)
            elif all(assumption is not hypothesis.check for hypothesis in self.hypotheses):
                self.hypotheses.append(Hypothesis(assumption, assumption, sufficient=True))
