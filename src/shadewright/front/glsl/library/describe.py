"""The built-ins in words, for error messages and for an editor's hover and completion."""

# interpreted

from __future__ import annotations

import re
from functools import cache

from shadewright.base.suggest import did_you_mean
from shadewright.front.glsl import stages
from shadewright.front.glsl import types as t
from shadewright.front.glsl.library.function_tables import FUNCTIONS
from shadewright.front.glsl.library.gates import gates_of
from shadewright.front.glsl.library.overloads import Form, forms
from shadewright.front.glsl.library.variable_tables import BLOCKS, CONSTANTS, VARIABLES
from shadewright.front.glsl.types import Type
from shadewright.front.glsl.unit import Unit

_MOST_LISTED = 6
# What people bring from HLSL and from older GLSL.
_ELSEWHERE = {
    "lerp": "mix", "frac": "fract", "rsqrt": "inversesqrt", "atan2": "atan", "ddx": "dFdx", "ddy": "dFdy",
    "saturate": "clamp(x, 0.0, 1.0)", "texture2DLod": "textureLod", "textureCubeLod": "textureLod",
    "texture2DProj": "textureProj", "shadow2D": "texture",
}  # fmt: skip
_IMAGES = [type for type in t.NAMED.values() if type.kind & t.IMAGES and type.base is t.FLOAT]


def _spelled(pattern: str, scalar: Type) -> str:
    """With the specification's names for a scalar or any vector, such as `genFType` and `ivec`."""
    outer, _, inner = pattern.removesuffix(">").partition("<")
    if not inner:
        return scalar.name if pattern == "T" else pattern
    component = t.NAMED.get(inner, scalar)
    prefix = t.vector(component, 2).name.removesuffix("vec2")
    return f"gen{prefix.upper() or 'F'}Type" if outer == "gen" else prefix + outer


def _shown(name: str, form: Form, scalar: Type) -> str:
    words = [
        f"{mode} {_spelled(pattern, scalar)} {word}"
        if mode in ("out", "const")
        else f"{_spelled(pattern, scalar)} {word}"
        for mode, pattern, word in form.parameters
    ]
    result = re.sub(r"\$(\d)", lambda match: form.parameters[int(match[1])][1], form.result)
    return f"{_spelled(result, scalar)} {name}({', '.join(words + ['...'] * form.variadic)})"


def _every_form(name: str) -> list[Form]:
    if all(row.signature for row in FUNCTIONS[name]):
        return forms(name, None)
    found = [form for image in _IMAGES for form in forms(name, image)]
    return found or [form for image in _IMAGES for form in forms(name, t.NAMED.get(f"u{image}"))]


def report_mismatch(unit: Unit, name: str, arguments: list[Type], span: int, tied: list[list[Type]]) -> None:
    """Lists the overloads that fit equally well, or else those that come nearest."""
    given = ", ".join(map(str, arguments))
    if tied:
        message, remedy = f"`{name}({given})` fits several overloads equally well", "convert the arguments explicitly"
        listed = [f"{name}({', '.join(map(str, types))})" for types in tied]
    else:
        message, remedy = f"no `{name}` takes ({given})", None
        bases = {argument.base for argument in arguments}
        candidates = forms(name, arguments[0] if arguments else None) or _every_form(name)
        near = [
            (form, scalar)
            for form in candidates
            for scalar in form.scalars
            if scalar.width in (0, 32) or scalar in bases or len(form.scalars) == 1
        ]
        near.sort(key=lambda each: (abs(len(each[0].parameters) - len(arguments)), each[1] not in bases))
        listed = list(dict.fromkeys(_shown(name, form, scalar) for form, scalar in near))
    error = unit.report(span, "glsl-call", message, remedy)
    for text in listed[:_MOST_LISTED]:
        error.note(f"there is `{text}`")
    if len(listed) > _MOST_LISTED:
        error.note(f"and {len(listed) - _MOST_LISTED} more")


def _is_in(stage: int, needs: str) -> bool:
    return all(gate.stages & stage or not gate.stages or gate.extensions for gate in gates_of(needs))


@cache
def names(stage: int = stages.ALL) -> list[str]:
    """Of the functions, variables and constants that some version or extension gives to a stage."""
    functions = [name for name, rows in FUNCTIONS.items() if any(_is_in(stage, row.needs) for row in rows)]
    variables = [name for name, rows in VARIABLES.items() if any(_is_in(stage, row.needs) for row in rows)]
    return [
        *functions,
        *variables,
        *[block.name for block in BLOCKS if block.name and _is_in(stage, block.needs)],
        *CONSTANTS,
    ]


def suggestion(stage: int, name: str, known: list[str]) -> str | None:
    if name in _ELSEWHERE:
        return f"GLSL for Vulkan has `{_ELSEWHERE[name]}` for this"
    having = [spelled for other, spelled in stages.NAMES.items() if name in names(other)] if name in VARIABLES else []
    if having and stages.NAMES[stage] not in having:
        return f"it is for these stages: {', '.join(having)}"
    candidates = known + names(stage)
    while name in candidates:
        candidates.remove(name)
    return did_you_mean(name, candidates)


def declarations(name: str, stage: int = stages.ALL) -> list[str]:
    """A built-in's declarations as GLSL, each with the extensions that bring it; none for any other name."""
    found = [(f"{row.declaration} {name}", row.needs) for row in VARIABLES.get(name, [])]
    found += [
        (f"{block.storage} {block.type} {name}[]", block.needs) for block in BLOCKS if name and block.name == name
    ]
    if name in CONSTANTS:
        type, value, needs = CONSTANTS[name]
        found.append((f"const {type} {name} = {type + str(value) if isinstance(value, tuple) else value}", needs))
    if name in FUNCTIONS:
        found += [(_shown(name, form, scalar), form.row.needs) for form in _every_form(name) for scalar in form.scalars]
    return list(dict.fromkeys(f"{text};{_remark(needs)}" for text, needs in found if _is_in(stage, needs)))


def _remark(needs: str) -> str:
    wanted = [
        gate.extensions.split()[0]
        for gate in gates_of(needs)
        if gate.extensions and gate.desktop > 460 and not gate.stages
    ]
    return f" // {', '.join(wanted)}" if wanted else ""
