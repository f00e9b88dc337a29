"""The command budget."""

from pathlib import Path

from ...render.text import one_line
from ...render.words import _, told
from ...service.measure import budgets, prices
from .. import options
from ..app import App
from ..options import command

_EXAMPLE = '[[budget]]\namount = 50\nper = "month"'


@command()
@options.prices
def budget(app: App, **given: Path | None) -> int:
    """Show how far your budgets are spent.

    They are set in the prices file. Exits with 1 if one is exceeded.
    """
    found = budgets.budget(app.context, prices=given["prices"])
    if app.format == "table":
        app.write(f"{one_line(told(row['notice']))}\n" for row in found.rows)
    else:
        app.show_rows(found)
    if not found.rows:
        path = prices.own_prices_path(given["prices"])
        app.note(_("There is no budget. To set one, add this to {path}:", path=path) + f"\n\n{_EXAMPLE}")
    return 1 if found.is_exceeded else 0
