"""Module-scope declarations."""

from __future__ import annotations

from typing import Final

from shadewright.front.wgsl import tree
from shadewright.front.wgsl import types as ty
from shadewright.front.wgsl.check.attributes import Given, io_of, number, refuse
from shadewright.front.wgsl.check.context import KIND_NAMES, Context, integer_value
from shadewright.front.wgsl.check.entry_points import check_interface, check_uses
from shadewright.front.wgsl.check.expressions import check_type
from shadewright.front.wgsl.check.generators import within_limits
from shadewright.front.wgsl.check.statements import check_body
from shadewright.front.wgsl.check.variables import check_assertion, check_variable
from shadewright.front.wgsl.syntax import attribute_kinds as a
from shadewright.front.wgsl.syntax.cursor import redeclared
from shadewright.front.wgsl.tree import Attribute, Declaration, Function
from shadewright.front.wgsl.types import Member, Type

_MAX_PARAMETERS: Final = 255
_MAX_MEMBERS: Final = 16383
_NOTHING: Final = 0
_OF_RESOURCE: Final = a.GROUP | a.BINDING
_OF_IO: Final = a.LOCATION | a.BUILTIN | a.INTERPOLATE | a.INVARIANT
_OF_MEMBER: Final = _OF_IO | a.BLEND_SRC | a.ALIGN | a.SIZE
_OF_FUNCTION: Final = a.VERTEX | a.FRAGMENT | a.COMPUTE | a.WORKGROUP_SIZE | a.SUBGROUP_SIZE | a.MUST_USE | a.DIAGNOSTIC


def check_declaration(c: Context, declaration: Declaration) -> None:
    kind = declaration.kind
    if kind == tree.FUNCTION:
        _function(c, declaration)
        return
    if kind == tree.STRUCTURE:
        declaration.type = _structure(c, declaration)
    elif kind == tree.ALIAS:
        declaration.type = _declared_type(c, declaration)
    elif kind == tree.ASSERTION:
        assert declaration.initializer is not None
        check_assertion(c, declaration.initializer)
    else:
        check_variable(c, declaration)
    if kind == tree.OVERRIDE:
        _override(c, declaration)
    elif kind == tree.VAR:
        _resource(c, declaration)
    else:
        Given(c, declaration.attributes, _NOTHING, KIND_NAMES[kind])


def _declared_type(c: Context, declaration: Declaration) -> Type:
    return ty.VOID if declaration.type_syntax is None else check_type(c, declaration.type_syntax)


def _override(c: Context, declaration: Declaration) -> None:
    c.program.overrides.append(declaration)
    declaration.id = number(c, Given(c, declaration.attributes, a.ID, "an override").get(a.ID), 0, 65535)
    if declaration.id >= 0:
        other = c.override_ids.setdefault(declaration.id, declaration)
        if other is not declaration:
            message = f"`{other.name}` and `{declaration.name}` both have `@id({declaration.id})`"
            c.declared_here(c.error(declaration.span, "wgsl-attribute", message), other)


def _resource(c: Context, declaration: Declaration) -> None:
    if declaration.space not in (ty.UNIFORM, ty.STORAGE, ty.HANDLE):
        if declaration.space and declaration.attributes:
            Given(c, declaration.attributes, _NOTHING, f"a {ty.SPACE_NAMES[declaration.space]} variable")
        return
    found = Given(c, declaration.attributes, _OF_RESOURCE, "a variable")
    declaration.group, declaration.binding = number(c, found.get(a.GROUP)), number(c, found.get(a.BINDING))
    if found.kinds != _OF_RESOURCE:
        c.error(declaration.span, "wgsl-attribute", f"`{declaration.name}` needs `@group` and `@binding`")


def _structure(c: Context, declaration: Declaration) -> Type:
    errors = len(c.program.diagnostics)
    members = [_member(c, field, field is declaration.fields[-1]) for field in declaration.fields]
    if len(members) > _MAX_MEMBERS:
        c.error(declaration.span, "limit", f"a structure has at most {_MAX_MEMBERS} members")
    type = ty.structure(declaration.name, members, declaration.span)
    if len(type.members_by_name) < len(members):
        first: dict[str, Declaration] = {}
        for field in declaration.fields:
            if first.setdefault(field.name, field) is not field:
                redeclared(c.program, field, first[field.name])
    for member in members:
        if member.type is ty.INVALID:
            return ty.INVALID
    if errors == len(c.program.diagnostics):
        _check_locations(c, declaration, [member for member in members if member.io.location >= 0])
    return within_limits(c, type, declaration.span) if errors == len(c.program.diagnostics) else ty.INVALID


def _member(c: Context, field: Declaration, is_last: bool) -> Member:
    type = _declared_type(c, field)
    open_ended = type.kind == ty.ARRAY and type.count == ty.RUNTIME_COUNT
    if type is not ty.INVALID and (type.kind == ty.BUFFER or not (type.flags & ty.FIXED or (open_ended and is_last))):
        message = (
            "only the last member can be a runtime-sized array"
            if open_ended
            else f"a member cannot be {ty.spell(type)}"
        )
        c.error(field.span, "wgsl-invalid-type", message)
    member = Member(field.name, type, field.span)
    if field.attributes:
        found = Given(c, field.attributes, _OF_MEMBER, "a member")
        member.io = io_of(c, found, type)
        aligned, sized = found.get(a.ALIGN), found.get(a.SIZE)
        align, size = number(c, aligned, 1), number(c, sized, max(type.size, 1))
        if aligned is not None and align > 0 and (align & (align - 1) or align < type.align):
            refuse(c, aligned, f"`@align` must be a power of two, and at least {type.align}, not {align}")
        elif align > 0:
            member.align = align
        if sized is not None and size > 0 and open_ended:
            refuse(c, sized, "`@size` does not apply to a runtime-sized array")
        elif size > 0:
            member.size = size
    return member


