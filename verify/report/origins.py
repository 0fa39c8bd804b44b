"""Where each fact of a proof comes from, in words that a reader knows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from enum import IntEnum, auto
from typing import NamedTuple

from verify.kernel.logic import gap, head, is_comparison, is_matrix_equation
from verify.kernel.normal_form import Algebra
from verify.language.operators.logic import stopping_time
from verify.language.syntax.node import Node
from verify.language.typesetting.boxes import Line, joined, width, words
from verify.report import facts
from verify.report.routine import gist
from verify.report.tidying import TidyFormulas

_PROPERTIES = {
    "convex": "convexity",
    "quadratic": "the quadratic form",
    "smooth": "smoothness",
    "strongly_convex": "strong convexity",
    "lipschitz": "the Lipschitz bound",
    "monotone": "monotonicity",
    "cocoercive": "cocoercivity",
    "relatively_smooth": "relative smoothness",
    "relatively_convex": "relative strong convexity",
    "minimiser": "the least value",
    "subgradient": "the subgradient inequality",
    "iid_draws": "the law",
    "martingale_noise": "the zero mean",
    "noise_variance": "the variance bound",
    "sub_gaussian_noise": "the sub-Gaussian bound",
    "sub_gaussian_value": "the sub-Gaussian bound",
    "independent": "independence",
}
_WIDEST_QUOTED, _MOST_LISTED = 30, 6


class Kind(IntEnum):
    """In the order in which they are listed."""

    CLAIM = auto()
    STEP = auto()
    PRINCIPLE = auto()  # a function's class, a textbook fact, or a definition
    ASSUMPTION = auto()
    HYPOTHESIS = auto()
    MINOR = auto()  # not worth listing


class Origin(NamedTuple):
    name: Line
    # Whether a sum shows the name in place of the fact. A short fact is clearer as it is.
    stands_for_fact: bool = True
    # Whether it is the negation of what is being proved.
    is_goal: bool = False
    kind: Kind = Kind.PRINCIPLE
    # What it was drawn from, if by a step that is not told.
    parts: tuple[Origin, ...] = ()
    # Of a hypothesis, from 1.
    number: int = 0

    def roots(self) -> list[Origin]:
        return [root for part in self.parts for root in part.roots()] if self.parts else [self]


def minor(name: str) -> Origin:
    return Origin(words(name), False, kind=Kind.MINOR)


GOAL = Origin(words("the contrary supposition"), False, True, Kind.MINOR)
HYPOTHESIS_OF_INDUCTION = Origin(words("the induction hypothesis"), kind=Kind.ASSUMPTION)
CASE = minor("the present case")
OTHER_CASE = minor("the case ruled out above")
ROUTINE = minor("the signs of what is known")
IDENTITY = minor("expanding both sides")
FINITE = minor("the finiteness of the means")
INTEGRABLE = minor("a routine check of integrability")
DEFINED = minor("the domain of its terms")
MEAN_VALUE = Origin(words("the mean value theorem"))
SUMMING = Origin(words(facts.spoken("sum_over_coordinates")))


def of_hypothesis(hypothesis: Node, position: int, formula: TidyFormulas) -> Origin:
    if hypothesis.op == "property" and hypothesis.data in _PROPERTIES:
        return Origin(words(_PROPERTIES[hypothesis.data] + " of ") + formula(hypothesis.args[0]))
    is_general = head(hypothesis).op == "forall"
    number = position + 1
    return Origin(words(f"hypothesis H{number}"), is_general, kind=Kind.HYPOTHESIS, number=number)


def of_step(label: str) -> Origin:
    return Origin(words(f"step {label}"), kind=Kind.STEP)


def of_claim(title: str) -> Origin:
    """A title that is more than a name and a number is quoted, to set it off from the sentence."""
    return Origin(words(title if len(title.split()) <= 2 else f"“{title}”"), kind=Kind.CLAIM)


def of_library_fact(name: str, premises: Iterable[Origin] = ()) -> Origin:
    if name.startswith("integrable_"):
        return INTEGRABLE
    own = Origin(words(facts.spoken(name)))
    is_rounding = name.startswith(("floor_", "ceil_"))
    if name == "square_nonnegative" or (facts.is_elementary(name) and not is_rounding):
        return minor(facts.spoken(name))
    given = tuple(premise for premise in premises if premise.kind is not Kind.MINOR)
    if own == SUMMING and given:
        own = Origin(given[-1].name + words(", summed over the coordinates"))
        return own._replace(parts=(given[-1], SUMMING))
    return own._replace(parts=(own, *given)) if given else own


def drawn_from(sources: Sequence[Origin]) -> Origin:
    """The origin of a fact that takes only a routine step from these."""
    kept = salient(sources)
    if len(kept) <= 1:
        return next((s for s in (*kept, *sources) if s is not DEFINED), ROUTINE)
    return Origin(listed(kept), False, parts=tuple(kept))


def salient(sources: Iterable[Origin]) -> list[Origin]:
    roots = dict.fromkeys(root for source in sources for root in source.roots())
    return sorted((root for root in roots if root.kind is not Kind.MINOR), key=lambda o: o.kind)


def listed(sources: Sequence[Origin]) -> Line:
    names = list(dict.fromkeys(source.name for source in sources if not source.number))
    if numbers := sorted({source.number for source in sources if source.number}):
        noun = "hypotheses" if numbers[1:] else "hypothesis"
        names.append(words(f"{noun} {', '.join(f'H{number}' for number in numbers)}"))
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED - 1 :] = [words(f"{len(names) - _MOST_LISTED + 1} more facts")]
    *front, last = names
    return joined(front, words(", ")) + words(" and ") + last if front else last


class Origins:
    """The origins of the facts on one branch. A fact keeps the first that it is given."""

    def __init__(self, formula: TidyFormulas) -> None:
        self._formula = formula
        self._known: dict[Node, Origin] = {}
        # What is being proved, as in "step (2)".
        self._aim = "the claim"

    def __getitem__(self, fact: Node) -> Origin:
        return self._known.get(fact) or self._known.get(head(fact), DEFINED)

    def all(self) -> set[Origin]:
        return set(self._known.values())

    def matrix_equations(self) -> list[Node]:
        return [fact for fact in self._known if is_matrix_equation(head(fact))]

    def of_restatement(self, fact: Node, algebra: Algebra) -> Origin:
        """The origin of the fact, or of a comparison that says the same up to a positive factor."""
        if (origin := self[fact]) is not DEFINED:
            return origin
        if is_comparison(head(fact)):
            wanted = gist(head(fact), algebra)
            for known in reversed(self._known):
                if is_comparison(known) and gist(known, algebra) == wanted:
                    return self._known[known]
            if head(fact).op == "eq" and not algebra.form(gap(head(fact))[0]):
                return IDENTITY
        return ROUTINE

    def branch(self, aim: str | None = None) -> Origins:
        """Under a new aim, the denial of the old one is an assumption like any other."""
        twin = copy(self)
        twin._known = dict(self._known)
        if aim:
            denial = Origin(words(f"the denial of {self._aim}"), False, kind=Kind.ASSUMPTION)
            twin._known |= {fact: denial for fact, o in self._known.items() if o.is_goal}
            twin._aim = aim
        return twin

    def record(self, fact: Node, origin: Origin) -> None:
        top = head(fact)
        origin = origin if origin.is_goal else self._before_stopping(fact) or origin
        for form in (fact, top):
            if origin.is_goal or form not in self._known:
                self._known[form] = origin
        if top.op == "and":
            # To deny "A implies B" is to assume A, and to deny B.
            self.record(top.args[0], self._assumed(top.args[0]) if origin.is_goal else origin)
            self.record(top.args[1], origin)

    def _assumed(self, fact: Node) -> Origin:
        if (known := self._known.get(fact)) and not known.is_goal:
            return known
        said = self._formula(plainly(fact))
        quoted = words("the assumption ") + said
        name = quoted if width(said) <= _WIDEST_QUOTED else words(f"the premise of {self._aim}")
        return Origin(name, False, kind=Kind.ASSUMPTION)

    def _before_stopping(self, fact: Node) -> Origin | None:
        """To say that a stopping time is late is to say that its condition fails until then."""
        relation = fact.args[0] if fact.op == "not" else fact
        if relation.op not in {"lt", "le", "gt", "ge"} or head(fact).op != "forall":
            return None
        time = next((side for side in relation.args if stopping_time(side)), None)
        if time is None:
            return None
        defined = Origin(words("the definition of ") + self._formula(time), False)
        since = words(", as " if relation is fact else ", as it is false that ")
        return Origin(defined.name + since + self._formula(relation), False, parts=(defined,))


def plainly(proposition: Node) -> Node:
    return head(proposition) if proposition.op == "not" else proposition
