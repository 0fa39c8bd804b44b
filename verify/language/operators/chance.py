"""Laws, and probabilities and means over a variable whose entries are drawn i.i.d. from one."""

from collections.abc import Iterator

from verify.language.analysis.conditions import (
    Condition,
    conditions,
    everywhere,
    for_each,
    optional,
    unknowable,
)
from verify.language.analysis.signs import never_negative
from verify.language.operators.forms import opaque
from verify.language.operators.leaves import TRUE
from verify.language.syntax.node import Node
from verify.language.syntax.notation import CALL_OF_DATA, call
from verify.language.syntax.record import Sort, Type
from verify.language.syntax.shapes import expect_outside, takes

# `gaussian` has this standard deviation; `rademacher` is ±scale; `uniform` is on [-scale, scale].
LAWS = frozenset({"gaussian", "rademacher", "uniform", "zero"})


def _type(noise: Node, law: Node, _: Node) -> Type:
    expect_outside((noise,), law)
    return Type(Sort.VALUE, binds=1)


def _domain(node: Node) -> Iterator[Condition]:
    noise, law, body = node.args
    yield from conditions(law)
    yield from optional(for_each(noise, TRUE, conditions(body)))


_LAW = takes("scalar", Type(Sort.LAW), data=lambda name: name in LAWS)
opaque("law", _LAW, everywhere, CALL_OF_DATA)
opaque("probability", takes("noise law truth", _type), _domain, call(), signs=never_negative)
# Integrability cannot be stated here, so it cannot be shown either.
_MEAN = takes("noise law scalar", _type)
opaque("expectation", _MEAN, lambda node: [*_domain(node), *unknowable()], call())
