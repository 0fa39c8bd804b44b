"""Telling a slip from a step that uses a hypothesis.

f(xₜ₊₁) ≤ f(xₜ) becomes true if an index is changed, but only by saying nothing. A change counts
as evidence of a slip when the link that it gives is true for a reason.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from fractions import Fraction
from itertools import islice

from verify.language.authoring.linear import decide, linear_form
from verify.language.syntax.node import Node, walk
from verify.language.syntax.record import Sort
from verify.language.syntax.shapes import is_norm
from verify.run.proofreading.specimens import Margins, values

# The most symbols that one side may have and the other lack, before a change is sought.
_MOST_UNSHARED = {"eq": 2}
_MOST_DROPPED, _MOST_TERMS = 3, 200


def _symbols(node: Node) -> set[Node]:
    return {own for own in node.free if own.domain not in {"dimension", "outcome", "norm"}}


def could_be_a_slip(link: Node) -> bool:
    """One change cannot make up for sides that speak of different things."""
    if link.op in {"property", "ne"}:
        return False
    left, right = (Counter(_atoms(side)) for side in link.args)
    once = [atom for atom, count in (left + right).items() if count == 1]
    is_tied = bool(_symbols(link.args[0]) & _symbols(link.args[1])) or not once
    return is_tied and len(once) <= _MOST_UNSHARED.get(link.op, _MOST_DROPPED)


def _atoms(node: Node, *, by_term: bool = False) -> Iterator[Node]:
    """Each mention of a symbol, of a value of a function or, if asked, of a sequence's term."""
    if (by_term and node.op == "at") or (_is_call(node) and not any(v.whole for v in node.free)):
        yield node
    elif node.op == "variable":
        yield from _symbols(node) & {node}
    else:
        for arg in node.args:
            yield from _atoms(arg, by_term=by_term)


def is_telling(kind: str, link: Node, mended: Node, before: Margins, after: Margins) -> bool:
    vanishing = [
        {n for n in walk(tree) if n.op == "sub" and not linear_form(n)} for tree in (link, mended)
    ]
    left, right = (Counter(_form(term) for term in _terms(side)) for side in mended.args)
    if left == right or vanishing[1] - vanishing[0]:
        return False
    if _random(link) & {own.name for own in mended.free} - _random(mended):
        return False
    if after.is_identity:
        # An inequality that one index turns into an identity says that a sequence is monotone.
        return link.op == "eq" or kind != "index"
    has_chance = [any(node.op == "probability" for node in walk(side)) for side in link.args]
    if has_chance[0] != has_chance[1]:
        return False  # any bound above 1 would do
    if kind == "index" and _symbols(mended.args[0]) != _symbols(mended.args[1]):
        return False
    calls = [{_form(node) for node in walk(tree) if _is_call(node)} for tree in (link, mended)]
    if kind != "index" and len(calls[1]) < len(calls[0]):
        return False
    # A link that fails everywhere has no hypothesis to save it.
    is_hopeless = (
        before.always_fails and kind in {"direction", "sign"} and all(map(_symbols, link.args))
    )
    return is_hopeless or not (kind == "direction" or _has_a_loose_end(mended) or _is_plain(mended))


def _has_a_loose_end(link: Node) -> bool:
    """Whether it mentions something once, as it would mention xₜ₊₁ if a definition tied that in."""
    return 1 in Counter(_atoms(link, by_term=True)).values()


def _random(node: Node) -> set[str]:
    return {own.name for own in node.free if own.sort in {Sort.RANDOM, Sort.PROCESS}}


def _is_call(node: Node) -> bool:
    return node.op in {"apply", "grad"} and not is_norm(node.args[0])


def _is_plain(link: Node) -> bool:
    """Whether, once like terms cancel, each term that is left has the right sign."""
    high, low = link.args if link.op in {"ge", "gt"} else link.args[::-1]
    left: dict[Hashable, tuple[Fraction, Node]] = {}
    for term in islice(_expanded(high - low), _MOST_TERMS):
        size, rest = _product(term)
        if size:
            left[rest] = (left.get(rest, (Fraction(0),))[0] + size, term / size)
    remaining = [size * term for size, term in left.values() if size]
    return decide(link) is True or all(not (value < 0).any() for value in values(remaining, {}))


def _expanded(node: Node) -> Iterator[Node]:
    for term in _terms(node):
        if term.op == "neg":
            yield from (-part for part in _expanded(term.args[0]))
        elif term.op == "div":
            yield from (part / term.args[1] for part in _expanded(term.args[0]))
        elif term.op == "mul":
            yield from (a * b for a in _expanded(term.args[0]) for b in _expanded(term.args[1]))
        else:
            yield term


def _terms(node: Node) -> Iterator[Node]:
    if node.op in {"add", "sub"}:
        yield from _terms(node.args[0])
        yield from _terms(node.args[1] if node.op == "add" else -node.args[1])
    elif node.op == "neg" and node.args[0].op in {"add", "sub", "neg"}:
        yield from (-term for term in _terms(node.args[0]))
    else:
        yield node


def _form(node: Node) -> Hashable:
    """Alike for values that differ only in the order of their terms and factors."""
    if node.op in {"add", "sub"}:
        return frozenset(Counter(map(_form, _terms(node))).items())
    return _product(node)


def _product(node: Node) -> tuple[Fraction, Hashable]:
    size, powers = Fraction(1), Counter[Hashable]()
    waiting = [(node, 1)]
    while waiting:
        part, power = waiting.pop()
        if part.op in {"mul", "div"}:
            waiting += [
                (part.args[0], power),
                (part.args[1], power if part.op == "mul" else -power),
            ]
        elif part.op == "neg":
            size = -size
            waiting.append((part.args[0], power))
        elif part.op == "number" and (part.data or power > 0):
            size *= part.data**power
        else:
            inside = (
                _form(part)
                if part.op in {"add", "sub"}
                else (part.op, part.data, *map(_form, part.args))
            )
            powers[inside, power] += 1
    return size, frozenset(powers.items())
