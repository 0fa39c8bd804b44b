"""Reading a statement from text, as people type it or paste it from PDFs and LaTeX.

A misreading would give a verdict on the wrong statement, so whatever could mean two things is
refused. A line becomes tokens, then clauses of conditions, which its sentence sorts into
hypotheses and conclusions. Names are settled over all lines, and then terms and relations built.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from verify.language.errors import StatementError
from verify.language.reading import disguises, limits, names, sentences, sets, symbols
from verify.language.reading.bars import pair_bars
from verify.language.reading.clauses import clauses_of, with_subject
from verify.language.reading.conditions import Condition, certain
from verify.language.reading.functions import drop_needless_signs
from verify.language.reading.relations import RelationReader, join
from verify.language.reading.source import Phrase, Source
from verify.language.reading.syntax import check_brackets
from verify.language.reading.terms import TermReader
from verify.language.reading.tokens import tokenize
from verify.language.reading.typed import algebra, line
from verify.language.reading.typed.binders import plain_name
from verify.language.reading.typed.reach import bound_letters
from verify.language.reading.typed.terms import pointing_at
from verify.language.reading.typed.tokens import read_tokens
from verify.language.statement import Statement
from verify.language.syntax.node import Node


def read_statement(
    claim: str, given: Sequence[str] = (), integers: Sequence[str] = ()
) -> Statement:
    """The statement, or a `StatementError` that points at the fault and suggests a remedy."""
    sources = [Source(claim, "the claim"), *(Source(text, "a hypothesis") for text in given)]
    integer_sources = [Source(text, "an integer's name") for text in integers]
    limits.check_lengths(sources + integer_sources)
    if not any(line.has_types(source.text) for source in sources):
        return _read(sources, integer_sources)
    # (x, y) in R^2 looks like the declaration of a vector. What scalars can say keeps its meaning.
    with suppress(StatementError):
        return _read(sources, integer_sources)
    return _read([replace(source, names=frozenset()) for source in sources], integer_sources)


def _read(sources: Sequence[Source], integer_sources: Sequence[Source]) -> Statement:
    is_typed = sources[0].names is not None
    lines = [_tokens(source) for source in sources]
    lines = line.with_products_apart(lines) if is_typed else lines
    limits.check_counts([token for tokens in lines for token in tokens])
    uses = [
        use for tokens in lines for use in (line.plain_uses if is_typed else names.uses_in)(tokens)
    ]
    symbols.refuse_derivatives(uses)
    disguises.refuse_words(uses)

    assumed = [
        part for tokens in lines[1:] for part in sentences.read_hypothesis(clauses_of(tokens))
    ]
    constrained = {name for conditions in assumed for part in conditions for name in part.names}
    sentence = sentences.read_claim(clauses_of(lines[0]), constrained)
    assumed = sentence.hypotheses + assumed

    whole = [name for source in integer_sources for name in _listed_names(source)]
    whole += [name for conditions in assumed for name in _declared_integers(conditions)]
    declared = names.names_in(*whole, *(name for part in assumed for name in _declared(part)))
    declared |= {use.key for use in uses if use.name.typed.startswith('"')}
    bound = {letter for tokens in lines for token in tokens for letter in bound_letters([token])}
    symbols.refuse_second_meanings(uses, declared | (bound - names.CONSTANTS.keys()))
    symbols.refuse_families(
        uses,
        {name for part in sentence.conclusion for name in part.names},
        [part.names for conditions in assumed for part in conditions],
    )
    if is_typed:
        reader = RelationReader(line.LineReader(assumed, whole, declared))
    else:
        has_euler = any(use.name.text == "e" for use in uses)
        reader = RelationReader(TermReader(names.declare(uses, declared, whole), has_euler))

    conclusions = reader.read(sentence.conclusion, is_claim=True)
    if not conclusions:
        span = sentence.conclusion[0].span.through(sentence.conclusion[-1].span)
        raise span.error("This holds of every real number. Give a finite bound.")
    hypotheses = [part for conditions in assumed for part in reader.read(conditions)]
    reader.check_zero_is_settled(hypotheses)
    with pointing_at(lines[0][0].through(lines[0][-1])):
        for part in (*conclusions, *hypotheses):
            algebra.settled(part)
    return Statement(
        drop_needless_signs(hypotheses, hypotheses),
        drop_needless_signs(_unambiguous_in_echo(conclusions), hypotheses),
    )


def _tokens(source: Source) -> list[Phrase]:
    tokens = tokenize(source) if source.names is None else read_tokens(source)
    if all(token.kind in {"STOP", "JOIN"} for token in tokens):
        raise source.error(0, 0, "It is empty. Write a relation, such as x^2 >= 0.")
    check_brackets(tokens)
    return pair_bars(with_subject(tokens))


def _listed_names(source: Source) -> list[Phrase]:
    tokens = [token for token in tokenize(source) if token.text != ","]
    if not tokens or any(token.kind != "NAME" for token in tokens):
        raise source.error(0, len(source.text), "Give a variable's name, such as n.")
    return tokens


def _declared(conditions: Sequence[Condition]) -> list[Phrase]:
    return [name for part in conditions for name in (*part.declared, *_declared(part.inner))]


def _declared_integers(conditions: Sequence[Condition]) -> list[Phrase]:
    links = (link for condition in certain(conditions) for link in condition.links)
    return [
        member
        for member, _, domain in links
        if plain_name(member) and domain.kind in {"SET", "KIND"} and sets.domain_of(domain).integer
    ]


def _unambiguous_in_echo(conclusions: list[Node]) -> list[Node]:
    """Conclusions are echoed with `and` and no brackets, which an `or` among them would blur."""
    if any(conclusion.op == "or" for conclusion in conclusions):
        return [join("and", conclusions)]
    return conclusions
