"""What the HTML pages share: how templates are filled, and the style sheets."""

from importlib import resources
from typing import TYPE_CHECKING, Any

from ...units import format_size
from ..terminal.formats import readable
from ..terminal.labels import label
from ..text import one_line
from ..words import _, counted, told

if TYPE_CHECKING:
    from jinja2 import Template


def shipped(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def template(name: str, **filters: Any) -> "Template":
    """Every text is escaped, and has its control characters spelt out."""
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: one_line(value) if type(value) is str else "" if value is None else value,
    )
    environment.filters |= {"size": format_size, "readable": lambda value: readable("", value)}
    environment.filters |= filters
    environment.globals |= {"_": _, "counted": counted, "told": told, "label_of": label}
    return environment.from_string(shipped(name))
