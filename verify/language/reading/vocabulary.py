"""The signs and LaTeX commands that a formula may use. `prose.py` has the words."""

from verify.language.operators import ELEMENTARY


def spellings(table: dict[tuple[str, str], str]) -> dict[str, tuple[str, str]]:
    return {spelling: token for token, listed in table.items() for spelling in listed.split()}


# Each spelling, with the kind and the standard text of its token.
TOKENS = spellings(
    {
        ("RELATION", "le"): r"<= ≤ ≦ ⩽ \le \leq \leqq \leqslant",
        ("RELATION", "ge"): r">= ≥ ≧ ⩾ \ge \geq \geqq \geqslant",
        ("RELATION", "lt"): r"< \lt",
        ("RELATION", "gt"): r"> \gt",
        ("RELATION", "eq"): "= ==",
        ("RELATION", "ne"): "!= <> ≠ =\u0338 \u0338= \\ne \\neq \\not=",
        ("RELATION", "defined"): r":= ≔ ≜ ≝ \coloneqq \coloneq \triangleq",
        ("RELATION", "in"): r"∈ \in",
        ("UNION", "∪"): r"∪ \cup",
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
        ("JOIN", "and"): r"& && \& ∧ \land \wedge",
        ("JOIN", "or"): r"∨ \lor \vee",
        ("ALL", ""): r"∀ \forall",
        ("THEN", ":"): r": \colon",
        ("IMPLIES", ""): r"=> ==> ⇒ ⟹ \implies \Rightarrow \Longrightarrow",
        ("STOP", ""): "?",
    }
)

_OPERANDS = frozenset({"NUMBER", "NAME", "INFINITY", "CASES", "UNKNOWN"})
ENDS_OPERAND = _OPERANDS | {"SET", "CLOSE", "RIGHT", "POSITIVE_PART", "SCRIPT", "STEP"}
STARTS_OPERAND = _OPERANDS | {
    "OPEN",
    "LEFT",
    "FUNCTION",
    "FRACTION",
    "ROOT",
    "INDEXED_ROOT",
    "BINDER",
}
OPERATORS = frozenset({"SIGN", "TIMES", "POWER", "RELATION"})
# How each kind of token changes the depth of brackets.
NESTING = {"OPEN": 1, "LEFT": 1, "CLOSE": -1, "RIGHT": -1}
# The kinds that start a clause.
OPENERS = frozenset({"SUPPOSE", "IF", "WITH", "FOR", "ALL", "THEN", "IMPLIES", "STOP"})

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

DECLARE_VECTORS = "Declare vectors and matrices in a hypothesis, as in u, v in R^d or A in R^{n×d}."
_REFUSALS = {
    r"≈ ≃ ∼ ~= ≲ ≳ ≪ ≫ << >> \approx \sim \simeq \lesssim \gtrsim \ll \gg \asymp": (
        "This relation has no exact meaning. Write <= or >= with an explicit constant."
    ),
    r"‖ ∥ ⟨ \| \Vert \lVert \langle": f"For a scalar write |x|. {DECLARE_VECTORS}",
    r"∫ ∇ ∂ \int \nabla \partial \sup \inf": "State this in a Python file, with tex(...).",
    r"\lim \limsup \liminf": "State a limit in a Python file, with converges(...).",
    r"... \dots \ldots \cdots": "Write out every term. For a range, write `for integer n >= 1`.",
    r"± ∓ \pm \mp": "Check each sign as a claim of its own.",
    "!": "Factorials need a Python file. Here, write the product with \\prod.",
    r"% \%": "Write a percentage as a fraction, as in 5/100. There is no remainder operator.",
    "//": "For a quotient write /, and for its whole part floor(a/b).",
    "=<": "Write <=.",
    r"≡ \equiv": "Write =, and put a definition among the hypotheses.",
    r"⇔ ⟺ <=> iff \iff \Leftrightarrow \Longleftrightarrow": (
        "Check each direction as a claim of its own."
    ),
    r"¬ ∉ ≮ ≯ ≰ ≱ \neg \lnot \not \notin \nless \ngtr \nleq \ngeq": (
        "Write the opposite relation instead of a negation."
    ),
    "~": "This may be a negation or mean `about`. Write the relation that you mean, such as <=.",
    r"∃ \exists \nexists": (
        "A claim is read for all values of its variables. In a hypothesis, leave this out; "
        "in a conclusion, give the value that works."
    ),
    r"-> → \to \rightarrow": "Limits cannot be stated. For an implication write =>.",
    r"⊤ † \top \intercal \dagger \mathbf \boldsymbol \bm \vec": (
        f"This marks a vector or a matrix. {DECLARE_VECTORS}"
    ),
    r"\mathbb": "This is read only as a set after \\in, as in x \\in \\mathbb{R}.",
    "{,}": "Write a number with no comma: 1000 or 0.5.",
    r"lg \lg": "Its base differs between authors. Write log2 or log10.",
    r"\over": r"Write \frac{a}{b}.",
}
REFUSED = {sign: advice for signs, advice in _REFUSALS.items() for sign in signs.split()}
