"""Walks through a paper from its main file: sections, environments, labels and formulas."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from verify.language.errors import StatementError
from verify.language.manuscript import conditionals, definitions, programming
from verify.language.manuscript.counters import Counters
from verify.language.manuscript.environments import BEGIN, OWN_BEGIN, Boundary, Environments
from verify.language.manuscript.expander import Expander
from verify.language.manuscript.folder import Folder
from verify.language.manuscript.formulas import FormulaReader
from verify.language.manuscript.front_matter import FrontMatter
from verify.language.manuscript.headings import count, declared_heading, printed_heading, usual_kind
from verify.language.manuscript.inputs import Inputs, stand_in
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.outline import Block, Outline
from verify.language.manuscript.prose import plain, spoken
from verify.language.manuscript.records import Label, Manuscript, Place
from verify.language.manuscript.tokens import OPENED, Source, Token
from verify.language.manuscript.verbatim import skip_environment, skip_inline
from verify.language.manuscript.vocabulary import DISPLAYS, LABELLED, PICTURES, SECTIONS

_ORDINARY = re.compile(r"[^\\{}$%~&\n]*[^\\{}$%~&\s]")
_GROUPED = {"subequations", "dgroup"}
# The arguments that these take are not prose.
_ARGUMENTS = {"minipage": 1, "tabular": 1, "subfigure": 1, "multicols": 1, "wrapfigure": 2}


@dataclass(eq=False)
class _Open:
    """An environment that has begun."""

    start: Boundary
    first_formula: int
    block: Block | None = None
    labels: list[str] = field(default_factory=list)
    # For an author's own, where in the prose its heading begins, until that has been read.
    heading: int | None = None


class Document:
    def __init__(self, folder: Folder, main: str) -> None:
        self._folder, self._main = folder, main
        self._expander = expander = Expander()
        self._counters = Counters(expander)
        self._environments = Environments(expander, self._counters)
        self._inputs = Inputs(expander, folder, main)
        self._front = FrontMatter(expander)
        expander.learn(conditionals.expansions(self._counters), definitions.ACTIONS)
        expander.learn(programming.EXPANSIONS, programming.ACTIONS)
        expander.foreign_switch = conditionals.foreign_switch
        self._outline = Outline()
        self._open: list[_Open] = []
        self._in_preamble = self._has_ended = False
        self._pictures = 0
        # By the name of the command that restates it, a statement and whether it awaits its number.
        self._restatable: dict[str, tuple[Block, bool]] = {}
        self._commands: dict[str, Callable[[Token], object]] = {
            **dict.fromkeys(["$", "\\(", "\\["], self._delimited),
            **{f"\\{name}": self._section for name in SECTIONS},
            "\\label": self._label,
            "\\item": self._item,
            OPENED: self._opened,
        }

    def read(self, text: str) -> Manuscript:
        expander, stream = self._expander, self._expander.stream
        self._inputs.read_style(stand_in("latex"))
        stream.enter(Source(self._main, text))
        while not self._has_ended:
            if (run := stream.source.run(_ORDINARY)) and self._is_printing():
                self._outline.add_prose(run)
            if (token := expander.next()) is None:
                break
            try:
                self._take(token)
            except UnreadableError as error:
                expander.trouble(token, f"{token.text} cannot be read: {error}")
        if self._in_preamble:
            expander.troubles.append((Place(self._main, 1), "\\begin{document} is never reached"))
        self._close_from(0)
        statements, formulas = self._outline.finished()
        problems = tuple(dict.fromkeys(expander.troubles))
        title, authors = map(self._outline.resolved, self._front.read())
        files = tuple(self._folder.files)
        return Manuscript(
            title, authors, self._folder.root, files, statements, formulas, problems, self._expand
        )

    def _expand(self, text: str) -> str:
        self._expander.stream.moved = 0
        with self._expander.alone(Source("", text)):
            formula = self._reader("").read(Token("$", Place("", 1)))
        if formula.problem:
            raise StatementError(f"{text} cannot be read: {formula.problem}.")
        return formula.text

    def _reader(self, opening: str) -> FormulaReader:
        return FormulaReader(self._expander, self._counters, self._environments, opening)

    def _is_printing(self) -> bool:
        return not (self._in_preamble or self._pictures)

    def _take(self, token: Token) -> None:
        expander, text = self._expander, token.text
        if isinstance(token, Boundary):
            (self._begin if text in {BEGIN, OWN_BEGIN} else self._end)(token)
        elif text == "\\documentclass":
            self._in_preamble = True
        elif self._front.take(token) or skip_inline(expander, token) or not self._is_printing():
            pass
        elif text in self._commands:
            self._commands[text](token)
        elif text in self._restatable:
            self._restate(token)
        else:
            self._outline.add_prose(spoken(expander, token))

    def _delimited(self, token: Token) -> None:
        opening, stream = token.text, self._expander.stream
        if opening == "$" and (following := stream.source.next()):
            opening += "$" * (following.text == "$")
            stream.push([] if following.text == "$" else [following])
        self._outline.add_formula(self._reader(opening).read(token))

    def _section(self, token: Token) -> None:
        expander, name = self._expander, token.text[1:]
        if name == "chapter" and "\\@chapters" not in expander.meanings.table:
            self._inputs.read_style(stand_in("book"))
        is_front = name == "chapter" and expander.meaning("\\if@mainmatter") == "\\iffalse"
        self._counters.current = ""
        if not expander.stream.take("*") and not is_front:
            self._counters.step(name)
            self._counters.current = self._counters.printed(name, token)
        expander.stream.optional()
        labels: list[str] = []
        title = plain(expander, expander.stream.argument(), labels)
        self._outline.numbers.update(dict.fromkeys(labels, self._counters.current))
        self._outline.section(title, SECTIONS.index(name), token.place)

    def _item(self, token: Token) -> None:
        mark = self._expander.stream.optional()
        self._outline.add_prose("\n" if mark else "\n• ")
        self._expander.stream.push([*mark, *token.made(" ")] if mark else [])

    def _label(self, token: Token) -> None:
        self._expander.stream.optional()
        name = self._expander.name()
        for opened in reversed(self._open):
            if opened.start.name.rstrip("*") in LABELLED:
                return
            if opened.block or opened.heading is not None or opened.start.name in _GROUPED:
                (opened.block or opened).labels.append(name)
                return
        self._outline.numbers[name] = self._counters.current

    def _begin(self, token: Boundary) -> None:
        expander, name = self._expander, token.name
        bare = name.rstrip("*")
        if name in self._environments.hidden or bare in self._environments.hidden:
            return skip_environment(expander, token)
        if name == "document":
            self._in_preamble = False
            self._inputs.run_hooks()
        elif self._in_preamble:
            return None
        elif bare in DISPLAYS and self._is_printing():
            return self._outline.add_formula(self._reader(name).read(token))
        self._open.append(opened := _Open(token, len(self._outline.formulas)))
        self._pictures += name in PICTURES
        if not self._is_printing():
            return None
        if token.text == OWN_BEGIN:
            opened.heading = len(self._outline.prose)
        elif name in self._environments.kinds or usual_kind(name):
            self._statement(opened, name)
        elif bare in {"restatable", "theoremEnd"}:
            self._restatable_statement(opened)
        elif name in _GROUPED:
            self._counters.begin_subequations(token)
        elif name in {"appendices", "subappendices", "appendix"}:
            expander.insert(token, "\\@subappendices" if name.startswith("sub") else "\\appendix")
        elif bare in LABELLED or bare in _ARGUMENTS or bare in {"itemize", "mdframed", "tcolorbox"}:
            expander.stream.optional()
            for _ in range(_ARGUMENTS.get(bare, 0)):
                expander.stream.argument()
        return None

    def _statement(self, opened: _Open, name: str, *, is_counted: bool = True) -> Block:
        kind = self._environments.kinds.get(name)
        kind = kind if is_counted or kind is None else kind._replace(counter="")
        block, command = declared_heading(self._expander, self._counters, opened.start, name, kind)
        if command:
            self._restatable[f"\\{command}"] = block, False
        for outer in self._open:
            outer.heading = None
            block.labels += outer.labels if outer.start.text == OWN_BEGIN else []
            outer.labels = [] if outer.start.text == OWN_BEGIN else outer.labels
        self._start(opened, block)
        return block

    def _start(self, opened: _Open, block: Block) -> None:
        opened.block = block
        self._outline.prose.append("\n")
        self._outline.begin(block)

    def _restatable_statement(self, opened: _Open) -> None:
        expander, token = self._expander, opened.start
        title, name = expander.stream.optional(), expander.name()
        if token.name == "theoremEnd":
            self._statement(opened, name)
            return
        command, is_early = expander.name(), token.name.endswith("*")
        expander.insert(token, "[", token.braced(title or []), "]")
        block = self._statement(opened, name, is_counted=not is_early)
        self._restatable[f"\\{command}"] = block, is_early

    def _restate(self, token: Token) -> None:
        block, awaits_number = self._restatable[token.text]
        kind = self._environments.kinds.get(block.environment)
        if not self._expander.stream.take("*") and awaits_number and kind and kind.counter:
            count(self._counters, token, block, kind)
            self._restatable[token.text] = block, False
        self._outline.stated(block)

    def _opened(self, token: Token) -> None:
        opened = next((one for one in reversed(self._open) if one.heading is not None), None)
        if opened is not None:
            heading, opened.heading = "".join(self._outline.prose[opened.heading :]), None
            if block := printed_heading(opened.start, opened.start.name, heading):
                block.labels, opened.labels = opened.labels, []
                self._start(opened, block)

    def _end(self, token: Boundary) -> None:
        names = [opened.start.name for opened in self._open]
        if token.name not in names:
            if self._is_printing() and (usual_kind(token.name) or token.name in DISPLAYS):
                self._expander.trouble(token, f"\\end{{{token.name}}} has no \\begin")
            return
        at = len(names) - 1 - names[::-1].index(token.name)
        self._close_from(at + 1)
        self._close(self._open.pop())
        if token.name == "document":
            # That of a subfile ends only the file.
            self._expander.stream.source.end()
            self._has_ended = "document" not in names[:at]

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            start = self._open[-1].start
            self._expander.trouble(start, f"\\begin{{{start.name}}} is not closed")
            self._close(self._open.pop(), is_closed=False)

    def _close(self, opened: _Open, *, is_closed: bool = True) -> None:
        outline, name = self._outline, opened.start.name
        self._pictures -= name in PICTURES
        if opened.block:
            outline.end(opened.block, is_closed=is_closed)
        if name in _GROUPED and self._is_printing():
            number = self._counters.end_subequations(opened.start)
            outline.numbers.update(dict.fromkeys(opened.labels, number))
            inside = range(opened.first_formula, len(outline.formulas))
            displays = [at for at in inside if outline.formulas[at].environment != "inline"]
            if len(displays) == 1:
                formula = outline.formulas[displays[0]]
                labels = (*(Label(label, 0, number) for label in opened.labels), *formula.labels)
                outline.formulas[displays[0]] = replace(formula, labels=labels)
