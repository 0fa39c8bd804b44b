"""The evaluator's entry point: a scope that knows every rule."""

from collections.abc import Mapping
from typing import Any

from verify.language.node import Node
from verify.refute.evaluate import approximate, chance, extensions, loops, values
from verify.refute.evaluate.arithmetic import Arithmetic
from verify.refute.evaluate.scope import Scope, Setting
from verify.refute.evaluate.work import Meter

_RULES = values.RULES | loops.RULES | chance.RULES | extensions.RULES | approximate.RULES


def new_scope(
    arithmetic: Arithmetic, sizes: Mapping[Node, int], meter: Meter, steps: int, **options: Any
) -> Scope:
    """Assign the variables, then read any lowered node, all within `arithmetic.active()`."""
    return Scope(Setting(_RULES, arithmetic, sizes, meter, steps, **options), {})
