"""Reading files, and turning their bytes into text."""

from __future__ import annotations

import errno
import os
from typing import BinaryIO, Final

MAX_FILE_BYTES: Final = 64 << 20
_CHUNK_BYTES: Final = 1 << 16


def read_file(path: str | os.PathLike[str], most: int = MAX_FILE_BYTES) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return read_stream(file, os.fspath(path), most)


def read_stream(stream: BinaryIO, name: str, most: int = MAX_FILE_BYTES) -> bytes:
    """In pieces, since a device or a pipe has no size and may have no end."""
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(_CHUNK_BYTES):
        size += len(chunk)
        if size > most:
            raise OSError(errno.EFBIG, f"larger than the limit of {most >> 20} MiB", name)
        chunks.append(chunk)
    return b"".join(chunks)


def text_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32. Other bytes become U+FFFD, which is harmless in a comment and an error in code."""
    from json import detect_encoding

    return data.decode(detect_encoding(data), "replace")


def read_header(path: str) -> tuple[str, str] | None:
    """Its name and text, or None if there is no such file."""
    return (_shortest(path), text_of(read_file(path))) if os.path.isfile(path) else None


def describe_error(error: Exception) -> str:
    return f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)


def normal(path: str) -> str:
    return os.path.normpath(path.replace("\\", "/"))


def _shortest(path: str) -> str:
    """Without `..`, unless a symbolic link gives that another meaning."""
    short = normal(path)
    return short if short == path or (os.path.exists(short) and os.path.samefile(short, path)) else path
