"""The heading of a statement: its kind, number, title and label."""

import re

from verify.language.manuscript.counters import Counters
from verify.language.manuscript.environments import Kind
from verify.language.manuscript.expander import Expander
from verify.language.manuscript.macros import filled
from verify.language.manuscript.outline import Block
from verify.language.manuscript.prose import plain
from verify.language.manuscript.tokens import Token, keys, written

# Names under which a class or a package that is not there may define an environment.
_SHORT_NAMES = {
    "theorem": "thm theo",
    "lemma": "lem lemm",
    "proposition": "prop propo",
    "corollary": "cor coro corol",
    "definition": "defn defi dfn",
    "assumption": "assum assump asm",
    "remark": "rem rmk",
    "example": "exmp",
    "conjecture": "conj",
    "observation": "obs",
    "proof": "pf ieeeproof proofof proofsketch sketch proofend appendixproof",
    **dict.fromkeys(["claim", "fact", "axiom", "hypothesis", "property", "condition"], ""),
    **dict.fromkeys(["exercise", "problem", "question", "notation"], ""),
}
_KINDS = {name: kind for kind, short in _SHORT_NAMES.items() for name in (kind, *short.split())}
_NUMBER = r"\x02[^\x03]*\x03\S*|[A-Z]?[\d.]*\d[a-z'’*]?|[A-Z]"
_NUMBERED = re.compile(rf"(.*?) ?(?<![A-Za-z\d.])({_NUMBER})[.:]?(?: \((.*)\))?[.:]?")
_PRINTED = re.compile(rf"(?i:({'|'.join(_SHORT_NAMES)}))\b ?({_NUMBER})?(?![A-Za-z])(.*)")
_OPTIONS = {"name", "note", "label", "restate"}


def usual_kind(environment: str) -> str | None:
    return _KINDS.get(environment.rstrip("*").lower())


def declared_heading(
    expander: Expander, counters: Counters, use: Token, environment: str, kind: Kind | None
) -> tuple[Block, str]:
    """Reads what follows \\begin{…}. Also gives the command that restates it, if it names one."""
    stream = expander.stream
    name = plain(expander, filled(kind.name, [], use)) if kind else ""
    block = Block(environment, use.place)
    if numbered := _NUMBERED.fullmatch(name[:300]):
        name, block.number, block.title = numbered[1], numbered[2], numbered[3] or ""
    block.kind = name.lower().rstrip(".:") or usual_kind(environment) or environment.rstrip("*")
    if re.match(r"(sketch of (the )?)?proof\b", block.kind):
        block.kind, block.title = "proof", block.number
    title = stream.optional() or []
    options = keys(title)
    if options.keys() & _OPTIONS:
        title = options.get("name") or options.get("note") or []
        block.labels += [expander.name(options["label"])] if "label" in options else []
    if kind and kind.label_prefix is not None:
        title = stream.argument()
        if kind.counter and (label := expander.name()):
            block.labels.append(f"{kind.label_prefix}:{label}" if kind.label_prefix else label)
    block.title = plain(expander, title, block.labels) or block.title
    if kind and kind.counter:
        count(counters, use, block, kind)
    return block, written(options.get("restate", []))


def count(counters: Counters, use: Token, block: Block, kind: Kind) -> None:
    counters.step(kind.counter)
    block.number, block.is_counted = counters.printed(block.environment, use), True


def printed_heading(use: Token, environment: str, heading: str) -> Block | None:
    """Of an author's own environment, which has printed this and begun no declared one."""
    found = _PRINTED.match(" ".join(heading.split()).lstrip("•[( "))
    if found is None:
        kind = usual_kind(environment)
        return (
            Block(environment, use.place, kind, title=heading * (kind == "proof")) if kind else None
        )
    kind, title = found[1].lower(), found[3].strip(" .:()[]")
    title = heading if kind == "proof" else title
    return Block(environment, use.place, kind, found[2] or "", title)
