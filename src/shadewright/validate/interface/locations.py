"""Assigns an entry point's inputs and outputs their locations and components, as Vulkan does, to find clashes."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64

from shadewright.grammar.enums import Decoration as D
from shadewright.grammar.enums import StorageClass
from shadewright.spirv import forms, stages
from shadewright.spirv.instruction import MISSING, NO_TYPE, Instruction, Type
from shadewright.spirv.module import EntryPoint
from shadewright.validate.context import Context
from shadewright.validate.interface.common import member_name, member_with

# No device has this many, so later ones are not tracked. It bounds the work that a huge array can cause.
MAX_LOCATIONS: Final = 4096
COMPONENTS: Final = 4

# Each combination of these has locations of its own.
OUTPUT: Final = 1
PATCH: Final = 2
SECOND_SOURCE: Final = 4
# A geometry shader's stream takes the bits above those, and the slot lies below them all.
STREAM: Final = 8


@final
class Locations:
    def __init__(self, context: Context, entry: EntryPoint) -> None:
        self.context = context
        self.entry = entry
        # By space and location, the variable in each component.
        self._owners: dict[int, list[Instruction]] = {}
        self._struct_sizes: dict[int, int] = {}

    def assign(self, variable: Instruction, type: Type) -> None:
        location, component, per_vertex = -1, 0, False
        space = OUTPUT if variable.word(3) == StorageClass.Output else 0
        for decoration in variable.decorations:
            if decoration.kind == D.Location:
                location = decoration.value
            elif decoration.kind == D.Component:
                component = decoration.value
            elif decoration.kind == D.Patch:
                space |= PATCH
            elif decoration.kind == D.PerVertexKHR:
                per_vertex = True
            elif decoration.kind == D.Stream and self._has_streams(space):
                space |= decoration.value * STREAM
            elif decoration.kind == D.Index:
                space |= self._index_space(variable, decoration.value)
        if per_vertex and self.entry.stage != stages.FRAGMENT:
            message = f"{self.context.name(variable.id)} is PerVertexKHR, which is only for fragment inputs"
            self.context.error(variable, "interface", message, 6777)
        if type.form & forms.ARRAY and (per_vertex or self._is_arrayed(space)):
            type = type.element
        if member_with(type, D.BuiltIn) >= 0:
            return
        if location >= 0:
            self._claim(variable, type, space, location, component)
        elif type.has_decoration(D.Block):
            self._assign_members(variable, type, space)
        elif type is not NO_TYPE:
            message = f"the {'output' if space & OUTPUT else 'input'} {self.context.name(variable.id)} has no Location"
            vuid = 4917 if type.form == forms.STRUCT else 4916
            self.context.error(variable, "location", message, vuid, help="in GLSL, give it layout(location = N)")

    def _index_space(self, variable: Instruction, index: int) -> int:
        if self.entry.stage != stages.FRAGMENT:
            message = f"{self.context.name(variable.id)} has an Index, which is only for fragment outputs"
            self.context.error(variable, "location", message)
        return SECOND_SOURCE if index == 1 else 0

    def _has_streams(self, space: int) -> bool:
        return self.entry.stage == stages.GEOMETRY and space & OUTPUT != 0

    def _is_arrayed(self, space: int) -> bool:
        """Whether the outermost array counts vertices, and so takes no locations."""
        stage = self.entry.stage
        if stage == stages.TESSELLATION_CONTROL:
            return not space & PATCH
        if stage == stages.TESSELLATION_EVALUATION:
            return not space & (PATCH | OUTPUT)
        return stage == stages.GEOMETRY and not space & OUTPUT

    def _assign_members(self, variable: Instruction, block: Type, space: int) -> None:
        for index in range(len(block.members)):
            location, component = (
                block.member_decoration(index, D.Location),
                block.member_decoration(index, D.Component),
            )
            if location is None:
                context = self.context
                message = (
                    f"neither {context.name(variable.id)} nor {member_name(context, block.id, index)} has a Location"
                )
                context.error(block.declaration, "location", message, 4919)
            else:
                first = 0 if component is None else component.value
                stream = block.member_decoration(index, D.Stream) if self._has_streams(space) else None
                own_space = space if stream is None else space % STREAM | stream.value * STREAM
                self._claim(variable, block.members[index], own_space, location.value, first)

    def _claim(self, variable: Instruction, type: Type, space: int, location: int, component: int) -> None:
        element = forms.without_arrays(type)
        # Of an array of arrays, only the start of each inner one is held against others, as in other validators.
        is_array = type.form & forms.ARRAY != 0
        step = self._size(variable, type.element if is_array else type)
        if not step:
            return
        taken = step * COMPONENTS
        if element.form & forms.NUMBERS:
            taken = element.count * (2 if element.width == 64 else 1)
        else:
            component = 0
        end = min(location + step * (max(type.count, 1) if is_array else 1), MAX_LOCATIONS)
        while location < end:
            first = location * COMPONENTS + component
            if not self._take(variable, space, first, min(first + taken, MAX_LOCATIONS * COMPONENTS)):
                return
            location += step

    def _take(self, variable: Instruction, space: int, first: i64, end: i64) -> bool:
        owners: list[Instruction] | None = None
        for slot in range(first, end):
            if owners is None or slot % COMPONENTS == 0:
                key = space * MAX_LOCATIONS + int(slot // COMPONENTS)
                owners = self._owners.setdefault(key, [MISSING, MISSING, MISSING, MISSING])
            if owners[slot % COMPONENTS] is not MISSING:
                self._clash(variable, owners[slot % COMPONENTS], slot, space)
                return False
            owners[slot % COMPONENTS] = variable
        return True

    def _clash(self, variable: Instruction, owner: Instruction, slot: int, space: int) -> None:
        context = self.context
        name = context.name(variable.id)
        who = f"two members of {name}" if owner is variable else f"{context.name(owner.id)} and {name}"
        message = (
            f"{who} both take {'output' if space & OUTPUT else 'input'} "
            f"location {slot // COMPONENTS}, component {slot % COMPONENTS}"
        )
        context.error(variable, "location", message, 8722 if space & OUTPUT else 8721)

    def _size(self, variable: Instruction, type: Type) -> int:
        """In locations, up to MAX_LOCATIONS."""
        if type.form & forms.NUMBERS:
            return (type.count * (2 if type.width == 64 else 1) + COMPONENTS - 1) // COMPONENTS
        if type.form & (forms.MATRIX | forms.SIZED_ARRAY):
            return min(max(type.count, 1) * self._size(variable, type.element), MAX_LOCATIONS)
        if type.form == forms.STRUCT:
            if type.id not in self._struct_sizes:
                self._struct_sizes[type.id] = self._struct_size(variable, type)
            return self._struct_sizes[type.id]
        if type is not NO_TYPE and type.storage != StorageClass.PhysicalStorageBuffer:
            message = (
                f"{self.context.name(variable.id)} holds {self.context.describe(type)}, which cannot have a location"
            )
            self.context.error(variable, "location", message)
        return 0

    def _struct_size(self, variable: Instruction, struct: Type) -> int:
        context, located = self.context, member_with(struct, D.Location)
        if located >= 0:
            message = (
                f"{member_name(context, struct.id, located)} cannot have a Location, "
                f"since it follows from the one given for {context.name(variable.id)}"
            )
            context.error(struct.declaration, "location", message, 4918)
        size = 0
        for member in struct.members:
            size += self._size(variable, member)
        return min(size, MAX_LOCATIONS)


def check_tile_locations(context: Context, tiles: list[Instruction]) -> None:
    owners: dict[int, Instruction] = {}
    for tile in tiles:
        location = tile.decoration(D.Location)
        if location is not None and owners.setdefault(location.value, tile) is not tile:
            names = f"{context.name(owners[location.value].id)} and {context.name(tile.id)}"
            context.error(tile, "location", f"the tile images {names} both have Location {location.value}", 8723)
