"""What all templates share. Jinja escapes whatever is not marked as markup."""

from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.report import pictures, wording


def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["anchor"] = lambda id: "#" + quote(id, safe="")
    templates.globals.update(wording=wording, pictures=pictures)
    return templates
