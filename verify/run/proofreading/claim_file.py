"""The claim file that `verify read` starts: declarations, and an entry for each statement.

Only what was proved with no hypothesis is a claim. The rest is `not_checked`, with its claim ready
in a comment, so that a run of the file refutes nothing that its reader has not stated.
"""

import re
import textwrap
from collections.abc import Collection, Iterator, Sequence

from verify.language.authoring import declarations as declaring
from verify.language.authoring import randomness
from verify.language.errors import StatementError
from verify.language.inference import statement_of
from verify.language.manuscript import Formula, Manuscript, Theorem
from verify.language.reading.displays import split_display
from verify.language.reading.paper import displays_in, read_formula
from verify.language.reading.source import ReadingError
from verify.language.reading.typed.declarations import Declarations, given_names
from verify.language.reading.typed.declared import Customs
from verify.language.syntax.node import Node, walk
from verify.results.proofreading import Proofreading
from verify.run.proofreading.links import PaperLink
from verify.run.proofreading.symbols import Declared, declarations_for
from verify.run.summary import printable

_WIDTH, _MOST_QUOTED = 100, 600
_TO_WRITE = 'paper.tex(r"...")'
_OPENING = '''"""Claims of a paper, started by `verify read`.

The declarations are inferred from use, so check them. Then state each result's hypotheses in its
`given=`, and put its claim in the place of its `not_checked`.
"""

from verify import *
'''


def claim_file(
    manuscript: Manuscript,
    links: Sequence[PaperLink],
    found: Proofreading,
    path: str,
    exported: Collection[str],
) -> str:
    """`path` leads from the claim file to the source, and `exported` lists the package's names."""
    declared = declarations_for(links, {*exported, "paper"})
    lines = [_OPENING, *_declaring(declared), "", *_reading(path, declared)]
    proved = {
        link
        for link, record in zip(map(id, links), found.links, strict=True)
        if record.finding.status == "proved"
    }
    entries = _Entries(manuscript, declared, links, proved)
    for statement in manuscript.statements:
        lines += ["", *entries.entry(statement)]
    return "\n".join(lines) + "\n"


def _declaring(declared: Sequence[Declared]) -> Iterator[str]:
    for identifier, name, (call, sizes), _ in declared:
        arguments = [_quoted(name), *[declared[0].identifier] * sizes]
        yield f"{identifier} = {call}({', '.join(arguments)})"


def _reading(path: str, declared: Sequence[Declared]) -> list[str]:
    names = [f"        {_quoted(key)}: {d.identifier}," for d in declared for key in d.written]
    if not names:
        return [f"paper = read_latex({_quoted(path)})"]
    return ["paper = read_latex(", f"    {_quoted(path)},", "    names={", *names, "    },", ")"]


def _quoted(text: str) -> str:
    is_plain = text.isprintable() and '"' not in text and not text.endswith("\\")
    return ("r" * ("\\" in text) + f'"{text}"') if is_plain else repr(text)


def _comment(text: str) -> list[str]:
    return textwrap.wrap(
        printable(" ".join(text.split())), _WIDTH, initial_indent="# ", subsequent_indent="# "
    )


def _skeleton(node: Node) -> list[tuple[str, int]]:
    """Its operations and shapes, which two readings of one formula share if they agree."""
    parts = (
        part for part in walk(node) if part.shape or part.op in {"apply", "pow", "expectation"}
    )
    return sorted(
        {
            (part.op, len(part.shape))
            for part in parts
            if part.op not in {"variable", "at", "realised"}
        }
    )


class _Entries:
    def __init__(
        self,
        manuscript: Manuscript,
        declared: Sequence[Declared],
        links: Sequence[PaperLink],
        proved: set[int],
    ) -> None:
        self._manuscript, self._proved = manuscript, proved
        self._links: dict[Formula, list[PaperLink]] = {}
        for link in links:
            self._links.setdefault(link.formula, []).append(link)
        size = declaring.dimensions(declared[0].name)
        calls = vars(declaring) | vars(randomness)
        values = {
            d.identifier: calls[d.kind.call](d.name, *[size] * d.kind.sizes) for d in declared
        }
        names = given_names({key: values[d.identifier] for d in declared for key in d.written}, str)
        self._declarations = Declarations([values], names)
        self._identifiers = set(values)

    def entry(self, statement: Theorem) -> Iterator[str]:
        title = f" ({statement.title})" if statement.title else ""
        yield from _comment(f"{statement.heading}{title}, {statement.place}")
        parts = (
            p
            if isinstance(p, str)
            else f"${p.text}$"
            if p.environment == "inline"
            else " [display] "
            for p in statement.body
        )
        yield from _comment(textwrap.shorten("".join(parts), _MOST_QUOTED, placeholder=" …"))
        name = self._identifier(statement)
        is_tied = (
            statement.label is not None and len(self._manuscript.labelled(statement.label)) == 1
        )
        tie = (
            f"label={_quoted(statement.label or '')}"
            if is_tied
            else f"title={_quoted(statement.heading)}"
        )
        shown = displays_in(statement.body)
        written = ", ".join(
            self._written(f, statement if is_tied else None, k)
            for k, f in enumerate(shown, start=1)
        )
        obstacles = [self._obstacle(formula) for formula in shown]
        if shown and all(obstacle is None for obstacle in obstacles):
            yield f"{name} = claim({written}, given=[], {tie})"
            return
        for obstacle in filter(None, obstacles):
            yield from _comment(obstacle)
        yield f'{name} = not_checked({tie}, reason="It is not stated yet.")'
        yield f"# {name} = claim({written or _TO_WRITE}, given=[], {tie})"

    def _identifier(self, statement: Theorem) -> str:
        stem = (
            re.sub(
                r"\W+",
                "_",
                f"{statement.kind} {statement.number or statement.place.line}",
                flags=re.ASCII,
            )
            .strip("_")
            .lower()
        )
        name = stem if stem[:1].isalpha() and "_" in stem else f"statement_{stem}"
        while name in self._identifiers:
            name += "_"
        self._identifiers.add(name)
        return name

    def _written(self, formula: Formula, statement: Theorem | None, position: int) -> str:
        if len(formula.labels) == 1 and len(self._manuscript.labelled(formula.labels[0].name)) == 1:
            return f"paper[{_quoted(formula.labels[0].name)}]"
        if statement is not None:
            return f"paper[{_quoted(statement.label or '')}, {position}]"
        return f"paper.tex({_quoted(' '.join(formula.text.split()))})"

    def _obstacle(self, formula: Formula) -> str | None:
        """Why the declarations above do not read it; empty if it only lacks its hypotheses."""
        display = split_display(formula.text, formula.environment)
        try:
            if formula.problem:
                return f"{formula.place}: {formula.problem}"
            read = read_formula(
                display.text, display.lines, "it", self._declarations, Customs(is_ours=False)
            )
        except ReadingError as error:
            return f"{formula.place_at(error.start)}: at `{error.marked}`: {error.problem}"
        except StatementError as error:
            return f"{formula.place}: {error}"
        guessed = self._links.get(formula, [])
        if len(guessed) != len(read) or any(id(link) not in self._proved for link in guessed):
            return ""
        trees = [link.reading[0] for link in guessed if not isinstance(link.reading, str)]
        agree = all(
            _skeleton(tree) == _skeleton(node) and not statement_of(node).hypotheses
            for tree, (node, _) in zip(trees, read, strict=True)
        )
        return None if agree else ""
