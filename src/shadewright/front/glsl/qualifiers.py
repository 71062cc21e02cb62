"""What the qualifiers in front of a declaration say."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from shadewright.ir.nodes import NO_DECORATIONS, NO_VALUES

# `Qualifier.storage`. NONE is a local or a plain global variable; IN and OUT are also those of parameters.
NONE: Final = 0
IN: Final = 1
OUT: Final = 2
INOUT: Final = 3
UNIFORM: Final = 4
BUFFER: Final = 5
SHARED: Final = 6
TASK_PAYLOAD: Final = 7
RAY_PAYLOAD: Final = 8
RAY_PAYLOAD_IN: Final = 9
HIT_ATTRIBUTE: Final = 10
CALLABLE_DATA: Final = 11
CALLABLE_DATA_IN: Final = 12
HIT_OBJECT_ATTRIBUTE_NV: Final = 13
HIT_OBJECT_ATTRIBUTE: Final = 14
TILE_IMAGE: Final = 15
# Whatever `Qualifier.storage_class` says.
SPIRV_STORAGE: Final = 16
RESOURCE_HEAP: Final = 17
SAMPLER_HEAP: Final = 18

# `Qualifier.precision`, in order. Literals and booleans have none.
NO_PRECISION: Final = 0
LOW: Final = 1
MEDIUM: Final = 2
HIGH: Final = 3

# Bits of `Qualifier.flags`.
CONST: Final = 1 << 0
READONLY: Final = 1 << 1
WRITEONLY: Final = 1 << 2
RESTRICT: Final = 1 << 3
VOLATILE: Final = 1 << 4
COHERENT: Final = 1 << 5
DEVICE_COHERENT: Final = 1 << 6
QUEUE_FAMILY_COHERENT: Final = 1 << 7
WORKGROUP_COHERENT: Final = 1 << 8
SUBGROUP_COHERENT: Final = 1 << 9
SHADER_CALL_COHERENT: Final = 1 << 10
NONPRIVATE: Final = 1 << 11
NONTEMPORAL: Final = 1 << 12
NONUNIFORM: Final = 1 << 13
PRECISE: Final = 1 << 14
INVARIANT: Final = 1 << 15
SMOOTH: Final = 1 << 16
FLAT: Final = 1 << 17
NOPERSPECTIVE: Final = 1 << 18
EXPLICIT_INTERPOLATION: Final = 1 << 19
PER_VERTEX: Final = 1 << 20
CENTROID: Final = 1 << 21
SAMPLE: Final = 1 << 22
PATCH: Final = 1 << 23
PER_PRIMITIVE: Final = 1 << 24
PER_VIEW: Final = 1 << 25
PER_TASK: Final = 1 << 26
BY_REFERENCE: Final = 1 << 27
LITERAL: Final = 1 << 28
# Of an operand alone: glslang lets this use of something `writeonly` pass, so it is only warned about.
EXCUSED: Final = 1 << 29
ANY_COHERENT: Final = (
    COHERENT | DEVICE_COHERENT | QUEUE_FAMILY_COHERENT | WORKGROUP_COHERENT | SUBGROUP_COHERENT | SHADER_CALL_COHERENT
)
# An access to such memory takes operands in the Vulkan memory model.
ORDERED: Final = ANY_COHERENT | VOLATILE | NONPRIVATE | NONTEMPORAL
MEMORY: Final = READONLY | WRITEONLY | RESTRICT | VOLATILE | ANY_COHERENT | NONPRIVATE | NONTEMPORAL
INTERPOLATION: Final = SMOOTH | FLAT | NOPERSPECTIVE | EXPLICIT_INTERPOLATION | PER_VERTEX
SAMPLING: Final = CENTROID | SAMPLE | PATCH
AUXILIARY: Final = SAMPLING | PER_PRIMITIVE | PER_VIEW | PER_TASK

STORAGE_NAMES: Final[list[str]] = (
    "local in out inout uniform buffer shared taskPayloadSharedEXT rayPayloadEXT rayPayloadInEXT hitAttributeEXT "
    "callableDataEXT callableDataInEXT hitObjectAttributeNV hitObjectAttributeEXT tileImageEXT spirv_storage_class "
    "resourceheap samplerheap"
).split()
_NO_LAYOUT: Final[dict[str, int]] = {}


@final
@mypyc_attr(acyclic=True)
class Qualifier:
    """`layout` maps lower-case names to their values, or to 1. It may be shared, so change it through `set`."""

    def __init__(self, storage: i64 = NONE, flags: i64 = 0, precision: i64 = NO_PRECISION, builtin: int = -1) -> None:
        self.storage = storage
        self.flags = flags
        self.precision = precision
        # SPIR-V's BuiltIn and ImageFormat.
        self.builtin = builtin
        self.format = 0
        # SPIR-V's, where it does not follow from `storage`.
        self.storage_class = -1
        self.layout = _NO_LAYOUT
        # Further ones, put on the variable or member as they are.
        self.decorations = NO_DECORATIONS
        self.span: i64 = 0
        # A function's `spirv_instruction`: the number, and the name of its set.
        self.instruction = -1
        self.instruction_set = ""
        # A constant, or a variable and the indexes into it.
        self.heap_offset = NO_VALUES

    def get(self, name: str) -> int:
        """A layout qualifier's value, or -1."""
        return self.layout.get(name, -1)

    def set(self, name: str, value: int) -> None:
        self.layout = self.layout.copy() if self.layout else {}
        self.layout[name] = value

    def copy(self) -> Qualifier:
        other = Qualifier(self.storage, self.flags, self.precision, self.builtin)
        other.format, other.storage_class, other.layout = self.format, self.storage_class, self.layout
        other.decorations, other.span, other.heap_offset = self.decorations, self.span, self.heap_offset
        other.instruction, other.instruction_set = self.instruction, self.instruction_set
        return other


# Shared, so never changed.
UNQUALIFIED: Final = Qualifier()