def _check_locations(c: Context, declaration: Declaration, located: list[Member]) -> None:
    first: dict[int, Member] = {}
    for member in located:
        if member.io.blend_src >= 0:
            pairs = sorted([(each.io.location, each.io.blend_src) for each in located])
            if pairs != [(0, 0), (0, 1)] or located[0].type is not located[1].type:
                message = "dual-source blending needs exactly two outputs of one type at `@location(0)`"
                c.error(
                    declaration.span,
                    "wgsl-interface",
                    message,
                    "give one `@blend_src(0)` and the other `@blend_src(1)`",
                )
            return
        other = first.setdefault(member.io.location, member)
        if other is not member:
            error = c.error(member.span, "wgsl-interface", f"`@location({member.io.location})` is used twice")
            c.program.note(error, other.span, "first used here")


def _function(c: Context, declaration: Declaration) -> None:
    function = declaration.function
    errors = len(c.program.diagnostics)
    if declaration.attributes:
        _function_attributes(c, declaration, Given(c, declaration.attributes, _OF_FUNCTION, "a function"))
    if len(function.parameters) > _MAX_PARAMETERS:
        c.error(declaration.span, "limit", f"a function has at most {_MAX_PARAMETERS} parameters")
    valid = True
    for parameter in function.parameters:
        _passed(c, function, parameter, parameter.attributes)
        valid = valid and parameter.type is not ty.INVALID
    _passed(c, function, declaration, function.result_attributes)
    if function.stage and valid and declaration.type is not ty.INVALID and errors == len(c.program.diagnostics):
        check_interface(c, declaration)
    c.function = function
    behavior = function.body.behavior = check_body(c, function.body.body)
    c.function = None
    if behavior & tree.NEXT and declaration.type is not ty.VOID:
        c.error(
            declaration.span, "wgsl-control-flow", f"`{declaration.name}` can reach its end without returning a value"
        )
    c.program.functions.append(declaration)
    if function.stage:
        check_uses(c, declaration)


def _passed(c: Context, function: Function, owner: Declaration, attributes: list[Attribute]) -> None:
    """A parameter, or the result if `owner` is the function."""
    type = owner.type = _declared_type(c, owner)
    is_parameter = owner.kind == tree.PARAMETER
    if not type.flags & ty.CONSTRUCTIBLE and type is not ty.VOID and type is not ty.INVALID:
        if not is_parameter or type.kind not in (ty.POINTER, ty.TEXTURE, ty.SAMPLER):
            what = "a parameter cannot be" if is_parameter else "a function cannot return"
            c.error(owner.span, "wgsl-type", f"{what} {ty.spell(type)}")
            owner.type = ty.INVALID
        elif type.space > ty.PRIVATE:
            c.use("unrestricted_pointer_parameters", owner.span, "this parameter")
    if attributes and function.stage:
        owner.io = io_of(c, Given(c, attributes, _OF_IO, "a parameter or result"), type)
    elif attributes:
        Given(c, attributes, _NOTHING, "a function that is not an entry point")


def _function_attributes(c: Context, declaration: Declaration, found: Given) -> None:
    function = declaration.function
    for stage in (a.VERTEX, a.FRAGMENT, a.COMPUTE):
        if (attribute := found.get(stage)) is not None:
            if function.stage:
                refuse(c, attribute, f"`{declaration.name}` is already a {tree.STAGE_NAMES[function.stage]} shader")
            function.stage = function.stage or stage
    if (attribute := found.get(a.MUST_USE)) is not None:
        function.must_use = True
        if declaration.type_syntax is None:
            refuse(c, attribute, f"`{declaration.name}` has no result to use")
    if function.stage != tree.COMPUTE:
        for kind in (a.WORKGROUP_SIZE, a.SUBGROUP_SIZE):
            if (attribute := found.get(kind)) is not None:
                refuse(c, attribute, f"`@{attribute.name}` only applies to a compute shader")
        return
    if (attribute := found.get(a.WORKGROUP_SIZE)) is not None:
        _workgroup_size(c, function, attribute)
    else:
        c.error(declaration.span, "wgsl-attribute", "a compute shader needs `@workgroup_size`")
    if (attribute := found.get(a.SUBGROUP_SIZE)) is not None:
        c.use("subgroup_size_control", attribute.span, "`@subgroup_size`")
        size = function.subgroup_size = attribute.arguments[0]
        if c.integer(size, tree.PIPELINE, "a subgroup size") and size.phase == tree.CONSTANT:
            value = integer_value(size)
            if value < 1 or value & (value - 1):
                refuse(c, attribute, f"a subgroup size must be a power of two, not {value}")


def _workgroup_size(c: Context, function: Function, attribute: Attribute) -> None:
    sizes = function.workgroup_size = attribute.arguments
    type = ty.U32_TYPE if any(size.type is ty.U32_TYPE for size in sizes) else ty.I32_TYPE
    total = 1
    for size in sizes:
        valid = c.known_by(size, tree.PIPELINE, "a workgroup size") and c.coerce(size, type, "a workgroup size")
        if valid and size.phase == tree.CONSTANT:
            total *= max(integer_value(size), 1)
            if integer_value(size) < 1:
                c.error(size.span, "wgsl-attribute", f"a workgroup size must be at least 1, not {size.value}")
    if total > 0xFFFFFFFF:
        refuse(c, attribute, f"a workgroup cannot have {total} invocations")
