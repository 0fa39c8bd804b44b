"""Passing over text that is not LaTeX."""

import re

from verify.language.manuscript.environments import Boundary
from verify.language.manuscript.expander import Expander
from verify.language.manuscript.tokens import Token

_INLINE = {"\\verb", "\\Verb", "\\lstinline", "\\mintinline", "\\url", "\\href"}
_DELIMITED = re.compile(r"\*?(?:\[[^\]\n]*\])?(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|([^\s{]).*?\1)")


def skip_environment(expander: Expander, start: Boundary) -> None:
    source = expander.stream.source
    expander.meanings.close(start.name)
    ending = f"\\end{{{start.name}}}"
    # Inside a macro's argument, it has already been cut into tokens.
    passed = ""
    while source.pending and not passed.endswith(ending):
        passed = passed[-len(ending) :] + source.pending.pop().text
    pattern = rf"\\end\s*\{{{re.escape(start.name)}\}}"
    if not passed.endswith(ending) and not source.skip_past(pattern):
        expander.trouble(start, f"\\begin{{{start.name}}} is not closed")
        source.end()


def skip_inline(expander: Expander, token: Token) -> bool:
    source = expander.stream.source
    if token.text not in _INLINE:
        return False
    if token.text == "\\mintinline":
        source.run(_DELIMITED)
    return bool(source.run(_DELIMITED))
