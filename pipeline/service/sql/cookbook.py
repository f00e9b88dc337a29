"""The recipes of queries/cookbook.md. A comment above each heading and description there gives it in Chinese."""

import re
from importlib import resources

from msgspec import Struct

from ...notices import Language

_HEADING_OR_RECIPE = re.compile(
    r"^<!-- zh: ([^\n]+) -->\n(?:## ([^\n]+)|([^\n]+):\n\n```sql\n(.*?)^```)", re.MULTILINE | re.DOTALL
)


class Recipe(Struct):
    topic: str
    name: str
    sql: str
    topics: dict[Language, str]
    names: dict[Language, str]


def recipes() -> list[Recipe]:
    page = resources.files(f"{__name__.partition('.')[0]}.queries").joinpath("cookbook.md").read_text("utf-8")
    found: list[Recipe] = []
    topics: dict[Language, str] = {}
    for chinese, heading, description, sql in _HEADING_OR_RECIPE.findall(page):
        if heading:
            topics = {"en": heading, "zh": chinese}
        else:
            name = re.split(r"[;.] ", description)[0]  # what follows the first clause is advice for the command line
            found.append(Recipe(topics["en"], name, sql.strip(), topics, {"en": name, "zh": chinese}))
    return found
