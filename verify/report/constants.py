"""What every output says of a constant that was found, and of a repair that is proposed."""

from decimal import Context

from verify.language.bounds import numeric_factor
from verify.language.syntax.storage import read_rational
from verify.language.typesetting.full_text import FullText
from verify.results import ClaimResult
from verify.results.records import Constant

_DIGITS, _LONGEST = 12, 100


def _decimal(stored: str) -> str:
    exact = read_rational(stored)
    rounded = Context(prec=_DIGITS).divide(exact.numerator, exact.denominator)
    return f"{rounded:g}" if rounded == exact else stored


def value(constant: Constant) -> str:
    """A long fraction is shown as a decimal if it is one. Anything else has its size beside it."""
    if constant.value is None:
        return ""
    text, tree = constant.value.text, constant.value.tree()
    if tree.op == "number" and (tree.whole or tree.data.denominator <= 100):
        return text
    is_decimal = tree.op == "number" and _decimal(text) != text
    return _decimal(text) if is_decimal else f"{text} ≈ {constant.about:.7g}"


def refuted_at(constant: Constant) -> str:
    return _decimal(constant.fails_at) if constant.fails_at else ""


def found(result: ClaimResult) -> str:
    """Such as `least c: 1/14 is proved, and 0.0714285 is refuted`; empty if it has no unknown."""
    if (constant := result.constant) is None:
        return ""
    parts = [f"{value(constant)} is {result.verdict}"] if constant.value else []
    parts += [f"{refuted_at(constant)} is refuted"] if constant.fails_at else []
    parts += ["no harder value was refuted"] * (len(parts) == 1 and not constant.fails_at)
    return f"{constant.best} {constant.name}: {', and '.join(parts)}" if parts else ""


def repair(result: ClaimResult) -> str:
    """Empty if none is proposed."""
    if (proposed := result.findings.repair) is None:
        return ""
    stated, violation = result.stated(), result.findings.violation
    shown, opening = proposed.conclusion.tree(), ""
    # A method that is written out would fill the screen, so then only the new bound is shown.
    if violation and len(str(shown)) > _LONGEST:
        factor = numeric_factor(stated, violation.conclusion)
        shown, opening = factor.bound(proposed.factor.tree()) if factor else shown, "the bound "
    written = FullText(*stated.parts, shown).text(shown)
    change = f"{proposed.factor.text} for the factor {proposed.was}"
    return f"with {change}, the kernel proves {opening}{written}"
