"""Reading a paper's links with no declarations, by what its use of each symbol shows.

A reading is a guess. It is always shown, and nothing that it makes false is called refuted.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from verify.language.analysis.conditions import conditions
from verify.language.authoring.history import closed
from verify.language.authoring.linear import decide, linear_form
from verify.language.errors import StatementError
from verify.language.inference.evidence import Hint, source_of
from verify.language.inference.guess import Guess
from verify.language.inference.reader import GuessingReader
from verify.language.operators.leaves import ONE, TRUE
from verify.language.reading import limits
from verify.language.reading.displays import Span
from verify.language.reading.source import Phrase
from verify.language.reading.typed import algebra
from verify.language.reading.typed.propositions import part_of
from verify.language.reading.typed.terms import pointing_at
from verify.language.statement import Statement, implicit_hypotheses
from verify.language.syntax.node import Node, make, variable, walk
from verify.language.syntax.substitution import substitute

_MOST_ROUNDS = 60
_PROSE = {"subjectto", "suchthat", "s.t.", "where", "minimize", "maximize", "minimise", "maximise"}
_SIGNS = {"eq": "=", "lt": "<", "gt": ">", "le": r"\le", "ge": r"\ge", "ne": r"\ne"}
_SIGNS |= {"psd": r"\succeq", "nsd": r"\preceq", "pd": r"\succ", "nd": r"\prec"}


@dataclass(frozen=True)
class Written:
    """A link as text: its two sides, and the standard name of its relation."""

    left: str
    relation: str
    right: str

    def __str__(self) -> str:
        return f"{self.left} {_SIGNS.get(self.relation, self.relation)} {self.right}".strip()

    def phrases(self) -> tuple[Phrase, Phrase]:
        return side_of(self.left), side_of(self.right)


@lru_cache(maxsize=16)
def side_of(text: str) -> Phrase:
    source = source_of(text)
    limits.check_lengths([source])
    reader = GuessingReader(Guess({}, {}), is_generous=False)
    first, *others = reader.phrase_in(source, part_of(source, Span(0, len(text)))).parts
    if word := next((token for token in first.tokens() if token.text in _PROSE), None):
        raise word.error("These words part two formulas.")
    if others:
        raise others[0].error("A list is not a value.")
    return first


def relation_of(
    written: Written, guess: Guess, known: dict[str, Node], *, is_generous: bool
) -> Node:
    """`known` has the values of sides that this guess has read, and gains the others."""
    reader = GuessingReader(guess, is_generous=is_generous)
    for text in (written.left, written.right):
        known[text] = known.get(text) or reader.operand(side_of(text))
    with pointing_at(side_of(written.right)):
        return algebra.settled(
            reader.related(known[written.left], written.relation, known[written.right])
        )


def infer(written: Written, hints: Mapping[str, Hint]) -> tuple[Node, Guess]:
    """The link and the guess that it was read by, or the error of the likeliest guess."""
    errors = []
    for start in _starts(hints):
        try:
            link, guess = _mended(written, start)
        except StatementError as error:
            errors.append(error)
            continue
        if matrices := dict.fromkeys(guess.likely_matrices(link), 2):
            try:
                return _mended(
                    written, Guess(hints, start.ranks | matrices, has_constants=start.has_constants)
                )
            except StatementError:
                pass
        return link, guess
    raise errors[0]


def _starts(hints: Mapping[str, Hint]) -> Iterator[Guess]:
    likely = {family: hint.rank for family, hint in hints.items() if hint.rank}
    least = {family: hint.least_rank for family, hint in hints.items() if hint.least_rank}
    yield Guess(hints, likely)
    if least != likely:
        yield Guess(hints, least, shown=dict.fromkeys(likely.keys() - least.keys(), 0))
    if any(family[0] in "Ieπ" for family in hints):
        yield Guess(hints, least, has_constants=False)


def _mended(written: Written, start: Guess) -> tuple[Node, Guess]:
    """Reads the link again until that changes nothing."""
    guess = start.fork()
    for _ in range(_MOST_ROUNDS):
        before = guess.state()
        try:
            link = relation_of(written, guess, {}, is_generous=False)
        except StatementError as error:
            if guess.state() == before and not guess.mend(error):
                raise
        else:
            if guess.state() == before:
                return link, guess
    raise StatementError("This has too many symbols to infer.")


def statement_of(link: Node, positive: Sequence[Node] = ()) -> Statement:
    """The link wherever it is defined, no sum runs backwards, and these variables are positive."""
    sums = [node for node in walk(link) if node.op in {"sum", "product"}]
    ranges = [node.args[2] >= node.args[1] - 1 for node in sums]
    needed = [condition.proposition for condition in conditions(link)]
    assumed = [
        *implicit_hypotheses(link),
        *(r for r in ranges if set(r.free) <= set(link.free)),
        *needed,
    ]
    assumed = [*_positivity(positive), *map(_solved, assumed)]
    return Statement(
        tuple(dict.fromkeys(closed(part) for part in assumed if decide(part) is not True)),
        (closed(link),),
    )


def _solved(condition: Node) -> Node:
    """T - 2 >= -1 as T >= 1, which is the form that an induction starts from."""
    form = dict(linear_form(condition.args[0] - condition.args[1])) if condition.op == "ge" else {}
    constant = form.pop(ONE, Fraction(0))
    is_bound = list(form.values()) == [1] and next(iter(form)).domain == "index"
    return next(iter(form)) >= -constant if is_bound else condition


def with_short_names(link: Node) -> Node:
    """For showing: the sequence x_# is called x, unless something else is."""
    taken = {node.name for node in walk(link) if node.op == "variable"}
    renamed = {}
    for own in link.free:
        short = re.sub(r"(_#|\^#|\^\{\(#\)\})$", "", own.name)
        if short not in taken:
            renamed[own] = variable(short, str(own.domain), *own.args)
            taken.add(short)
    return substitute(link, renamed)


def numbers_in(link: Node, guess: Guess) -> list[Node]:
    """What a generous reading takes to be positive."""
    plain = (
        own
        for own in link.free
        if not own.shape and own.domain in {"positive", "index", "sequence"}
    )
    return [
        own for own in plain if own.name not in guess.uses or guess.uses[own.name].role == "value"
    ]


def _positivity(variables: Sequence[Node]) -> Iterator[Node]:
    step = variable("·", "index")
    for own in variables:
        if own.domain == "index":
            yield own >= 1
        elif own.domain == "sequence" and not own.shape:
            yield make("forall", step, TRUE, make("at", own, step) > 0)
