"""Gathers prose and formulas into statements and proofs, and settles references at the end."""

import re
from dataclasses import dataclass, field, replace

from verify.language.manuscript.prose import REFERENCE, tidied
from verify.language.manuscript.records import Formula, Place, Theorem

# A proof that names no statement is not the proof of one of these, if there is another.
_UNPROVED = {"remark", "definition", "example", "assumption", "note", "notation", "condition"}
_RESTATED = re.compile(r"(?i)re-?stat|repeat|recall|^\W*\w*\W*\x02[^\x03]*\x03\W*$")


@dataclass(eq=False)
class Block:
    """A statement or a proof as it is being read. Its texts still hold marks for references."""

    environment: str
    place: Place
    kind: str = "proof"
    number: str = ""
    title: str = ""
    # Whether a counter gave the number, and not the author.
    is_counted: bool = False
    labels: list[str] = field(default_factory=list)
    parts: list[str | int] = field(default_factory=list)  # prose, and positions among formulas
    # For a proof, what it proves unless its title names something else.
    follows: "Block | None" = None
    # How many parts came before something that suggests a missing \end.
    likely_end: int | None = None
    position: int = 0


class Outline:
    def __init__(self) -> None:
        self.statements: list[Block] = []
        self.formulas: list[Formula] = []
        self.open: list[Block] = []
        self.prose: list[str] = []  # since the last formula
        self.numbers: dict[str, str] = {}  # of the labels that are not statements'
        self._owners: list[Block | None] = []
        self._section = 0
        # The section, if its heading says that it is a proof, and how deep that heading is.
        self._proving: tuple[Block, int] | None = None
        self._unproved: list[Block] = []

    def add_prose(self, text: str) -> None:
        self.prose.append(text)
        if self.open:
            self.open[-1].parts.append(text)

    def add_formula(self, formula: Formula) -> None:
        if self.open:
            self.open[-1].parts.append(len(self.formulas))
        self._owners.append(self.open[-1] if self.open else self._proving and self._proving[0])
        self.formulas.append(replace(formula, section=self._section, before="".join(self.prose)))
        self.prose = []
        self.numbers.update({label.name: label.number for label in formula.labels})

    def begin(self, block: Block) -> None:
        self._interrupt()
        block.position = len(self.formulas)
        if block.kind != "proof":
            self.statements.append(block)
        elif self.open and self.open[-1].kind != "proof":
            block.follows = self.open[-1]
        else:
            block.follows = self._unproved.pop() if self._unproved else None
            block.follows = block.follows or (self._proving and self._proving[0])
        self.open.append(block)

    def end(self, block: Block, *, is_closed: bool = True) -> None:
        self.open.remove(block)
        self.prose.append("\n")
        if not is_closed and block.likely_end is not None:
            for part in block.parts[block.likely_end :]:
                if isinstance(part, int):
                    self._owners[part] = None
            del block.parts[block.likely_end :]
        if block.kind != "proof":
            self.stated(block)

    def stated(self, block: Block) -> None:
        if block.kind not in _UNPROVED or not self._unproved:
            self._unproved.append(block)

    def section(self, title: str, depth: int, place: Place) -> None:
        self._interrupt()
        self._section += 1
        self.prose.append(f"\n{title}\n")
        if re.search(r"(?i)\bproofs?\b", title) and len(REFERENCE.findall(title)) == 1:
            self._proving, self._unproved = (Block("", place, title=title), depth), []
        elif not self._proving or depth <= self._proving[1]:
            self._proving, self._unproved = None, self._unproved[-1:]

    def _interrupt(self) -> None:
        if self.open and self.open[-1].likely_end is None:
            self.open[-1].likely_end = len(self.open[-1].parts)

    def finished(self) -> tuple[tuple[Theorem, ...], tuple[Formula, ...]]:
        self._labelled = {name: one for one in reversed(self.statements) for name in one.labels}
        self._originals = self._restatements()
        listed = [block for block in self.statements if block not in self._originals]
        positions = {block: at for at, block in enumerate(listed)}
        formulas = tuple(
            replace(
                formula,
                before=self.resolved(formula.before).strip(),
                labels=tuple(
                    one._replace(number=self.resolved(one.number)) for one in formula.labels
                ),
                statement=positions.get(subject) if (subject := self._subject(owner)) else None,
                in_proof=owner is not None and owner.kind == "proof",
            )
            for formula, owner in zip(self.formulas, self._owners, strict=True)
        )
        return tuple(self._theorem(block, formulas) for block in listed), formulas

    def _named_in(self, text: str) -> Block | None:
        named = (self._labelled.get(label) for _, label in REFERENCE.findall(text))
        return next(filter(None, named), None)

    def _restatements(self) -> dict[Block, Block]:
        """Each statement that only repeats another, with that one."""
        found: dict[Block, Block] = {}
        earlier: dict[tuple[str, str], Block] = {}
        for block in self.statements:
            original = self._named_in(block.number)
            if not original and not block.number and _RESTATED.search(block.title):
                original = self._named_in(block.title)
            twin = earlier.setdefault((block.kind, block.number), block)
            if not original and block.number and twin is not block:
                is_repeated = twin.is_counted and not block.is_counted
                original = (
                    twin if is_repeated or self._wording(twin) == self._wording(block) else None
                )
            if original and original is not block and original not in found:
                found[block] = original
        for block, original in found.items():
            original.labels += [label for label in block.labels if label not in original.labels]
        return found

    def _subject(self, block: Block | None) -> Block | None:
        while block and block.kind == "proof":
            block = self._named_in(block.title) or block.follows
        return block and self._originals.get(block, block)

    def resolved(self, text: str) -> str:
        def printed(mark: re.Match[str]) -> str:
            form, label = mark.groups()
            block = self._labelled.get(label)
            block = block and self._originals.get(block, block)
            number = block.number if block else self.numbers.get(label, "")
            if not number or REFERENCE.search(number):
                return f"[{label}]"
            if form == "N" and block:
                return f"{block.kind.capitalize()} {number}"
            return number if form == "#" else f"({number})"

        return tidied(REFERENCE.sub(printed, text))

    def _wording(self, block: Block) -> str:
        """Spacing, labels and the numbers of references are left out."""
        texts = (
            part if isinstance(part, str) else f" ${self.formulas[part].wording}$ "
            for part in block.parts
        )
        return " ".join(REFERENCE.sub(r"[\2]", "".join(texts)).split())

    def _theorem(self, block: Block, formulas: tuple[Formula, ...]) -> Theorem:
        body: list[str | Formula] = []
        prose: list[str] = []
        for part in [*block.parts, None]:
            if isinstance(part, str):
                prose.append(part)
                continue
            text, prose = self.resolved("".join(prose)), []
            text = text if body else text.lstrip()
            text = text.rstrip() if part is None else text
            body += [text] if text else []
            body += [] if part is None else [formulas[part]]
        return Theorem(
            block.kind,
            block.environment,
            self.resolved(block.number),
            self.resolved(block.title),
            block.labels[0] if block.labels else None,
            block.place,
            tuple(body),
            tuple(block.labels[1:]),
            self._wording(block),
            block.position,
        )
