"""Rewriting a tree so that it speaks only of numbers, given a member for each abstract variable.

Trusted. A lowered tree has the value and the domain of the original, or is unknown.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from verify.language.conditions import expand
from verify.language.definitions import recurrence_parts
from verify.language.node import TRUE, ZERO, Node, fold, fresh, make, variable, walk
from verify.language.substitution import rewrite, substitute
from verify.refute.evaluate.extensions import largest_entry, unknown
from verify.refute.families import norms
from verify.refute.families.catalogue import law_of
from verify.refute.families.members import Function, Law, Member, Norm, Operator
from verify.refute.lower import properties
from verify.refute.lower.defined import describe_function, describe_operator
from verify.refute.lower.tidying import guarded, tidy

# The evaluator finds this property unknown, whatever its subjects.
_DOUBT = make("property", make("law", 1, data="zero"), ZERO, data="sub_gaussian")


class Lowerer:
    def __init__(self, members: Mapping[Node, Member]) -> None:
        self._members: dict[Node, Member | None] = dict(members)
        self._done: dict[Node, Node] = {}
        # Conditions on parameters under which the lowered values are right.
        self.assumptions: dict[Node, None] = {}
        # Parts that have no formula for these members, and are lowered as unknown.
        self.unsupported: list[Node] = []

    def lower(self, node: Node) -> Node:
        return self.rewrite(expand(_with_dual_states(node)))

    def sufficient(self, proposition: Node) -> Node | None:
        """A lowered condition that implies this `property` node."""
        return self._sufficient(expand(proposition))

    def function(self, node: Node) -> Function | None:
        member = self._member(node)
        return member if isinstance(member, Function) else None

    def rewrite(self, node: Node) -> Node:
        """Lower a tree in which every definition has been unfolded already."""
        if node not in self._done:
            replaced = self._replace(node)
            lowered = (
                tidy(node.with_args(map(self.rewrite, node.args))) if replaced is None else replaced
            )
            self._done[node] = self._done[lowered] = lowered
        return self._done[node]

    def _replace(self, node: Node) -> Node | None:
        args = node.args
        match node.op:
            case "apply" if args[0].op in {"variable", "dual"}:
                member, point = self._member(args[0]), args[1]
                if isinstance(member, Norm):
                    return self.rewrite(norms.value(member, point))
                return self._formula(node, getattr(member, "value", None), TRUE)
            case "grad":
                return self._formula(node, getattr(self.function(args[0]), "gradient", None), TRUE)
            case "inverse_gradient" | "prox":
                function = self.function(args[0])
                needs = properties.convex if node.op == "prox" else properties.mirror_map
                condition = None if function is None else needs(function)
                return self._formula(node, getattr(function, node.op, None), condition)
            case "probability" | "expectation" if args[1].op == "variable":
                return self._under_law(node)
            case "named" if node.data == "largest":
                return largest_entry(self.rewrite(args[0].args[0]))
            case "property" if node is not _DOUBT:
                return self._property(node)
        return None

    def _formula(self, node: Node, rule: Any, condition: Node | None) -> Node:
        arguments = node.args[1:]
        if rule is None or condition is None:
            self.unsupported.append(node)
            return guarded(unknown(node), *map(self.rewrite, arguments))
        if node.op in {"inverse_gradient", "prox"}:
            constraints = getattr(self.function(node.args[0]), "constraints", ())
            self.assumptions |= dict.fromkeys(map(self.rewrite, (*constraints, condition)))
        value = rule(*arguments)
        # A formula may drop an argument, and a proximal step must be positive.
        parts = [make("log", arguments[0]), arguments[1]] if node.op == "prox" else arguments
        value = make("fill", value, *node.shape) if value.shape != node.shape else value
        kept = set(walk(value))
        return self.rewrite(make("guarded", value, *(part for part in parts if part not in kept)))

    def _under_law(self, node: Node) -> Node:
        noise, abstract, body = node.args
        law = self._law(abstract)
        if law.shift is not None:
            body = substitute(body, {noise: noise + law.shift})
        return self.rewrite(make(node.op, noise, law.law, body))

    def _property(self, node: Node) -> Node:
        if node.data == "in_domain":
            finite = getattr(self.function(node.args[0]), "finite", None)
            point = node.args[1]
            return self.rewrite(finite(point)) if finite else self.rewrite(abs(point) >= 0)
        enough = self._sufficient(node)
        if enough is None:
            self.unsupported.append(node)
        return _DOUBT if enough is None else make("or", enough, _DOUBT)

    def _sufficient(self, node: Node) -> Node | None:
        subject, *rest = node.args
        if node.data == "solvable":
            # A formula is described only if it is affine, and a linear equation never blows up.
            affine = describe_operator(subject, lambda tree: self.rewrite(expand(tree)))
            if affine is None:
                return None
            return self.rewrite(fold("and", [*affine.constraints, abs(rest[0]) >= 0], TRUE))
        member = self._member(subject)
        condition = None if member is None else self._condition(node.data, member, subject, rest)
        if member is None or condition is None:
            return None
        return self.rewrite(fold("and", [*member.constraints, condition], TRUE))

    def _condition(self, name: str, member: Member, subject: Node, rest: list[Node]) -> Node | None:
        if isinstance(member, Law):
            return properties.sub_gaussian(member, *rest)
        if isinstance(member, Norm):
            return TRUE if name == "convex" else None
        if name == "lipschitz":
            return properties.lipschitz(member, rest[0], self._norm(rest[1]), subject.inputs[0])
        if isinstance(member, Operator):
            return properties.monotone(member, *rest) if name == "monotone" else None
        match name:
            case "smooth" | "strongly_convex":
                rule = properties.smooth if name == "smooth" else properties.strongly_convex
                return rule(member, rest[0], self._norm(rest[1]), subject.inputs[0])
            case "quadratic":
                return TRUE if member.quadratic else None
            case "convex":
                return properties.convex(member)
            case "mirror_map":
                return properties.mirror_map(member)
            case "subgradient":
                return properties.subgradient(member, *map(self.rewrite, rest))
            case "in_domain":
                return member.finite(rest[0]) if member.finite else abs(rest[0]) >= 0
        return None

    def _member(self, node: Node) -> Member | None:
        if node not in self._members:
            if node.op == "lambda":
                describe = describe_operator if node.shape else describe_function
                self._members[node] = describe(node, lambda tree: self.rewrite(expand(tree)))
            else:
                self._members[node] = self._law(node) if node.op == "law" else self._norm(node)
        return self._members[node]

    def _norm(self, node: Node) -> Norm:
        member = self._members.get(node)
        if isinstance(member, Norm):
            return member
        return (
            norms.dual(self._norm(node.args[0])) if node.op == "dual" else norms.of_order(node.data)
        )

    def _law(self, node: Node) -> Law:
        member = self._members.get(node)
        return member if isinstance(member, Law) else law_of(node)


@lru_cache(maxsize=1 << 14)
def _with_dual_states(node: Node) -> Node:
    """Give each mirror recurrence a further state, the gradient at its iterate.

    Going from the dual point to the iterate and back would widen a ball at every step.
    """
    if node.op == "lambda" and not any(part.op == "recurrence" for part in walk(node)):
        return node
    node = node.with_args(map(_with_dual_states, node.args))
    if node.op != "recurrence":
        return node
    clock, *parts = recurrence_parts(node)
    states, starts, updates = map(list, parts)
    for state, start, update in zip(*parts, strict=True):
        if update.op != "inverse_gradient" or set(update.args[0].free) & set(node.bound):
            continue
        potential, image = update.args
        names = [part for part in walk(node, *states) if part.op == "variable"]
        dual = fresh(variable("θ", "real", *state.shape), names)
        states.append(dual)
        starts.append(make("grad", potential, start))
        gradient = make("grad", potential, state)
        updates = [rewrite(term, gradient, dual) for term in (*updates, image)]
    return make("recurrence", clock, *states, *starts, *updates)
