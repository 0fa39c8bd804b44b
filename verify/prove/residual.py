"""What is left over when an identity fails."""

from verify.kernel.certificate import InvalidCertificateError
from verify.kernel.logic import head, is_comparison
from verify.kernel.normal_form import Algebra
from verify.language.statement import Statement
from verify.language.syntax.node import Node


def residual(statement: Statement) -> Node | None:
    """Left side minus right side, in normal form, of the first equation where that is not 0."""
    algebra = Algebra()
    for equation in map(head, statement.conclusions):
        if equation.op == "eq" and is_comparison(equation):
            difference = equation.args[0] - equation.args[1]
            try:
                if algebra.form(difference):
                    return algebra.canonical(difference)
            except InvalidCertificateError:
                return None  # too large to expand
    return None
