"""The signs, words and LaTeX commands that a scalar statement may use."""

from verify.language.operators import ELEMENTARY


def _spellings(table: dict[tuple[str, str], str]) -> dict[str, tuple[str, str]]:
    return {spelling: token for token, spellings in table.items() for spelling in spellings.split()}


# Each spelling, with the kind and the standard text of its token.
TOKENS = _spellings(
    {
        ("RELATION", "le"): r"<= ≤ ≦ ⩽ \le \leq \leqq \leqslant",
        ("RELATION", "ge"): r">= ≥ ≧ ⩾ \ge \geq \geqq \geqslant",
        ("RELATION", "lt"): r"< \lt",
        ("RELATION", "gt"): r"> \gt",
        ("RELATION", "eq"): "= ==",
        ("RELATION", "ne"): "!= <> ≠ =\u0338 \u0338= \\ne \\neq \\not=",
        ("RELATION", "in"): r"in ∈ \in",
        ("SIGN", "+"): "+",
        ("SIGN", "-"): "-",
        ("TIMES", "*"): r"* · ⋅ ∙ × ∗ \cdot \times \ast",
        ("TIMES", "/"): r"/ ÷ ∕ ⁄ \div",
        ("POWER", "^"): "^ ** ˆ",
        ("UNDERSCORE", "_"): "_",
        ("POSITIVE_PART", "+"): "_+ _{+}",
        ("OPEN", "("): "(",
        ("OPEN", "["): r"[ \lbrack",
        ("OPEN", "{"): "{",
        ("OPEN", r"\{"): r"\{ \lbrace",
        ("CLOSE", ")"): ")",
        ("CLOSE", "]"): r"] \rbrack",
        ("CLOSE", "}"): "}",
        ("CLOSE", r"\}"): r"\} \rbrace",
        ("BAR", "abs"): r"| ∣ \vert",
        ("LEFT", "abs"): r"\lvert",
        ("RIGHT", "abs"): r"\rvert",
        ("LEFT", "floor"): r"⌊ \lfloor",
        ("RIGHT", "floor"): r"⌋ \rfloor",
        ("LEFT", "ceil"): r"⌈ \lceil",
        ("RIGHT", "ceil"): r"⌉ \rceil",
        ("FRACTION", "frac"): r"\frac \tfrac \dfrac \cfrac \nicefrac \sfrac",
        ("ROOT", "sqrt"): r"\sqrt",
        ("FUNCTION", "√"): "√",
        ("FUNCTION", "∛"): "∛",
        ("INFINITY", "∞"): r"∞ inf oo infinity \infty",
        ("JOIN", ","): ",",
        ("JOIN", ";"): ";",
        ("JOIN", "and"): r"and AND && ∧ \land \wedge",
        ("JOIN", "or"): r"or OR ∨ \lor \vee",
        ("GIVEN", "given"): "given if If when whenever where with provided assuming",
        ("GIVEN", "for"): r"for For forall ∀ \forall",
        ("IMPLIES", "implies"): r"implies then : => ==> ⇒ ⟹ \implies \Rightarrow \Longrightarrow",
        ("BREAK", ";"): r"\\ \quad \qquad",
    }
)

# Short words that are common names, and so are never taken for products of their letters.
SHORT_NAMES = frozenset({"eps", "lam", "lr", "tol", "var", "std", "sig", "lo", "hi", "err"})

RECIPROCALS = {"sec": "cos", "csc": "sin", "sech": "cosh", "csch": "sinh", "coth": "tanh"}
_INVERSES = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_OTHERS = ("min", "max", "pow", "cot", "cbrt", "log2", "log10", "log1p", "expm1")
FUNCTIONS = (
    {name: name for name in (*sorted(ELEMENTARY), *RECIPROCALS, *_OTHERS)}
    | {prefix + name: "a" + name for name in _INVERSES for prefix in ("arc", "ar")}
    | {"ln": "log", "sgn": "sign", "ceiling": "ceil", "fabs": "abs", "cosec": "csc"}
    | {"minimum": "min", "maximum": "max"}
)

_IN_PYTHON = "State it in a Python file, which has vectors, sums and functions."
_REFUSALS = {
    r"≈ ≃ ∼ ~= ≲ ≳ ≪ ≫ << >> \approx \sim \simeq \lesssim \gtrsim \ll \gg \asymp": (
        "This relation has no exact meaning. Write <= or >= with an explicit constant."
    ),
    r"‖ ∥ \| \Vert \lVert \norm": f"A norm needs vectors; for a scalar write |x|. {_IN_PYTHON}",
    r"∑ ∏ ∫ ∇ ∂ ⟨ \sum \prod \int \nabla \partial \langle \lim \sup \inf": (
        f"One line can hold only a scalar statement. {_IN_PYTHON}"
    ),
    r"... \dots \ldots \cdots": "Write out every term.",
    r"± ∓ \pm \mp": "Check each sign as a claim of its own.",
    r"! \binom": "Factorials and binomial coefficients are not available; write the product out.",
    r"% \%": "Write a percentage as a fraction, as in 5/100. There is no remainder operator.",
    "//": "For a quotient write /, and for its whole part floor(a/b).",
    "=<": "Write <=.",
    r":= \coloneqq ≡ \equiv": "Write =, and put a definition among the hypotheses.",
    r"⇔ ⟺ <=> iff \iff \Leftrightarrow": "Check each direction as a claim of its own.",
    r"not ¬ ∉ \neg \not \notin": "Write the opposite relation instead of a negation.",
    r"exists ∃ \exists some": "A claim is read for all values of its variables.",
    r"lg \lg": "Its base differs between authors. Write log2 or log10.",
    "integer integers": "Name an integer with --integer n, or write n in Z.",
    r"\over": r"Write \frac{a}{b}.",
}
REFUSED = {sign: advice for signs, advice in _REFUSALS.items() for sign in signs.split()}
