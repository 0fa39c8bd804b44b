"""What is known of LaTeX's own commands and environments, and of common packages'."""

import logging
from functools import cache, lru_cache

from pylatexenc import latex2text, latexwalker


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Displays that number each row, and those that have one number.
ROWS = _names("align alignat xalignat flalign gather eqnarray IEEEeqnarray numcases subeqnarray")
DISPLAYS = ROWS | _names("equation multline dmath displaymath math empheq")
VERBATIM = _names(
    "comment verbatim Verbatim BVerbatim lstlisting minted alltt filecontents pycode pyblock "
    "CCSXML tcblisting luacode"
)
PICTURES = _names("tikzpicture pgfpicture picture pspicture tikzcd forest thebibliography")
# A label inside one of these is not the label of the statement around it.
LABELLED = _names("enumerate inparaenum compactenum figure table algorithm algorithm2e listing")
SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection")

REFERENCES = commands("ref eqref pageref subref labelcref")
NAMED_REFERENCES = commands("cref Cref autoref Autoref thmref nameref vref prettyref")
CITATIONS = commands("cite citep citet citealp citealt citeauthor parencite textcite autocite")

# These keep their usual meaning, since classes and authors redefine them only for their looks.
FIXED = commands(
    r"begin end label tag nonumber notag left right \ par item input include documentclass "
    "usepackage RequirePackage newtheorem spnewtheorem declaretheorem newcommand renewcommand "
    "newenvironment renewenvironment def let ensuremath xspace setcounter addtocounter stepcounter "
    "refstepcounter newcounter numberwithin @ifstar @ifnextchar @ifundefined @for @tfor ref eqref "
    "appendix appendices frontmatter mainmatter backmatter DeclareMathOperator newif "
    "AtBeginDocument"
)
# A class redefines these only to choose a font, or to warn that they are old.
FONTS = commands("rm bf it sf tt sc sl cal")
# In a formula, an author may well use one of these names for something else.
FIXED_IN_PROSE = (
    REFERENCES
    | NAMED_REFERENCES
    | CITATIONS
    | commands(" ".join(SECTIONS))
    | commands(
        "paragraph title author maketitle thanks and And AND footnote caption "
        "icmltitle icmlauthor coltauthor aistatstitle proof "
        "endproof url href verb lstinline bibliography tableofcontents includegraphics index"
    )
)
_MORE_STANDARD = commands(
    "arg deg det dim exp gcd hom inf ker lg lim liminf limsup ln log max min Pr sec sup relax "
    "operatorname boldsymbol mathbb mathcal mathfrak binom tfrac dfrac lvert rvert lVert rVert "
    "top bot big Big bigg Bigg middle le ge ne iff implies small normalsize"
)
# The library also lists these, which LaTeX leaves to packages and authors.
_NOT_STANDARD = commands("bra ket braket ketbra id Ident abs norm")


@cache
def standard() -> frozenset[str]:
    """The commands that exist without any definition in the source."""
    tables = (module.get_default_latex_context_db() for module in (latex2text, latexwalker))
    listed = {f"\\{spec.macroname}" for table in tables for spec in table.iter_macro_specs()}
    return (_MORE_STANDARD | FIXED | listed) - _NOT_STANDARD


@cache
def _converter() -> latex2text.LatexNodes2Text:
    # Otherwise its remarks on a command's arguments reach the terminal.
    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())
    return latex2text.LatexNodes2Text()


@cache
def symbols() -> dict[str, str]:
    """The commands that print fixed text."""
    specs = latex2text.get_default_latex_context_db().iter_macro_specs()
    texts = {f"\\{spec.macroname}": spec.simplify_repl for spec in specs}
    return {
        name: text
        for name, text in texts.items()
        if type(text) is str and "%(" not in text and "%s" not in text
    }


@lru_cache(maxsize=2000)
def as_text(latex: str) -> str:
    """Symbols, accents and short formulas in Unicode."""
    try:
        return str(_converter().latex_to_text(latex)) if len(latex) < 500 else latex
    except Exception:  # The library raises all sorts on a command that lacks its arguments.
        return ""
