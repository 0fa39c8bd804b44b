"""A claim at given constants, as conditions on inner products and values under which it fails."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from verify.enclosure import real
from verify.language.analysis.definitions import unfold
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node, conjuncts, p_norm, walk
from verify.language.syntax.record import Sort
from verify.refute.evaluate.ranges import ordered, range_of
from verify.refute.evaluate.work import Meter
from verify.refute.lower.instance import Instance
from verify.refute.worst.forms import ONE, Form, UnsupportedError, scaled
from verify.refute.worst.frames import Cycle, Frame, cases, is_true, steps
from verify.refute.worst.quantities import Cases, Condition, all_of
from verify.refute.worst.running import Constant, Run

_CLASSES = {"convex", "strongly_convex", "smooth", "lipschitz", "monotone", "cocoercive"}
_CLASSES |= {"strongly_monotone", "on_set"}
_LOOK_BACK = 3


class Failure(NamedTuple):
    """One way for the conclusion at this place to fail."""

    run: Run
    place: int
    hypotheses: list[Condition]
    goals: list[Condition]


def is_constant(node: Node) -> bool:
    return not any(v.shape or v.sort is not Sort.VALUE for v in node.free)


def is_about_sizes(node: Node) -> bool:
    """The programme leaves the dimension open."""
    return bool(node.free) and all(v.domain == "dimension" for v in node.free)


def admitting(
    instance: Instance, constants: Mapping[Constant, Fraction], meter: Meter, cycle: Cycle | None
) -> Run | None:
    """A run that has read the constants, if they meet the hypotheses about them alone."""
    run = Run(constants, meter, cycle)
    for variable, formula in definitions(instance).items():
        run.frame.known[variable] = run.frame[formula]
    own = (h for h in instance.stated if is_constant(h) and not is_about_sizes(h))
    limits = (cases(hypothesis, True, run.frame) for hypothesis in own)
    return run if all(limits) else None


def definitions(instance: Instance) -> dict[Node, Node]:
    """The constants that a hypothesis equates with a formula in earlier ones."""
    found: dict[Node, Node] = {}
    for part in instance.stated:
        sides = part.args if part.op == "eq" and is_constant(part) else ()
        for side, formula in zip(sides, sides[::-1], strict=True):
            used = {*formula.free, *found, *(v for other in found.values() for v in other.free)}
            if side.domain in {"real", "positive"} and side not in used:
                found[side] = formula
                break
    return found


def failures(instance: Instance, run: Run) -> list[Failure]:
    """Later cases come first, since a bound at every step is likeliest to fail at the last."""
    rest = [h for h in instance.stated if not (is_constant(h) or _limits_a_class(run, h))]
    endless = [part for part in rest if _is_about_every_step(part)]
    hypotheses: Cases = [[]]
    for part in (part for part in rest if part not in endless):
        hypotheses = all_of([hypotheses, _assumed(run, part, run.frame)])
        for oracle in run.oracles.values():
            oracle.anchor()
    goals = [cases(part, False, run.frame) for part in instance.conclusions]
    hypotheses = all_of([hypotheses, _at_every_step(run, endless)])
    for oracle in run.oracles.values():
        oracle.require_a_table()
    while any([oracle.merge() for oracle in run.oracles.values()]):  # noqa: C419
        pass
    return [
        Failure(run, place, given + run.numbers.pins, case)
        for place, own in enumerate(goals)
        for case in reversed(own)
        for given in hypotheses
    ]


def _is_about_every_step(node: Node) -> bool:
    is_universal = node.op == "forall" and node.args[0].domain == "index"
    return is_universal and not range_of(*node.args).is_finite


def _at_every_step(run: Run, parts: list[Node]) -> Cases:
    """After the steps that the claim reads, given points jump to a minimiser, and errors to 0.

    A recurrence goes on beyond the table, and what is said of it there is left to the kernel.
    """
    if not parts:
        return [[]]
    if run.cycle is not None:
        raise UnsupportedError("a given sequence does not go round a cycle")
    run.tail = tail = run.latest + 1
    nodes = list(walk(*parts))
    asked = [n.args for n in nodes if n.op in {"apply", "grad"} and n.args[0] in run.oracles]
    for sequence in (n for n in nodes if n.domain == "sequence" and n.shape):
        owners = [run.oracles[owner] for owner, point in asked if sequence in point.args[:1]]
        anchors = (s.point for owner in owners for s in owner.samples if s.is_anchor)
        run.terms[sequence, tail] = next(anchors, run.vectors.new()) if owners else {}
    found = []
    for part in parts:
        index, guard, body = part.args
        is_given = all(node.op != "state" for node in walk(body))
        for step in (run.frame.at(index, k) for k in range(tail + _LOOK_BACK * is_given)):
            found += [_assumed(run, body, step)] if is_true(guard, step) else []
    return all_of(found)


def _limits_a_class(run: Run, node: Node) -> bool:
    """Record it if so. What holds everywhere holds on a set."""
    if node.op == "forall" and (bound := _bound_on_gradients(node)):
        owner, size = bound[0], run.numbers.constant(run.frame[bound[1]])
        run.oracle(owner).limit(reach=size)
        return True
    sides = ordered(node) or (TRUE, TRUE)
    if sides[0].op == "diameter" and is_constant(sides[1]):
        run.oracle(sides[0].args[0]).limit(reach=run.numbers.constant(run.frame[sides[1]]))
        return True
    if node.op != "property" or node.data not in _CLASSES:
        return False
    if node.data == "on_set":
        return _limits_a_class(run, node.args[0])
    oracle, *rest = run.oracle(node.args[0]), *node.args[1:]
    size = run.numbers.constant(run.frame[rest[0]]) if rest else real.rational(0)
    if rest[1:] and rest[1] is not p_norm(oracle.variable.inputs[0]):
        raise UnsupportedError(f"the norm in {node} is not Euclidean")
    if node.data == "lipschitz" and oracle.is_function:
        oracle.limit(reach=size)
    elif node.data in {"smooth", "lipschitz"}:
        oracle.limit(-size, size)
    elif node.data == "cocoercive":
        oracle.limit(real.rational(0), 1 / size if size > 0 else None)
    else:
        oracle.limit(size)
    return True


def _bound_on_gradients(node: Node) -> tuple[Node, Node] | None:
    """The function and the bound, if it says that gradients are short at all points or steps."""
    size, limit = ordered(node.args[2]) or (TRUE, TRUE)
    if size.op == "pow" and size.args[1].data == 2:
        size, limit = size.args[0], limit ** Fraction(1, 2)
    is_length = size.op == "apply" and size.args[0].op == "lp" and size.args[0].data == 2
    if not is_length or size.args[1].op != "grad" or node.args[0] in limit.free:
        return None
    is_endless = not range_of(*node.args).is_finite
    return (size.args[1].args[0], limit) if is_endless and is_constant(limit) else None


def _assumed(run: Run, node: Node, frame: Frame) -> Cases:
    """An equation between vectors, or a property of a point, is met by construction."""
    args = node.args
    if node.op in {"named", "and"}:
        return all_of(_assumed(run, part, frame) for part in conjuncts(unfold(node) or node))
    if node.op == "forall" and args[0].shape and (sides := ordered(args[2])):
        return _bounded_below(run, node, *sides, frame)
    if node.op == "forall":
        return all_of(_assumed(run, args[2], step) for step in steps(node, frame))
    if node.op == "eq" and args[0].shape:
        vectors = [frame[side] for side in args]
        if not args[1].shape and args[1].data != 0:
            raise UnsupportedError(f"{node} speaks of entries")
        run.vectors.equate(vectors[0], vectors[1] if args[1].shape else {})
        return [[]]
    match node.data if node.op == "property" else None:
        case "in_domain":
            frame[args[0](args[1])]
        case "member" if args[0].op == "variable":
            run.oracle(args[0]).contains(frame[args[1]], {})
        case "subgradient" | "in_image":
            run.vectors.equate(run.slope(args[0], frame[args[1]], frame), frame[args[2]])
            _note_minimiser(run, args[0], args[1], frame[args[2]], frame)
        case "minimiser":
            slope = run.slope(args[0], frame[args[1]], frame, asserts=False)
            run.oracle(args[2]).contains(frame[args[1]], scaled(slope, -ONE))
        case _:
            return cases(node, True, frame)
    return [[]]


def _bounded_below(run: Run, node: Node, level: Node, value: Node, frame: Frame) -> Cases:
    own, guard, _ = node.args
    if own in level.free or value.op != "apply" or value.args[1] is not own or guard is not TRUE:
        raise UnsupportedError(f"{node} ranges over infinitely many values")
    oracle = run.oracle(value.args[0])
    if level.op == "apply" and level.args[0] is oracle.variable:
        oracle.minimised_at(frame[level.args[1]])
        return [[]]
    return run.numbers.below(frame[level], Form(values=oracle.lowest()), False)


def _note_minimiser(run: Run, owner: Node, point: Node, slope: object, frame: Frame) -> None:
    parts = [run.oracle(part) for part in walk(owner) if part.domain == "differentiable"]
    if not slope and owner.op == "variable" and run.oracle(owner).is_function:
        run.oracle(owner).floor = frame[owner(point)].values
    elif not all(part.is_convex for part in parts):
        raise UnsupportedError(f"{owner} need not be convex")
