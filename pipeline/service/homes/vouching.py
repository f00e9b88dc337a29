"""The paths that cannot be searched, and that the user knows to hold no conversation."""

import os

import msgspec

from ...catalog.gaps import location_of
from ...catalog.settings import Settings
from ...errors import NotFound
from ...notices import notice
from ..context import Call, PathName, service
from ..results import Rows


def _listed(call: Call) -> Rows:
    return Rows(["path"], [{"path": location} for location in call.catalog.settings().vouched])


@service
def vouched(call: Call) -> Rows:
    """The paths that the settings vouch for."""
    return _listed(call)


@service
def vouch(call: Call, *paths: PathName) -> Rows:
    """From now on, these paths cancel no verdict."""
    locations = {location_of(os.fspath(path), call.catalog.home) for path in paths}

    def with_paths(settings: Settings) -> Settings:
        return msgspec.structs.replace(settings, vouched=tuple(sorted({*settings.vouched, *locations})))

    call.catalog.reconfigure(with_paths)
    for location in sorted(locations):
        if not os.path.lexists(location):
            call.job.warn(notice("scan.vouched_is_absent", path=location))
    return _listed(call)


@service
def unvouch(call: Call, *paths: PathName) -> Rows:
    """Take that back."""
    locations = {location_of(os.fspath(path), call.catalog.home) for path in paths}

    def without_paths(settings: Settings) -> Settings:
        if unknown := locations - set(settings.vouched):
            raise NotFound(notice("scan.not_vouched", path=min(unknown)))
        return msgspec.structs.replace(settings, vouched=tuple(sorted(set(settings.vouched) - locations)))

    call.catalog.reconfigure(without_paths)
    return _listed(call)
