"""Letters that have a meaning of their own: e, π, i, the T of a transpose, the d of dx."""

import re
from collections import Counter
from collections.abc import Sequence

from verify.language.reading.names import CONSTANTS, Use, identity
from verify.language.reading.vocabulary import DECLARE_VECTORS, NESTING

_CIRCULAR = frozenset({"sin", "cos", "tan", "asin", "acos", "atan"})
_INDICES = frozenset("ijklmnt")
_DIFFERENTIAL = re.compile("d.?")


def refuse_derivatives(uses: Sequence[Use]) -> None:
    """d/dx, dy/dx and their forms with \\frac, and y' where an equation defines y."""
    counts = Counter(use.key for use in uses)
    defined = {
        use.key
        for use in uses
        if use.beside(1).text in {"eq", "defined"} and use.beside(-1).kind not in {"SIGN", "TIMES"}
    }
    for use in uses:
        is_primed = use.key.endswith("'") and use.key.rstrip("'") in defined
        if (is_primed and counts[use.key] == 1) or _is_under_differential(use):
            raise use.name.error(
                "This looks like a derivative, which is not available. Write the derivative out; "
                "if this is a variable, give it another name."
            )


def refuse_second_meanings(uses: Sequence[Use], declared: set[str]) -> None:
    """`declared` has the names that a hypothesis treats as variables."""
    keys = {use.key for use in uses}
    problems = _constants(uses, keys, declared)
    if "i" not in declared:
        problems["i"] = "Complex numbers are not available. For a variable, add `for real i`."
    if "T" not in declared and all(_is_exponent(use) for use in uses if use.key == "T"):
        problems["T"] = (
            f"For an exponent, add `for real T`. A transpose needs vectors. {DECLARE_VECTORS}"
        )
    for use in uses:
        if use.key in problems:
            raise use.name.error(problems[use.key])
        if use.key in CONSTANTS and use.key in declared and _is_a_step_of_a_chain(use):
            raise use.name.error(
                "This may be the constant or a variable. Leave out the number beside it "
                "for the constant, or give the variable another name."
            )


def refuse_families(uses: Sequence[Use], claimed: set[str], assumed: Sequence[set[str]]) -> None:
    """`a_i > 0` is meant of a_1 and a_2 too. `assumed` has the names of each hypothesis."""
    keys = {use.key for use in uses}
    for use in uses:
        stem, _, index = use.key.partition("_")
        if index not in _INDICES or not any(use.key in names for names in assumed):
            continue
        kin = {key for key in keys - {use.key} if key.startswith(f"{stem}_")}
        numbered = {key for key in kin if key.partition("_")[2].isdigit()}
        if use.key in claimed:
            left_out = numbered.difference(*assumed) if index in "ij" else set()
        elif any(use.key in names and names & kin for names in assumed):
            left_out = numbered if index in "ijk" else set()
        else:
            left_out = numbered | (kin & claimed)
        if left_out:
            raise use.name.error(
                f"This is one variable, with no tie to {min(left_out)} and the like. "
                "List each of them."
            )


def _is_a_step_of_a_chain(use: Use) -> bool:
    """`1 < e <= x` may recall the size of the constant, as `0 < e <= x` would not."""
    ends = [use.beside(-2), use.beside(2)]
    is_between = use.beside(-1).kind == use.beside(1).kind == "RELATION"
    has_number = any(end.kind == "NUMBER" and end.text != "0" for end in ends)
    return is_between and has_number and any(end.kind != "NUMBER" for end in ends)


def _constants(uses: Sequence[Use], keys: set[str], declared: set[str]) -> dict[str, str]:
    lines = {use.name.source: use.line for use in uses}.values()
    seems_constant = {
        "e": any(_is_exponential(use) for use in uses if use.key == "e"),
        "π": any(token.text in _CIRCULAR for line in lines for token in line),
    }
    both = "A hypothesis makes this a variable, but it seems to be the constant too. Rename one."
    problems = {key: both for key, seems in seems_constant.items() if seems and key in declared}
    if "e" not in declared and not seems_constant["e"] and {"b", "c", "d"} <= keys:
        problems["e"] = "After b, c and d, this may be a variable. Write exp(1), or `for real e`."
    return problems


def _is_exponential(use: Use) -> bool:
    """Whether the name is raised to something other than a numeral."""
    is_braced = use.beside(2).text == "{" and use.beside(4).text == "}"
    return use.beside(1).kind == "POWER" and use.beside(2 + is_braced).kind != "NUMBER"


def _is_exponent(use: Use) -> bool:
    """Whether the name is the whole exponent of something other than a numeral."""
    back = 1 + (use.beside(-1).text == "{" and use.beside(1).text == "}")
    return use.beside(-back).kind == "POWER" and use.beside(-back - 1).kind != "NUMBER"


def _is_under_differential(use: Use) -> bool:
    """Whether it is a dx that starts a denominator, whose numerator starts with d too."""
    if not _DIFFERENTIAL.fullmatch(use.key) or (use.key == "d" and use.beside(1).kind != "NAME"):
        return False
    offset = -1 - (use.beside(-1).kind == "OPEN")
    if use.beside(offset).text == "/":
        offset -= 1
    elif (use.beside(-2).text, use.beside(-1).text) != ("}", "{"):
        return False
    depth = -NESTING.get(use.beside(offset).kind, 0)
    while depth > 0 or use.beside(offset - 1).kind in {"NAME", "NUMBER", "POWER"}:
        if not use.beside(offset).kind or (depth == 0 and use.beside(offset).text == "{"):
            break
        offset -= 1
        depth -= NESTING.get(use.beside(offset).kind, 0)
    first = use.beside(offset + (use.beside(offset).kind == "OPEN"))
    return first.kind == "NAME" and bool(_DIFFERENTIAL.fullmatch(identity(first.text)))
