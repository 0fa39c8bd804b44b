"""The page of `verify read`: each link as it is printed, beside what it was read as."""

from itertools import groupby

from markupsafe import Markup

from verify.language import notebook
from verify.language.statement import Statement
from verify.language.typesetting.boxes import html
from verify.report.templating import environment
from verify.results.proofreading import STATUSES, Proofreading


def page(found: Proofreading) -> str:
    numbered = list(enumerate(found.links, start=1))
    passages = [
        (owner, list(links))
        for owner, links in groupby(numbered, key=lambda pair: pair[1].statement)
    ]
    template = environment().get_template("proofreading.html")
    return template.render(
        found=found, numbered=numbered, passages=passages, statuses=STATUSES, read_as=_read_as
    )


def _read_as(statement: Statement) -> list[Markup]:
    return [Markup(html(line)) for line in notebook.stated("", statement)]
