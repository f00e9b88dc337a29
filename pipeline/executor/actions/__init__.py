"""One module for each kind of change, each with its `ACTION`, and the table that says which one answers a request."""

from typing import Any

from ..steps.action import Action
from . import undo
from .forward import FORWARD

ACTIONS: dict[type, Action[Any]] = {action.request: action for action in (*FORWARD, undo.ACTION)}
