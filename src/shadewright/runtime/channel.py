"""The socket between the program and its driver process."""

from __future__ import annotations

import pickle
import socket
import struct
import time
from collections.abc import Sequence
from typing import Any, TypeAlias

Contents: TypeAlias = "Sequence[bytes | memoryview]"

_LENGTH = struct.Struct("<Q")
_BUFFER_BYTES = 1 << 20
# A socket cannot wait for more than 24 days.
_ENDLESS_SECONDS = 2e6


class Channel:
    """Carries messages, each followed by contents whose sizes both sides know.

    Contents go straight between their owners' memory and the socket. Nothing is buffered, so a forked process holds no
    half of a message.
    """

    def __init__(self, end: socket.socket) -> None:
        self._socket = end
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self.allow(None)

    def allow(self, seconds: float | None) -> None:
        """That much time for all that follows, which raises `TimeoutError` once it is up."""
        self._deadline = None if seconds is None or seconds > _ENDLESS_SECONDS else time.monotonic() + seconds
        if self._deadline is None:
            self._socket.settimeout(None)

    def send(self, message: object, contents: Contents = ()) -> None:
        pickled = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        for data in _LENGTH.pack(len(pickled)) + pickled, *contents:
            self._in_time().sendall(data)

    def receive(self) -> Any:
        length = bytearray(_LENGTH.size)
        self.fill([memoryview(length)])
        pickled = bytearray(*_LENGTH.unpack(length))
        self.fill([memoryview(pickled)])
        return pickle.loads(pickled)

    def fill(self, contents: Contents) -> None:
        for content in contents:
            rest = memoryview(content)
            while rest:
                count = self._in_time().recv_into(rest)
                if not count:
                    raise EOFError
                rest = rest[count:]

    def drain(self) -> None:
        """Until the other side closes."""
        while self._socket.recv(_BUFFER_BYTES):
            pass

    def close(self) -> None:
        self._socket.close()

    def _in_time(self) -> socket.socket:
        if self._deadline is not None:
            left = self._deadline - time.monotonic()
            if left <= 0:
                raise TimeoutError
            self._socket.settimeout(left)
        return self._socket
