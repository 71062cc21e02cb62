"""Flattens inputs and outputs for the languages in which they are an entry point's parameters and result.

`flatten_stage_io` gives each entry point a `Stage`, whose `Leaf`s are the only Input and Output variables left: scalars
and vectors with one location each, and built-ins. Blocks, arrays, matrices and whatever a callee uses become Private
variables, which the entry function fills first and empties last. It then returns in one place, at its end, so a back
end declares the leaves, maps each `leaf.variable` to a spelling such as `input.uv`, prints the body, and adds its own
`return`. Only the entry function names a leaf, except as the operand of an InterpolateAt instruction.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration as Kind
from shadewright.grammar.enums import ExecutionModel, StorageClass
from shadewright.grammar.extended import GLSL
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_DECORATIONS, Decoration, EntryPoint, Function, Region, Type, Value, find_decoration
from shadewright.ir.program import Program
from shadewright.ir.rewrite import instructions, reachable_functions, root_of
from shadewright.ir.types import VOID
from shadewright.spirv import forms

_MOST_LEAVES: Final = 1024
_WHOLE: Final = -1
_NO_PATH: Final[list[int]] = []


@final
class Leaf:
    """`location` is -1 for a built-in and `built_in` otherwise. Ask `variable` for Flat, Invariant, Index and so on."""

    def __init__(self, variable: Value, location: int, component: int, built_in: int) -> None:
        self.variable = variable
        self.name = variable.name
        self.type = variable.type.element
        self.location = location
        self.component = component
        self.built_in = built_in
        # Whether an InterpolateAt instruction names it.
        self.is_interpolated = False

    def has(self, decoration: int) -> bool:
        return self.variable.decoration(decoration) is not None

    def blend_source(self) -> int:
        return _number(self.variable.decorations, Kind.Index, 0)


@final
class Stage:
    """Leaves are in order of location, built-ins last. Built-ins that the code never names are left out."""

    def __init__(self, entry: EntryPoint, inputs: list[Leaf], outputs: list[Leaf]) -> None:
        self.entry = entry
        self.inputs = inputs
        self.outputs = outputs


def flatten_stage_io(program: Program, built_in_types: dict[int, Type], merges_varyings: bool) -> list[Stage]:
    """For vertex, fragment and compute stages, after `prepare`.

    `built_in_types` are the target's: a leaf is bitcast to and from its own, and a scalar stands for an array's first
    element. Leaves that share a location become one vector if they are vertex inputs or fragment outputs, and with
    `merges_varyings` everywhere; only the others have a `component`.
    """
    return _Flattener(program, built_in_types, merges_varyings).run()


def load_built_in(builder: Builder, built_in: int, type: Type, name: str) -> Value:
    """For a pass that needs an input, before `flatten_stage_io`."""
    program = builder.program
    for variable in program.variables:
        is_input = variable.type.storage == StorageClass.Input
        if is_input and _number(variable.decorations, Kind.BuiltIn, -1) == built_in:
            return builder.bitcast(builder.load(variable), type)
    variable = program.variable(StorageClass.Input, type, name, builder.span)
    program.decorate(variable, Kind.BuiltIn, built_in)
    return builder.load(variable)


def _number(decorations: list[Decoration], kind: int, default: int) -> int:
    found = find_decoration(decorations, kind)
    return default if found is None else found.value


def _is_io(value: Value) -> bool:
    return value.type.storage == StorageClass.Input or value.type.storage == StorageClass.Output


def _order(leaf: Leaf) -> int:
    return (leaf.location * 2 + leaf.blend_source()) * 4 + leaf.component if leaf.built_in < 0 else 1 << 40


@final
class _Source:
    """One of the original variables, and its leaves with the path to each."""

    def __init__(self, variable: Value) -> None:
        self.variable = variable
        self.is_input = variable.type.storage == StorageClass.Input
        self.listed_by: EntryPoint | None = None
        self.users: list[Function] = []
        # Those that the code names, or `_WHOLE`.
        self.members: list[int] = []
        self.pointers: list[Value] = []
        self.leaves: list[Leaf] = []
        self.paths: list[list[int]] = []


@final
class _Flattener:
    def __init__(self, program: Program, built_in_types: dict[int, Type], merges_varyings: bool) -> None:
        self.program = program
        self.built_in_types = built_in_types
        self.merges_varyings = merges_varyings
        # Each one's variable has its place here as its mark.
        self.sources: list[_Source] = []
        variables, program.variables = program.variables, []
        for variable in variables:
            if _is_io(variable):
                variable.mark = len(self.sources)
                self.sources.append(_Source(variable))
            else:
                program.variables.append(variable)
        self.returns: dict[Function, int] = {}
        self.interpolations: list[tuple[Function, Value]] = []

    def run(self) -> list[Stage]:
        program = self.program
        for function in program.functions:
            self.returns[function] = self._scan(function, function.body)
        interfaces = [self._take_interface(entry) for entry in program.entry_points]
        for source in [each for sources in interfaces for each in sources]:
            variable = source.variable
            if not source.leaves:
                self._split(source, variable.type.element, variable.name, _NO_PATH, variable.decorations, -1)
        for function, value in self.interpolations:
            self._interpolate_leaf(function, value)
        functions = [entry.function for entry in program.entry_points]
        stages = [
            self._stage(entry, interfaces[index], functions.count(entry.function) > 1)
            for index, entry in enumerate(program.entry_points)
        ]
        if functions != [entry.function for entry in program.entry_points]:
            program.functions = reachable_functions([entry.function for entry in program.entry_points])
        return stages

    def _source(self, value: Value) -> _Source | None:
        is_one = 0 <= value.mark < len(self.sources) and self.sources[value.mark].variable is value
        return self.sources[value.mark] if is_one else None

    def _take_interface(self, entry: EntryPoint) -> list[_Source]:
        """Moves its inputs and outputs out of its interface, and adds those that passes made without listing them."""
        listed: list[_Source] = []
        interface, entry.interface = entry.interface, []
        for variable in interface:
            source = self._source(variable)
            if source is None:
                entry.interface.append(variable)
            elif source.listed_by is not entry:
                source.listed_by = entry
                listed.append(source)
        unlisted = [each for each in self.sources if each.users and each.listed_by is not entry]
        if unlisted:
            reached = set(reachable_functions([entry.function]))
            listed += [each for each in unlisted if not reached.isdisjoint(each.users)]
        return listed

    def _scan(self, function: Function, region: Region) -> int:
        """Gives the number of returns."""
        returns = 0
        for value in region.code:
            if value.opcode == op.Return:
                returns += 1
            for operand in value.operands:
                if _is_io(operand):
                    self._note(function, value, operand)
            for inner in value.regions:
                returns += self._scan(function, inner)
        return returns

    def _note(self, function: Function, user: Value, pointer: Value) -> None:
        source = self._source(root_of(pointer))
        if source is None or user.opcode == op.FunctionCall:
            raise self.program.refusal(user.span, "unsupported", "a pointer to an input or output cannot be passed on")
        if not source.users or source.users[-1] is not function:
            source.users.append(function)
        if _is_io(user):
            source.pointers.append(user)
        if pointer is source.variable:
            is_member = _is_io(user) and len(user.operands) > 1 and pointer.type.element.form == forms.STRUCT
            member = user.operands[1].bits if is_member else _WHOLE
            if member not in source.members:
                source.members.append(member)
        if ops.GLSL + GLSL.InterpolateAtCentroid <= user.opcode <= ops.GLSL + GLSL.InterpolateAtOffset:
            self.interpolations.append((function, user))

    def _split(
        self, source: _Source, type: Type, name: str, path: list[int], decorations: list[Decoration], location: int
    ) -> int:
        """Gives the location that follows. `decorations` are those of everything on the way here, innermost first."""
        if not path:
            location = _number(decorations, Kind.Location, -1)
        built_in, span = _number(decorations, Kind.BuiltIn, -1), source.variable.span
        if len(source.leaves) + (type.count if type.form & forms.ARRAY else 1) > _MOST_LEAVES:
            raise self.program.refusal(span, "limit", f"an input or output has at most {_MOST_LEAVES:,} parts")
        if built_in >= 0:
            if _WHOLE in source.members or (path and path[0] in source.members) or (source.members and not path):
                wanted = self.built_in_types.get(built_in, type)
                is_first = type.form & forms.ARRAY and not wanted.form & forms.ARRAY
                self._add(source, wanted, name, [*path, 0] if is_first else path, decorations, -1)
        elif type.form == forms.STRUCT:
            for index, member in enumerate(type.members):
                is_bare = not name or member.decoration(Kind.BuiltIn) is not None
                inner = member.name if is_bare else f"{name}_{member.name or index}"
                location = _number(member.decorations, Kind.Location, location)
                all = member.decorations + decorations
                location = self._split(source, member.type, inner, [*path, index], all, location)
        elif type.form & (forms.ARRAY | forms.MATRIX):
            if not type.count:
                raise self.program.refusal(span, "unsupported", "an input or output array needs a fixed length")
            for index in range(type.count):
                location = self._split(source, type.element, f"{name}_{index}", [*path, index], decorations, location)
        elif location < 0 or find_decoration(decorations, Kind.PerVertexKHR) is not None:
            what = "without a location" if location < 0 else "for each vertex of a fragment's primitive"
            raise self.program.refusal(span, "unsupported", f"an input or output {what} cannot be translated")
        else:
            self._add(source, type, name, path, decorations, location)
            return location + (2 if type.width == 64 and type.count > 2 else 1)
        return location

    def _add(
        self, source: _Source, type: Type, name: str, path: list[int], decorations: list[Decoration], location: int
    ) -> None:
        variable = self.program.variable(source.variable.type.storage, type, name, source.variable.span)
        variable.decorations = decorations
        component, built_in = _number(decorations, Kind.Component, 0), _number(decorations, Kind.BuiltIn, -1)
        source.leaves.append(Leaf(variable, location, component, built_in))
        source.paths.append(path)

    def _interpolate_leaf(self, function: Function, value: Value) -> None:
        """What is left of the path picks a component, from the result."""
        pointer = value.operands[0]
        indexes: list[Value] = []
        while not pointer.is_global:
            indexes, pointer = pointer.operands[1:] + indexes, pointer.operands[0]
        source = self.sources[pointer.mark]
        known = [index.bits if index.opcode == op.Constant else -1 for index in indexes]
        found = [index for index, path in enumerate(source.paths) if known[: len(path)] == path]
        if not found:
            message = "an input can be interpolated only if constant indexes pick it"
            raise self.program.refusal(value.span, "unsupported", message)
        leaf, rest = source.leaves[found[0]], indexes[len(source.paths[found[0]]) :]
        leaf.is_interpolated, value.operands[0] = True, leaf.variable
        if rest:
            whole = Value(value.opcode, leaf.type, value.operands, value.span)
            value.opcode, value.operands = op.VectorExtractDynamic, [whole, rest[0]]
            for region in [function.body, *[inner for each in instructions(function.body) for inner in each.regions]]:
                if value in region.code:
                    region.code.insert(region.code.index(value), whole)

    def _stage(self, entry: EntryPoint, sources: list[_Source], is_shared: bool) -> Stage:
        program, function = self.program, entry.function
        stage = Stage(entry, [], [])
        for source in sources:
            (stage.inputs if source.is_input else stage.outputs).extend(source.leaves)
        merged: dict[Leaf, Leaf] = {}
        stage.inputs = self._merged(stage.inputs, entry.model == ExecutionModel.Vertex, merged)
        stage.outputs = self._merged(stage.outputs, entry.model == ExecutionModel.Fragment, merged)
        last = function.body.code[-1]
        returns_early = last.opcode != op.Return or self.returns[function] > 1
        if is_shared or (returns_early and stage.outputs):
            entry.function = Function(entry.name, VOID, function.span)
            function.name = f"{entry.name}_body"
        builder = Builder(program, entry.function)
        copied = [each for each in sources if not self._stands_for_itself(each, entry.function, merged)]
        entry.interface += [leaf.variable for leaf in stage.inputs + stage.outputs]
        if not copied and entry.function is function:
            return stage
        body, builder.code = builder.code, []
        self._copy(builder, [each for each in copied if each.is_input], merged)
        if entry.function is function:
            builder.code += body[:-1]
        else:
            builder.call(function, [])
            last = Value(op.Return, VOID, [], function.span)
        self._copy(builder, [each for each in copied if not each.is_input], merged)
        entry.function.body.code = [*builder.code, last]
        return stage

    def _merged(self, leaves: list[Leaf], must: bool, merged: dict[Leaf, Leaf]) -> list[Leaf]:
        if any(_order(leaves[index - 1]) > _order(leaves[index]) for index in range(1, len(leaves))):
            leaves.sort(key=_order)
        if not (must or self.merges_varyings) or not any(leaf.component for leaf in leaves):
            return leaves
        groups: dict[int, list[Leaf]] = {}
        for index, leaf in enumerate(leaves):
            groups.setdefault(_order(leaf) // 4 if leaf.built_in < 0 else ~index, []).append(leaf)
        return [self._vector(group, merged) if group[-1].component else group[0] for group in groups.values()]

    def _vector(self, group: list[Leaf], merged: dict[Leaf, Leaf]) -> Leaf:
        first, last, program = group[0], group[-1], self.program
        scalar, span = first.type.scalar(), first.variable.span
        if scalar.width > 32 or any(each.is_interpolated or each.type.width != scalar.width for each in group):
            message = "components of one location cannot be joined if they are interpolated or differ in width"
            raise program.refusal(span, "unsupported", message)
        type = program.types.vector(scalar, last.component + last.type.count)
        variable = program.variable(first.variable.type.storage, type, f"location_{first.location}", span)
        variable.decorations = first.variable.decorations
        leaf = Leaf(variable, first.location, 0, -1)
        for each in group:
            merged[each] = leaf
            if each.variable in program.variables:
                program.variables.remove(each.variable)
        return leaf

    def _stands_for_itself(self, source: _Source, function: Function, merged: dict[Leaf, Leaf]) -> bool:
        """Whether it needs no private copy; if it does, it is made one."""
        variable, leaves = source.variable, source.leaves
        if not source.users and (source.is_input or not variable.operands):
            return True
        is_local = len(source.users) == 1 and source.users[0] is function and not variable.operands
        if is_local and not any(leaf.is_interpolated or (merged and leaf in merged) for leaf in leaves):
            if variable.type.element.members and len(self.program.entry_points) == 1 and _point_at_members(source):
                return True
            if len(leaves) == 1 and leaves[0].type is variable.type.element:
                self.program.variables[self.program.variables.index(leaves[0].variable)] = variable
                leaves[0].variable = variable
                return True
        if _is_io(variable):
            for pointer in [variable, *source.pointers]:
                pointer.type = self.program.types.pointer(StorageClass.Private, pointer.type.element)
            variable.name, variable.decorations = variable.name or variable.type.element.name, NO_DECORATIONS
            self.program.variables.append(variable)
        return False

    def _copy(self, builder: Builder, sources: list[_Source], merged: dict[Leaf, Leaf]) -> None:
        for source in sources:
            for leaf, path in zip(source.leaves, source.paths, strict=True):
                private = builder.access(source.variable, [self.program.u32(index) for index in path])
                pairs = [(private, leaf.variable)]
                if leaf in merged:
                    pairs = _components(builder, private, merged[leaf].variable, leaf.component)
                for inner, outer in pairs:
                    target, origin = (inner, outer) if source.is_input else (outer, inner)
                    builder.store(target, builder.bitcast(builder.load(origin), target.type.element))


def _point_at_members(source: _Source) -> bool:
    """If each member of a block is a leaf, and is only used apart, the chains into it can start at the leaves."""
    members = source.variable.type.element.members
    leaves = {path[0]: source.leaves[index] for index, path in enumerate(source.paths) if len(path) == 1}
    if any(each not in leaves or leaves[each].type is not members[each].type for each in source.members):
        return False
    for chain in source.pointers:
        if chain.operands[0] is source.variable:
            chain.operands = [leaves[chain.operands[1].bits].variable, *chain.operands[2:]]
    return True


def _components(builder: Builder, private: Value, vector: Value, first: int) -> list[tuple[Value, Value]]:
    count, program = private.type.element.count, builder.program
    parts = [builder.access(private, [program.u32(index)]) for index in range(count)] if count > 1 else [private]
    return [(part, builder.access(vector, [program.u32(first + index)])) for index, part in enumerate(parts)]
