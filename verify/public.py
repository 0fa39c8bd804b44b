"""The public interface, which `verify` exports."""

from typing import TYPE_CHECKING

from verify.language.authoring.algorithms import (
    gradient_descent,
    mirror_descent,
    mirror_step,
    prox,
    recurrence,
)
from verify.language.authoring.assertions import axiom, chain, claim, erratum, not_checked
from verify.language.authoring.declarations import (
    any_norm,
    closed_convex,
    define,
    dimensions,
    distribution,
    function,
    index,
    integers,
    matrix,
    named,
    operator,
    positives,
    reals,
    sequence,
    vectors,
)
from verify.language.authoring.families import family
from verify.language.authoring.flows import gradient_flow, integral, mirror_flow
from verify.language.authoring.learning import kernel_matrix, least_squares, offset_complexity
from verify.language.authoring.mathematics import (
    bregman,
    column_norms,
    dual,
    entrywise,
    inf,
    inner,
    log,
    maximum,
    minimum,
    norm,
    ones,
    pi,
    rational,
    total,
    zeros,
)
from verify.language.authoring.properties import (
    convex,
    is_subgradient,
    lipschitz,
    minimises,
    monotone,
    nonexpansive,
    quadratic,
    smooth,
    strongly_convex,
    sub_gaussian,
)
from verify.language.authoring.quantifiers import (
    exists,
    expectation,
    first,
    forall,
    gaussian,
    implies,
    probability,
    rademacher,
    summation,
    uniform,
)
from verify.language.errors import ShapeError, StatementError
from verify.refute.experiment.call import evaluate

if TYPE_CHECKING:
    from verify.run.single import check
else:

    def __getattr__(name: str) -> object:
        # Imported on first use, so that `import verify` stays light.
        if name != "check":
            raise AttributeError(f"module 'verify' has no attribute {name!r}")
        from verify.run.single import check

        return check


sqrt, exp = map(entrywise, ["sqrt", "exp"])
floor, ceil, sign = map(entrywise, ["floor", "ceil", "sign"])
sin, cos, tan, asin, acos, atan = map(entrywise, ["sin", "cos", "tan", "asin", "acos", "atan"])
sinh, cosh, tanh = map(entrywise, ["sinh", "cosh", "tanh"])
asinh, acosh, atanh = map(entrywise, ["asinh", "acosh", "atanh"])

__all__ = [
    "ShapeError",
    "StatementError",
    "acos",
    "acosh",
    "any_norm",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "axiom",
    "bregman",
    "ceil",
    "chain",
    "check",
    "claim",
    "closed_convex",
    "column_norms",
    "convex",
    "cos",
    "cosh",
    "define",
    "dimensions",
    "distribution",
    "dual",
    "erratum",
    "evaluate",
    "exists",
    "exp",
    "expectation",
    "family",
    "first",
    "floor",
    "forall",
    "function",
    "gaussian",
    "gradient_descent",
    "gradient_flow",
    "implies",
    "index",
    "inf",
    "inner",
    "integers",
    "integral",
    "is_subgradient",
    "kernel_matrix",
    "least_squares",
    "lipschitz",
    "log",
    "matrix",
    "maximum",
    "minimises",
    "minimum",
    "mirror_descent",
    "mirror_flow",
    "mirror_step",
    "monotone",
    "named",
    "nonexpansive",
    "norm",
    "not_checked",
    "offset_complexity",
    "ones",
    "operator",
    "pi",
    "positives",
    "probability",
    "prox",
    "quadratic",
    "rademacher",
    "rational",
    "reals",
    "recurrence",
    "sequence",
    "sign",
    "sin",
    "sinh",
    "smooth",
    "sqrt",
    "strongly_convex",
    "sub_gaussian",
    "summation",
    "tan",
    "tanh",
    "total",
    "uniform",
    "vectors",
    "zeros",
]
