"""Which paths an output may not take: it replaces only an earlier output."""

import os
from collections.abc import Iterable
from pathlib import Path

from ... import user_files
from ...catalog.prices import location as prices
from ...dsh import paths
from ...errors import Refused
from ...journal import outputs
from ...notices import Notice, notice
from . import database, side_files, spare_settings
from .earlier_output import START_BYTES, TEXT, why_not_replaceable
from .temporary_copy import work_folder_prefix

PathName = str | os.PathLike[str]


def check_output(
    output: PathName, home: Path, catalog: Path | None, inputs: Iterable[PathName] = (), kind: str | None = TEXT
) -> None:
    """Refuse a path that belongs to a home, to a catalog, to dshdb, or to the `inputs` of the same piece of work.

    An existing file must also be of the output's `kind`, as `earlier_output.kind_of` names it.
    """
    if user_files.is_device(output):
        return
    if catalog and any(folder.name.startswith(work_folder_prefix(catalog)) for folder in Path(output).parents):
        return  # this process made that folder for files on their way out, such as a download
    if any(paths.is_same(output, each) for each in inputs):
        raise Refused(notice("file.used_twice", path=output))
    target = Path(paths.real(output))
    for spelling in (target, Path(os.path.abspath(output))):
        _check_catalogs(output, spelling, catalog)
    settings = spare_settings.read(catalog) if catalog else None
    outputs.check_output(output, home, *(Path(source.home) for source in (settings.sources if settings else ())))
    if not target.is_file():
        return
    with open(target, "rb") as content:
        start = content.read(START_BYTES)
    what = _kept_by_dshdb(target, start)
    if what is None and not user_files.is_open_stream(output):
        what = why_not_replaceable(target, start, kind)
    if what:
        raise Refused(notice("file.not_replaced", path=output, what=what))


def _check_catalogs(output: PathName, spelling: Path, in_use: Path | None) -> None:
    for owner in side_files.possible_owners(spelling):
        is_in_use = in_use is not None and paths.is_same(owner, in_use)
        if is_in_use and owner == spelling:
            raise Refused(notice("file.is_catalog", path=output))
        if is_in_use or side_files.SETTINGS.beside(owner).exists() or database.has_duckdb_header(owner):
            if owner == spelling:
                raise Refused(notice("file.is_database", path=output))
            raise Refused(notice("file.belongs_to_catalog", path=output, catalog=owner))


def _kept_by_dshdb(file: Path, start: bytes) -> Notice | None:
    """Prices, policies and users may lie anywhere, so they are known by their names or their first bytes."""
    name, own_prices = file.name.lower(), prices.own_file()
    if name.endswith(".toml") or (own_prices and paths.is_same(file, own_prices)):
        return notice("file.kind_settings")
    if name.endswith(".dsh.gz"):
        return notice("file.kind_package")
    if name == "_dshdb.json" or (name.endswith(".parquet") and (file.parent.parent / "_dshdb.json").exists()):
        return notice("file.kind_parquet")
    start = start.replace(b"\0", b"")  # it may have been saved as UTF-16
    if b'"users"' in start and (b'"secret_sha256"' in start or Path(f"{file}.catalogs").is_dir()):
        return notice("file.kind_users")
    return None
