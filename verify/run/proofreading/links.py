"""A paper's links in its order, each with a guess at the types of its symbols."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from verify.language.errors import StatementError
from verify.language.inference import Written, infer
from verify.language.inference.evidence import Evidence, Hint
from verify.language.inference.guess import Guess
from verify.language.manuscript import Formula, Label, Manuscript, Place
from verify.language.reading.displays import split_display
from verify.language.reading.labels import label_at
from verify.language.reading.limits import MOST_CHARACTERS
from verify.language.reading.source import ReadingError
from verify.language.syntax.node import Node


class PaperLink(NamedTuple):
    formula: Formula
    place: Place
    label: Label | None
    written: Written
    # Its tree and the guess behind that, or why it has none.
    reading: tuple[Node, Guess] | str


def links_of(manuscript: Manuscript) -> Iterator[PaperLink]:
    evidence = Evidence(manuscript.formulas)
    last_side = ""
    for position, formula in enumerate(manuscript.formulas):
        if formula.environment == "inline":
            continue
        is_long = len(formula.text) > MOST_CHARACTERS
        if (
            problem := formula.problem
            or is_long * f"A display may have {MOST_CHARACTERS:,} characters."
        ):
            label, last_side = next(iter(formula.labels), None), ""
            yield PaperLink(
                formula, formula.place, label, Written(formula.text[:200], "", ""), problem
            )
            continue
        display = split_display(formula.text, formula.environment)
        # A display that opens with a relation goes on from the one before it.
        carried = last_side
        for line in display.lines:
            last_side = " ".join(display.text[slice(*line.span)].split())
            for link in line.links:
                left, right = (
                    " ".join(display.text[a:b].split()) for a, b in (link.left, link.right)
                )
                written, carried = Written(left or carried, link.relation, right), ""
                reading = link.problem or _read(
                    written, evidence.hints(position, written.left, written.right)
                )
                if not isinstance(reading, str):
                    evidence.learn(position, reading[1].shown)
                label = label_at(formula, display, line, link.sign.start)
                yield PaperLink(formula, formula.place_at(link.sign.start), label, written, reading)
                last_side = right


def _read(written: Written, hints: Mapping[str, Hint]) -> tuple[Node, Guess] | str:
    try:
        return infer(written, hints)
    except ReadingError as error:
        return f"At `{error.marked}`: {error.problem}" if error.marked else error.problem
    except StatementError as error:
        return str(error)
    except RecursionError:
        return "It is nested too deeply."
