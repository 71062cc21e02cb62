"""Gives textures and samplers the separate, exact types that MSL, HLSL and WGSL declare.

Call `split_combined_samplers`, then `infer_handle_types`. Afterwards the only values of a sampled image's type are
op.SampledImage instructions, each with one user, which samples: its operands are the texture and the sampler.
"""

from __future__ import annotations

from typing import Final, final

from shadewright.grammar import op
from shadewright.grammar.enums import Decoration, Dim, StorageClass
from shadewright.ir import ops
from shadewright.ir.builder import Builder
from shadewright.ir.nodes import NO_VALUES, READ, WRITE, Function, Type, Value
from shadewright.ir.opcode_maps import OpcodeTable
from shadewright.ir.program import Program
from shadewright.ir.rewrite import copy_region, copy_value, instructions, reachable_functions
from shadewright.passes.expand import Rewriter
from shadewright.spirv import forms

# What is done with a handle, beside READ and WRITE.
_COMPARES: Final = 4
_FILTERS: Final = 8

_HANDLES: Final = forms.IMAGE | forms.SAMPLER | forms.SAMPLED_IMAGE
_DERIVING: Final = (op.Load, op.AccessChain, op.InBoundsAccessChain, op.CopyObject)
_COMPARING: Final = (
    op.ImageSampleDrefImplicitLod, op.ImageSampleDrefExplicitLod, op.ImageSampleProjDrefImplicitLod,
    op.ImageSampleProjDrefExplicitLod, op.ImageDrefGather, op.ImageSparseSampleDrefImplicitLod,
    op.ImageSparseSampleDrefExplicitLod, op.ImageSparseDrefGather,
)  # fmt: skip
_ACCESSES: Final = OpcodeTable(
    {op.ImageRead: READ, op.ImageSparseRead: READ, op.ImageWrite: WRITE, op.ImageTexelPointer: READ | WRITE}
)


def handle_in(type: Type) -> Type:
    """Without the pointer and the arrays around it."""
    return (type.element if type.form == forms.TYPED_POINTER else type).innermost()


def _with_handle(program: Program, type: Type, handle: Type) -> Type:
    if type.form == forms.TYPED_POINTER:
        return program.types.pointer(type.storage, _with_handle(program, type.element, handle))
    if type.form & forms.ARRAY:
        return program.types.array_like(type, _with_handle(program, type.element, handle), 0)
    return handle


def _untraceable(program: Program, span: int) -> Exception:
    message = "this chooses, stores or returns a texture or a sampler, which the target can only pass to a function"
    return program.refusal(span, "target-lacks", message, "use each one in its own branch")


def split_combined_samplers(program: Program) -> dict[Value, Value]:
    """A combined variable becomes the texture. Gives the sampler that was made for each, if anything samples it.

    A sampler has its texture's decorations, so the caller gives it a binding of its own, if it needs one.
    """
    made: dict[Value, Value] = {}
    if not _has_handles(program):
        return made
    splitter = _Splitter(program)
    for variable in program.variables:
        splitter.separate(variable)
    for function in program.functions:
        splitter.split(function)
    variables, program.variables = program.variables, []
    for variable in variables:
        program.variables.append(variable)
        if variable in splitter.samplers:
            made[variable] = splitter.samplers[variable]
            program.variables.append(made[variable])
    return made


def _has_handles(program: Program) -> bool:
    return any(
        each.type.storage == StorageClass.UniformConstant or handle_in(each.type).form == forms.SAMPLED_IMAGE
        for each in program.variables
    )


