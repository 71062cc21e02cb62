"""What the program and its driver process say to each other."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from shadewright.base.diagnostics import UsageError

# VkDescriptorType.
SAMPLER, COMBINED_IMAGE_SAMPLER, SAMPLED_IMAGE, STORAGE_IMAGE = range(4)
UNIFORM_BUFFER, STORAGE_BUFFER = 6, 7
# As the holder of a `Link`.
PUSH_CONSTANTS = -1


class NoDeviceError(UsageError):
    """There is no Vulkan device to use; the message says what to install."""


class Adapter(NamedTuple):
    """A physical device. `kind` is "discrete", "integrated", "virtual", "cpu" or "other"."""

    number: int
    name: str
    kind: str
    vulkan: str


class Capture(NamedTuple):
    """Asks for an adapter's description."""

    adapter: int


class Products(NamedTuple):
    """Asks for an adapter's cooperative matrices."""

    adapter: int
    with_flexible: bool


class Product(NamedTuple):
    """A * B + C = result, with those `components`, for an m by k matrix A and a k by n matrix B.

    One that `is_flexible` allows multiples of the sizes, and across a workgroup only for that many `invocations`.
    """

    m: int
    n: int
    k: int
    components: tuple[str, ...]
    saturates: bool
    scope: int
    is_flexible: bool = False
    invocations: int = 0


class Texels(NamedTuple):
    """`format` and `view` are the endings of Vulkan's names, such as "R32_SFLOAT" and "2D_ARRAY"."""

    format: str
    view: str
    extent: tuple[int, int, int]
    layers: int
    storage: bool
    linear: bool


class Sampling(NamedTuple):
    filter: str
    address: str


class Memory(NamedTuple):
    """A buffer, or with `texels` an image. Only one that is `written` comes back."""

    name: str
    size: int
    written: bool
    texels: Texels | None = None


class Descriptor(NamedTuple):
    memory: int | None
    sampling: Sampling | None = None


class Binding(NamedTuple):
    set: int
    number: int
    type: int
    descriptors: list[Descriptor]


class Link(NamedTuple):
    """Byte `at` of the memory `holder` gets the address of byte `offset` of the memory `target`."""

    holder: int
    at: int
    target: int
    offset: int


class Setup(NamedTuple):
    """What a logical device is made from. `features` pairs a struct with one of its members."""

    adapter: int
    extensions: tuple[str, ...]
    features: tuple[tuple[str, str], ...]

    def enables(self, feature: str) -> bool:
        return any(member == feature for _, member in self.features)

    @property
    def has_addresses(self) -> bool:
        return self.enables("bufferDeviceAddress")


class Program(NamedTuple):
    """What a pipeline is made from. `layout` has each binding's set, number, type and count."""

    code: bytes
    entry: str
    constants: tuple[tuple[int, bytes], ...]
    layout: tuple[tuple[int, int, int, int], ...]
    push_offset: int
    push_size: int


class Job(NamedTuple):
    """The content of each memory follows it. The answer is None, and the content of each written one follows that."""

    setup: Setup
    program: Program
    memories: list[Memory]
    bindings: list[Binding]
    links: list[Link]
    push_constants: bytes
    workgroups: tuple[int, ...]


Request: TypeAlias = Capture | Products | Job


class Failure(NamedTuple):
    code: str
    message: str
