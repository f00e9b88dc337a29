"""Stored identifiers as people read them, for the front ends."""

from ...executor.labels import effect as effect
from ...executor.labels import keep_reason as keep_reason
from ...executor.labels import kind as kind
from ...executor.labels import operation as operation
from ...executor.labels import outcome as outcome
from ...executor.labels import plugin_state as plugin_state
from ...executor.labels import problem as problem
from ...executor.labels import step as step
