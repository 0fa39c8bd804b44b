"""The pieces of a printed formula, each in MathML and in LaTeX. All escaping happens here."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from html import escape
from typing import TypeAlias

from verify.language.typesetting.letters import ACCENTS, GREEK, VARIANTS

_COMMANDS = (
    {letter: name for name, letter in GREEK.items()}
    | {letter: "var" + name for name, letter in GREEK.items() if letter in "εφ"}
    | {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "vartheta", "ϱ": "varrho", "ϰ": "varkappa"}
    | {"≤": "le", "≥": "ge", "≠": "ne", "∈": "in", "∼": "sim", "≈": "approx", "→": "to"}
    | {"⋅": "cdot", "·": "cdot", "×": "times", "⊙": "odot", "∗": "ast", "…": "ldots"}
    | {"∀": "forall", "∃": "exists", "¬": "neg", "⟹": "Longrightarrow", "∑": "sum"}
    | {"∇": "nabla", "∂": "partial", "∞": "infty", "⊤": "top", "‖": "Vert", "√": "surd"}
    | {"∏": "prod", "⪰": "succeq", "≻": "succ", "↦": "mapsto", "∣": "mid"}
    | {"⟨": "langle", "⟩": "rangle", "⌊": "lfloor", "⌋": "rfloor", "⌈": "lceil", "⌉": "rceil"}
)
_MATH_LATEX = (
    {letter: f"\\{name} " for letter, name in _COMMANDS.items()}
    | {letter: rf"\mathbb{{{name}}}" for letter, name in zip("ℝℤ𝔼ℙ", "RZEP", strict=True)}
    | {"𝒩": r"\mathcal{N}", "𝟎": r"\mathbf{0}", "𝟏": r"\mathbf{1}", "𝐞": r"\mathbf{e}"}
    | {"𝐈": r"\mathbf{I}", "ℱ": r"\mathcal{F}"}
    | {"−": "-", "′": r"\prime ", "{": r"\{", "}": r"\}", "≔": ":="}
)
_TEXT_LATEX = (
    {letter: rf"\ensuremath{{{latex.strip()}}}" for letter, latex in _MATH_LATEX.items()}
    | {sign: "\\" + sign for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"′": r"\ensuremath{'}", "–": "--", "—": "---", "“": "``", "”": "''", "\n": " ", "\r": " "}
)
_TEXT_SCRIPTS = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}
_ACCENT_COMMANDS = {mark: name for name, mark in reversed(ACCENTS.items())}
_ACCENT_SIGNS = {"hat": "ˆ", "tilde": "˜", "bar": "¯"}
# A bracket whose content is wider than this many characters lets lines break inside it.
_WIDEST_UNBROKEN = 24


@dataclass(frozen=True)
class Box:
    mathml: str
    latex: str
    # Roughly, in characters.
    width: float = 1
    tall: bool = False
    may_start_line: bool = False
    # What it was before it got scripts, and those scripts, so that more can join them.
    scripts: tuple[Line, Line, Line] | None = None


Line: TypeAlias = tuple[Box, ...]


def latex_text(text: str) -> str:
    return "".join(map(_text_character, text))


def _text_character(character: str) -> str:
    command = _TEXT_SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])
    if command:
        return f"{command}{{{latex_text(unicodedata.normalize('NFKC', character))}}}"
    return _TEXT_LATEX.get(character, character)


def latex(line: Line) -> str:
    return "".join(box.latex for box in line).strip()


def mathml(line: Line) -> str:
    """One element."""
    elements = "".join(box.mathml for box in line)
    return elements if len(line) == 1 else f"<mrow>{elements}</mrow>"


def width(line: Line) -> float:
    return sum(box.width for box in line)


def is_tall(line: Line) -> bool:
    return any(box.tall for box in line)


def pieces(line: Line) -> list[Line]:
    """The line, cut wherever it may break."""
    starts = [0, *(k for k, box in enumerate(line) if k and box.may_start_line)]
    return [line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=True)]


def html(line: Line) -> str:
    """Browsers do not break a formula, so each piece that may start a line is one of its own."""
    elements = (f'<math displaystyle="true">{mathml(piece)}</math>' for piece in pieces(line))
    return "<wbr>".join(elements)


def symbol(text: str, *, upright: bool = False) -> Line:
    """A letter, which may have an accent, or a word that stands for one thing."""
    letter, *marks = list(unicodedata.normalize("NFD", text))
    if len(marks) == 1 and marks[0] in _ACCENT_COMMANDS:
        base, accent = symbol(letter), _ACCENT_COMMANDS[marks[0]]
        over = f'<mover accent="true">{mathml(base)}<mo>{_ACCENT_SIGNS[accent]}</mo></mover>'
        return (Box(over, f"\\{accent}{{{latex(base)}}}"),)
    text = GREEK.get(text) or VARIANTS.get(text, text) if text.isascii() else text
    if text in _MATH_LATEX or (text.isascii() and text.isalpha() and not marks and not upright):
        written = _MATH_LATEX.get(text, text)
    else:
        plain = text.isascii() and text.isalnum()
        written = rf"\mathrm{{{text}}}" if plain else rf"\text{{{latex_text(text)}}}"
    variant = ' mathvariant="normal"' if upright else ""
    return (Box(f"<mi{variant}>{escape(text)}</mi>", written, len(text)),)


def numeral(digits: str) -> Line:
    return (Box(f"<mn>{escape(digits)}</mn>", digits, len(digits)),)


def words(text: str) -> Line:
    kept = escape(text).replace(" ", "\u00a0")
    return (Box(f"<mtext>{kept}</mtext>", rf"\text{{{latex_text(text)}}}", len(text), False, True),)


def sign(text: str, space: float = 0) -> Line:
    """An operator with this many ems on each side. A line may break before a spaced one."""
    spaces = f'lspace="{space}em" rspace="{space}em"' if space else 'lspace="0" rspace="0"'
    element = f"<mo {spaces}>{escape(text)}</mo>"
    if text == "′":
        # The glyph is raised already, unless the font is asked for its form for scripts.
        element = """<mo lspace="0" rspace="0" style="font-feature-settings:'ssty'">′</mo>"""
    written = _MATH_LATEX.get(text, text)
    return (Box(element, f" {written} " if space else written, 1 + 4 * space, False, space > 0),)


def gap(ems: float = 0.17, *, may_break: bool = False) -> Line:
    written = r"\quad " if ems >= 1 else r"\;" if ems > 0.2 else r"\," if ems > 0.1 else ""
    return (Box(f'<mspace width="{ems}em"></mspace>', written, 2 * ems, False, may_break),)


def joined(lines: Iterable[Line], separator: Line | None = None) -> Line:
    between = sign(",") + gap(may_break=True) if separator is None else separator
    return tuple(box for k, line in enumerate(lines) for box in (between + line if k else line))


def unbroken(line: Line) -> Line:
    return tuple(replace(box, may_start_line=False) for box in line)


def fraction(top: Line, bottom: Line, *, small: bool = False) -> Line:
    style = ' displaystyle="false"' if small else ""
    element = f"<mfrac{style}>{mathml(top)}{mathml(bottom)}</mfrac>"
    written = rf"\{'t' if small else ''}frac{{{latex(top)}}}{{{latex(bottom)}}}"
    return (Box(element, written, max(width(top), width(bottom)) + 1, not small),)


def radical(line: Line) -> Line:
    written = rf"\sqrt{{{latex(line)}}}"
    return (Box(f"<msqrt>{mathml(line)}</msqrt>", written, width(line) + 2, is_tall(line)),)


def scripted(base: Line, below: Line = (), above: Line = ()) -> Line:
    """Scripts on the last box of `base`. A second subscript joins the first after a comma."""
    *front, last = base
    inner: Line = (last,)
    if last.scripts and not (above and last.scripts[2]):
        inner, old_below, old_above = last.scripts
        below = old_below + sign(",") + below if old_below and below else old_below or below
        above = above or old_above
    tag = "msubsup" if below and above else "msub" if below else "msup"
    parts = "".join(mathml(part) for part in (inner, below, above) if part)
    written = f"{{{latex(inner)}}}" if inner[0].scripts else latex(inner)
    written += "".join(f"{s}{{{latex(part)}}}" for s, part in (("_", below), ("^", above)) if part)
    size = width(inner) + 0.7 * max(width(below), width(above))
    box = Box(f"<{tag}>{parts}</{tag}>", written, size, last.tall, False, (inner, below, above))
    return (*front, box)


def large_operator(text: str, below: Line, above: Line = ()) -> Line:
    tag = "munderover" if above else "munder"
    limits = "".join(mathml(part) for part in (below, above) if part)
    written = f"{_MATH_LATEX[text]}_{{{latex(below)}}}" + (f"^{{{latex(above)}}}" if above else "")
    return (Box(f"<{tag}><mo>{text}</mo>{limits}</{tag}>", written, 3, tall=True),)


def integral_sign() -> Line:
    return (Box("<mo>∫</mo>", r"\int ", 2, tall=True),)


def fenced(opening: str, line: Line, closing: str) -> Line:
    if not is_tall(line):
        inner = line if width(line) > _WIDEST_UNBROKEN else unbroken(line)
        return _fence(opening, "open") + inner + _fence(closing, "close")
    if width(line) > _WIDEST_UNBROKEN:
        return _fence(opening, r"\biggl") + line + _fence(closing, r"\biggr")
    whole = _fence(opening, r"\left") + line + _fence(closing, r"\right")
    return (Box(mathml(whole), latex(whole), width(whole), tall=True),)


def _fence(text: str, size: str) -> Line:
    written = _MATH_LATEX.get(text, text)
    if size in {"open", "close"}:
        side = {"open": "l", "close": "r"}[size]
        written = {"|": rf"\{side}vert ", "‖": rf"\{side}Vert "}.get(text, written)
        spaces = ' lspace="0" rspace="0"' if text in "|‖" else ""
        return (Box(f'<mo stretchy="false"{spaces}>{text}</mo>', written, 0.6),)
    is_fixed = size.startswith(r"\bigg")
    extent = ' minsize="2.4em" maxsize="2.4em"' if is_fixed else ""
    attributes = f'stretchy="true" symmetric="true" lspace="0" rspace="0"{extent}'
    element = f"<mo {attributes}>{text}</mo>"
    # A fence stretches only beside something, even if that is empty.
    element = f"<mrow>{element}<mn></mn></mrow>" if is_fixed else element
    return (Box(element, size + written, tall=is_fixed),)


def bracketed(line: Line) -> Line:
    return fenced("(", line, ")")
