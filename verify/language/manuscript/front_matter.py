"""A paper's title and the names of its authors."""

from verify.language.manuscript.expander import Expander
from verify.language.manuscript.limits import UnreadableError
from verify.language.manuscript.prose import plain
from verify.language.manuscript.tokens import Token, split
from verify.language.manuscript.vocabulary import commands

_TITLES = commands("title icmltitle aistatstitle TITLE")
_AUTHORS = commands("author icmlauthor coltauthor aistatsauthor AUTHOR")
_BEFORE_A_NAME = tuple(commands("and And AND name Name"))
_AFTER_A_NAME = commands(r"\ email Email addr IEEEauthorblockA affiliation footnote")


class FrontMatter:
    """Kept as tokens to the end, since their macros may be defined after them."""

    def __init__(self, expander: Expander) -> None:
        self._expander = expander
        self._title: list[Token] = []
        self._names: list[list[Token]] = []

    def take(self, token: Token) -> bool:
        if token.text not in _TITLES and token.text not in _AUTHORS:
            return False
        self._expander.stream.optional()
        argument = self._expander.stream.argument()
        if token.text in _TITLES:
            self._title = self._title or argument
        else:
            self._names += split(argument, _BEFORE_A_NAME)
        return True

    def read(self) -> tuple[str, str]:
        lines = (split(name, tuple(_AFTER_A_NAME))[0] for name in self._names)
        # Formulas among the names are marks of affiliation.
        names = ([token for part in split(line, "$")[::2] for token in part] for line in lines)
        authors = dict.fromkeys(self._plain(name).strip(" ,") for name in names)
        return self._plain(self._title), ", ".join(filter(None, authors))

    def _plain(self, tokens: list[Token]) -> str:
        try:
            return plain(self._expander, tokens)
        except UnreadableError:
            return ""
