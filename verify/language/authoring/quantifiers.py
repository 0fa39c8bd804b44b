"""Constructs that bind a variable: quantifiers, sums, stopping times and probabilities."""

from collections.abc import Sequence

from verify.language.authoring.expressions import Expression, Value, build, unwrap
from verify.language.errors import StatementError
from verify.language.node import TRUE, Node, fold, fresh, make
from verify.language.operators import RELATIONS
from verify.language.substitution import substitute

Range = Expression | Sequence[Expression]


def _bound_by(relation: Node) -> Node:
    """The variable that `t <= T` ranges over: a bare index if there is one, the left side first."""
    if relation.op in RELATIONS:
        bare = [side for side in relation.args if side.domain not in {None, "dimension"}]
        bare.sort(key=lambda side: side.domain != "index")
        left = relation.args[0]
        # In t + 1 <= T the bare index is T, yet t is as likely to be meant.
        rival = any(variable.domain == "index" for variable in left.free)
        if bare and (bare[0] is left or not rival):
            return bare[0]
    raise StatementError(
        f"cannot tell which variable {relation} ranges over. Name it first: [t, {relation}]."
    )


def _quantify(op: str, over: Range, body: Expression) -> Expression:
    parts = [unwrap(part) for part in (over if isinstance(over, list | tuple) else [over])]
    if not parts:
        raise StatementError(f"{op} needs a variable or a range, such as t <= T.")
    limits = [part for part in parts if part.op != "variable"]
    variables = [part for part in parts if part.op == "variable"] or [_bound_by(limits[0])]
    result, condition = unwrap(body), fold("and", limits, TRUE)
    if len(variables) == len(parts) - len(limits) or variables[0] in result.free:
        for variable in reversed(variables):
            result, condition = make(op, variable, condition, result), TRUE
        return Expression(result)
    raise StatementError(
        f"{limits[0]} is read as a range for {variables[0]}, which {body} does not mention. "
        f"Name the variable first, as in {op}([t, {limits[0]}], ...)."
    )


def forall(over: Range, body: Expression) -> Expression:
    """`body` holds for every value. `over` is a variable, a range `t <= T`, or a list of those."""
    return _quantify("forall", over, body)


def exists(over: Range, body: Expression) -> Expression:
    """`body` holds for some value. `over` is as for `forall`."""
    return _quantify("exists", over, body)


def implies(premise: Expression, consequence: Expression) -> Expression:
    """`consequence` holds wherever `premise` does."""
    return build("implies", premise, consequence)


def first(index: Expression, condition: Expression) -> Expression:
    """The least value of the index that meets the condition; infinite if none does."""
    return build("first", index, condition)


def summation(index: Expression, low: Value, high: Value, term: Value) -> Expression:
    """The sum of `term` for the index from `low` to `high`, both included; 0 if `high < low`."""
    written, start, end, body = map(unwrap, (index, low, high, term))
    if written.op == "variable" and written in start.free + end.free:
        renamed = fresh(written, start.free + end.free + body.free)
        written, body = renamed, substitute(body, {written: renamed})
    return Expression(make("sum", written, start, end, body))


def probability(event: Expression, noise: Expression, law: Expression) -> Expression:
    """The probability of `event` when the entries of `noise` are drawn i.i.d. from `law`."""
    return build("probability", noise, law, event)


def expectation(value: Value, noise: Expression, law: Expression) -> Expression:
    """The mean of `value` when the entries of `noise` are drawn i.i.d. from `law`."""
    return build("expectation", noise, law, value)


def gaussian(deviation: Value = 1) -> Expression:
    """The centred normal distribution with this standard deviation."""
    return build("law", deviation, data="gaussian")


def rademacher(scale: Value = 1) -> Expression:
    """`scale` and `-scale`, equally likely."""
    return build("law", scale, data="rademacher")


def uniform(radius: Value = 1) -> Expression:
    """The uniform distribution from `-radius` to `radius`."""
    return build("law", radius, data="uniform")
