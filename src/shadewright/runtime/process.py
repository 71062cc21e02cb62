"""The child process that holds the driver, so that the driver's crash or hang cannot take the program with it."""

from __future__ import annotations

import atexit
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from typing import IO, Any, cast

from shadewright.base.diagnostics import Diagnostic, Report, ShaderError
from shadewright.runtime.channel import Channel, Contents
from shadewright.runtime.messages import Adapter, Failure, NoDeviceError, Request

_BOOT = "import sys; sys.path[:] = sys.argv[2:]; from shadewright.runtime.server import serve; serve(int(sys.argv[1]))"
_START_SECONDS = 60.0
_LOG_BYTES = 2000
_LOG_LINES = 4
_HELP = {
    "driver-crash": "look for a null or dangling buffer reference; if there is none, the driver may be at fault",
    "driver-timeout": "look for a loop that never ends, or allow more time with `timeout` (--timeout)",
}


class _Child:
    """Nothing is written to its standard input, whose closing tells it that the program has ended."""

    def __init__(self, settings: dict[str, str]) -> None:
        self.settings = settings
        self.log = tempfile.TemporaryFile("a+b", buffering=0)
        ours, theirs = socket.socketpair()
        # The copy is the fourth new descriptor, so it is no standard one even where those are all closed.
        with theirs, theirs.dup() as given:
            command = [sys.executable, "-c", _BOOT, str(given.fileno()), *map(str, sys.path)]
            self.process = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=self.log, stderr=self.log, **_handing_over(given)
            )
        self.channel = Channel(ours)
        self.adapters: list[Adapter] = []

    def ask(self, request: object, seconds: float | None, sent: Contents = (), received: Contents = ()) -> Any:
        self.log.truncate(0)
        self.channel.allow(seconds)
        try:
            self.channel.send(request, sent)
            answer = self.channel.receive()
            if not isinstance(answer, Failure):
                self.channel.fill(received)
                return answer
        except TimeoutError:
            answer = Failure("driver-timeout", f"the Vulkan driver did not finish in {seconds:g} s and was stopped")
        except (EOFError, OSError):
            answer = Failure("driver-crash", f"the Vulkan driver crashed ({self._ending()})")
        raise ShaderError(Report([self._diagnostic(answer)]))

    def _ending(self) -> str:
        try:
            status = self.process.wait(_START_SECONDS)
        except subprocess.TimeoutExpired:
            return "it stopped answering"
        return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit status {status:#x}"

    def _diagnostic(self, failure: Failure) -> Diagnostic:
        diagnostic = Diagnostic(failure.code, failure.message, help=_HELP.get(failure.code))
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
        lines = [line.strip() for line in self.log.read().decode(errors="replace").splitlines() if line.strip()]
        for line in lines[-_LOG_LINES:]:
            diagnostic.note(f"it printed: {line}")
        return diagnostic

    def close(self) -> None:
        for each in self.channel, cast(IO[bytes], self.process.stdin), self.log:
            each.close()


def _handing_over(end: socket.socket) -> dict[str, Any]:
    """The options for a process to have the socket under the same number."""
    if sys.platform == "win32":
        end.set_inheritable(True)
        return {"startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [end.fileno()]})}
    return {"pass_fds": [end.fileno()]}


class Driver:
    """Threads take turns. A child that has failed, or was started under other `VK_` variables, is replaced."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._turn = threading.Lock()
        # Held while a child's files are open but not yet in `_child`, where a forked process could not close them.
        self._starting = threading.Lock()

    def adapters(self) -> list[Adapter]:
        with self._turn:
            return self._ready().adapters

    def ask(
        self, request: Request, seconds: float | None = _START_SECONDS, sent: Contents = (), received: Contents = ()
    ) -> Any:
        """`sent` follow the request, and what follows the answer is read into `received`."""
        with self._turn:
            child = self._ready()
            try:
                return child.ask(request, seconds, sent, received)
            except BaseException:
                self._stop()
                raise

    def _ready(self) -> _Child:
        child, settings = self._child, driver_settings()
        if child is not None and child.settings == settings and child.process.poll() is None:
            return child
        self._stop()
        with self._starting:
            child = self._child = _Child(settings)
        try:
            child.adapters = child.ask(None, _START_SECONDS)
        except ShaderError as error:
            cause = error.report.diagnostics[0]
            raise NoDeviceError("; ".join([cause.message, *(cause.notes if cause.code else [])])) from None
        finally:
            if not child.adapters:
                self._stop()
        return child

    def _stop(self) -> None:
        if self._child is not None:
            self._kill()
            self._child.close()
            self._child = None

    def _kill(self) -> None:
        child = self._child
        if child is not None:
            child.process.kill()
            child.process.wait()

    def _disown(self) -> None:
        """In a forked process, which starts a child of its own when it needs one."""
        if self._child is not None:
            self._child.close()
            self._child.process.returncode = 0
        self._child, self._turn, self._starting = None, threading.Lock(), threading.Lock()

    def follow_this_process(self) -> None:
        atexit.register(self._kill)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=lambda: self._starting.acquire(),
                after_in_parent=lambda: self._starting.release(),
                after_in_child=self._disown,
            )


def driver_settings() -> dict[str, str]:
    return {name: os.environ.get(name, "") for name in list(os.environ) if name.startswith("VK_")}


DRIVER = Driver()
DRIVER.follow_this_process()
