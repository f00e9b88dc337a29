"""The option of the commands that a running host can carry out."""

import click

from .app import App


def _store(context: click.Context, parameter: click.Parameter, url: str | None) -> None:
    context.ensure_object(App).host_url = url


host_url = click.option(
    "--host-url",
    metavar="URL",
    envvar="DSHDB_HOST_URL",
    callback=_store,
    expose_value=False,
    help="Go through the host that printed this URL. Default: $DSHDB_HOST_URL, else dshdb's plugin.",
)
