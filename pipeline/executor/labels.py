"""Stored identifiers as people read them. One that a later release stored stands for itself."""

from ..notices import Notice, entry_of, notice


def _label(code: str, name: str) -> Notice:
    code = code.replace("-", "_")
    return Notice(code) if entry_of(code) else notice("label.other", name=name)


def outcome(name: str) -> Notice:
    return _label(f"label.outcome_{name}", name)


def operation(name: str) -> Notice:
    return _label(f"label.operation_{name}", name)


def effect(name: str) -> Notice:
    return _label(f"label.effect_{name}", name)


def step(name: str) -> Notice:
    return _label(f"label.step_{name}", name)


def kind(name: str) -> Notice:
    return _label(f"label.kind_{name}", name)


def plugin_state(name: str) -> Notice:
    return _label(f"label.state_{name}", name)


def keep_reason(name: str) -> Notice:
    return _label(f"keep.for_{name}", name)


def problem(name: str) -> Notice:
    return _label(f"finding.problem_{name}", name)
