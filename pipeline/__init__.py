"""SQL on your DeepSeek Harness history, and cleanup that loses nothing. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import Ambiguous, BadInput, Busy, Cancelled, DshdbError, NotFound, Refused

if TYPE_CHECKING:
    from .api import Client, apply, connect, plan, recover
    from .catalog.filters import Filters
    from .executor import requests
    from .executor.plans import Plan, Result

__all__ = [
    "Ambiguous",
    "BadInput",
    "Busy",
    "Cancelled",
    "Client",
    "DshdbError",
    "Filters",
    "NotFound",
    "Plan",
    "Refused",
    "Result",
    "apply",
    "connect",
    "plan",
    "recover",
    "requests",
]

_MODULES = dict.fromkeys(("Client", "apply", "connect", "plan", "recover"), ".api") | {
    "Filters": ".catalog.filters",
    "Plan": ".executor.plans",
    "Result": ".executor.plans",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `dshdb --help` and the worker processes start without DuckDB.
    if name == "requests":
        return importlib.import_module(".executor.requests", __name__)
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
