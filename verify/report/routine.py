"""Which parts of a certificate a reader would take for granted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from verify.kernel import certificate as steps
from verify.kernel.certificate import Proof, Step
from verify.kernel.checker import all_steps
from verify.kernel.logic import gap, has_entries, head, is_comparison
from verify.kernel.normal_form import Algebra
from verify.kernel.ratios import Ratio
from verify.kernel.rules import infer
from verify.language.analysis.signs import POSITIVE, signs_of
from verify.language.operators.leaves import ONE
from verify.language.syntax.node import Node, walk
from verify.report.facts import is_elementary

_LINEAR = frozenset({"add", "sub", "neg"})
_MOST_LINEAR_TERMS = 4
_OF_LAWS = steps.Separate | steps.Resample | steps.Transfer | steps.Draw
_CALCULATING = steps.Subdivide | steps.Rewrite | steps.Let | steps.MeanValue
_PLAIN = steps.Have | steps.Resolve | steps.Contradiction | steps.Obtain | steps.Describe
_ALGEBRAIC = _LINEAR | {"variable", "mul", "div", "pow", "sqrt"}
_MOST_READABLE_TERMS, _LONGEST_READABLE_NUMBER = 12, 10**5


def side_conditions(proof: Proof) -> frozenset[Node]:
    """What is shown only so that a later step's terms have values."""
    needed = (infer(step).needs for step in all_steps(proof) if not _needs_substance(step))
    return frozenset(condition for conditions in needed for condition in conditions)


def _needs_substance(step: Step) -> bool:
    return isinstance(step, steps.Cite | steps.Contradiction)


def is_about_integrability(proposition: Node) -> bool:
    """Whether all that it says is that some means are finite."""
    if proposition.op == "and":
        return all(map(is_about_integrability, proposition.args))
    if proposition.op in {"forall", "implies", "surely"}:
        return is_about_integrability(proposition.args[-1])
    if proposition.op == "not" and proposition.args[0].op == "not":
        return is_about_integrability(proposition.args[0].args[0])
    return proposition.op == "property" and proposition.data == "integrable"


def is_evident(proof: Proof) -> bool:
    return all(isinstance(step, steps.Contradiction | steps.Obtain) for step in proof)


def is_routine(proof: Proof) -> bool:
    """Whether it takes only logic, signs, and a few linear facts such as t < t + 1."""
    return all(map(_is_routine_step, all_steps(proof)))


def _is_routine_step(step: Step) -> bool:
    match step:
        case steps.Combine(terms):
            sides = (side for term in terms for fact in term.facts for side in head(fact).args)
            plain = all(term.square is ONE and len(term.facts) <= 1 for term in terms)
            return plain and len(terms) <= _MOST_LINEAR_TERMS and all(map(_is_linear, sides))
        case steps.Cite(source):
            return source == "integer_gap"
    return not isinstance(step, steps.Induction | steps.MeanValue | steps.Subdivide | _OF_LAWS)


def _is_linear(term: Node) -> bool:
    return term.op in {"number", "variable"} or (
        term.op in _LINEAR and all(map(_is_linear, term.args))
    )


def is_unreadable(terms: tuple[steps.Term, ...]) -> bool:
    """Whether a sum has the many terms or the long numbers that a solver leaves."""
    parts = walk(*(part for term in terms for part in (term.weight, term.square)))
    sizes = (max(abs(p.data.numerator), p.data.denominator) for p in parts if p.op == "number")
    return len(terms) > _MOST_READABLE_TERMS or max(sizes, default=0) > _LONGEST_READABLE_NUMBER


def is_arithmetic(proof: Proof) -> bool:
    """Whether it is a calculation on real numbers, with no idea that its steps would show."""
    every = list(all_steps(proof))
    is_messy = any(
        isinstance(step, _CALCULATING)
        or (isinstance(step, steps.Combine) and is_unreadable(step.terms))
        for step in every
    )
    return is_messy and all(map(_is_on_numbers, every))


def is_algebraic(step: steps.MeanValue) -> bool:
    return all(p.op in _ALGEBRAIC or step.variable not in p.free for p in walk(step.term))


def _is_on_numbers(step: Step) -> bool:
    match step:
        case steps.Cite(source):
            return isinstance(source, str) and is_elementary(source)
        case steps.Combine(terms):
            return not any(term.square.shape for term in terms)
        case steps.MeanValue():
            return is_algebraic(step)
    return isinstance(step, _CALCULATING | _PLAIN)


def without_spare_steps(proof: Proof, algebra: Algebra, kept: tuple[Node, ...] = ()) -> Proof:
    """Search cites a fact at every vector in sight. This drops what then leads nowhere."""
    return _Uses(algebra, kept).prune(proof)


class _Uses:
    """What the later steps of a proof quote, and the comparisons that they take as evident."""

    def __init__(self, algebra: Algebra, kept: tuple[Node, ...]) -> None:
        self._algebra, self._quoted, self._evident = algebra, set(kept), set[Node]()

    def prune(self, proof: Proof) -> Proof:
        kept: list[Step] = []
        for step in reversed(proof):
            inference = infer(step)
            if _is_offered(step, proof[-1]) and not any(map(self._is_wanted, inference.gives)):
                continue
            if isinstance(step, steps.Have | steps.Resolve):
                inner = _Uses(self._algebra, ())
                step = replace(step, proof=inner.prune(step.proof))
                self._quoted |= inner._quoted
                self._evident |= inner._evident
            needs = {part for need in inference.needs for part in _parts(need)}
            self._quoted |= needs | {part for fact in inference.uses for part in _parts(fact)}
            self._evident |= set(filter(is_comparison, needs))
            kept.append(step)
        return tuple(reversed(kept))

    def _is_wanted(self, fact: Node) -> bool:
        if not self._quoted.isdisjoint(parts := list(_parts(fact))):
            return True
        own = {gist(part, self._algebra) for part in parts if is_comparison(part)}
        return any(gist(need, self._algebra) in own for need in self._evident)


def _is_offered(step: Step, last: Step) -> bool:
    if isinstance(step, steps.Cite):
        # What is evident at the end may be so by the sign of any fact.
        is_summing = isinstance(step.source, str) and step.source.endswith("sum_over_coordinates")
        return is_summing or isinstance(last, steps.Combine | steps.Subdivide)
    if not isinstance(step, steps.Have):
        return False
    cites = (s for s in step.proof if isinstance(s, steps.Cite) and not isinstance(s.source, str))
    return is_comparison(step.proposition) and has_entries(step.proposition) and any(cites)


def _parts(fact: Node) -> Iterator[Node]:
    top = head(fact)
    yield from (fact, top)
    for part in top.args if top.op == "and" else ():
        yield from _parts(part)


@lru_cache(maxsize=1 << 12)
def gist(comparison: Node, algebra: Algebra) -> object:
    """Equal for comparisons that say the same, up to a positive factor."""
    difference, allowed = gap(comparison)
    if signs_of(difference) <= allowed or signs_of(difference).isdisjoint(allowed):
        return comparison  # the kernel had no need to expand it, and it may be too large
    content, factors = algebra.form(difference).factors()
    telling = (f for f in factors if algebra.signs(Ratio.polynomial(f)) != POSITIVE)
    kind = comparison.op if comparison.op in {"eq", "ne"} else content > 0
    return kind, frozenset((factor, factors[factor]) for factor in telling)
