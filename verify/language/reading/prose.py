"""The words that may stand around formulas, and what each phrase of them does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from verify.language.reading.source import Gap, Phrase
from verify.language.reading.vocabulary import REFUSED

_BE = "(is|are|be)"
_THAT = "( that)?"
_EVERY = "(all|any|every|each)"
_INEQUALITY = "(inequality|inequalities|bound|estimate|identity|equation|condition|conditions)"
_QUALITY = (
    "((strictly )?(positive|negative)|nonnegative|nonpositive|nonzero|natural|arbitrary|fixed"
    "|(value|values) of|real|reals|integer|integers|number|numbers|scalar|scalars"
    "|constant|constants|parameter|parameters|dimension)"
)
# Each phrase, with the kind and the text of its token. The longest that fits is taken.
_PHRASES = {
    ("SUPPOSE", ""): (
        f"let|here|define|set|put|(let us |we )?(suppose|assume)( further| also)?{_THAT}"
        "|(fix|consider|take|pick|choose)( any)?"
    ),
    ("IF", ""): (
        f"if|when|whenever|since|because|(as|so) long as|(provided|assuming|supposing){_THAT}"
        f"|under the (condition|conditions|assumption|constraint){_THAT}"
    ),
    ("IF", "given"): "given( that| any)?",
    ("WITH", ""): (
        f"with|where|({_BE} )?such that|subject to|for which"
        f"|(satisfying|(that|which) (satisfy|satisfies))( the {_INEQUALITY})?"
    ),
    ("WITH", "verb"): "satisfy|satisfies",
    ("FOR", ""): "for",
    ("FOR", "on"): "on( the (interval|set))?",
    ("ALL", ""): f"(for )?{_EVERY}|forall",
    ("THEN", "then"): (
        f"then|that|(we (then |always |also )?(have|get|obtain)|one (has|gets|obtains)){_THAT}"
        f"|(it|there) (always )?(holds|follows){_THAT}"
    ),
    ("THEN", "ask"): (
        f"((we )?(want|need) to |we (will )?)?(prove( or disprove)?|show|verify|check){_THAT}"
        "|we claim that|is it true that"
    ),
    ("THEN", "hence"): (
        "hence|thus|therefore|so|consequently|clearly|obviously|moreover|furthermore|finally"
        "|in particular|recall|(note|notice|observe|recall|we (know|see|conclude|deduce)) that"
        "|it is (easy to (see|check|verify|show)|(well )?known|clear) that"
        "|((using|by|we use) the fact|using) that|(using|by|we use)( the)?( elementary)? inequality"
    ),
    ("IMPLIES", ""): f"(implies|imply){_THAT}|only if",
    ("JOIN", "and"): "and",
    ("JOIN", "or"): "or",
    ("RELATION", "in"): (
        f"(({_BE} |lie |lies )?in|(belong|belongs) to)( the (interval|range|set))?"
    ),
    ("RELATION", "gt"): f"({_BE} )?(strictly )?(greater|larger) than",
    ("RELATION", "lt"): f"({_BE} )?(strictly )?(less|smaller) than",
    ("RELATION", "ge"): f"({_BE} )?(at least|(greater|larger) than or equal to)",
    ("RELATION", "le"): f"({_BE} )?(at most|(less|smaller) than or equal to)",
    ("RELATION", "eq"): f"({_BE} )?equal to|equals",
    ("KIND", ""): (
        f"(({_BE}|denote|denotes)( all| both| always| any)? )?((a|an|the|two|three|four|five) )?"
        f"{_QUALITY}( {_QUALITY})*|{_BE} given"
    ),
    # These add nothing to the formula beside them.
    ("FILLER", ""): (
        "(which )?((always )?(holds|hold)( true)?|(is|are) (always )?(true|valid|satisfied))"
        "|valid|either|both|now"
        f"|the (following |elementary )?{_INEQUALITY}|the following"
    ),
    ("REFUSED", REFUSED["⇔"]): "(if and only|(exactly|precisely|only) when)( if)?",
    ("REFUSED", REFUSED["¬"]): f"({_BE} |does |do )?(not|never)|unless|except|neither|nor",
    ("REFUSED", REFUSED["∃"]): "(for )?some|(there )?(exists|exist)|there (is|are)",
    ("REFUSED", "Give the threshold, as in `for x >= 10`."): (
        "(sufficiently )?(large|small) enough|sufficiently|eventually"
    ),
    ("REFUSED", "Check the case of equality as a claim of its own."): "(with|and) equality",
    ("REFUSED", "Check each case as a claim of its own."): "otherwise|else|respectively",
    ("REFUSED", "Write the bounds with < or <=, to say whether the ends count."): (
        f"({_BE} )?between"
    ),
    ("REFUSED", "This may give a condition or a consequence. Write `with` or `then`."): "so that",
}
_PATTERNS = {token: re.compile(phrase) for token, phrase in _PHRASES.items()}
_LONGEST = 8

WORDS = frozenset(word for phrase in _PHRASES.values() for word in re.findall("[a-z]+", phrase))
# These are words wherever they stand. Others may be a name, as in `bound >= 0` or `$ad + be$`.
RESERVED = frozenset({"if", "in", "or", "and", "for", "then", "not", "where", "with", "given"})
ARTICLE = re.compile(rf"a(?=\s+(?:non[-\s]|{_QUALITY}\b))")


def unknown_word(word: Phrase) -> Exception:
    return word.error(
        f"`{word.typed}` is not a known function or word here. Remove it, or say it with a "
        "formula. The usual words are `let`, `if`, `then`, `for all`, `where`, `and` and `or`."
    )


def states_a_condition(label: str) -> bool:
    return bool(re.search(rf"\b(if|for|when|since|not|{_QUALITY})\b", label.lower()))


def read_words(tokens: Sequence[Phrase]) -> list[Phrase]:
    """The tokens with each run of words replaced by the phrases that it is made of."""
    found: list[Phrase] = []
    for is_words, run in groupby(tokens, key=lambda token: token.kind == "WORD"):
        for token in _phrases(list(run)) if is_words else run:
            if found and found[-1].kind == "FILLER":
                found.pop()
                token = replace(token, gap=max(token.gap, Gap.BORDER))
            found.append(token)
    return [token for token in found if token.kind != "FILLER"]


def _phrases(words: Sequence[Phrase]) -> Iterator[Phrase]:
    position = 0
    while position < len(words):
        count, phrase = _longest_phrase(words[position : position + _LONGEST])
        yield phrase
        position += count


def _longest_phrase(words: Sequence[Phrase]) -> tuple[int, Phrase]:
    for count in range(len(words), 0, -1):
        said = " ".join(word.text for word in words[:count])
        for (kind, text), pattern in _PATTERNS.items():
            if pattern.fullmatch(said):
                phrase = replace(words[0], kind=kind, end=words[count - 1].end, text=text or said)
                if kind == "REFUSED":
                    raise phrase.error(text)
                return count, phrase
    if len(words) == 1 and len(words[0].text) > 2 and not words[0].source.is_latex:
        return 1, replace(words[0], kind="NAME", text=words[0].typed)
    raise unknown_word(words[0])
