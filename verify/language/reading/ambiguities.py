"""Forms that fit the grammar but that two readers would read differently. Each is refused."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from verify.language.reading.disguises import not_a_function
from verify.language.reading.names import identity, names_in
from verify.language.reading.source import Gap, Phrase
from verify.language.reading.vocabulary import DECLARE_VECTORS

_RADICALS = {"√", "∛"}
_UNPRINTED = "TeX does not print these braces. Write round brackets, or none."
_PARTNERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩"}


def inside(phrase: Phrase) -> Phrase:
    """What a bracket holds, if that is one thing; otherwise the phrase itself."""
    holds_one = phrase.kind == "group" and len(phrase.parts[1].parts) == 1
    return phrase.parts[1].parts[0] if holds_one else phrase


def base_of(phrase: Phrase) -> Phrase:
    return phrase.parts[0] if phrase.kind in {"power", "scripted"} else phrase


def is_function(phrase: Phrase) -> bool:
    """Whether it is a function that waits for its argument, as `sin` and `sin^2` do."""
    return base_of(phrase).kind == "function"


def function_name(phrase: Phrase) -> str:
    return next(phrase.tokens()).text


def check_partners(group: Phrase) -> None:
    opening, _, closing = group.parts
    if _PARTNERS.get(opening.text, opening.text) != closing.text:
        raise closing.error(f"This does not match the {opening.typed} that opens it. Change one.")


def check_lone_bracket(group: Phrase) -> None:
    """[x] may be a whole part and {x} a fractional part, unless the bracket is there to group."""
    opening, held = group.parts[0], inside(group)
    is_brace = opening.text == r"\{" or (opening.typed == "{" and not group.source.is_latex)
    has_inner = any(token.text in {"(", "["} for token in held.tokens())
    groups = has_inner or (held.kind == "sum" and opening.text == "[")
    if (is_brace or opening.text == "[") and held is not group and not groups:
        raise group.error(
            "This bracket may mean a whole or a fractional part. "
            "Write floor(x) or x - floor(x) for those, and round brackets to group."
        )


def check_factor(factor: Phrase) -> None:
    """A base, or one of several factors."""
    if factor.kind == "group" and inside(factor).kind in {"NAME", "NUMBER"}:
        check_lone_bracket(factor)
    check_braces(factor, "sum")


def check_braces(phrase: Phrase, *parted: str) -> None:
    """TeX prints a - {b - c} with no bracket. `parted` are the kinds that would fall apart."""
    held = unbraced(phrase)
    if held is not phrase and held.kind in parted:
        raise phrase.error(_UNPRINTED)


def unbraced(phrase: Phrase) -> Phrase:
    while phrase.source.is_latex and phrase.kind == "group" and phrase.parts[0].text == "{":
        if inside(phrase) is phrase:
            break
        phrase = inside(phrase)
    return phrase


def check_decimal_commas(conditions: Phrase, is_list: bool) -> None:
    """`max(1,2)` is a list of two, but `max(x, 1,2)` and `x > 1,2` are suspect."""
    parts = conditions.parts
    neighbours = [(parts[k - 1], parts[k], parts[k + 1]) for k in range(1, len(parts), 2)]
    is_tight_list = is_list and not any(right.spaced for _, _, right in neighbours)
    for left, comma, right in neighbours:
        before, after = list(left.tokens())[-1], next(right.tokens())
        tight = comma.text == "," and not comma.spaced and not after.spaced
        is_digits = before.text.isdigit() and after.kind == "NUMBER"
        if tight and is_digits and (not is_tight_list or re.match("0[0-9]", after.text)):
            raise before.through(after).error(
                f"Write {before.text}.{after.text} for a decimal, {before.text}{after.text} for "
                "one whole number, or a space after a comma that separates."
            )


def check_numeral(numeral: Phrase, has_euler: bool) -> None:
    mantissa, sign = numeral.text.partition("e")[0], numeral.text.partition("e")[2][:1]
    if sign in {"+", "-"} and mantissa != "1" and (has_euler or numeral.source.is_latex):
        exponent = numeral.text.partition("e")[2]
        raise numeral.error(
            f"Write {mantissa}*10^({exponent}) for a power of ten, "
            f"or {mantissa}*e {sign} {exponent[1:]} for the constant e."
        )


def check_power(power: Phrase) -> None:
    base, _, exponent = power.parts
    check_braces(base, "product", "signed", "row")
    if base.kind == "NAME" and exponent.kind == "group" and exponent.parts[0].text == "{":
        held = inside(exponent)
        if held.kind == "group" and inside(held).kind in {"NAME", "NUMBER"}:
            raise power.error(
                "A raised bracket may be an index. Write a subscript, or drop the bracket."
            )
    if exponent.kind == "signed" and (
        exponent.parts[1].spaced or exponent.parts[1].kind == "signed"
    ):
        raise base.through(exponent.parts[0]).error(
            "A raised sign may mean a positive or a negative part. "
            "Write max(x, 0) for that, or put the exponent in brackets."
        )
    braced = exponent.kind == "power" and function_name(exponent) == "{"
    if braced or (exponent.kind == "power" and power.source.is_latex):
        raise power.error("Bracket a power of a power: (a^b)^c or a^(b^c).")
    check_power_of_call(power)


def check_power_of_call(power: Phrase) -> None:
    base = power.parts[0]
    if base.kind == "call":
        name, group = function_name(base), base.parts[1]
        compound = inside(group).kind not in {"NAME", "NUMBER"}
        typeset_log = power.source.is_latex and name.startswith("log") and compound
        if name in _RADICALS or group.parts[0].text == "{" or typeset_log:
            raise _power_of_function(power, name)


def _power_of_function(power: Phrase, name: str) -> Exception:
    name = {"√": "sqrt", "∛": "cbrt"}.get(name, name)
    return power.error(
        f"The power may be inside or outside. Write {name}((...)^n) or ({name}(...))^n."
    )


def check_neighbours(left: Phrase, right: Phrase) -> None:
    """Two factors with no sign between them."""
    both = left.through(right)
    held = inside(right)
    first = next(token for token in right.tokens() if token.text != "{")
    if first.kind == "SIGN" and right.source.is_latex:
        raise right.error(_UNPRINTED)
    if left.kind == "NAME" and base_of(right).kind == "group":
        group = base_of(right)
        one_symbol = inside(group).kind in {"NAME", "NUMBER", "group"}
        if one_symbol and group.parts[0].text != "{":
            raise both.error(not_a_function(left))
    is_transposed = left.kind == "power" and inside(left.parts[2]).text in {"T", "t", "H"}
    if is_transposed and left.parts[0].typed == right.typed:
        raise both.error(
            f"For a power, write * after it. A transpose needs vectors. {DECLARE_VECTORS}"
        )
    starts_line = not left.source.text[: left.start].strip(" $")
    if right.spaced and starts_line and _is_label(left):
        raise left.error("This may be a label. Remove it, or write * after it for a product.")
    if right.spaced and _is_label(right) and held.kind == "NAME":
        raise right.error("This may be a label. Remove it, or write * before it for a product.")
    if held.kind == "NUMBER" or (left.kind == "NUMBER" and base_of(right).kind == "NUMBER"):
        raise both.error(
            "A number follows with no sign before it. Write * for a product or ^ for a power, "
            "join the digits of one number, or remove an equation number."
        )
    fraction = right.kind == "fraction" or (function_name(right) == "{" and held.kind == "product")
    if left.text.isdigit() and fraction and not any(t.kind == "NAME" for t in right.tokens()):
        raise both.error("Write + for a mixed number, or * for a product.")
    if left.kind == "power" and not right.spaced and not left.source.is_latex:
        base, sign, exponent = left.parts
        open_ended = list(exponent.tokens())[-1].kind in {"NUMBER", "NAME"}
        exponential = base.kind == "NUMBER" or base.text == "e" or exponent.kind != "NUMBER"
        if open_ended and exponential:
            raise both.error(
                f"Write {base.typed}{sign.typed}({exponent.typed}*{right.typed}) "
                f"or {left.typed}*{right.typed}."
            )


def _is_label(phrase: Phrase) -> bool:
    is_round = phrase.kind == "group" and phrase.parts[0].text == "("
    return is_round and inside(phrase).kind in {"NAME", "NUMBER"}


def bare_argument(function: Phrase, row: Sequence[Phrase]) -> Sequence[Phrase]:
    """The factors that a function with no brackets takes: `sin 2x cos x` is sin(2x)·cos(x)."""
    count = next((k for k, item in enumerate(row) if _is_application(item) and k), len(row))
    argument, name = row[:count], function_name(function)
    is_bracketed = base_of(argument[0]).kind in {"group", "call"}
    if argument[0].kind == "power" and (name in _RADICALS or is_bracketed):
        raise _power_of_function(function.through(argument[0]), name)
    for left, right in pairwise(argument):
        simple = {base_of(left).kind, base_of(right).kind} <= {"NAME", "NUMBER"}
        angle = name in {"sin", "cos", "tan"} and identity(left.text) == "π"
        if name in _RADICALS or not simple or (right.spaced and not angle):
            raise _open_ended(function, argument[-1])
    return argument


def _is_application(phrase: Phrase) -> bool:
    return base_of(phrase).kind in {"function", "call"}


def _open_ended(function: Phrase, last: Phrase) -> Exception:
    return function.through(last).error(
        f"It is not clear where the argument ends. Put it in brackets, as in {function.typed}(...)."
    )


def check_operation(left: Phrase, sign: Phrase, right: Phrase) -> None:
    """An explicit `*` or `/` after a function with no brackets, or after the exponent 1."""
    while left.kind == "signed":
        left = left.parts[1]
    row = left.parts if left.kind == "row" else (left,)
    last = row[-1]
    if sign.text == "/" and last.kind == "power":
        base, raised, exponent = (part.typed for part in last.parts)
        if raised in {"^", "**"} and exponent in {"1", "-1"}:
            raise last.through(right).error(
                f"For a root, write {base}^({exponent}/{right.typed}). "
                f"Otherwise write ({last.typed})/{right.typed}."
            )
    applications = [k for k, item in enumerate(row) if _is_application(item)]
    if not applications or not is_function(function := row[applications[-1]]):
        return
    argument, name = row[applications[-1] + 1 :], function_name(function)
    if not argument or base_of(argument[0]).kind == "group" or name in _RADICALS:
        return
    if next(right.tokens()).kind == "FUNCTION":
        return
    if sign.text == "/":
        clear = argument[0].through(last).typed == right.typed
    else:
        clear = sign.spaced and (last.kind != "NUMBER" or name == "log")
    if not clear:
        raise _open_ended(function, right)


def check_wedge(left: Phrase, join: Phrase, right: Phrase) -> None:
    """`0 <= a ∧ b <= 1` may bound the least of a and b."""
    if join.typed in {"∧", "∨", r"\wedge", r"\vee"} and left.kind == right.kind == "chain":
        into, first, second, out = *left.parts[-2:], *right.parts[:2]
        is_pair = first.kind == second.kind == "NAME" and names_in(first) != names_in(second)
        if is_pair and into.text[0] == out.text[0]:
            raise join.error("Write min or max between numbers, `and` or `or` between relations.")


def check_chain(chain: Phrase) -> None:
    relations = chain.parts[1::2]
    if len(relations) > 1 and all(relation.text == "ne" for relation in relations):
        raise chain.error("This may or may not compare the two ends. Write each != on its own.")
    for position in range(2, len(chain.parts) - 2, 2):
        if _may_be_two(*chain.parts[position - 2 : position + 3]):
            raise chain.parts[position].error(
                "Write a comma between two relations, or * for a product."
            )


def _may_be_two(before: Phrase, into: Phrase, middle: Phrase, out: Phrase, after: Phrase) -> bool:
    """Whether one relation may end, and another start, at a space in the middle of a chain."""
    turns = {into.text[0], out.text[0]} == {"l", "g"} or "in" in {into.text, out.text}
    rows = list(_rows(middle))
    for left, right in (pair for row in rows for pair in pairwise(row.parts)):
        # Nobody multiplies by 0 or 1, so `x > 0 y > 0` is two relations.
        if left.text in {"0", "1"} or (right.spaced and turns and not is_function(left)):
            return True
    if middle.source.is_formula or not rows or rows[-1].end != middle.end or not after.is_constant:
        return False
    *earlier, last = rows[-1].parts
    if last.kind not in {"NAME", "fence"} or not last.spaced or is_function(earlier[-1]):
        return False
    is_set_off = last.gap > Gap.SPACE or (len(earlier) > 1 and not earlier[-1].spaced)
    is_repeated = bool(names_in(last) & names_in(*earlier))
    return is_repeated or before.kind == last.kind or (is_set_off and not before.is_constant)


def _rows(phrase: Phrase) -> Iterator[Phrase]:
    if phrase.kind == "row":
        yield phrase
    elif phrase.kind in {"sum", "product", "signed"}:
        for part in phrase.parts:
            yield from _rows(part)
