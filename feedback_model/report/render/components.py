"""Parts of a page that also serve outside a report: the templates, the assets and the glossary."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from feedback_model.report.render.cells import count, number
from feedback_model.report.render.glossary import Glossary


@dataclass(frozen=True)
class Asset:
    """A style sheet or script, with the hash by which a page's policy allows it and nothing else."""

    text: str

    @property
    def hash(self) -> str:
        return base64.b64encode(hashlib.sha256(self.text.encode()).digest()).decode()


def asset(*names: str) -> Asset:
    """Files of `templates/`, joined."""
    folder = files("feedback_model.report.render") / "templates"
    text = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return Asset(text)


@cache
def environment() -> jinja2.Environment:
    """Templates escape every value. Those that link terms expect a `glossary`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("feedback_model.report.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(number=number, counted=count, kind=lambda block: type(block).__name__)
    return templates


def glossary_html(glossary: Glossary, *, used_only: bool = False) -> Markup:
    """The definitions, which `terms.js` opens in place. With `used_only`, draw them after all that links to them."""
    template = environment().get_template("glossary.html")
    return Markup(template.render(glossary=glossary, kinds=glossary.by_kind(used_only=used_only)))
