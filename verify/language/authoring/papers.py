"""What the report says of a paper as a whole."""

from collections.abc import Iterable

from verify.language.authoring.gathering import flatten
from verify.language.authoring.journal import noted
from verify.language.claims import Chain, Claim, Description, NotChecked
from verify.language.errors import StatementError


def describe_paper(
    title: str, *, authors: str = "", headlines: Iterable[Claim | Chain | NotChecked] = ()
) -> None:
    """Name the paper of this file's folder, and list its main results in the paper's order."""
    if not isinstance(title, str) or not isinstance(authors, str):
        raise StatementError(f"a title and authors are strings, not {title!r} and {authors!r}.")
    listed = flatten(headlines)
    for headline in listed:
        if not isinstance(headline, Claim | Chain | NotChecked):
            raise StatementError(
                f"a headline is made by claim, erratum, chain or not_checked, but got {headline!r}."
            )
    noted(Description(title, authors, tuple(dict.fromkeys(listed))))
