"""The capabilities that numbers need, by their width and use."""

from typing import Final

from shadewright.grammar.enums import Capability, StorageClass
from shadewright.spirv import forms

# What allows computing with the narrow types, by their `forms` bits.
ARITHMETIC: Final[list[tuple[int, int]]] = [
    (forms.HAS_INT8, Capability.Int8),
    (forms.HAS_INT16, Capability.Int16),
    (forms.HAS_FLOAT16, Capability.Float16),
]
# The capability that lets a storage class hold numbers of a width.
SMALL_STORAGE: Final[dict[tuple[int, int], int]] = {
    (16, StorageClass.StorageBuffer): Capability.StorageBuffer16BitAccess,
    (16, StorageClass.PhysicalStorageBuffer): Capability.StorageBuffer16BitAccess,
    (16, StorageClass.Uniform): Capability.UniformAndStorageBuffer16BitAccess,
    (16, StorageClass.PushConstant): Capability.StoragePushConstant16,
    (16, StorageClass.Input): Capability.StorageInputOutput16,
    (16, StorageClass.Output): Capability.StorageInputOutput16,
    (16, StorageClass.Workgroup): Capability.WorkgroupMemoryExplicitLayout16BitAccessKHR,
    (8, StorageClass.StorageBuffer): Capability.StorageBuffer8BitAccess,
    (8, StorageClass.PhysicalStorageBuffer): Capability.StorageBuffer8BitAccess,
    (8, StorageClass.Uniform): Capability.UniformAndStorageBuffer8BitAccess,
    (8, StorageClass.PushConstant): Capability.StoragePushConstant8,
    (8, StorageClass.Workgroup): Capability.WorkgroupMemoryExplicitLayout8BitAccessKHR,
}
# For atomics, by width.
FLOAT_ADD: Final[dict[int, int]] = {
    16: Capability.AtomicFloat16AddEXT,
    32: Capability.AtomicFloat32AddEXT,
    64: Capability.AtomicFloat64AddEXT,
}
FLOAT_MIN_MAX: Final[dict[int, int]] = {
    16: Capability.AtomicFloat16MinMaxEXT,
    32: Capability.AtomicFloat32MinMaxEXT,
    64: Capability.AtomicFloat64MinMaxEXT,
}
