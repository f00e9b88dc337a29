"""Errors meant for people."""

import errno

from .notices import Notice, NoticeError, notice


class DshdbError(NoticeError):
    """A failure whose `notice` names the cause and, where it can, the remedy."""


class NotFound(DshdbError):
    """There is no such home, session, source or attachment."""


class Ambiguous(DshdbError):
    """A name fits more than one thing."""


class Busy(DshdbError):
    """Another program holds what is needed. Trying again later may work."""


class Refused(DshdbError):
    """Going on could lose something, or give a wrong answer."""


class BadInput(DshdbError):
    """An argument, a query or a file that the user wrote makes no sense."""


class Cancelled(DshdbError):
    """The caller asked to stop."""


_OS_CAUSES = {
    errno.ENOENT: "common.os_not_found",
    errno.EACCES: "common.os_not_allowed",
    errno.EEXIST: "common.os_exists",
    errno.EISDIR: "common.os_is_directory",
    errno.ENOTDIR: "common.os_not_directory",
    errno.ENOSPC: "common.os_disk_full",
    errno.EROFS: "common.os_read_only",
    errno.EIO: "common.os_input_output",
}


def cause_of(error: OSError) -> Notice:
    """An operating system error as a phrase. Windows says more in its own words than its error number does."""
    if isinstance(error, NoticeError):
        return error.notice
    if error.errno in _OS_CAUSES and not getattr(error, "winerror", None):
        return notice(_OS_CAUSES[error.errno])
    return notice("common.os_other", detail=error.strerror or error)


def describe(error: OSError) -> Notice:
    """Its cause, with its file where known."""
    names = [str(name) for name in (error.filename, error.filename2) if name]
    return notice("common.os_error", cause=cause_of(error), files=" → ".join(names)) if names else cause_of(error)
