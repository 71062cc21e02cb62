"""The child process: it opens the driver, and answers requests until one fails or the program ends."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from typing import Any

from shadewright.runtime.channel import Channel
from shadewright.runtime.messages import Failure, NoDeviceError

_PACKAGES = {
    "linux": "apt install libvulkan1 mesa-vulkan-drivers, or dnf install vulkan-loader mesa-vulkan-drivers",
    "darwin": "brew install vulkan-loader molten-vk",
}
_INSTALL = "install your GPU's driver, or lavapipe (Mesa's CPU driver) where there is no GPU" + (
    f": {_PACKAGES[sys.platform]}" if sys.platform in _PACKAGES else ""
)


def serve(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_end_with_the_program, daemon=True).start()
    channel = Channel(socket.socket(fileno=descriptor))
    with suppress(EOFError, ConnectionError):
        channel.send(_answer_all(channel))
        # The program replaces a child that has failed, but first it sends the rest of its request.
        channel.drain()
    os._exit(0)


def _answer_all(channel: Channel) -> Failure:
    try:
        instance = _open()
    except NoDeviceError as error:
        return Failure("", str(error))
    failure: Failure = instance.answer_all(channel)
    return failure


def _end_with_the_program() -> None:
    """The pipe closes however the program ends, and then this process ends too, even inside a driver that hangs."""
    os.read(0, 1)
    os._exit(0)


def _open() -> Any:
    try:
        import vulkan
    except ImportError:
        raise NoDeviceError("the local device needs the Vulkan binding: pip install 'shadewright[run]'") from None
    except OSError:
        raise NoDeviceError(f"the Vulkan loader is not installed; {_INSTALL}") from None
    from shadewright.runtime.instance import Instance

    try:
        instance = Instance()
        if instance.adapters:
            return instance
    except vulkan.VkError:
        pass
    chosen = [f"{name}={os.environ[name]}" for name in ("VK_DRIVER_FILES", "VK_ICD_FILENAMES") if name in os.environ]
    raise NoDeviceError(f"no Vulkan driver was found{f' with {chosen[0]}' if chosen else ''}; {_INSTALL}")
