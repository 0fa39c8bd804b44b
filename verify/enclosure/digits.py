"""Writing a real number with digits that are right."""

from flint import arb

from verify.enclosure.real import Missing, Real, ball, is_rational


def text(x: Real, digits: int, side: int = 0) -> str:
    """A short rational exactly; otherwise digits that are right, or a bound on that side."""
    if type(x) is Missing:
        return x.name.lower()
    if is_rational(x) and x.height_bits() <= 40:
        return str(x)
    x = ball(x)
    # The push is larger than the rounding to this many digits.
    x = (
        (x.lower() if side < 0 else x.upper()) + side * abs(x) * arb(10) ** (1 - digits)
        if side
        else x
    )
    return str(x.str(digits, radius=x.rel_accuracy_bits() < 8))
