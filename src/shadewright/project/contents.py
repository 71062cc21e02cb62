"""What a cache's key needs to know of a file, which is read only if it may have changed.

As in Git, a file is unchanged while its size, inode and times are, provided that they were older than the run that
noted them: a later write cannot then fall in the same tick of the file system's clock. Copying and unpacking can
restore the modification time, but not the change time.
"""

from __future__ import annotations

import os
import stat
from hashlib import sha256
from typing import Final, final

import shadewright
from shadewright.base.files import read_stream, text_of
from shadewright.project.cache import Cache
from shadewright.project.discovery import included_names
from shadewright.spirv.header import is_spirv

_CLOCK: Final = "clock"


@final
class Content:
    """`names` are those that it could include. `data` is None if the file was not read."""

    def __init__(self, digest: str, names: list[str], data: bytes | None) -> None:
        self.digest = digest
        self.names = names
        self.data = data


@final
class Contents:
    """Times are believed only on the cache's own file system, whose clock can be read."""

    def __init__(self, cache: Cache, folder: str) -> None:
        self._cache = cache
        self._device, self._began = _read_clock(os.path.join(folder, _CLOCK))

    def of(self, path: str, must_read: bool) -> Content:
        slot, version = b"file " + os.fsencode(path), shadewright.__version__.encode()
        noted = (self._cache.get_bytes(slot, version) or b"\n").decode("utf-8", "replace").split("\n")
        # Opening it makes a network file system ask its server.
        with open(path, "rb", buffering=0) as file:
            stamp = self._stamp(os.fstat(file.fileno()))
            if stamp and stamp == noted[0] and not must_read:
                return Content(noted[1], noted[2:], None)
            data = read_stream(file, path)
        digest = sha256(data).hexdigest()
        names = noted[2:] if digest == noted[1] else [] if is_spirv(data) else included_names(text_of(data))
        if stamp != noted[0] or digest != noted[1]:
            self._cache.put_bytes(slot, version, "\n".join([stamp, digest, *names]).encode())
        return Content(digest, names, data)

    def _stamp(self, status: os.stat_result) -> str:
        """Empty if it would prove nothing."""
        if status.st_dev != self._device or status.st_ctime_ns >= self._began or not stat.S_ISREG(status.st_mode):
            return ""
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _read_clock(path: str) -> tuple[int, int]:
    """Its file system, and the time there. One whose change time only repeats the other time gives its earliest."""
    try:
        with open(path, "ab"):
            os.utime(path, (0, 0))
        status = os.stat(path)
    except OSError:
        return -1, 0
    # Windows gives the time of creation instead.
    return status.st_dev, status.st_ctime_ns if os.name == "posix" else 0
