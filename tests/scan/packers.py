"""Each way in which a tool may pack a file, as a function from bytes to bytes."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

from ..builder import Log, frame, package, packed_file, packed_session


def tar(members, kind=tarfile.PAX_FORMAT):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=kind) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


PACKERS = {
    "zstd": frame,
    "zstd in pieces": lambda data: b"".join(frame(data[at : at + 50]) for at in range(0, len(data), 50)),
    "pzstd": lambda data: b"\x50\x2a\x4d\x18\x04\0\0\0abcd" + frame(data),
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "tar": lambda data: tar({"first": b"x", "会话/" * 30 + "inner": data}),
    "two tars in a row": lambda data: tar({"first": b"x"}, tarfile.GNU_FORMAT) + tar({"inner": data}),
    "zip": lambda data: zipped({"first": b"x", "inner": data}),
    "package": lambda data: package(packed_session(Log("session-p"), packed_file("inner", data))),
    "frames in a database": lambda data: b"SQLite format 3\0" + bytes(100) + frame(data) + bytes(range(99)),
}
