"""The rules that add facts. Trusted.

Each rule is a pure function from a step to what it needs and what it gives. Whatever a step
brings in must first be shown to be defined, which keeps every fact defined.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from verify.kernel import certificate as steps
from verify.kernel import chance
from verify.kernel.certificate import InvalidCertificateError, Step
from verify.kernel.descriptions import description, weierstrass
from verify.kernel.library import LIBRARY
from verify.kernel.logic import head, instance, negate, universal
from verify.kernel.runs import invariant
from verify.language.analysis.conditions import conditions, expand
from verify.language.analysis.continuity import is_continuous
from verify.language.analysis.convexity import closed_convexity
from verify.language.analysis.gradient import gradient
from verify.language.operators import INTEGER_DOMAINS
from verify.language.operators.chance import finiteness
from verify.language.operators.leaves import TRUE
from verify.language.operators.logic import stopping_time
from verify.language.statement import Statement
from verify.language.syntax.node import Node, equal, fresh, make, variable, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import class_of, is_integer, is_norm
from verify.language.syntax.substitution import rewrite, substitute


class Inference(NamedTuple):
    uses: tuple[Node, ...] = ()  # must be facts
    needs: tuple[Node, ...] = ()  # must be evident; each is defined if those before it hold
    refutes: Node | None = None  # the step's own proof must derive a contradiction from this
    introduces: Node | None = None  # a variable that must be new
    gives: tuple[Node, ...] = ()


def defined(*terms: Node) -> tuple[Node, ...]:
    return tuple(dict.fromkeys(c.proposition for term in terms for c in conditions(term)))


def infer(step: Step) -> Inference:
    """What a step needs and gives. A closing step gives nothing; see `checker.py`."""
    match step:
        case steps.Assume(hypothesis):
            # A true hypothesis is defined, but that implies only the necessary conditions.
            needs = tuple(c for c, necessary in conditions(hypothesis) if not necessary)
            implied = (c for c, necessary in conditions(hypothesis) if necessary)
            return Inference(needs=needs, gives=(*implied, hypothesis))
        case steps.Have(proposition):
            needs = defined(proposition)
            return Inference(needs=needs, refutes=negate(proposition), gives=(proposition,))
        case steps.Resolve(fact):
            left, right = _shaped(head(fact), "or").args
            return Inference(uses=(fact,), refutes=left, gives=(negate(left), right))
        case steps.Instantiate(fact, value):
            quantifier = _shaped(universal(fact), "forall")
            needs = tuple(_belongs(value, quantifier.args[0]))
            return Inference(uses=(fact,), needs=needs, gives=(instance(quantifier, value),))
        case steps.Obtain(fact, new):
            quantifier = _shaped(head(fact), "exists")
            bound = quantifier.args[0]
            _require(
                (new.domain, new.args) == (bound.domain, bound.args), f"{new} is not like {bound}"
            )
            return Inference(uses=(fact,), introduces=new, gives=(instance(quantifier, new),))
        case steps.Let(new, value):
            _require(new.domain in {"real", "positive", "integer", "index"}, f"cannot define {new}")
            _require(new not in value.free, f"{new} is defined by itself")
            needs = tuple(_belongs(value, new))
            return Inference(needs=needs, introduces=new, gives=(equal(new, value),))
        case steps.Rewrite(equation, fact):
            old, new = _shaped(head(equation), "eq").args
            _require(old.shape == new.shape, "the sides of the equation differ in shape")
            return Inference(uses=(equation, fact), gives=(rewrite(fact, old, new),))
        case steps.Cite(source, values):
            # A library fact says which means must be finite, and a claim assumes that all are.
            finite = source.finite_means if isinstance(source, Statement) else ()
            return _cite(cited_statement(source), values, finite)
        case steps.Induction(index, proposition, start):
            needs = tuple(_belongs(start, index))
            cases = induction_cases(index, proposition, start)
            return Inference(
                cases, needs, gives=(make("forall", index, index >= start, proposition),)
            )
        case steps.Invariant(system, proposition):
            premises, gives = invariant(_shaped(system, "recurrence"), proposition)
            return Inference(needs=tuple(premises), gives=gives)
        case steps.Stop(time):
            return _stop(_shaped(stopping_time(time) or time, "first"))
        case steps.Describe(term):
            return Inference(needs=defined(term), gives=tuple(description(term)))
        case steps.Attain(argmin, norm, centre, radius):
            _require(is_norm(norm) and not radius.shape, f"{norm} and {radius} give no ball")
            bounded, attained = weierstrass(_shaped(argmin, "argmin"), norm, centre, radius)
            return Inference(needs=(*defined(bounded), bounded), gives=(attained,))
        case steps.MeanValue():
            return _mean_value(step)
        case steps.FirstTime():
            return _first_time(step)
        case steps.Sample(_, facts, outcome):
            return _by(chance.sample(step), facts, outcome)
        case steps.Persist(fact):
            return _by(chance.persist(step), (fact,))
        case steps.Recall():
            return _by(chance.recall(step))
        case steps.Separate(fact):
            return _by(chance.separate(step), (fact,))
        case steps.Resample(fact):
            return _by(chance.resample(step), (fact,))
        case steps.Transfer(fact):
            return _by(chance.transfer(step), (fact,))
        case steps.Enumerate(facts):
            return _by(chance.enumerated(step), facts)
        case steps.Draw(new):
            return _by(chance.draw(step), (), new)
        case steps.Contradiction(fact):
            return Inference(uses=(fact,), needs=(negate(fact),))
        case steps.Combine(terms):
            uses = tuple(fact for term in terms for fact in term.facts)
            return Inference(uses, defined(*(n for t in terms for n in (t.weight, t.square))))
        case steps.Subdivide(facts):
            return Inference(uses=facts)
    raise InvalidCertificateError(f"{step!r} is not a step")


def _by(rule: chance.Rule, uses: tuple[Node, ...] = (), new: Node | None = None) -> Inference:
    return Inference(uses, tuple(dict.fromkeys(rule[0])), introduces=new, gives=tuple(rule[1]))


def cited_statement(source: str | Statement) -> Statement:
    if isinstance(source, Statement):
        return source
    _require(source in LIBRARY, f"the library has no fact named {source!r}")
    return LIBRARY[source].statement


def induction_cases(index: Node, proposition: Node, start: Node) -> tuple[Node, Node]:
    """The base and the step. The step counts from `start`, so that earlier terms unfold too."""
    _require(index.domain == "index" and index not in start.free, f"cannot induct on {index}")
    count = fresh(index, (v for v in proposition.free + start.free if v is not index))
    now = count if start.op == "number" and start.data == 0 else count + start
    before, after = (substitute(proposition, {index: time}) for time in (now, now + 1))
    return substitute(proposition, {index: start}), make("forall", count, before, after)


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise InvalidCertificateError(complaint)


def _shaped(node: Node, op: str) -> Node:
    if node.op != op:
        raise InvalidCertificateError(f"{node} is not of the form `{op}`")
    return node


def _belongs(value: Node, declared: Node) -> Iterator[Node]:
    """What makes `value` one of the values that the variable `declared` ranges over."""
    domain = declared.domain
    fits = (value.sort, value.shape, value.inputs) == (
        declared.sort,
        declared.shape,
        declared.inputs,
    )
    if domain == "dimension":
        fits &= value.domain == domain or (value.op == "number" and value.data >= 1)
    if domain in INTEGER_DOMAINS:
        fits &= is_integer(value)
    elif domain == "norm":
        fits &= is_norm(value)
    elif declared.sort is Sort.FUNCTION and class_of(value) != domain:
        is_convex = class_of(value) == "convex" or is_norm(value)
        is_formula = value.op == "lambda" and domain != "convex"
        fits &= is_formula or (is_convex and domain == "closed_convex")
    elif declared.sort is Sort.FUNCTIONS or domain == "random_indices":
        fits &= value.domain == domain
    if not fits:
        raise InvalidCertificateError(f"{value} cannot stand for the {domain} variable {declared}")
    yield from defined(value)
    if domain in {"positive", "index"}:
        yield value > 0 if domain == "positive" else value >= 0
    if domain == "operator":  # so that it is measurable
        yield from (needed for mean in finiteness(value) for needed in (*defined(mean), mean))
    if value.op == "lambda" and domain == "closed_convex":
        yield from (condition.proposition for condition in closed_convexity(value))
    elif value.op == "lambda":
        yield from _defined_everywhere(value, "grad" if domain == "differentiable" else "apply")


def _defined_everywhere(formula: Node, op: str) -> tuple[Node, ...]:
    point = fresh(variable("x", "real", *formula.inputs[0]), formula.free)
    used = make(op, formula, point)
    return defined(make("forall", point, TRUE, equal(used, used)))


@lru_cache(maxsize=1 << 10)
def _cite(statement: Statement, values: tuple[Node, ...], finite: tuple[Node, ...]) -> Inference:
    """A statement holds for all values of its variables, so it holds for these."""
    _require(len(values) == len(statement.variables), "a citation gives one value a variable")
    chosen = dict(zip(statement.variables, values, strict=True))
    sizes = {old: new for old, new in chosen.items() if old.domain == "dimension"}
    needs: list[Node] = []
    for old, new in chosen.items():
        needs += _belongs(new, old if old in sizes else substitute(old, sizes))
    for part in walk(*statement.parts):
        # The chain rule can fail on a formula that is twice differentiable, as at a hidden kink.
        if part.op == "hessian" and (new := chosen.get(part.args[0], part)).op == "lambda":
            needs += _defined_everywhere(new, "hessian")
    put_in = chance.substitution(statement, chosen)
    for hypothesis in statement.hypotheses + finite:
        assumed = put_in(hypothesis)
        if any(part.op == "lambda" for part in walk(hypothesis)):
            # Values can widen the chain rule's domain, as p = 2 does for |x|**p, and the
            # statement speaks only of the narrower one.
            needs += map(put_in, defined(hypothesis))
        needs += [*defined(assumed), assumed]
    return Inference(needs=tuple(needs), gives=tuple(map(put_in, statement.conclusions)))


def _stop(time: Node) -> Inference:
    """`first` is defined only if some index meets the condition; then there is a least one."""
    index, condition = time.args
    earlier = make("forall", index, index - time < 0, negate(condition))
    return Inference(needs=defined(time), gives=(substitute(condition, {index: time}), earlier))


def _mean_value(step: steps.MeanValue) -> Inference:
    """Lagrange's theorem: for a term continuous on [low, high] and differentiable inside it.

    The chain rule accepts only operators that are continuous where defined, except that x**y jumps
    at x = y = 0. So a power with a moving exponent needs a positive base.
    """
    point, term, low, high = step.variable, step.term, step.low, step.high
    _require(point.domain == "real" and point not in (low + high).free, f"cannot vary {point}")
    _require(not (point + term + low + high).shape, "the mean value theorem is for scalars")
    closed, inside = (
        make("and", low <= point, point <= high),
        make("and", low < point, point < high),
    )
    slope = gradient(term, point)
    needs = [*defined(low + high, make("forall", point, closed, term + 0 >= 0))]
    needs += defined(make("forall", point, inside, slope + 0 >= 0))
    for part in walk(expand(term)):
        _require(not part.bound or point not in part.free, f"cannot vary {point} inside {part}")
        _require(part.op != "xlogy" or is_continuous(part, point), f"{part} may jump")
        if part.op == "pow" and point in part.args[1].free:
            needs.append(make("forall", point, closed, part.args[0] > 0))
    rise = substitute(term, {point: high}) - substitute(term, {point: low})
    somewhere = make("exists", point, inside, equal(rise, slope * (high - low)))
    return Inference(needs=tuple(needs), gives=(make("implies", low < high, somewhere),))


def _first_time(step: steps.FirstTime) -> Inference:
    """The points of [low, high] where a continuous term is >= 0 form a closed, bounded set.

    It holds `high`, so it has a least point.
    """
    point, term, low, high = step.variable, step.term, step.low, step.high
    _require(point.domain == "real" and point not in (low + high).free, f"cannot vary {point}")
    _require(not (point + term + low + high).shape, "a first time is for scalars")
    _require(is_continuous(term, point), f"{term} is not visibly continuous in {point}")
    closed = make("and", low <= point, point <= high)
    needs = defined(low + high, make("forall", point, closed, term + 0 >= 0))
    earlier = fresh(point, (point, *(term + low).free))
    before = make("and", low <= earlier, earlier < point)
    not_yet = make("forall", earlier, before, substitute(term, {point: earlier}) < 0)
    return Inference(
        needs=(*needs, low <= high, substitute(term, {point: high}) >= 0),
        gives=(make("exists", point, closed, make("and", term >= 0, not_yet)),),
    )
