"""What all templates share. Jinja escapes whatever is not marked as markup."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from verify.report import pictures, wording
from verify.report.printed import mathml


def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters["anchor"] = lambda id: "#" + quote(id)
    templates.filters["digest"] = lambda text: b64encode(sha256(text.encode()).digest()).decode()
    templates.globals.update(
        mathml=mathml, wording=wording, pictures=pictures, stylesheet=stylesheet, scripts=scripts
    )
    return templates


def stylesheet() -> Markup:
    """With the font inside it."""
    font = b64encode(_asset("lemma-math.woff2")).decode()
    return Markup(_asset("style.css").decode().replace("lemma-math.woff2", f"data:;base64,{font}"))


def scripts(*names: str) -> Markup:
    """These files as one script. A browser hashes it with its own line endings."""
    return Markup("\n".join(_asset(name).decode().replace("\r\n", "\n") for name in names))


def _asset(name: str) -> bytes:
    return (files(__package__) / "templates" / name).read_bytes()
