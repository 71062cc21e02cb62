"""Reading a project's settings, and saying what is wrong with them."""
# interpreted

from __future__ import annotations

import tomllib
from typing import Any, Final

from shadewright.base.diagnostics import UsageError
from shadewright.base.rules import Rules
from shadewright.base.suggest import one_of

# A shape is a type or a tuple of types, a set of choices, [the shape of each item], or a table of shapes by key,
# where the key `str` stands for any.
_MACRO: Final = (str, int, float, bool)
_PERMUTATIONS: Final = {"shader": str, "matrix": {str: [_MACRO]}, "exclude": [{str: _MACRO}]}
_SETTINGS: Final = {
    "paths": [str],
    "exclude": [str],
    "target": str,
    "devices": [str],
    "include_dirs": [str],
    "defines": {str: _MACRO},
    "auto_map_bindings": bool,
    "auto_map_locations": bool,
    "joined": [{"shader": str, "before": [str], "after": [str]}],
    "pipelines": [[str]],
    "permutations": [_PERMUTATIONS],
    "warnings": {"ignore": [str], "error": [str]},
    "rules": {name: type(default) for name, default in Rules._field_defaults.items() if default is not None},
    "output": str,
    "to": {"spirv", "msl", "hlsl", "glsl", "wgsl"},
    "debug": bool,
    "optimize": {"size", "speed"},
}
_TYPE_NAMES: Final = {str: "a string", int: "an integer", float: "a number", bool: "true or false"}


def read_settings(path: str, text: str) -> dict[str, Any] | None:
    """None for a `pyproject.toml` without a table of ours."""
    try:
        settings = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from error
    tool = settings.get("tool")
    if isinstance(tool, dict) and "shadewright" in tool:
        settings = tool["shadewright"]
    elif path.endswith("pyproject.toml"):
        return None
    try:
        _check_shape(settings, _SETTINGS, "")
        for index, table in enumerate(settings.get("permutations", [])):
            _check_permutations(table, f"permutations[{index}]")
        for index, table in enumerate(settings.get("joined", [])):
            if not table.get("shader"):
                raise UsageError(f"`joined[{index}]` needs a `shader`")
        _check_codes(settings.get("warnings", {}))
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return settings


def _check_shape(value: object, shape: Any, key: str) -> None:
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            raise UsageError(f"`{key or 'tool.shadewright'}` must be a table")
        for name, item in value.items():
            inner = f"{key}.{name}" if key else name
            if str not in shape and name not in shape:
                raise _unknown(f"unknown key `{inner}`", name, list(shape))
            _check_shape(item, shape.get(name) or shape[str], inner)
    elif isinstance(shape, list):
        if not isinstance(value, list):
            raise UsageError(f"`{key}` must be a list, in square brackets")
        for index, item in enumerate(value):
            _check_shape(item, shape[0], f"{key}[{index}]")
    elif isinstance(shape, set):
        if not isinstance(value, str) or value not in shape:
            raise _unknown(f"`{key}` cannot be {value!r}", str(value), sorted(shape))
    elif type(value) not in (types := shape if isinstance(shape, tuple) else (shape,)):
        raise UsageError(f"`{key}` must be {', or '.join(_TYPE_NAMES[each] for each in types)}")
    elif isinstance(value, int) and value.bit_length() > 64:
        raise UsageError(f"`{key}` does not fit in 64 bits")
    elif isinstance(value, str) and "\0" in value:
        raise UsageError(f"`{key}` holds a zero character")
    elif isinstance(value, str) and "\ufffd" in value:
        raise UsageError(f"`{key}` holds bytes that are not UTF-8; save the file again as UTF-8")


def _check_permutations(table: dict[str, Any], key: str) -> None:
    for name in "shader", "matrix":
        if not table.get(name):
            raise UsageError(f"`{key}` needs a `{name}`")
    matrix = table["matrix"]
    for macro, values in matrix.items():
        if not values or len(set(map(repr, values))) < len(values):
            raise UsageError(f"`{key}.matrix.{macro}` must list at least one value, and each only once")
    for macro in {macro for each in table.get("exclude", []) for macro in each} - matrix.keys():
        raise _unknown(f"`{key}.exclude` names {macro}, which is not in the matrix", macro, list(matrix))


def _check_codes(warnings: dict[str, list[str]]) -> None:
    for kind, codes in warnings.items():
        from shadewright.explanations.catalogue import entry, section

        for code in [each for each in codes if each != "all" and not entry("codes", each)]:
            raise _unknown(f"`warnings.{kind}` names `{code}`, which is no diagnostic", code, list(section("codes")))


def _unknown(problem: str, word: str, known: list[str]) -> UsageError:
    advice = one_of(word, known)
    return UsageError(f"{problem}; {advice}" if advice else problem)
