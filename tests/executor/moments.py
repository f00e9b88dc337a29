"""Lets another program act at a chosen moment of a change."""

import psutil
import pytest

from ..faults import watching


def at_the_last_moment(dsh, request, interfere):
    """The only item's result, when `interfere` runs after the plan's last check against the catalog.

    That is when the executor looks for a host among the processes, just before it takes the item's locks.
    """
    plan, process_iter, waiting = dsh.plan(request), psutil.process_iter, [interfere]

    def looking(*arguments, **options):
        if waiting:
            waiting.pop()()
        return process_iter(*arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(psutil, "process_iter", looking)
        (result,) = dsh.apply(plan)
    assert not waiting
    return result


def before_creating(sign, interfere):
    """Runs `interfere` once, just before the executor first opens a path containing `sign` for writing."""
    waiting = [interfere]

    def hook(call, arguments):
        if call == "open" and sign in str(arguments[0]) and waiting:
            waiting.pop()()

    return watching(hook)


def append(path, data):
    with open(path, "ab") as file:
        file.write(data)
