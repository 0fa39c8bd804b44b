"""Reading a scalar statement from text, as people type it or paste it from PDFs and LaTeX.

A misreading would give a verdict on the wrong statement, so whatever could mean two things is
refused. The stages are characters, tokens, bars, syntax, names, then terms and relations.
"""

from collections.abc import Sequence
from functools import reduce

from verify.language.node import Node, make
from verify.language.reading import limits, names
from verify.language.reading.bars import pair_bars
from verify.language.reading.functions import drop_needless_signs
from verify.language.reading.relations import RelationReader, declared_integers
from verify.language.reading.source import Phrase, Source
from verify.language.reading.syntax import check_brackets, parse
from verify.language.reading.terms import TermReader
from verify.language.reading.tokens import tokenize
from verify.language.statement import Statement


def read_statement(
    claim: str, given: Sequence[str] = (), integers: Sequence[str] = ()
) -> Statement:
    """The statement, or a `StatementError` that points at the fault and suggests a remedy."""
    sources = [Source(claim, "the claim"), *(Source(text, "a hypothesis") for text in given)]
    integer_sources = [Source(text, "an integer's name") for text in integers]
    _check_lengths(sources + integer_sources)
    lines = [_tokens(source) for source in sources]
    phrases = [parse(source, tokens) for source, tokens in zip(sources, lines, strict=True)]

    uses = [use for tokens in lines for use in names.uses_in(tokens)]
    whole = [name for source in integer_sources for name in _listed_names(source)]
    whole += [name for tokens in lines for name in declared_integers(tokens)]
    has_euler = any(use.name.text == "e" for use in uses)
    reader = RelationReader(TermReader(names.declare(uses, whole), has_euler))

    conclusion, assumed = _split_claim(phrases[0])
    conclusions = reader.read(conclusion, is_claim=True)
    if not conclusions:
        raise conclusion.error("This holds of every real number. Give a finite bound.")
    assumed += [conditions for phrase in phrases[1:] for conditions in _split_hypothesis(phrase)]
    hypotheses = [part for conditions in assumed for part in reader.read(conditions)]
    return Statement(
        drop_needless_signs(hypotheses, hypotheses),
        drop_needless_signs(_unambiguous_in_echo(conclusions), hypotheses),
    )


def _check_lengths(sources: Sequence[Source]) -> None:
    left = limits.MOST_CHARACTERS_IN_ALL
    for source in sources:
        allowed = min(limits.MOST_CHARACTERS, left)
        if len(source.text) > allowed:
            raise source.error(
                allowed,
                allowed + 1,
                f"A line may have {limits.MOST_CHARACTERS:,} characters, and all lines together "
                f"{limits.MOST_CHARACTERS_IN_ALL:,}. State a longer claim in a Python file.",
            )
        left -= len(source.text)


def _tokens(source: Source) -> list[Phrase]:
    tokens = tokenize(source)
    for token in tokens:
        if token.kind == "NAME" and len(token.text) > limits.MOST_NAME_CHARACTERS:
            raise token.error(
                f"A name may have {limits.MOST_NAME_CHARACTERS} characters. Use a shorter one."
            )
    check_brackets(tokens)
    return pair_bars(tokens)


def _listed_names(source: Source) -> list[Phrase]:
    tokens = [token for token in tokenize(source) if token.text != ","]
    if not tokens or any(token.kind != "NAME" for token in tokens):
        raise source.error(0, len(source.text), "Give a variable's name, such as n.")
    return tokens


def _split_claim(phrase: Phrase) -> tuple[Phrase, list[Phrase]]:
    """The conclusion, and the hypotheses that the same line gives."""
    if phrase.kind == "conditions":
        return phrase, []
    if phrase.kind == "only_hypotheses":
        raise phrase.error("Mark where the conclusion starts, as in: for x > 1: x^2 > x.")
    for word, conditions in zip(phrase.parts, phrase.parts[1:], strict=False):
        if word.typed == "=>" and not any(t.kind == "RELATION" for t in conditions.tokens()):
            raise word.error("This means `implies`. For `at least`, write >=.")
    lists = [part for part in phrase.parts if part.kind == "conditions"]
    conclusion = lists.pop(0 if phrase.kind == "conclusion_first" else -1)
    return conclusion, [conditions for conditions in lists if not _only_names(conditions)]


def _split_hypothesis(phrase: Phrase) -> list[Phrase]:
    if phrase.kind == "conditions":
        return [phrase]
    if phrase.kind == "only_hypotheses":
        return [phrase.parts[1]]
    word = next(part for part in phrase.parts[1:] if part.kind != "conditions")
    advice = "For `at least`, write >=." if word.typed == "=>" else "Use a comma, `and` or `or`."
    raise word.error(f"A hypothesis cannot have hypotheses of its own. {advice}")


def _only_names(conditions: Phrase) -> bool:
    """Whether it is the list in `for all x, y`, which adds nothing."""
    return all(part.kind == "NAME" or part.text == "," for part in conditions.parts)


def _unambiguous_in_echo(conclusions: list[Node]) -> list[Node]:
    """Conclusions are echoed with `and` and no brackets, which an `or` among them would blur."""
    if any(conclusion.op == "or" for conclusion in conclusions):
        return [reduce(lambda left, right: make("and", left, right), conclusions)]
    return conclusions