@final
class _Splitter(Rewriter):
    """A combined value keeps its place as the texture. The sampler is derived in the same way, where it is needed."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.combined: set[Value] = set()
        # For variables, parameters, and what op.SampledImage made.
        self.samplers: dict[Value, Value] = {}

    def separate(self, value: Value) -> bool:
        handle = handle_in(value.type)
        if handle.form == forms.SAMPLED_IMAGE:
            value.type = _with_handle(self.program, value.type, handle.element)
            self.combined.add(value)
        return handle.form == forms.SAMPLED_IMAGE

    def split(self, function: Function) -> None:
        if handle_in(function.result).form & _HANDLES:
            raise _untraceable(self.program, function.span)
        for parameter in function.body.parameters:
            self.separate(parameter)
        self.walk(Builder(self.program, function), function.body)
        # These go last, so that a call can find each by its texture.
        added = [self.samplers[each] for each in function.body.parameters if each in self.samplers]
        function.body.parameters = function.body.parameters + added

    def concerns(self, value: Value) -> bool:
        if value.opcode in _DERIVING:
            return handle_in(value.type).form == forms.SAMPLED_IMAGE
        return value.opcode in (op.Image, op.SampledImage, op.FunctionCall) or _samples(value.opcode)

    def rewrite(self, builder: Builder, value: Value) -> Value | None:
        if value.opcode == op.Image:
            return value.operands[0]
        if value.opcode == op.SampledImage:
            self.samplers[value] = value.operands[1]
            value.opcode, value.operands = op.CopyObject, value.operands[:1]
            value.type = value.operands[0].type
            self.combined.add(value)
        elif value.callee is not None:
            pairs = list(zip(value.callee.body.parameters, value.operands, strict=False))
            added = [self._sampler(builder, given) for parameter, given in pairs if parameter in self.samplers]
            value.operands = value.operands + added
        elif value.opcode in _DERIVING:
            self.separate(value)
        elif value.operands[0] in self.combined:
            value.operands[0] = self._recombined(builder, value.operands[0])
        return None

    def _recombined(self, builder: Builder, texture: Value) -> Value:
        operands = [texture, self._sampler(builder, texture)]
        pair = builder.emit(op.SampledImage, self.program.types.sampled_image(texture.type), operands)
        pair.decorations = texture.decorations
        return pair

    def _sampler(self, builder: Builder, texture: Value) -> Value:
        program, steps = self.program, []
        while texture.opcode in _DERIVING and texture not in self.samplers:
            steps.append(texture)
            texture = texture.operands[0]
        if texture not in self.samplers:
            if texture.opcode != ops.PARAMETER and not (texture.is_global and texture.opcode == op.Variable):
                raise _untraceable(program, builder.span)
            type = _with_handle(program, texture.type, program.types.sampler())
            made = self.samplers[texture] = Value(texture.opcode, type, NO_VALUES, texture.span)
            made.name, made.decorations = f"{texture.name}_sampler", texture.decorations
            made.is_global = texture.is_global
        sampler = self.samplers[texture]
        for step in reversed(steps):
            type = _with_handle(program, step.type, handle_in(sampler.type))
            sampler = builder.emit(step.opcode, type, [sampler, *step.operands[1:]])
            sampler.decorations = step.decorations
        return sampler


def _samples(opcode: int) -> bool:
    if op.ImageSampleImplicitLod <= opcode <= op.ImageDrefGather:
        return opcode != op.ImageFetch
    if op.ImageSparseSampleImplicitLod <= opcode <= op.ImageSparseDrefGather:
        return opcode != op.ImageSparseFetch
    return opcode == op.ImageQueryLod


def source_of(handle: Value) -> Value:
    """The variable or parameter that a texture or sampler comes from."""
    while handle.opcode in _DERIVING:
        handle = handle.operands[0]
    return handle


def infer_handle_types(program: Program) -> None:
    """Sets `depth` on each image and sampler type to 0 or 1, and `access` on each storage image's, from their uses.

    A depth texture may also be sampled plainly; a sampler that both compares and does not is refused. A function that
    is given textures of several types gets a copy for each.
    """
    if not _has_handles(program):
        return
    uses: dict[Value, int] = {}
    for function in program.functions:
        for value in instructions(function.body):
            _note_uses(program, value, uses)
    for variable in program.variables:
        handle = handle_in(variable.type)
        if handle.form & (forms.IMAGE | forms.SAMPLER):
            exact = _exact(program, variable, handle, uses.get(variable, 0))
            variable.type = _with_handle(program, variable.type, exact)
    _Follower(program).follow()


def _note_uses(program: Program, value: Value, uses: dict[Value, int]) -> None:
    access = _ACCESSES.get(value.opcode)
    if value.callee is not None:
        for parameter, argument in zip(value.callee.body.parameters, value.operands, strict=True):
            if parameter in uses:
                _note(argument, uses[parameter], uses)
    elif access is not None:
        _note(value.operands[0], access, uses)
    elif _samples(value.opcode) and value.opcode != op.ImageQueryLod:
        for handle in value.operands[0].operands:
            _note(handle, _COMPARES if value.opcode in _COMPARING else _FILTERS, uses)
    elif value.opcode in (op.Select, op.Store, op.CompositeExtract, op.Bitcast):
        if handle_in(value.operands[1].type if value.opcode == op.Store else value.type).form & _HANDLES:
            raise _untraceable(program, value.span)


def _note(handle: Value, use: int, uses: dict[Value, int]) -> None:
    source = source_of(handle)
    uses[source] = uses.get(source, 0) | use


def _exact(program: Program, variable: Value, type: Type, use: int) -> Type:
    compares = use & _COMPARES != 0 or type.depth == 1
    if type.form == forms.SAMPLER:
        if compares and use & _FILTERS:
            message = f"`{variable.name}` is used both to compare and to sample, which the target has two types for"
            raise program.refusal(variable.span, "target-lacks", message, "declare a sampler for each")
        return program.types.sampler(compares)
    access = type.access
    if type.sampled == 2 and not access and type.dim != Dim.SubpassData:
        access = use & (READ | WRITE) or (READ if variable.decoration(Decoration.NonReadable) is None else WRITE)
    depth = int(compares and type.sampled != 2 and type.dim != Dim.Buffer and type.element.form == forms.FLOAT)
    return program.types.image(
        type.element, type.dim, depth, type.arrayed, type.multisampled, type.sampled, type.format, access
    )


@final
class _Follower:
    """Carries the variables' types to all that is derived from them, from the entry points down."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.pending = [entry.function for entry in program.entry_points]
        self.versions: dict[tuple[Function, tuple[Type, ...]], Function] = {}
        # Each version's original, for a call that was copied after it had been pointed at one.
        self.originals: dict[Function, Function] = {}

    def follow(self) -> None:
        roots = self.pending.copy()
        while self.pending:
            for value in instructions(self.pending.pop().body):
                if value.callee is not None:
                    value.callee = self._version(self.originals.get(value.callee, value.callee), value.operands)
                elif value.opcode == op.SampledImage:
                    value.type = self.program.types.sampled_image(value.operands[0].type)
                elif value.opcode in _DERIVING and handle_in(value.type).form & _HANDLES:
                    value.type = _with_handle(self.program, value.type, handle_in(value.operands[0].type))
        if len(self.program.functions) > 1:
            self.program.functions = reachable_functions(roots)

    def _version(self, callee: Function, arguments: list[Value]) -> Function:
        key = callee, tuple([each.type for each in arguments])
        if key not in self.versions:
            version = self.versions[key] = _copy_function(callee) if callee in self.originals else callee
            self.originals[version] = callee
            self.pending.append(version)
            for parameter, argument in zip(version.body.parameters, arguments, strict=True):
                parameter.type = argument.type
        return self.versions[key]


def _copy_function(function: Function) -> Function:
    copy = Function(function.name, function.result, function.span)
    copies: dict[Value, Value] = {}
    copy.variables = [copy_value(variable, copies) for variable in function.variables]
    copy.body = copy_region(function.body, copies)
    return copy
